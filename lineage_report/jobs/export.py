"""Jobs in local files. All the files are one feed, which DuckDB checks and totals in a single scan."""

import logging
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from lineage_report.errors import LineageError
from lineage_report.formats import read_errors
from lineage_report.jobs.activity import Activity, read_activity
from lineage_report.jobs.feed import JobFeed
from lineage_report.jobs.periods import span_to_fetch
from lineage_report.jobs.queries import duckdb_step
from lineage_report.jobs.repeats import ID_HASH, JobFile, without_repeated_jobs
from lineage_report.jobs.steps import fill_result, fill_totals
from lineage_report.options import Options
from lineage_report.store import Source, Store
from lineage_report.window import EPOCH, HOUR, Span, last_hour, micros, time_of_day

log = logging.getLogger(__name__)

# DuckDB's memory limit for a scan. Without one, it keeps each file's groups, all job ids, and the whole of a
# CSV that one thread reads in memory.
_MEGABYTES, _MEGABYTES_PER_THREAD = 400, 100
# cz-cli cuts a cell to this many characters, and leaves no other sign of it in a CSV.
_CUT_AT = 3000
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
    def __init__(self, store: Store, source: Source, files: list[JobFile], options: Options) -> None:
        self.source = source
        if all(file.time_column for file in files):
            self.origin = f"job history files with times in {options.timezone}"
        self._store, self._files, self._options = store, files, options
        self._tables = [file.table for file in files]
        self._scanned: _Scan | None = None
        self._activity = Activity([])

    def activity(self, asked: Span | None) -> Activity:
        if not self._scanned:
            self._within_memory(partial(self._scan, self._likely_scan(asked)))
        return self._activity

    def fetch_totals(self, span: Span | None, period_offset: timedelta, *, by_day: bool = False) -> None:
        if self._scanned != (wanted := _Scan(span, period_offset)):
            self._within_memory(partial(self._scan, wanted))
        groups = "from file_job_groups" + (
            f" where coalesce(slot >= {micros(span.start)}, true)" if span else ""
        )
        # A history file asks for spans that begin within a slot, and its scans keep no earlier jobs.
        groups = "from file_job_groups" if self._options.history else groups
        fill_totals(self._store, groups, self._options.naming, by_day=by_day)

    def fetch_writes(self, span: Span, period_offset: timedelta) -> None:
        """The scan for the window has grouped the earlier writes too, so the files are not read again."""
        groups = f"from file_job_groups where slot >= {micros(span.start)} and slot < {micros(span.end)}"
        fill_totals(self._store, groups, self._options.naming, by_day=False)

    def fetch_sql(self, span: Span | None, *, by_day: bool = False) -> str | None:
        if not any("job_text" in table.columns for table in self._tables):
            return None
        log.info("Finding the distinct statements in %s", self.source.label)
        self._store.db.execute(f"create or replace temp view jobs as from file_jobs where {_inside(span)}")
        dialect = self._options.dialect or "clickzetta"
        values = {"text_dialect": dialect, "by_day": by_day, "with_users": self._options.with_users}
        with read_errors(self._tables):
            self._within_memory(
                partial(fill_result, self._store, "job_statements", self._options.naming, **values)
            )
        return dialect

    def close(self) -> None:
        self._store.db.execute("drop table if exists file_job_groups; drop table if exists repeated_jobs")

    def _likely_scan(self, asked: Span | None) -> _Scan:
        """Guess which jobs the window will need, so that one scan can both find the window and total them.

        If no span is asked for, the time of the newest job is estimated from each file's start and end.
        """
        if self._options.history:
            # Which days a history file needs is known only after this scan, so it groups no job.
            return _Scan(Span(EPOCH, EPOCH))
        if asked is None:
            with read_errors(self._tables):
                times = [
                    file.table.likely_newest(file.time_column) for file in self._files if file.time_column
                ]
            if not (newest := max(filter(None, times), default=None)):
                return _Scan(None)
            asked = self._options.span_ending(last_hour(newest) + HOUR)
        return _Scan(span_to_fetch(asked), time_of_day(asked.end))

    def _within_memory(self, work: Callable[[], object]) -> None:
        self._store.with_memory_limit(work, _MEGABYTES + _MEGABYTES_PER_THREAD * self._store.threads)

    def _scan(self, scan: _Scan) -> None:
        store, is_first = self._store, not self._scanned
        self._read(scan, with_ids=is_first and any(file.has_ids for file in self._files))
        for (number,) in store.db.execute(
            "select distinct file from scanned_hours where may_be_cut"
        ).fetchall():
            self._refuse_cut_lists(self._files[number])
        if is_first:
            files, self._files = self._files, without_repeated_jobs(store, self._files)
            if self._files != files:
                self._read(scan, with_ids=False)
            self._activity = read_activity(store, "scanned_hours")
        self.undated_jobs = store.row("select sum(undated) from scanned_hours")[0] or 0
        self._scanned = scan

    def _read(self, scan: _Scan, *, with_ids: bool) -> None:
        """One pass over the files fills `file_job_groups`, `scanned_hours` and `id_hashes`."""
        log.info("Reading %s", self.source.label)
        add_ids = f"insert into id_hashes select {ID_HASH} from"
        # DuckDB streams the rows of several files only into aggregates. For an insert it would hold them all.
        streams_ids = with_ids and len(self._files) == 1
        earlier_writes = ""
        if scan.span and not self._options.history:
            earlier_writes = f" or start_time < timestamp '{scan.span.start}' and output_objects <> ''"
        jobs = " union all ".join(
            f"select {number} as file, {file.time_column is not None} as dated, * from {file.jobs}"
            for number, file in enumerate(self._files)
        )
        with read_errors(self._tables):
            self._store.db.execute(f"""
                create or replace temp view file_jobs as
                select *, coalesce('job ' || nullif(job_id, ''), '') as job_label from ({jobs});
                create or replace temp table id_hashes (id_hash ubigint);
                create or replace temp table scanned_hours (
                    file integer, first_job timestamp, last_job timestamp, jobs bigint, cost double,
                    undated bigint, may_be_cut boolean
                );

                create or replace temp table file_job_groups as
                with scanned as materialized (
                    select * exclude (job_text, job_label, job_user, workspace),
                           {_inside(scan.span)} as inside
                    from file_jobs
                ), hours as (
                    insert into scanned_hours
                    select file, min(start_time), max(start_time), count(*), sum(cost),
                           count_if(inside is null), bool_or(inside and ({_MAY_BE_CUT}))
                    from scanned group by file, epoch_us(start_time) // {micros(HOUR)}
                ), {f"ids as ({add_ids} scanned)," if streams_ids else ""}
                jobs as (from scanned where inside{earlier_writes})
                {duckdb_step("job_groups", self._options.naming, period_offset=micros(scan.period_offset))}
            """)
            if with_ids and not streams_ids:
                self._store.db.execute(f"{add_ids} file_jobs")

    def _refuse_cut_lists(self, file: JobFile) -> None:
        """Raise an error if cz-cli cut the file's lists of objects at 3,000 characters.

        A list may have exactly that length by chance, so a file that also has a longer cell is accepted.
        """
        with read_errors([file.table]):
            longest_list, longest_text = self._store.row(f"""
                select max(greatest(length(input_objects), length(output_objects))), max(length(job_text))
                from {file.jobs}
            """)
        if longest_list == _CUT_AT >= (longest_text or 0):
            raise LineageError(
                f"{file.table.path} has a list of objects that stops at {_CUT_AT:,} characters, where cz-cli "
                "cuts a cell, so tables are missing from it. Export it again with --no-truncate."
            )


def _inside(span: Span | None) -> str:
    """SQL for whether a job counts. It is null for a job with no time in a file that has times."""
    if span is None:
        return "true"
    return f"(not dated or start_time >= timestamp '{span.start}' and start_time < timestamp '{span.end}')"
