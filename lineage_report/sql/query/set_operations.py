"""Resolves UNION, INTERSECT and EXCEPT."""

from dataclasses import replace

from sqlglot import exp

from lineage_report.sql.query.keys import apply_outer_ordering
from lineage_report.sql.query.model import STAR, Field, Relation, merge
from lineage_report.sql.query.scope import Scope

_UNALIGNED_REASON = "passes through a set operation with a * whose columns are unknown"


def chain(node: exp.Expr) -> tuple[exp.Expr, list[exp.Expr]]:
    """Flatten `a UNION b UNION c` into its first branch and the list of operations that follow.

    sqlglot nests each operation inside the next, so a long chain is too deep to walk by recursion.
    """
    operations = [node]
    first = node.this
    while isinstance(first, exp.SetOperation) and not first.args.get("with_"):
        operations.append(first)
        first = first.this
    return first, operations[::-1]


def combine(scope: Scope, node: exp.Expr, anchor: Relation | None = None) -> Relation:
    """Resolve a chain of set operations. Pass the first branch as `anchor` if it is already resolved."""
    first, operations = chain(node)
    left = anchor or scope.inner(scope.correlated).named("branch", "1").resolve(first)
    scope.read(left)
    scope.add_filter("", left.filters)
    columns = [[field] for field in left.fields]
    uncompared = list(left.fields)
    for number, operation in enumerate(operations, 2):
        right = scope.inner(scope.correlated).named("branch", str(number)).resolve(operation.expression)
        scope.read(right)
        if scope.block:
            words = operation.key.upper() + ("" if operation.args.get("distinct") else " ALL")
            scope.add_filter(words, text=words)
            scope.add_filter("", right.filters)
        uncompared += right.fields
        is_union = isinstance(operation, exp.Union)
        if not is_union or operation.args.get("distinct"):
            scope.add_indirect(uncompared, operation.key.upper())
            uncompared = []
        # The right side of EXCEPT only removes rows. It supplies no values.
        if isinstance(operation, exp.Except):
            continue
        if operation.args.get("by_name"):
            columns = _by_name(scope, columns, right, operation)
        else:
            _by_position(scope, columns, right.fields)
    return apply_outer_ordering(scope, node, scope.result([_merged(column) for column in columns]))


def _merged(column: list[Field]) -> Field:
    first = column[0]
    merged = merge(first.name, column)
    merged.excluded, merged.gap_reason = first.excluded, first.gap_reason
    return merged


def _by_position(scope: Scope, columns: list[list[Field]], fields: list[Field]) -> None:
    shorter = min(len(columns), len(fields))
    start = 0
    while start < shorter and _line_up(columns[start][0], fields[start]):
        columns[start].append(fields[start])
        start += 1
    if start == len(columns) == len(fields):
        return
    # All branches have the same number of columns, so those after the last `*` can be matched from the end.
    end = 0
    has_star = any(field.is_star for field in (*fields, *(column[0] for column in columns)))
    while has_star and start + end < shorter and _line_up(columns[-1 - end][0], fields[-1 - end]):
        columns[-1 - end].append(fields[-1 - end])
        end += 1
    if not has_star:
        scope.gap("the branches of a set operation have different numbers of columns")
    for column in columns[start : len(columns) - end]:
        if column[0].is_star:
            column[0] = replace(column[0], gap_reason=_UNALIGNED_REASON)
        else:
            scope.gap(f"column {column[0].name} {_UNALIGNED_REASON}")


def _line_up(left: Field, right: Field) -> bool:
    if left.name != STAR and right.name != STAR:
        return True
    return (
        left.name == right.name
        and left.direct.keys() == right.direct.keys()
        and left.excluded == right.excluded
    )


def _by_name(
    scope: Scope, columns: list[list[Field]], right: Relation, operation: exp.Expr
) -> list[list[Field]]:
    named = {column[0].name: column for column in columns}
    if right.has_unknown_columns or STAR in named:
        scope.gap("a set operation matches by name a * whose columns are unknown")
    for field in right.fields:
        if field.name in named:
            if not field.is_star:
                named[field.name].append(field)
        elif operation.text("side").upper() != "LEFT":
            named[field.name] = [field]
    if listed := operation.args.get("on"):
        return [named[name] for name in map(scope.names.of, listed) if name in named]
    if operation.text("kind").upper() == "INNER":
        return [column for name, column in named.items() if len(column) > 1 and name in right.index]
    return list(named.values())
