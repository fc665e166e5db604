"""Resolves function calls in a FROM clause, such as `UNNEST(tags)`.

A function that the scripts define gives the rows that it returns. The columns of a built-in function come
from its arguments.
"""

import re

from sqlglot import exp

from lineage_report.sql.printing import Text
from lineage_report.sql.query import embedded, lookup, methods, named_tables
from lineage_report.sql.query.aliases import add_named, alias_name
from lineage_report.sql.query.model import STAR, Field, Relation, Source, merge
from lineage_report.sql.query.scope import Scope
from lineage_report.sql.words import words

_KEY_VALUE = ("key", "value")
_COLUMNS: dict[str, tuple[str, ...]] = {
    "explode": ("col",),
    "explode_outer": ("col",),
    "posexplode": ("pos", "col"),
    "posexplode_outer": ("pos", "col"),
    "flatten": ("seq", "key", "path", "index", "value", "this"),
    "split_to_table": ("seq", "index", "value"),
    "strtok_split_to_table": ("seq", "index", "value"),
    "string_split": ("value",),
    "openjson": ("key", "value", "type"),
    "numbers": ("number",),
    "generator": (),
    **{f"{json}_each{text}": _KEY_VALUE for json in ("json", "jsonb") for text in ("", "_text")},
    **{f"{json}_array_elements{text}": ("value",) for json in ("json", "jsonb") for text in ("", "_text")},
}
# Functions that return one column, which takes the name of their alias.
_SINGLE = words(
    "unnest generate_series exploding_generate_series generate_subscripts regexp_split_to_table "
    "regexp_matches string_to_table json_object_keys jsonb_object_keys jsonb_path_query"
)
_REMOTE = words(
    "openquery openrowset opendatasource dblink external_query result_scan remote mysql postgresql jdbc "
    "odbc postgres_scan postgres_query sqlite_scan query query_table to_query identifier"
)
# Other built-in functions, which read no table of the user's.
_BUILT_IN = re.compile(
    r"(?:jsonb?|regexp|array|variant|pg|pragma|duckdb|ts|st|h3)_\w+|xml(?:table|sequence)|generate_?random"
    r"|(?:explode|unnest)_\w+|split|strtok_to_array|aclexplode|each|skeys|svals|xpath\w*|inline(?:_outer)?|stack|parse_url_tuple"
    r"|range|sequence|repeat|values|zeros|numbers_mt|string_to_array|current_\w+|now|age|populate_record"
    r"|\w*to_ts(?:query|vector)"
)
_SYSTEM_SCHEMAS = frozenset({"pg_catalog", "sys", "information_schema", "ml", "ai"})
_WINDOWING = frozenset({"tumble", "hop", "cumulate", "session"})


def is_call(table: exp.Table) -> bool:
    inner = table.args.get("this")
    if type(inner) is exp.Identifier:
        return False
    last = inner.expression if isinstance(inner, exp.Dot) else inner
    return isinstance(last, exp.Func | exp.DynamicIdentifier | exp.XMLTable) or bool(
        table.args.get("rows_from")
    )


def default_columns(scope: Scope, call: exp.Expr) -> tuple[str, ...] | None:
    name = _name(call)
    return _COLUMNS.get("flatten" if name == "explode" and scope.names.is_like("snowflake") else name)


def add(scope: Scope, node: exp.Expr) -> None:
    alias = node.args.get("alias")
    path, call = _unwrap(scope, node)
    alias = alias or call.args.get("alias")
    if _name(call) == "openquery" and (query := embedded.linked_query(call)):
        remote = scope.detached()
        remote.depth, remote.gap = scope.depth + 1, scope.gap
        add_named(scope, remote.resolve(query), alias)
        return
    if relation := scope.context.function([*path, _name(call)]):
        for argument in call.expressions:
            scope.condition(argument, "ARGUMENT")
    elif not path or path == ["system", "builtin"]:
        relation = named_tables.read(scope, _name(call), call)
    if relation is not None:
        add_named(scope, relation, alias).alias = alias_name(scope, alias) or _name(call)
        return

    name = alias_name(scope, alias)
    listed = [scope.names.of(column) for column in alias.args.get("columns") or ()] if alias else []
    block = scope.block
    given, passed = _inputs(scope.named("subquery", name), node, path, call)
    scope.block = block
    if given.direct or scope.block:
        is_unnest = isinstance(call, exp.Unnest)
        scope.add_indirect([given], Text(call, scope.names.dialect, "" if is_unnest else "LATERAL"))
    several = call.expressions if isinstance(call, exp.Unnest) else node.args.get("rows_from") or []
    if len(several) > 1 and len(listed) == len(several):
        fields = [
            scope.value(one.this if type(one) is exp.Table else one, n)
            for one, n in zip(several, listed, strict=True)
        ]
    elif _name(call) == "stack" and listed:
        cells = [scope.value(cell) for cell in call.expressions[1:]]
        fields = [merge(column, cells[position :: len(listed)]) for position, column in enumerate(listed)]
    else:
        fields = passed + [
            given.renamed(column) for column in listed or _columns(scope, call, name, bool(passed))
        ]
    if offset := call.args.get("offset") if isinstance(call, exp.Unnest) else None:
        fields.append(given.renamed(scope.names.of(offset) if isinstance(offset, exp.Expr) else "ordinality"))
    if scope.block:
        # The columns that one call creates, such as a key and a value, differ only by their position.
        fields = [one.depending_on(label=f"output {at}") if at else one for at, one in enumerate(fields)]
    # BigQuery's `UNNEST(a) AS x` parses as a column x in a table without a name.
    name = name or (listed[0] if len(listed) == 1 else _name(call))
    scope.add_source(Source(name, Relation(fields), members=given.renamed(STAR), has_alias=not listed))


