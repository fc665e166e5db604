"""Finds the columns and sources of the tables and views that a statement defines."""

from sqlglot import exp

from lineage_report.sql.query import STAR, Field, Relation, Scope, resolve_query
from lineage_report.sql.statements.column_mapping import by_name, by_position, listed_columns, pass_through
from lineage_report.sql.statements.connectors import connector_of
from lineage_report.sql.statements.engines import buffer_destination, engine_sources
from lineage_report.sql.statements.model import (
    Effects,
    Layout,
    StatementContext,
    Write,
    scope_of,
    storage,
    table_of,
)
from lineage_report.sql.steps import CONNECTED_TABLES

_GENERATED = (
    exp.GeneratedAsIdentityColumnConstraint,
    exp.GeneratedAsRowColumnConstraint,
    exp.ComputedColumnConstraint,
    exp.AutoIncrementColumnConstraint,
)
_PATH_OPTIONS = frozenset({"path", "location", "external_location", "uri", "uris"})


def properties_of(tree: exp.Expr) -> list[exp.Expr]:
    properties = tree.args.get("properties")
    return properties.expressions if properties else []


def paths_in(options: list[exp.Expr]) -> list[exp.Table]:
    """Return the storage paths given by LOCATION or by an option such as `path`."""
    paths = []
    for option in options:
        if isinstance(option, exp.OptionsProperty):
            paths += paths_in(option.expressions)
        elif isinstance(option, exp.LocationProperty):
            paths.append(storage(option.name))
        elif type(option) is exp.Property and option.name.lower() in _PATH_OPTIONS:
            values = option.args["value"].find_all(exp.Literal, exp.Var)
            paths += [path for value in values if (path := table_of(value))]
    return paths


def create(tree: exp.Expr, context: StatementContext, outer: Scope | None) -> Effects:
    kind = str(tree.args.get("kind")).upper()
    table = table_of(tree.this)
    query = tree.expression
    if table and kind == "STAGE":
        return _stage(table, properties_of(tree), context)
    if table is None or not kind.endswith(("TABLE", "VIEW", "STREAM", "DICTIONARY")):
        if query and (kind == "PROCEDURE" or query.find(exp.Table)):
            context.gap(f"The body of this {kind.lower()} is not read")
        return Effects()
    properties = properties_of(tree)
    write = Write(table, Relation(), "define", is_view=kind.endswith(("VIEW", "STREAM")))
    for one in properties:
        if isinstance(one, exp.TemporaryProperty | exp.VolatileProperty):
            is_global = any(isinstance(other, exp.GlobalProperty) for other in properties)
            is_global = is_global or str(one.this).upper() == "GLOBAL"
            write.temporary = "global" if is_global and not write.is_view else "local"
    if clone := tree.args.get("clone"):
        write.relation = context.table(clone.this)
    elif query is None or (_is_plain_table(query) and context.names.is_like("clickhouse")):
        _declare(tree, write, context)
    else:
        ctes = scope_of(tree, context, outer) if tree.args.get("with_") else outer
        write.relation = _named(resolve_query(query, context, ctes), tree.this, context)
    if (connected := tree.meta_get(CONNECTED_TABLES)) is not None:
        rows = write.relation
        layout = Layout(tuple(one.name for one in rows.fields), write.generated)
        write.connector = connector_of(tree, connected, layout, context)
        return Effects([write, Write(table, rows)] if query else [write])
    writes = [write]
    for into in _receivers(table, properties, context):
        piped = context.target(table)
        fields = [piped.find(one.name) or one for one in by_name(write.relation, into, context)]
        if context.layout(into) is None and tree.find(exp.InheritsProperty):
            # Pass only `*` to a parent whose columns are unknown: the listed ones may be the child's own.
            fields = [one for one in fields if one.is_star]
        writes.append(Write(into, Relation(fields, {}, piped.tables)))
    return Effects(writes)


def _receivers(table: exp.Table, properties: list[exp.Expr], context: StatementContext) -> list[exp.Table]:
    """Return the other tables in which a new table's rows appear.

    These are the parents of a PostgreSQL partition or child table, and in ClickHouse the destination of a
    Buffer table or of a materialized view with TO.
    """
    named: list[exp.Expr | None] = [buffer_destination(table, properties, context)]
    for one in properties:
        if isinstance(one, exp.ToTableProperty | exp.PartitionedOfProperty):
            named.append(one.this)
        elif isinstance(one, exp.InheritsProperty):
            named += one.expressions
    return [found for node in named if (found := table_of(node))]


def _is_plain_table(node: exp.Expr) -> bool:
    return isinstance(node, exp.Table) and not isinstance(node.this, exp.Func)


def _stage(name: exp.Table, properties: list[exp.Expr], context: StatementContext) -> Effects:
    """Treat an external stage as a table that reads the files at its URL."""
    stage = storage("@" + ".".join(context.names.path(name)))
    urls = [
        one.text("value") for one in properties if type(one) is exp.Property and one.name.upper() == "URL"
    ]
    return Effects([Write(stage, Relation([], {}, context.table(storage(url)).tables)) for url in urls])


