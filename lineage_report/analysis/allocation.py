"""Passes the cost of building each table down the graph, to the tables that people use.

Each table splits its cost, plus what was passed to it, evenly among the tables that it feeds, and itself if
it is a use. A cycle acts as one table, and the part that it keeps is shared evenly by its uses.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from lineage_report.analysis.graph import Graph


class Splits(NamedTuple):
    """How each table splits its cost. It is decided on the whole graph, so it holds for any selection."""

    # For each table, the number of equal parts into which it, or its cycle, splits its cost.
    ways: list[int]
    # For each table, the number of tables that share the part that it keeps: 0 if it is not a use, and more
    # than 1 only in a cycle.
    keepers: list[int]
    cycles: list[list[int]]

    def among(self, nodes: Sequence[int]) -> "Splits":
        """Return the splits of only these nodes, which must be in order. They are numbered from 0 again."""
        number = {node: index for index, node in enumerate(nodes)}
        cycles = ([number[node] for node in cycle if node in number] for cycle in self.cycles)
        return Splits(
            [self.ways[node] for node in nodes],
            [self.keepers[node] for node in nodes],
            sorted(cycle for cycle in cycles if len(cycle) > 1),
        )

    def graph(self, edges: Iterable[tuple[int, int]]) -> Graph:
        """Return a graph of the edges in which each cycle is whole, even if some members are left out."""
        rings = (edge for cycle in self.cycles for edge in pairwise([*cycle, cycle[0]]))
        return Graph(len(self.ways), [*edges, *rings])


def find_splits(graph: Graph, read: Iterable[int]) -> Splits:
    """Decide how each table splits its cost. A use is a table that is read, or has nothing downstream."""
    fed = [len(set(children)) for children in graph.condensed.children]
    keepers = [0 if fed[component] else 1 for component in graph.component_of]
    for node in read:
        keepers[node] = 1
    ways = [fed[component] + keeps for component, keeps in zip(graph.component_of, keepers, strict=True)]
    cycles = sorted(sorted(members) for members in graph.components if len(members) > 1)
    for cycle in cycles:
        uses = sum(keepers[node] for node in cycle)
        for node in cycle:
            ways[node] = fed[graph.component_of[node]] + (uses > 0)
            keepers[node] *= uses
    return Splits(ways, keepers, cycles)


def allocate(graph: Graph, splits: Splits, costs: Sequence[float]) -> list[float]:
    """Return how much of the `costs` each table keeps, once they have all been passed down."""
    ways, keepers, _ = splits
    # What each component has received. Components come upstream first, so it is complete when it is needed.
    received = [0.0] * graph.condensed.count
    for component, cost in zip(graph.component_of, costs, strict=True):
        received[component] += cost
    kept = [0.0] * graph.count
    for members, children, total in zip(graph.components, graph.condensed.children, received, strict=True):
        if not total:
            continue
        part = total / ways[members[0]]
        for child in set(children):
            received[child] += part
        for node in members:
            if keepers[node]:
                kept[node] = part / keepers[node]
    return kept
