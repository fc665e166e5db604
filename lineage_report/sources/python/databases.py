"""The calls that give SQL to a database: DB-API cursors, SQLAlchemy, clients, hooks and pandas."""

import re

from lineage_report.sources.python.context import (
    Context,
    dialect_in,
    name_quote,
    path_sql,
    sql_file_name,
    table_sql,
)
from lineage_report.sql.embedded.text import Text, concat, joined
from lineage_report.sql.embedded.unknowns import UNKNOWN_SQL
from lineage_report.sql.embedded.values import (
    MISSING,
    Call,
    Modelled,
    Unknown,
    Value,
    Variables,
    as_text,
    inputs_of,
    known,
)
from lineage_report.sql.words import words

# What may come before the first word of a statement: spaces, comments, Jinja tags and parentheses.
START = r"(?:\s|--[^\n]*+|/\*.*?\*/|\{[%#].*?[%#]\}|\()*+"
_NAME = r"[^\s(]+"
_MOVES_DATA = (
    rf"insert\s+(?:into|overwrite)\s+(?:table\s+)?{_NAME}\s*(?:\(|select\b|with\b|values\b|partition\b)"
    rf"|merge\s+into\s+{_NAME}\s+(?:\w+\s+){{0,2}}using\b"
    rf"|create\s+(?:\w+\s+){{0,4}}(?:table|view)\s+(?:if\s+not\s+exists\s+)?{_NAME}\s*(?:\(|as\b)"
)
_WRITE = re.compile(rf"{START}(?:{_MOVES_DATA})", re.IGNORECASE | re.DOTALL)
_STATEMENT = re.compile(
    rf"{START}(?:{_MOVES_DATA}|select\s.*?\bfrom\s|with\s+(?:recursive\s+)?{_NAME}\s*(?:\(|as\b)"
    rf"|update\s+{_NAME}\s+(?:\w+\s+){{0,2}}set\s|delete\s+from\s|(?:truncate|drop|alter)\s+(?:table|view)\s"
    rf"|copy\s+(?:into\s|{_NAME}\s+from\s|\()|call\s+{_NAME}\s*\(|begin\s*;|declare\s)",
    re.IGNORECASE | re.DOTALL,
)
_VERB = re.compile(
    rf"{START}(?:select|with|insert|update|delete|merge|create|drop|alter|truncate|copy|call|exec|execute|use"
    r"|begin|declare|replace|refresh|unload|load|set|do|export|if)\b",
    re.IGNORECASE | re.DOTALL,
)
_RUNS_SQL = frozenset(
    {"execute", "executemany", "executescript", "exec_driver_sql", "execute_string", "execute_sql", "sql"}
    | {"copy_expert", "get_records", "get_first", "get_pandas_df", "get_df", "run_cli", "run_query"}
    | {"query_and_wait", "execute_values", "execute_batch"}
)
# Many other things have methods with these names.
_MAY_RUN_SQL = frozenset({"query", "run", "command", "fetch", "fetchrow", "fetchval", "scalar", "query_df"})
_READS = frozenset({"read_sql", "read_sql_query", "read_sql_table", "read_gbq", "read_database"})
_GIVES_ROWS = _READS | {"get_pandas_df", "get_df", "query_df"}
_FILE_READERS = frozenset({"read_csv", "read_parquet", "read_json", "read_excel"})
_CONNECTION = re.compile(r"(?i)cursor|connect|engine|sql|hook|(?<![a-z])(?:cur|curs|conn?|cnx|db)(?![a-z])")
_OTHER_HOOK = re.compile(r"(?i)http|slack|ssh|s3|ftp")
_NAMED_FOR_SQL = re.compile(r"(?i)sql|query|exec")
_PROSE = re.compile(
    r"(?i)print|log|debug|info|warn|error|exception|critical|echo|write|assert|help|display|markdown|send|parse"
    r"|format|compile|sub|match|search|len|hash|md5|append|transpile|lint|valid|dry|split"
)
_SQL_KEYWORDS = ("sql", "query", "operation", "statement", "hql", "command", "sql_text", "QueryString", "Sql")
# These methods change which rows a pandas frame has, or their types, but not where a column comes from.
_KEEPS_COLUMNS = words(
    "copy dropna drop_duplicates sort_values head tail sample astype fillna query convert_dtypes round "
    "result to_dataframe to_pandas df fetchdf fetch_pandas_all"
)
_ONLY_LOOKS = frozenset({"info", "describe", "to_csv", "to_parquet", "to_excel", "to_json"})


