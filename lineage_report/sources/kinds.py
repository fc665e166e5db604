"""Every kind of source, and the module that reads it. A module is imported only when it may be needed.

A reader adds facts to the store. One that reads jobs returns a `JobFeed` instead, or a list of them.
"""

import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from lineage_report.formats import SUFFIXES as TABLE_SUFFIXES
from lineage_report.sql.quote_patterns import COMMENT


@dataclass(frozen=True)
class Kind:
    name: str
    # "module:function" under lineage_report.sources.
    reader: str

    def load(self, name: str | None = None) -> Any:
        """Import the reader's module, and return the reader or the function `name`. None if it is missing."""
        module, _, reader = self.reader.partition(":")
        return getattr(import_module(f"{__package__}.{module}"), name or reader, None)


@dataclass(frozen=True)
class FileKind(Kind):
    """A kind of source that is recognized by its file ending, and read by `reader(store, paths, options)`.

    The reader's module may define two more functions. `claims(path)` says whether a file with such an ending
    really is of this kind. `covers(claimed, path)` says whether to skip `path` because the file `claimed`
    already describes it, as a dbt manifest does for its project's SQL files. It is asked only about paths
    in the project: below the folder of `claimed` or, for a JSON file, below that folder's parent.
    """

    suffixes: tuple[str, ...]


@dataclass(frozen=True)
class TableKind(Kind):
    """A kind of tabular file that has all `required` columns, read by `reader(store, tables, options)`."""

    required: tuple[str, ...]


@dataclass(frozen=True)
class UrlKind(Kind):
    """A kind of source that is recognized by its URL scheme, and read by `reader(store, url, options)`."""

    schemes: tuple[str, ...]


# What a column of SQL may be called.
SQL_COLUMNS = (
    "query_text",
    "query",
    "sql",
    "sql_text",
    "statement_text",
    "statement",
    "objectcode",
    "job_text",
)
_EVENTS = (".json", ".jsonl", ".ndjson", ".json.gz", ".jsonl.gz", ".ndjson.gz")
SQL_SUFFIXES = (
    *(".sql", ".ddl", ".dml", ".hql", ".hiveql", ".sparksql", ".snowsql", ".mysql", ".tsql", ".bteq", ".btq"),
    *(".psql", ".pgsql", ".plpgsql", ".plsql", ".pls", ".pks", ".pkb", ".pkh", ".prc", ".fnc", ".trg"),
    *(".vw", ".mvw", ".tps", ".tpb"),
    *(f"{sql}.{jinja}" for sql in (".sql", ".hql") for jinja in ("j2", "jinja", "jinja2", "tpl", "tmpl")),
)
# Other programs use these endings too, so such a file is SQL only if it holds a statement.
SHARED_SQL_SUFFIXES = (
    *(".pkg", ".pck", ".spc", ".bdy", ".plb", ".typ", ".tab", ".tbl", ".view", ".viw", ".proc", ".sp"),
    *(".func", ".fn", ".udf", ".trigger", ".syn", ".db2", ".ora", ".q"),
)
# The start of a SQLMesh file. The groups are the comments before the keyword, and the keyword.
SQLMESH_HEADER = re.compile(rf"((?:\s|{COMMENT})*+)(MODEL|AUDIT|METRIC)\s*\(", re.IGNORECASE | re.DOTALL)

REPORT = FileKind("a built report", "built_report:read", (".html", ".htm"))

