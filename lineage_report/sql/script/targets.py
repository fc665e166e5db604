"""Reads table names directly from tokens, without the parser."""

from collections.abc import Sequence
from itertools import pairwise

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.script.tokens import word

_VERBS = frozenset({"INSERT", "MERGE", "REPLACE", "CREATE"})
_BEFORE_NAME = frozenset({"INTO", "OVERWRITE", "TABLE", "VIEW"})
_FILLERS = _BEFORE_NAME | {"OR", "REPLACE", "ALTER", "IGNORE", "MATERIALIZED", "IF", "NOT", "EXISTS"}
_NAME_SIGNS = ("_", "#", "$")
_BEFORE_TABLE = _BEFORE_NAME | {"FROM", "JOIN", "UPDATE", "USING", "EXISTS", "TRUNCATE"}
_AFTER_TABLES = frozenset({"SELECT", "WHERE", "SET", "VALUES", "GROUP BY", "ORDER BY", "HAVING", "LIMIT"})
AMPERSANDS = frozenset({TokenType.AMP, TokenType.DAMP})
_NOT_NAMES = frozenset({"SELECT", "WITH", "VALUES", "AS", "DIRECTORY", "LOCAL", "FUNCTION"})


def is_name(token: Token) -> bool:
    first = token.text[:1]
    return token.token_type is TokenType.IDENTIFIER or (
        bool(word(token)) and (first.isalpha() or first in _NAME_SIGNS)
    )


def read_table(tokens: list[Token], index: int) -> tuple[exp.Table | None, int]:
    """Returns the dotted name at `index` as a table, or None if there is none, and the index after it."""
    parts: list[exp.Identifier | None] = []
    while index < len(tokens) and is_name(token := tokens[index]):
        parts.append(exp.Identifier(this=token.text, quoted=token.token_type is TokenType.IDENTIFIER))
        index += 1
        dots = 0
        while index < len(tokens) and tokens[index].token_type is TokenType.DOT:
            index += 1
            dots += 1
        if not dots:
            break
        parts += [None] * (dots - 1)
    else:
        return None, index
    # `sales_&month` is not the table `sales_`.
    if index < len(tokens) and tokens[index].token_type in AMPERSANDS:
        return None, index
    if len(parts) > 3 and parts[-2]:
        name = exp.Dot(this=parts[-2], expression=parts[-1])
        return exp.Table(this=name, db=parts[-3], catalog=parts[-4]), index
    return table_named(parts), index


def table_named(parts: Sequence[exp.Identifier | None]) -> exp.Table:
    """Returns the table whose dotted name ends with these parts."""
    return exp.Table(**dict(zip(("this", "db", "catalog"), reversed(parts), strict=False)))


def names_table_by_variable(tokens: list[Token]) -> bool:
    """Whether a table's name holds a sqlcmd variable, as in `FROM $(db).t`.

    The T-SQL reader makes such a variable one token, so this finds it only in other dialects.
    """
    in_tables = in_name = False
    for before, token in pairwise(tokens):
        if (token_word := word(before)) in _BEFORE_TABLE or token_word in _AFTER_TABLES:
            in_name = in_tables = token_word in _BEFORE_TABLE
        elif before.token_type is TokenType.COMMA:
            in_name = in_tables
        elif token.start > before.end + 1:
            in_name = False
        elif token.token_type is TokenType.L_PAREN:
            if in_name and before.text.endswith("$"):
                return True
            in_name = False
    return False


def names_table_by_substitution(tokens: list[Token]) -> bool:
    """Whether a table's name holds a variable of SQL*Plus or SnowSQL, as in `FROM sales_&month`."""
    in_name = False
    for at, (before, token) in enumerate(pairwise(tokens)):
        if word(before) in _BEFORE_TABLE:
            in_name = word(tokens[at - 1]) != "DISTINCT"
        elif token.start > before.end + 1 or not (is_name(before) or before.token_type is TokenType.DOT):
            in_name = False
        if in_name and token.token_type in AMPERSANDS:
            return True
    return False


def written_table(tokens: list[Token]) -> exp.Table | None:
    """Returns the table that a statement writes, judging by its first words, or None if that is not certain.

    UPDATE and DELETE give None, because the name after them may be an alias.
    """
    if not tokens or word(tokens[0]) not in _VERBS:
        return None
    index = 1
    while index < len(tokens) and word(tokens[index]) in _FILLERS:
        index += 1
    if not any(word(token) in _BEFORE_NAME for token in tokens[1:index]):
        return None
    if index == len(tokens) or word(tokens[index]) in _NOT_NAMES or tokens[index].text.startswith(("#", "$")):
        return None
    if [word(token) for token in tokens[index : index + 2]] == ["IDENTIFIER", "("]:
        return None
    table, after = read_table(tokens, index)
    # Give up if only the start of the name was read, as in `sales_${day}` and `my-project.sales`.
    glued = after < len(tokens) and tokens[after].start == tokens[after - 1].end + 1
    opens_columns = (
        glued and tokens[after].token_type is TokenType.L_PAREN and tokens[after - 1].text[-1:] != "$"
    )
    return None if glued and not opens_columns else table
