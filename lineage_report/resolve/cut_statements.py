"""Finds what is certain about a statement whose text the warehouse has cut short."""

from sqlglot.tokenizer_core import TokenType

from lineage_report.resolve.listed_objects import ListedObjects
from lineage_report.sql.analyze import analyze_sql
from lineage_report.sql.dialects import get_dialect
from lineage_report.sql.script.tokens import tokenize

CUT_REASON = "The warehouse keeps only the start of this statement's text"
# A name is complete if one of these follows it, and a query can end just before any of them.
_CLAUSE_STARTS = {
    *(TokenType.COMMA, TokenType.WHERE, TokenType.GROUP_BY, TokenType.ORDER_BY, TokenType.ON, TokenType.JOIN),
    *(TokenType.UNION, TokenType.EXCEPT, TokenType.INTERSECT, TokenType.SEMICOLON),
}
_JOIN_WORDS = {
    *(TokenType.LEFT, TokenType.RIGHT, TokenType.FULL, TokenType.INNER, TokenType.OUTER, TokenType.CROSS),
    TokenType.NATURAL,
}


def objects_before_cut(text: str, dialect: str, database: str | None, schema: str | None) -> ListedObjects:
    """Return the tables that the text reads and writes before its last, unfinished clause."""
    tokens = tokenize(text, get_dialect(dialect))
    kinds = [token.token_type for token in tokens]
    if TokenType.UNKNOWN in kinds:
        del kinds[kinds.index(TokenType.UNKNOWN) :]
    end = max((index for index, kind in enumerate(kinds) if kind in _CLAUSE_STARTS), default=0)
    while end and kinds[end - 1] in _JOIN_WORDS:
        end -= 1
    depth = kinds[:end].count(TokenType.L_PAREN) - kinds[:end].count(TokenType.R_PAREN)
    start = text[: tokens[end].start] if end else ""
    found = analyze_sql(start + "\n" + ")" * depth, dialect, database=database, schema=schema)
    return ListedObjects(reads=frozenset(found.reads), writes=frozenset(found.writes), gap=CUT_REASON)