def add_indexed(scope: Scope, node: exp.AtIndex) -> None:
    """Add Redshift's `t.array AS element AT position`, whose two columns both come from the array."""
    array = scope.value(node.this.unalias())
    scope.add_indirect([array], "UNNEST")
    element, position = (
        scope.names.of(node.this.args.get("alias") or node.this),
        scope.names.of(node.expression),
    )
    relation = Relation([array.renamed(element), array.renamed(position)])
    scope.add_source(Source(element, relation, members=array.renamed(STAR)))


def _name(call: exp.Expr) -> str:
    if isinstance(call, exp.Anonymous):
        return call.name.lower()
    if isinstance(call, exp.OpenJSON | exp.Unnest) or not isinstance(call, exp.Func):
        return call.key
    return call.sql_name().lower()


def _unwrap(scope: Scope, node: exp.Expr) -> tuple[list[str], exp.Expr]:
    """Find the call inside LATERAL, APPLY or `TABLE(…)`.

    Return the schema or column that is written before the function's name, and the call itself.
    """
    path: list[str] = []
    while True:
        if isinstance(node, exp.Table | exp.Lateral | exp.TableFromRows) and node.this:
            path += [scope.names.of(node.args[key]) for key in ("catalog", "db") if node.args.get(key)]
            node = node.this
        elif isinstance(node, exp.Dot) and methods.is_name(node.this):
            path += scope.names.path(node.this)
            node = node.expression
        elif _name(node) == "table" and len(node.expressions) == 1:
            node = node.expressions[0]
        else:
            return path, node


def _is_user_defined(node: exp.Expr, call: exp.Expr) -> bool:
    """Return whether a call is to a user's own function, which could read any table.

    A function in a LATERAL VIEW does not count, because it can only read its arguments.
    """
    if not isinstance(call, exp.Anonymous) or node.args.get("view") or call.find(exp.TableArgument):
        return False
    name = _name(call)
    return not (name in _COLUMNS or name in _SINGLE or name in _WINDOWING or _BUILT_IN.fullmatch(name))


def _inputs(scope: Scope, node: exp.Expr, path: list[str], call: exp.Expr) -> tuple[Field, list[Field]]:
    """Return the origins of the columns that a call creates, and the columns that it passes through.

    For example, `TUMBLE(TABLE t, …)` passes the columns of `t` through, and creates two from a time column.
    """
    name = _name(call)
    if isinstance(call, exp.DynamicIdentifier | exp.Parameter | exp.Placeholder):
        scope.gap(named_tables.DYNAMIC_NAME_REASON)
        return Field(""), []
    if name in _REMOTE:
        scope.gap(f"what {name.upper()} reads is not in the text")
        return Field(""), []
    if path and lookup.is_method(scope, path, call):
        found = lookup.by_path(scope, path)
        return (found[0] if found else Field("")), []
    if path[-1] not in _SYSTEM_SCHEMAS if path else _is_user_defined(node, call):
        named = ".".join([*path, name])
        scope.gap(f"the function {named} is not defined in the scripts, or its rows are unknown")
        for argument in call.expressions:
            scope.condition(argument, "ARGUMENT")
        return Field(""), []
    if type(call) is exp.Table:
        return merge("", [scope.value(one.this) for one in node.args.get("rows_from") or ()]), []
    tables = [one.this for one in call.iter_expressions() if isinstance(one, exp.TableArgument)]
    if isinstance(call, exp.Predict) and not tables:
        tables = [call.expression]
    if not tables:
        return scope.value(call), []
    inner = scope.inner()
    relation = inner.resolve(tables[0])
    scope.read(relation)
    for other in (*tables[1:], *(one for one in call.iter_expressions() if type(one) is exp.Table)):
        scope.read(scope.inner().resolve(other))
    if name in _WINDOWING:
        times = [inner.value(n) for one in call.expressions[1:] for n in one.find_all(exp.Column)]
        return merge("", times), relation.fields
    scope.gap(f"the columns that {name.upper()} adds to its table are unknown")
    # Remove the origins of a `*`, because an unknown name may be a column that the function added.
    return Field(""), [Field(STAR) if field.is_star else field for field in relation.fields]


def _columns(scope: Scope, call: exp.Expr, alias: str, passes_table: bool) -> tuple[str, ...]:
    name = _name(call)
    if passes_table:
        return ("window_start", "window_end") if name in _WINDOWING else ()
    definitions = call.find_all(exp.OpenJSONColumnDef, exp.JSONColumnDef, exp.ColumnDef, bfs=False)
    if defined := [
        scope.names.of(d.this) for d in definitions if d.this and not d.find_ancestor(exp.DataType)
    ]:
        return tuple(defined)
    if name in _SINGLE and not scope.names.is_like("bigquery"):
        return ("value",) if scope.names.is_like("tsql") else (alias or name.removeprefix("exploding_"),)
    if isinstance(call, exp.Column) and scope.names.is_like("oracle"):
        return ("column_value",)
    known = default_columns(scope, call)
    return (STAR,) if known is None else known
