"""Takes each feed of jobs through the same steps: choose the window, fetch its totals, and add the facts."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import datetime, timedelta

from lineage_report.jobs.activity import Activity
from lineage_report.jobs.feed import JobFeed
from lineage_report.jobs.health import add_health, collect_other_writes, collect_writes
from lineage_report.jobs.periods import (
    counted_costs,
    counted_edges,
    settle_window,
    span_of_counted_jobs,
    span_to_fetch,
)
from lineage_report.jobs.statements import add_job_sql, add_recorded_lineage
from lineage_report.measures import LAST_TIMES, MEASURES, UNPRICED_COUNTS
from lineage_report.options import Options
from lineage_report.store import JobCounts, Store
from lineage_report.window import DAY, HOUR, Span, Window, date_ranges, last_hour, time_of_day


def add_jobs(store: Store, feeds: Sequence[JobFeed], options: Options) -> None:
    """Add each feed's edges, costs and lineage to the store, and close the feeds.

    All feeds that count jobs get the same window end, so that their figures can be added together.
    """
    with ExitStack() as stack:
        for feed in feeds:
            stack.enter_context(closing(feed))
        counted = [feed for feed in feeds if feed.counts_jobs]
        if not options.days and (days := max(filter(None, (feed.days for feed in counted)), default=None)):
            options = replace(options, days=days)
        end = max(filter(None, (feed.window_end(options.until) for feed in counted)), default=None)
        for feed in feeds:
            if not feed.counts_jobs:
                _add_lineage_only(store, feed, options)
        asked = options.span_ending(end) if end else None
        counted = [part for feed in counted for part in feed.separated(asked)]
        for feed in counted:
            _add_feed(store, feed, end, "The history" if len(counted) == 1 else feed.source.label, options)


def _add_feed(store: Store, feed: JobFeed, end: datetime | None, name: str, options: Options) -> None:
    asked = options.span_ending(end) if end else None
    activity = feed.activity(asked)
    feed.fetch_totals(asked and span_to_fetch(asked), time_of_day(end) if end else timedelta())
    window = settle_window(store, activity, asked, options.days or 1)
    costs = f"({counted_costs(store, asked, window)})"
    *counts, unpriced, left_out = (
        int(count or 0)
        for count in store.row(f"""
            select sum(all_jobs), sum(failed_jobs), sum(compaction_jobs), sum(dml_job_cnt + query_job_cnt),
                   sum(unpriced_jobs), sum(left_out)
            from {costs} where table_name is null
        """)
    )
    total, failed, compaction, unattributed = counts
    jobs = JobCounts(total, failed, compaction, unattributed, feed.undated_jobs, unpriced)
    _note_window(store, name, window, asked)
    note_strays(store, feed.source.label, activity)
    if jobs.undated:
        store.notes.append(f"Jobs left out because they have no start time: {jobs.undated:,}.")
    if left_out:
        store.notes.append(f"Jobs in an incomplete day, which give edges but no cost: {left_out:,}.")
    if total and end and activity.hours and activity.newest < end - DAY and not window.missing:
        store.notes.append(
            f"The last job in the window ran on {activity.newest:%Y-%m-%d}. Later days count as idle."
        )
    extent = (activity.oldest, activity.newest) if activity.hours and not total else None
    columns = ("table_name", "job_day", "period", "week_before", *MEASURES, *UNPRICED_COUNTS, *LAST_TIMES)
    source = store.add(
        replace(
            feed.source, window=window, has_costs=True, knows_unattributed=True, jobs=jobs, extent=extent
        ),
        edges=counted_edges(asked),
        costs=f"select {', '.join(columns)} from {costs}",
    )
    collect_writes(store)
    span = asked and span_of_counted_jobs(store, asked)
    add_recorded_lineage(store, feed.fetch_lineage(span), lambda _: source)
    if asked:
        collect_other_writes(store, feed, activity, span_to_fetch(asked), options)
    add_health(store, source, feed, activity, end if feed.is_live else options.until)
    # A history file puts a view of its own rows in front of `job_costs`.
    store.db.execute("drop view if exists temp.main.job_costs; delete from job_costs; delete from job_edges")
    if dialect := feed.fetch_sql(span):
        add_job_sql(store, source, dialect, options)


def _add_lineage_only(store: Store, feed: JobFeed, options: Options) -> None:
    """Add the lineage of a feed that does not count jobs, such as OpenLineage events.

    There are no averages to distort, so incomplete days are kept. Without --days, runs of any age count.
    """
    activity = feed.activity(None)
    span = window = None
    if hours := activity.all_hours:
        oldest, newest = min(hour.first_job for hour in hours), max(hour.last_job for hour in hours)
        end = options.until or last_hour(newest) + HOUR
        span = options.span_ending(end) if options.days else Span(oldest, end)
        window = Window.over(Span(max(span.start, oldest), end))
    sources: dict[str | None, int] = {}

    def source_of(system: str | None) -> int:
        """Return the number of the source for a system's tables, adding that source on first use.

        Each system needs its own source, because SQL does not say which system its tables are in.
        """
        if system not in sources:
            label = feed.source.label + (f" ({system.partition('@')[0]})" if system else "")
            sources[system] = store.add(replace(feed.source, label=label, system=system, window=window))
        return sources[system]

    add_recorded_lineage(store, feed.fetch_lineage(span), source_of)
    if not sources:
        store.notes.append(f"{feed.source.label} has no run in the window.")
        source_of(None)
    if writes := feed.recorded_writes():
        store.insert("job_writes", writes)
        add_health(store, min(sources.values()), feed, activity, options.until)


def _note_window(store: Store, name: str, window: Window, asked: Span | None) -> None:
    if not (asked and window.start and window.days):
        return
    length = (asked.end - window.start).days
    if window.start > asked.start:
        store.notes.append(
            f"{name} covers only {length:,} of the {asked.days:,.0f} days, so the window is shorter than "
            "asked for."
        )
    if window.missing:
        store.notes.append(
            f"{name} lacks the usual jobs of {date_ranges(window.missing)}. That time is left out of "
            f"the averages, which count {window.days:,} of {length:,} days."
        )


def note_strays(store: Store, label: str, activity: Activity) -> None:
    if activity.strays:
        store.notes.append(
            f"Jobs in {label} that are dated far from all others, and do not set the window: "
            f"{sum(hour.jobs for hour in activity.strays):,.0f} "
            f"({date_ranges({hour.first_job.date() for hour in activity.strays})}). "
            "Check their times, or give --until."
        )
