"""Follows one Python file or notebook, and passes each library's calls to the code that knows it."""

import ast
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from lineage_report.sources.file_settings import FileSettings
from lineage_report.sources.python import airflow, columns, spark_functions
from lineage_report.sources.python.context import Context, dialect_in, path_sql, table_sql
from lineage_report.sources.python.databases import JobConfig, database_call, is_statement
from lineage_report.sources.python.frames import Frame, Spark
from lineage_report.sources.python.notebooks import MAGIC, Code
from lineage_report.sources.python.repository import Repository
from lineage_report.sources.python.spark_io import DeltaTable, Reader, Writer, read_table, run_sql, write
from lineage_report.sql.embedded.builtins import format_fields
from lineage_report.sql.embedded.names import ancestry
from lineage_report.sql.embedded.statements import last_name
from lineage_report.sql.embedded.text import Text, concat
from lineage_report.sql.embedded.values import (
    MISSING,
    Call,
    Class,
    Function,
    Import,
    Partial,
    Unknown,
    Value,
    as_text,
    inputs_of,
    known,
)
from lineage_report.sql.words import words

_SESSION = re.compile(
    r"(?i)(?:spark_?(?:session)?|sql_?context|hive_?context|sqlctx)\W*$|SparkSession.*(?:Create|Session)\(\)$"
)
_FUNCTIONS = re.compile(r"pyspark\.sql\.(?:\w+\.)?functions$|^F$")
_PIPELINES = ("dlt", "pyspark.pipelines")
_DATASETS = words("table view materialized_view temporary_view create_table create_view append_flow")
_MAGIC_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}|\$\{(\w+)\}|\{(\w+)\}|(?<![\w$])\$([A-Za-z_]\w*)\b(?!\$)")
_MAGIC_OPTIONS = re.compile(
    r"\s*(?:(\w[\w+]*)://\S*|\w+\s*<<|--?[a-z][\w-]*(?:[ =](?!(?i:select|with)\b)\S+)?)"
)


