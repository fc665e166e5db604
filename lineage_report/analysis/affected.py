"""Finds what lies downstream of changed tables and columns, by column where that is known."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from lineage_report.analysis.definitions import ColumnKey, name_key
from lineage_report.analysis.downstream import downstream_of
from lineage_report.analysis.graph import Graph, distances
from lineage_report.analysis.production import Production
from lineage_report.analysis.snapshot import Snapshot
from lineage_report.wording import column_label

Edge = tuple[ColumnKey, ColumnKey]


class Affected:
    """One graph of the columns of the new side and of production. An empty column is the whole table.

    `names` has the name to show for each table. The others are passed through, and never named.
    """

    def __init__(
        self,
        starts: Collection[ColumnKey],
        removed: Collection[ColumnKey],
        sides: tuple[Snapshot, Snapshot],
        production: Production | None,
        names: Mapping[str, str],
    ) -> None:
        old, new = sides
        edges = set(_edges(new, name_key, starts))
        gone = {table for table, column in removed if not column}
        if removed:
            found = _edges(old, name_key, starts)
            edges.update(edge for edge in found if edge[0] in removed or edge[0][0] in gone)
        if production:
            found = _edges(production.snapshot, production.key, starts)
            edges.update(edge for edge in found if edge[1][0] not in production.inside)
        self._nodes = sorted({*starts, *(end for edge in edges for end in edge)})
        self._index = {node: index for index, node in enumerate(self._nodes)}
        self._graph = Graph(len(self._nodes), sorted((self._index[a], self._index[b]) for a, b in edges))
        self._starts = [self._index[start] for start in starts]
        self._names, self._production = names, production
        self._reads = production.reads if production else new.definitions.reads
        self._costs = (
            production.costs
            if production
            else dict(zip(map(name_key, new.names), new.own_costs, strict=True))
        )
        self._labels = [
            column_label(names[table], column)
            if table in names and column != "*" and table not in gone and (table, column) not in removed
            else None
            for table, column in self._nodes
        ]
        self._each = downstream_of(self._graph, self._starts, self._labels)

    def of(self, start: ColumnKey) -> dict[str, Any]:
        """Return the count of what lies downstream of one change, and the nearest names."""
        found: dict[str, Any] = self._each[self._index[start]]
        own = self._labels[self._index[start]]
        return {
            "downstream_count": found["downstream_count"] - (own is not None),
            "downstream": [label for label in found["downstream"] if label != own],
        }

    def tables(self) -> list[dict[str, Any]]:
        """List each table downstream of any change, most-read first. No columns means all of its rows."""
        children = self._graph.children
        columns: dict[str, list[str]] = defaultdict(list)
        for node in distances(children, {child for start in self._starts for child in children[start]}):
            if self._labels[node]:
                table, column = self._nodes[node]
                columns[table].append(column)
        return [
            {
                "table": self._names[table],
                "columns": [] if "" in columns[table] else sorted(columns[table]),
                "reads": self._reads.get(table),
                "cost": self._costs.get(table),
                "outside": bool(self._production and table not in self._production.inside),
            }
            for table in sorted(columns, key=lambda table: -self._reads.get(table, 0))
        ]


def _edges(side: Snapshot, key: Callable[[str], str], starts: Collection[ColumnKey]) -> Iterator[Edge]:
    """Yield a side's column edges, and an edge between the rows of the two tables of each table edge.

    Where a reader's columns are not fully known, each column reaches it through the node `*` of its table.
    """
    columns = [(key(table), column.lower()) for table, column in side.columns]
    yield from ((columns[a], columns[b]) for a, b, _ in side.column_edges)
    known = {(columns[a][0], columns[b][0]) for a, b, _ in side.column_edges}
    with_gaps = {key(table) for gap in side.gaps for table in gap.written}
    opaque = set()
    for a, b in side.edges:
        upstream, table = key(side.names[a]), key(side.names[b])
        yield (upstream, ""), (table, "")
        if (upstream, table) not in known or table in with_gaps:
            opaque.add(upstream)
            yield (upstream, "*"), (table, "")
    yield from ((each, (each[0], "*")) for each in (*columns, *starts) if each[1] and each[0] in opaque)
