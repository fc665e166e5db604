"""Reads and writes the history file. Changes go into a copy, which then replaces the file in one step."""

import json
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

import duckdb

from lineage_report.archive.header import Header
from lineage_report.duckdb_file import is_duckdb_file
from lineage_report.errors import LineageError
from lineage_report.jobs.feed import CARRIED_OVER
from lineage_report.resolve.privacy import scrub_tables
from lineage_report.sqltext import literal
from lineage_report.store import Store
from lineage_report.store.schema import COLUMNS
from lineage_report.window import Span

log = logging.getLogger(__name__)

FORMAT = 2
WAIT_SECONDS = 600
# The ids of runs, and open sessions and runs, are kept for this many days.
DAYS_WITH_IDS = 7
_DAY = "job_day date"
# Format 1 has no job_user. Its job_label is like `job 17 by ann`.
_USER_IN_LABEL = "(?s)(?:^| )by (.*)"
_FORMAT_1_COLUMNS = {
    "costs": "* rename (dml_cru as dml_cost, query_cru as query_cost)",
    "statements": f"""
        * exclude (job_label, cru, shape), cru as cost, shape as fingerprint, 0 as is_failed,
        regexp_replace(job_label, '{_USER_IN_LABEL}', '') as job_label,
        regexp_extract(job_label, '{_USER_IN_LABEL}', 1) as job_user
    """,
}
# Format 1 has only days, edges, costs and statements, and lacks some of their columns, which read as null.
TABLES = {
    # `seen_until` is how far the source reached when the day was collected. A day of format 1 has no
    # `starts_at_midnight`: it holds the midnight that ends it, and not the one that begins it.
    "days": [_DAY, "seen_until timestamp", "jobs double", "starts_at_midnight boolean"],
    # The parts of the day that some source has covered.
    "spans": [_DAY, "covered_from timestamp", "covered_until timestamp"],
    "hours": [_DAY, *COLUMNS["job_hours"]],
    "edges": COLUMNS["job_edges"],
    # `repeats` marks the jobs at midnight that the day before, being of format 1, holds as well.
    "costs": [_DAY, *COLUMNS["job_costs"], "repeats boolean"],
    "statements": [*COLUMNS["job_statements"], "masked boolean"],
    # Recorded lineage, as JSON, and the days on which each piece of it ran.
    "lineage": [_DAY, "key varchar", "content varchar"],
    "lineage_runs": [_DAY, "key varchar", "cost double", "last_start timestamp"],
    # How the runs of a feed that does not count jobs ended. See `recorded_writes` in `JobFeed`.
    "writes": [_DAY, *COLUMNS["job_writes"]],
    **{table: [_DAY, *columns] for table, columns in CARRIED_OVER.items()},
}
_REPLACED_OR_OLD = f"""
    job_day in (from replaced_days)
    or job_day < (select coalesce(min(job_day) - {DAYS_WITH_IDS}, '-infinity') from new_days)
"""
# For each table, SQL for which stored rows to delete on an update. Tables that are not listed here lose the
# rows of the replaced days.
_REPLACED_ROWS = {
    "days": "job_day in (select job_day from new_days)",
    # If the source no longer gives job_text, the day's stored statements are kept.
    "statements": "job_day in (from replaced_days intersect select job_day from new_statements)",
    "lineage": "key in (select key from new_lineage)",
    "run_ids": _REPLACED_OR_OLD,
    "sessions": f"""{_REPLACED_OR_OLD}
        or hash(start_time, session, fingerprint) in (
            select hash(start_time, session, fingerprint) from new_sessions
        )
    """,
    "definitions": "exists (from new_definitions)",
    "open_runs": f"{_REPLACED_OR_OLD} or run_id in (select run_id from new_open_runs)",
}


class StoredDay(NamedTuple):
    seen_until: datetime
    jobs: float
    starts_at_midnight: bool
    first_job: datetime | None
    last_job: datetime | None
    cost: float
    covered: list[Span]


