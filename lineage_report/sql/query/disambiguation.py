"""Checks that help to decide what a name means when it could be a column, an alias or a whole row."""

from typing import Any

from sqlglot import exp

from lineage_report.sql.query import keywords, methods, observations
from lineage_report.sql.query.model import Field
from lineage_report.sql.query.nodes import LEAVES, QUERIES
from lineage_report.sql.query.scope import Scope

_NOT_ENTERED = LEAVES | QUERIES | {exp.With, exp.TableAlias}


def may_use_alias(alias: Field, node: exp.Expr | None) -> bool:
    """Return whether a name at this position can refer to the select list's alias of the same name.

    In `SELECT sum(x) AS x FROM t WHERE x > 0`, the `x` in WHERE must be the table's column, because an
    aggregate is not allowed in WHERE or inside another aggregate.
    """
    if (
        node is None
        or alias.node is None
        or alias.node.find(exp.Window, exp.Select)
        or not alias.node.find(exp.AggFunc)
    ):
        return True
    around = node.find_ancestor(exp.AggFunc, exp.Where, exp.Select)
    return not isinstance(around, exp.AggFunc | exp.Where) or around.find_ancestor(exp.Window) is not None


def is_evidently_column(scope: Scope, name: str, node: exp.Expr | None) -> bool:
    """Return whether a name that is also an alias is evidently a table's column, which takes priority.

    The table's columns are unknown here. The evidence is that the query also writes `t.a`, that it swaps two
    names as in `b AS a, a AS b`, or that other SQL shows the table to have the column.
    """
    if node is None or scope.names.is_like(*keywords.ALIASES_BEFORE_COLUMNS):
        return False
    alias, item = scope.aliases[name], node.parent
    copied = {origin.column for origin in alias.direct} if alias.node is None else set()
    if type(item) is exp.Alias and copied == {scope.names.of(item.args["alias"])}:
        return True
    if not isinstance(node.find_ancestor(exp.Alias, exp.Where, exp.Select), exp.Alias | exp.Where):
        return False
    written = qualifiers(scope).get(name, ())
    stars = (scope.source_index or scope.index_sources()).stars_with(name)
    return any(source and source.alias in written for _, source in stars) or bool(
        observations.stars_observed_with(scope, name, stars)
    )


def is_whole_row(scope: Scope, node: exp.Expr | None) -> bool:
    """Return whether a table's name stands for its whole row, as `orders` does in `to_json(orders)`."""
    return (
        node is not None
        and scope.names.is_like(*keywords.ROW_VALUES)
        and methods.function_name(node.parent) in keywords.ROW_FUNCTIONS
    )


def qualifiers(scope: Scope) -> dict[str, set[str]]:
    """Map each column name to the qualifiers that the query writes before it.

    For `SELECT a.id, b.id`, this gives `{"id": {"a", "b"}}`. Subqueries are not searched.
    """
    if scope.qualified is None:
        scope.qualified = {}
        of = scope.names.of
        # Lists and plain values are queued as they are, which is quicker than `iter_expressions`.
        pending: list[Any] = list(scope.node.args.values()) if scope.node else []
        for item in filter(None, pending):
            kind = type(item)
            if kind is exp.Column:
                if qualifier := item.args.get("table"):
                    scope.qualified.setdefault(of(item.this), set()).add(of(qualifier))
            elif kind is list:
                pending += item
            elif kind not in _NOT_ENTERED and isinstance(item, exp.Expr):
                pending += item.args.values()
    return scope.qualified


def may_be_outer(scope: Scope, name: str, node: exp.Expr | None) -> bool:
    """Return whether an unqualified name in a subquery may well belong to the outer query.

    In a subquery's `WHERE a = b`, one side is probably the outer query's column, and the text does not say
    which.
    """
    comparison = node.parent if node else None
    if not isinstance(comparison, exp.EQ) or not isinstance(
        comparison.find_ancestor(exp.Where, exp.Select), exp.Where
    ):
        return False
    other = comparison.right if comparison.left is node else comparison.left
    if type(other) is not exp.Column:
        return False
    around = list(scope.outward())[1:]
    if qualifier := other.args.get("table"):
        if all(source.alias != scope.names.of(qualifier) for source in scope.sources):
            return False
    elif scope.context.variable(scope.names.of(other)) is not None:
        return False
    return any(
        name in source.relation.index or source.relation.stars_with(name)
        for level in around
        for source in level.sources
    )
