"""The fact tables that sources add to and analysis reads, in one in-memory DuckDB."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from lineage_report.measures import LAST_TIMES, MEASURES
from lineage_report.window import Window

_SCHEMA = f"""
    -- A row with no upstream only says that the table exists.
    create table edges (source integer, table_name varchar, upstream varchar);

    -- Totals, not averages. A row with no table is unattributed; one with no day covers its source's window.
    create table costs (
        source integer, table_name varchar, job_day date,
        {", ".join(f"{name} double" for name in MEASURES)},
        {", ".join(f"{name} timestamp" for name in LAST_TIMES)}
    );
"""


@dataclass(frozen=True)
class JobCounts:
    """The jobs in a window, and how many of them gave no edge or no table."""

    total: int
    failed: int
    compaction: int
    unattributed: int
    undated: int


@dataclass(frozen=True)
class Source:
    """What one source is and covers."""

    kind: str
    label: str
    scope: str | None = None
    window: Window | None = None
    has_costs: bool = False
    unit: str | None = None
    knows_unattributed: bool = False
    jobs: JobCounts | None = None
    # The oldest and the newest job. Looked up only when the window holds none.
    extent: tuple[datetime, datetime] | None = None


@dataclass
class Store:
    sources: list[Source] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="lineage-report-")
        self.scratch = Path(self._folder.name)
        self.db = duckdb.connect(
            config={"autoinstall_known_extensions": False, "temp_directory": str(self.scratch / "spill")}
        )
        self.db.execute(f"set global TimeZone = 'UTC'; set enable_progress_bar = false; {_SCHEMA}")

    def add(self, source: Source, *, edges: str | None = None, costs: str | None = None) -> None:
        """Add a source, with a SELECT for each kind of fact that it has. Columns match by name."""
        for table, query in (("edges", edges), ("costs", costs)):
            if query:
                self.db.execute(
                    f"insert into {table} by name select {len(self.sources)} as source, * from ({query})"
                )
        self.sources.append(source)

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
