"""Makes two reports comparable when one covers more days than the other.

A week's jobs include some that six days do not. What only those jobs show was neither added nor removed.
"""

from dataclasses import replace

from lineage_report.analysis.definitions import is_code_file, name_key
from lineage_report.analysis.gap_changes import unmatched_in_jobs
from lineage_report.analysis.snapshot import Snapshot, narrow


def comparable_parts(old: Snapshot, new: Snapshot) -> tuple[Snapshot, Snapshot, set[str]]:
    """Return both sides without what the shorter window could not have seen.

    The third value has the `name_key` of each table that was left out, or that lost some of its lineage.
    """
    before, after = old.window, new.window
    if not (before.days and after.days) or round(before.days) == round(after.days):
        return old, new, set()
    if before.days > after.days:
        old, tables = _without_unseen(old, new)
    elif before.start and after.start and after.start >= before.start:
        # All the extra days are later ones, as in a growing history. So what they add is really new.
        tables = set()
    else:
        new, tables = _without_unseen(new, old)
    return old, new, tables


def _recent_tables(longer: Snapshot, shorter: Snapshot) -> set[str]:
    """Return the tables that `shorter` lacks, and that `longer` would have even at the same length."""
    end, short = longer.window.end, shorter.window
    if not (end and short.start and short.end):
        return set()
    since = end - (short.end - short.start)
    recent = {
        name_key(name)
        for name, last_job in zip(longer.names, longer.last_jobs, strict=True)
        if last_job and last_job >= since and last_job.date() not in short.missing
    }
    return recent.difference(map(name_key, shorter.names))


def _without_unseen(longer: Snapshot, shorter: Snapshot) -> tuple[Snapshot, set[str]]:
    """Drop what only jobs show in `longer`, if `shorter` lacks it and it is not about a recent table."""
    recent = _recent_tables(longer, shorter)
    keys = [name_key(name) for name in longer.names]
    with_jobs = {
        key for key, *signs in zip(keys, longer.last_jobs, longer.own_costs, strict=True) if any(signs)
    }
    in_code = {each.reader for each in longer.definitions.references if is_code_file(each.source)}
    in_code |= longer.definitions.views - with_jobs

    def is_unseen(upstream: str, table: str) -> bool:
        return table not in in_code and upstream not in recent and table not in recent

    shared_edges = {(name_key(shorter.names[a]), name_key(shorter.names[b])) for a, b in shorter.edges}
    edges = {
        (a, b)
        for a, b in longer.edges
        if (keys[a], keys[b]) not in shared_edges and is_unseen(keys[a], keys[b])
    }
    columns = longer.column_keys
    shared_columns = {
        (shorter.column_keys[a], shorter.column_keys[b], kind) for a, b, kind in shorter.column_edges
    }
    column_edges = {
        (a, b, kind)
        for a, b, kind in longer.column_edges
        if (columns[a], columns[b], kind) not in shared_columns and is_unseen(columns[a][0], columns[b][0])
    }
    kept_edges = [edge for edge in longer.edges if edge not in edges]
    absent = with_jobs | {keys[end] for edge in edges for end in edge}
    absent -= {keys[end] for edge in kept_edges for end in edge}
    absent -= {*map(name_key, shorter.names), *recent, *in_code}
    tables = absent | {keys[b] for _, b in edges} | {columns[b][0] for _, b, _ in column_edges}
    gaps = {id(gap): gap for gap in unmatched_in_jobs(longer.gaps, shorter.gaps)}
    tables |= {name_key(table) for gap in gaps.values() for table in gap.written}
    trimmed = replace(
        longer,
        edges=kept_edges,
        column_edges=[edge for edge in longer.column_edges if edge not in column_edges],
        gaps=[gap for gap in longer.gaps if id(gap) not in gaps],
        definitions=replace(longer.definitions, tables=longer.definitions.tables - (tables - in_code)),
    )
    return narrow(trimmed, {index for index, key in enumerate(keys) if key not in absent}), tables
