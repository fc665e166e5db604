"""Finds what INSERT and SELECT INTO statements write, and what a plain SELECT returns."""

from sqlglot import exp

from lineage_report.sql.query import Field, QueryScope, Relation, Scope, merge, resolve_query
from lineage_report.sql.query.named_tables import cluster_table
from lineage_report.sql.statements.change import assignments
from lineage_report.sql.statements.column_mapping import by_name, combined, fill, listed_columns
from lineage_report.sql.statements.model import Effects, StatementContext, Write, scope_of, storage, table_of
from lineage_report.sql.statements.targets import alias_of


def into_of(tree: exp.Expr) -> exp.Into | None:
    """Return a query's INTO clause. In a set operation such as UNION, it is on the first SELECT."""
    while isinstance(tree, exp.SetOperation | exp.Subquery):
        tree = tree.this
    into: exp.Into | None = tree.args.get("into")
    return into


def select(tree: exp.Expr, context: StatementContext, outer: Scope | None) -> Effects:
    relation = resolve_query(tree, context, outer)
    into = into_of(tree)
    if into is None or (table := table_of(into.this)) is None:
        # In MySQL, `SELECT @low := MIN(id)` assigns to a variable.
        assigned = [
            value.renamed(context.names.of(node.unalias().this))
            for node, value in zip(tree.expressions, relation.fields, strict=False)
            if type(node.unalias()) is exp.PropertyEQ and not relation.has_unknown_columns
        ]
        return Effects(result=relation, assigned=assigned)
    temporary = into.args.get("temporary")
    return Effects([Write(table, relation, "define", temporary="local" if temporary else "")])


def insert(tree: exp.Expr, context: StatementContext, outer: Scope | None) -> Effects:
    ctes = scope_of(tree, context, outer) if tree.args.get("with_") else outer
    query = tree.expression or tree.args.get("source")
    source = resolve_query(query, context, ctes) if query else Relation()
    if isinstance(query, exp.Values):
        # VALUES makes up names such as column1, which say nothing about the target's columns.
        source = source.with_fields([one.renamed("") for one in source.fields])
    target = tree.this
    if isinstance(target, exp.Anonymous) and (table := cluster_table(QueryScope(context), target)):
        target = table
    elif isinstance(target, exp.Func):
        # Use only the first argument, which is the path. A later one may be a credential.
        path = next(target.iter_expressions(), target)
        target = storage(path.name) if path.is_string and "/" in path.name else target
    if tree.args.get("by_name") and (table := table_of(target)):
        write: Write | None = Write(table, source.with_fields(by_name(source, table, context)))
    else:
        write = fill(target, source, context)
    if write is None:
        return Effects()
    if write.inferred and query:
        write.relation = _without_names_from_values(write.relation, query)
    if tree.args.get("overwrite") and not write.target.args.get("partition"):
        write.mode = "replace"
    if (conflict := tree.args.get("conflict")) and conflict.expressions:
        write.relation = _upsert(conflict, query, write, context, ctes)
    return Effects([write])


def _without_names_from_values(rows: Relation, query: exp.Expr) -> Relation:
    """Return the rows with an empty name for each column that is named after a PIVOT value or a JSON key.

    When the target's columns are unknown, they are named after the SELECT's columns. But a name such as
    `paris` from `PIVOT (… IN ('paris'))` is only a guess, and may be private data.
    """
    named = [one for one in rows.fields if not _has_own_name(one)]
    if not named:
        return rows
    values: set[str] = set()
    for node in query.find_all(exp.Pivot, exp.JSONExtract):
        if isinstance(node, exp.JSONExtract):
            values.add(node.expression.output_name.lower())
        elif not node.args.get("unpivot"):
            listed = (value for axis in node.find_all(exp.In) for value in axis.expressions)
            values.update(value.name.lower() for value in listed if not value.alias)
    if not values:
        return rows
    aliases = {alias.alias.lower() for alias in query.find_all(exp.Alias)}
    prefixes = tuple(f"{value}_" for value in values)
    private = [
        one
        for one in named
        if one.name.lower() not in aliases and f"{one.name.lower()}_".replace("'", "").startswith(prefixes)
    ]
    return rows.with_fields([one.renamed("") if one in private else one for one in rows.fields])


