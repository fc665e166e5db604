"""Airflow's operators: the SQL that they run, and the tables and files that they copy."""

import re

from lineage_report.sources.python.context import (
    Context,
    dialect_in,
    name_quote,
    path_sql,
    sql_file_name,
    table_sql,
)
from lineage_report.sql.embedded.text import Text, concat
from lineage_report.sql.embedded.values import MISSING, Call, Unknown, Value, as_text, is_scalar
from lineage_report.templating import Unknown as TemplateUnknown

OPERATOR = re.compile(r"(?:Operator(?:Async)?|Sensor|Transfer)$")
_SQL = ("sql", "hql", "bql", "query", "sql_query", "select_query", "source_sql")
_TARGETS = (
    *("destination_dataset_table", "destination_project_dataset_table", "destination_table"),
    *("target_table_name", "hive_table", "mysql_table", "oracle_table", "mssql_table", "redshift_table"),
    "snowflake_table",
)
_SOURCES = ("source_project_dataset_tables", "source_project_dataset_table")
_STORES = {"GCS": "gs", "GoogleCloudStorage": "gs", "S3": "s3"}


def operator(context: Context, call: Call) -> None:
    kwargs = {name: value for name, value in call.kwargs.items() if value is not None}
    before, _, after = re.sub(r"To(?=[A-Z])", " ", call.name).partition(" ")
    conn_ids = " ".join(name for name in kwargs if name.endswith("_conn_id"))
    dialect = dialect_in(before + "Operator") or dialect_in(after or conn_ids)
    given = _plain(context, kwargs.get("params"), "params")
    params = given if isinstance(given, dict) else {}
    # Each task has a connection of its own, and so its own temporary tables.
    session = (context.line, len(context.findings))

    def record(sql: Text | str) -> None:
        context.record(sql, dialect, session, params)

    def first(*names: str) -> Value:
        return next((kwargs[name] for name in names if name in kwargs), MISSING)

    def listed(value: Value) -> list[Value]:
        items = context.items(value)
        return [] if value is MISSING else [value] if items is None else items

    quote = name_quote(dialect)
    sql, target = first(*_SQL), first(*_TARGETS)
    sources = [table_sql(_dotted(each), quote) for each in listed(first(*_SOURCES))]
    files = listed(first("destination_cloud_storage_uris"))
    if "configuration" in kwargs and dialect == "bigquery":
        jobs = context.entries(kwargs["configuration"])
        kind = next((kind for kind in ("query", "copy", "load", "extract") if kind in jobs), "")
        if not (job := context.entries(jobs.get(kind))):
            context.gap("The job's configuration is only known when the code runs")
        sql, target = job.get("query", MISSING), _reference(context, job.get("destinationTable", MISSING))
        tables = job.get("sourceTables", MISSING)
        tables = (
            listed(tables) if tables is not MISSING else [job["sourceTable"]] if "sourceTable" in job else []
        )
        sources = [table_sql(_reference(context, each)) for each in tables]
        sources += map(path_sql, listed(job.get("sourceUris", MISSING)))
        files = listed(job.get("destinationUris", MISSING))
    if after and "table" in kwargs:
        table = kwargs["table"]
        table = concat([as_text(kwargs["schema"]), ".", as_text(table)]) if "schema" in kwargs else table
        if before in _STORES or before == "CopyFromExternalStage":
            target = table
        elif sql is MISSING:
            sources = [table_sql(table, quote)]
    bucket, keys = first("bucket", "s3_bucket"), first("source_objects", "s3_key", "filename")
    store = _STORES.get(before) or _STORES.get(after.removesuffix("Operator"))
    if store and bucket is not MISSING and keys is not MISSING:
        paths: list[Value] = [
            concat([f"{store}://", as_text(bucket), "/", as_text(key)]) for key in listed(keys)
        ]
        sources, files = (list(map(path_sql, paths)), files) if before in _STORES else (sources, paths)
    if "stage" in kwargs and target is not MISSING:
        sources = [path_sql(concat(["@", as_text(kwargs["stage"]).stripped("@")]))]
    targets = [*map(path_sql, files), *([] if target is MISSING else [table_sql(_dotted(target), quote)])]
    for statement in listed(first("preoperator", "mysql_preoperator")):
        record(as_text(statement))
    for statement in listed(sql):
        context.record_file_use(statement, params)
    for name in targets:
        if sql is not MISSING:
            record(concat([f"INSERT INTO {name} BY NAME ", context.with_file_read(sql)]))
        for source in sources:
            record(f"INSERT INTO {name} BY NAME SELECT * FROM {source}")
        if sql is MISSING and not sources:
            context.gap(f"What {call.name} copies from is not known")
    for statement in [] if targets else listed(sql):
        if context.is_sql_file(statement):
            continue
        if sql_file_name(statement):
            context.gap("The SQL file that the task names is not among the files that were read")
        elif "sql" in kwargs or "hql" in kwargs or dialect or "sql" in call.name.lower():
            record(as_text(statement))


def _dotted(name: Value) -> Text:
    """BigQuery's operators also take `project:dataset.table`."""
    return as_text(name).substituted(re.compile(r"(?<=[\w-]):(?=\w+\.)"), lambda _: ".")


def _reference(context: Context, table: Value) -> Value:
    if not (parts := context.entries(table)):
        return table
    names = [as_text(parts[key]).value for key in ("projectId", "datasetId", "tableId") if key in parts]
    return Text.of(".".join(names))


def _plain(context: Context, value: Value, name: str) -> object:
    """Return a value as a template sees it."""
    context.step()
    content = context.content(value)
    if isinstance(content, dict):
        return {key: _plain(context, each, str(key)) for key, each in content.items()}
    if isinstance(content, tuple):
        return [_plain(context, each, name) for each in content]
    if isinstance(value, Text):
        return value.shown
    return value if is_scalar(value) else TemplateUnknown(value.name if isinstance(value, Unknown) else name)
