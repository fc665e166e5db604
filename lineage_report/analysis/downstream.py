"""What lies downstream of many nodes at once. A walk from each would take quadratic time on a long chain."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

from lineage_report.analysis.cumulative import cumulative_costs
from lineage_report.analysis.graph import Graph, distances

NEAREST = 50


def downstream_of(
    graph: Graph, starts: Iterable[int], labels: Sequence[str | None]
) -> dict[int, dict[str, object]]:
    """For each start, how many labelled nodes it reaches, itself included, and the nearest of them."""
    starts = set(starts)
    reached = sorted(distances(graph.children, starts))
    place = {node: index for index, node in enumerate(reached)}
    # With the edges turned round, a node's ancestors are what lies downstream of it.
    turned = Graph(
        len(reached), ((place[child], place[node]) for node in reached for child in graph.children[node])
    )
    counted = [labels[node] is not None for node in reached]
    counts = cumulative_costs(turned, [float(flag) for flag in counted])
    nearest = _nearest_ancestors(turned, counted)
    return {
        start: {
            "downstream_count": round(counts[place[start]]),
            "downstream": [labels[reached[node]] for node in nearest[place[start]]],
        }
        for start in starts
    }


def _nearest_ancestors(graph: Graph, counted: Sequence[bool]) -> list[dict[int, None]]:
    """All counted nodes spread one edge a round. A node takes, and passes on, only the first that arrive."""
    nearest: list[dict[int, None]] = [{node: None} if flag else {} for node, flag in enumerate(counted)]
    fresh = {node: [node] for node, flag in enumerate(counted) if flag}
    while fresh:
        arriving: dict[int, set[int]] = defaultdict(set)
        for node, found in fresh.items():
            for child in graph.children[node]:
                if len(nearest[child]) < NEAREST:
                    arriving[child].update(found)
        fresh = {}
        for node, offered in arriving.items():
            held = nearest[node]
            if taken := list(islice(sorted(offered.difference(held)), NEAREST - len(held))):
                held.update(dict.fromkeys(taken))
                fresh[node] = taken
    return nearest
