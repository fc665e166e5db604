"""Rewrites `a IN db.t`, which ClickHouse and SQLite allow, as `a IN (SELECT * FROM db.t)`."""

from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.script.scan import Tokens, new_tokens, word_at
from lineage_report.sql.script.targets import read_table
from lineage_report.sql.script.tokens import word


def with_subqueries(tokens: list[Token]) -> list[Token]:
    """Returns one statement's tokens with a subquery around each table that follows IN."""
    starts = [at + 1 for at, token in enumerate(tokens) if token.token_type is TokenType.IN]
    for start in reversed(starts):
        table, end = read_table(tokens, start)
        if table and word_at(tokens, end) != "(" and _is_table(tokens, start):
            opening, closing = new_tokens("( SELECT * FROM", tokens[start]), new_tokens(")", tokens[end - 1])
            tokens = [*tokens[:start], *opening, *tokens[start:end], *closing, *tokens[end:]]
    return tokens


def _is_table(tokens: Tokens, start: int) -> bool:
    """Whether the name at `start`, which follows IN, is a table rather than a value.

    For example, it is a value in `position(a IN b)` and in `WITH [1, 2] AS ids ... a IN ids`.
    """
    words = [word(token) for token in tokens]
    if words[0] == "SHOW" or words[start] in ("PARTITION", "NULL") or _is_in_position_call(words, start):
        return False
    name = tokens[start].text.lower()
    # A name that also stands alone elsewhere is an alias or a column, unless it is defined as a CTE.
    return not any(
        token.text.lower() == name
        and at != start
        and word_at(tokens, at - 1) not in ("IN", "FROM", "JOIN", ".")
        and word_at(tokens, at + 1) != "."
        and words[at + 1 : at + 3] != ["AS", "("]
        for at, token in enumerate(tokens)
    ) and not (word_at(tokens, start + 1) == "." and _is_read_table(tokens, name))


def _is_read_table(tokens: Tokens, name: str) -> bool:
    """Whether the statement reads a table of this name, so that `name.x` is one of its columns."""
    tables = (
        read_table(tokens, at + 1)[0] for at, token in enumerate(tokens) if word(token) in ("FROM", "JOIN")
    )
    return any(table and table.name.lower() == name for table in tables)


def _is_in_position_call(words: list[str], start: int) -> bool:
    depth = 0
    for at in range(start, 0, -1):
        depth += (words[at] == ")") - (words[at] == "(")
        if depth < 0:
            return words[at - 1] == "POSITION"
    return False
