"""Finds what UPDATE, DELETE, TRUNCATE and MERGE statements write."""

from collections.abc import Iterator

from sqlglot import exp

from lineage_report.sql.query import Field, QueryScope, Relation, Scope, resolve_query
from lineage_report.sql.statements.column_mapping import (
    UNMATCHED_STAR_REASON,
    by_name,
    by_position,
    combined,
    fill,
    value_of,
)
from lineage_report.sql.statements.model import Effects, StatementContext, Write, scope_of
from lineage_report.sql.statements.targets import alias_of, base_column, from_items, item_named, item_with

_NO_TARGET = "The table that the statement changes cannot be told"


def assignments(
    nodes: list[exp.Expr], scope: Scope, context: StatementContext
) -> Iterator[tuple[list[str], Field]]:
    """Yield the target and the value of each assignment in a SET list.

    `t.a = 1` has the target `["t", "a"]`.
    """
    for node in nodes:
        if not isinstance(node, exp.EQ):
            context.gap("An assignment cannot be read")
            continue
        left, right = node.this, node.expression
        if isinstance(left, exp.EQ):
            # In T-SQL, `SET @variable = column = value` assigns to both.
            targets, values = [left.this, left.expression], [value_of(right, scope)] * 2
        elif not isinstance(left, exp.Tuple):
            targets, values = [left], [value_of(right, scope)]
        elif isinstance(right, exp.Query):
            targets = left.expressions
            row = resolve_query(right, context, scope)
            scope.rows.update(row.rows)
            scope.tables.update(row.tables)
            scope.add_filter("SET", row.filters)
            values = by_position(row.fields, [target.name for target in targets], context)
            if row.has_unknown_columns:
                context.gap(UNMATCHED_STAR_REASON)
                continue
        else:
            targets, values = left.expressions, [value_of(one, scope) for one in right.expressions]
        for target, value in zip(targets, values, strict=False):
            while isinstance(target, exp.Bracket | exp.Paren):
                target = target.this
            yield context.names.path(target), value


class _Changes:
    """Collects the columns that a statement sets, grouped by table, since it can change several tables."""

    def __init__(self, tree: exp.Expr, scope: Scope, context: StatementContext) -> None:
        self.tree, self.scope, self.context = tree, scope, context
        self.tables: dict[int, tuple[exp.Table, list[Field]]] = {}
        self.variables: list[Field] = []

    def add(self, item: exp.Expr, value: Field | None = None, column: str = "") -> None:
        found = base_column(item, column, self.tree, self.context)
        if found is None:
            self.context.gap(_NO_TARGET)
            return
        _, fields = self.tables.setdefault(id(found[0]), (found[0], []))
        if value:
            fields.append(value.renamed(found[1]))

    def assign(self, nodes: list[exp.Expr], items: list[exp.Expr], scope: Scope) -> None:
        names = self.context.names
        aliases = {alias_of(item, names): item for item in items}
        if len(items) == 1 and isinstance(items[0], exp.Table):
            aliases[names.path(items[0])[-1]] = items[0]
        for path, value in assignments(nodes, scope, self.context):
            # In `t.address.city`, the column comes right after the alias, and the rest is a field of a
            # struct.
            at = next((index + 1 for index, part in enumerate(path[:-1]) if part in aliases), 0)
            column = path[at]
            if column.startswith("@"):
                self.variables.append(value.renamed(column))
            elif item := aliases[path[at - 1]] if at else item_with(column, items, self.context):
                self.add(item, value, column)
            else:
                self.context.gap(f"The column {column} could belong to more than one of the updated tables")
                self.add(items[0])

    def effects(self) -> Effects:
        rows, tables = dict(self.scope.rows), set(self.scope.tables)
        writes = [
            Write(table, Relation(combined(fields), rows, tables, self.scope.filters), "change")
            for table, fields in self.tables.values()
        ]
        return Effects(writes, assigned=self.variables, scope=self.scope)


def _choose_rows(tree: exp.Expr, sources: list[exp.Expr], scope: QueryScope) -> None:
    for source in sources:
        scope.add_from(source)
    for join in tree.args.get("joins") or ():
        scope.add_join(join)
    scope.condition(tree.args.get("where"), "WHERE")
    scope.condition(tree.args.get("order"), "ORDER BY")
    scope.add_limits(tree)
    scope.add_filter(tree.key)


def update(tree: exp.Expr, context: StatementContext, outer: Scope | None) -> Effects:
    scope = scope_of(tree, context, outer)
    sources = [tree.args["from_"]] if tree.args.get("from_") else []
    named = item_named(tree.this, from_items(sources), context.names)
    _choose_rows(tree, sources if named else [tree.this, *sources], scope)
    changes = _Changes(tree, scope, context)
    items = [named] if named else from_items([tree.this])
    changes.assign(tree.expressions, items, scope)
    if not changes.tables:
        changes.add(items[0])
    return changes.effects()


