"""Resolves PIVOT, UNPIVOT and MATCH_RECOGNIZE, which replace the FROM items before them with a new table."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from math import prod

from sqlglot import exp

from lineage_report.sql.query import expressions, projection
from lineage_report.sql.query.aliases import add_named
from lineage_report.sql.query.model import STAR, Field, Relation, merge, without
from lineage_report.sql.query.scope import Scope


def apply(scope: Scope, start: int, nodes: list[exp.Expr]) -> None:
    """Apply PIVOT and UNPIVOT clauses: their result replaces the scope's sources from position `start` on."""
    for node in nodes:
        inner = _move_sources_to_inner_scope(scope, start)
        if node.args.get("unpivot"):
            fields = _unpivot(inner, node.args["fields"][0].expressions, *_unpivot_names(inner, node))
        else:
            fields = _pivot(inner, node, node.expressions, node.args.get("fields") or [])
        if node.args.get("include_nulls"):
            inner.add_filter("INCLUDE NULLS")
        _add_result(scope, inner, fields, node)


def statement(scope: Scope, node: exp.Pivot) -> Relation:
    """Resolve DuckDB's statements `PIVOT t ON … USING …` and `UNPIVOT t ON … INTO …`."""
    scope.add_from(node.this)
    if not node.args.get("unpivot"):
        return scope.result(_pivot(scope, node, node.args.get("using") or [exp.Count()], node.expressions))
    into, of = node.args.get("into"), scope.names.of
    labels, values = (
        ([of(into.this)], [of(one) for one in into.expressions]) if into else (["name"], ["value"])
    )
    return scope.result(_unpivot(scope, node.expressions, labels, values, False))


def match_recognize(scope: Scope, node: exp.Expr) -> None:
    inner, args = _move_sources_to_inner_scope(scope, 0), node.args
    given = projection.star_fields(inner)
    # A pattern variable is another name for the rows of the input.
    variables = {inner.names.of(c.args["table"]) for c in node.find_all(exp.Column) if c.args.get("table")}
    for name in variables:
        inner.add(name, Relation(given), qualified_only=True)
    keys = inner.select(args.get("partition_by") or ())
    inner.add_indirect(keys, "MATCH_RECOGNIZE")
    for condition in (args.get("order"), *(args.get("define") or ())):
        inner.condition(condition, "MATCH_RECOGNIZE")
    measures = inner.select(
        m.this if isinstance(m, exp.MatchRecognizeMeasure) else m for m in args.get("measures") or ()
    )
    _add_result(
        scope, inner, (given if node.text("rows").upper().startswith("ALL") else keys) + measures, node
    )


def _move_sources_to_inner_scope(scope: Scope, start: int) -> Scope:
    inner = scope.inner().named("subquery")
    inner.sources, scope.sources = scope.sources[start:], scope.sources[:start]
    remaining = [entry for entry in scope.star_columns if start and entry[0] not in inner.sources]
    inner.star_columns, scope.star_columns = scope.star_columns[len(remaining) :], remaining
    if not start:
        inner.merged_columns, scope.merged_columns = scope.merged_columns, {}
    return inner


def _add_result(scope: Scope, inner: Scope, fields: list[Field], node: exp.Expr) -> None:
    source = add_named(scope, inner.result(fields), node.args.get("alias"))
    if inner.sources and not source.alias:
        source.alias = inner.sources[0].alias


def _pivot(scope: Scope, node: exp.Expr, aggregates: list[exp.Expr], axes: list[exp.Expr]) -> list[Field]:
    spread = [axis.this if isinstance(axis, exp.In) else axis for axis in axes]
    if group := node.args.get("group"):
        remaining = scope.select(group.expressions)
    else:
        used = {
            scope.names.of(column) for one in (*aggregates, *spread) for column in one.find_all(exp.Column)
        }
        remaining = without(projection.star_fields(scope), used)
    scope.add_indirect(remaining, "PIVOT")
    keys = merge("", [field for one in spread for field in expressions.fields_in(scope, one)])
    cells = []
    for aggregate in aggregates:
        cell = scope.value(aggregate.unalias())
        cells.append(replace(cell, indirect=dict.fromkeys(keys.direct, cell.node)))
    names = _pivot_names(scope, node, aggregates, axes)
    if names is None:
        made = [merge(STAR, cells)]
    else:
        made = [cells[position % len(cells)].renamed(name) for position, name in enumerate(names)]
    if scope.block:
        made = [
            one.depending_on(keys, *map(scope.derive, values))
            for one, values in zip(made, _pivot_values(axes, len(cells), len(made)), strict=True)
        ]
    return remaining + made


def _pivot_values(axes: list[exp.Expr], aggregates: int, columns: int) -> list[Sequence[exp.Expr]]:
    """Return, for each new column, the values that choose its rows. If that is unclear, return all axes."""
    lists = [[one.unalias() for one in axis.expressions] if isinstance(axis, exp.In) else [] for axis in axes]
    if prod(map(len, lists)) * aggregates != columns:
        return [axes] * columns
    return [values for values in product(*lists) for _ in range(aggregates)]


def _pivot_names(
    scope: Scope, node: exp.Expr, aggregates: list[exp.Expr], axes: list[exp.Expr]
) -> list[str] | None:
    """Return the names of the columns that a PIVOT creates, or None if they depend on the data."""
    lists = [axis.expressions if isinstance(axis, exp.In) else [] for axis in axes]
    if not all(lists) or any(isinstance(one, exp.PivotAny | exp.Query) for values in lists for one in values):
        return None
    if named := node.args.get("columns"):
        return [scope.names.of(name) for name in named]
    labels = [[one.alias_or_name for one in values] for values in lists]
    suffixes = [one.alias or (scope.names.text(one) if len(aggregates) > 1 else "") for one in aggregates]
    return ["_".join(filter(None, parts)).lower() for parts in product(*labels, suffixes)]


def _unpivot_names(scope: Scope, node: exp.Expr) -> tuple[list[str], list[str], bool]:
    labels = [scope.names.of(one) for one in _items(node.args["fields"][0].this)]
    values = [scope.names.of(one) for group in node.expressions for one in _items(group)]
    return labels, values, bool(node.args.get("value_columns_first"))


def _unpivot(
    scope: Scope, groups: list[exp.Expr], labels: list[str], values: list[str], values_first: bool
) -> list[Field]:
    rows = [scope.select(_items(g.this if isinstance(g, exp.Alias) else g)) for g in groups]
    cells = [cell for row in rows for cell in row]
    if any(cell.is_star for cell in cells):
        scope.gap("UNPIVOT reads a * whose columns are unknown")
        cells = [cell for cell in cells if not cell.is_star]
    scope.add_indirect(cells, "UNPIVOT")
    made = [merge(name, cells[position :: len(values)]) for position, name in enumerate(values)]
    # A label column holds the names of the unpivoted columns, not their values, so it has no origins.
    named = [Field(label) for label in labels]
    if scope.block:
        named = [one.depending_on(*map(scope.derive, groups), label="UNPIVOT") for one in named]
    remaining = without(projection.star_fields(scope), {cell.name for cell in cells})
    return remaining + (made + named if values_first else named + made)


def _items(node: exp.Expr) -> list[exp.Expr]:
    return node.expressions if isinstance(node, exp.Tuple) else [node.unnest()]