def _has_own_name(column: Field) -> bool:
    """Whether the output column is named by its alias, or after the column that it copies."""
    if column.node is not None and type(alias := column.node.parent) is exp.Alias:
        return str(alias.args["alias"].args.get("this")).lower() == column.name
    return column.name in [origin.column for origin in column.direct]


def _upsert(
    conflict: exp.Expr, query: exp.Expr | None, write: Write, context: StatementContext, outer: Scope | None
) -> Relation:
    """Add the assignments of ON CONFLICT or ON DUPLICATE KEY UPDATE to what an INSERT writes."""
    names, new = context.names, write.relation
    scope, target = QueryScope(context, outer), context.target(write.target)
    if conflict.args.get("duplicate") and isinstance(query, exp.Select) and query.args.get("from_"):
        # In MySQL, the assignments can also use the SELECT's tables, unless it has a GROUP BY.
        scope = scope_of(query, context, outer)
        scope.add_from(query.args["from_"])
        for join in query.args.get("joins") or ():
            scope.add_join(join)
        written = [names.of(one.this) for one in conflict.expressions if isinstance(one, exp.EQ)]
        written += [] if write.inferred else [one.name for one in new.fields if not one.is_star]
        # The name of a column that the statement writes always means the target's column.
        scope.merged_columns.update((name, found) for name in written if (found := target.find(name)))
        for source in scope.sources if query.args.get("group") else ():
            source.qualified_only = True
    scope.add(alias_of(write.target, names), target)
    scope.add("excluded", new, qualified_only=True)
    if isinstance(query, exp.Values) and query.alias:
        renamed = [
            one.renamed(name) for one, name in zip(new.fields, listed_columns(query, names), strict=False)
        ]
        row = Relation(renamed) if renamed else new
        scope.add(names.of(query.args["alias"]), row, qualified_only=not renamed)
    fields = list(new.fields)
    for assignment in conflict.expressions:
        proposed = [
            found
            for call in assignment.find_all(exp.Anonymous)
            if call.name.upper() == "VALUES" and call.expressions
            if (found := new.find(names.of(call.expressions[0])))
        ]
        for path, value in assignments([assignment], scope, context):
            fields.append(merge(path[-1], [value, *proposed]))
    scope.condition(conflict.args.get("where"), "WHERE")
    return Relation(combined(fields), scope.rows | new.rows, new.tables | scope.tables, scope.filters)


def multi_insert(tree: exp.Expr, context: StatementContext, outer: Scope | None) -> Effects:
    ctes = scope_of(tree, context, outer)
    if tree.args.get("kind"):
        return _insert_all(tree, context, ctes)
    # In Hive's `FROM s INSERT … SELECT … INSERT … SELECT …`, every SELECT reads the first FROM.
    source = exp.From(this=tree.args["source"])
    writes = []
    for branch in tree.expressions:
        if isinstance(query := branch.expression, exp.Select) and not query.args.get("from_"):
            query.set("from_", source)
        writes += insert(branch, context, ctes).writes
    return Effects(writes)


def _insert_all(tree: exp.Expr, context: StatementContext, ctes: Scope) -> Effects:
    source = resolve_query(tree.args["source"], context, ctes)
    first_only = str(tree.args["kind"]).upper() == "FIRST"
    seen: list[exp.Expr] = []
    guards: list[exp.Expr] = []
    writes = []
    for branch in tree.expressions:
        if branch.expression:
            seen.append(branch.expression)
            guards = seen if first_only else seen[-1:]
        elif branch.args.get("else_"):
            guards = seen
        scope = QueryScope(context, ctes)
        scope.add("", source)
        for guard in guards:
            scope.condition(guard, "WHEN")
        values = branch.this.expression
        fields = scope.select(values.expressions[0].expressions) if values else source.fields
        if write := fill(branch.this.this, scope.result(fields), context):
            writes.append(write)
    return Effects(writes)
