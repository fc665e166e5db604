"""Finds what one statement writes: its target tables, and the origins of each written column."""

from collections.abc import Callable

from sqlglot import exp

from lineage_report.sql.query import QueryScope, Relation, Scope
from lineage_report.sql.statements import change, create, insert, transfer
from lineage_report.sql.statements.column_mapping import fill
from lineage_report.sql.statements.model import Connector, Effects, Layout, StatementContext, Write
from lineage_report.sql.statements.targets import alias_of

__all__ = ["Connector", "Effects", "Layout", "StatementContext", "Write", "extract", "fill", "returned"]

_EXTRACTORS: dict[type[exp.Expr], Callable[[exp.Expr, StatementContext, Scope | None], Effects]] = {
    exp.Insert: insert.insert,
    exp.MultitableInserts: insert.multi_insert,
    exp.Update: change.update,
    exp.Delete: change.delete,
    exp.TruncateTable: change.truncate,
    exp.Merge: change.merge_into,
    exp.Create: create.create,
    exp.Declare: create.declare,
    exp.Alter: create.alter,
    exp.Cache: create.cache,
    exp.Copy: transfer.copy,
    exp.LoadData: transfer.load_data,
    exp.Export: transfer.export,
}


def extract(tree: exp.Expr, context: StatementContext, outer: Scope | None = None) -> Effects:
    """Return what a statement does. A statement that moves no data, such as GRANT, has empty effects."""
    if isinstance(tree, exp.Query | exp.Values | exp.Pivot):
        return insert.select(tree, context, outer)
    extractor = _EXTRACTORS.get(type(tree))
    return extractor(tree, context, outer) if extractor else Effects()


def returned(nodes: list[exp.Expr], effects: Effects, context: StatementContext) -> Relation:
    """Resolve a RETURNING or OUTPUT list. Call this after the statement's writes have been applied."""
    if not effects.writes:
        return Relation()
    table = effects.writes[0].target
    target = context.target(table)
    scope = effects.scope
    if scope is None:
        scope = QueryScope(context)
        scope.add(alias_of(table, context.names), target)
    for alias in ("inserted", "deleted") if context.names.is_like("tsql") else ("new", "old"):
        scope.add(alias, target, qualified_only=True)
    return scope.result(scope.select(nodes))
