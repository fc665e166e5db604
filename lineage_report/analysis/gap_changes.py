"""Finds the statements with gaps that differ between two reports.

Their lineage is not fully known, so any change to their SQL may change the graph.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from lineage_report.analysis.definitions import file_name, is_code_file, name_finder
from lineage_report.analysis.uses import WITHHELD_LOCATION, WITHHELD_REASON
from lineage_report.page_format import BuiltReport, rows_of
from lineage_report.sqltext import literal
from lineage_report.store import Store

# Matches the reason of a gap in code that was read, where only some of the lineage is unknown. A gap with any
# other reason counts as unreadable, so that a new kind of failure cannot pass a check.
_PARTIAL = (
    "(?i)^(?:"
    + "|".join(
        (
            r"column \S+ ",
            r"the columns? (?:of|that|behind|at position|\S+ could belong) ",
            r"\* reads ",
            r"the keys of a NATURAL JOIN",
            r"(?:UNPIVOT reads|a set operation matches by name|[\w ]+ counts past) a \* ",
            r"text in double quotes may be",
            r"the (?:function|procedure) \S+ is not (?:defined in|among) the scripts",
            r"a Python model has no SQL",
            r"the frame is made or changed in Python",
        )
    )
    + ")"
)


class GapStatement(NamedTuple):
    source: str
    line: int | None
    reason: str
    text: str | None
    written: list[str]
    # All the tables that the statement is known to name.
    tables: list[str]
    digest: str | None
    checksum: str | None
    # True if --select or --exclude hides the statement. It is still listed, so that the same statement in the
    # other report does not look added or removed.
    is_hidden: bool = False
    # True if the code was read, and each of its gaps leaves only some of its lineage unknown.
    is_partial: bool = False
    # The line and reason of each of its gaps.
    reasons: tuple[tuple[int | None, str], ...] = ()


def gaps_in_store(store: Store) -> list[GapStatement]:
    rows = store.db.execute(f"""
        with written as (
            select statement, list_sort(list(distinct table_name)) as written
            from resolved.statement_tables semi join tables using (table_name) where written group by all
        ), named as (
            select source, line, list_sort(list(distinct table_name)) as named
            from shown_uses where kind = 'gap' and table_name is not null group by all
        )
        select location, gaps.line, if(withheld, '{WITHHELD_REASON}', reason), text,
               coalesce(written.written, []), coalesce(named, []), digest, checksum, not shown,
               regexp_matches(reason, {literal(_PARTIAL)})
        from resolved.gaps join output_statements using (statement)
        left join written using (statement) left join resolved.gap_checksums using (statement)
        left join named on named.source = location and named.line = output_statements.line
        where location is not null order by 1, 2, 3
    """).fetchall()
    return _once_each([GapStatement(*row) for row in rows])


def gaps_in_report(report: BuiltReport) -> list[GapStatement]:
    uses = report.part("uses")
    named: dict[tuple[str, int | None], list[str]] = {}
    for statement, table, kind in rows_of(uses, "statements", "tables", "kinds"):
        if kind == "gap" and table is not None:
            location = uses["sources"][statement], uses["lines"][statement]
            named.setdefault(location, []).append(report.names[table])
    count = len(report.part("gaps").get("sources", []))
    keys = ("sources", "lines", "reasons", "texts", "tables", "checksums")
    gaps = []
    for source, line, reason, text, tables, checksum in zip(
        *(report.each("gaps", key, count) for key in keys), strict=True
    ):
        written = [report.names[table] for table in tables]
        known = named.get((source, line), written)
        gap = GapStatement(source, line, reason, text, written, known, None, checksum)
        gaps.append(gap._replace(is_partial=bool(re.match(_PARTIAL, reason))))
    return _once_each(gaps)


def _once_each(gaps: list[GapStatement]) -> list[GapStatement]:
    """Keep one entry for each statement. Of several gaps in one, the reason of an unreadable part is kept."""
    first: dict[Hashable, GapStatement] = {}
    for gap in sorted(gaps, key=lambda gap: (gap.source, gap.line or 0, gap.is_partial, gap.reason)):
        key = (gap.source, gap.line, gap.digest or gap.checksum or gap.text or gap.reason)
        kept = first.get(key, gap)
        first[key] = kept._replace(reasons=(*kept.reasons, (gap.line, gap.reason)))
    return list(first.values())


def changed_gaps(
    old: Sequence[GapStatement],
    new: Sequence[GapStatement],
    hidden: Collection[str],
    without_sql: Mapping[str, Collection[str]],
) -> list[dict[str, Any]]:
    """List the statements with gaps that were added, removed or edited between two reports.

    `without_sql` maps "old" and "new" to the tables whose SQL that report does not hold.
    """
    key = _best_key(old, new)
    left_out = {name.lower() for name in hidden}
    may_name_hidden = name_finder(left_out)

    def counts(gap: GapStatement, other_side: str) -> bool:
        is_left_out = gap.tables and left_out.issuperset(map(str.lower, gap.tables))
        is_unknown = gap.written and all(table in without_sql[other_side] for table in gap.written)
        return not (gap.is_hidden or is_left_out or is_unknown)

    def public(text: str, otherwise: str) -> str:
        return otherwise if may_name_hidden(text) else text

    removed = [gap for gap in _unmatched(old, new, key) if counts(gap, "new")]
    added = [gap for gap in _unmatched(new, old, key) if counts(gap, "old")]
    changes = []
    for gap in added:
        earlier = next((each for each in removed if _is_edit(each, gap)), None)
        if earlier:
            removed.remove(earlier)
        changes.append(("changed" if earlier else "added", gap))
    return [
        {
            "change": change,
            "source": public(gap.source, WITHHELD_LOCATION),
            "line": gap.line,
            "reason": public(gap.reason, WITHHELD_REASON),
            "partial": gap.is_partial,
            "tables": sorted(table for table in gap.tables if table.lower() not in left_out),
            "written": sorted(table for table in gap.written if table.lower() not in left_out),
        }
        for change, gap in [*changes, *(("removed", gap) for gap in removed)]
    ]


def unmatched_in_jobs(gaps: Sequence[GapStatement], others: Sequence[GapStatement]) -> list[GapStatement]:
    """Return the gaps that come from jobs, not from code, and have no match in `others`."""
    return [gap for gap in _unmatched(gaps, others, _best_key(gaps, others)) if not is_code_file(gap.source)]


def _best_key(old: Sequence[GapStatement], new: Sequence[GapStatement]) -> Callable[[GapStatement], Hashable]:
    """Return a function that gives the key by which statements in two reports are matched.

    It uses the most exact thing that both reports have: a digest, else a checksum, else the text.
    """

    def by_text(gap: GapStatement) -> Hashable:
        return " ".join(gap.text.split()) if gap.text else (gap.reason, *sorted(gap.written))

    if not all(any(gap.checksum for gap in side) for side in (old, new)):
        return by_text
    if all(gap.digest for gap in (*old, *new) if gap.checksum):
        return lambda gap: gap.digest or by_text(gap)
    return lambda gap: gap.checksum or by_text(gap)


def _unmatched(
    gaps: Sequence[GapStatement], others: Sequence[GapStatement], key: Callable[[GapStatement], Hashable]
) -> list[GapStatement]:
    """Return the gaps with no match in `others`. Among duplicates, those in the same file match first."""
    available = Counter(map(key, others))
    in_same_file = {(key(gap), file_name(gap.source)) for gap in others}
    left = []
    for gap in sorted(gaps, key=lambda gap: (key(gap), file_name(gap.source)) not in in_same_file):
        available[key(gap)] -= 1
        if available[key(gap)] < 0:
            left.append(gap)
    return sorted(left, key=lambda gap: (gap.source, gap.line or 0))


def _is_edit(old: GapStatement, new: GapStatement) -> bool:
    return file_name(old.source) == file_name(new.source) and sorted(old.written) == sorted(new.written)
