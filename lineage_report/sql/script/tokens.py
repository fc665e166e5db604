"""Splits SQL into tokens with sqlglot's tokenizer, and carries on after text that it cannot tokenize."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter
from threading import get_ident

from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer

from lineage_report.sql.quote_patterns import block_comment_end, line_comment
from lineage_report.sql.script import templates

# Text that cannot be tokenized, such as an unclosed quote, becomes one UNKNOWN token with this text.
BROKEN = "<broken>"
# The most tokenizer errors to recover from in one text, since each may cost a scan to its end. After this
# many, the rest of the text becomes one UNKNOWN token.
MAX_FAILURES = 50

STRINGS = frozenset(kind for kind in TokenType if kind.name.endswith("STRING"))
QUOTED = STRINGS | {TokenType.IDENTIFIER}

# A longer script is read one part at a time, because tokens and syntax trees take about 150 times the memory
# of their text. A part has at least `PART_CHARACTERS`, unless it is the last.
LONG_SCRIPT_CHARACTERS = 100_000
PART_CHARACTERS = 16_000

_LARGE_TEXT = 10_000
_SEMICOLON = re.compile(";")
_JINJA_COMMENT = r"\{#(?s:.*?)#\}"
_START = attrgetter("start")
_REST_OF_STATEMENT_LINE = re.compile(r".[^;\r\n]*", re.DOTALL)
_MAY_FOLLOW_QUOTE = re.compile(r"[\s,;)\]+|:.=<>]|$")


def is_long(text: str) -> bool:
    return len(text) > LONG_SCRIPT_CHARACTERS


def tokenize(text: str, dialect: Dialect, start: int = 0, end: int | None = None) -> list[Token]:
    """Returns the tokens of `text[start:end]`. It never fails: bad text becomes an UNKNOWN token.

    A token's `start` and `end` are offsets in the whole text, but its `line` and `col` cannot be relied on.
    Unlike sqlglot by default, it does not join all that follows CALL, FETCH or EXECUTE into one string.
    """
    [tokens] = tokenize_in_parts(text[:end], dialect, start, None)
    return tokens


def tokenize_in_parts(
    text: str, dialect: Dialect, start: int = 0, boundary: re.Pattern[str] | None = _SEMICOLON
) -> Iterator[list[Token]]:
    """Yields the same tokens as `tokenize`, in one list or, if the text is long, in several.

    `boundary` matches the tokens at which a list may end. It ends after a semicolon, and before any other.
    """
    has_variables = text.find("${", start) >= 0
    scanned = templates.masked(text) if has_variables else text
    for tokens in _parts(scanned, dialect, start, boundary if is_long(text) else None):
        for token in tokens if has_variables else ():
            token.text = templates.unmasked(token.text)
        yield tokens


def _parts(
    text: str, dialect: Dialect, start: int, boundary: re.Pattern[str] | None
) -> Iterator[list[Token]]:
    tokens: list[Token] = []
    failures = 0
    may_fail_later = True
    while start < len(text) and failures < MAX_FAILURES:
        found, end, failed = _scan_part(text, dialect, start, boundary)
        # A quote that was left open pairs with the next quote, so the tokenizer fails only at the last quote
        # of the text. That may be many parts later.
        unclosed = _first_unclosed(found, text) if failed or (may_fail_later and end < len(text)) else None
        if unclosed is not None and not failed:
            failed = may_fail_later = _fails(text, dialect, end, boundary)
        tokens += found[:unclosed] if failed else found
        if failed:
            start = tokens[-1].end + 1 if tokens and found else start
            error = _after_comments(dialect, text, start) if unclosed is None else found[unclosed].start
            if (bad_text := _REST_OF_STATEMENT_LINE.match(text, error)) is None:
                start = len(text)
                break
            tokens.append(Token(TokenType.UNKNOWN, BROKEN, start=bad_text.start(), end=bad_text.end() - 1))
            start, failures = bad_text.end(), failures + 1
        elif (start := end) < len(text):
            yield tokens
            tokens = []
    if start < len(text):
        tokens.append(Token(TokenType.UNKNOWN, BROKEN, start=start, end=len(text) - 1))
    yield tokens


def _scan_part(
    text: str, dialect: Dialect, start: int, boundary: re.Pattern[str] | None
) -> tuple[list[Token], int, bool]:
    """Returns the tokens of the part at `start`, the offset of its end, and whether it ends in an error."""
    size = PART_CHARACTERS
    while boundary and (found := boundary.search(text, start + size)):
        # The match may be inside a string or a comment, so only the tokens show where a part can end.
        tokens, _ = _scan(text, dialect, start, found.end())
        for index in range(len(tokens) - 1, 0, -1):
            if boundary.match(text, (token := tokens[index]).start):
                is_semicolon = token.token_type is TokenType.SEMICOLON
                return tokens[: index + is_semicolon], token.start + is_semicolon, False
        size = 2 * (found.end() - start)
    tokens, failed = _scan(text, dialect, start, len(text))
    return tokens, len(text), failed


def _fails(text: str, dialect: Dialect, start: int, boundary: re.Pattern[str] | None) -> bool:
    failed = False
    while start < len(text):
        _, start, failed = _scan_part(text, dialect, start, boundary)
    return failed


@lru_cache(maxsize=64)
def _tokenizer(dialect: Dialect, thread: int) -> Tokenizer:
    """Returns the dialect's tokenizer for one thread. It has state, so threads cannot share it."""
    without_commands = type("WithoutCommands", (dialect.tokenizer_class,), {"COMMANDS": set()})
    tokenizer: Tokenizer = without_commands(dialect)
    return tokenizer


