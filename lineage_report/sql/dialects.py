"""Lists the names of the SQL dialects, and gives the sqlglot dialect that reads each."""

from __future__ import annotations

from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING

from lineage_report.errors import UsageError

if TYPE_CHECKING:
    from sqlglot.dialects.dialect import Dialect

GENERIC = "generic"
TSQL_DIALECTS = ("tsql", "fabric")

_ALIASES = {
    "": GENERIC,
    "ansi": GENERIC,
    "sql": GENERIC,
    "standard": GENERIC,
    "azuresql": "tsql",
    "mssql": "tsql",
    "sqlserver": "tsql",
    "synapse": "tsql",
    "vertica": "postgres",
    "transactsql": "tsql",
    "greenplum": "postgres",
    "pg": "postgres",
    "pgsql": "postgres",
    "plpgsql": "postgres",
    "postgresql": "postgres",
    "mariadb": "mysql",
    "tidb": "mysql",
    "plsql": "oracle",
    "googlesql": "bigquery",
    "flinksql": "flink",
    "hiveql": "hive",
    "impala": "hive",
    "sparksql": "spark",
    "sqlite3": "sqlite",
    "singdata": "clickzetta",
}


@cache
def dialect_names() -> tuple[str, ...]:
    from sqlglot.dialects import DIALECTS

    return tuple(sorted({*(name.lower() for name in DIALECTS), GENERIC, "clickzetta", "flink"}))


@cache
def dialect_name(name: str) -> str:
    """Returns a dialect's standard name: `SQL Server` gives `tsql`, and an empty name gives `generic`."""
    key = "".join(filter(str.isalnum, name.lower()))
    key = _ALIASES.get(key, key)
    if key in dialect_names():
        return key
    close = get_close_matches(key, [*dialect_names(), *_ALIASES], n=1)
    hint = f" Did you mean {dialect_name(close[0])}?" if close else ""
    raise UsageError(f"Unknown SQL dialect {name!r}.{hint} Choose from: {', '.join(dialect_names())}.")


@cache
def get_dialect(name: str) -> Dialect:
    return _load(dialect_name(name))


@cache
def _load(canonical: str) -> Dialect:
    from sqlglot.dialects.dialect import Dialect

    if canonical == "clickzetta":
        from sqlglot.dialects.spark import Spark

        class ClickZetta(Spark):
            """Parses ClickZetta's SQL as Spark's. `rewrite_clickzetta` must rewrite each statement first."""

        return ClickZetta()
    if canonical == "flink":
        from sqlglot.dialects.spark import Spark
        from sqlglot.tokenizer_core import TokenType

        class Flink(Spark):
            """Parses Flink's SQL as Spark's. `FlinkReader` must rewrite each statement first."""

            class Tokenizer(Spark.Tokenizer):
                STRING_ESCAPES = ["'"]  # noqa: RUF012
                KEYWORDS = Spark.Tokenizer.KEYWORDS | {
                    "MATCH_RECOGNIZE": TokenType.MATCH_RECOGNIZE,
                    "BYTES": TokenType.VARBINARY,
                }
                # In Flink, SESSION is the name of a window function and not a keyword.
                del KEYWORDS["SESSION"]

        return Flink()
    if canonical == GENERIC:
        from sqlglot import tokens

        class Generic(Dialect):
            """Parses standard SQL, and also names in backticks, which mean the same in every dialect."""

            class Tokenizer(tokens.Tokenizer):
                IDENTIFIERS = ['"', "`"]  # noqa: RUF012

        return Generic()
    return Dialect.get_or_raise(canonical)
