"""Finds the places that still use a table or a column that a change removed."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from lineage_report.analysis.definitions import ColumnKey, Reference, name_key
from lineage_report.analysis.gap_changes import GapStatement
from lineage_report.analysis.snapshot import Snapshot

# The reasons of the gaps that a missing column or a missing dbt model leaves.
_MISSING_COLUMN = re.compile(r"column (\S+) is (?:in none of|not in)")
_MISSING_MODEL = re.compile(r"refers to the (?:model |source [^.,]+\.)([^,]+),")


class Finding(NamedTuple):
    """A place that uses a removed table or column, or that may use it."""

    # The column is empty if the whole table was removed.
    removed: ColumnKey
    reference: Reference
    reason: str
    is_certain: bool = True


def removed_tables(old: Snapshot, new: Snapshot) -> set[str]:
    """Return the tables that the old side defines and the new one does not, even if it still reads them."""
    still_filled = {name_key(new.names[table]) for _, table in new.edges}
    gone = old.definitions.tables - new.definitions.tables - still_filled
    if new.definitions.is_report or (not new.definitions.tables and any(new.own_costs)):
        # Neither a report nor a job history shows every definition, so only a lost input is evidence.
        had_input = {name_key(old.names[table]) for _, table in old.edges}
        written = {name_key(name) for name, cost in zip(new.names, new.own_costs, strict=True) if cost}
        gone -= {name_key(name) for name in new.names} - (had_input - written)
    return gone


def missing_columns(side: Snapshot, other: Snapshot) -> set[ColumnKey]:
    """Return the columns that `side` defines and `other` is known to lack, in tables that both define."""
    ours, theirs = side.definitions, other.definitions
    missing = {
        (table, column)
        for table in ours.tables & theirs.tables & ours.columns.keys() & theirs.columns.keys()
        for column in ours.columns[table] - theirs.columns[table]
    }
    if ours.is_report:
        missing -= theirs.types.keys()
    if theirs.is_report and not other.formulas.digests:
        # An older report has no edge into a constant column, so a column that it lists at all may be there.
        had_input = {side.column_keys[fed] for _, fed, _ in side.column_edges}
        missing -= set(other.column_keys) - had_input
    return missing


def uses_in_new_tree(
    old: Snapshot, new: Snapshot, tables: Collection[str], columns: Collection[ColumnKey]
) -> Iterator[Finding]:
    """Yield the new side's uses of the removed `tables` and `columns`."""
    if not (tables or columns):
        return
    # A gap comes first, because it has the exact line.
    yield from _in_gaps(old, new.gaps, tables, columns)
    yield from uses_among(new.definitions.references, tables, columns)
    yield from _taken_for_another_table(old, new, columns)


def uses_among(
    references: Sequence[Reference], tables: Collection[str], columns: Collection[ColumnKey]
) -> Iterator[Finding]:
    """Yield the references to the removed `tables` and `columns`, and those that may hide one."""
    by_table = _by_table(columns)
    with_columns = {(each.table, each.reader) for each in references if each.column and each.kind == "read"}
    for each in references:
        verb = "writes" if each.kind == "write" else "uses" if each.kind == "gap" else "reads"
        if each.table in tables:
            yield Finding((each.table, ""), each, f"The table was removed, and this still {verb} it")
        elif each.column in by_table.get(each.table, ()):
            yield Finding(
                (each.table, each.column), each, f"The column was removed, and this still {verb} it"
            )
        else:
            for column in by_table.get(each.table, ()):
                removed = (each.table, column)
                if each.kind == "gap" and _names(each.text, column):
                    yield Finding(removed, each, "The column was removed, and SQL with a gap still names it")
                elif each.kind == "gap":
                    yield Finding(removed, each, "It uses the table, and could not be fully read", False)
                elif each.kind == "exposure" or (
                    each.reader and not each.text and (each.table, each.reader) not in with_columns
                ):
                    yield Finding(removed, each, "It reads the table, and its columns are not known", False)


def _in_gaps(
    old: Snapshot, gaps: Sequence[GapStatement], tables: Collection[str], columns: Collection[ColumnKey]
) -> Iterator[Finding]:
    models = {table.rpartition(".")[2]: table for table in sorted(tables)}
    models |= {
        model.lower(): key for index, model in old.models if (key := name_key(old.names[index])) in tables
    }
    for gap in gaps:
        reader = name_key(gap.written[0]) if gap.written else None
        for line, reason in gap.reasons:
            place = Reference("", "", "gap", reader, gap.source, line, gap.text)
            if (found := _MISSING_MODEL.search(reason)) and (table := models.get(found[1].lower())):
                yield Finding((table, ""), place, "The table was removed, and this still refers to it")
            elif found := _MISSING_COLUMN.search(reason):
                column = found[1].rpartition(".")[2].lower()
                for removed in ((name_key(name), column) for name in gap.tables):
                    if removed in columns and removed[0] != reader:
                        yield Finding(removed, place, "The column was removed, and this still reads it")


def _taken_for_another_table(
    old: Snapshot, new: Snapshot, columns: Collection[ColumnKey]
) -> Iterator[Finding]:
    """Yield the uses of a removed column that the SQL engine now puts down to a table with unknown columns.

    In `select x from a join b`, once `a` has no `x`, the engine concludes that `b` must have it.
    """
    names = {column for _, column in columns}
    before = {(each.table, each.column, each.reader) for each in old.definitions.references}
    known = new.definitions.columns
    tables_read: dict[tuple[str | None, str | None], set[str]] = defaultdict(set)
    for each in new.definitions.references:
        tables_read[each.source, each.text].add(each.table)
    for each in new.definitions.references:
        if (
            each.column in names
            and each.kind == "read"
            and each.column not in known.get(each.table, ())
            and (each.table, each.column, each.reader) not in before
            and not re.search(rf"\.\W?{re.escape(each.column)}(?!\w)", each.text or "", re.IGNORECASE)
        ):
            for table in sorted(tables_read[each.source, each.text]):
                if (table, each.column) in columns and (table, each.column, each.reader) in before:
                    reason = "The column was removed, and no other table in this query is known to have it"
                    yield Finding((table, each.column), each, reason)


def _names(text: str | None, column: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(column)}(?!\w)", text or "", re.IGNORECASE))


def _by_table(columns: Collection[ColumnKey]) -> Mapping[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for table, column in sorted(columns):
        grouped.setdefault(table, []).append(column)
    return grouped