def _named(source: Relation, target: exp.Expr, context: StatementContext) -> Relation:
    """Rename a query's columns as the definition lists them, as in `CREATE VIEW v (a, b) AS …`."""
    columns = listed_columns(target, context.names)
    if not columns:
        return source
    if context.names.is_like("mysql", "clickhouse") and any(n.args.get("kind") for n in target.expressions):
        # These dialects match typed columns by name, and put the query's other columns after them.
        fields = [source.find(name) or Field(name) for name in columns]
        fields += [one for one in source.fields if one.name not in columns]
    elif not source.has_unknown_columns and len(columns) < len(source.fields):
        fields = by_position(source.fields[: len(columns)], columns, context) + source.fields[len(columns) :]
    else:
        matched = by_position(source.fields, columns, context)
        found = {one.name: one for one in matched}
        fields = [found.get(name) or Field(name) for name in columns] + [
            one for one in matched if one.is_star
        ]
    return source.with_fields(fields)


def _declare(tree: exp.Expr, write: Write, context: StatementContext) -> None:
    """Fill in the write of a CREATE TABLE without a query, from its column list, LIKE or INHERITS."""
    properties = properties_of(tree)
    parts: list[exp.Expr] = [tree.expression] if tree.expression else []
    for one in properties:
        if isinstance(one, exp.InheritsProperty):
            parts += one.expressions
        elif isinstance(one, exp.LikeProperty | exp.PartitionedOfProperty):
            parts.append(one)
    parts += tree.this.expressions if isinstance(tree.this, exp.Schema) else []
    for one in properties:
        if parts and isinstance(one, exp.PartitionedByProperty):
            keys = [key for key in one.this.expressions if isinstance(key, exp.ColumnDef)]
            write.partitions = tuple(map(context.names.of, keys))
            parts += keys
    columns: list[str] = []
    tables: set[str] = set()
    for part in parts:
        if isinstance(part, exp.ColumnDef | exp.Identifier):
            columns.append(context.names.of(part))
        elif isinstance(part, exp.Table | exp.LikeProperty | exp.PartitionedOfProperty):
            model = table_of(part if isinstance(part, exp.Table) else part.this)
            layout = context.layout(model) if model else None
            columns += layout.columns if layout else [STAR]
            if model and isinstance(part, exp.LikeProperty):
                tables |= context.table(model).tables
    paths = paths_in(properties)
    for path in paths:
        tables |= context.table(path).tables
    fields = [Field(name) for name in dict.fromkeys(columns or [STAR])]
    write.relation = context.table(paths[0]) if paths and not columns else Relation(fields, {}, tables)
    write.generated = generated_columns(parts, context)
    write.is_empty = not paths
    if sources := engine_sources(write.target, properties, context):
        write.relation, write.is_empty = pass_through(fields, sources), False


def generated_columns(parts: list[exp.Expr], context: StatementContext) -> frozenset[str]:
    return frozenset(
        context.names.of(part)
        for part in parts
        if isinstance(part, exp.ColumnDef)
        and any(isinstance(rule.args.get("kind") or rule, _GENERATED) for rule in part.constraints)
    )


def declare(tree: exp.Expr, context: StatementContext, outer: Scope | None) -> Effects:
    """Define the table variables in a statement such as T-SQL's `DECLARE @t TABLE (id int)`."""
    writes = []
    for item in tree.expressions:
        if isinstance(schema := item.args.get("kind"), exp.Schema):
            relation = Relation([Field(name) for name in listed_columns(schema, context.names)])
            generated = generated_columns(schema.expressions, context)
            for variable in item.this if isinstance(item.this, list) else [item.this]:
                table = exp.Table(this=variable)
                writes.append(Write(table, relation, "define", generated=generated, is_empty=True))
    return Effects(writes)


def alter(tree: exp.Expr, context: StatementContext, outer: Scope | None) -> Effects:
    """Return the writes of an ALTER that gives a view a new query, or a table or partition a new location."""
    if (table := table_of(tree.this)) is None:
        return Effects()
    writes = []
    for action in tree.args.get("actions") or ():
        if isinstance(action, exp.Query):
            relation = _named(resolve_query(action, context, outer), tree.this, context)
            writes.append(Write(table, relation, "define", is_view=True))
        elif location := action.args.get("location"):
            writes.append(Write(table, Relation([], {}, context.table(storage(location.name)).tables)))
    return Effects(writes)


def cache(tree: exp.Expr, context: StatementContext, outer: Scope | None) -> Effects:
    if tree.expression is None:
        return Effects(result=context.table(tree.this))
    return Effects(
        [Write(tree.this, resolve_query(tree.expression, context, outer), "define", temporary="local")]
    )
