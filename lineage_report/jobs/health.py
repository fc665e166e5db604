"""Finds the tables of one feed whose latest job failed, or that have missed a write."""

from datetime import datetime, timedelta
from typing import NamedTuple

from lineage_report.jobs import rhythm
from lineage_report.jobs.activity import Activity
from lineage_report.jobs.feed import JobFeed
from lineage_report.jobs.holidays import Holidays, read_holidays
from lineage_report.options import Options
from lineage_report.store import Facts, Store
from lineage_report.store.rows import HealthRow
from lineage_report.window import DAY, EPOCH, INSTANT, Span, last_midnight, time_of_day

# Rhythms are learnt from at most this much history: a year of monthly runs.
LOOK_BACK = 400 * DAY
# A live warehouse may charge for what is read. This still holds four monthly runs and a missed one.
LIVE_LOOK_BACK = 160 * DAY

# History files may have rows from before `last_failure` was stored. If such a row has both a failure and a
# success, their order is unknown.
_WRITES = """
    select table_name, null::varchar as system,
           coalesce(first_write, last_write) as first_write,
           last_write, greatest(write_cnt - failed_cnt, 1) as writes,
           coalesce(last_failure, if(last_write is null, coalesce(first_dml, slot), null)) as last_failure,
           failed_cnt > 0 and first_write is null and last_write is not null as is_unordered
    from job_costs where table_name is not null and write_cnt > 0 and slot is not null
        -- Otherwise none of these jobs has finished.
        and (last_write is not null or failed_cnt is distinct from 0)
"""


class _Table(NamedTuple):
    name: str
    system: str | None
    # The time of its last successful write, and that of a failure after it.
    written: float | None
    failed: float | None
    # True if the order of its last write and a failure is unknown.
    may_have_failed: bool
    writes: list[rhythm.Writes]


def collect_other_writes(
    store: Store, feed: JobFeed, activity: Activity, fetched: Span, options: Options
) -> None:
    """Note the writes that the feed has outside the span that was fetched for the window."""
    if not activity.hours or (feed.is_live and not options.asks_for_health):
        return
    if feed.is_live:
        spans = [Span(fetched.end - LIVE_LOOK_BACK, fetched.start)]
    else:
        oldest = last_midnight(activity.all_hours[0].first_job)
        spans = [Span(max(oldest, fetched.end - LOOK_BACK), fetched.start)]
        if not options.until and activity.newest >= fetched.end:
            # A history file's window ends with its last whole day, but a table may have been written since.
            spans.append(Span(fetched.end, last_midnight(activity.newest) + DAY))
    for span in spans:
        if span.start < span.end and (feed.is_live or activity.all_hours[0].first_job < span.end):
            feed.fetch_writes(span, time_of_day(fetched.end))
            collect_writes(store)


def collect_writes(store: Store) -> None:
    """Add what `job_costs` and `job_edges` now hold to `job_writes` and `job_inputs`."""
    store.db.execute(f"""
        insert into job_writes by name {_WRITES};
        insert into job_inputs select table_name, upstream, last_success from job_edges
    """)


def add_health(store: Store, source: int, feed: JobFeed, activity: Activity, until: datetime | None) -> None:
    """Judge the tables in `job_writes`, add the result to the facts, and empty that table.

    `until` is the time to judge at, unless the feed ends before it.
    """
    if activity.hours:
        now = until if until and feed.is_live else min(activity.newest + INSTANT, until or datetime.max)
        # A live warehouse lacks nothing, so a pause in its jobs is real.
        holes = [] if feed.is_live else activity.holes(now)
        spans = [(_seconds(hole.start), _seconds(hole.end)) for hole in holes if hole.start < now]
        _judge_tables(store, source, rhythm.Coverage(_seconds(activity.start), _seconds(now), spans))
    store.db.execute("delete from job_writes; delete from job_inputs")


