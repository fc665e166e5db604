"""Defines a Flink connector table, which stands for a topic, a table or files in another system."""

from sqlglot import exp

from lineage_report.sql.query import STAR, Field, Origin, QueryScope, Relation
from lineage_report.sql.statements.model import Connector, Layout, StatementContext


def connector_of(
    tree: exp.Expr, tables: tuple[str, ...], layout: Layout, context: StatementContext
) -> Connector:
    """Describe the table that a CREATE statement connects to `tables`.

    A computed column gets the origins of its expression, because the other system does not have it.
    """
    if any("*" in name and "/" not in name for name in tables):
        context.gap("The connector names its tables or topics by a pattern, so they are shown as one")
    computed = {
        context.names.of(column): rule.this
        for column in tree.this.expressions
        if (rule := column.find(exp.ComputedColumnConstraint))
    }
    stored = [
        Field(name, {Origin(table, name): None for table in tables})
        for name in layout.columns
        if name not in computed
    ]
    scope = QueryScope(context)
    scope.add("", Relation(stored))
    fields = {one.name: one for one in stored}
    fields |= {name: scope.value(node, name) for name, node in computed.items()}
    relation = Relation([fields[name] for name in layout.columns], {}, set(tables))
    return Connector(tables, relation, None if STAR in layout.columns else layout)
