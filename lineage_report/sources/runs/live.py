"""A live warehouse that groups its own runs, so that each distinct statement is downloaded once."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from lineage_report.jobs.activity import Activity
from lineage_report.jobs.feed import RecordedLineage
from lineage_report.jobs.warehouse import ALL_TIME, WarehouseJobs
from lineage_report.sources.runs.grouped import COLUMNS, GroupedRuns, Warehouse, query_values
from lineage_report.window import Span, last_hour, last_midnight, now


@dataclass(kw_only=True)
class LiveRuns(WarehouseJobs):
    warehouse: Warehouse
    # The history is complete only before this time, and `delay` says why in a sentence. No later job is read.
    complete_until: datetime
    delay: str
    _runs: GroupedRuns | None = field(default=None, init=False)

    def window_end(self, until: datetime | None) -> datetime:
        complete = last_hour(self.complete_until)
        if (until or last_hour(now())) <= self.complete_until:
            return until or complete
        self.store.note_once(f"{self.delay} So the window ends at {complete:%Y-%m-%d %H:%M} UTC.")
        return complete

    def activity(self, asked: Span | None) -> Activity:
        # A history file stores days, so it gets only those that are complete.
        end = (last_midnight if self.options.history else last_hour)(self.complete_until)
        return Activity(hour for hour in super().activity(asked).all_hours if hour.first_job < end)

    def fetch_totals(self, span: Span | None, period_offset: timedelta, *, by_day: bool = False) -> None:
        span = span or ALL_TIME
        complete = span.within(Span(span.start, self.complete_until))
        values = query_values(span.end, period_offset)
        self._close_runs()
        self.store.stage("downloaded_runs", COLUMNS, [])
        if complete:
            self.load("its jobs", self.answers("runs/totals", complete, **values), "downloaded_runs", COLUMNS)
        self._runs = GroupedRuns(
            self.store,
            self.options,
            self.warehouse,
            "downloaded_runs",
            span.end,
            path=Path(self.warehouse.name),
            unit=self.source.unit,
        )
        self.store.db.execute("drop table downloaded_runs")
        self._runs.fetch_totals(span, period_offset, by_day=by_day)

    def fetch_lineage(self, span: Span | None, *, by_day: bool = False) -> list[RecordedLineage]:
        assert self._runs is not None
        return self._runs.fetch_lineage(span, by_day=by_day)

    def close(self) -> None:
        self._close_runs()
        super().close()

    def _close_runs(self) -> None:
        if self._runs:
            self._runs.close()
        self._runs = None
