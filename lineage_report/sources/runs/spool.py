"""Keeps runs in scratch files, so that memory does not grow with a log."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from lineage_report.options import Naming
from lineage_report.queries import duckdb_step
from lineage_report.sources.tabular.scan import file_pattern, scratch_file
from lineage_report.sqltext import literal
from lineage_report.store import Store

RUN_COLUMNS = {
    "line": "bigint",
    "start_time": "timestamp",
    "cost": "double",
    "calls": "bigint",
    "failed": "boolean",
    "database_name": "varchar",
    "schema_name": "varchar",
    "user_name": "varchar",
    "session": "varchar",
    # The same for a run's copy in another file.
    "identity": "ubigint",
    "sql_text": "varchar",
}
MAX_LISTED_GAPS = 1000


@dataclass
class Damage:
    """The lines of one file that could not be read."""

    count: int = 0
    listed: list[tuple[int, str]] = field(default_factory=list)

    def add(self, line: int, reason: str = "The line is damaged, or is no part of the log") -> None:
        self.count += 1
        if self.count <= MAX_LISTED_GAPS:
            self.listed.append((line, reason))


@dataclass(frozen=True)
class RunFile:
    path: Path
    # SQL for a FROM clause.
    relation: str
    runs: int
    cost: float | None
    oldest: datetime | None
    newest: datetime | None
    damage: Damage

    def overlaps(self, other: "RunFile") -> bool:
        if not (self.oldest and self.newest and other.oldest and other.newest):
            return True
        # Some logs keep only whole seconds.
        return max(self.oldest, other.oldest).replace(microsecond=0) <= min(self.newest, other.newest)


def spool(store: Store, path: Path, parts: Iterable[str], columns: dict[str, str], damage: Damage) -> RunFile:
    """Save the runs of some relations. `columns` has SQL for those of RUN_COLUMNS that the file can fill."""
    columns = {"calls": "1", "failed": "false", **columns}
    values = ", ".join(
        f"({columns.get(name, 'null')})::{kind} as {name}" for name, kind in RUN_COLUMNS.items()
    )
    files = []
    (threads,) = store.row("select current_setting('threads')")
    # Several threads hold their rows in memory until they can write them in order.
    store.db.execute("set threads = 1")
    for part in parts:
        files.append(file := scratch_file(store.scratch))
        store.db.execute(f"""
            copy (with runs as (select {values} from {part}) from ({duckdb_step("run_shapes", Naming())}))
            to {literal(str(file))} (format parquet, row_group_size 10000)
        """)
    store.db.execute(f"set threads = {threads}")
    saved = f"read_parquet([{', '.join(map(file_pattern, files))}], hive_partitioning = false)"
    runs, cost, oldest, newest = store.row(
        f"select count(*), sum(cost), min(start_time), max(start_time) from {saved}"
    )
    return RunFile(path, saved, runs, cost, oldest, newest, damage)


def without_repeats(files: list[RunFile]) -> str:
    """A SELECT of all runs, with their file's number. A run that several files hold counts once."""
    # The file that knows the most of the cost keeps its copy.
    ranked = sorted(enumerate(files), key=lambda each: -(each[1].cost or 0))
    selects = []
    for rank, (number, file) in enumerate(ranked):
        select = f"select {number} as file, * from {file.relation}"
        if rivals := [other.relation for _, other in ranked[:rank] if file.overlaps(other)]:
            kept = " union all ".join(f"select identity from {rival}" for rival in rivals)
            select += f" anti join ({kept}) using (identity)"
        selects.append(select)
    return " union all ".join(selects)
