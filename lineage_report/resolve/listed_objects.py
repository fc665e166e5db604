"""Joins what a warehouse lists for a statement with what its SQL says. The list is the authority."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from lineage_report.jobs.steps import check_edge_count

# (upstream, table)
Edge = tuple[str, str]


class ListedColumnEdge(NamedTuple):
    upstream: str
    upstream_column: str
    table: str
    column: str


class ListedObjects(NamedTuple):
    """The objects that a warehouse lists for one run. An empty set means that it does not say."""

    # The tables and views that the statement itself reads.
    reads: frozenset[str] = frozenset()
    # The tables that were scanned, which include those behind views.
    scanned: frozenset[str] = frozenset()
    writes: frozenset[str] = frozenset()
    # Those of `reads` and `writes` that are views.
    views: frozenset[str] = frozenset()
    column_edges: tuple[ListedColumnEdge, ...] = ()
    # Why the list is incomplete, if it is. It then adds to what the SQL says, and removes nothing.
    gap: str | None = None

    @property
    def names(self) -> frozenset[str]:
        return self.reads | self.scanned | self.writes

    @property
    def names_in_sql(self) -> frozenset[str]:
        """The names that a short name in the SQL may stand for."""
        return (self.reads or self.scanned) | self.writes

    def renamed(self, rename: Callable[[str], str | None]) -> "ListedObjects":
        """Return the list with each name replaced, and without those for which `rename` gives None."""
        reads, scanned, writes, views = (frozenset(filter(None, map(rename, names))) for names in self[:4])
        edges = tuple(
            edge._replace(upstream=upstream, table=table)
            for edge in self.column_edges
            if (upstream := rename(edge.upstream)) and (table := rename(edge.table))
        )
        return ListedObjects(reads, scanned, writes, views, edges, self.gap)


@dataclass
class TablesOfRun:
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    edges: set[Edge] = field(default_factory=set)
    # The edges from the tables behind a view to that view.
    view_edges: set[Edge] = field(default_factory=set)


def is_storage(name: str) -> bool:
    return name.startswith("@") or "://" in name


def every_edge(upstreams: Collection[str], tables: Collection[str]) -> set[Edge]:
    """Return an edge from each of a job's inputs to each of its outputs."""
    check_edge_count(len(upstreams) * len(tables), f"the job that writes {min(tables, default='')}")
    return set(product(upstreams, tables))


def join_with_list(
    sql: TablesOfRun,
    listed: ListedObjects,
    *,
    behind: Callable[[Collection[str]], set[str]],
    tables: Collection[str],
    reads_temporary_tables: bool,
) -> TablesOfRun:
    """Return a run's tables and edges, from those of its SQL and those that the warehouse lists.

    `behind` gives the tables that some views are known to be built on, and `tables` has the names that are
    known not to be views.
    """
    # What fed a temporary table is listed for the statement that filled it, and not for this one.
    reads = _confirmed(sql.reads, listed.reads, keeps_all=reads_temporary_tables or bool(listed.gap))
    writes = _confirmed(sql.writes, listed.writes, keeps_all=bool(listed.gap))
    if listed.scanned:
        # A name that is still short is a view in a default schema that the warehouse does not record.
        reads = {name for name in reads if name.count(".") > 1 or is_storage(name)}
    found = TablesOfRun(reads, writes)
    hidden = listed.scanned - reads - writes - behind(reads)
    views = [name for name in reads - listed.scanned if name not in tables and not is_storage(name)]
    if hidden and len(views) == 1 and not (reads_temporary_tables or listed.gap):
        found.view_edges = {(name, views[0]) for name in hidden}
    else:
        # With several views, it is unknown which of them a table is behind. It still feeds the job.
        reads |= hidden
    unconfirmed = sql.reads - reads
    found.edges = {edge for edge in sql.edges if edge[0] not in unconfirmed and edge[1] in writes}
    found.edges |= every_edge(reads - writes - sql.reads, writes)
    found.edges |= every_edge((reads - writes) & sql.reads, writes - sql.writes)
    return found


def _confirmed(in_sql: set[str], listed: frozenset[str], *, keeps_all: bool) -> set[str]:
    """Return one side of a run's tables: the listed ones, or those of its SQL if none is listed."""
    if storage := set(filter(is_storage, in_sql)):
        # The list spells a stage or a path in its own way, which would make a second object of it.
        listed = frozenset(name for name in listed if not is_storage(name))
    return in_sql | listed if keeps_all or not listed else storage | listed
