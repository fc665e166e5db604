"""What production knows about the tables of a change: who reads them, how often, and what they cost."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from lineage_report.analysis.breakages import Finding, uses_among
from lineage_report.analysis.definitions import ColumnKey, Reference, file_name, name_key
from lineage_report.analysis.snapshot import Snapshot


class Production:
    """The source given to --with, under the names that the compared sides give to its tables."""

    def __init__(self, snapshot: Snapshot, old: Snapshot, new: Snapshot) -> None:
        self.snapshot = snapshot
        compared = {name_key(name) for name in (*old.names, *new.names)}
        self._keys, self.ambiguous = _match([name_key(name) for name in snapshot.names], compared)
        self.shares_tables = not compared.isdisjoint(map(self.key, snapshot.names))
        self.reads = {self._renamed(table): count for table, count in snapshot.definitions.reads.items()}
        self.costs = dict(zip(map(self.key, snapshot.names), snapshot.own_costs, strict=True))
        # Production still runs the old code. What the repository defines is judged by the new code instead.
        self.inside = old.definitions.tables | new.definitions.tables
        self._files = {file_name(each.source) for each in old.definitions.references if each.source}

    def key(self, name: str) -> str:
        return self._renamed(name_key(name))

    def _renamed(self, key: str) -> str:
        return self._keys.get(key, key)

    def outside_uses(self, tables: Collection[str], columns: Collection[ColumnKey]) -> Iterator[Finding]:
        """Yield the uses of the removed `tables` and `columns` from outside the repository."""
        references = [
            each._replace(table=self._renamed(each.table), reader=each.reader and self._renamed(each.reader))
            for each in self.snapshot.definitions.references
        ]
        outside = [
            each
            for each in references
            if each.reader not in self.inside and file_name(each.source) not in self._files
        ]
        yield from uses_among(outside, tables, columns)
        with_known_queries = {each.table for each in outside if each.kind == "read" and not each.reader}
        for table, column in sorted([*((table, "") for table in tables), *columns]):
            if self.reads.get(table) and table not in with_known_queries:
                queries = Reference(table, "", "read", None, None, None, None)
                if column:
                    reason = "Queries read the table, and their columns are not known"
                else:
                    reason = "The table was removed, and queries still read it"
                yield Finding((table, column), queries, reason, is_certain=not column)


def _match(theirs: list[str], ours: set[str]) -> tuple[dict[str, str], set[str]]:
    """Match names of which one has more parts, such as `prod.sales.orders` and `sales.orders`.

    Returns our name for each of theirs, and those of ours that several of theirs match.
    """
    unmatched: dict[str, list[str]] = defaultdict(list)
    for name in set(theirs) - ours:
        unmatched[name.rpartition(".")[2]].append(name)
    matches: dict[str, list[str]] = defaultdict(list)
    ambiguous = set()
    for name in ours.difference(theirs):
        others = unmatched.get(name.rpartition(".")[2], ())
        found = [other for other in others if other.endswith(f".{name}") or name.endswith(f".{other}")]
        if len(found) == 1:
            matches[found[0]].append(name)
        elif found:
            ambiguous.add(name)
    ambiguous.update(name for names in matches.values() if len(names) > 1 for name in names)
    return {other: names[0] for other, names in matches.items() if len(names) == 1}, ambiguous
