"""Removes credentials and user names from table names, descriptions, links and error messages."""

import re
from collections.abc import Mapping
from hashlib import md5
from urllib.parse import quote

HIDDEN = "***"

PLAIN_SECRET_WORDS = (
    "password|passwd|passphrase|pwd|secret|token|credential|signature|authorization|identified|jaas"
)
SECRET_WORDS = (
    f"{PLAIN_SECRET_WORDS}"
    "|(?:access|account|api|app|private|master|encryption|license|storage)[_. -]?key|access[_.]?id|key_id"
)
# Matches the name of a secret setting, from its keyword to its end: `password_2` in `db_password_2`.
SECRET_NAME = rf"(?:{SECRET_WORDS})[\w.-]{{0,80}}+"

_TOKEN_PREFIXES = "AKIA|ASIA|LTAI|AKID|AIza|eyJ|dapi|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|sk[-_]"
_CLIENTS = "curl|wget|mysql|mariadb|sshpass|sqlcmd|bcp|osql|isql|beeline|sqlplus|sqlldr|expdp|impdp"
# A quick first test: text that does not match needs no scrubbing. DuckDB also runs it, to filter rows.
MAY_BE_PRIVATE = (
    rf"(?i)://|(?:home|users?|settings)[/\\]|{SECRET_WORDS}|{_TOKEN_PREFIXES}|{_CLIENTS}"
    r"|pass|pw|bearer|basic|sig=|thin:|login|connect|密码|口令|密钥"
)
_MAY_BE_PRIVATE = re.compile(MAY_BE_PRIVATE)

# Matches the `user:password@` of a URL. A password may hold slashes and @. In an Azure URL, a single word
# before the @ is a container and not a login, so it is not matched.
_LOGIN = re.compile(
    r"""(?<=://)(?:(?P<user>[^\s/:'"]{0,200}):(?!\d+(?:[/?;,\s]|$))[^\s"]{0,400}
               |(?<!abfs://)(?<!abfss://)(?<!wasb://)(?<!wasbs://)[^\s/'"?]{1,200})@""",
    re.I | re.X,
)
_URL_PARAMETERS = re.compile(r"""(://[^\s?#'"<>]{0,2000}+)([?#][^\s"<>]*[^\s"<>'.,)\]])""")
_SECRET_PARAMETER = re.compile(
    r"(?i:(?=[^=]*+=)[^=]*(?:token|key|secret|pass|pwd|sig|auth|credential|jwt|accessid)|(?:user(?:name)?|uid)=)"
    # A long value that mixes upper case, lower case and digits counts as a secret, whatever its name.
    r"|[^=]*=(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?:[\w+/=-]|%2[BF]|%3D){24,}$"
)
_SIGNED = re.compile(r"(?i)[?&](?:sig|[\w-]*signature)=")

_USER = r"""(?P<user>(?![~*$%{<])[^\s/\\'"`,;)=*]++(?:(?:[ ][^\W\d]+){1,2}(?=\\))?)(?![=*])"""
# A home folder, such as /home/ann. It does not match /user/hive, which is Hive's warehouse, or `users` in a
# bucket or on a web site, which more often holds data about users.
_HOME = re.compile(
    rf"""(?P<folder>
        (?: (?<![\w/\\.:~-]) (?:(?:(?:hdfs|webhdfs|viewfs|maprfs|s?ftp)://[^\s/]*|file:|dbfs:|[a-z]:)?)
            (?:[/\\]{{1,4}}[\w.$-]+){{0,6}}? [/\\]{{1,4}}(?:home|users?|documents[ ]and[ ]settings)
          | (?<!http)(?<!https)://[^\s/]*/(?:home|user)
          | /(?:home|users?)(?=/[^\s/]*@)
        ) [/\\]++ (?!hive/)
    ){_USER}""",
    re.I | re.X,
)