# The first that fits wins, and file kinds come before table kinds.
FILE_KINDS = (
    FileKind("SQL", "sql_files:read", SQL_SUFFIXES + SHARED_SQL_SUFFIXES),
    FileKind("Dataform", "dataform:read", (".sqlx",)),
    FileKind("a shell script", "shell:read", (".sh", ".bash", ".ksh", ".zsh")),
    FileKind("a DataX job or Flink CDC pipeline", "pipelines:read", (".json", ".yaml", ".yml")),
    FileKind("Python or a notebook", "python:read", (".py", ".ipynb")),
    FileKind("metadata.json", "database:read_files", (".json",)),
    FileKind("a dbt project or its target/", "dbt:read", (".json", "dbt_project.yml")),
    FileKind("OpenLineage events", "openlineage:read", _EVENTS),
    FileKind(
        "a PostgreSQL or MySQL log", "logs:read", (".log", ".log.gz", ".csv", ".csv.gz", ".txt", *_EVENTS)
    ),
    REPORT,
)
JOB_HISTORY = TableKind("a job history", "job_history:read", ("input_objects", "output_objects"))
TABLE_KINDS = (
    JOB_HISTORY,
    TableKind("table_relation.csv", "query_results:add_relations", ("table_name", "upstream")),
    TableKind("table_cost.csv", "query_results:add_costs", ("table_name", "dml_cru")),
    TableKind(
        "Databricks lineage", "databricks:read_exports", ("source_table_full_name", "target_table_full_name")
    ),
    TableKind(
        "Databricks query history", "databricks:read_exports", ("statement_id", "total_task_duration_ms")
    ),
    TableKind("Databricks billing", "databricks:read_exports", ("usage_quantity", "usage_start_time")),
    TableKind("the result of the Snowflake query", "snowflake.by_hand:read", ("snowflake_row",)),
    TableKind("the result of the BigQuery query", "bigquery.by_hand:read", ("bigquery_row",)),
    *(
        TableKind("a view of Snowflake's", "snowflake.exports:read", columns)
        for columns in (
            *(("query_text", other) for other in ("total_elapsed_time", "warehouse_name")),
            *(
                (name,)
                for name in ("direct_objects_accessed", "objects_modified", "credits_attributed_compute")
            ),
            ("query_metering_hour", "credits_used_compute"),
            *((name, "warehouse_name", "start_time") for name in ("credits_used", "credits_used_compute")),
        )
    ),
    *(
        TableKind("BigQuery's JOBS", "bigquery.exports:read", columns)
        for columns in (
            *(("query", other) for other in ("total_slot_ms", "total_bytes_billed")),
            ("query", "creation_time", "job_id"),
            ("referenced_tables", "creation_time"),
        )
    ),
    *(
        TableKind("Redshift query history", "redshift:read", ("query_id", *columns))
        for columns in (
            ("database_name", "status", "start_time", "elapsed_time", "query_text"),
            ("result_cache_hit", "start_time", "execution_time", "query_text"),
        )
    ),
    TableKind("Redshift query text", "redshift:read", ("query_id", "sequence", "text")),
    *(TableKind("a file of statements", "statement_files:read", (column,)) for column in SQL_COLUMNS),
)
URL_KINDS = (
    UrlKind("Snowflake", "snowflake.live:open_url", ("snowflake",)),
    UrlKind("BigQuery", "bigquery.live:open_url", ("bigquery",)),
    UrlKind("ClickZetta", "clickzetta:open_url", ("clickzetta",)),
    UrlKind("Databricks", "databricks:open_url", ("databricks",)),
    UrlKind("Spark", "spark:open_url", ("sc", "spark")),
    UrlKind(
        "a database",
        "database:read_url",
        ("postgresql", "postgres", "mysql", "mariadb", "mssql", "oracle", "sqlite", "duckdb"),
    ),
)


def is_data(path: Path) -> bool:
    """Return whether the file has the ending of a table or a log, and not that of code."""
    return has_suffix(path, (*TABLE_SUFFIXES, ".log", ".log.gz"))


def has_suffix(path: Path, suffixes: tuple[str, ...]) -> bool:
    """Return whether the file name has one of the endings. A rotated `a.log.2.gz` counts as `a.log.gz`."""
    name = path.name.lower()
    return (re.sub(r"(?<=\.log)[.-][\d-]+", "", name) if ".log" in name else name).endswith(suffixes)
