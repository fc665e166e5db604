"""OpenLineage runs as a feed of jobs. Only some jobs send events, so runs give lineage but no counts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from pathlib import Path
from zlib import crc32

from lineage_report.errors import LineageError
from lineage_report.jobs.activity import Activity, Hour
from lineage_report.jobs.feed import CHECKSUMS, JobFeed, RecordedLineage, Runs
from lineage_report.options import Options
from lineage_report.path_labels import files_label, public_path
from lineage_report.sources.openlineage.facts import LineageWriter, named_tables
from lineage_report.sources.openlineage.files import read_events
from lineage_report.sources.openlineage.open_runs import OpenRunRow, continue_runs, open_run_rows
from lineage_report.sources.openlineage.runs import MergedEvents, Work
from lineage_report.store import Facts, Row, Source, Store
from lineage_report.store.rows import GapRow, StatementRow
from lineage_report.window import INSTANT, Span, last_hour


class EventFeed(JobFeed):
    counts_jobs = False

    def __init__(self, store: Store, paths: list[Path], options: Options) -> None:
        self._store, self._options = store, options
        self._events = MergedEvents(options.until)
        self._damaged = {public_path(path): gaps for path in paths if (gaps := _read(path, self._events))}
        label = files_label(paths)
        self.source = Source("OpenLineage", label, scope=f"the runs in {label}")
        self._times = sorted(run.time for run in self._events.runs.values() if not run.is_static)
        self._left_out: set[tuple[datetime, int]] = set()
        self.origin = "OpenLineage events" if self._times else None
        if damaged := sum(map(len, self._damaged.values())):
            store.notes.append(f"Damaged events in {label}, listed as gaps: {damaged:,}.")
        if failed := sum(run.has_failed for run in self._events.runs.values()):
            store.notes.append(f"Runs in {label} that failed: {failed:,}.")

    def activity(self, asked: Span | None) -> Activity:
        hours = defaultdict(list)
        for time, _ in self._counted_runs():
            hours[last_hour(time)].append(time)
        return Activity(Hour(times[0], times[-1], len(times), None) for times in hours.values())

    def fetch_totals(self, span: Span | None, period_offset: timedelta, *, by_day: bool = False) -> None:
        """Fill `job_costs` with each day's number of runs, and no costs. Empty `job_edges`.

        A history file uses the numbers to tell how much of each day it already has.
        """
        times = [(time,) for time, _ in self._counted_runs() if not span or span.start <= time < span.end]
        self._store.stage("run_times", ["time timestamp"], times)
        days = (
            "select time::date as slot, count(*) as all_jobs, min(time) as first_job, max(time) as last_job"
        )
        self._store.refill("job_costs", f"{days} from run_times group by slot")
        self._store.db.execute("delete from job_edges")

    def fetch_lineage(self, span: Span | None, *, by_day: bool = False) -> list[RecordedLineage]:
        runs = self._events.runs.values()
        streams = sorted((run for run in runs if run.is_stream), key=lambda run: run.time)
        newest_streams = {run.work.job: run for run in streams}
        latest = min(span.end - INSTANT, self._times[-1]) if span else None
        days: dict[Work, dict[str, dict[date | None, datetime | None]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        for run in runs:
            # Two kinds count in any window: lineage that is declared without a run, and a job's newest
            # streaming run if it has not ended, since a stream may send no event while it runs.
            always_counts = run.is_static or (not run.end and newest_streams.get(run.work.job) is run)
            if always_counts or not span or span.start <= run.time < span.end:
                time = latest if always_counts else run.time
                days[run.work][run.evidence][time.date() if time and by_day else None] = time
        works = {
            work: {
                evidence: [Runs(day, None, time) for day, time in times.items()]
                for evidence, times in found.items()
            }
            for work, found in days.items()
        }
        # A history file never holds literals.
        keep_literals = self._options.keep_literals and not by_day
        writer = LineageWriter(
            self._store, self._events, works, self._options.naming, keep_literals=keep_literals
        )
        pieces = writer.pieces(self.source.label)
        for location, gaps in self._damaged.items():
            facts = Facts(
                statements=[StatementRow(number, 0, location, gap.line) for number, gap in enumerate(gaps)],
                gaps=[gap._replace(statement=number) for number, gap in enumerate(gaps)],
            )
            # Each night's file may have the same name.
            key = f"{location} from {self._times[:1]}"
            last_run = [Runs(latest and latest.date(), None, latest)]
            pieces.append(RecordedLineage(key, facts, last_run, pieces[0].system if pieces else None))
        return pieces

    def recorded_writes(self) -> list[Row]:
        # A stream writes all the time, and its events do not say when.
        ended = [
            run for run in self._events.runs.values() if run.end and run.work.outputs and not run.is_stream
        ]
        tables = named_tables(self._store, self._events, {run.work for run in ended}, self._options.naming)
        return [
            (
                table.name,
                table.system,
                *((None, None, 1, run.time) if run.has_failed else (run.time, run.time, 1)),
            )
            for run in ended
            for output in run.work.outputs
            if (table := tables.get(output))
        ]

    def run_ids(self) -> str:
        self._store.stage("event_run_ids", ["second timestamp", "checksum integer"], self._counted_runs())
        return "select *, 1 as jobs from event_run_ids"

    def leave_out(self, run_ids: str) -> None:
        self._left_out = set(self._store.db.execute(f"select second, checksum from {run_ids}").fetchall())

    def continue_from(self, earlier: Mapping[str, str], kept: Sequence[Span]) -> None:
        names = ", ".join(OpenRunRow._fields)
        stored = self._store.db.execute(f"select {names} from {earlier['open_runs']} order by last_event")
        continue_runs(self._events, list(map(OpenRunRow._make, stored.fetchall())))

    def carried_over(self) -> Mapping[str, list[Row]]:
        return {"open_runs": list(open_run_rows(self._events))}

    def _counted_runs(self) -> list[tuple[datetime, int]]:
        """Each run's time and checksum, in order. A run that has ended since it was stored counts as new."""
        runs = (
            (run.time, crc32(ascii((run_id, run.end)).encode()) % CHECKSUMS)
            for run_id, run in self._events.runs.items()
            if not run.is_static
        )
        return sorted(run for run in runs if run not in self._left_out)


def _read(path: Path, events: MergedEvents) -> list[GapRow]:
    """Add a file's events to `events`, and return a gap for each damaged event."""
    damaged, total = [], 0
    for line, event in read_events(path):
        total += 1
        try:
            events.add(event)
        except KeyError as error:
            damaged.append(GapRow(0, line, f"The event lacks the field {error}"))
        except UnicodeError:
            damaged.append(GapRow(0, line, "The event has text that is not UTF-8. Save the file as UTF-8"))
        except (AttributeError, TypeError, ValueError, OverflowError):
            fault = "The line is not valid JSON" if event is None else "A field of the event is not valid"
            damaged.append(GapRow(0, line, fault))
    if damaged and len(damaged) == total:
        raise LineageError(
            f"{path} holds no whole OpenLineage event. Line {damaged[0].line}: {damaged[0].reason}. "
            "Expected JSON Lines, an array of events, or one event."
        )
    return damaged
