"""Recognizes a holiday: a day that nearly all the tables with weekends off skipped, while the others ran.

Times are seconds since 1970 in UTC. The time zone is unknown, so a day may start at any full hour.
"""

from bisect import bisect_left
from collections.abc import Sequence

from lineage_report.jobs import rhythm
from lineage_report.jobs.rhythm import DAY, HOUR, WEEK, Coverage, Writes
from lineage_report.store import Store
from lineage_report.store.rows import HealthRow

# A day is a holiday if this share of the tables that were due skipped it, and they are at least this many.
_SKIPPING_SHARE = 0.8
_FEWEST_SKIPPING = 3
# A sample of the tables is enough.
_MOST_TABLES = 200
# A run that was skipped for a holiday is overdue by this time, whatever its schedule.
_LONGEST_DELAY = 8 * DAY
# A run that is usually this near the end of a day may fall on either side of it.
_MARGIN = 1.5 * HOUR


class Holidays:
    def __init__(self, weekday_tables: Sequence[Sequence[Writes]], coverage: Coverage) -> None:
        self._times = [sorted(time for each in writes for time in each[:2]) for writes in weekday_tables]
        self._now = coverage.end
        self._by_start: dict[float, bool] = {}

    def includes(self, time: float) -> bool:
        starts = ((time // HOUR - hours) * HOUR for hours in range(24))
        return time > self._now - _LONGEST_DELAY and any(map(self._begins_at, starts))

    def _begins_at(self, start: float) -> bool:
        if start not in self._by_start:
            end = start + DAY
            first, last = start + _MARGIN, min(end - _MARGIN, self._now - rhythm.GRACE)
            idle = [times for times in self._times if not _has_time(times, start, end)]
            # The same day of the last week may have been a holiday too.
            skipped = sum(
                any(_has_time(times, first - ago, last - ago) for ago in (WEEK, 2 * WEEK)) for times in idle
            )
            ran = len(self._times) - len(idle)
            self._by_start[start] = skipped >= max(_FEWEST_SKIPPING, _SKIPPING_SHARE * (skipped + ran))
        return self._by_start[start]


def _has_time(times: list[float], start: float, end: float) -> bool:
    return bisect_left(times, start) < bisect_left(times, end)


def read_holidays(store: Store, judged: Sequence[HealthRow], coverage: Coverage) -> Holidays | None:
    """Find the recent holidays in `job_writes`. `judged` has the statuses that hold if there are none."""
    if not any(row.status == "late" for row in judged):
        return None
    problems = [(row.table_name, row.status == "late") for row in judged if row.status in ("late", "failing")]
    store.stage("problems", ["table_name varchar", "is_late boolean"], problems)
    store.db.execute(f"""
        create or replace temp view recent_writes as
        from job_writes where epoch(last_write) > {coverage.end - _LONGEST_DELAY - 2 * WEEK};

        create or replace temp table days_worked as
        select table_name, system, bit_count(bit_or(1 << dayofweek(last_write))) as weekdays
        from recent_writes group by table_name, system
    """)
    (late_share,) = store.row("""
        select avg(coalesce(is_late, false)::integer)
        from days_worked left join problems using (table_name) where weekdays = 7
    """)
    # If most of the tables that are written every day have stopped too, the scheduler is down.
    if (late_share or 0) > 0.5:
        return None
    rows = store.db.execute(f"""
        with sample as (
            select table_name, system as its_system from days_worked
            -- A table that waits for a broken input says nothing about the calendar.
            anti join (from job_inputs where upstream in (select table_name from problems)
                                         and upstream <> table_name) using (table_name)
            -- Five working days can touch six days in UTC.
            where weekdays in (5, 6) order by hash(table_name) limit {_MOST_TABLES}
        )
        select list(epoch(first_write)), list(epoch(last_write)), list(writes)
        from sample join recent_writes using (table_name)
        where system is not distinct from its_system group by table_name, system
    """).fetchall()
    weekday_tables = [
        writes
        for writes in (sorted(map(Writes, *columns)) for columns in rows)
        if rhythm.takes_weekends_off(writes) and rhythm.judge(writes, writes[-1].last, coverage)
    ]
    return Holidays(weekday_tables, coverage) if len(weekday_tables) >= _FEWEST_SKIPPING else None