def _judge_tables(store: Store, source: int, coverage: rhythm.Coverage) -> None:
    now = _time(coverage.end)
    grace = f"least({rhythm.GRACE}, greatest({rhythm.SHORTEST_GRACE}, {rhythm.HOUR} + pause / 2))"
    # Most tables need no closer look: they were written less than their average pause ago, or too seldom to
    # have a schedule.
    store.db.execute(f"""
        create or replace temp table latest_writes as
        with latest as (
            select table_name, system, max(last_write) as written, max(last_failure) as failed,
                   max(last_write) filter (is_unordered) as unordered, sum(writes) as runs,
                   epoch(max(last_write) - min(first_write)) / nullif(sum(writes) - 1, 0) as pause
            from job_writes group by table_name, system
        )
        select *, coalesce(failed > coalesce(written, '-infinity'), false) as has_failed,
               coalesce(written = unordered, false) as may_have_failed,
               coalesce({coverage.end} - epoch(written)
                        <= least(pause, {rhythm.DAY}) + {grace}, false) as is_recent,
               has_failed or (not is_recent and runs >= {rhythm.FEWEST_RUNS}) as is_doubtful
        from latest;

        insert into table_health by name
        select {source} as source, table_name, system,
               if((is_recent or {coverage.end} - epoch(written) <= {rhythm.DAY}) and not may_have_failed,
                  'ok', null) as status,
               written as last_write, timestamp '{now}' as judged_at
        from latest_writes where not is_doubtful
    """)
    doubtful = store.db.execute("""
        select table_name, system, epoch(written), if(has_failed, epoch(failed), null), may_have_failed,
               list(epoch(coalesce(first_write, last_failure))),
               list(epoch(coalesce(last_write, last_failure))), list(writes)
        from (from latest_writes where is_doubtful) as doubtful
        join (select * rename (system as its_system) from job_writes) using (table_name)
        where system is not distinct from its_system group by all
    """).fetchall()
    tables = [
        _Table(table, system, written, failed, may_have_failed, sorted(map(rhythm.Writes, *columns)))
        for table, system, written, failed, may_have_failed, *columns in doubtful
    ]
    rows = [_judge_table(source, table, coverage, None) for table in tables]
    if holidays := read_holidays(store, rows, coverage):
        rows = [
            _judge_table(source, table, coverage, holidays) if row.status == "late" else row
            for table, row in zip(tables, rows, strict=True)
        ]
    store.add_facts(Facts(table_health=rows))
    store.db.execute(f"""
        insert into health_edges by name
        select distinct {source} as source, table_name, upstream
        from job_inputs join (
            select table_name, status, last_write from table_health where source = {source}
        ) using (table_name)
        where status in ('failing', 'late')
           -- A table that is not written in the window has no edges there, but its input may be broken.
           or (status = 'ok' and last_success >= last_write - to_seconds({rhythm.RUN_LENGTH})
               and table_name not in (select table_name from edges
                                      where source = {source} and upstream is not null));
        drop table latest_writes
    """)


def _judge_table(
    source: int, table: _Table, coverage: rhythm.Coverage, holidays: Holidays | None
) -> HealthRow:
    now, written, failed = coverage.end, table.written, table.failed
    is_holiday = holidays.includes if holidays and rhythm.takes_weekends_off(table.writes) else None
    # A failed run shows the schedule too.
    verdict = rhythm.judge(table.writes, max(written or 0, failed or 0), coverage, is_holiday)
    evidence = [f"last write {_ago(now - written)}" if written else "no successful write in the history"]
    evidence += [f"usually {verdict.rhythm}"] if verdict else []
    last_write = _time(written) if written else None
    row = HealthRow(source, table.name, system=table.system, last_write=last_write, judged_at=_time(now))
    # A job that succeeded may lie in a hole after the failure.
    if failed and not coverage.lacks(failed, now):
        text = "; ".join([f"last job failed {_ago(now - failed)}", *evidence])
        return row._replace(status="failing", evidence=text, since=_time(failed), is_scheduled=bool(verdict))
    if verdict and verdict.missed:
        # Another source may time the last write a little later, as by its end.
        since = _time(((written or verdict.missed) + verdict.missed) / 2)
        return row._replace(status="late", evidence="; ".join(evidence), since=since, is_scheduled=True)
    if verdict and not verdict.is_sure:
        return row._replace(evidence="; ".join(evidence))
    is_ok = verdict or now - (written or 0) <= rhythm.DAY
    return row._replace(status="ok" if is_ok and not (failed or table.may_have_failed) else None)


def _ago(seconds: float) -> str:
    for unit, length, least in (("day", rhythm.DAY, 2), ("hour", rhythm.HOUR, 2), ("minute", 60, 2)):
        if seconds >= least * length:
            return f"{int(seconds // length):,} {unit}s ago"
    return "a moment ago"


def _seconds(time: datetime) -> float:
    return (time - EPOCH).total_seconds()


def _time(seconds: float) -> datetime:
    return EPOCH + timedelta(seconds=seconds)
