"""Resolves functions whose arguments name what they read, such as `read_parquet('a.parquet')`.

An argument can name a table or a file, or hold the text of a query.
"""

import re
from collections.abc import Callable

from sqlglot import exp

from lineage_report.sql.query import embedded
from lineage_report.sql.query.model import STAR, Field, Relation, merge, without
from lineage_report.sql.query.scope import Scope
from lineage_report.sql.script.identifiers import name_tokens
from lineage_report.sql.script.targets import read_table
from lineage_report.sql.words import words

DYNAMIC_NAME_REASON = "a table's name is only known when the query runs"

_FILE_READERS = words(
    "read_csv read_csv_auto read_parquet read_json read_json_auto read_ndjson read_xlsx read_files "
    "parquet_scan delta_scan iceberg_scan cloud_files s3 gcs hdfs url file"
)
_CLUSTERS = words("cluster clusterallreplicas")
# The columns that each change feed function adds to the columns of its table.
_CHANGE_FEEDS = {
    "table_changes": ("_change_type", "_commit_version", "_commit_timestamp"),
    "appends": ("_change_type", "_change_timestamp"),
    "changes": ("_change_type", "_change_timestamp", "_change_is_for_update"),
}
_CHANGE_TRACKING = tuple(
    f"sys_change_{name}" for name in ("version", "creation_version", "operation", "columns", "context")
)
_DICTIONARY_READER = re.compile(r"dict(get(?!hierarchy|children|descendants|keys)\w*|has)")


def read(scope: Scope, name: str, call: exp.Expr) -> Relation | None:
    """Return the rows of a function call in FROM.

    Return None if this module does not handle the function, or cannot tell what its arguments name.
    """
    if call.is_string:
        return _rows(scope, _table(scope, call))
    arguments = [one.expression if type(one) is exp.Kwarg else one for one in call.iter_expressions()]
    if not arguments:
        return None
    if name in _FILE_READERS:
        first = next(call.iter_expressions())
        return _files(scope, arguments[0] if first.name.lower() == "path" else first)
    dialects, reader = _READERS.get(name, ((), None))
    return reader(scope, name, arguments) if reader and scope.names.is_like(*dialects, "generic") else None


def cluster_table(scope: Scope, call: exp.Expr) -> exp.Table | None:
    """Return the table in ClickHouse's `cluster('name', db.t)`, which can be the target of an INSERT."""
    return _database_table(scope, call.expressions[1:]) if call.name.lower() in _CLUSTERS else None


def dictionary_values(scope: Scope, call: exp.Expr) -> list[Field] | None:
    """Return the columns that ClickHouse's `dictGet('db.d', 'name', key)` reads from a dictionary.

    Return None for a call to any other function.
    """
    found = _DICTIONARY_READER.fullmatch(call.name.lower())
    if not found or len(call.expressions) < 2 or not scope.names.is_like("clickhouse"):
        return None
    dictionary, attributes = call.expressions[:2]
    relation = _rows(scope, _table(scope, dictionary))
    listed = [] if found[1] == "has" else _items(attributes)
    if relation is None or not all(one.is_string for one in listed):
        scope.gap(f"what {call.name} reads is only known when the query runs")
        return []
    scope.read(relation)
    return [field for one in listed if (field := relation.find(one.name.lower()))]


def _items(node: exp.Expr) -> list[exp.Expr]:
    return node.expressions if isinstance(node, exp.Array | exp.Tuple) else [node.unnest()]


def _table(scope: Scope, node: exp.Expr) -> exp.Table | None:
    """Return the table that an argument names, as a string, a dotted name, `TABLE t` or `TABLE(t)`."""
    if type(node) is exp.TableArgument:
        node = node.this
    elif type(node) is exp.Anonymous and node.name.lower() == "table" and len(node.expressions) == 1:
        node = node.expressions[0]
    if node.is_string:
        return read_table(name_tokens(node.name, scope.names.dialect), 0)[0]
    if type(node) is exp.Column and type(node.this) is exp.Identifier:
        parts = (part.copy() for part in reversed(node.parts))
        return exp.Table(**dict(zip(("this", "db", "catalog"), parts, strict=False)))
    return node if type(node) is exp.Table and type(node.this) is exp.Identifier else None


def _rows(scope: Scope, table: exp.Table | None) -> Relation | None:
    return None if table is None else scope.inner().resolve(table)


def _files(scope: Scope, paths: exp.Expr) -> Relation | None:
    listed = _items(paths)
    if not listed or not all(path.is_string for path in listed):
        scope.gap("a file's name is only known when the query runs")
        return Relation([Field(STAR)])
    files = [scope.context.table(exp.Table(this=exp.Literal.string(path.name))) for path in listed]
    if len(files) == 1:
        return files[0]
    names = dict.fromkeys(field.name for file in files for field in file.fields)
    fields = [merge(name, [found for file in files if (found := file.find(name))]) for name in names]
    return Relation(fields, {}, {table for file in files for table in file.tables})