class ArchiveFile:
    """A history file. While open, it is attached to the store's DuckDB as the database `archive`.

    Read its tables through `rows`, which converts an older file's columns to the current format.
    """

    def __init__(self, store: Store, path: Path) -> None:
        self.path = path
        self.header: Header | None = None
        self.days: dict[date, StoredDay] = {}
        self._store, self._db = store, store.db
        self._tables: set[str] = set()
        # Through a link, use the file that it points to.
        self._target = path.resolve()

    def open(self) -> bool:
        """Attach the file, if it exists, and read its header and its list of days."""
        self.close()
        with self._explained("read"):
            if not self._target.exists():
                return False
            self.header = self._read_header()
            listed = self._db.execute(
                "select table_name from duckdb_tables() where database_name = 'archive'"
            )
            self._tables = {name for (name,) in listed.fetchall()}
            rows = self._db.execute(f"""
                select job_day, seen_until, jobs, coalesce(starts_at_midnight, false), first_job, last_job,
                       coalesce(cost, 0)
                from {self.rows("days")} left join (
                    select job_day, min(first_job) as first_job, max(last_job) as last_job,
                           sum(coalesce(dml_share, 0) + coalesce(query_share, 0)) as cost
                    from archive.costs group by job_day
                ) using (job_day)
            """).fetchall()
            spans = self._db.execute(f"from {self.rows('spans')}").fetchall()
        self.days = {day: StoredDay._make([*rest, []]) for day, *rest in rows}
        for day, *span in spans:
            self.days[day].covered.append(Span(*span))
        return True

    @property
    def is_older_format(self) -> bool:
        return "hours" not in self._tables

    def rows(self, table: str) -> str:
        """A FROM clause for one of the file's tables, with every column of today's format."""
        nulls = ", ".join(f"null::{kind} as {name}" for name, kind in map(str.split, TABLES[table]))
        stored = f"union all by name select {self.columns(table)} from archive.{table}"
        return f"(select {nulls} where false {stored if table in self._tables else ''})"

    def columns(self, table: str) -> str:
        """Return a select list for one of the file's tables that gives its columns their current names."""
        return _FORMAT_1_COLUMNS.get(table, "*") if self.is_older_format else "*"

    def close(self) -> None:
        self._db.execute("detach database if exists archive")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Open the file and take its lock, so that no other run writes to it. A killed run frees the lock."""
        from filelock import FileLock, Timeout

        # Opening it first refuses a file that is no history file, before a lock file appears beside it.
        self.open()
        self.close()
        lock = FileLock(self._beside("lock"))
        with self._explained("write"):
            self._target.parent.mkdir(parents=True, exist_ok=True)
            with suppress(Timeout):
                lock.acquire(timeout=0)
            try:
                if not lock.is_locked:
                    log.info("Waiting for another run that is adding to %s", self.path)
                    lock.acquire(timeout=WAIT_SECONDS)
            except Timeout:
                raise LineageError(
                    f"Another run is still adding to {self.path}. Try again when it has ended."
                ) from None
        try:
            self.open()
            yield
        finally:
            lock.release()

    def store_days(self, header: Header) -> None:
        """Write the staged tables (`new_edges`, `new_costs` and so on) to the file.

        The days in the table `replaced_days` are replaced. For other days, the new rows are added.
        """
        scrub_tables(self._store, {f"new_{table}": columns for table, columns in TABLES.items()})
        # Write a new file to upgrade the format or to remove private text. In a copy, deleted rows would stay
        # in the free blocks, and their literals in the cached analyses.
        from_scratch = self.header is not None and (self.is_older_format or self._replaces_private_text())
        with self.drafted(empty=from_scratch):
            self._db.execute(
                f"create or replace table draft.lineage_report_history as "
                f"select {FORMAT} as format, {literal(json.dumps(asdict(header)))} as header"
            )
            for table, columns in TABLES.items():
                replaced = _REPLACED_ROWS.get(table, "job_day in (from replaced_days)")
                clear = (
                    f"insert into draft.{table} by name from {self.rows(table)} where not ({replaced})"
                    if from_scratch
                    else f"delete from draft.{table} where {replaced}"
                )
                self._db.execute(f"create table if not exists draft.{table} ({', '.join(columns)})")
                # A file of this format may have been written before its last columns were added.
                present = self._db.table(f"draft.{table}").columns
                for column in (column for column in columns if column.split()[0] not in present):
                    self._db.execute(f"alter table draft.{table} add column {column}")
                self._db.execute(f"""
                    {clear};
                    insert into draft.{table} by name from new_{table} order by job_day
                """)

    def _replaces_private_text(self) -> bool:
        """Whether days that were stored with literals or user names are replaced by days without them."""
        query = """
            select bool_or(not masked), bool_or(job_user <> '') from {}
            where job_day in (from replaced_days intersect select job_day from new_statements)
        """
        old, new = (
            self._db.execute(query.format(table)).fetchall()[0]
            for table in ("archive.statements", "new_statements")
        )
        return any(had and not has for had, has in zip(old, new, strict=True))

    @contextmanager
    def drafted(self, *, empty: bool = False) -> Iterator[None]:
        """Attach a copy of the file as the database `draft`, or a new database if `empty` is set.

        If the `with` block succeeds, the draft replaces the file. The caller must hold the lock.
        """
        draft = self._beside("draft")
        with self._explained("write"):
            # A run that was killed may have left one.
            self._remove_draft()
            try:
                if self.header and not empty:
                    shutil.copy(self._target, draft)
                self._db.execute(f"attach {literal(str(draft))} as draft (type duckdb)")
                if self.header and empty:
                    shutil.copymode(self._target, draft)
                yield
                self.close()
                self._db.execute("checkpoint draft; detach draft")
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
                draft.replace(self._target)
            finally:
                with suppress(duckdb.Error):
                    self._db.execute("detach database if exists draft")
                self._remove_draft()
        self.open()

    def _remove_draft(self) -> None:
        for ending in ("draft", "draft.wal"):
            self._beside(ending).unlink(missing_ok=True)

    def _read_header(self) -> Header:
        foreign = LineageError(
            f"{self.path} is not a history file of lineage-report, so it is left as it is. "
            "Give --history the name of a file that does not exist yet."
        )
        if not is_duckdb_file(self._target):
            raise foreign
        self._db.execute(f"attach {literal(str(self._target))} as archive (type duckdb, read_only)")
        # Refuse a file with views: reading a view would run whatever query the file's author wrote.
        if self._db.execute(
            "from duckdb_views() where database_name = 'archive' and not internal"
        ).fetchall():
            raise foreign
        try:
            ((version,),) = self._db.execute(
                "select format::int from archive.lineage_report_history"
            ).fetchall()
            if version > FORMAT:
                raise LineageError(
                    f"{self.path} has format {version}, from a newer release; this one reads {FORMAT}. "
                    "Upgrade lineage-report. The file is left as it is."
                )
            ((text,),) = self._db.execute("select header from archive.lineage_report_history").fetchall()
            return Header(**json.loads(text))
        except (duckdb.CatalogException, duckdb.BinderException, ValueError, TypeError):
            raise foreign from None

    def _beside(self, ending: str) -> Path:
        return self._target.with_name(f".{self._target.name}.{ending}")

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (OSError, duckdb.Error) as error:
            cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
            raise LineageError(
                f"Cannot {verb} the history file {self.path}: {cause.rstrip('.')}. It is left as it was. "
                "Fix that, or give --history another file."
            ) from None
