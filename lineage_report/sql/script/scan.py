"""Helpers that search and split a list of tokens, skipping what is in brackets or in a CASE expression."""

from collections.abc import Container
from functools import cache

from sqlglot import Tokenizer
from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.script.targets import is_name
from lineage_report.sql.script.tokens import word

Tokens = list[Token]

QUERY_WORDS = frozenset({"SELECT", "WITH", "VALUES", "TABLE"})
IF_NOT_EXISTS = ("IF", "NOT", "EXISTS")


def word_at(tokens: Tokens, index: int) -> str:
    return word(tokens[index]) if 0 <= index < len(tokens) else ""


def find(tokens: Tokens, words: Container[str], start: int = 0) -> int:
    """Returns the index of the first of these words outside brackets, or else of the statement's end."""
    brackets = cases = 0
    for index in range(start, len(tokens)):
        text = word(tokens[index])
        if text == ";":
            return index
        if index and tokens[index - 1].token_type is TokenType.DOT and text.isalpha():
            continue
        if brackets <= 0 and not cases and text in words:
            return index
        if text in ("(", "["):
            brackets += 1
        elif text in (")", "]"):
            brackets -= 1
        elif brackets <= 0 and text == "CASE":
            cases += 1
        elif brackets <= 0 and cases and text == "END":
            cases -= 1
    return len(tokens)


def statement_end(tokens: Tokens, start: int) -> int:
    semicolon = TokenType.SEMICOLON
    for index in range(start, len(tokens)):
        if tokens[index].token_type is semicolon:
            return index
    return len(tokens)


def skip(tokens: Tokens, index: int, words: Container[str]) -> int:
    while word_at(tokens, index) in words:
        index += 1
    return index


def bracketed(tokens: Tokens, index: int) -> tuple[Tokens, int]:
    """Returns the tokens inside the brackets that open at `index`, and the index after the closing one.

    If no bracket opens there, it returns no tokens and `index` itself.
    """
    if word_at(tokens, index) not in ("(", "["):
        return [], index
    end = find(tokens, (")", "]"), index + 1)
    return tokens[index + 1 : end], end + (word_at(tokens, end) != ";")


def split(tokens: Tokens, separator: str = ",") -> list[Tokens]:
    parts = []
    start = 0
    while start < len(tokens):
        end = find(tokens, (separator,), start)
        if end > start:
            parts.append(tokens[start:end])
        start = end + 1
    return parts


def is_query(tokens: Tokens) -> bool:
    return word_at(tokens, skip(tokens, 0, ("(",))) in QUERY_WORDS


def has_query(tokens: Tokens) -> bool:
    return any(token.token_type is TokenType.SELECT for token in tokens)


def new_token(kind: TokenType, text: str, beside: Token) -> Token:
    """Creates a token for a rewrite.

    It takes the position of `beside`, so that errors point to the right line.
    """
    return Token(kind, text, beside.line, beside.col, beside.start, beside.end)


def new_tokens(sql: str, beside: Token) -> Tokens:
    """Creates the tokens of some fixed SQL, such as `SELECT * FROM`, at the position of `beside`."""
    return [new_token(token.token_type, token.text, beside) for token in _tokens_of(sql)]


@cache
def _tokens_of(sql: str) -> Tokens:
    return Tokenizer().tokenize(sql)


def read_variable(tokens: Tokens, index: int) -> tuple[str, int]:
    """Returns the name of the variable at `index`, and the index after it. `rows(i).a` gives `rows.a`.

    The name is empty if no variable starts there.
    """
    prefix = "@" if word_at(tokens, index) == "@" else ""
    index = skip(tokens, index, ("@", ":"))
    parts = []
    while index < len(tokens) and (is_name(tokens[index]) or tokens[index].token_type is TokenType.VAR):
        parts.append(tokens[index].text.lower())
        index += 1
        while word_at(tokens, index) in ("(", "["):
            index = bracketed(tokens, index)[1]
        if word_at(tokens, index) != ".":
            break
        index += 1
    return prefix + ".".join(parts) if parts else "", index


def read_variables(tokens: Tokens, index: int) -> tuple[tuple[str, ...], int]:
    names = []
    while True:
        name, index = read_variable(tokens, index)
        if name:
            names.append(name)
        if not name or word_at(tokens, index) != ",":
            return tuple(names), index
        index += 1
