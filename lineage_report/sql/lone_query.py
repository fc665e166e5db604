"""Turns a script's only query into the statement that fills a table, as tools such as dbt do."""

import re

from sqlglot.tokenizer_core import Token

from lineage_report.sql.dialects import get_dialect
from lineage_report.sql.script.tokens import split_on_semicolons, tokenize_in_parts, word

_PLAIN_NAME = re.compile(r"(?:[^\W\d]|\$\{[\w.:]+\})(?:\w|\$\{[\w.:]+\})*")
_WRITING = frozenset({"INSERT", "UPDATE", "DELETE", "MERGE", "INTO"})


def filling(text: str, table: str, dialect: str | None, *, is_view: bool = False) -> str:
    """Put `CREATE TABLE table AS` before the script's query, on the same line.

    Other statements, such as DECLARE, may come with it. With no query or several, the text stays as it is.

    >>> filling("DECLARE n INT64; SELECT a FROM t", "my-project.d.totals", "bigquery")
    'DECLARE n INT64; CREATE TABLE `my-project`.d.totals AS SELECT a FROM t'
    """
    # BigQuery's tokenizer knows the most kinds of quotes and comments.
    grammar = get_dialect(dialect or "bigquery")
    statements = (one for part in tokenize_in_parts(text, grammar) for one in split_on_semicolons(part, text))
    queries = [one[0].start for one in statements if _is_query(one)]
    if len(queries) != 1:
        return text
    start, end = (grammar.IDENTIFIER_START, grammar.IDENTIFIER_END) if dialect or "`" in text else '""'
    if not any(quote in table for quote in '"`['):
        keywords = grammar.tokenizer_class.KEYWORDS
        table = ".".join(
            part if _PLAIN_NAME.fullmatch(part) and part.upper() not in keywords else start + part + end
            for part in table.split(".")
        )
    at = queries[0]
    return f"{text[:at]}CREATE {'VIEW' if is_view else 'TABLE'} {table} AS {text[at:]}"


def _is_query(tokens: list[Token]) -> bool:
    if next((word(token) for token in tokens if word(token) != "("), "") not in ("SELECT", "WITH", "FROM"):
        return False
    depth, before = 0, ""
    for name in map(word, tokens):
        depth += (name == "(") - (name == ")")
        if not depth and name in _WRITING and before not in (".", "AS", ",", "SELECT"):
            return False
        before = name
    return True
