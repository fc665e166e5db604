"""A history file as a feed of jobs, so that its days get the same window and figures as any other source."""

from datetime import datetime, timedelta

from lineage_report.archive.file import ArchiveFile
from lineage_report.archive.header import Header
from lineage_report.archive.recorded import read_lineage
from lineage_report.errors import LineageError
from lineage_report.jobs.activity import Activity, Hour
from lineage_report.jobs.feed import JobFeed, RecordedLineage
from lineage_report.options import Options
from lineage_report.store import Row, Store
from lineage_report.window import FAR_FUTURE, INSTANT, Span, date_ranges, day_span, last_midnight, now


class JobArchive(JobFeed):
    def __init__(
        self, store: Store, file: ArchiveFile, header: Header, options: Options, undated_jobs: int
    ) -> None:
        self.source, self.counts_jobs, self.undated_jobs = header.source(), header.counts_jobs, undated_jobs
        # Whether any statement that was fetched is stored without its literals.
        self.lacks_literals = False
        self._store, self._file, self._options = store, file, options
        self._dialect = header.dialect_for(options)
        self._activity = self._read_activity()
        self._window_start = datetime.min

    def window_end(self, until: datetime | None) -> datetime:
        """Return the midnight at or before `until`, or else the end of the newest complete stored day.

        The file holds calendar days, so its window always ends at a midnight.
        """
        return last_midnight(until) if until else self._newest_whole_day().end

    def activity(self, asked: Span | None) -> Activity:
        if asked and not self._activity.covers_a_whole_day(asked):
            busy = (day for day, each in self._file.days.items() if each.jobs)
            raise LineageError(
                f"{self._file.path} holds no whole day of {date_ranges(asked.whole_days())}. It has jobs of "
                f"{date_ranges(busy)}. Those stay stored. Change --days or --until, or add an export with "
                "the rest of a day (UTC)."
            )
        self._window_start = asked.start if asked else datetime.min
        return self._activity

    def fetch_totals(self, span: Span | None, period_offset: timedelta, *, by_day: bool = False) -> None:
        rows, days = self._file.rows, _days_of(span)
        costs = f"from {rows('costs')} where {days}"
        if self._store.row(f"select exists ({costs} and repeats)")[0]:
            costs = self._without_repeats(costs)
        # The file is as quick to read as a copy in memory, so a view takes the place of the table.
        self._store.db.execute(f"""
            create or replace temp view job_costs as
            select * exclude (job_day, repeats) replace (coalesce(slot, job_day::timestamp) as slot)
            from ({costs})
        """)
        # Format 1 has no times of day, and only edges that succeeded.
        edges = f"""
            select table_name, upstream, max(coalesce(last_run, job_day::timestamp)) as last_run,
                   max(if(last_run is null, job_day::timestamp, last_success)) as last_success
            from {rows("edges")} where {days} group by all
        """
        self._store.refill("job_edges", edges)

    def _without_repeats(self, costs: str) -> str:
        """Narrow a SELECT of stored costs, so that the jobs at a midnight count once.

        A day of format 1 ends with the jobs at midnight, and the next day, in format 2, begins with them. The
        exception is a table with the same number of runs on every day: the window lacks its very first
        midnight, which format 1 gave to the day before, so the repeat makes up for it.
        """
        return f"""
            with stored as not materialized ({costs}),
            steady as (
                select table_name from (
                    select table_name, sum(dml_job_cnt + query_job_cnt + all_jobs) as runs from stored
                    group by table_name, job_day
                )
                group by table_name
                having min(runs) = max(runs) and count(*) = (select count(distinct job_day) from stored)
            )
            from stored
            where repeats is not true or job_day <= '{self._window_start.date()}'
               or job_day - 1 in (select job_day from {self._file.rows("days")} where starts_at_midnight)
               or coalesce(table_name, '') in (select coalesce(table_name, '') from steady)
        """

    def fetch_sql(self, span: Span | None, *, by_day: bool = False) -> str | None:
        within = _days_of(span) + (f" and last_start >= '{span.start}'" if span else "")
        count, masked = self._store.row(
            f"select count(*), bool_or(masked) from archive.statements where {within}"
        )
        if not count:
            return None
        self.lacks_literals |= masked
        # Of a statement's many days, only the last one's text is read.
        statements = f"""
            with stored as not materialized (
                select rowid as row, {self._file.columns("statements")} from archive.statements
            )
            select inputs, outputs, fingerprint, job_text, job_label, last_start, total as cost,
                   if({self._options.with_users}, job_user, '') as job_user, all_failed as is_failed
            from stored join (
                select arg_max(row, last_start) as row, sum(cost) as total, min(is_failed) as all_failed
                from stored where {within} group by inputs, outputs, fingerprint
            ) using (row)
        """
        self._store.refill("job_statements", statements)
        return self._dialect

    def fetch_lineage(self, span: Span | None, *, by_day: bool = False) -> list[RecordedLineage]:
        within = (
            f"last_start >= '{span.start}' and job_day <= '{(span.end - INSTANT).date()}'" if span else "true"
        )
        found = read_lineage(self._store, self._file, within)
        self.lacks_literals |= bool(found)
        return found

    def recorded_writes(self) -> list[Row]:
        # Files that overlap may each have added the same run.
        return self._store.db.execute(f"""
            select distinct * exclude (job_day) from {self._file.rows("writes")}
            where coalesce(last_write, last_failure) < timestamp '{self._options.until or FAR_FUTURE}'
        """).fetchall()

    def _read_activity(self) -> Activity:
        days = self._file.days
        rows = self._store.db.execute(f"from {self._file.rows('hours')}").fetchall()
        hours = [Hour._make(hour) for day, *hour in rows if days[day].starts_at_midnight]
        covered = [span for each in days.values() for span in each.covered]
        # Format 1 has only whole days, and only their totals.
        for day, each in days.items():
            if not each.starts_at_midnight:
                covered.append(span := day_span(day))
                if each.first_job and each.last_job:
                    first, last = (min(time, span.end - INSTANT) for time in (each.first_job, each.last_job))
                    hours.append(Hour(first, last, each.jobs, each.cost))
        return Activity(hours, covered)

    def _newest_whole_day(self) -> Span:
        """The newest stored day that is over, and that lacks none of the usual jobs."""
        activity = self._activity
        has_late_strays = any(stray.first_job > activity.newest for stray in activity.strays)
        newest = activity.newest.date() if has_late_strays else max(self._file.days)
        days = [day_span(day) for day in sorted(self._file.days, reverse=True) if day <= newest]
        past = [day for day in days if day.end <= last_midnight(now())] or days
        if not (holes := activity.holes(days[0].end) if activity.hours else []):
            return past[0]
        # Skip the newest day if it may lack any jobs at all, since the next export may complete it.
        if len(past) > 1 and activity.may_lack_jobs(past[0], holes):
            past.pop(0)
        return next((day for day in past if not activity.is_incomplete(day, holes, day.end)), past[0])


def _days_of(span: Span | None) -> str:
    return f"job_day >= '{span.start.date()}' and job_day < '{span.end.date()}'" if span else "true"
