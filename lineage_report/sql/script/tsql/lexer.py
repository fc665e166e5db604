"""Tokenizes T-SQL. It removes sqlcmd's commands, such as `:setvar`, and fills in the variables they set."""

import re
from collections.abc import Iterator

from sqlglot.dialects.dialect import Dialect
from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.script.tokens import QUOTED, tokenize_in_parts
from lineage_report.sql.script.tsql.fragment import Fragment
from lineage_report.sql.words import words

_SQLCMD_LINE = re.compile(
    r"^[ \t]*(?:!!|:(?:setvar|r|connect|on[ \t]+error|out|error|exit|quit|reset|list|listvar|xml)\b)"
    r"(?:(?!\*/)[^\r\n])*",
    re.IGNORECASE | re.MULTILINE,
)
_SETVAR = re.compile(r'\s*:setvar\s+(\w+)\s+(?:"([^"]*)"|(\S+))', re.IGNORECASE)
_SQLCMD_VARIABLE = re.compile(r"\$\((\w+)\)")
_CURRENCY_SIGN = re.compile(r"[$£€¥](?<=[\s(,=<>+*-].)(?=\d+(?![\w$]))")
# Matches a sqlcmd variable `$(name)` after `lex` has replaced its parentheses with private-use characters.
# The tokenizer reads those as part of a name.
_MASKED_VARIABLE = re.compile("\\$\ue000(\\w+)\ue001")

# Words that are keywords in other dialects, but ordinary names in T-SQL.
_PLAIN_NAMES = words(
    """ANALYZE ANTI ASOF AUTOINCREMENT AUTO_INCREMENT CACHE CALL COMMENT DESCRIBE DIV EXPLAIN FALSE GLOB GO
    INTERVAL KEEP LATERAL LIMIT LOAD LOCALTIME LOCALTIMESTAMP LOCK NATURAL NOTNULL OPERATOR OPTIMIZE OVERLAPS
    OVERWRITE PRAGMA PREPARE QUALIFY REGEXP RELEASE RETURNING RLIKE SAVEPOINT SEMI SHOW STRAIGHT_JOIN TRUE
    ILIKE PARTITIONED_BY UNCACHE UNNEST VACUUM XOR ARRAY LIST MAP STRUCT"""
)
_PREFIXES = (TokenType.PARAMETER, TokenType.HASH)
# Where a long script's tokens may be cut into parts. T-SQL needs no semicolons, so common verbs serve too.
_BOUNDARY = re.compile(
    r";|(?<=\s)(?:SELECT|INSERT|UPDATE|DELETE|MERGE|CREATE|ALTER|DROP|DECLARE|SET|EXEC|EXECUTE|PRINT)(?=\s)",
    re.IGNORECASE,
)


def lex(text: str, dialect: Dialect) -> Fragment:
    script = Fragment([], [])
    for part in lex_in_parts(text, dialect):
        script.extend(part)
    return script


def lex_in_parts(text: str, dialect: Dialect) -> Iterator[Fragment]:
    """Yields the tokens of a script, in one fragment or, if the script is long, in several."""
    values: dict[str, list[tuple[int, str]]] = {}

    def blank(line: re.Match[str]) -> str:
        if setting := _SETVAR.match(line[0]):
            values.setdefault(setting[1].lower(), []).append((line.start(), setting[2] or setting[3] or ""))
        return " " * len(line[0])

    text = _SQLCMD_LINE.sub(blank, text.replace("\ufeff", " "))
    text = _CURRENCY_SIGN.sub(" ", text)
    text, masked = _SQLCMD_VARIABLE.subn("$\ue000\\1\ue001", text)
    for tokens in tokenize_in_parts(text, dialect, boundary=_BOUNDARY):
        for token in tokens if masked else ():
            if "\ue000" in token.text:
                _substitute(token, values)
        yield _join_prefixes(tokens)


def _substitute(token: Token, values: dict[str, list[tuple[int, str]]]) -> None:
    """Fills in the sqlcmd variables in a token. One that the script does not set stays as `$(name)`."""

    def value(found: re.Match[str]) -> str:
        settings = reversed(values.get(found[1].lower(), ()))
        return next((text for start, text in settings if start < token.start), "") or f"$({found[1]})"

    token.text = _MASKED_VARIABLE.sub(value, token.text)


def _join_prefixes(tokens: list[Token]) -> Fragment:
    """Joins `@` or `#` with the name that follows it, so that `@total` and `#temp` are one token each."""
    joined: list[Token] = []
    words: list[str] = []
    prefix: Token | None = None
    for token in tokens:
        kind = token.token_type
        if prefix is not None and token.start == prefix.end + 1 and kind not in QUOTED:
            first = token.text[:1]
            if first.isalnum() or first in "_@#$":
                prefix.text += token.text
                prefix.end = token.end
                words[-1] = prefix.text.upper()
                continue
        prefix = token if kind in _PREFIXES else None
        word = "" if kind in QUOTED else token.text.upper()
        if word in _PLAIN_NAMES:
            token.token_type = TokenType.VAR
        elif not word and token.text in ("0x", "0X") and token.end == token.start + 1:
            token.token_type, token.text = TokenType.NUMBER, "0"
        joined.append(token)
        words.append(word)
    return Fragment(joined, words)
