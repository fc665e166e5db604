"""The catalog: the tables and routines that are known from all the scripts and from the caller."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, compress
from typing import NamedTuple

from lineage_report.sql.statements import Layout


class UnexpandedStar(NamedTuple):
    """A `*` in a definition, over a table whose columns were not known yet.

    For `CREATE VIEW v AS SELECT * FROM t`, the catalog expands it once another script defines `t`.
    """

    table: str
    excluded: frozenset[str] = frozenset()


class Alteration(NamedTuple):
    """One change to a table's columns.

    It adds a column (`old` is empty), drops one (`new` is empty), renames one, or replaces them all.
    """

    old: str
    new: str
    # Where an added column goes: after the named column, first if this is empty, or last if it is None.
    after: str | None = None
    # The list in REPLACE COLUMNS.
    replacement: tuple[str, ...] = ()

    def applied(self, columns: Sequence[str], partitions: Sequence[str] = ()) -> tuple[str, ...]:
        if self.replacement:
            return tuple(dict.fromkeys([*self.replacement, *partitions]))
        if self.old:
            return tuple(
                self.new if name == self.old else name for name in columns if self.new or name != self.old
            )
        if self.new in columns:
            return tuple(columns)
        if self.after in columns:
            at = columns.index(self.after) + 1
        else:
            at = 0 if self.after == "" else len(columns)
        return (*columns[:at], self.new, *columns[at:])


class Definition(NamedTuple):
    """A table or view as one CREATE statement defines it."""

    columns: tuple[str | UnexpandedStar, ...]
    generated: frozenset[str] = frozenset()
    is_view: bool = False
    # True for a global temporary table: its definition is persistent, but its rows belong to one session.
    is_temporary: bool = False
    partitions: tuple[str, ...] = ()


class Entry(NamedTuple):
    """What the catalog knows about a table's columns. `layout` is set only if all of them are known."""

    layout: Layout | None = None
    # When there is no layout: the columns that the table is known to have. It may have more.
    known_columns: tuple[str, ...] = ()
    is_temporary: bool = False
    # True if the caller gave the column names. Their case may then not follow the dialect's rules.
    is_given: bool = False
    # The `known_columns` whose names were only taken from the SELECT of an INSERT without a column list.
    inferred: frozenset[str] = frozenset()
    # For a BigQuery wildcard such as `sales_*`: the known tables whose names it matches.
    wildcard_matches: tuple[str, ...] = ()


_UNKNOWN_TABLE = Entry()
_MANY_NAMES = 16
_KEY_SEPARATOR = "\0"
# A marker among a table's observed columns. It means that a script replaces or alters the table, so none of
# those columns can be relied on.
UNSTABLE = ""
_OBSERVED = Entry(Layout(()))


def observation_key(table: str, column: str = "") -> str:
    """Return the catalog key for all the observed columns of a table, or for one of them.

    A column is observed when a query shows that the table has it, as `SELECT amount FROM orders` does. These
    keys are looked up like table names, so that cached results are invalidated in the same way. The entry for
    a column's key has a layout if the column was observed.
    """
    return f"{table}{_KEY_SEPARATOR}{column}"


@dataclass(slots=True)
class CatalogUpdates:
    """What one script adds to the catalog: its definitions, and the columns that it shows tables to have."""

    definitions: dict[str, Definition] = field(default_factory=dict)
    alterations: dict[str, list[Alteration]] = field(default_factory=dict)
    # The columns that the script writes by name in each table. Those that it is observed to read are here
    # too, under the table's `observation_key`.
    written: dict[str, dict[str, None]] = field(default_factory=dict)
    # Pairs such as `orders` and `raw.orders` that must be different tables, since one is filled from the
    # other.
    distinct: set[frozenset[str]] = field(default_factory=set)
    routines: set[str] = field(default_factory=set)


def last_part(name: str) -> str:
    """Return the last part of a dotted name in lower case: `sales.Orders` gives `orders`.

    Two names can mean the same table only if this part is equal.
    """
    return name.rpartition(".")[2].lower()


def wildcard_matches(wildcard: str, sorted_names: list[str]) -> list[str]:
    """Return the other names that a BigQuery wildcard, such as `sales_*`, matches."""
    prefix = wildcard[:-1]
    start = bisect_left(sorted_names, prefix)
    end = bisect_right(sorted_names, prefix, start, key=lambda name: name[: len(prefix)])
    return [name for name in sorted_names[start:end] if name != wildcard]


