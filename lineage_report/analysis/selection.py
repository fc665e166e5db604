"""`--select` and `--exclude`: which tables a report keeps."""

import re
from collections.abc import Sequence
from fnmatch import translate

from lineage_report.analysis.graph import Graph, distances
from lineage_report.errors import LineageError, UsageError

_SELECTOR = re.compile(
    r"(?:(?P<at>@)|(?P<up>\d{0,9})\+)?(?P<glob>[^+@](?:.*?[^+])??)(?:\+(?P<down>\d{0,9}))?", re.DOTALL
)


def select_tables(
    names: Sequence[str],
    graph: Graph,
    select: Sequence[str],
    exclude: Sequence[str],
    *,
    must_match: bool = True,
) -> set[int]:
    kept = set() if select else set(range(len(names)))
    for selector in _split(select):
        matches = _chosen(names, graph, selector)
        if must_match and names and not matches:
            raise LineageError(
                f"--select '{selector}' matches no table. Names look like {names[len(names) // 2]}, "
                "and * stands for any text."
            )
        kept |= matches
    for selector in _split(exclude):
        kept -= _chosen(names, graph, selector)
    return kept


def matching(names: Sequence[str], expression: str, parts: int) -> set[int]:
    """The tables whose full name fits a regular expression or, if there are none, whose last parts do."""
    fits = re.compile(expression, re.IGNORECASE).fullmatch
    return {index for index, name in enumerate(names) if fits(name)} or {
        index for index, name in enumerate(names) if fits(".".join(name.split(".")[-parts:]))
    }


def _split(selectors: Sequence[str]) -> list[str]:
    return [part.strip() for selector in selectors for part in selector.split(",") if part.strip()]


def _chosen(names: Sequence[str], graph: Graph, selector: str) -> set[int]:
    parsed = _SELECTOR.fullmatch(selector)
    if not parsed:
        raise UsageError(
            f"Cannot read the selector '{selector}'. Write it as orders, +orders, orders+2 or @orders."
        )
    glob = parsed["glob"]
    matches = matching(names, f"{translate(glob)}|{re.escape(glob)}", glob.count(".") + 1)
    # As in dbt, spaces separate selectors, unless they are part of a name.
    if not matches and len(words := selector.split()) > 1:
        return set().union(*(_chosen(names, graph, word) for word in words))
    chosen = set(matches)
    if parsed["at"]:
        chosen.update(distances(graph.parents, distances(graph.children, matches)))
    for depth, neighbours in ((parsed["up"], graph.parents), (parsed["down"], graph.children)):
        if depth is not None:
            chosen.update(distances(neighbours, matches, int(depth) if depth else None))
    return chosen
