"""Resolves the items of a FROM clause, and the joins between them."""

from dataclasses import replace

from sqlglot import exp

from lineage_report.sql.printing import Text
from lineage_report.sql.query import keywords, lookup, pivots, table_functions
from lineage_report.sql.query.aliases import add_named, alias_name, with_column_names
from lineage_report.sql.query.model import Field, Relation, Source, merge, without
from lineage_report.sql.query.nodes import is_comma
from lineage_report.sql.query.scope import Scope

_DUAL = (["dual"], ["sys", "dual"])
_WRAPPERS = (exp.Final, exp.Stream, exp.Table)
_WRAPPED = (exp.Table, exp.Values, exp.Subquery)


def add_item(scope: Scope, node: exp.Expr) -> Source:
    """Add a FROM item of any kind to the scope, with its joins. Return the first source that was added."""
    start = len(scope.sources)
    args = node.args
    if type(node) is exp.Table and type(args.get("this")) is exp.Identifier:
        _add_table(scope, node)
    elif isinstance(node, _WRAPPERS) and isinstance(node.this, _WRAPPED):
        wrapped = add_item(scope, node.this)
        if alias := args.get("alias"):
            wrapped.alias = alias_name(scope, alias)
            wrapped.relation = with_column_names(scope, wrapped.relation, alias)
            scope.star_columns[-1], scope.source_index = (wrapped, wrapped.relation.fields), None
    elif type(node) is exp.Table and not table_functions.is_call(node):
        _add_table(scope, node)
    elif isinstance(node, exp.Subquery) and not args.get("alias") and _is_from_item(node.this):
        add_item(scope, node.this)
    elif isinstance(node, exp.Query | exp.Values):
        body = node.this if isinstance(node, exp.Subquery) else node
        inner = scope.inner().named("subquery", alias_name(scope, args.get("alias")))
        add_named(scope, inner.resolve(body), args.get("alias"))
    elif isinstance(node, exp.Lateral) and isinstance(node.this, exp.Query | exp.Values):
        alias = args.get("alias") or node.this.args.get("alias")
        inner = scope.inner(correlated=True).named("subquery", alias_name(scope, alias))
        add_named(scope, inner.resolve(node.this), alias)
    elif isinstance(node, exp.AtIndex):
        table_functions.add_indexed(scope, node)
    else:
        table_functions.add(scope, node)
    if pivoting := args.get("pivots"):
        pivots.apply(scope, start, pivoting)
    if scope.block:
        scope.add_limits(node)
        if isinstance(node, exp.Lateral):
            is_outer = args.get("outer") or args.get("cross_apply") is False
            scope.add_filter("OUTER LATERAL" if is_outer else "LATERAL")
    first = scope.sources[start]
    first.item = node
    if (args.get("joins") or args.get("laterals")) and not isinstance(node, exp.Select):
        add_joins_and_views(scope, node)
    return first


def add_joins_and_views(scope: Scope, node: exp.Expr) -> None:
    """Add a node's joins and lateral views in the order written, since each may use the earlier ones."""
    joins, views = node.args.get("joins") or [], node.args.get("laterals")
    for clause in sorted([*joins, *views], key=_text_offset) if joins and views else views or joins:
        if isinstance(clause, exp.Join):
            add_join(scope, clause)
        else:
            add_item(scope, clause)


def add_join(scope: Scope, join: exp.Expr) -> None:
    args = join.args
    kind = str(args["kind"]).upper() if "kind" in args else ""
    if kind == "ARRAY":
        _array_join(scope, [join.this, *join.expressions])
        return
    sources_before, layout_before = len(scope.sources), len(scope.star_columns)
    shares = args.get("using") or args.get("method") == "NATURAL"
    shared_before = dict(scope.merged_columns) if shares else {}
    joined = add_item(scope, args["this"])
    if scope.block:
        words = [str(args.get(key) or "").upper() for key in ("method", "side", "kind")]
        label = " ".join([*(word for word in words if word not in ("", "INNER", "OUTER", "CROSS")), "JOIN"])
        scope.add_filter(label, text=f"{label} {joined.alias}".rstrip())
    if shares:
        left, right = (
            _side(scope, slice(_item_start(scope, join), sources_before)),
            _side(scope, slice(sources_before, None)),
        )
        left.merged_columns = shared_before
        right.merged_columns = {
            name: one for name, one in scope.merged_columns.items() if shared_before.get(name) is not one
        }
        _join_using(scope, join, left, right, layout_before)
    if "on" in args:
        scope.joining = join
        scope.condition(args["on"], "JOIN ON")
        scope.joining = None
    if "match_condition" in args:
        scope.condition(args["match_condition"], "MATCH_CONDITION")
    if kind in ("SEMI", "ANTI") and str(args.get("side")).upper() != "RIGHT":
        del scope.star_columns[layout_before:]
        for source in scope.sources[sources_before:]:
            source.qualified_only = True
        scope.source_index = None
    if pivoting := args.get("pivots"):
        pivots.apply(scope, 0, pivoting)