class NameIndex:
    """Finds names that are qualified differently, such as `sales.orders` for `orders`. It ignores case."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._by_last: dict[str, dict[str, list[str]]] = {}
        # The names that share their last part with many others, as in a database with a schema for each
        # customer. The key is that last part, the position of a qualifier, and the qualifier or else "".
        self._by_qualifier: dict[tuple[str, int, str], dict[str, list[str]]] = {}
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        parts = name.lower().split(".")
        known = self._by_last.setdefault(parts[-1], {})
        known[name] = parts[::-1]
        for one in () if len(known) < _MANY_NAMES else known if len(known) == _MANY_NAMES else [name]:
            last, schema, database, *_ = *known[one], "", ""
            for key in ((last, 1, schema), (last, 2, database)):
                self._by_qualifier.setdefault(key, {})[one] = known[one]

    def matches(self, name: str) -> list[str]:
        """Return the name itself if it is in the index, or else every shorter or longer form of it."""
        known = self._by_last.get(last_part(name))
        if not known:
            return []
        if name in known:
            return [name]
        parts = name.lower().split(".")[::-1]
        if len(known) >= _MANY_NAMES:
            for position, part in enumerate(parts[1:3], 1):
                same, unqualified = (
                    self._by_qualifier.get((parts[0], position, each), {}) for each in (part, "")
                )
                if part and len(same) + len(unqualified) < len(known):
                    known = same | unqualified
        return [other for other, path in known.items() if path == parts] or [
            other
            for other, path in known.items()
            if all(a == b or not a or not b for a, b in zip(parts, path, strict=False))
        ]


@lru_cache(maxsize=4)
def _index_of(names: tuple[str, ...]) -> NameIndex:
    """Build an index of names. It is cached because callers often pass the same tables with each text."""
    return NameIndex(names)


class GivenTables:
    """The tables that the caller describes, each as a list of all its columns or as an `Entry`."""

    def __init__(self, tables: Mapping[str, Sequence[str] | Entry]) -> None:
        self._tables = dict(tables)
        self._names: NameIndex | None = None
        self._entries: dict[str, Entry] = {}

    def matches(self, name: str) -> list[str]:
        if self._tables.get(name):
            return [name]
        if not self._tables:
            return []
        if self._names is None:
            self._names = _index_of(tuple(compress(self._tables, self._tables.values())))
        return self._names.matches(name)

    @property
    def names(self) -> Iterable[str]:
        return self._tables.keys()

    def exactly(self, name: str) -> Entry | None:
        columns = self._tables.get(name)
        if isinstance(columns, Entry):
            return columns
        return Entry(Layout(tuple(columns)), (), False, True) if columns else None

    def table(self, name: str) -> Entry:
        entry = self._entries.get(name)
        if entry is None:
            matches = self.matches(name)
            entry = self._entries[name] = (
                self.exactly(matches[0]) if len(matches) == 1 else None
            ) or _UNKNOWN_TABLE
        return entry


class Catalog:
    """Looks up tables and routines. The scripts' updates are merged only when a lookup needs them."""

    def __init__(self, given: GivenTables, updates: dict[int, CatalogUpdates]) -> None:
        """`updates` has what each script adds, by the index of the script."""
        self.given, self.updates = given, updates
        # The last name part of every table that the scripts say something about.
        self._mentioned = {
            last_part(name)
            for one in updates.values()
            for name in chain(one.definitions, one.alterations, one.written, *one.distinct)
        }
        self._merged: _MergedUpdates | None = None
        self._sorted_tables: list[str] | None = None

    def routine(self, name: str) -> tuple[str, int] | None:
        """Return a routine's full name and the index of its script, or None unless exactly one defines it."""
        return self._merge().routine(name)

    def table(self, name: str) -> Entry:
        if _KEY_SEPARATOR in name:
            return _OBSERVED if self._mentioned and self._merge().is_observed(name) else _UNKNOWN_TABLE
        is_mentioned = self._mentioned and last_part(name) in self._mentioned
        entry = self._merge().table(name) if is_mentioned else self.given.table(name)
        return entry._replace(wildcard_matches=self._wildcard_matches(name)) if name.endswith("*") else entry

    def _wildcard_matches(self, wildcard: str) -> tuple[str, ...]:
        """Return the known tables that a wildcard reads. BigQuery's wildcards read no views."""
        if self._sorted_tables is None:
            defined = [item for updates in self.updates.values() for item in updates.definitions.items()]
            names = {*self.given.names, *(name for name, _ in defined)}
            self._sorted_tables = sorted(names - {name for name, definition in defined if definition.is_view})
        return tuple(wildcard_matches(wildcard, self._sorted_tables))

    def _merge(self) -> "_MergedUpdates":
        self._merged = self._merged or _MergedUpdates(self.given, self.updates)
        return self._merged


