"""Takes literals, comments and credentials out of SQL that will be published."""

import re
from collections.abc import Callable, Set
from functools import lru_cache

from lineage_report.reuse import reused
from lineage_report.scrub import HIDDEN, PLAIN_SECRET_WORDS, SECRET_NAME, SECRET_WORDS, scrub
from lineage_report.sql import bare_values, small_numbers
from lineage_report.sql.quote_patterns import quoted
from lineage_report.sql.quoting import AmbiguousQuoting, pieces
from lineage_report.sql.words import words

# A longer statement or expression is cut, to keep the page small.
MAX_SHOWN_CHARACTERS = 20_000

# Among the `values` to hide, this stands for every number.
EVERY_NUMBER = "0-9"

# This character marks where a comment was, until `_without_comment_marks` removes it.
_COMMENT = "\0"

_SECRET_WORD = re.compile(SECRET_WORDS)
# Each word for a secret contains one of these stems, which are much quicker to search for.
_SECRET_STEMS = (*PLAIN_SECRET_WORDS.split("|"), "key", "access")
_MAY_HOLD_LITERAL = re.compile(r"""['"`#$\[\\‘“]|/\S|--|\b\d""")
_NUMBER = re.compile(r"\d(?<![\w@#]\d)(?<!\w\$\d)(?<![^\W\d]\.\d)\d*(?:\.\d*)?(?:[eE][+-]\d)?\w*")
_HOME = re.compile(
    r"""(?:[a-z]:)?[/\\]{1,4}(?:home|users?|documents and settings)[/\\]++[^\s'"`,;)]+""", re.I
)
_PATH = re.compile(r"(?<![\w)\]?*/])(?:~|\b[a-z]:)?[/\\][\w.~-]+[/\\][^\s,;)]*", re.I)
_PRIVATE_NAME = re.compile(rf"://|\w@[\w-]+\.\w|{SECRET_NAME}\s*=|{_HOME.pattern}", re.I)
_SETTING = re.compile(r"((?:\A|;)\s*+set\s+\w+[.:][\w.:-]+\s*=\s*)[^;]+", re.I)
_QUOTED_VALUE = "|".join(quoted(mark, doubled=False) for mark in '"`[')
# The lookahead at the start only saves time: it rules out spaces and punctuation with one test.
_BARE_SECRET = re.compile(
    rf"""(?=\w\w)(
        \bidentified\s+(?:with\s+\w+\s+)?(?:by|as)\s+(?:(?:values|password)\s+)?
      | \b(?:login|user|role)\s[^;]{{0,200}}?\bpassword\s+(?!=)
      | {SECRET_NAME} (?: \s+(?=") | ["`\]]?\s*(?::?=>?|:(?!:))\s* )
    )
    (?! [\s?'@(>] | (?:null|case)\b | \w+\( | \w+\.\w*?{SECRET_NAME}(?![^\s,;)]) )
    (?: {_QUOTED_VALUE} | \{{[^}}]*\}} | [^\s;]*[^\s,;)] )
    (?:\s+replace\s+[^\s;]+)?""",
    re.I | re.X,
)

_KEY_WORD = re.compile(f"{SECRET_WORDS}|key|sas|replace")
_ENDS_WITH_KEY = re.compile(
    rf"""(?:{SECRET_NAME}|\bidentified\s+(?:with\s+\S+\s+)?(?:by|as)(?:\s+values)?|\b(?:key|sas|replace))
    ["'`\]]?(?:\s+n?(?:var)?char\w*(?:\s*\(\w+\))?|\s+(?:text|string|sysname))?
    \s*+(?:[:!]?=>?|<>|[:,]|\b(?:like|default|is|to|as|in)\b)?[\s(]*+\Z""",
    re.I | re.X,
)
# Matches a call of a function that takes credentials by position, such as `s3(url, key, secret)`. Any later
# string in the statement may be a credential.
_TAKES_CREDENTIALS = re.compile(
    r"\b(?:s3|s3cluster|gcs|oss|cosn|azureblobstorage|mysql|postgresql|mongodb|redis|remote|remotesecure"
    r"|jdbc|odbc|openrowset|opendatasource|dblink\w*|\w*crypt\w*|hmac|\w*password|credentials\s*=?)\s*\("
    r"|\bsp_(?:addlogin|password|addlinkedsrvlogin)\b",
    re.I,
)
# Each such call contains one of these stems, which are much quicker to search for.
_CREDENTIAL_CALL_STEMS = words(
    "s3 gcs cosn azure mysql postgresql mongodb redis remote dbc openrowset opendatasource dblink crypt hmac "
    "password credentials login"
)
# `oss` would be a poor stem, as it is part of common words such as CROSS.
_OSS_CALL = re.compile(r"oss\s*\(")
_LONG_RUN = re.compile(r"""(?<![^\s'"])[^\s'"]{16,}+(?=['"])""")
# Matches SQL that computes a secret, such as `concat('a', 'b') AS password`. Any string in such an expression
# may be part of the secret.
_COMPUTES_SECRET = re.compile(
    rf"""\bas\s++["`\[]?\w{{0,80}}?(?:{SECRET_WORDS})|{SECRET_NAME}["`\]]?\s*+:?=\s*+(?:case\b|[\w.]*+\s*+[(|+])"""
)
# Matches text that names or holds a credential, such as `password=`. A string that only names one is hidden
# too, because the value may be in the next string.
_NAMES_CREDENTIAL = re.compile(
    rf"""(?i:{SECRET_NAME}["'`\]\\]*\s*(?:[=:'"]|is\b)|\bidentified\s+by\b)"""
    r"|PRIVATE KEY|\w/[^\s/@]{1,80}@\w"
)
_URL_QUERY = re.compile(r"(://[^\s?'\"]{0,2000}+\?)[^\s'\"]+")
# Matches a command line that ends at a login option, such as `curl -u`. The command may be put together from
# several strings, so any later string may be the password.
_TAKES_LOGIN = re.compile(
    r"\b(?:curl|wget|sqlcmd|bcp|sshpass|mysql)\b.*\s(?:-[uUpP]|--user|--password)\s*\S*\s*$", re.S
)


