"""Analyzes a file that creates a table before the files that use it, so that most are analyzed only once.

The order comes from a quick search of the text, and only saves time. A script that ran too early is found by
its catalog lookups, and is analyzed again.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lineage_report.sql.catalog import Catalog, CatalogUpdates, NameIndex
from lineage_report.sql.parallel import Pool
from lineage_report.sql.result import Script
from lineage_report.sql.runner import Runner
from lineage_report.sql.session.recorder import Outcome

# Each batch takes a catalog of its own, so the scripts of a longer chain share the last one.
_MAX_BATCHES = 200
# A name without a schema may match a table in each of thousands.
_MAX_MATCHES = 10

_NAME = r"\s+(?:if\s+not\s+exists\s+)?([\w.${}-]+)"
_CREATED = re.compile(rf"create\s+(?:(?!temp)\w+\s+){{0,4}}?(?:table|view){_NAME}")
_USED = re.compile(rf"(?:from|join|into|table|using|update|like){_NAME}")
_AS_QUERY = re.compile(r" as\s*\(")
_QUOTES = re.compile(r'["`\[\]]')

# A script's index, or the name of a table.
_Node = int | str


class _Batch(NamedTuple):
    """Scripts that can be analyzed at the same time, and the scripts that create the tables they use."""

    scripts: list[int]
    upstream: set[int]


def run_in_order(
    scripts: Mapping[int, Script], runner: Runner | Pool, catalog: Catalog
) -> Iterator[tuple[int, Outcome]]:
    """Analyze each script once. A file's catalog also has what the files before it said about its tables."""
    # Logged statements are many, and few of them read what another one creates.
    if logged := [index for index, script in scripts.items() if not script.is_file]:
        yield from runner.run(logged, catalog)
    updates: dict[int, CatalogUpdates] = {}
    for batch in _in_batches({index: script.text for index, script in scripts.items() if script.is_file}):
        upstream = {index: updates[index] for index in batch.upstream if index in updates}
        for index, outcome in runner.run(batch.scripts, Catalog(catalog.given, catalog.updates | upstream)):
            updates[index] = outcome.updates
            yield index, outcome


def _in_batches(texts: Mapping[int, str]) -> Iterator[_Batch]:
    """Sort scripts, given by their indexes, into batches.

    >>> list(_in_batches({0: "CREATE VIEW b AS SELECT * FROM s.a", 1: "CREATE TABLE a (x INT)"}))
    [_Batch(scripts=[1], upstream=set()), _Batch(scripts=[0], upstream={1})]
    """
    creators, uses = _tables_of(texts)
    depths = _depths(dict([*uses.items(), *creators.items()]))
    batches = defaultdict(list)
    for index in texts:
        # A path alternates between scripts and tables.
        batches[min(depths[index] // 2, _MAX_BATCHES - 1)].append(index)
    for _, scripts in sorted(batches.items()):
        tables = {table for index in scripts for table in uses[index]}
        yield _Batch(scripts, {index for table in tables for index in creators[table]})


def _tables_of(texts: Mapping[int, str]) -> tuple[dict[str, list[int]], dict[int, list[str]]]:
    """Return the scripts that create each table, and the tables of other scripts that each script uses."""
    creators = defaultdict(list)
    names = {}
    for index, text in texts.items():
        plain = _QUOTES.sub("", text.lower())
        own = set(_CREATED.findall(plain))
        for table in own:
            creators[table].append(index)
        # A CTE often has the name of a table.
        ctes = {word for before in _AS_QUERY.split(plain)[:-1] for word in before.rsplit(maxsplit=1)[-1:]}
        names[index] = sorted(set(_USED.findall(plain)) - own - ctes)
    tables = NameIndex(creators)
    uses = {
        index: [table for name in used for table in tables.matches(name)[:_MAX_MATCHES]]
        for index, used in names.items()
    }
    return creators, uses


def _depths(graph: Mapping[_Node, Sequence[_Node]]) -> dict[_Node, int]:
    """Return the length of the longest path from each node, leaving out any edge that closes a cycle."""
    depths: dict[_Node, int] = {}
    seen = set()
    pending = list(graph)
    while pending:
        node = pending[-1]
        if node in seen:
            depths.setdefault(pending.pop(), max((depths.get(one, -1) + 1 for one in graph[node]), default=0))
        else:
            seen.add(node)
            pending += [one for one in graph[node] if one not in seen]
    return depths