class _MergedUpdates:
    """The catalog updates of all the scripts, merged and indexed by table or routine name."""

    def __init__(self, given: GivenTables, scripts: Mapping[int, CatalogUpdates]) -> None:
        self._given = given
        self._definitions: dict[str, list[Definition]] = {}
        self._alterations: dict[str, list[Alteration]] = {}
        self._written: dict[str, set[str]] = {}
        self._distinct: set[frozenset[str]] = set()
        self._routines: dict[str, list[int]] = {}
        for index, updates in sorted(scripts.items()):
            for name, definition in updates.definitions.items():
                self._definitions.setdefault(name, []).append(definition)
            for name, alterations in updates.alterations.items():
                self._alterations.setdefault(name, []).extend(alterations)
            for name, columns in updates.written.items():
                self._written.setdefault(name, set()).update(columns)
            for name in updates.routines:
                self._routines.setdefault(name, []).append(index)
            self._distinct |= updates.distinct
        self._defined_names = NameIndex(self._definitions)
        self._routine_names = NameIndex(self._routines)
        self._unstable_names = NameIndex(
            key.removesuffix(_KEY_SEPARATOR) for key, columns in self._written.items() if UNSTABLE in columns
        )
        self._altered_names = NameIndex(self._alterations)
        self._entries: dict[str, Entry] = {}
        # Compute entries in a fixed order, so that circular definitions give the same result in every
        # process.
        for name in sorted(self._definitions):
            self.table(name)

    def routine(self, name: str) -> tuple[str, int] | None:
        matches = self._routine_names.matches(name)
        if len(matches) != 1 or len(self._routines[matches[0]]) != 1:
            return None
        return matches[0], self._routines[matches[0]][0]

    def table(self, name: str) -> Entry:
        return self._entries.get(name) or self._compute_entry(name)

    def is_observed(self, key: str) -> bool:
        table, _, column = key.rpartition(_KEY_SEPARATOR)
        is_shown = column in self._written.get(observation_key(table), ()) or column in self._written.get(
            table, ()
        )
        if not is_shown or self._unstable_names.matches(table):
            return False
        # If scripts define this table in different ways, a column seen in one may be missing in another.
        return len(set(self._definitions.get(self._key(table), ()))) < 2

    def _compute_entry(self, name: str) -> Entry:
        """Compute a table's entry, after the entries of the tables that its definitions select `*` from."""
        pending = [name]
        keys: dict[str, str] = {}
        while pending:
            current = pending[-1]
            if current in self._entries:
                pending.pop()
                continue
            if current in keys:
                self._entries[current] = self._entry(current, keys[current])
                continue
            key = keys[current] = self._key(current)
            pending += [
                part.table
                for definition in self._definitions.get(key, ())
                for part in definition.columns
                if isinstance(part, UnexpandedStar) and part.table not in keys
            ]
        return self._entries[name]

    def _key(self, name: str) -> str:
        """Return the name of the only known table that matches this name, or else the name unchanged."""
        given, defined = self._given.matches(name), self._defined_names.matches(name)
        if name in defined and name.lower() not in map(str.lower, given):
            return name
        matches = [other for other in given or defined if frozenset((name, other)) not in self._distinct]
        return matches[0] if len(matches) == 1 else name

    def _entry(self, name: str, key: str) -> Entry:
        alterations = self._alterations.get(name) or self._alterations.get(key, [])
        definitions = self._definitions.get(key, [])
        entry = self._given.exactly(key)
        if not definitions and not alterations and entry and entry.layout:
            return entry
        listed = set(entry.known_columns if entry else ())
        column_lists = set(map(self._expanded, definitions))
        # If definitions disagree, only the columns that they share are certain.
        if (
            not (entry and entry.layout)
            and len(column_lists) == 1
            and "" not in (only_list := next(iter(column_lists)))
        ):
            first = definitions[0]
            entry = Entry(
                Layout(only_list, first.generated, first.partitions), is_temporary=first.is_temporary
            )
        if not (entry and entry.layout) and any(one.replacement for one in alterations):
            entry = Entry(Layout(()))
        if entry is None or entry.layout is None:
            shared = set.intersection(*map(set, column_lists)) if column_lists else listed
            gone = {
                one.old for other in self._altered_names.matches(name) for one in self._alterations[other]
            }
            return Entry(known_columns=tuple(sorted((shared | self._written.get(name, set())) - gone - {""})))
        if not alterations:
            return entry
        layout = entry.layout.respelled(str.lower) if entry.is_given else entry.layout
        columns = layout.columns
        for alteration in alterations:
            columns = alteration.applied(columns, layout.partitions)
        return entry._replace(layout=layout._replace(columns=columns))

    def _expanded(self, definition: Definition) -> tuple[str, ...]:
        """Return a definition's columns with each `*` expanded.

        A `*` over a table whose columns are still unknown gives one empty name.
        """
        columns: list[str] = []
        for part in definition.columns:
            if isinstance(part, str):
                columns.append(part)
            elif layout := self._entries.get(part.table, _UNKNOWN_TABLE).layout:
                columns += [name for name in layout.visible if name not in part.excluded]
            else:
                columns.append("")
        return tuple(columns)
