"""Jobs in local files. All the files are one feed, which DuckDB checks and totals in a single scan."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lineage_report.errors import LineageError
from lineage_report.formats import read_errors
from lineage_report.jobs.activity import Activity, read_activity
from lineage_report.jobs.feed import JobFeed
from lineage_report.jobs.periods import span_to_fetch
from lineage_report.jobs.queries import duckdb_step
from lineage_report.jobs.repeats import ID_HASH, JobFiles, paths_of, without_repeated_jobs
from lineage_report.jobs.statements import as_unreadable
from lineage_report.jobs.steps import fill_result, fill_totals
from lineage_report.jobs.workspaces import files_with_own_windows
from lineage_report.options import Options
from lineage_report.store import Source, Store
from lineage_report.window import DAY, HOUR, Span, last_hour, micros, time_of_day

log = logging.getLogger(__name__)

# DuckDB's memory limit for a scan. Without one, it keeps all groups, and the whole of a CSV that one thread
# reads, in memory. The lists of ids come on top, as they cannot go to disk while they grow.
_MEGABYTES, _MEGABYTES_PER_THREAD, _BYTES_PER_ID = 400, 100, 12
# A history file gets a text for each statement and day. Those cannot go to disk either.
_BYTES_PER_TEXT = 4000
# The ids pass through this many lists, which lets DuckDB stream them and use all cores.
_ID_LISTS = 64
# The columns that make a kind of job, and hashes of them. DuckDB's own is quick, but two names that differ
# only in every eighth byte may share it. The scan shows when that happens, and is then made again with MD5.
_KIND = ("inputs", "outputs", "status", "job_type")
_KIND_HASHES = (f"hash({', '.join(_KIND)})", f"md5_number(to_json([{', '.join(_KIND)}])::varchar)")
# cz-cli cuts a cell to this many characters, and leaves no other sign of it in a CSV.
_CUT_AT = 3000
# A cell may have exactly that length by chance, so a file that also has a longer one was not cut.
_CUT_FILES = f"""
    select file from file_jobs group by file
    having max(greatest(length(input_objects), length(output_objects), length(job_text))) = {_CUT_AT}