def _database_table(scope: Scope, arguments: list[exp.Expr]) -> exp.Table | None:
    """Return the table that ClickHouse arguments name, either as `db.t` or as the pair `db, t`."""
    first, second, *_ = [*(_table(scope, one) for one in arguments[:2]), None, None]
    if first is not None and first.db:
        return first
    if second is None or second.db:
        return None
    if first is not None:
        second.set("db", first.this)
    return second if first is not None or type(arguments[0]) is exp.CurrentDatabase else None


def _cluster(scope: Scope, name: str, arguments: list[exp.Expr]) -> Relation | None:
    if len(arguments) > 1 and type(inner := arguments[1]) is exp.Anonymous:
        return read(scope, inner.name.lower(), inner)
    return _rows(scope, _database_table(scope, arguments[1:]))


def _view(scope: Scope, name: str, arguments: list[exp.Expr]) -> Relation | None:
    return scope.inner().resolve(arguments[0]) if isinstance(arguments[0], exp.Query) else None


def _change_feed(scope: Scope, name: str, arguments: list[exp.Expr]) -> Relation | None:
    # An unquoted word here is a variable, not a table.
    relation = None if type(arguments[0]) is exp.Column else _rows(scope, _table(scope, arguments[0]))
    if relation is None:
        return None
    for bound in arguments[1:]:
        scope.condition(bound, "ARGUMENT")
    added = _CHANGE_FEEDS[name]
    fields = [*without(relation.fields, set(added)), *map(Field, added)]
    return relation.with_fields(fields)


def _change_table(scope: Scope, name: str, arguments: list[exp.Expr]) -> Relation | None:
    """Resolve T-SQL's `CHANGETABLE(CHANGES t, …)`. The T-SQL reader has already cut it down to the table."""
    relation = _rows(scope, _table(scope, arguments[0]))
    if relation is None:
        return None
    fields = [*map(Field, _CHANGE_TRACKING), *without(relation.fields, set(_CHANGE_TRACKING))]
    return relation.with_fields(fields)


def _named_by_string(scope: Scope, name: str, arguments: list[exp.Expr]) -> Relation | None:
    return _rows(scope, _table(scope, arguments[0])) if arguments[0].is_string else None


def _query_text(scope: Scope, name: str, arguments: list[exp.Expr]) -> Relation | None:
    # Further arguments fill in parameters, which may name tables.
    if len(arguments) > 1 or not (arguments[0].is_string or type(arguments[0]) is exp.RawString):
        return None
    query = embedded.one_query(arguments[0].name, type(scope.names.dialect).__name__)
    return None if query is None else scope.inner().resolve(query)


def _federated(scope: Scope, name: str, arguments: list[exp.Expr]) -> Relation | None:
    texts = [one.name for one in arguments[:2] if one.is_string or type(one) is exp.RawString]
    query = embedded.federated_query(*texts) if len(texts) == 2 else None
    return None if query is None else scope.inner().resolve(query)


def _without_columns(scope: Scope, name: str, arguments: list[exp.Expr]) -> Relation | None:
    """Resolve Trino's `exclude_columns(TABLE(t), DESCRIPTOR(a, b))`, which is `t` without `a` and `b`."""
    by_kind = {one.name.lower(): one for one in arguments if type(one) is exp.Anonymous}
    if by_kind.keys() != {"table", "descriptor"} or not (
        rows := _rows(scope, _table(scope, by_kind["table"]))
    ):
        return None
    left_out = set(map(scope.names.of, by_kind["descriptor"].expressions))
    return rows.with_fields(without(rows.fields, left_out))


def _full_text(scope: Scope, name: str, arguments: list[exp.Expr]) -> Relation | None:
    """Resolve T-SQL's `CONTAINSTABLE(t, columns, words)`, which returns a key of `t` and a rank."""
    if len(arguments) < 3 or (table := _table(scope, arguments[0])) is None:
        return None
    searched = scope.inner()
    searched.add_from(table)
    rank = searched.value(arguments[1], "rank")
    searched.add_indirect([rank], name.upper())
    scope.gap(f"the column that {name.upper()} gives as its KEY is not in the text")
    return searched.result([Field("key"), rank])


_READERS: dict[str, tuple[tuple[str, ...], Callable[[Scope, str, list[exp.Expr]], Relation | None]]] = {
    **dict.fromkeys(_CLUSTERS, (("clickhouse",), _cluster)),
    "view": (("clickhouse",), _view),
    "table_changes": (("spark",), _change_feed),
    "appends": (("bigquery",), _change_feed),
    "changes": (("bigquery",), _change_feed),
    "external_query": (("bigquery",), _federated),
    "query_table": (("duckdb",), _named_by_string),
    "query": (("duckdb",), _query_text),
    "to_query": (("snowflake",), _query_text),
    "exclude_columns": (("trino", "athena"), _without_columns),
    "changetable": (("tsql",), _change_table),
    "containstable": (("tsql",), _full_text),
    "freetexttable": (("tsql",), _full_text),
}
