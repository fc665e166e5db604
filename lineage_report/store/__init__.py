"""One in-memory DuckDB with the tables of schema.sql. Sources add facts, and later steps read them."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from lineage_report.store.records import (
    JobCounts,
    ListedJob,
    PackageVersion,
    PendingScript,
    Skipped,
    Source,
    SourceReport,
)
from lineage_report.store.rows import Facts
from lineage_report.store.schema import COLUMNS, SCHEMA

__all__ = [
    "FACT_TABLES",
    "Facts",
    "JobCounts",
    "ListedJob",
    "PendingScript",
    "Row",
    "Skipped",
    "Source",
    "Store",
]

Row = tuple[object, ...]

# The columns of each fact table, as "name type".
FACT_TABLES = {table: COLUMNS[table] for table in vars(Facts())}
_ROWS_AT_ONCE = 100_000


@dataclass
class Store:
    sources: list[Source] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    # Those of the files that were found in a folder or by a glob, and not named by the user.
    found_files: set[Path] = field(default_factory=set)
    # For CODEOWNERS, the files of dbt's tables: (source, table, system, file, what the file is to the table).
    table_files: list[tuple[int, str, str | None, Path, str]] = field(default_factory=list)
    # For each dbt project that was read from its own files, by name, the packages that it asks for.
    dbt_packages: dict[str, list[PackageVersion]] = field(default_factory=dict)
    skipped: Skipped = field(default_factory=Skipped)
    notes: list[str] = field(default_factory=list)
    scripts: list[PendingScript] = field(default_factory=list)
    # Readers that need what the other sources collected, and so run after them.
    last_readers: list[Callable[[], None]] = field(default_factory=list)
    # Two-part names that are known not to be short for a three-part name, such as those of Doris's tables.
    complete_names: set[str] = field(default_factory=set)
    reports: list[SourceReport] = field(default_factory=list)
    # The built reports that know of no owner, as indexes into `sources`.
    sources_without_owners: list[int] = field(default_factory=list)
    # True if scrubbing renamed a table. A built report's ids for its tables are then out of date.
    names_changed: bool = False

    def __post_init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="lineage-report-")
        self.scratch = Path(self._folder.name)
        self.db = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "temp_directory": str(self.scratch / "spill"),
                # Files are local, and each thread that waits for one takes 70 MB of address space.
                "async_threads": 1,
            }
        )
        self.db.execute(f"set global TimeZone = 'UTC'; set enable_progress_bar = false; {SCHEMA}")
        self.threads, self._usual_memory = self.row(
            "select current_setting('threads'), parse_formatted_bytes(current_setting('memory_limit'))"
        )

    @contextmanager
    def for_thread(self) -> Iterator["Store"]:
        """Yield a copy of the store with its own connection to the same database, for use in another thread.

        That connection does not see this one's temporary tables.
        """
        own = copy(self)
        with self.db.cursor() as own.db:
            own.db.execute("set enable_progress_bar = false")
            yield own

    @property
    def only_report(self) -> SourceReport | None:
        """The built report, if it is the only source. Its names and figures are then used unchanged."""
        return self.reports[0] if self.reports and len(self.sources) == 1 and not self.names_changed else None

    def add(self, source: Source, *, edges: str | None = None, costs: str | None = None) -> int:
        """Add a source, with a SELECT for each kind of fact that it has. Returns its number."""
        for table, query in (("edges", edges), ("costs", costs)):
            if query:
                self.db.execute(
                    f"insert into {table} by name select {len(self.sources)} as source, * from ({query})"
                )
        self.sources.append(source)
        return len(self.sources) - 1

    def add_facts(self, facts: Facts) -> None:
        """Add a batch of rows, and number its statements after those that the store already has."""
        (earlier,) = self.row("select count(*) from statements")
        for table, rows in vars(facts).items():
            self._insert(table, COLUMNS[table], rows, first_statement=earlier)

    def note_once(self, note: str) -> None:
        """Add a note unless the store has it, for a step that may run several times."""
        if note not in self.notes:
            self.notes.append(note)

    def insert(self, table: str, rows: Sequence[Row]) -> None:
        """Add rows to a table of schema.sql."""
        self._insert(table, COLUMNS[table], rows)

    def derive(self, view: str, query: str) -> None:
        """Replace a view such as `resolved.edges`, which passes facts on unchanged, with a query's rows."""
        self.db.execute(f"drop view {view}; create table {view} as {query}")

    def refill(self, table: str, query: str) -> None:
        """Replace the rows of a table of schema.sql with those of a SELECT."""
        self.db.execute(f"delete from {table}; insert into {table} by name {query}")

    def stage(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        """Put rows in a new temporary table, whose columns are given as "name type"."""
        self.db.execute(f"create or replace temp table {table} ({', '.join(columns)})")
        self._insert(table, columns, rows)

    def _insert(
        self, table: str, columns: Sequence[str], rows: Sequence[Row], first_statement: int = 0
    ) -> None:
        # JSON is the quickest way into DuckDB that needs no pandas.
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            selects: list[str] = []
            lists: list[str] = []
            by_column = zip_longest(*rows[start : start + _ROWS_AT_ONCE])
            for (name, kind), values in zip(map(str.split, columns), by_column, strict=False):
                # A column of nulls need not be sent.
                if not lists or values.count(None) < len(values):
                    offset = f" + {first_statement}" if name == "statement" and first_statement else ""
                    selects.append(f"""unnest(from_json(?, '["{kind}"]')){offset} as {name}""")
                    lists.append(json.dumps(values, default=str))
            self.db.execute(f"insert into {table} by name select {', '.join(selects)}", lists)

    def with_memory_limit(self, work: Callable[[], object], megabytes: int) -> None:
        """Run `work` with DuckDB's memory limited. If it runs out of memory, run it again with no limit."""
        with suppress(duckdb.OutOfMemoryException):
            try:
                self.db.execute(f"set memory_limit = '{min(self._usual_memory, megabytes * 10**6)} bytes'")
                work()
                return
            finally:
                self.db.execute(f"set memory_limit = '{self._usual_memory} bytes'")
        work()

    def row(self, query: str) -> tuple[Any, ...]:
        """The one row that an aggregate query returns."""
        return self.db.execute(query).fetchall()[0]

    def records(self, query: str) -> list[dict[str, Any]]:
        result = self.db.sql(query)
        names = result.columns
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def close(self) -> None:
        self.db.close()
        self._folder.cleanup()
