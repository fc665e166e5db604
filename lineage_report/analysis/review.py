"""Reviews a change: the columns that it adds, removes or modifies, what it breaks, and what is downstream."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any

from lineage_report.analysis.affected import Affected
from lineage_report.analysis.breakages import Finding, missing_columns, removed_tables, uses_in_new_tree
from lineage_report.analysis.definitions import ColumnKey, file_name, name_finder, name_key
from lineage_report.analysis.modified import Modification, modifications, not_compared, same_text
from lineage_report.analysis.production import Production
from lineage_report.analysis.snapshot import Snapshot
from lineage_report.analysis.uses import WITHHELD_LOCATION
from lineage_report.options import Options
from lineage_report.pseudonyms import public_text
from lineage_report.wording import counted

Json = dict[str, Any]


class Review:
    """Compares what two sides define. `shown` and `hidden` are the tables that the options keep and drop."""

    def __init__(
        self,
        old: Snapshot,
        new: Snapshot,
        production: Production | None,
        options: Options,
        shown: Iterable[str],
        hidden: Collection[str],
    ) -> None:
        self._old, self._new, self._options = old, new, options
        self._names = {name_key(name): name for name in shown}
        self._hidden = set(map(name_key, hidden))
        self._production = production
        if self._production:
            self._name_outside_tables(self._production)
        self._may_name_hidden = name_finder(self._hidden)
        self.not_compared = not_compared(old, new) & self._names.keys()
        self.notes: list[str] = []
        self._add_notes(len(self.not_compared))

    def _name_outside_tables(self, production: Production) -> None:
        chosen = production.snapshot.selected(self._options)
        for index, name in enumerate(production.snapshot.names):
            key = production.key(name)
            if index in chosen and key not in self._hidden:
                self._names.setdefault(key, name)
            elif key not in self._names:
                self._hidden.add(key)

    def lists(self, changes: Mapping[str, Any]) -> Json:
        """Return the review's lists. `changes` has those of the tables, edges and gaps that differ."""
        old, new, names = self._old, self._new, self._names
        tables = removed_tables(old, new) & names.keys()
        removed = {key for key in missing_columns(old, new) if key[0] in names}
        added = {key for key in missing_columns(new, old) if key[0] in names}
        modified = [
            each
            for each in modifications(old, new, self.not_compared)
            if each.key[0] in names and each.key not in removed and each.key not in added
        ]
        findings = [(each, False) for each in uses_in_new_tree(old, new, tables, removed)]
        if self._production:
            findings += [(each, True) for each in self._production.outside_uses(tables, removed)]
        breakages, unchecked = self._places(findings)
        # A statement is listed once, but each of its lines that names what was removed is explained.
        places = {(each.reference.source, each.reference.line) for each, _ in findings if each.is_certain}
        places |= {(each["source"], each["line"]) for each in breakages}
        places |= _new_tables_with_only_a_star(old, new)
        # A file that now has a readable statement that it lacked before has had its gap mended.
        added_statements = (
            _readable_statements(new) - _readable_statements(old) if changes["gaps_changed"] else ()
        )
        mended = {file for file, _ in added_statements}
        for gap in changes["gaps_changed"]:
            source, line, reason = gap["source"], gap["line"], gap["reason"]
            # The tables that a removed statement wrote are checked like any others.
            is_settled = gap["partial"] or gap["written"] or file_name(source) in mended
            if (source, line) in places or (gap["change"] == "removed" and is_settled):
                continue
            if gap["partial"]:
                unchecked.append(_place("unreadable", source, line, f"Changed code is partly read: {reason}"))
            else:
                breakages.append(_place("unreadable", source, line, f"Changed SQL cannot be read: {reason}"))
        gone = {*removed, *((table, "") for table in tables)}
        if gone:
            unchecked += self._may_use_any_table()
        starts = {*gone, *(each.key for each in modified)}
        starts |= {(name_key(table), "") for gap in changes["gaps_changed"] for table in gap["written"]}
        starts |= _rewired(changes, starts | added)
        lists: Json = {
            "breakages": breakages,
            "unchecked": unchecked,
            "columns_added": [self._column(key) for key in sorted(added)],
            "columns_removed": [],
            "columns_modified": [],
            "tables_modified": [],
            "downstream": [],
        }
        if starts:
            affected = Affected(starts, gone, (old, new), self._production, names)
            lists["columns_removed"] = [self._column(key) | affected.of(key) for key in sorted(removed)]
            for each in modified:
                item = self._modification(each) | affected.of(each.key)
                lists["columns_modified" if each.key[1] else "tables_modified"].append(item)
            lists["downstream"] = affected.tables()
        return lists

    def _column(self, key: ColumnKey) -> Json:
        return {"table": self._names[key[0]], "column": key[1]}

    def _places(self, findings: list[tuple[Finding, bool]]) -> tuple[list[Json], list[Json]]:
        """Return the breakages, and the places that could not be checked. None is listed twice."""
        certain: list[Json] = []
        uncertain: list[Json] = []
        seen: set[Hashable] = set()
        for (removed, place, reason, is_certain), outside in sorted(
            findings, key=lambda pair: _precision(pair[0])
        ):
            statement = (outside, place.source, place.text or (place.line, place.reader))
            # A model with a gap has two references, of which only one has its text.
            at_line = (outside, place.source, place.line, removed)
            if not is_certain and place.source and place.line and at_line in seen:
                continue
            seen.add(at_line)
            if (statement, removed) in seen or (not is_certain and (statement, None) in seen):
                continue
            seen |= {(statement, removed), (statement, None)}
            source = WITHHELD_LOCATION if place.reader in self._hidden else self._location(place.source)
            item = _place("column" if removed[1] else "table", source, place.line, reason)
            item |= self._column(removed) | {
                "reader": self._names.get(place.reader or ""),
                "outside": outside,
            }
            (certain if is_certain else uncertain).append(item)
        for items in (certain, uncertain):
            items.sort(key=lambda item: (item["outside"], item["source"] or "", item["line"] or 0))
        return certain, uncertain

    def _may_use_any_table(self) -> list[Json]:
        reason = "It may use any table, as its SQL is not known"
        return [
            _place("unreadable", self._location(each.source), each.line, reason)
            for each in self._new.definitions.references
            if not each.table
        ]

    def _modification(self, change: Modification) -> Json:
        before, after = change.before, change.after
        if change.what == "settings":
            before, after = self._public(before), self._public(after)
        elif change.what != "type":
            before, after = self._sql(before, self._old), self._sql(after, self._new)
        return self._column(change.key) | {
            "what": change.what,
            "step": self._public(change.step),
            "before": before,
            "after": after,
            "hidden_literal": change.in_literals
            and bool(before and "?" in before and same_text(before, after)),
            "source": self._location(change.source),
            "line": change.line,
        }

    def _sql(self, text: str | None, side: Snapshot) -> str | None:
        if text and side.definitions.has_literals and not self._options.keep_literals:
            from lineage_report.sql.redact import shown_sql

            text = shown_sql(text, None, False)
        return self._public(text)

    def _location(self, source: str | None) -> str | None:
        return source and (
            self._public(public_text(source, keep_users=self._options.with_users)) or WITHHELD_LOCATION
        )

    def _public(self, text: str | None) -> str | None:
        """Return the text, or None if it may name a table that is left out."""
        return None if text and self._may_name_hidden(text) else text

    def _add_notes(self, unknown: int) -> None:
        if unknown:
            self.notes.append(
                f"The expressions and filters of {counted(unknown, 'table')}"
                " are not compared, as one side is an older report or has them only from jobs."
            )
        if self._production and not self._production.shares_tables:
            self.notes.append(
                "Readers in production are not checked, as it has none of these tables. "
                "Set the database and schema that production uses."
            )
        elif self._production and (count := len(self._production.ambiguous)):
            self.notes.append(
                f"Readers in production are not checked for {count:,} of the tables, as several tables there "
                "match each name. Set the database and schema that production uses."
            )


