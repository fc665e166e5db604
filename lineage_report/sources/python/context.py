"""What the models of libraries share: the file being followed, and the way to record its SQL."""

import ast
import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lineage_report.path_labels import without_home
from lineage_report.sources.file_settings import FileSettings
from lineage_report.sources.python.notebooks import Code
from lineage_report.sources.python.repository import Repository
from lineage_report.sql.embedded.branches import Finding
from lineage_report.sql.embedded.interpreter import Interpreter
from lineage_report.sql.embedded.text import Text
from lineage_report.sql.embedded.unknowns import is_wholly_unknown, prepared
from lineage_report.sql.embedded.values import Import, Module, Unknown, Value, Variables, as_text
from lineage_report.sql.quote_patterns import TEMPLATE_VARIABLE
from lineage_report.sql.session.naming import storage_name
from lineage_report.templating import Rendered, TemplateFailure
from lineage_report.templating.airflow import render_sql
from lineage_report.templating.result import line_at
from lineage_report.templating.variables import fill_variables

# A word in the name of a library, an operator or a URL's scheme, and the dialect that it speaks.
_DIALECTS = {
    **{name: name for name in ("snowflake", "bigquery", "redshift", "postgres", "mysql", "oracle", "sqlite")},
    **{
        name: name for name in ("duckdb", "clickhouse", "trino", "presto", "athena", "databricks", "teradata")
    },
    **{name: name for name in ("clickzetta", "exasol", "spark")},
    "snowpark": "snowflake",
    "gbq": "bigquery",
    "psycopg": "postgres",
    "asyncpg": "postgres",
    "pg8000": "postgres",
    "vertica": "postgres",
    "mariadb": "mysql",
    "mssql": "tsql",
    "impala": "hive",
    "pyhive": "hive",
    "hiveoperator": "hive",
    "hivecli": "hive",
    "hiveserver": "hive",
    "pyflink": "flink",
}
_LIBRARY = re.compile("|".join(_DIALECTS))
_PLAIN_NAME = re.compile(rf"(?:\w|{TEMPLATE_VARIABLE})+")


def dialect_in(name: str) -> str | None:
    """Return the dialect that the last library in a name speaks.

    >>> dialect_in("psycopg2.connect().cursor()"), dialect_in("SnowflakeOperator")
    ('postgres', 'snowflake')
    """
    found = _LIBRARY.findall(name.lower())
    return _DIALECTS[found[-1]] if found else None


def name_quote(dialect: str | None) -> str:
    return "`" if dialect in ("bigquery", "mysql", "hive", "spark", "databricks") else '"'


def table_sql(name: Value, quote: str = "`") -> str:
    """Return a table's name as SQL. Its parts are quoted, so that no name can be read as other SQL."""
    parts = re.findall(r'`[^`]*`|"[^"]*"|(?:\{\{.*?\}\}|\$\{.*?\}|[^.])+', as_text(name).shown.strip())
    if len(parts) == 1 and "." in parts[0].strip("`") and parts[0][0] == "`":
        return str(parts[0])
    bare = [re.sub(r'[`"\n]', "", part) if "{{" not in part else part for part in parts]
    is_plain = quote == '"' and all(map(_PLAIN_NAME.fullmatch, bare))
    return ".".join(part if is_plain else quote + part + quote for part in bare) or "${table}"


def path_sql(path: Value) -> str:
    """Return a file or folder as the SQL engine reads one in a table's place."""
    name = without_home(storage_name(as_text(path).shown)).rstrip("/")
    return "${path}" if is_wholly_unknown(name) or not name else "'" + re.sub(r"['\\\n]", "", name) + "'"


@dataclass
class SqlFileUse(Finding):
    """An Airflow task runs a SQL file, which is read by itself, with these `params`."""

    path: Path = field(kw_only=True)
    params: Mapping[str, object] = field(kw_only=True)


