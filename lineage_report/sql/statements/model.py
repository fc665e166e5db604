"""The types that describe what one statement does, before it is applied to a session."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from sqlglot import exp

from lineage_report.sql.query import Context, Field, QueryScope, Relation, Scope


class Layout(NamedTuple):
    """The complete list of a table's columns, in order."""

    columns: tuple[str, ...]
    # Identity and computed columns, which an INSERT by position may leave out.
    generated: frozenset[str] = frozenset()
    # The columns that Hive's PARTITIONED BY declares. REPLACE COLUMNS does not remove them.
    partitions: tuple[str, ...] = ()
    # Columns that `*` and an INSERT without a column list both skip.
    invisible: frozenset[str] = frozenset()

    @property
    def visible(self) -> tuple[str, ...]:
        return tuple(name for name in self.columns if name not in self.invisible)

    def respelled(self, spell: Callable[[str], str]) -> "Layout":
        generated, invisible = frozenset(map(spell, self.generated)), frozenset(map(spell, self.invisible))
        return Layout(
            tuple(map(spell, self.columns)), generated, tuple(map(spell, self.partitions)), invisible
        )


class Connector(NamedTuple):
    """A Flink table that stands for topics, tables or files in another system."""

    # Their names. There are none for a connector that stores nothing, such as `print`.
    tables: tuple[str, ...]
    # What a query gets when it reads the Flink table.
    relation: Relation
    layout: Layout | None


class StatementContext(Context, Protocol):
    """What a statement needs from its caller, in addition to what a query needs."""

    def layout(self, table: exp.Table) -> Layout | None:
        """Return a table's columns, or None if they are unknown. This does not record a read."""

    def target(self, table: exp.Table) -> Relation:
        """Return the same relation as the `table` method, but without recording a read."""

    def defined_tables(self) -> list[str]:
        """Return the names of the tables that the script has defined so far."""


@dataclass(slots=True)
class Write:
    """What a statement writes to one table."""

    # The table that is written. A storage path is stored as a table whose name is a string literal.
    target: exp.Table
    # The written values. Each field is named after the column that it is written to. A field named `*`, or
    # without a name, could not be matched to a column.
    relation: Relation
    # "define" is CREATE, "append" is INSERT, and "replace" is INSERT OVERWRITE or TRUNCATE. "change" is
    # UPDATE, DELETE or MERGE, and then the relation lists the target among its tables.
    mode: Literal["define", "append", "replace", "change"] = "append"
    # True if the fields have the SELECT's column names, because the target's columns are unknown.
    inferred: bool = False
    # True if the statement is a DELETE of every row.
    empties: bool = False
    # The remaining attributes apply only when the mode is "define".
    is_view: bool = False
    temporary: Literal["", "local", "global"] = ""
    generated: frozenset[str] = frozenset()
    partitions: tuple[str, ...] = ()
    # True if the statement only declares columns, and moves no rows.
    is_empty: bool = False
    connector: Connector | None = None


@dataclass(slots=True)
class Effects:
    """Everything that one statement writes, returns or assigns."""

    writes: list[Write] = field(default_factory=list)
    # The result of a query that writes to no table.
    result: Relation | None = None
    # The variables that the statement sets. Each field is named after its variable.
    assigned: list[Field] = field(default_factory=list)
    # The tables that the statement's RETURNING or OUTPUT list can see, besides the target.
    scope: Scope | None = None


def storage(path: str) -> exp.Table:
    return exp.Table(this=exp.Literal.string(path))


def topic(name: str) -> exp.Table:
    return exp.table_(name, db="KAFKA")


def table_of(node: exp.Expr | None) -> exp.Table | None:
    """Return the table in a statement's target, such as `t (a, b)`. A storage path counts as a table."""
    if isinstance(node, exp.Schema | exp.Directory):
        node = node.this
    if isinstance(node, exp.Literal) or (isinstance(node, exp.Var) and node.name.startswith("@")):
        return storage(node.name)
    return node if isinstance(node, exp.Table) else None


def scope_of(tree: exp.Expr, context: Context, outer: Scope | None) -> QueryScope:
    """Return a new scope that has the statement's CTEs, and no FROM items yet."""
    scope = QueryScope(context, outer)
    scope.add_ctes(tree.args.get("with_"))
    return scope


def scope_at(node: exp.Expr, context: Context) -> Scope:
    """Build the scope of an expression from the queries around it, with their tables and WHERE clauses."""
    around = []
    while node.parent:
        node = node.parent
        if isinstance(node, exp.Query | exp.DML):
            around.append(node)
    scope = None
    for query in reversed(around):
        scope = scope_of(query, context, scope)
        if isinstance(query, exp.Update | exp.Delete | exp.Merge):
            scope.add_from(query.this)
        if source := query.args.get("from_") or (isinstance(query, exp.Merge) and query.args["using"]):
            scope.add_from(source)
        for join in query.args.get("joins") or ():
            scope.add_join(join)
        scope.condition(query.args.get("where"), "WHERE")
    return scope or QueryScope(context)
