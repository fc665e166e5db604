"""What the store holds beside its tables: the sources, and the SQL that they have collected."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lineage_report.window import Window


@dataclass(frozen=True)
class ListedJob:
    """The tables that the warehouse says a job read and wrote."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    # False for a definition, such as a dbt model, whose text is the same from run to run.
    ran: bool = True
    # The system of each of these tables that is not in the source's own system.
    systems: Mapping[str, str] = field(default_factory=dict, hash=False)
    # Which other tables in the SQL are inputs too, as a dbt model may name one without `ref`. It is
    # "qualified" if part of the SQL is unknown, as a bare name may then be a CTE that this part defines.
    other_inputs: Literal["qualified", "any"] | None = None
    # The table that a name without a schema means, if it is none of the inputs and outputs.
    full_names: Mapping[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class PendingScript:
    """SQL to analyze once every source has been read. It is not yet redacted."""

    source: int
    text: str
    location: str
    first_line: int = 1
    dialect: str | None = None
    database: str | None = None
    schema: str | None = None
    cost: float | None = None
    job: ListedJob | None = None
    # True for SQL from a log of runs. Its source adds its table edges, so the analysis does not.
    observed: bool = False
    link: str | None = None
    # Who ran it.
    user: str | None = None
    # The gaps that the reader found, each as a line of the file and a reason.
    gaps: tuple[tuple[int, str], ...] = ()
    # For each line of `text`, the line of the file that it came from. Empty if they are the same.
    lines: tuple[int, ...] = ()
    # The table that the script's query fills, if it has just one query.
    target: str | None = None
    target_is_view: bool = False
    # For a migration, a name for its series and its position in that series.
    migration: tuple[str, int] | None = None
    # True for SQL from a history file that has placeholders instead of its literals.
    has_placeholders: bool = False

    def system_of(self, table: str) -> str | None:
        return self.job.systems.get(table) if self.job else None


@dataclass(frozen=True)
class JobCounts:
    """The jobs in a window, and how many of them gave no edge or no table."""

    total: int
    failed: int
    compaction: int
    unattributed: int
    undated: int
    # Jobs whose cost is empty.
    unpriced: int = 0


@dataclass(frozen=True)
class Source:
    """Describes one source: its kind, its label, and the time and the costs that it covers."""

    kind: str
    label: str
    scope: str | None = None
    # The engine as sqlglot names it, then `@host:port` if that is known: `postgres@db1:5432`. If it is None,
    # the source's tables may match those of any system.
    system: str | None = None
    window: Window | None = None
    has_costs: bool = False
    unit: str | None = None
    # True if the source's costs are used only when no other source has any, as with a dbt run's timings.
    costs_are_fallback: bool = False
    # Whether it knows the cost of the jobs that belong to no table.
    knows_unattributed: bool = False
    jobs: JobCounts | None = None
    # The times of the oldest and the newest job. Looked up only when the window has no jobs.
    extent: tuple[datetime, datetime] | None = None
    # For a built report, the total cost of the tables that --select or --exclude left out of it.
    not_selected: float = 0


@dataclass(frozen=True)
class SourceReport:
    """The parts of a built report that its facts cannot rebuild. docs/page-data.md describes them."""

    about: dict[str, Any]
    daily: dict[str, Any]
    rankings: dict[str, Any]
    # The fields of `Splits` in analysis/allocation.py. None if the report has no allocated cost.
    splits: tuple[list[int], list[int], list[list[int]]] | None


@dataclass
class Skipped:
    """The files that were found in a folder but not read, by cause."""

    other: list[Path] = field(default_factory=list)
    # The tables among `other` whose columns fit no source.
    unfit_tables: list[Path] = field(default_factory=list)
    ignored: list[Path] = field(default_factory=list)
    test_data: list[Path] = field(default_factory=list)
    python_without_sql: list[Path] = field(default_factory=list)
    python_tests: list[Path] = field(default_factory=list)
    unreadable: list[Path] = field(default_factory=list)

    def mark_read(self, *files: Path) -> None:
        """Stop counting files that are no sources, but were read for another purpose."""
        names, real = {file.name for file in files}, {file.resolve() for file in files}
        for paths in (self.other, self.ignored):
            paths[:] = [path for path in paths if path.name not in names or path.resolve() not in real]


class PackageVersion(NamedTuple):
    """A package that a dbt project asks for, and the file that says so."""

    file: str
    name: str
    version: str