def is_statement(value: Value) -> bool:
    return isinstance(value, Text) and bool(_STATEMENT.match(value.value))


def database_call(context: Context, call: Call) -> Value:
    """Record the SQL that a call runs. Return MISSING unless its result is a pandas frame."""
    name = call.name
    if name in ("to_sql", "to_gbq", "write_pandas", "load_table_from_dataframe"):
        return write_rows(context, call.receiver, call)
    if name in _FILE_READERS and call.origin == "pandas" and path_sql(call.get(0)).startswith("'"):
        return Rows(context, [Text.of(f"SELECT * FROM {path_sql(call.get(0))}")], None)
    receiver = f"{call.origin} {call.receiver.name if isinstance(call.receiver, Unknown) else ''}"
    is_database = bool(_CONNECTION.search(receiver) or dialect_in(receiver)) and not _OTHER_HOOK.search(
        receiver
    )
    sql = call.get(1 if name in ("execute_values", "execute_batch") else 0, *_SQL_KEYWORDS, "table_name")
    connection = (
        call.get(1, "con", "connection") if name in _READS else call.get(0) if sql is call.get(1) else None
    )
    if name in _READS and isinstance(sql, Text) and not (re.search(r"\s", sql.value) or sql_file_name(sql)):
        sql = Text.of(f"SELECT * FROM {_qualified(sql, call.kwargs.get('schema'))}")
    runs_sql = name in _READS or name in _RUNS_SQL
    if not runs_sql and not (name in _MAY_RUN_SQL and (is_database or is_statement(sql))):
        sql = next(filter(is_statement, [*call.args, *map(call.kwargs.get, _SQL_KEYWORDS)]), MISSING)
        if sql is MISSING or _PROSE.search(name):
            return MISSING
        if not _NAMED_FOR_SQL.search(name):
            if _WRITE.match(as_text(sql).value):
                context.gap(f"SQL is given to {name}, which is not followed")
            return MISSING
    dialect = context.dialect_of(connection, call.receiver, Unknown(origin=name))
    is_client = runs_sql or bool(re.search(r"(?i)hook|bigquery", receiver))
    expects_sql = name in _READS or (is_database and is_client)
    items = context.items(sql)
    for each in [sql] if items is None else items:
        if each is MISSING or context.is_sql_file(each):
            continue
        if isinstance(each, Text) and (_VERB.match(each.value) or is_statement(each)):
            config = call.kwargs.get("job_config")
            if isinstance(config, JobConfig) and (target := config.destination()):
                each = concat([f"CREATE OR REPLACE TABLE {target} AS ", each])
            # ClickHouse's clients send the rows after a statement that ends in VALUES.
            has_no_rows = each.value.rstrip().upper().endswith("VALUES")
            context.record(concat([each, " (NULL)"]) if has_no_rows else each, dialect)
        # SQLAlchemy's `session.query(User)` is given no text, and a text that starts with a word is not SQL.
        elif expects_sql and isinstance(each, Text | Unknown) and not as_text(each).value[:1].isalpha():
            context.gap(UNKNOWN_SQL)
    if name in _GIVES_ROWS or (name in ("query", "sql") and dialect):
        query = context.with_file_read(sql)
        if is_statement(query) and not _WRITE.match(query.value):
            return Rows(context, [query.stripped().stripped(";")], dialect)
    return MISSING


def _qualified(table: Value, schema: Value, quote: str = '"') -> str:
    has_schema = isinstance(schema, Text | Unknown)
    return table_sql(concat([as_text(schema), ".", as_text(table)]) if has_schema else table, quote)


