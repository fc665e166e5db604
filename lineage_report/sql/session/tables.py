"""Tracks the columns of persistent tables during one script.

The script's own definitions take priority over the catalog.
"""

from bisect import insort
from functools import lru_cache
from itertools import islice

from lineage_report.sql.catalog import (
    Alteration,
    Catalog,
    Definition,
    Entry,
    UnexpandedStar,
    wildcard_matches,
)
from lineage_report.sql.names import Names
from lineage_report.sql.query import STAR, Field, Origin, Relation
from lineage_report.sql.session.observations import TableObservations
from lineage_report.sql.session.recorder import Outcome
from lineage_report.sql.statements import Layout, Write


class Tables:
    def __init__(self, catalog: Catalog, outcome: Outcome, names: Names, text: str) -> None:
        self._catalog, self._outcome, self._names, self._text = catalog, outcome, names, text
        self._updates = outcome.updates
        self._entries: dict[str, Entry] = {}
        self.tracks_observed_columns = True
        self._incomplete: dict[str, tuple[Entry, Relation]] = {}
        # The tables that were read while their columns were not all known.
        self._read_incomplete: set[str] = set()
        # The tables that the script defines: sorted, and with their positions. Only wildcards need these.
        self._sorted: list[str] = []
        self._positions: dict[str, int] = {}

    def share_entries(self, entries: dict[str, Entry]) -> None:
        """Start from the tables that an earlier script left in `entries`, and keep them up to date there."""
        self._entries = entries

    def entry(self, name: str) -> Entry:
        if (entry := self._entries.get(name)) is None:
            entry = self._outcome.table_lookups[name] = self._catalog.table(name)
            if entry.is_given and entry.layout and not "".join(entry.layout.columns).islower():
                entry = entry._replace(layout=entry.layout.respelled(self._spelled))
            self._entries[name] = entry
        return entry

    def relation(self, name: str) -> Relation:
        entry = self.entry(name)
        if entry.layout or not self.tracks_observed_columns:
            return _relation(name, entry)
        known = self._incomplete.get(name)
        if known is None or known[0] is not entry:
            rest, *listed = _relation(name, entry).fields
            rest = Field(STAR, rest.direct, excluded=rest.excluded, observed=self.observations(name))
            self._read_incomplete.add(name)
            known = self._incomplete[name] = entry, Relation([rest, *listed], {}, {name})
        return known[1]

    def defined_matches(self, wildcard: str) -> list[str]:
        """Return the tables that the script has defined so far and that a wildcard matches, in that order."""
        defined = self._updates.definitions
        for name in reversed([*islice(reversed(defined), len(defined) - len(self._sorted))]):
            self._positions[name] = len(self._sorted)
            insort(self._sorted, name)
        return sorted(wildcard_matches(wildcard, self._sorted), key=self._positions.__getitem__)

    def forget_relations(self) -> None:
        """Free the relations of the tables read so far. They are built again when they are needed."""
        self._incomplete.clear()

    def observations(self, name: str) -> TableObservations:
        return TableObservations(name, self._catalog, self._outcome)

    def apply_write(self, name: str, write: Write) -> None:
        """Record what a write shows about the table's columns, for later statements and for the catalog."""
        fields = write.relation.fields
        named = dict.fromkeys(one.name for one in fields if one.name and not one.is_star)
        self._outcome.columns.setdefault(name, {}).update(named)
        last = name.rpartition(".")[2]
        for other in write.relation.tables:
            if other != name and other.rpartition(".")[2] == last:
                self._updates.distinct.add(frozenset((name, other)))
        if write.mode == "define":
            self._define(name, write, tuple(named))
        elif (entry := self.entry(name)).layout is None:
            if not write.inferred:
                self._updates.written.setdefault(name, {}).update(named)
            new = named.keys() - entry.known_columns
            inferred = entry.inferred | new if write.inferred else entry.inferred.difference(named)
            if new or inferred != entry.inferred:
                self._entries[name] = Entry(
                    known_columns=tuple(dict.fromkeys([*entry.known_columns, *named])), inferred=inferred
                )

    def define_type(self, name: str, fields: tuple[str, ...]) -> None:
        self._entries[name] = Entry(Layout(fields))
        self._updates.definitions[name] = Definition(fields)

    def alter(self, name: str, alteration: Alteration) -> None:
        entry = self.entry(name)
        if alteration.old or alteration.replacement:
            self.observations(name).mark_unstable()
        if entry.layout:
            columns = alteration.applied(entry.layout.columns, entry.layout.partitions)
            self._entries[name] = entry._replace(layout=entry.layout._replace(columns=columns))
        elif alteration.replacement:
            self._entries[name] = Entry(Layout(alteration.replacement))
        else:
            self._entries[name] = Entry(
                known_columns=alteration.applied(entry.known_columns),
                inferred=entry.inferred - {alteration.new},
            )
        self._updates.alterations.setdefault(name, []).append(alteration)

    def _define(self, name: str, write: Write, named: tuple[str, ...]) -> None:
        fields = write.relation.fields
        is_complete = all(one.name and not one.is_star for one in fields)
        is_temporary = write.temporary == "global"
        if name in self._updates.definitions or name in self._read_incomplete:
            self.observations(name).mark_unstable()
        if is_complete:
            self._entries[name] = Entry(
                Layout(named, write.generated, write.partitions), is_temporary=is_temporary
            )
        else:
            self._entries[name] = Entry(known_columns=named)
        # A table rebuilt from itself is recorded as added columns. As a definition, it would refer to itself
        # and grow with each pass.
        if name in write.relation.tables and name not in self._updates.definitions:
            self._updates.alterations.setdefault(name, []).extend(Alteration("", column) for column in named)
            return
        columns = named if is_complete else tuple(_column(one) for one in fields)
        self._updates.definitions[name] = Definition(
            columns, write.generated, write.is_view, is_temporary, write.partitions
        )
        self._updates.alterations.pop(name, None)

    def _spelled(self, column: str) -> str:
        """Return a column name from the caller in lower case, unless the script quotes its exact case."""
        plain = column.lower()
        return column if self._names.spell(column, True) != plain and f'"{column}"' in self._text else plain


@lru_cache(maxsize=2048)
def _relation(name: str, entry: Entry) -> Relation:
    if entry.layout:
        relation = Relation.of_table(name, entry.layout.columns)
        for one in relation.fields if entry.layout.invisible else ():
            one.is_invisible = one.name in entry.layout.invisible
        return relation
    rest = Field(STAR, {Origin(name, STAR): None}, excluded=frozenset(entry.known_columns))
    listed = [
        Field(one, {Origin(name, one): None}, is_inferred=one in entry.inferred)
        for one in entry.known_columns
    ]
    return Relation([rest, *listed], {}, {name})


def _column(one: Field) -> str | UnexpandedStar:
    if not one.is_star:
        return one.name
    tables = [origin.table for origin in one.direct if origin.column == STAR]
    return UnexpandedStar(tables[0], one.excluded) if tables and not one.gap_reason else ""
