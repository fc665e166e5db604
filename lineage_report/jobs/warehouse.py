"""A feed of jobs from a live warehouse. The queries run in the warehouse, and only their results return."""

import csv
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from hashlib import sha256
from typing import Protocol

import duckdb

from lineage_report.errors import LineageError, WarehouseTimeout
from lineage_report.formats.scan import file_argument
from lineage_report.jobs.activity import Activity, read_activity
from lineage_report.jobs.feed import JobFeed
from lineage_report.jobs.queries import Engine
from lineage_report.jobs.results import RESULT_TABLES, returned_types, typed
from lineage_report.options import Options
from lineage_report.scrub import HIDDEN, scrub
from lineage_report.store import Source, Store
from lineage_report.store.schema import COLUMNS
from lineage_report.window import DAY, EPOCH, FAR_FUTURE, LOOK_BACK, Span, micros, now

log = logging.getLogger(__name__)

SHORTEST_SLICE = timedelta(minutes=15)
ALL_TIME = Span(EPOCH, FAR_FUTURE)

# A query's result: the column names in lower case, and the rows.
Answer = tuple[list[str], list[Sequence[object]]]


class Connection(Protocol):
    def run(self, sql: str) -> Answer:
        """Run a query, and return its column names and its rows.

        Raises WarehouseTimeout if the query took too long, and LineageError for any other failure.
        """

    def close(self) -> None: ...


@dataclass
class WarehouseJobs(JobFeed):
    store: Store
    options: Options
    connection: Connection
    engine: Engine
    source: Source
    origin: str | None
    # The dialect of the jobs' SQL, or None if `jobs.sql` gives no `job_text`.
    sql_dialect: str | None = None
    is_live: bool = True
    is_up_to_date: bool = False
    undated_jobs: int = 0
    # Once a span has timed out, no query tries one that long again.
    _too_long: timedelta = field(default=timedelta.max, init=False)
    _whole_activity: Activity | None = field(default=None, init=False)

    def activity(self, asked: Span | None) -> Activity:
        if asked and self.is_live:
            recent = self._fetch_activity(Span(asked.start - LOOK_BACK, asked.end + LOOK_BACK))
            if recent.hours:
                return recent
        self._whole_activity = self._whole_activity or self._fetch_activity(ALL_TIME)
        return self._whole_activity

    def fetch_totals(self, span: Span | None, period_offset: timedelta, *, by_day: bool = False) -> None:
        for query in ("table_relation", "table_cost"):
            self.fetch(
                query, span, naming=self.options.naming, period_offset=micros(period_offset), by_day=by_day
            )

    def fetch_sql(self, span: Span | None, *, by_day: bool = False) -> str | None:
        if not self.sql_dialect:
            return None
        with_users = self.options.with_users
        try:
            self.fetch(
                "job_statements", span, with_users=with_users, text_dialect=self.sql_dialect, by_day=by_day
            )
        except LineageError as error:
            if "job_text" not in str(error):
                raise
            self.store.notes.append(
                f"{self.source.label} does not give job_text, so there is no column lineage."
            )
            return None
        # An empty text comes back as null.
        self.store.db.execute("update job_statements set inputs = '' where inputs is null")
        return self.sql_dialect

    def close(self) -> None:
        self.connection.close()

    def fetch(self, query: str, span: Span | None, **values: object) -> None:
        self._refill(query, self.answers(query, span, **values))

    def _fetch_activity(self, span: Span) -> Activity:
        log.info("Asking %s when it has jobs", self.source.label)
        try:
            self._refill("activity", [self.connection.run(self.engine.query("activity", span))])
        except WarehouseTimeout:
            self._too_long = min(self._too_long, span.end - span.start)
            # Retry in slices, but only over the time for which the warehouse still keeps its job history.
            end = min(span.end, now() + DAY)
            self.fetch("activity", Span(max(span.start, end - self.engine.retention - DAY), end))
        return read_activity(self.store, "job_hours")

    def answers(self, query: str, span: Span | None, **values: object) -> Iterator[Answer]:
        """Run a query over a span. If it times out, it runs again over each half of that span."""
        pending = [span or ALL_TIME]
        while pending:
            piece = pending.pop()
            length = piece.end - piece.start
            if length >= self._too_long:
                pending.extend(reversed(piece.halves()))
                continue
            log.info("Running %s on %s, %s to %s", query, self.source.label, piece.start, piece.end)
            try:
                yield self.connection.run(self.engine.query(query, piece, **values))
            except WarehouseTimeout as error:
                if length / 2 < SHORTEST_SLICE:
                    raise LineageError(
                        f"{query} timed out even over {length.total_seconds() / 60:.0f} minutes of history. "
                        f"{error}"
                    ) from None
                self._too_long = length * 0.75
                pending.append(piece)

    def _refill(self, query: str, answers: Iterable[Answer]) -> None:
        self.load(query, answers, RESULT_TABLES[query], COLUMNS[RESULT_TABLES[query]])

    def load(self, query: str, answers: Iterable[Answer], table: str, columns: Sequence[str]) -> None:
        """Load query results into a store table. They go through a CSV file, so DuckDB converts the types."""
        types = returned_types(columns)
        path = self.store.scratch / "result.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            for names, rows in answers:
                if rows and names != list(types):
                    raise LineageError(
                        f"{self.source.label} answered {query} with other columns than were asked for."
                    )
                csv.writer(file).writerows(rows)
        saved = f"""read_csv(
            {file_argument([path])}, columns = {types}, header = false, auto_detect = false, quote = '"',
            escape = '"', new_line = '\\r\\n', parallel = false, max_line_size = 100_000_000
        )"""
        try:
            self.store.refill(table, typed(columns, saved))
        except duckdb.ConversionException as error:
            cause = str(error).partition("\n\n")[0].splitlines()[-1]
            raise LineageError(
                f"{self.source.label} answered {query} with an unreadable value. {cause}"
            ) from None


def name_digest(name: str) -> str:
    """Return a short hash of an account's or a server's name, which identifies it without revealing it."""
    return sha256(name.lower().encode()).hexdigest()[:12]


def driver_message(error: Exception | str, secrets: Iterable[str] = ()) -> str:
    """The first line of a driver's error, without the secrets or the signatures of URLs."""
    text = str(error).strip() or type(error).__name__
    return scrub(text, dict.fromkeys(secrets, HIDDEN)).splitlines()[0][:400]
