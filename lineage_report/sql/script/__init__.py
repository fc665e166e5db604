"""A script's text as a flat list of steps."""

from lineage_report.sql.dialects import get_dialect
from lineage_report.sql.script.plain import read_plain
from lineage_report.sql.script.source import Source
from lineage_report.sql.script.tokens import tokenize
from lineage_report.sql.steps import Step

# Their readers are large, so each is imported only for these dialects.
TSQL_DIALECTS = ("tsql", "fabric")
PROCEDURAL_DIALECTS = ("bigquery", "databricks", "mysql", "oracle", "postgres", "redshift", "snowflake")


def read_script(text: str, dialect: str) -> list[Step]:
    """Whatever cannot be read becomes an Unreadable step, and costs only its own statement."""
    grammar = get_dialect(dialect)
    name = type(grammar).__name__.lower()
    if name in TSQL_DIALECTS:
        from lineage_report.sql.script.tsql import read_tsql

        return read_tsql(Source(text, grammar))
    tokens = tokenize(text, grammar, start=int(text.startswith("\ufeff")))
    if name in PROCEDURAL_DIALECTS:
        from lineage_report.sql.script.plsql import read_procedural

        return read_procedural(text, tokens, name)
    return read_plain(Source(text, grammar), tokens, name)
