"""The entry point for resolving a query, and the resolution of SELECT and VALUES."""

from itertools import compress

from sqlglot import exp

from lineage_report.sql.query import (
    ctes,
    expressions,
    keywords,
    lookup,
    pivots,
    projection,
    set_operations,
    sources,
)
from lineage_report.sql.query.keys import ORDERINGS, add_keys, apply_outer_ordering
from lineage_report.sql.query.model import STAR, Field, Relation, Source, merge
from lineage_report.sql.query.scope import Context, Scope

MAX_DEPTH = 100
# A key that we add to a rewritten SELECT node. It holds conditions that SELECT has no clause for, such as the
# SEQUENCE BY of a Databricks flow.
OTHER_CONDITIONS = "other_conditions"

_CHANGES = frozenset({exp.Insert, exp.Update, exp.Delete, exp.Merge})
_AFTER_WHERE = frozenset({"group", "having", "qualify", "distinct", "limit", *ORDERINGS})


class QueryScope(Scope):
    """The scope that callers create. It hands each kind of clause to the module that resolves it."""

    def resolve(self, node: exp.Expr) -> Relation:
        return _resolve(self, node)

    def add_ctes(self, node: exp.Expr | None) -> None:
        """Define the CTEs of a WITH clause, for this scope and the scopes inside it."""
        if node is not None:
            ctes.define(self, node)

    def add_from(self, node: exp.Expr) -> Source:
        return sources.add_item(self, node.this if isinstance(node, exp.From) else node)

    add_join = sources.add_join
    value = expressions.value
    select = projection.select_list
    condition = expressions.add_condition


def resolve_query(tree: exp.Expr, context: Context, outer_scope: Scope | None = None) -> Relation:
    """Return the output columns of a SELECT, set operation, VALUES list or table, with their origins."""
    scope = QueryScope(context, outer_scope)
    relation = _resolve(scope, tree)
    scope.used += [relation.rows, *[field.direct for field in relation.fields]]
    return relation


def _resolve(scope: Scope, node: exp.Expr) -> Relation:
    """Resolve a query of any kind, in a new scope that no other query uses."""
    if scope.depth > MAX_DEPTH:
        scope.gap(f"queries are nested more than {MAX_DEPTH} deep")
        return Relation([Field(STAR)])
    if type(node) in _CHANGES:
        return scope.context.modify(node, scope)
    if with_ := node.args.get("with_"):
        ctes.define(scope, with_)
    if isinstance(node, exp.Select):
        return _select(scope, node)
    if isinstance(node, exp.SetOperation):
        return set_operations.combine(scope, node)
    if isinstance(node, exp.Values):
        return _values(scope, node)
    if isinstance(node, exp.Pivot):
        return pivots.statement(scope, node)
    if isinstance(node, exp.Subquery | exp.Paren) and not (node.args.get("pivots") or node.args.get("joins")):
        return apply_outer_ordering(scope, node, scope.inner(scope.correlated).resolve(node.this))
    scope.add_from(node)
    return scope.result(projection.star_fields(scope))


def _select(scope: Scope, node: exp.Select) -> Relation:
    args = node.args
    scope.node = node
    if from_ := args.get("from_"):
        sources.add_item(scope, from_.this)
    sources.add_joins_and_views(scope, node)
    if pivoting := args.get("pivots"):
        pivots.apply(scope, 0, pivoting)
    if match := args.get("match"):
        pivots.match_recognize(scope, match)
    for window in args.get("windows") or ():
        scope.windows[scope.names.of(window.this)] = window
    if (group := args.get("group")) and scope.names.is_like("spark", "generic"):
        _add_time_windows(scope, group)

    listed = node.expressions
    if args.get("kind") == "VALUE" and len(listed) == 1 and isinstance(listed[0], exp.Struct):
        listed = listed[0].expressions
    fields = scope.select(listed) if listed else projection.star_fields(scope)

    if scope.aliases and not scope.names.is_like(*keywords.ALIASES_IN_WHERE):
        scope.aliases = {}
    for key in ("prewhere", "where"):
        if key in args:
            scope.condition(args[key], "WHERE")
    for other in args.get(OTHER_CONDITIONS, ()):
        scope.condition(other.args["value"], other.this)
    if connect := args.get("connect"):
        scope.condition(connect.args.get("start"), "START WITH")
        scope.condition(connect.args.get("connect"), "CONNECT BY")
    _after_where(scope, node, fields)
    scope.add_limits(node)
    if (
        args.get("for_")
        and scope.names.is_like("tsql")
        and str(args["for_"].args.get("kind")).upper() != "BROWSE"
    ):
        fields = [lookup.whole_row(scope, fields)]
    return scope.result(fields)


def _add_time_windows(scope: Scope, group: exp.Expr) -> None:
    """Add the column `window` that Spark creates for `GROUP BY window(ts, …)`, or its `session_window`."""
    for key in group.expressions:
        if isinstance(key, exp.Anonymous) and (name := key.name.lower()) in ("window", "session_window"):
            scope.merged_columns[name] = scope.value(key, name)


def _after_where(scope: Scope, node: exp.Select, fields: list[Field]) -> None:
    args = node.args
    if _AFTER_WHERE.isdisjoint(compress(args, args.values())):
        return
    for field in fields:
        projection.define_alias(scope, field)
    if group := args.get("group"):
        add_keys(scope, group.iter_expressions(), fields, "GROUP BY", outputs_first=False)
        if group.args.get("all") and not group.expressions:
            scope.add_indirect((f for f in fields if not (f.node and f.node.find(exp.AggFunc))), "GROUP BY")
    scope.condition(args.get("having"), "HAVING")
    scope.condition(args.get("qualify"), "QUALIFY")
    if distinct := args.get("distinct"):
        if on := distinct.args.get("on"):
            add_keys(scope, [on], fields, "DISTINCT ON")
        else:
            scope.add_indirect(fields, "DISTINCT")
            # A `*` that cannot be expanded makes no edge, but all its columns are compared.
            scope.used += [field.direct for field in fields if field.is_star]
    for key, clause in ORDERINGS.items():
        if ordering := args.get(key):
            add_keys(scope, ordering.expressions, fields, clause)
    if limit := args.get("limit"):
        scope.condition(limit.args.get("expression"), "LIMIT")
        if limit.expressions:
            add_keys(scope, limit.expressions, fields, "LIMIT BY")


def _values(scope: Scope, node: exp.Values) -> Relation:
    columns: list[list[Field]] = []
    literals: dict[int, list[exp.Expr]] = {}
    for row in node.expressions:
        is_row = isinstance(row, exp.Tuple) or (isinstance(row, exp.Anonymous) and row.name.upper() == "ROW")
        for position, cell in enumerate(row.expressions if is_row else [row]):
            if position == len(columns):
                columns.append([])
            if type(cell) is not exp.Literal:
                columns[position].append(scope.value(cell))
            elif scope.block:
                literals.setdefault(position, []).append(cell)
    for position, cells in literals.items():
        # One derivation for all of a column's literals, because a list of values can be very long.
        listed = exp.Tuple()
        listed.args["expressions"] = cells
        columns[position].append(Field("", derivation=scope.derive(cells[0] if len(cells) == 1 else listed)))
    names = scope.names
    prefix, first = (
        ("col", 0) if names.is_like("duckdb") else ("col", 1) if names.is_like("hive") else ("column", 1)
    )
    return scope.result([merge(f"{prefix}{number}", cells) for number, cells in enumerate(columns, first)])