@reused
def shown_sql(
    sql: str, dialect: str | None, keep_literals: bool, values: Set[str] | None = None
) -> str | None:
    """Returns a statement or expression as the report shows it, or None if it cannot be redacted safely."""
    if not sql:
        return ""
    text = redact_credentials(sql, dialect) if keep_literals else redact(sql, dialect, values)
    # Return None rather than empty text, which the report would show as a plain copy of a column.
    if not text or text.isspace():
        return None
    return text if len(text) <= MAX_SHOWN_CHARACTERS else f"{text[:MAX_SHOWN_CHARACTERS]}…"


def redact(text: str, dialect: str | None, values: Set[str] | None = None) -> str | None:
    """Replaces each value with `?` and removes the comments. Returns None if that cannot be done safely.

    Small numbers stay in formulas: see `small_numbers`. `values` lists the names and numbers to hide as well.
    By default, `value_names` finds the names in the text itself.

    >>> redact("SELECT a / 100, a * 365 FROM t WHERE b = 'x' AND c > 1 -- why", "spark")
    'SELECT a / 100, a * ? FROM t WHERE b = ? AND c > ?'
    """
    hidden = bare_values.value_names(text, dialect) if values is None else values

    def show(number: str) -> str:
        if number in hidden or holds_credential(text, dialect):
            return "?"
        return "1" if number == small_numbers.STORED_ONE else number

    result = redact_literals(text, dialect, None if EVERY_NUMBER in hidden else show)
    result = result and bare_values.without_keys(result, dialect)
    # A name can be a number only if it is in quotes.
    has_names = any(not value[0].isdigit() or any(map(text.__contains__, '"`[')) for value in hidden)
    return bare_values.without_names(result, hidden) if result and has_names else result


def numbers_to_hide(statement: str, dialect: str | None) -> frozenset[str]:
    """Returns the numbers that a statement's expressions must hide, although alone they look harmless.

    These are all numbers if the statement holds a credential, and otherwise those of its VALUES.
    """
    numbers = set(filter(small_numbers.is_small, set(_NUMBER.findall(statement))))
    if numbers and holds_credential(statement, dialect):
        return frozenset([EVERY_NUMBER])
    if not numbers or "values" not in statement.lower():
        return frozenset()
    return frozenset(numbers.difference(_NUMBER.findall(redact_literals(statement, dialect, str) or "")))


@lru_cache(maxsize=16)
def holds_credential(text: str, dialect: str | None) -> bool:
    lowered = text.lower()
    if _has_credential_call(lowered):
        return True
    if names_secret(text):
        is_computed = _takes_credentials(lowered) or _COMPUTES_SECRET.search(lowered)
        return bool(is_computed) or needs_credentials_redacted(text, dialect)
    # With no word that names it, a credential is known only by its form, which is a long run of characters.
    return any(HIDDEN in scrub(run) for run in _LONG_RUN.findall(text))


def redact_literals(text: str, dialect: str | None, show: Callable[[str], str] | None = None) -> str | None:
    """Redacts as `redact` does, but keeps JSON keys and PIVOT's values that are written as names.

    Use it for SQL that will be analyzed later, because lineage depends on those names. `show` gives the
    text for each small number that may stay. Without it, none stays.
    """
    lowered = text.lower()
    has_secret_word = names_secret(text)
    calls = "exec" in lowered or lowered.startswith(("sp_", "xp_"))
    if not (has_secret_word or calls or _MAY_HOLD_LITERAL.search(text) or "set" in lowered):
        return text
    parts: list[str] = []
    if small_numbers.START in text or small_numbers.END in text:
        show = None
    try:
        for kind, piece in pieces(text, dialect):
            if kind == "code":
                parts.append(_NUMBER.sub(_mark_if_small if show else "?", _hide_paths(piece)))
            elif show and parts and _is_small_interval(parts[-1], piece):
                parts.append(f"{small_numbers.START}{piece}{small_numbers.END}")
            elif kind == "comment":
                parts.append(_COMMENT)
            else:
                parts.append("?" if kind == "string" or _PRIVATE_NAME.search(piece) else piece)
    except AmbiguousQuoting:
        return None
    result = _without_comment_marks("".join(parts))
    if show and small_numbers.START in result:
        result = small_numbers.with_numbers_decided(result, dialect, show)
    if calls:
        result = bare_values.without_arguments(result, dialect)
    if "set" in lowered:
        result = _SETTING.sub(r"\1?", result)
    return _BARE_SECRET.sub(r"\1?", result) if has_secret_word else result