def _is_from_item(node: exp.Expr) -> bool:
    """Return whether parentheses hold tables, as in `FROM (a JOIN b)`, rather than a subquery.

    The names of such tables stay visible outside the parentheses.
    """
    return isinstance(node, exp.Table | exp.Subquery | exp.Unnest | exp.Lateral)


def _text_offset(node: exp.Expr) -> int:
    named = next((n for n in node.find_all(exp.Identifier) if "start" in n.meta), None)
    return int(named.meta["start"]) if named else 0


def _add_table(scope: Scope, node: exp.Table) -> None:
    path = scope.names.path(node)
    alias = node.args.get("alias")
    cte = scope.ctes.get(path[0]) if len(path) == 1 else None
    if cte is not None:
        relation = cte.read(scope)
    elif path in _DUAL and scope.names.is_like("oracle", "mysql", "snowflake", "exasol"):
        relation = Relation()
    else:
        relation = scope.context.table(node)
    source = Source(path[-1] if path else "", relation)
    if alias is not None:
        source.relation = with_column_names(scope, relation, alias)
        if name := alias_name(scope, alias):
            source.alias, source.has_alias = name, True
    if cte is None:
        source.table, source.path = node, path
    scope.add_source(source)


def _array_join(scope: Scope, arrays: list[exp.Expr]) -> None:
    """Resolve ClickHouse's ARRAY JOIN. Without an alias, an element has the name of its array."""
    for array in arrays:
        if isinstance(array, exp.Table):
            element = scope.value(exp.column(*reversed(array.parts)))  # type: ignore[call-overload]
        else:
            element = scope.value(array.unalias())
        scope.add_indirect([element], Text(array, scope.names.dialect, "ARRAY JOIN"))
        if alias := array.args.get("alias"):
            name = scope.names.of(alias)
            scope.merged_columns[name] = element.renamed(name)


def _item_start(scope: Scope, join: exp.Expr) -> int:
    """Return the position, among the scope's sources, where a join's left side starts.

    That is the first table inside its parentheses or, in some dialects, the table after the last comma.
    """
    first = join.parent
    if first is not None and scope.names.is_like(*keywords.COMMA_BINDS_LAST):
        for earlier in first.args["joins"][: join.index]:
            if is_comma(earlier):
                first = earlier.this
    return next((at for at, source in enumerate(scope.sources) if first and source.item is first), 0)


def _side(scope: Scope, part: slice) -> Scope:
    side = scope.detached()
    side.sources, side.gap, side.node = scope.sources[part], scope.gap, scope.node
    side.has_unknown_keys = scope.has_unknown_keys
    return side


def _without_observations(
    layout: list[tuple[Source | None, list[Field]]],
) -> list[tuple[Source | None, list[Field]]]:
    return [
        (source, [replace(f, observed=None) if f.observed else f for f in fields])
        for source, fields in layout
    ]


def _join_using(scope: Scope, join: exp.Expr, left: Scope, right: Scope, split: int) -> None:
    """Merge each pair of key columns of a USING or NATURAL join, and update what `*` expands to."""
    earlier = set(scope.sources) - {*left.sources, *right.sources}
    start = max((at + 1 for at, (source, _) in enumerate(scope.star_columns) if source in earlier), default=0)
    untouched, before, after = (
        scope.star_columns[:start],
        scope.star_columns[start:split],
        scope.star_columns[split:],
    )
    names = [scope.names.of(column) for column in join.args.get("using") or ()]
    if not names:
        if any(source.relation.has_unknown_columns for source in (*left.sources, *right.sources)):
            scope.has_unknown_keys = True
            # Any column may be a join key, so queries that read these `*` fields must not use observed
            # columns.
            before, after = _without_observations(before), _without_observations(after)
            scope.gap("the keys of a NATURAL JOIN are unknown, because a table's columns are")
        on_left = dict.fromkeys(field.name for _, fields in before for field in fields if not field.is_star)
        names = [name for name in on_left if name and lookup.sources_with(right, name)]
    outer_side = str(join.args.get("side") or "").upper()
    if str(join.args.get("kind")).upper() in ("SEMI", "ANTI"):
        outer_side = outer_side or "LEFT"
    for name in names:
        pair = [
            found[0] if (found := lookup.unqualified(side, name)) else Field(name) for side in (left, right)
        ]
        scope.used += [field.direct for field in pair]
        key = exp.Paren(this=exp.to_identifier(name))
        scope.add_indirect(pair, Text(key, scope.names.dialect, "JOIN USING"))
        scope.merged_columns[name] = merge(name, {"LEFT": pair[:1], "RIGHT": pair[1:]}.get(outer_side, pair))

    keys = set(names)
    is_listed = keys <= {field.name for _, fields in before for field in fields}
    if is_listed and scope.names.is_like(*keywords.USING_KEEPS_POSITION):
        scope.star_columns = [
            (s, [scope.merged_columns[f.name] if f.name in keys else f for f in fields])
            for s, fields in before
        ]
    else:
        scope.star_columns = [(None, [scope.merged_columns[name] for name in names])]
        after = before + after
    scope.star_columns += [(source, without(fields, keys)) for source, fields in after]
    scope.star_columns[:0] = untouched