def _new_tables_with_only_a_star(old: Snapshot, new: Snapshot) -> set[tuple[str, int | None]]:
    """Return where a new table is filled by SQL whose only gap is a `*` over unknown columns.

    Such SQL was read in full, and takes nothing away.
    """
    before = set(map(name_key, old.names))
    harmless: dict[tuple[str, int | None], bool] = {}
    for gap in new.gaps:
        is_new = bool(gap.written) and before.isdisjoint(map(name_key, gap.written))
        only_stars = all(reason.endswith("* cannot be expanded") for _, reason in gap.reasons)
        place = gap.source, gap.line
        harmless[place] = harmless.get(place, True) and is_new and only_stars
    return {place for place, is_harmless in harmless.items() if is_harmless}


def _readable_statements(side: Snapshot) -> set[tuple[str, str]]:
    """Return the file name and the table of each statement that computes a table's columns."""
    digests = side.formulas.digests.items()
    return {(file_name(each.source), table) for (table, _), found in digests for each in found}


def _precision(finding: Finding) -> tuple[bool, bool, bool]:
    """Sort the findings in one statement, so that the most exact one comes first."""
    place = finding.reference
    return (
        not finding.is_certain,
        bool(place.table and place.kind == "gap"),
        not place.column and bool(place.table),
    )


def _place(kind: str, source: str | None, line: int | None, reason: str) -> Json:
    unknown = dict.fromkeys(("table", "column", "reader"))
    return {"kind": kind, **unknown, "source": source, "line": line, "outside": False, "reason": reason}


def _rewired(changes: Mapping[str, Any], explained: set[ColumnKey]) -> set[ColumnKey]:
    """Return the columns of existing tables whose inputs changed, or the table if no column shows it."""
    new_tables = set(map(name_key, changes["tables_added"]))
    columns = {
        (name_key(edge["table"]), edge["column"].lower())
        for edge in (*changes["column_edges_added"], *changes["column_edges_removed"])
    }
    with_columns = {table for table, _ in columns | explained}
    tables = {name_key(edge["table"]) for edge in (*changes["edges_added"], *changes["edges_removed"])}
    found = (columns - explained) | {(table, "") for table in tables - with_columns}
    old_tables = {name_key(each["table"]) for each in changes["tables_removed"]}
    return {key for key in found if key[0] not in new_tables and key[0] not in old_tables}
