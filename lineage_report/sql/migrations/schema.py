"""Follows tables and columns through renames and drops, so that old statements can be given today's names."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lineage_report.sql.result import ROWS, ColumnEdge, Statement, distinct


class Link(NamedTuple):
    """The upstream end of a column edge."""

    column: "Column"
    kind: Literal["direct", "indirect"]
    expression: str


@dataclass(eq=False, slots=True)
class Column:
    table: "Table"
    name: str
    is_dropped: bool = False
    sources: list[Link] = field(default_factory=list)
    # The views that use it, each with its `version` at that time.
    views: list[tuple["Table", int]] = field(default_factory=list)

    @property
    def exists(self) -> bool:
        return not (self.is_dropped or self.table.is_dropped)


@dataclass(eq=False, slots=True)
class Table:
    """One table or view, which stays the same object when it is renamed."""

    name: str
    is_dropped: bool = False
    is_view: bool = False
    # How often the migrations have defined it. What was written to an earlier version is gone.
    version: int = 0
    columns: dict[str, Column] = field(default_factory=dict)
    sources: dict["Table", None] = field(default_factory=dict)
    views: list[tuple["Table", int]] = field(default_factory=list)
    # Its partitions and the tables that inherit from it. They share its columns, and are dropped with it.
    children: dict["Table", None] = field(default_factory=dict)
    # The statements that move its rows to another table.
    statements: list["Applied"] = field(default_factory=list)

    def column(self, name: str) -> Column:
        if name not in self.columns:
            self.columns[name] = Column(self, name)
        return self.columns[name]


class Applied(NamedTuple):
    """A statement, with the tables and columns that its names stood for when it ran."""

    statement: Statement
    tables: dict[str, Table]
    columns: dict[tuple[str, str], Column]
    versions: dict[str, int]
    # True if the database looks the statement's names up again on each use, as it does for a routine's.
    binds_late: bool


class Schema:
    def __init__(self) -> None:
        self.tables: dict[str, Table] = {}
        self._links: dict[Column, list[Link]] = {}
        self._sources: dict[Table, list[Table]] = {}

    def table(self, name: str) -> Table:
        if name not in self.tables:
            self.tables[name] = Table(name)
        return self.tables[name]

    def define(self, name: str, columns: set[str], is_view: bool) -> None:
        table = self.table(name)
        for column in table.columns.values():
            column.sources = []
        for gone in table.columns.keys() - columns - {ROWS} if table.version and "*" not in columns else ():
            table.columns.pop(gone).is_dropped = True
        table.version, table.is_view, table.sources = table.version + 1, is_view, {}

    def rename(self, old: str, new: str) -> None:
        table = self.table(old)
        del self.tables[old]
        self.drop([new], cascade=False)
        table.name, self.tables[new] = new, table

    def drop(self, names: list[str], cascade: bool) -> list[str]:
        """Drop tables, and with `cascade` the views on them. Returns the names of all of these."""
        names = list(names)
        for name in names:
            if table := self.tables.pop(name, None):
                table.is_dropped = True
                names += _current(table.views) if cascade else []
                names += [child.name for child in table.children if not child.is_dropped]
        return names

    def descendants(self, name: str) -> list[tuple[str, str]]:
        """Return each partition or child table below a table, with its parent. Parents come first."""
        reached, seen, pairs = [self.table(name)], {self.table(name)}, []
        for table in reached:
            for child in table.children:
                if not child.is_dropped and child not in seen:
                    seen.add(child)
                    reached.append(child)
                    pairs.append((child.name, table.name))
        return pairs

    def attach(self, child: str, parent: str) -> None:
        self.table(parent).children[self.table(child)] = None

    def detach(self, child: str, parent: str) -> None:
        """Make a partition or a child table independent. Its rows no longer appear in the parent."""
        source, table = self.table(child), self.table(parent)
        if source not in table.children:
            return
        del table.children[source]
        table.sources.pop(source, None)
        for column in table.columns.values():
            column.sources = [link for link in column.sources if link.column.table is not source]
        for applied in source.statements:
            names = {one: name for name, one in applied.tables.items()}
            ends, statement = (names[source], names.get(table)), applied.statement
            statement.table_edges -= {ends}
            statement.column_edges = [
                one for one in statement.column_edges if (one.upstream, one.table) != ends
            ]

    def change_column(self, name: str, old: str, new: str) -> list[str]:
        """Rename a column, or drop it if `new` is empty. Returns the views that used a dropped column."""
        table = self.table(name)
        column = table.column(old)
        del table.columns[old]
        if new:
            column.name, table.columns[new] = new, column
            return []
        column.is_dropped = True
        return _current(column.views)

    def record(self, statement: Statement, binds_late: bool) -> Applied:
        edges = statement.column_edges
        used = statement.uses.union((edge.upstream, edge.upstream_column) for edge in edges)
        keys = used.union((edge.table, edge.column) for edge in edges)
        names = statement.reads.union(statement.writes, *statement.table_edges, (name for name, _ in keys))
        tables = {name: self.table(name) for name in names}
        columns = {key: tables[key[0]].column(key[1]) for key in keys}
        for upstream, name in statement.table_edges:
            tables[name].sources[tables[upstream]] = None
        for edge in edges:
            link = Link(columns[edge.upstream, edge.upstream_column], edge.kind, edge.expression)
            columns[edge.table, edge.column].sources.append(link)
        for view in (tables[name] for name in statement.writes if tables[name].is_view):
            for name in statement.reads:
                tables[name].views.append((view, view.version))
            for key in used:
                columns[key].views.append((view, view.version))
        versions = {name: tables[name].version for name in statement.writes}
        applied = Applied(statement, tables, columns, versions, binds_late)
        for upstream, _ in () if binds_late else statement.table_edges:
            tables[upstream].statements.append(applied)
        return applied

    def update(self, applied: Applied) -> None:
        """Rewrite a statement's lineage with the final names, and without what no longer exists.

        Data that came through a dropped table or column now comes from whatever filled that.
        """
        statement, tables, columns = applied.statement, dict(applied.tables), dict(applied.columns)
        for name, table in applied.tables.items():
            is_own_view = statement.defines_view and name in statement.writes and not statement.routine
            may_rebind = applied.binds_late or (statement.defines_view and table.is_dropped)
            if may_rebind and not is_own_view:
                tables[name] = self.tables.get(name, table)
        for (name, spelled), column in applied.columns.items():
            if tables[name] is not column.table or (applied.binds_late and column.is_dropped):
                columns[name, spelled] = tables[name].columns.get(spelled) or _unless_dropped(
                    column, tables[name]
                )
        written = {
            name
            for name, version in applied.versions.items()
            if not tables[name].is_dropped and (statement.routine or tables[name].version == version)
        }
        if statement.writes and not written:
            clear(statement)
            return
        edges = [
            (link, columns[edge.table, edge.column], edge.inferred)
            for edge in statement.column_edges
            if edge.table in written and columns[edge.table, edge.column].exists
            for link in self._existing_links(
                Link(columns[edge.upstream, edge.upstream_column], edge.kind, edge.expression)
            )
        ]
        pairs = [(tables[a], tables[b]) for a, b in sorted(statement.table_edges) if b in written]
        for upstream, table in pairs:
            if upstream.is_dropped:
                rows = self._existing_links(Link(upstream.column(ROWS), "indirect", ""))
                edges += [(link, table.column(ROWS), False) for link in rows]
        statement.column_edges = distinct(
            [
                ColumnEdge(
                    source.table.name, source.name, column.table.name, column.name, kind, text, inferred
                )
                for (source, kind, text), column, inferred in edges
                if source is not column
            ]
        )
        found = {(one.name, table.name) for upstream, table in pairs for one in self._existing(upstream)}
        found.update((edge.upstream, edge.table) for edge in statement.column_edges)
        statement.table_edges = {(upstream, name) for upstream, name in found if upstream != name}
        statement.reads = {tables[name].name for name in statement.reads if not tables[name].is_dropped}
        statement.writes = {tables[name].name for name in written}
        used = (columns[key] for key in statement.uses)
        statement.uses = {(column.table.name, column.name) for column in used if column.exists}

    def _existing(self, table: Table) -> list[Table]:
        """Return the table, or if it is dropped, the nearest existing tables that filled it."""
        if table not in self._sources:
            reached, seen = [table], {table}
            for one in reached:
                new = [source for source in one.sources if source not in seen] if one.is_dropped else []
                seen.update(new)
                reached += new
            self._sources[table] = [one for one in reached if not one.is_dropped]
        return self._sources[table]

    def _existing_links(self, link: Link) -> Iterator[Link]:
        """Yield the link, or if its column is dropped, links to the nearest existing columns that fed it."""
        if link.column.exists:
            yield link
            return
        if link.column not in self._links:
            reached = [Link(link.column, "direct", "")]
            seen = {(link.column, "direct")}
            for one in reached:
                for source in () if one.column.exists else one.column.sources:
                    joined = _joined(source, one)
                    if (joined.column, joined.kind) not in seen:
                        seen.add((joined.column, joined.kind))
                        reached.append(joined)
            self._links[link.column] = [one for one in reached if one.column.exists]
        for source in self._links[link.column]:
            yield _joined(source, link)


def clear(statement: Statement) -> None:
    """Remove all of a statement's lineage, because what it made is gone."""
    statement.reads, statement.writes, statement.uses = set(), set(), set()
    statement.table_edges, statement.column_edges, statement.gaps = set(), [], []


def _unless_dropped(column: Column, table: Table) -> Column:
    """Return the column of the same name in a table that has replaced the column's own."""
    return column if column.is_dropped else table.column(column.name)


def _joined(first: Link, second: Link) -> Link:
    if first.kind == "indirect" and second.kind == "direct":
        return first
    return Link(first.column, second.kind, second.expression or first.expression)


def _current(views: list[tuple[Table, int]]) -> list[str]:
    return [view.name for view, version in views if view.version == version and not view.is_dropped]
