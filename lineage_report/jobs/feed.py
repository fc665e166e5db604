"""The `JobFeed` interface, which every source of jobs implements, and the records that it returns."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple, Protocol

from lineage_report.jobs.activity import Activity
from lineage_report.store import Facts, PendingScript, Row, Source
from lineage_report.window import HOUR, Span, last_hour, now

# The number of possible checksums of a run. It is large enough to tell apart the runs of one second, and too
# small for a checksum to reveal the run's SQL.
CHECKSUMS = 2**24
# What a feed can leave in a history file for the next night's feed, with each table's columns. The first
# column dates a row. The file removes the literals from `job_text`.
CARRIED_OVER = {
    # The runs or billing rows that have been counted. See `run_ids` in `JobFeed`.
    "run_ids": ["second timestamp", "checksum integer", "jobs bigint"],
    # The runs that filled temporary tables which still exist, and the tables that they were charged to.
    "sessions": [
        *("start_time timestamp", "session varchar", "fingerprint varchar", "job_text varchar"),
        *("cost double", "jobs double", "inputs varchar", "outputs varchar"),
    ],
    # The statements that define each table, view and routine. New rows replace all the stored ones.
    "definitions": [
        *("start_time timestamp", "table_name varchar", "kind varchar", "signature varchar"),
        *("run_key bigint", "fingerprint varchar", "database_name varchar", "schema_name varchar"),
        "job_text varchar",
    ],
    # What OpenLineage events have stated about the runs that have not ended.
    "open_runs": [
        *("last_event timestamp", "run_id varchar", "role varchar", "system varchar", "table_name varchar"),
        *("upstream_system varchar", "upstream varchar", "column_name varchar", "upstream_column varchar"),
        *("kind varchar", "expression varchar", "job_text varchar", "dialect varchar", "inputs varchar"),
    ],
}


class Runs(NamedTuple):
    """The cost and last start of one statement's runs on one day, or in a whole span if `day` is None."""

    day: date | None
    cost: float | None
    last_start: datetime | None


class RecordedLineage(NamedTuple):
    """The lineage that a source, such as OpenLineage, states for one recurring statement or task.

    The statements in `facts` are numbered from 0. `add_recorded_lineage` renumbers them, and sets each row's
    source.
    """

    # Identifies this lineage. It is the same every night, so a history file stores the lineage only once.
    key: str
    # If these are empty and there is no script, a history file keeps what it has under the key.
    facts: Facts
    runs: list[Runs]
    # The system that its tables are in, for a feed that covers several.
    system: str | None = None
    # The SQL of the statement or task, if that still has to be analyzed.
    script: PendingScript | None = None

    @property
    def last_start(self) -> datetime:
        return max((each.last_start for each in self.runs if each.last_start), default=datetime.min)


class JobFeed(Protocol):
    """Jobs that can be totalled for any span of time. A span of None means all jobs, as none has a time.

    The `fetch` methods fill tables that store/schema.sql describes. With `by_day`, each day gets rows of its
    own, for a history file.
    """

    source: Source
    # Identifies the warehouse, so that a history file can refuse another. None if the jobs have no times.
    origin: str | None = None
    # The jobs that are left out because their time is empty.
    undated_jobs: int = 0
    # A live feed can be asked again tomorrow. Any other ends with its newest job.
    is_live: bool = False
    # True if the feed has no delay, so that no job ran between its newest job and now.
    is_up_to_date: bool = False
    # False if the feed may have only some of the jobs, so that counting them would mislead.
    counts_jobs: bool = True
    # The length of the window when --days is not given, for a saved result that carries its own window.
    days: int | None = None

    def activity(self, asked: Span | None) -> Activity:
        """Return the feed's jobs by hour: all of them, or at least those of the weeks around `asked`.

        `asked` is the span that will probably be fetched next, so a file can total it in the same scan.
        """

    def separated(self, asked: Span | None) -> list["JobFeed"]:
        """Return a feed for each part that needs its own window. Closing this feed closes them too."""
        return [self]

    def fetch_totals(self, span: Span | None, period_offset: timedelta, *, by_day: bool = False) -> None:
        """Fill `job_costs` and `job_edges`. The window's periods begin `period_offset` after midnight."""

    def fetch_writes(self, span: Span, period_offset: timedelta) -> None:
        """Do as `fetch_totals` for a span outside the window, where only the jobs that write matter."""
        self.fetch_totals(span, period_offset)

    def fetch_sql(self, span: Span | None, *, by_day: bool = False) -> str | None:
        """Fill `job_statements` with one run of each distinct statement. Returns their dialect, if any."""
        return None

    def fetch_lineage(self, span: Span | None, *, by_day: bool = False) -> list[RecordedLineage]:
        """Return the lineage that the source recorded in the span. Call this after `fetch_totals`."""
        return []

    def recorded_writes(self) -> list[Row]:
        """Return rows for `job_writes`, if the feed does not count jobs but knows how its runs ended."""
        return []

    def run_ids(self) -> str | None:
        """Return a SELECT of each run's `second`, `checksum` and `jobs`, or None if the feed has no ids.

        A history file uses them to recognize runs that it already has. Times alone are not enough for logs: a
        run is logged when it ends, so two logs can have different runs that started in the same hour.
        """
        return None

    def leave_out(self, run_ids: str) -> None:
        """From now on, do not count the runs whose `second` and `checksum` are in this FROM clause."""
        return

    def continue_from(self, earlier: Mapping[str, str], kept: Sequence[Span]) -> None:
        """Take up what earlier nights left unfinished, such as a session's temporary tables.

        `earlier` has a FROM clause for each table in CARRIED_OVER. `kept` has the recent days whose rows stay
        in the history file. This is called before anything is fetched for that file.
        """
        return

    def fetch_corrections(self) -> None:
        """Fill `job_costs`, which is empty, with amounts to add to what the history file already has."""
        return

    def carried_over(self) -> Mapping[str, list[Row]]:
        """Return rows for some tables in CARRIED_OVER. Call this after everything has been fetched."""
        return {}

    def window_end(self, until: datetime | None) -> datetime | None:
        """Return when the window ends: at `until` if given, and otherwise on a full hour.

        That is the last full hour for a live feed, and the one after the newest job for any other (None if no
        job has a time). A full hour is used because schedulers start jobs on the hour or just after it.
        """
        if until or self.is_live:
            return until or last_hour(now())
        activity = self.activity(None)
        return last_hour(activity.newest) + HOUR if activity.hours else None

    def close(self) -> None:
        return None