_VALUE = r"""(?!\*\*\*)(?:"[^"\n]*"|'[^'\n]*'|`[^`\n]*`|\{[^}\n]*\}|[^\s;]*[^\s;,.)'"])"""
# Words that are not a password when they follow `password is`, as in "the password is missing".
_ORDINARY_WORD = (
    r"(?:an?|the|not?|yes|in|of|for|to|null|empty|missing|wrong|incorrect|(?:in)?valid|set|kept|sent|never"
    r"|only|always|unique|true|false|[a-z]{2,}ed)(?![^\s,.;)])"
)
# Each pattern matches a label, such as `password=`, as group 1, and then the secret.
# They are not compiled here, because most builds never use them.
_LABELLED_SECRETS = (
    r"(?i)(\b(?:bearer|basic)\s+)(?![a-z]+\b(?-i:(?<=[a-z]{6})))[\w+/=.-]{8,}",
    rf"(?i)(\bidentified\s+by\s+)(?:(?=['\"])|(?=[a-z]*\d)){_VALUE}",
    rf"""(?i)((?:{SECRET_NAME}|(?<![a-z])(?:pass|pw|sig)|密码|口令|密钥)["'`*\]\\]*+[ \t]*
                (?: =>?[ \t]*+ | (?:[:：是为]|(?<=\s)(?:is|was)\b:?)(?:\*\*(?!\*))?\s*+(?!{_ORDINARY_WORD}) )
             )(?:(?:bearer|basic|token)\s+)?{_VALUE}""",
    # After `password` and just a space, a value counts only if it is quoted or has a digit or a symbol.
    rf"(?i)(\b(?:password|passwd|pwd|passphrase)[ \t]+)(?=['\"`]|[a-z_-]*[\d!@\#$%^&]){_VALUE}",
    rf"(?i)((?<![\w-])--?[\w-]{{0,40}}?(?:{SECRET_NAME}|pass\b)[ \t]+)(?!-){_VALUE}",
    rf"(\bcurl\b[^\n]{{0,2000}}?\s(?:-[a-zA-Z]*?[uUb]|--(?:proxy-)?user|--cookie)[\s=]*+){_VALUE}",
    rf"(\b(?:mysql\w*|mariadb)\b[^\n]{{0,500}}?\s-p|\b(?:sshpass|beeline)\b[^\n]{{0,500}}?\s-p\s*+){_VALUE}",
    rf"(\b(?i:sqlcmd|bcp|osql|isql)\b[^\n]{{0,2000}}?\s-P\s*+){_VALUE}",
    r"(?i)(\b(?:sqlplus|sqlldr|expdp|impdp)\s+(?:-\w+\s+)*(?:userid=)?)\w+/[^\s@]+",
    r"(?i)(\bthin:|\b(?:connect|login)\b[^\n/]{0,20}?\s)\w+/[^\s@]+(?=@)",
    r"(://hooks\.slack\.com/services/)[\w/]+",
)
_TOKEN = re.compile(
    rf"\b(?:{_TOKEN_PREFIXES})(?=[a-zA-Z_-]{{0,60}}\d|[A-Z]{{16}}\b|(?<=eyJ))[\w-]{{12}}[\w.-]*+"
    r"|(?s:-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:END [A-Z ]*PRIVATE KEY-----|\Z))"
)


def scrub(text: str, known: Mapping[str, str] | None = None, *, keep_users: bool = False) -> str:
    """Return the text without credentials, and without the user names in URLs and home folders.

    `known` maps secrets that the caller already knows to the text that replaces them.
    Scrubbing a result again changes nothing.

    >>> scrub("From postgres://ann:hunter2@db/shop, password: hunter2")
    'From postgres://db/shop, password: ***'
    >>> scrub("hdfs://nn/user/bob/x") == scrub("hdfs://nn/user/eve/x")
    False
    """
    for secret, shown in sorted((known or {}).items(), key=lambda pair: -len(pair[0])):
        if secret:
            pattern = f"{re.escape(secret)}|{re.escape(quote(secret, safe=''))}"
            # A short secret is replaced only as a whole word, so that longer words that contain it survive.
            text = shown.join(re.split(pattern if len(secret) >= 8 else rf"(?<!\w)(?:{pattern})(?!\w)", text))
    if not _MAY_BE_PRIVATE.search(text):
        return text
    if "://" in text:
        text = _LOGIN.sub(_without_password if keep_users else "", text)
        text = _URL_PARAMETERS.sub(_without_secret_parameters, text)
    if not keep_users:
        text = _HOME.sub(_anonymous_home, text)
    for pattern in _LABELLED_SECRETS:
        text = re.sub(pattern, rf"\1{HIDDEN}", text, flags=re.X)
    return _TOKEN.sub(HIDDEN, text)


def _without_password(login: re.Match[str]) -> str:
    """Turn `user:password@` into `user:***@`. A login with no colon may be a token, so it is removed."""
    return f"{login['user']}:{HIDDEN}@" if login["user"] else ""


def _without_secret_parameters(url: re.Match[str]) -> str:
    if _SIGNED.search(url[2]):
        return url[1]
    query, _, fragment = url[2].partition("#")
    query, fragment = (
        "&".join(pair for pair in part.split("&") if not _SECRET_PARAMETER.match(pair))
        for part in (query.removeprefix("?"), fragment)
    )
    return url[1] + (f"?{query}" if query else "") + (f"#{fragment}" if fragment else "")


def _anonymous_home(home: re.Match[str]) -> str:
    """Replace the user with a short hash, to keep paths distinct. Databricks queries use the same hash.

    A guess at the name can be checked against it, so outputs get the label of `pseudonyms.py` in its place.
    """
    digest = md5(f"/{home['user'].lower()}".encode(errors="replace"), usedforsecurity=False).hexdigest()
    return f"{home['folder']}~{digest[:6]}"
