"""Settles one window for all job histories, and adds what the two queries return for it."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Protocol

from lineage_report.measures import LAST_TIMES, MEASURES
from lineage_report.options import Options
from lineage_report.sources.job_text import add_job_text
from lineage_report.store import JobCounts, Source, Store
from lineage_report.window import DAY, Span, Window, day_span


class History(Protocol):
    """A place where the two queries can run."""

    source: Source
    undated_jobs: int

    def default_end(self) -> datetime | None:
        """Where the window ends without `--until`. None when no job has a time."""

    def run_queries(self, span: Span | None, results: str) -> None:
        """Put the results in the store's `{results}_table_relation` and `{results}_table_cost`."""

    def fetch_statements(self) -> str | None:
        """Put the last span's distinct statements, if any, in `job_statements`. Returns their dialect."""

    def extent(self) -> tuple[datetime, datetime] | None:
        """The times of the oldest and the newest job, in the window or not."""

    def close(self) -> None: ...


def add_histories(store: Store, histories: Sequence[History], options: Options) -> None:
    with ExitStack() as stack:
        named = {f"history_{i}": stack.enter_context(closing(history)) for i, history in enumerate(histories)}
        window = _run_over_one_window(store, named, options)
        for results, history in named.items():
            source = add_results(store, history.source, results, window, history.undated_jobs, history.extent)
            store.db.execute(f"drop table {results}_table_relation; drop table {results}_table_cost")
            if dialect := history.fetch_statements():
                add_job_text(store, source, dialect, options)


def _run_over_one_window(store: Store, histories: dict[str, History], options: Options) -> Window:
    ends = [options.until] if options.until else [history.default_end() for history in histories.values()]
    end = max(filter(None, ends), default=None)
    span = options.span_ending(end) if end else None
    for results, history in histories.items():
        history.run_queries(span, results)
    if span is None:
        return Window(days=options.days or 1)

    beginnings = {
        results: _late_beginning(store, history, results, span) for results, history in histories.items()
    }
    beginning = max(filter(None, beginnings.values()), default=None)
    if beginning is None:
        return Window.over(span)
    store.notes.append(
        f"The history begins on {beginning:%Y-%m-%d}, so the window is shorter than asked for."
    )
    for results, history in histories.items():
        if beginnings[results] != beginning:
            history.run_queries(Span(beginning - timedelta(microseconds=1), span.end), results)
    return Window.over(Span(beginning, span.end))


def _late_beginning(store: Store, history: History, results: str, span: Span) -> datetime | None:
    """The oldest job, if the whole history begins more than a day into the span."""
    first_job: datetime | None
    (first_job,) = store.row(f"select min(first_job) from {results}_table_cost")
    if first_job is None or first_job <= span.start + DAY:
        return None
    extent = history.extent()
    return first_job if extent and extent[0] > span.start else None


def add_results(
    store: Store,
    source: Source,
    results: str,
    window: Window,
    undated: int,
    extent: Callable[[], tuple[datetime, datetime] | None],
) -> int:
    """Add a source from `{results}_table_relation` and `{results}_table_cost`. Returns its number."""
    *counts, last_job = store.row(f"""
        select sum(all_jobs), sum(failed_jobs), sum(compaction_jobs), sum(dml_job_cnt + query_job_cnt),
               max(last_job)
        from {results}_table_cost where table_name is null
    """)
    total, failed, compaction, unattributed = (int(count or 0) for count in counts)
    jobs = JobCounts(total, failed, compaction, unattributed, undated)
    if jobs.undated:
        store.notes.append(f"Jobs left out because they have no start time: {jobs.undated:,}.")
    end = day_span(window.whole_days()[-1]).end if window.missing else window.end
    if last_job and end and last_job < end - DAY:
        store.notes.append(
            f"The last job in the window ran on {last_job:%Y-%m-%d}. Later days count as idle."
        )
    source = replace(
        source,
        window=window,
        has_costs=True,
        knows_unattributed=True,
        jobs=jobs,
        extent=None if total else extent(),
    )
    columns = ", ".join(("table_name", "job_day", *MEASURES, *LAST_TIMES))
    return store.add(
        source,
        edges=f"select distinct table_name, upstream, 'run' as evidence from {results}_table_relation",
        costs=f"select {columns} from {results}_table_cost",
    )