@reused
def redact_credentials(text: str, dialect: str | None) -> str | None:
    """Hides only the literals and comments that hold a key, password or token.

    It also removes the login and query string from a URL, and the user's name from a path to a home folder.
    Returns None if that cannot be done safely.
    """
    parts: list[str] = []
    recent = ""
    by_position = follows_secret = False
    computed = names_secret(text) and bool(_COMPUTES_SECRET.search(text.lower()))
    try:
        for kind, piece in pieces(text, dialect):
            if kind == "code":
                if ";" in piece:
                    by_position = False
                by_position = by_position or _takes_credentials(piece.rpartition(";")[2].lower())
                follows_secret = follows_secret and not piece.strip(" \t\r\n|+")
                code = _BARE_SECRET.sub(r"\1?", piece) if names_secret(piece) else piece
                parts.append(_HOME.sub("?", code) if "/" in code or "\\" in code else code)
            else:
                shown = scrub(_URL_QUERY.sub(r"\1", piece))
                inside = shown.rstrip("'\"`")
                holds = shown.count(HIDDEN) > piece.count(HIDDEN) or bool(_NAMES_CREDENTIAL.search(inside))
                by_position = by_position or bool(_TAKES_LOGIN.search(piece[-500:].rstrip("'\"`")))
                if kind == "comment":
                    parts.append(_COMMENT if holds or names_secret(shown) else shown)
                    continue
                key = _KEY_WORD.search(recent.lower()) and _ENDS_WITH_KEY.search(recent)
                if kind == "name":
                    follows_secret = holds or bool(key and key.group().lower().startswith("identified"))
                else:
                    follows_secret = holds or follows_secret or by_position or computed or bool(key)
                parts.append("?" if follows_secret else shown)
            recent = (recent + (" " if piece.isspace() else piece))[-160:]
    except AmbiguousQuoting:
        return None
    result = _without_comment_marks("".join(parts))
    if names_secret(result):
        result = _BARE_SECRET.sub(_hide_unless_quoted, result)
    return bare_values.without_arguments(result, dialect) if _has_credential_call(result.lower()) else result


# It is asked more than once for a statement, and many statements may share an earlier one.
@lru_cache(maxsize=256)
def needs_credentials_redacted(text: str, dialect: str | None) -> bool:
    return redact_credentials(text, dialect) != text


def may_hold_credentials(text: str) -> bool:
    """A quick test that is false for most SQL whose literals hold no key, password or token."""
    lowered = text.lower()
    has_hint = any(map(lowered.__contains__, ("://", "@", "identified", " key", "'key", "sas", " -u", " -p")))
    return has_hint or names_secret(text) or _takes_credentials(lowered)


def names_secret(name: str) -> bool:
    lowered = name.lower()
    return any(map(lowered.__contains__, _SECRET_STEMS)) and bool(_SECRET_WORD.search(lowered))


def _has_credential_call(lowered: str) -> bool:
    has_stem = any(map(lowered.__contains__, _CREDENTIAL_CALL_STEMS)) or _OSS_CALL.search(lowered)
    return bool(has_stem and _TAKES_CREDENTIALS.search(lowered))


def _takes_credentials(code: str) -> bool:
    fills_secret_column = "insert" in code and names_secret(code)
    return fills_secret_column or _has_credential_call(code)


def _hide_unless_quoted(match: re.Match[str]) -> str:
    """Hides a secret's value that a comment or a quote separated from its key.

    A value in single quotes stays, because the caller has already checked every string.
    """
    return match.group() if "'" in match.group() else match.group(1) + "?"


def _mark_if_small(number: re.Match[str]) -> str:
    return (
        f"{small_numbers.START}{number[0]}{small_numbers.END}" if small_numbers.is_small(number[0]) else "?"
    )


def _is_small_interval(code_before: str, piece: str) -> bool:
    return bool(small_numbers.is_small_interval(piece)) and code_before.rstrip()[-8:].lower() == "interval"


def _hide_paths(code: str) -> str:
    return _PATH.sub("?", _HOME.sub("?", code)) if "/" in code or "\\" in code else code


def _without_comment_marks(text: str) -> str:
    """Removes the `_COMMENT` characters that mark where comments were.

    A line that held only a comment is deleted. A comment between two pieces of code becomes a space.
    """
    if _COMMENT not in text:
        return text
    lines = []
    for line in text.split("\n"):
        if _COMMENT not in line:
            lines.append(line)
        elif code := " ".join(filter(None, map(str.strip, line.split(_COMMENT)))):
            lines.append(line[: len(line) - len(line.lstrip())] + code + "\r" * line.endswith("\r"))
    return "\n".join(lines)