class Context(Interpreter):
    def __init__(self, path: Path, code: Code, repository: Repository, settings: FileSettings) -> None:
        super().__init__(code.module)
        self.path, self.code, self.repository, self.settings = path, code, repository, settings
        self.libraries = " ".join(
            ast.unparse(node) for node in code.module.body if isinstance(node, ast.Import | ast.ImportFrom)
        )
        # The defaults of a notebook's widgets.
        self.widgets: Variables = {}
        self._found: dict[Import, Module | None] = {}

    def find_module(self, imported: Import) -> Module | None:
        if imported not in self._found:
            importer = Path(str(imported.importer.key))
            code = self.repository.module(importer, imported.level, _names(imported))
            self._found[imported] = code.module if code else None
        return self._found[imported]

    def is_in_repository(self, imported: Import) -> bool:
        if self.find_module(imported):
            return True
        # A folder named `airflow` or `spark` does not hide the library, as it would if it were a package.
        is_library = imported.path.startswith(("airflow", "dlt", "delta")) or dialect_in(imported.path)
        return not is_library and self.repository.is_package(self.path, _names(imported))

    def dialect_of(self, *values: Value) -> str | None:
        """Return the dialect of a connection, or else of the only database library that the file imports."""
        for value in values:
            name = value.origin if isinstance(value, Unknown) else as_text(value).value.partition("://")[0]
            if dialect := dialect_in(name):
                return dialect
        imported = {_DIALECTS[word] for word in _LIBRARY.findall(self.libraries.lower())} - {"spark"}
        return imported.pop() if len(imported) == 1 and not self.settings.dialect else None

    def is_sql_file(self, value: Value) -> bool:
        """Return whether the value is, or was read from, a SQL file that the run reads anyway."""
        name = sql_file_name(value)
        return bool(name) and self.repository.has_sql_file(name)

    def record_file_use(self, value: Value, params: Mapping[str, object]) -> None:
        name = sql_file_name(value)
        if path := name and self.repository.sql_path(self.path, name):
            self.findings.append(SqlFileUse(self.line, path=path, params=params))

    def with_file_read(self, value: Value) -> Text:
        """Return the SQL itself, also if the value only names its file."""
        name = sql_file_name(value)
        text = self.repository.sql_file(self.path, name) if name else None
        return Text.of(text) if text else Text.unknown("sql") if name else as_text(value)

    def record(
        self,
        sql: Text | str,
        dialect: str | None,
        session: Hashable = None,
        params: Mapping[str, object] | None = None,
        is_definition: bool = False,
    ) -> None:
        """Record SQL that the code runs. If `params` is given, the SQL is an Airflow template."""
        text = (Text.of(sql) if isinstance(sql, str) else sql).stripped().placed(self.line)
        self.step(len(text.value) // 100)
        variables = self.settings.vars
        try:
            if params is None and "airflow" not in self.libraries:
                results = [fill_variables(Rendered(text.shown), variables)]
            else:
                results = render_sql(text.shown, variables, params, self._included)
        except TemplateFailure as failure:
            self.gap(failure.reason, line_at(text.lines, failure.line))
            return
        for result in results:
            numbers = [*result.lines, *range(len(result.lines) + 1, result.text.count("\n") + 2)]
            lines = tuple(line_at(text.lines, number) for number in numbers[: result.text.count("\n") + 1])
            ready, gaps = prepared(Text(result.text, lines))
            for line, reason in [
                *gaps,
                *((line_at(text.lines, line), reason) for line, reason in result.gaps),
            ]:
                self.gap(reason, line)
            if ready.value.strip():
                self.findings.append(Finding(self.line, ready, "", dialect, session, is_definition))

    def _included(self, name: str) -> str | None:
        return self.repository.sql_file(self.path, name)


def sql_file_name(value: Value) -> str:
    name = Text.of(value.file) if isinstance(value, Unknown) else as_text(value)
    shown = name.shown.strip()
    return shown if shown.endswith((".sql", ".hql")) and "\n" not in shown else ""


def _names(imported: Import) -> tuple[str, ...]:
    return tuple(filter(None, imported.path.split(".")))
