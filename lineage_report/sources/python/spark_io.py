"""Where PySpark's DataFrames come from and go to: tables, files, Delta merges and pipelines."""

import re
from dataclasses import dataclass, field, replace

from lineage_report.sources.python.columns import Column, expression, quoted
from lineage_report.sources.python.context import path_sql, table_sql
from lineage_report.sources.python.databases import START
from lineage_report.sources.python.frames import Frame, Spark
from lineage_report.sql.embedded.text import Text, concat
from lineage_report.sql.embedded.unknowns import UNKNOWN_SQL
from lineage_report.sql.embedded.values import (
    MISSING,
    Call,
    Modelled,
    Unknown,
    Value,
    Variables,
    as_text,
    known,
)

_QUERY = re.compile(rf"{START}(?:select|with|values|table)\b", re.IGNORECASE | re.DOTALL)
_WRITES = re.compile(r"(?i)\b(?:insert\s+(?:into|overwrite)|merge\s+into)\b|;\s*\w")
_TEMPORARY_VIEW = re.compile(r"(?i)\btemp(?:orary)?\s+view\s+`?(\w+)")
_PIPELINE_PREFIX = re.compile(r"(?i)(?<![\w.])`?live`?\.")
_FORMATS = ("parquet", "csv", "json", "orc", "text", "xml", "avro", "excel")


def run_sql(spark: Spark, sql: Value, is_pipeline: bool = False) -> Value:
    context = spark.context
    if not isinstance(sql, Text):
        if not context.is_sql_file(sql):
            context.gap(UNKNOWN_SQL)
        return spark.unfollowed([], UNKNOWN_SQL)
    sql = sql.substituted(_PIPELINE_PREFIX, lambda _: "") if is_pipeline else sql
    spark.refresh_views(sql.value)
    if _QUERY.match(sql.value) and not _WRITES.search(sql.value):
        return spark.view(sql.stripped().stripped(";"), is_written_by_user=True)
    for name in (views := _TEMPORARY_VIEW.findall(sql.value)):
        context.assign(spark.views, name.lower(), None)
    spark.run(sql, is_definition=bool(views) and not _WRITES.search(sql.value))
    return spark.unfollowed([], UNKNOWN_SQL)


def read_table(spark: Spark, name: Value, is_pipeline: bool = False) -> Frame:
    table = _PIPELINE_PREFIX.sub("", table_sql(name)) if is_pipeline else table_sql(name)
    spark.refresh_views(table)
    frame = spark.view(f"SELECT * FROM {table}", is_written_by_user=True)
    return replace(frame, aliases={table.rpartition(".")[2].strip("`").lower(): frame})


def _with_option(spark: Spark, options: Variables, call: Call) -> Variables:
    if call.name == "option":
        return options | {as_text(call.get(0, "key")).value.lower(): call.get(1, "value")}
    if call.name in ("format", "mode"):
        return options | {call.name: call.get(0)}
    given = spark.context.entries(call.get(0)) | call.kwargs
    return options | {str(key).lower(): value for key, value in given.items()}


def _table_or_path(options: Variables, path: Value) -> str:
    """Return the table, topic or file that a reader's or writer's options name."""
    kind = as_text(options.get("format")).value.lower()
    if topic := options.get("subscribe", options.get("topic")):
        return table_sql(concat(["kafka.", as_text(topic)]))
    table = options.get("dbtable", options.get("table", path if "bigquery" in kind else MISSING))
    if table is not MISSING:
        return as_text(table).shown if as_text(table).value.lstrip().startswith("(") else table_sql(table)
    path = options.get("path", MISSING) if path is MISSING else path
    return table_sql(path) if kind == "iceberg" and "/" not in as_text(path).value else path_sql(path)


@dataclass(frozen=True, eq=False)
class Reader(Modelled):
    spark: Spark
    is_pipeline: bool = False
    options: Variables = field(default_factory=dict)

    def call(self, call: Call) -> Value:
        spark, options = self.spark, _with_option(self.spark, self.options, call)
        if call.name == "table":
            return read_table(spark, call.get(0, "tableName"), self.is_pipeline)
        if call.name == "jdbc":
            options["dbtable"] = call.get(1, "table")
        elif call.name not in ("load", *_FORMATS):
            return replace(self, options=options)
        if "query" in options:
            return run_sql(spark, options["query"])
        paths = spark.context.items(first := call.get(0, "path")) or (
            call.args if call.name == "parquet" else []
        )
        queries = dict.fromkeys(f"SELECT * FROM {_table_or_path(options, path)}" for path in paths or [first])
        return spark.view(" UNION ALL ".join(queries), is_written_by_user=True)


