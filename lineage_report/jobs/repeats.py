"""Drops the jobs that files list more than once. `copies.py` says how a copy is told from another job."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate
from pathlib import Path
from typing import Protocol

from lineage_report.errors import LineageError
from lineage_report.formats import Table, read_errors
from lineage_report.jobs.copies import COPY_KEYS, copies_query
from lineage_report.sqltext import fingerprint
from lineage_report.store import Store

log = logging.getLogger(__name__)

# SQL for a hash of the job id. DuckDB's hash mixes every eighth byte poorly, so the id is hashed together
# with a copy that is shifted by four characters. MD5 would be slower.
ID_HASH = """case when contains(job_id, ' ') then hash(trim(job_id), '....' || trim(job_id))
                  when job_id <> '' then hash(job_id, '....' || job_id) end"""
_KEYS = COPY_KEYS | {"started": "epoch_us(start_time)"}
_ROW_KEY = fingerprint("file", *_KEYS.values())
# Hashes are compared, and copies ranked, this many at a time. That bounds the memory that it takes.
_IDS_AT_ONCE = 8_000_000
_KEYS_AT_ONCE = 250_000
# Files that overlap in time, directly or through others, share a group. One with no times overlaps all.
OVERLAP_GROUPS = """
    select file, count_if(oldest > coalesce(reached, oldest)) over (order by oldest) as overlap_group
    from (
        select *, max(newest) over (order by oldest rows unbounded preceding exclude current row) as reached
        from (
            select file, coalesce(min(first_job), '-infinity') as oldest,
                   coalesce(max(last_job), 'infinity') as newest
            from scanned_hours group by file
        )
    )
