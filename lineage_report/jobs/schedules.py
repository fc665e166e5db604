"""Finds the tables whose jobs run on a schedule, so that no period gets one run too many or too few.

A nightly job that starts at 02:00:03 one night and at 01:59:58 the next has two runs in one period that
ends at 02:00. A job that is due at 10:40 has no run in the last period of an export that was taken at 10:20.
For such a table the periods begin up to 90 minutes earlier, at the nearest time at which its runs are
spread most evenly. Each of its periods is still 24 hours long.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from lineage_report.store import Store
from lineage_report.window import DAY, SLOT_MARGIN, SLOT_STEP, micros

# Schedules are looked for in at least this many periods, however short the window is.
ENOUGH_PERIODS = 5
# Whether a table is worth searching is judged from this many of the latest periods.
_PERIODS_SAMPLED = 21
# Jobs at random times can look scheduled by chance. So a schedule that was seen on few days, or that has
# exceptions, is accepted only if at least this share of the written tables have a schedule.
_SCHEDULED_SHARE = 0.1
_SURE_AGREEMENTS = 3
# On a schedule, the time of day of the first run may differ by this much between two periods.
_MOST_WANDER = timedelta(minutes=30)
# Runs count as scheduled only if their number per day divides this evenly, as 24 does and 7 does not.
_MINUTES_A_DAY = 24 * 60


class Series(NamedTuple):
    """One kind of job in the rows of `job_costs`. Writes and reads have schedules of their own."""

    name: str
    runs: str
    first_start: str
    totals: tuple[str, ...]


SERIES = (
    Series(
        "dml",
        "dml_job_cnt",
        "first_dml",
        ("dml_cost", "dml_job_cnt", "dml_share", "write_cnt", "failed_cnt", "dml_unpriced_cnt"),
    ),
    Series(
        "query",
        "query_job_cnt",
        "first_query",
        ("query_cost", "query_job_cnt", "query_share", "read_cnt", "query_unpriced_cnt"),
    ),
    Series("all", "all_jobs", "first_job", ("all_jobs", "failed_jobs", "compaction_jobs", "unpriced_jobs")),
)


def period_of(time: str, end: datetime, shift: str = "0") -> str:
    """SQL for the number of a time's period: 0 for the last one before `end`, 1 for the one before that."""
    # Counting from a day after the end keeps the division off negative numbers, which it rounds upwards.
    return f"(({micros(end + DAY) - 1} - epoch_us({time}) - {shift}) // {micros(DAY)} - 1)"


def find_schedules(store: Store, end: datetime, whole: Sequence[int], doubtful: Sequence[int] = ()) -> None:
    """Fill `job_schedules` by comparing each period with the one a day before it, and a week before it.

    `whole` has the numbers of the periods that lack no job, and `doubtful` of those that may lack some.
    """
    known = {*whole, *doubtful}
    pairs = [
        (lag, period, period + lag, period in whole, period + lag in whole)
        for lag in (1, 7)
        for period in known
        if period + lag in known
    ]
    columns = ["lag int", "later bigint", "earlier bigint", "later_is_whole bool", "earlier_is_whole bool"]
    store.stage("period_pairs", columns, pairs)
    least_agreements = 1 if len(known) == 2 else 2
    store.db.execute(f"""
        delete from job_schedules;
        insert into job_schedules
        with by_period as ({_runs_by_period(end, min(known, default=0))}),
        compared as (
            select table_name, series, shift, lag, later_is_whole, earlier_is_whole,
                   coalesce(max(runs) filter (period = later), 0) as later_runs,
                   coalesce(max(runs) filter (period = earlier), 0) as earlier_runs,
                   min(first_run) as earliest, max(first_run) - min(first_run) as wander
            from by_period
            join (select *, unnest([later, earlier]) as period from period_pairs) using (period)
            group by table_name, series, shift, lag, later, later_is_whole, earlier_is_whole
        ), judged as (
            select table_name, series, shift, lag, min(earliest) as first_run,
                   count_if(later_runs = earlier_runs and wander <= {micros(_MOST_WANDER)}
                            and {_MINUTES_A_DAY} % later_runs = 0) as agreements,
                   count_if(later_runs <> earlier_runs) as differences,
                   -- A doubtful period with fewer runs may only lack them.
                   count_if(later_runs < earlier_runs and later_is_whole
                            or earlier_runs < later_runs and earlier_is_whole) as exceptions,
                   max(greatest(later_runs, earlier_runs)) as most_runs
            from compared group by table_name, series, shift, lag
        )
        select table_name, series, shift, if(lag = 1 and exceptions = 0, most_runs, null) as runs, first_run,
               exceptions = 0 and agreements >= {_SURE_AGREEMENTS} as is_sure
        from judged
        where agreements >= if(lag = 1, greatest({least_agreements}, exceptions), 1)
          and (lag = 1 or exceptions = 0)
        qualify 1 = row_number() over (
            partition by table_name, series
            order by is_sure and differences = 0 desc, lag, exceptions, differences, shift
        );

        delete from job_schedules where not is_sure
           and (select count(table_name) from job_schedules where series = 'dml')
               < {_SCHEDULED_SHARE} * (select count(distinct table_name) from job_costs where dml_job_cnt > 0)
    """)