class JobConfig(Modelled):
    """BigQuery's QueryJobConfig."""

    def __init__(self, call: Call) -> None:
        self.table = call.kwargs.get("destination")

    def change(self, name: str, value: Value) -> None:
        if name == "destination":
            self.table = value

    def destination(self) -> str | None:
        return None if self.table is None else table_sql(self.table)


class Rows(Modelled):
    """A pandas frame, with the queries that filled it."""

    has_rows = True

    def __init__(self, context: Context, queries: list[Text], dialect: str | None) -> None:
        self.context, self.dialect = context, dialect
        # `changes` is set once its columns are no longer known to be those of its query.
        self.cell: Variables = {"changes": MISSING}
        self.queries = queries

    @property
    def is_exact(self) -> bool:
        return self.cell["changes"] is MISSING

    def change(self, name: str, value: Value) -> None:
        self.context.assign(self.cell, "changes", Unknown(inputs=inputs_of([value, self.cell["changes"]])))

    def _select(self, columns: str) -> "Rows":
        query = concat([f"SELECT {columns} FROM (", self.queries[0], "\n) AS frame"])
        return Rows(self.context, [query], self.dialect)

    def _names(self, values: list[Value] | None) -> list[str]:
        names = [known(value) or "" for value in values or []]
        return names if self.is_exact and all(name.isidentifier() for name in names) else []

    def item(self, key: Value) -> Value:
        names = self._names(self.context.items(key))
        return self._select(", ".join(names)) if names else super().item(key)

    def call(self, call: Call) -> Value:
        if call.name in ("to_sql", "to_gbq"):
            return write_rows(self.context, self, call)
        if call.name in _ONLY_LOOKS:
            return super().call(call)
        if call.name in _KEEPS_COLUMNS and not inputs_of(call.values):
            return self
        if call.kwargs.get("inplace") or call.name in ("insert", "update", "pop"):
            self.change("", tuple(call.values))
        elif call.name == "reset_index" and call.kwargs.get("drop") is True:
            return self
        elif call.name in ("rename", "drop") and (
            old := self._names(self.context.items(columns := call.kwargs.get("columns")))
        ):
            new = self._names(list(self.context.entries(columns).values()))
            if call.name == "drop":
                return self._select(f"* EXCEPT ({', '.join(old)})")
            if new:
                return self._select(f"* RENAME ({', '.join(map(' AS '.join, zip(old, new, strict=True)))})")
        return super().call(call)


def write_rows(context: Context, frame: Value, call: Call) -> Value:
    table, connection = call.get(0, "name", "destination_table"), call.get(1, "con")
    if call.name == "write_pandas":
        connection, frame, table = call.get(0, "conn"), call.get(1, "df"), call.get(2, "table_name")
    elif call.name == "load_table_from_dataframe":
        frame, table = call.get(0, "dataframe"), call.get(1, "destination")
    if table is MISSING:
        return MISSING
    sources = [each for each in inputs_of([frame]) if isinstance(each, Rows)]
    changes = inputs_of([each.cell["changes"] for each in sources])
    sources += [each for each in changes if isinstance(each, Rows) and each not in sources]
    is_bigquery = call.name in ("to_gbq", "load_table_from_dataframe")
    own = "bigquery" if is_bigquery else context.dialect_of(connection)
    dialect = next((each.dialect for each in sources if each.dialect), own)
    quote = name_quote("bigquery" if is_bigquery else dialect)
    target = _qualified(table, call.kwargs.get("schema") if call.name != "to_gbq" else None, quote)
    if isinstance(frame, Rows) and frame.is_exact:
        context.record(concat([f"INSERT INTO {target} BY NAME ", frame.queries[0]]), dialect)
        return Unknown()
    queries = [concat(["(", each.queries[0], f"\n) AS frame_{at}"]) for at, each in enumerate(sources)]
    rows = concat([" FROM ", joined(", ", queries)]) if queries else ""
    context.record(concat([Text.of(f"INSERT INTO {target} SELECT NULL", context.line), rows]), dialect)
    context.gap("The frame is made or changed in Python, so its columns are not followed")
    return Unknown()