class Program(Context):
    sinks = frozenset(
        {"sql", "executemany", "read_sql", "read_sql_query", "to_sql", "saveAsTable", "insertInto"}
    )

    def __init__(self, path: Path, code: Code, repository: Repository, settings: FileSettings) -> None:
        super().__init__(path, code, repository, settings)
        self.spark = Spark(self)
        self.uses_spark = code.is_databricks or any("spark" in line for line in code.module.source)
        self.is_pipeline = bool(re.search(r"\bdlt\b|pyspark import pipelines", self.libraries))
        self.sinks |= {"execute"} if self.dialect_of() else set()
        self._datasets: list[tuple[Function, Call]] = []
        self._magic_dialect: str | None = None

    def exports(self, library: str, name: str) -> bool:
        if library == "pyspark.sql.functions":
            return name in spark_functions.NAMES
        return library.startswith("pyspark.sql") and name == "Window"

    def _is_session(self, value: Value) -> bool:
        if not isinstance(value, Unknown) or "snowpark" in value.origin:
            return False
        return bool(_SESSION.search(value.name) or _SESSION.search(value.origin))

    def attribute(self, value: Value, name: str) -> Value:
        if name in ("read", "readStream") and self._is_session(value):
            return Reader(self.spark, self.is_pipeline)
        if name in ("write", "writeStream") and isinstance(value, Unknown | Frame):
            # A file has a `write` too, but that is called, and a call does not come here.
            return Writer(self.spark.frame(value))
        return super().attribute(value, name)

    def method(self, receiver: Value, call: Call) -> Value:
        if call.name == "writeTo" and isinstance(receiver, Unknown | Frame):
            return Writer(self.spark.frame(receiver), {"table": call.get(0, "table")})
        return super().method(receiver, call)

    def decorate(self, function: Function, decorator: ast.expr) -> Value:
        name = last_name(decorator)
        if name in ("udf", "pandas_udf"):
            return columns.Udf(self)
        if name in _DATASETS and self.is_pipeline and self.scope.module is self.module:
            call = self.arguments(decorator) if isinstance(decorator, ast.Call) else Call(name, [])
            # The pipeline calls the function once the whole file has been read.
            self._datasets.append((function, call))
        return function

    def finish(self) -> None:
        while self._datasets:
            self.guarded(partial(self._dataset, *self._datasets.pop(0)))

    def _dataset(self, function: Function, call: Call) -> None:
        name = call.get(0, "target", "name")
        name = Text.of(getattr(function.node, "name", "")) if name is MISSING else name
        self.line = function.node.lineno
        frame = self.spark.frame(self.invoke(function, Call("", [])))
        is_table = call.name.endswith(("table", "materialized_view"))
        how = "name" if call.name == "append_flow" else "replace" if is_table else "view"
        write(frame, table_sql(name), how)

    def instantiate(self, of: Class, call: Call) -> Value:
        instance = super().instantiate(of, call)
        is_operator = any(
            isinstance(base, Unknown) and base.name.endswith("Operator") for base in ancestry(of)
        )
        if is_operator and isinstance(execute := self.attribute(instance, "execute"), Partial):
            self.invoke(execute, Call("execute", [Unknown("context")]))
        return instance

    def external(self, call: Call) -> Value:
        name, origin = call.name, call.origin
        if name == MAGIC:
            return self._magic(*map(as_text, call.args))
        if name == "partial" and airflow.OPERATOR.search(origin):
            call = replace(call, name=origin.rpartition(".")[2])
        if airflow.OPERATOR.search(call.name):
            return self._operator(call)
        if name == "QueryJobConfig":
            return JobConfig(call)
        if origin.endswith(("widgets", "os.environ", "Variable", "spark.conf")) or name in (
            "getenv",
            "getArgument",
        ):
            return self._setting(call)
        result = (
            self._spark_call(call) if self.uses_spark or "spark" in origin or self.is_pipeline else MISSING
        )
        return database_call(self, call) if result is MISSING else result

    def _operator(self, call: Call) -> Value:
        airflow.operator(self, call)
        if isinstance(function := call.kwargs.get("python_callable"), Function | Partial):
            given = {str(key): value for key, value in self.entries(call.kwargs.get("op_kwargs")).items()}
            args = self.items(call.kwargs.get("op_args")) or []
            self.invoke(function, Call("", args, {**given, "**": Unknown()}))
        return Unknown("task", "task")

    def _setting(self, call: Call) -> Value:
        """An environment or Airflow variable, or a widget, has its default unless `--var` sets it."""
        if not (key := known(call.get(0, "key", "name"))):
            return MISSING
        default = call.get(1, "default", "default_var", "defaultValue")
        if call.name in ("text", "dropdown", "combobox", "set"):
            self.widgets[key] = default
            return None
        if key in self.settings.vars:
            return Text.unknown(key)
        default = self.widgets.get(key, default)
        return (
            replace(default, is_default=True)
            if isinstance(default, Text) and default.value
            else Unknown(key, key)
        )

    def _spark_call(self, call: Call) -> Value:
        name, origin, spark = call.name, call.origin, self.spark
        if _FUNCTIONS.search(origin) or (not origin and name in ("col", "lit", "expr", "when")):
            return columns.function(self, call)
        if origin.rpartition(".")[2] in ("Window", "Window()"):
            return columns.Window(self).call(call)
        if origin.endswith("DeltaTable") and name in ("forName", "forPath"):
            place = call.get(1, "tableOrViewName", "path")
            return DeltaTable(spark, table_sql(place) if name == "forName" else path_sql(place))
        if origin in _PIPELINES and name in ("read", "read_stream", "readStream"):
            return read_table(spark, call.get(0, "name"), True)
        if origin in _PIPELINES and name in ("apply_changes", "create_auto_cdc_flow"):
            frame = read_table(spark, call.get(1, "source"), True)
            if "except_column_list" in call.kwargs:
                frame = spark.frame(frame.call(Call("drop", [call.kwargs["except_column_list"]])))
            write(frame, table_sql(call.get(0, "target")), "name")
            return None
        if name == "sql" and (
            self._is_session(call.receiver) or not (dialect_in(origin) or "odbc" in origin)
        ):
            return run_sql(spark, self._with_arguments(call), self.is_pipeline)
        if self._is_session(call.receiver):
            if name == "table":
                return read_table(spark, call.get(0, "tableName"), self.is_pipeline)
            if name in ("createDataFrame", "range"):
                return spark.unfollowed(call.values, "The DataFrame is made from Python's own data")
        if name in ("union", "unionAll", "unionByName") and origin.endswith("DataFrame") and call.args:
            return spark.frame(call.args[0]).call(Call(name, call.args[1:]))
        if name.endswith("TempView"):
            return spark.frame(call.receiver).call(call)
        # A function that nothing in sight defines, and that is given columns, is taken for a UDF.
        if not origin and any(isinstance(each, columns.Column) for each in call.args):
            return MISSING if inputs_of(call.values) else columns.Udf(self).call(call)
        return MISSING

    def _with_arguments(self, call: Call) -> Value:
        """`spark.sql("SELECT * FROM {orders}", orders=df)` fills in DataFrames as well as values."""
        sql = call.get(0, "sqlQuery")
        named = {key: value for key, value in call.kwargs.items() if key not in ("args", "sqlQuery")}
        if not (named and isinstance(sql, Text)):
            return sql
        for key, value in named.items():
            is_frame = isinstance(value, Frame)
            named[key] = Text.of(
                f"({self.spark.frame(value).query()})" if is_frame else columns.literal(self, value).sql
            )
        return format_fields(self, sql, Call("format", [], named))

    def _magic(self, magic: Text, options: Text, body: Text) -> Value:
        name = magic.value
        if name == "run":
            *folders, file = (f"{options.value} {body.value}".split() or [""])[0].strip("\"'").split("/")
            names = [*(each for each in folders if each.strip(".")), re.sub(r"\.(?:py|ipynb)$", "", file)]
            imported = Import(self.scope.module, 1 + folders.count(".."), ".".join(names))
            if scope := self.module_scope(imported):
                self.star_imports.setdefault(self.scope.module, []).append(imported)
                for variable, value in list(scope.variables.items()):
                    self.set_variable(variable, value)
            return None
        if (
            name == "shell"
            and re.search(r"(?i)\b(?:psql|mysql|bq|hive|spark-sql|sqlite3|snowsql)\s+\S", body.value)
            and "pip " not in body.value
        ):
            self.gap("The notebook's shell command is not read")
        if not re.search("sql|bigquery|hive", name) or name.startswith("sqlcmd"):
            return Unknown()
        if name == "bigquery":
            target = re.search(r"--destination_table[ =](\S+)", options.value)
            start = f"CREATE OR REPLACE TABLE {table_sql(Text.of(target[1]))} AS " if target else ""
            self.record(concat([start, body]), "bigquery")
            return Unknown()
        sql = concat([options, " ", body])
        while option := _MAGIC_OPTIONS.match(sql.value.partition("\n")[0]):
            self._magic_dialect = dialect_in(option[1] or "") or self._magic_dialect
            sql = sql.cut(option.end())
        sql = sql.substituted(_MAGIC_VARIABLE, self._magic_variable)
        if self.code.is_databricks or "spark" in name or (self.uses_spark and not self._magic_dialect):
            return run_sql(self.spark, sql)
        # `%sql engine` only chooses a connection.
        if len(sql.value.split()) > 1 or is_statement(sql):
            self.record(sql, self._magic_dialect or self.dialect_of())
        return Unknown()

    def _magic_variable(self, match: re.Match[str]) -> Text | str:
        name = next(filter(None, match.groups()))
        if self.code.is_databricks:
            value = MISSING if name in self.settings.vars or match[0][0] != "$" else self.widgets.get(name)
        else:
            value = self.decided(self.variable(name))
        if isinstance(value, Text) and value.value:
            return value
        return Text.unknown(name) if match[1] or isinstance(value, Unknown) else match[0]