"""


@dataclass(frozen=True)
class JobFiles:
    """One file of jobs, or several that are read as one table."""

    table: Table
    # A FROM clause for the rows, with the columns of `jobs`, `job_id`, `workspace` and `file`. That is the
    # file's index in `paths_of` all the feed's files.
    jobs: str
    # The files' own name for the column that gives `start_time`, if they have one.
    time_column: str | None
    has_ids: bool


def paths_of(files: Sequence[JobFiles]) -> list[Path]:
    return [part.path for each in files for part in each.table.parts]


def without_repeated_jobs(store: Store, files: list[JobFiles]) -> list[JobFiles]:
    """Return the files with their `jobs` clauses changed to give each job only once.

    If no job is repeated, they are returned as they are. The caller must first fill the tables `id_hashes`
    and `scanned_hours`, as `JobExport._read` does.
    """
    repeats = _list_repeated_ids(store)
    store.db.execute("drop table id_hashes")
    if not all(each.has_ids for each in files):
        _refuse_overlap(store, files)
    if not repeats:
        store.db.execute("drop table repeated_ids")
        return files
    log.info("Looking for repeated jobs")
    _list_repeats(store, files)
    keeps = dict(
        store.db.execute("select file, bool_or(keeps_one) from repeated_jobs group by all").fetchall()
    )
    changed = []
    for each, end in zip(files, accumulate(len(each.table.parts) for each in files), strict=True):
        found = [keeps[number] for number in range(end - len(each.table.parts), end) if number in keeps]
        changed.append(_once_each(each, any(found)) if found else each)
    return changed


def _list_repeated_ids(store: Store) -> bool:
    """Create `repeated_ids`, the hashes of the ids that several rows have, and say whether there are any."""
    (count,) = store.row("select count(*) from id_hashes")
    store.db.execute("create or replace temp table repeated_ids (id_hash ubigint)")
    for part in _parts("id_hash", count, _IDS_AT_ONCE):
        # Sorting is quicker than grouping when nearly every value differs.
        store.db.execute(f"""
            insert into repeated_ids select distinct id_hash from id_hashes where {part}
            qualify id_hash = lag(id_hash) over (order by id_hash)
        """)
    return bool(store.row("select count(*) from repeated_ids")[0])


def _parts(number: str, rows: int, at_once: int) -> list[str]:
    """SQL conditions that split the rows into parts of about `at_once` rows, by a hash."""
    count = rows // at_once + 1
    return [f"{number} % {count} = {part}" for part in range(count)]


def _list_repeats(store: Store, files: list[JobFiles]) -> None:
    """Create `repeated_jobs`: each repeated row of a file, and whether one of its copies stays."""
    keys = ", ".join(f"{value} as {name}" for name, value in _KEYS.items())
    # As a plain join, DuckDB would take the file for the smaller side and hold all of it.
    rows = " union all ".join(
        f"select file, {_ROW_KEY} as row_key, {keys} from {each.jobs} "
        f"where coalesce({ID_HASH} in (from repeated_ids), false)"
        for each in files
        if each.has_ids
    )
    with read_errors([each.table for each in files]):
        (count,) = store.row(f"create or replace temp table job_keys as from ({rows}) where id is not null")
    _refuse_rounded_ids(store, paths_of(files))
    store.stage("repeated_jobs", ["file integer", "row_key uhugeint", "keeps_one boolean"], [])
    for part in _parts("hash(id)", count, _KEYS_AT_ONCE):
        keys = f"(from job_keys join ({OVERLAP_GROUPS}) using (file) where {part})"
        store.db.execute(f"insert into repeated_jobs {copies_query(keys, 'duckdb')}")
    store.db.execute("drop table job_keys; drop table repeated_ids")


def _refuse_rounded_ids(store: Store, paths: list[Path]) -> None:
    for number, rounded in store.db.execute(r"""
        select file, min(id) from job_keys
        where id similar to '\d[.,]\d+[eE][+]\d+' group by all order by all
    """).fetchall():
        raise LineageError(
            f"{paths[number]} has job ids that a spreadsheet has rounded, such as {rounded}, "
            "so its jobs cannot be told apart. Use the file as it was exported, or remove the job_id column."
        )


def _once_each(files: JobFiles, keeps_some: bool) -> JobFiles:
    keyed = f"select * exclude (row_key) from (select *, {_ROW_KEY} as row_key from {files.jobs})"

    def among(condition: str) -> str:
        return f"coalesce(row_key in (select row_key from repeated_jobs where {condition}), false)"

    rows = f"{keyed} where not {among('true')}"
    if keeps_some:
        rows += f"""
            union all {keyed} where {among("keeps_one")}
            qualify row_number() over (partition by row_key) = 1
        """
    return replace(files, jobs=f"({rows})")


def _refuse_overlap(store: Store, files: list[JobFiles]) -> None:
    """Raise an error if files seem to share jobs but lack job ids.

    Without ids, a copy of a job cannot be told from a second job that looks the same.
    """
    overlapping = store.db.execute(
        f"select file from ({OVERLAP_GROUPS}) qualify count(*) over (partition by overlap_group) > 1"
    )
    if not (numbers := [number for (number,) in overlapping.fetchall()]):
        return
    job = fingerprint("start_time", "input_objects", "output_objects")
    rows = " union all ".join(
        f"select file, {each.has_ids} as has_ids, {job} as job from {each.jobs} where file in {numbers}"
        for each in files
    )
    with read_errors([each.table for each in files]):
        pairs = store.db.execute(
            f"select min(file) as first, max(file) as last from ({rows}) "
            "group by job having first < last and not bool_and(has_ids) order by all limit 1"
        ).fetchall()
    paths = paths_of(files)
    for first, second in pairs:
        raise LineageError(
            f"{paths[first]} and {paths[second]} seem to hold some of the same jobs, "
            "which would count twice. Export every file with the job_id column, or give files that do not "
            "overlap."
        )


class LoggedRuns(Protocol):
    """The runs in one log.

    They have no ids, so the FROM clause `relation` gives each an `identity`: a hash of its time, process and
    SQL.
    """

    @property
    def relation(self) -> str: ...
    @property
    def cost(self) -> float | None: ...
    @property
    def oldest(self) -> datetime | None: ...
    @property
    def newest(self) -> datetime | None: ...


def without_repeated_runs(files: Sequence[LoggedRuns]) -> str:
    """Return a SELECT of all the files' runs, each with its file's number.

    A run that is in several files is taken from only one. Equal runs within one file are separate runs.
    """
    # If several files have the same run, it is taken from the file with the highest total cost.
    ranked = sorted(enumerate(files), key=lambda each: -(each[1].cost or 0))
    selects = []
    for rank, (number, file) in enumerate(ranked):
        select = f"select {number} as file, * from {file.relation}"
        if better := [other.relation for _, other in ranked[:rank] if _overlap(file, other)]:
            taken = " union all ".join(f"select identity from {relation}" for relation in better)
            select += f" anti join ({taken}) using (identity)"
        selects.append(select)
    return " union all ".join(selects)


def _overlap(one: LoggedRuns, other: LoggedRuns) -> bool:
    if not (one.oldest and one.newest and other.oldest and other.newest):
        return True
    # Some logs keep only whole seconds.
    return max(one.oldest, other.oldest).replace(microsecond=0) <= min(one.newest, other.newest)
