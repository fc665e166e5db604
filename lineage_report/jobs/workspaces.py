"""Finds the job-history files that are exports of different workspaces, and cover different times.

Read as one history, a workspace's export of 3 days would be averaged over another's 7 days.
"""

from collections import defaultdict
from datetime import date

from lineage_report.jobs.copies import LISTED_NAME
from lineage_report.jobs.repeats import OVERLAP_GROUPS
from lineage_report.store import Store
from lineage_report.window import DAY, Span

# What ties each file to others: the tables that it writes, and its workspaces. Without a workspace column,
# the workspace is the first of a name's three parts, and all shorter names are taken to share one.
_TIES = r"""
    with listed as (
        select file, nullif(lower(trim(workspace)), '') as workspace,
               unnest(regexp_extract_all(lower(output_objects), {name})) as written
        from {rows}
    )
    select file, 'table ' || written from listed where written not in ('null', '\n')
    union select file, regexp_extract(written, '^([^.]+)[.][^.]+[.]', 1) from listed
    where workspace is null and written not in ('null', '\n')
    union select file, lower(trim(workspace)) from {rows} where trim(workspace) <> ''
"""


def files_with_own_windows(store: Store) -> list[list[int]]:
    """Return the numbers of the files in each group that needs its own window, or [] if one window serves.

    The caller must first make `scanned_hours` and `file_jobs`, as `JobExport._read` does.
    """
    rows = store.db.execute(f"""
        select file, overlap_group, min(first_job), max(last_job)
        from scanned_hours join ({OVERLAP_GROUPS}) using (file) where first_job is not null group by all
    """).fetchall()
    spans = {file: Span(first, last) for file, _, first, last in rows}
    overlap_groups = {file: group for file, group, *_ in rows}
    if len(set(overlap_groups.values())) == len(spans):
        return []
    # `scanned_hours` has one job of each hour. That nearly always ties the files together, and saves a scan.
    for jobs in ("scanned_hours", "(select distinct file, workspace, output_objects from file_jobs)"):
        groups = _tied_files(store, jobs, spans)
        starts = [min(spans[file].start for file in files) for files in groups]
        ends = [max(spans[file].end for file in files) for files in groups]
        overlaps = [group for files in groups for group in {overlap_groups[file] for file in files}]
        if len(set(overlaps)) == len(overlaps) or max(max(starts) - min(starts), max(ends) - min(ends)) < DAY:
            return []
    # Each group is scanned again, so workspaces that cover the same days stay together.
    by_days: dict[tuple[date, date], list[int]] = defaultdict(list)
    for files, start, end in zip(groups, starts, ends, strict=True):
        by_days[start.date(), end.date()] += files
    separate = [files for _, files in sorted(by_days.items())]
    # Files that name no workspace, such as those with only queries, go with the one that begins first.
    (numbers,) = store.row("select list(distinct file) from scanned_hours")
    separate[0] += set(numbers).difference(*separate)
    return list(map(sorted, separate))


def _tied_files(store: Store, jobs: str, spans: dict[int, Span]) -> list[set[int]]:
    """Group the files of `spans` that share a workspace or a written table, directly or through others."""
    ties = f"({_TIES.format(rows=jobs, name=LISTED_NAME)}) as ties(file, tie)"
    query = f"select distinct list(file order by file) from {ties} group by tie"
    groups: list[set[int]] = []
    for (sharing,) in store.db.execute(query).fetchall():
        if files := spans.keys() & sharing:
            joined = files.union(*(group for group in groups if group & files))
            groups = [group for group in groups if not group & files] + [joined]
    return groups