def delete(tree: exp.Expr, context: StatementContext, outer: Scope | None) -> Effects:
    scope = scope_of(tree, context, outer)
    sources: list[exp.Expr] = list(tree.args.get("using") or ())
    targets: list[exp.Expr] = tree.args.get("tables") or []
    if not targets:
        targets = [tree.this]
    elif tree.this:
        sources.insert(0, tree.this)
    items = from_items(sources)
    changed = []
    for target in targets:
        listed = from_items([target])
        named = [found for item in listed if (found := item_named(item, items, context.names))]
        if not named:
            sources.insert(0, target)
        changed += named or listed[:1]
    _choose_rows(tree, sources, scope)
    changes = _Changes(tree, scope, context)
    for item in changed:
        changes.add(item)
    effects = changes.effects()
    chooses_rows = any(
        value for key, value in tree.args.items() if key not in ("this", "tables", "returning")
    )
    if not chooses_rows and len(scope.sources) == 1 and scope.sources[0].table:
        effects.writes[0].empties = True
    return effects


def truncate(tree: exp.Expr, context: StatementContext, outer: Scope | None) -> Effects:
    if tree.args.get("is_database"):
        return Effects()
    return Effects(
        [
            Write(table, Relation(), "append" if table.args.get("partition") else "replace")
            for table in tree.expressions
        ]
    )


def merge_into(tree: exp.Expr, context: StatementContext, outer: Scope | None) -> Effects:
    ctes = scope_of(tree, context, outer)
    scope = QueryScope(context, ctes)
    target = tree.this
    scope.add_from(target)
    scope.add_from(tree.args["using"])
    scope.condition(tree.args.get("on"), "ON")
    # A WHEN NOT MATCHED clause can see only one side: the source or, with BY SOURCE, the target.
    only_target, only_source = QueryScope(context, ctes), QueryScope(context, ctes)
    for index, source in enumerate(scope.sources):
        (only_source if index else only_target).add(source.alias, source.relation)
    for key in tree.args.get("using_cond") or ():
        for side in (only_target, only_source):
            side.condition(exp.Column(this=key) if isinstance(key, exp.Identifier) else key, "ON")
    changes = _Changes(tree, scope, context)
    changes.add(target)
    if not changes.tables:
        return Effects()
    table, fields = next(iter(changes.tables.values()))
    inferred = False
    for when in tree.args["whens"].expressions:
        seen = scope if when.args.get("matched") else only_target if when.args.get("source") else only_source
        action = when.args["then"]
        seen.add_filter(f"WHEN {action.name.lower() if isinstance(action, exp.Var) else action.key}")
        seen.condition(when.args.get("condition"), "WHEN")
        seen.condition(action.args.get("where"), "WHERE")
        if not isinstance(action, exp.Insert | exp.Update):
            continue
        first = action.this if isinstance(action, exp.Insert) else next(iter(action.expressions), None)
        if isinstance(action, exp.Update) and first and not first.is_star:
            changes.assign(action.expressions, [target], seen)
        elif first is not None and first.is_star:
            fields += by_name(Relation(only_source.select([first])), table, context)
        elif isinstance(action, exp.Update):
            fields += by_name(Relation(only_source.select([exp.Star()])), table, context)
        elif write := _merge_insert(action, table, seen, context):
            fields += write.relation.fields
            inferred |= write.inferred
    for side in (only_target, only_source):
        scope.rows.update(side.rows)
        scope.tables.update(side.tables)
        scope.add_filter("", side.filters)
    effects = changes.effects()
    effects.writes[0].inferred = inferred
    return effects


def _merge_insert(
    action: exp.Expr, table: exp.Table, scope: Scope, context: StatementContext
) -> Write | None:
    row, columns = action.expression, action.this
    if not row and isinstance(columns, exp.Tuple):
        # Some dialects parse a bare VALUES as a call, and DEFAULT VALUES as a column.
        call = columns.expressions[0]
        row, columns = (
            exp.Tuple(expressions=call.expressions if isinstance(call, exp.Anonymous) else []),
            None,
        )
    if not row:
        values = scope.select([exp.Star()])
    else:
        nodes = row.expressions if isinstance(row, exp.Tuple) else [row]
        values = [
            value_of(node, scope, context.names.of(node) if type(node) is exp.Column else "")
            for node in nodes
        ]
    listed = [
        exp.Identifier(
            this=column.name, quoted=isinstance(column.this, exp.Identifier) and column.this.quoted
        )
        for column in (columns.expressions if isinstance(columns, exp.Tuple) else ())
    ]
    return fill(exp.Schema(this=table, expressions=listed), Relation(values), context)
