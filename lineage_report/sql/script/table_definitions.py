"""Reads the parts of a CREATE TABLE from its tokens, for the dialects whose DDL sqlglot cannot parse."""

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.script.scan import Tokens, bracketed, find, split, word_at
from lineage_report.sql.script.tokens import STRINGS, word

_NESTED_TYPES = frozenset({"ROW", "MAP", "ARRAY", "MULTISET", "STRUCT", "UNIONTYPE", "AGG_STATE"})
_TYPE_SUFFIXES = frozenset(
    {"ARRAY", "MULTISET", "PRECISION", "UNSIGNED", "VARYING", "WITH", "WITHOUT", "LOCAL", "TIME", "ZONE"}
)
_NESTING = {"(": 1, ")": -1, "[": 1, "]": -1}
_CLOSED_ANGLES = {">": 1, ">>": 2, ">>>": 3}


def _angles_end(tokens: Tokens, at: int) -> int:
    """Returns the index after the `<...>` of a type such as `ROW<a INT, b INT>`, which starts at `at`."""
    depth = 0
    for index in range(at + 1, len(tokens)):
        text = word(tokens[index])
        depth += (text == "<") - _CLOSED_ANGLES.get(text, 0)
        if depth <= 0:
            return index + 1
    return len(tokens)


def _is_nested_type(tokens: Tokens, at: int) -> bool:
    return word_at(tokens, at) in _NESTED_TYPES and word_at(tokens, at + 1) == "<"


def definitions(tokens: Tokens) -> list[Tokens]:
    """Splits a column list at its commas, except in brackets and in a type like `ROW<a INT, b INT>`."""
    parts = []
    start = at = depth = 0
    while at < len(tokens):
        text = word(tokens[at])
        depth += _NESTING.get(text, 0)
        if text == "," and not depth:
            parts.append(tokens[start:at])
            start = at + 1
        at = _angles_end(tokens, at) if _is_nested_type(tokens, at) else at + 1
    return [part for part in (*parts, tokens[start:]) if part]


def type_end(tokens: Tokens, at: int) -> int:
    """Returns the index after the data type that starts at `at`."""
    end = _angles_end(tokens, at) if _is_nested_type(tokens, at) else bracketed(tokens, at + 1)[1]
    while word_at(tokens, end) in _TYPE_SUFFIXES:
        end += 1
    return end


def data_type(tokens: Tokens) -> exp.DataType:
    """Returns a type that prints as it is written, without the comments on its fields."""
    text, before = "", tokens[0]
    for token in tokens:
        if token.token_type not in STRINGS and word(token) != "COMMENT":
            is_apart = token.start > before.end + 1 and before.text not in "<(" and token.text not in ">),"
            text += " " * is_apart + token.text
            before = token
    return exp.DataType(this=exp.DataType.Type.USERDEFINED, kind=text)


def identifier(token: Token) -> exp.Identifier:
    name = exp.Identifier(this=token.text, quoted=token.token_type is TokenType.IDENTIFIER)
    return name.update_positions(token)


def comment_in(tokens: Tokens, start: int = 0) -> exp.Literal | None:
    """Returns the text of the first COMMENT clause that is outside brackets."""
    at = find(tokens, ("COMMENT",), start) + 1
    at += word_at(tokens, at) == "="
    return (
        exp.Literal.string(tokens[at].text) if at < len(tokens) and tokens[at].token_type in STRINGS else None
    )


def column(part: Tokens, computed: exp.Expr | None = None) -> exp.ColumnDef:
    """Returns a column with its name, type and comment. An INSERT by position skips a `computed` column."""
    has_type = len(part) > 1 and word_at(part, 1) not in ("AS", "COMMENT")
    end = type_end(part, 1) if has_type else 1
    rules: list[exp.Expr] = [exp.ComputedColumnConstraint(this=computed)] if computed else []
    if comment := comment_in(part, end):
        rules.append(exp.CommentColumnConstraint(this=comment))
    return exp.ColumnDef(
        this=identifier(part[0]),
        kind=data_type(part[1:end]) if has_type else None,
        constraints=[exp.ColumnConstraint(kind=rule) for rule in rules],
    )


def options_after(tokens: Tokens, keyword: str, start: int) -> dict[str, str]:
    """Returns the options in a clause such as `WITH ('key' = 'value')`, with their keys in lower case."""
    listed, _ = bracketed(tokens, find(tokens, (keyword,), start) + 1)
    return {
        "".join(token.text for token in option[:-2]).lower(): option[-1].text
        for option in split(listed)
        if len(option) > 2 and word_at(option, len(option) - 2) == "="
    }


def create_statement(
    kind: str,
    table: exp.Table,
    columns: list[exp.Expr],
    comment: exp.Literal | None,
    query: exp.Expr | None = None,
) -> exp.Create:
    properties = [exp.SchemaCommentProperty(this=comment)] if comment else []
    return exp.Create(
        this=exp.Schema(this=table, expressions=columns) if columns else table,
        kind=kind,
        expression=query,
        properties=exp.Properties(expressions=properties),
    )