def _scan(text: str, dialect: Dialect, start: int, end: int) -> tuple[list[Token], bool]:
    """Returns the tokens of `text[start:end]` before the first error, and whether there is an error."""
    tokenizer = _tokenizer(dialect, get_ident())
    try:
        tokens, failed = tokenizer.tokenize(text[start:end]), False
    except TokenError:
        tokens, failed = tokenizer.tokens, True
    if end - start > _LARGE_TEXT:
        # This frees the text and the tokens, which the tokenizer would hold until its next use.
        tokenizer.tokenize("")
    for token in tokens if start else ():
        token.start += start
        token.end += start
    return tokens, failed


def _first_unclosed(tokens: list[Token], text: str) -> int | None:
    """Returns the index of the first string or quoted name that seems to lack its closing quote."""
    for index, token in enumerate(tokens):
        if token.token_type in QUOTED and _lacks_closing_quote(token, text):
            return index
    return None


def _after_comments(dialect: Dialect, text: str, offset: int) -> int:
    """Returns the first offset from `offset` on that is neither white space nor in a closed comment."""
    tokenizer = dialect.tokenizer_class
    marks = [line_comment(mark) for mark in tokenizer.COMMENTS if isinstance(mark, str)]
    blank = re.compile("|".join([r"\s+", _JINJA_COMMENT, *marks]))
    while True:
        if found := blank.match(text, offset):
            offset = found.end()
        elif text.startswith("/*", offset) and (
            end := block_comment_end(text, offset, nested=tokenizer.NESTED_COMMENTS)
        ):
            offset = end
        else:
            return offset


def _lacks_closing_quote(token: Token, text: str) -> bool:
    return ("\n" in token.text or ";" in token.text) and not _MAY_FOLLOW_QUOTE.match(text, token.end + 1)


def is_broken(token: Token) -> bool:
    return token.token_type is TokenType.UNKNOWN and token.text == BROKEN


def word(token: Token) -> str:
    """Returns a token's text in upper case, to compare with keywords.

    For a string or a quoted name, it returns an empty string, so that these never match a keyword.
    """
    return "" if token.token_type in QUOTED else token.text.upper()


def split_on_semicolons(tokens: list[Token], text: str) -> Iterator[list[Token]]:
    """Yields the tokens of each statement, without the semicolon. Empty statements are skipped."""
    if not tokens:
        return
    start = 0
    # The text has far fewer semicolons than tokens, so each semicolon's token is found by its offset.
    for found in _SEMICOLON.finditer(text, tokens[0].start, tokens[-1].end + 1):
        end = bisect_left(tokens, found.start(), start, key=_START)
        if end == len(tokens) or tokens[end].token_type is not TokenType.SEMICOLON:
            continue
        if end > start:
            yield tokens[start:end]
        start = end + 1
    if start < len(tokens):
        yield tokens[start:]


def statement_set_opening(tokens: list[Token], at: int) -> int:
    """Returns the number of tokens in Flink's `EXECUTE STATEMENT SET BEGIN` at `at`, or 0 if it is not there.

    A statement set only groups INSERTs, so callers skip these tokens. `BEGIN STATEMENT SET` counts too.
    """
    if at + 2 >= len(tokens) or word(tokens[at + 1]) != "STATEMENT" or word(tokens[at + 2]) != "SET":
        return 0
    opening = [word(token) for token in tokens[at : at + 4]]
    return 3 if opening[0] == "BEGIN" else 4 if opening[::3] == ["EXECUTE", "BEGIN"] else 0
