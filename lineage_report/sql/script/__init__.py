"""Parses a script into a flat list of steps, such as statements, assignments and calls."""

from collections.abc import Iterator

from lineage_report.sql.dialects import TSQL_DIALECTS, get_dialect
from lineage_report.sql.script import templates
from lineage_report.sql.script.mentions import Mentions
from lineage_report.sql.script.plain import read_plain
from lineage_report.sql.script.source import Source
from lineage_report.sql.script.tokens import tokenize_in_parts
from lineage_report.sql.steps import Step

# These dialects and T-SQL have readers of their own. Those are large, so each is imported only when needed.
PROCEDURAL_DIALECTS = ("bigquery", "databricks", "mysql", "oracle", "postgres", "redshift", "snowflake")


def read_script(text: str, dialect: str, mentions: Mentions | None = None) -> list[Step]:
    """Parses a script into steps. A statement that cannot be parsed becomes an Unreadable step.

    The statements after it are still read. If `mentions` is given, it receives every table that the text
    names, also those that are in no step.
    """
    return [step for steps in read_in_parts(text, dialect, mentions) for step in steps]


def read_in_parts(text: str, dialect: str, mentions: Mentions | None = None) -> Iterator[list[Step]]:
    """Yields the same steps as `read_script`, in one list or, if the script is long, in several.

    A loop is never split. When a list is yielded, `mentions` has just received the tables of its text.
    """
    grammar = get_dialect(dialect)
    name = type(grammar).__name__.lower()
    if name in TSQL_DIALECTS:
        from lineage_report.sql.script.tsql import read_tsql

        return read_tsql(Source(text, grammar, mentions))
    if name in PROCEDURAL_DIALECTS:
        from lineage_report.sql.script.plsql import read_procedural

        return read_procedural(text, name, mentions)
    parts = tokenize_in_parts(text, grammar, start=int(text.startswith("\ufeff")))
    return read_plain(Source(text, grammar, mentions), templates.with_filled_names(parts, text, name), name)