@dataclass(frozen=True, eq=False)
class Writer(Modelled):
    frame: Frame
    options: Variables = field(default_factory=dict)

    def call(self, call: Call) -> Value:
        spark, name = self.frame.spark, call.name
        options = _with_option(spark, self.options, call)
        if name == "foreachBatch":
            spark.context.invoke(call.get(0, "func"), Call(name, [self.frame, Unknown("batch_id")]))
            return Unknown()
        if name in ("saveAsTable", "insertInto", "toTable", "table"):
            target = table_sql(call.get(0, "name", "tableName"))
        elif name == "jdbc":
            target = table_sql(call.get(1, "table"))
        elif name in ("append", "overwrite", "overwritePartitions", "create", "replace", "createOrReplace"):
            target = table_sql(options.get("table"))
        elif name in ("save", "start", *_FORMATS):
            if known(options.get("format")) in ("console", "noop", "memory"):
                return Unknown()
            target = _table_or_path(options, call.get(0, "path"))
        else:
            return replace(self, options=options)
        replaces = name.startswith(("create", "replace")) or (
            name == "saveAsTable"
            and known(options.get("mode")) == "overwrite"
            and "replacewhere" not in options
        )
        write(self.frame, target, "replace" if replaces else "position" if name == "insertInto" else "name")
        return Unknown()


def write(frame: Frame, target: str, how: str) -> None:
    """`how` is `replace`, `view`, or how the columns are matched: by `name` or by `position`."""
    forms = {"replace": "CREATE OR REPLACE TABLE {} AS", "view": "CREATE OR REPLACE VIEW {} AS"}
    form = (forms | {"name": "INSERT INTO {} BY NAME"}).get(how if frame.view else "", "INSERT INTO {}")
    frame.spark.run(f"{form.format(target)} {frame.query()}")


@dataclass(frozen=True, eq=False)
class DeltaTable(Modelled):
    """A Delta table, and the merge into it that is being built."""

    spark: Spark
    table: str
    alias: str = "target_"
    source: Frame | None = None
    clauses: str = ""

    def call(self, call: Call) -> Value:
        spark, name = self.spark, call.name
        if name == "alias":
            return replace(self, alias=quoted(as_text(call.get(0)).shown))
        if name == "toDF":
            return spark.view(f"SELECT * FROM {self.table}", is_written_by_user=True)
        if name == "merge":
            test = self._sql(call.get(1, "condition"))
            return replace(self, source=spark.frame(call.get(0, "source")), clauses=f"ON {test}")
        condition = call.get(0, "condition")
        values = call.get(1, "set", "values")
        if spark.context.entries(condition):
            condition, values = MISSING, condition
        test = "" if condition is MISSING or condition is None else self._sql(condition)
        pairs = {str(key): self._sql(value) for key, value in spark.context.entries(values).items()}
        if values is not MISSING and not pairs:
            spark.context.gap("The columns that are set are only known when the code runs")
            return replace(self, clauses=f"{self.clauses} WHEN MATCHED THEN DELETE")
        assignments = ", ".join(f"{key} = {value}" for key, value in pairs.items()) or "*"
        if found := re.fullmatch(
            r"when(Matched|NotMatched|NotMatchedBySource)(Update|Insert|Delete)(All)?", name
        ):
            columns = ", ".join(key.rpartition(".")[2] for key in pairs)
            inserted = f"({columns}) VALUES ({', '.join(pairs.values())})" if pairs else "*"
            action = {"Update": f"UPDATE SET {assignments}", "Insert": f"INSERT {inserted}"}.get(
                found[2], "DELETE"
            )
            case = re.sub(r"(?=[A-Z])", " ", found[1]).upper()
            return replace(self, clauses=f"{self.clauses} WHEN{case}{test and f' AND {test}'} THEN {action}")
        if name in ("update", "delete"):
            start = f"UPDATE {self.table} SET {assignments}" if pairs else f"DELETE FROM {self.table}"
            spark.run(start + (test and f" WHERE {test}"))
        elif name == "execute" and (source := self.source):
            if source.view:
                alias = quoted(next(iter(source.aliases), "source_"))
                clauses = re.sub(r"\bdataframe_\d+_\.", lambda _: f"{alias}.", self.clauses)
                spark.run(f"MERGE INTO {self.table} AS {self.alias} USING {source.view} AS {alias} {clauses}")
            else:
                write(source, self.table, "name")
        return self if name == "withSchemaEvolution" else Unknown(name)

    def _sql(self, value: Value) -> str:
        return (value if isinstance(value, Column) else expression(self.spark.context, value)).operand