"""
# Counting bytes is much quicker than counting characters, so it comes first.
_MAY_BE_CUT = " or ".join(
    f"if(strlen({name}) < {_CUT_AT}, false, length({name}) = {_CUT_AT})"
    for name in ("input_objects", "output_objects")
)


class _Scan(NamedTuple):
    """Which jobs a scan groups, and at what time of day the periods begin."""

    span: Span | None
    period_offset: timedelta = timedelta()


class JobExport(JobFeed):
    def __init__(self, store: Store, files: list[JobFiles], options: Options, paths: Sequence[Path]) -> None:
        """`paths` are the files as the report names them."""
        label = label_of(paths)
        self.source = Source("job history", label, scope=f"the jobs in {label}", unit="CRU")
        if all(file.time_column for file in files):
            self.origin = f"job history files with times in {options.timezone}"
        self._store, self._files, self._options = store, files, options
        self._tables = [file.table for file in files]
        self._scanned: _Scan | None = None
        self._activity: Activity | None = None

    def activity(self, asked: Span | None) -> Activity:
        if not self._activity:
            self._within_memory(partial(self._scan, self._likely_scan(asked)))
        assert self._activity
        return self._activity

    def separated(self, asked: Span | None) -> list[JobFeed]:
        self.activity(asked)
        with read_errors(self._tables):
            groups = files_with_own_windows(self._store)
        return [self._part(numbers) for numbers in groups] or [self]

    def _part(self, numbers: list[int]) -> "JobExport":
        """Return a feed of some of the files, from which the repeated jobs have already been removed."""
        chosen, paths = f"where file in {numbers}", paths_of(self._files)
        files = [replace(each, jobs=f"(from {each.jobs} {chosen})") for each in self._files]
        part = JobExport(self._store, files, self._options, [paths[number] for number in numbers])
        part._activity = read_activity(self._store, f"(from scanned_hours {chosen})")
        return part

    def fetch_totals(self, span: Span | None, period_offset: timedelta, *, by_day: bool = False) -> None:
        if by_day and span:
            # A history file asks for any spans, which may begin within a slot.
            if not self._has_totals_of(span):
                self._within_memory(partial(self._scan, _Scan(span)))
            groups = f"first_start >= {micros(span.start)} and first_start < {micros(span.end)}"
        else:
            if self._scanned != (wanted := _Scan(span, period_offset)):
                self._within_memory(partial(self._scan, wanted))
            groups = f"coalesce(slot >= {micros(span.start)}, true)" if span else "true"
        self._fill_totals(groups, by_day)

    def _has_totals_of(self, span: Span) -> bool:
        """Return whether the last scan grouped all the span's jobs, and none with a job outside it."""
        if not (self._scanned and self._scanned.span and self._scanned.span.within(span) == span):
            return False
        mixed = " or ".join(
            f"(first_start < {micros(end)} and last_start >= {micros(end)})" for end in (span.start, span.end)
        )
        return not self._store.row(f"select exists (from kind_totals where {mixed})")[0]

    def fetch_writes(self, span: Span, period_offset: timedelta) -> None:
        """The scan for the window has grouped the earlier writes too, so the files are not read again."""
        self._fill_totals(f"slot >= {micros(span.start)} and slot < {micros(span.end)}", by_day=False)

    def _fill_totals(self, slots: str, by_day: bool) -> None:
        groups = f"from kind_totals join job_kinds using (kind) where {slots}"
        fill_totals(self._store, groups, self._options.naming, by_day=by_day, lists="job_kinds")

    def fetch_sql(self, span: Span | None, *, by_day: bool = False) -> str | None:
        if not any("job_text" in table.columns for table in self._tables):
            return None
        log.info("Finding the distinct statements in %s", self.source.label)
        self._store.db.execute(f"create or replace temp view jobs as from file_jobs where {_inside(span)}")
        dialect = self._options.dialect or "clickzetta"
        values = {"text_dialect": dialect, "by_day": by_day, "with_users": self._options.with_users}
        fetch = partial(fill_result, self._store, "job_statements", self._options.naming, **values)
        with read_errors(self._tables):
            self._within_memory(fetch, texts=self._daily_statements(span) if by_day and span else 0)
            self._mark_cut_statements()
        return dialect

    def _daily_statements(self, span: Span) -> int:
        """Estimate the number of distinct statements, counting each once for every day on which it ran."""
        (count,) = self._store.row(f"""
            select count(distinct (kind, slot // {micros(DAY)})) from kind_totals join job_kinds using (kind)
            where outputs <> '' and last_start >= {micros(span.start)} and first_start < {micros(span.end)}
        """)
        return int(count)

    def close(self) -> None:
        for table in ("job_kinds", "kind_totals", "repeated_jobs"):
            self._store.db.execute(f"drop table if exists {table}")

    def _likely_scan(self, asked: Span | None) -> _Scan:
        """Guess which jobs the window will need, so that one scan can both find the window and total them.

        If no span is asked for, the time of the newest job is estimated from each file's start and end.
        """
        if self._options.history:
            # The history file asks for the days that it will probably store.
            return _Scan(asked)
        if asked is None:
            with read_errors(self._tables):
                times = [
                    file.table.likely_newest(file.time_column) for file in self._files if file.time_column
                ]
            if not (newest := max(filter(None, times), default=None)):
                return _Scan(None)
            asked = self._options.span_ending(last_hour(newest) + HOUR)
        return _Scan(span_to_fetch(asked), time_of_day(asked.end))

    def _within_memory(self, work: Callable[[], object], texts: int = 0) -> None:
        ids = sum(file.table.estimated_rows for file in self._files if file.has_ids)
        on_top = (ids * _BYTES_PER_ID + texts * _BYTES_PER_TEXT) // 10**6
        self._store.with_memory_limit(work, _MEGABYTES + _MEGABYTES_PER_THREAD * self._store.threads + on_top)

    def _scan(self, scan: _Scan) -> None:
        store, is_first = self._store, not self._activity
        self._read(scan, with_ids=is_first and any(file.has_ids for file in self._files))
        self._refuse_cut_lists()
        if is_first:
            files, self._files = self._files, without_repeated_jobs(store, self._files)
            if self._files != files:
                self._read(scan, with_ids=False)
            self._activity = read_activity(store, "scanned_hours")
        self.undated_jobs = store.row("select sum(undated) from scanned_hours")[0] or 0
        self._scanned = scan

    def _read(self, scan: _Scan, *, with_ids: bool) -> None:
        """Fill `job_kinds`, `kind_totals`, `scanned_hours` and `id_hashes`, nearly always in one pass."""
        log.info("Reading %s", self.source.label)
        db = self._store.db
        jobs = " union all ".join(
            f"select {file.time_column is not None} as dated, * from {file.jobs}" for file in self._files
        )
        with read_errors(self._tables):
            db.execute(f"""
                create or replace temp view file_jobs as
                select *, coalesce('job ' || nullif(job_id, ''), '') as job_label from ({jobs})
            """)
            for kind in _KIND_HASHES:
                db.execute(self._scan_query(scan, kind, ID_HASH if with_ids else "null::ubigint"))
                if self._store.row("select count(*) = count(distinct kind) from distinct_kinds")[0]:
                    break
        kinds = duckdb_step("files/job_kinds", self._options.naming)
        db.execute(f"create or replace temp table job_kinds as {kinds}; drop table distinct_kinds")

    def _scan_query(self, scan: _Scan, kind: str, id_hash: str) -> str:
        is_grouped = "inside"
        if scan.span and not self._options.history:
            # Earlier writes tell how often a table is usually written.
            is_grouped += f" or start_time < timestamp '{scan.span.start}' and output_objects <> ''"
        naming = self._options.naming
        # DuckDB streams the rows only into aggregates. For any other reader of `scanned`, it would hold them.
        return f"""
            create or replace temp table id_hashes (id_hash ubigint);
            create or replace temp table scanned_hours (
                file integer, first_job timestamp, last_job timestamp, jobs bigint, cost double,
                undated bigint, may_be_cut boolean, workspace varchar, output_objects varchar
            );
            create or replace temp table distinct_kinds as
            select {kind} as kind, * from (select {", ".join(f"'' as {name}" for name in _KIND)}) where false;

            create or replace temp table kind_totals as
            with marked as (
                select *, {_inside(scan.span)} as inside, {is_grouped} as is_grouped from file_jobs
            ), jobs as (
                -- Most rows of a long export are only counted, so their lists need no cleaning.
                select * replace (if(is_grouped, input_objects, null) as input_objects,
                                  if(is_grouped, output_objects, null) as output_objects)
                from marked
            ),
            scanned as materialized (
                select file, start_time, started, slot, cost, inside, {", ".join(_KIND)},
                       is_grouped, workspace, {id_hash} as id_hash, {_MAY_BE_CUT} as may_be_cut
                from ({duckdb_step("job_runs", naming, period_offset=micros(scan.period_offset))})
            ), hours as (
                insert into scanned_hours
                select file, min(start_time), max(start_time), count(*), sum(cost),
                       count_if(inside is null), bool_or(inside and may_be_cut),
                       any_value(workspace), any_value(nullif(outputs, ''))
                from scanned group by file, started // {micros(HOUR)}
            ), ids as (
                insert into id_hashes
                select unnest(list(id_hash)) from scanned
                where id_hash is not null group by id_hash % {_ID_LISTS}
            ), kinds as (
                insert into distinct_kinds
                select {kind}, * from (select distinct {", ".join(_KIND)} from scanned where is_grouped)
            ), grouped_runs as (
                select {kind} as kind, slot, cost, started from scanned where is_grouped
            )
            {duckdb_step("files/kind_totals", naming)}
        """

    def _refuse_cut_lists(self) -> None:
        """Raise an error if cz-cli cut a file's lists of objects, as tables would be missing."""
        if not self._store.row("select bool_or(may_be_cut) from scanned_hours")[0]:
            return
        query = f"select file from scanned_hours where may_be_cut and file in ({_CUT_FILES}) order by file"
        with read_errors(self._tables):
            cut = self._store.db.execute(query).fetchall()
        for (number,) in cut:
            raise LineageError(
                f"{paths_of(self._files)[number]} has a list of objects that stops at {_CUT_AT:,} "
                "characters, where cz-cli cuts a cell, so tables are missing from it. Export it again with "
                "--no-truncate."
            )

    def _mark_cut_statements(self) -> None:
        """Make sure that each statement that cz-cli cut becomes a gap."""
        store, may_be_cut = self._store, f"length(job_text) = {_CUT_AT}"
        if not store.row(f"select bool_or({may_be_cut}) from job_statements")[0]:
            return
        cut = store.db.execute(f"""
            select distinct job_text from file_jobs semi join job_statements using (job_text)
            where {may_be_cut} and file in ({_CUT_FILES})
        """).fetchall()
        store.stage(
            "cut_texts", ["cut varchar", "marked varchar"], [(text, as_unreadable(text)) for (text,) in cut]
        )
        store.db.execute("update job_statements set job_text = marked from cut_texts where job_text = cut")
        if cut:
            store.note_once(
                f"Statements that cz-cli cut at {_CUT_AT:,} characters are listed as gaps. Export the job "
                "history with --no-truncate to get their column lineage."
            )


def label_of(paths: Sequence[Path]) -> str:
    return paths[0].name + (f" and {len(paths) - 1:,} more" if len(paths) > 1 else "")


def _inside(span: Span | None) -> str:
    """SQL for whether a job counts. It is null for a job with no time in a file that has times."""
    if span is None:
        return "true"
    return f"(not dated or start_time >= timestamp '{span.start}' and start_time < timestamp '{span.end}')"