def _runs_by_period(end: datetime, newest: int) -> str:
    """Return a SELECT that counts each table's runs per series and period, for each candidate shift.

    A shift is how many microseconds earlier the table's periods begin. `newest` is the number of the latest
    period that has jobs.
    """
    series = " union all ".join(
        f"select table_name, '{each.name}' as series, slot, {each.runs} as runs, "
        f"epoch_us({each.first_start}) as first_start from job_costs where {each.runs} > 0"
        for each in SERIES
    )
    shifts = list(range(0, micros(SLOT_MARGIN) + 1, micros(SLOT_STEP)))
    day = micros(DAY)
    first_run = f"min(first_start) - {micros(end)} + (period + 1) * {day} as first_run"
    return f"""
        with slots as materialized ({series}),
        unshifted as (
            select table_name, series, {period_of("slot", end)} as period, sum(runs) as runs, {first_run},
                   bool_or({period_of("slot", end, str(shifts[-1]))} <> period) as is_near_end
            from slots where period <= {newest + _PERIODS_SAMPLED} group by table_name, series, period
        ),
        -- Only series that mostly keep their number of runs and their hour are searched. The hour is also
        -- counted from half a day later, where the first and the last minutes of a period lie side by side.
        candidates as (
            select table_name, series, unnest(if(bool_or(is_near_end), {shifts}, [0]))::bigint as shift
            from unshifted group by table_name, series
            having mad(runs) <= 1
               and least(mad(first_run::double), mad((first_run::double + {day // 2}) % {day}))
                   <= {micros(2 * _MOST_WANDER)}
        )
        select slots.table_name, slots.series, shift, {period_of("slot", end, "shift")} as period,
               sum(runs) as runs, {first_run}
        from slots join candidates
            on candidates.table_name is not distinct from slots.table_name
           and candidates.series = slots.series
        group by slots.table_name, slots.series, shift, period
    """


def lacks_scheduled_run(store: Store, end: datetime, period: int, due_before: datetime) -> bool:
    """Return whether any scheduled table has fewer runs than usual in the period.

    Only tables whose first run in the period is due before `due_before` are checked.
    """
    start = end - DAY * (period + 1)
    runs = " ".join(f"when '{each.name}' then {each.runs}" for each in SERIES)
    return bool(
        store.db.execute(f"""
            select 1 from job_schedules as usual
            left join (
                from job_costs where slot >= '{start - SLOT_MARGIN}' and slot < '{start + DAY}'
            ) as found on found.table_name is not distinct from usual.table_name
               and {period_of("slot", end, "shift")} = {period}
            where first_run < {micros(due_before - start)}
            group by usual.table_name, series, runs having coalesce(sum(case series {runs} end), 0) < runs
            limit 1
        """).fetchall()
    )
