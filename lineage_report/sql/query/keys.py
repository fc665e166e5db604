"""Resolves the keys of GROUP BY, ORDER BY and similar clauses, which can refer to output columns."""

from collections.abc import Iterable, Iterator

from sqlglot import exp

from lineage_report.sql.printing import Text
from lineage_report.sql.query.model import Field, Relation
from lineage_report.sql.query.nodes import sort_direction
from lineage_report.sql.query.scope import Scope

_GROUPINGS = frozenset({exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple})
ORDERINGS = {"order": "ORDER BY", "sort": "SORT BY", "cluster": "CLUSTER BY", "distribute": "DISTRIBUTE BY"}


def apply_outer_ordering(scope: Scope, node: exp.Expr, relation: Relation) -> Relation:
    """Apply an ORDER BY that follows a set operation or a query in parentheses."""
    if scope.block and (node.args.get("limit") or node.args.get("offset")):
        scope.conditions = [relation.row_derivation()]
        scope.add_limits(node)
        relation = Relation(relation.fields, relation.rows, relation.tables, scope.filters)
    if not any(node.args.get(key) for key in ORDERINGS):
        return relation
    scope.add("", relation)
    for key, clause in ORDERINGS.items():
        for item in node.args[key].expressions if node.args.get(key) else ():
            # Drop the qualifier. Only the output columns are in scope here, but some dialects allow `t.a`.
            plain = (
                exp.Column(this=exp.to_identifier(item.this.name))
                if item.this and item.this.args.get("table")
                else item
            )
            add_keys(scope, [plain], relation.fields, clause)
    return scope.result(relation.fields)


def add_keys(
    scope: Scope,
    nodes: Iterable[exp.Expr],
    fields: list[Field],
    clause: str,
    outputs_first: bool = True,
) -> None:
    """Record grouping or sort keys as indirect origins of the rows.

    A key can refer to an output column by its alias or its position, as in `ORDER BY total, 2`. With
    `outputs_first`, an output column takes priority over a table's column of the same name.
    """
    outputs = {field.name: field for field in reversed(fields)}
    dialect = scope.names.dialect
    for node in _ungrouped(scope, nodes):
        if type(node) is exp.Literal and node.is_int:
            position = int(node.name)
            if any(field.is_star for field in fields[:position]):
                scope.gap(f"{clause} counts past a * whose columns are unknown")
            else:
                for field in fields[position - 1 : position]:
                    key = field.node or exp.to_identifier(field.name)
                    scope.add_indirect([field], Text(key, dialect, clause))
        elif type(node) is exp.Var and node.name.upper() == "ALL":
            scope.add_indirect(fields, clause)
        elif (name := _bare_name(scope, node)) in outputs and (
            outputs_first or _is_copy(outputs[name], name)
        ):
            scope.add_indirect([outputs[name]], Text(node, dialect, clause))
        else:
            scope.condition(node, clause)


def _ungrouped(scope: Scope, nodes: Iterable[exp.Expr]) -> Iterator[exp.Expr]:
    for node in nodes:
        if type(node) is exp.Ordered:
            if scope.block:
                scope.add_filter(sort_direction(node))
            node = node.this
        if type(node) is exp.Paren:
            yield from _ungrouped(scope, [node.this])
        elif type(node) in _GROUPINGS:
            scope.add_filter(node.key)
            for position, member in enumerate(node.iter_expressions()):
                scope.add_filter(f"{node.key} {position}")
                yield from _ungrouped(scope, [member])
        else:
            yield node


def _is_copy(field: Field, name: str) -> bool:
    return field.node is None and {origin.column for origin in field.direct} == {name}


def _bare_name(scope: Scope, node: exp.Expr) -> str:
    return scope.names.of(node.this) if type(node) is exp.Column and not node.args.get("table") else "\0"
