"""Saves runs to temporary Parquet files, so that memory does not grow with the size of a log."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path

from lineage_report.formats.scan import file_pattern, scratch_file
from lineage_report.jobs.queries import duckdb_fingerprint
from lineage_report.sqltext import fingerprint, literal
from lineage_report.store import Store

RUN_COLUMNS = {
    "line": "bigint",
    "start_time": "timestamp",
    "cost": "double",
    "calls": "bigint",
    "failed": "boolean",
    # True if the statement was still running or waiting when the file was saved.
    "unfinished": "boolean",
    # True if the statement succeeded, but its transaction was rolled back.
    "rolled_back": "boolean",
    "database_name": "varchar",
    "schema_name": "varchar",
    "user_name": "varchar",
    "session": "varchar",
    "run_id": "varchar",
    "sql_text": "varchar",
    # True if the warehouse kept only the start of the text.
    "is_cut": "boolean",
    # The warehouse's own list of the run's objects, and a key that is the same for lists of the same names.
    "objects": "varchar",
    "objects_key": "varchar",
    # The rest are for a row that totals several runs, the first of which began at `start_time`.
    "last_start": "timestamp",
    "unpriced": "bigint",
    "step": "bigint",
    "label": "varchar",
}
MAX_LISTED_GAPS = 1000
_COPY_THREADS = 2
_COPY_MEGABYTES = 400


@dataclass
class Damage:
    """The lines of one file that could not be read."""

    count: int = 0
    listed: list[tuple[int, str]] = field(default_factory=list)
    # True if some of them have a name that is not in the encoding that the file was read in.
    has_undecoded_names: bool = False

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


def short_hash(*values: str) -> str:
    """SQL for a hash of the values that fits in a BIGINT."""
    return f"({fingerprint(*values)} >> 65)::bigint"


_IDENTITY = short_hash("run_id", "epoch_us(start_time)", "database_name", "sql_text")


def spool(store: Store, path: Path, rows: str, columns: dict[str, str], dialect: str | None) -> RunFile:
    """Write one input file's runs to a temporary Parquet file. The arguments are those of `select_runs`."""
    return run_file(store, path, save_rows(store, select_runs(rows, columns, dialect)), Damage())


def select_runs(rows: str, columns: dict[str, str], dialect: str | None) -> str:
    """Return a SELECT of the runs in the FROM clause `rows`, with the columns that `StatementRuns` reads.

    `columns` maps names in RUN_COLUMNS to the SQL that fills them. It may also have these:

    - `identity`: SQL for a `short_hash` that is the same for a copy of the run in another file.
    - `fingerprint`, if that has already been worked out.
    - `file`, if the runs are of several files.
    """
    given = "".join(f", {columns[name]} as {name}" for name in ("fingerprint", "file") if name in columns)
    added = "" if "fingerprint" in columns else f", {duckdb_fingerprint('sql_text', dialect)} as fingerprint"
    return f"""
        select * exclude (run_id){added}, ({columns.get("identity", _IDENTITY)})::bigint as identity
        from (select {run_values(columns)}{given} from {rows})
    """


def run_values(columns: dict[str, str]) -> str:
    """Return a select list of all RUN_COLUMNS, from the SQL for some of them."""
    columns = {"calls": "1", "failed": "false", "unfinished": "false", "rolled_back": "false", **columns}
    return ", ".join(f"({columns.get(name, 'null')})::{kind} as {name}" for name, kind in RUN_COLUMNS.items())


def user_number(name: str) -> str:
    """SQL for a number that tells users' sessions apart. A history file stores it, so it is not the name."""
    return f"({fingerprint(name)} % 65536)::varchar"


def run_file(store: Store, path: Path, relation: str, damage: Damage) -> RunFile:
    runs, cost, oldest, newest = store.row(
        f"select count(*), sum(cost), min(start_time), max(start_time) from {relation}"
    )
    return RunFile(path, relation, runs, cost, oldest, newest, damage)


def note_empty_statements(store: Store, file: RunFile) -> None:
    """Add a note if the file has jobs with neither SQL nor listed objects, as their tables are unknown."""
    (count,) = store.row(f"""
        select count(*) from {file.relation}
        where calls > 0 and objects_key is null and not regexp_matches(coalesce(sql_text, ''), '\\S')
    """)
    if count:
        store.note_once(f"Rows of {file.path.name} that have no SQL, so their tables are unknown: {count:,}.")


def save_rows(store: Store, query: str) -> str:
    """Write a query's rows to a Parquet file, in any order, without holding them. Returns a FROM clause."""
    file = scratch_file(store.scratch)
    _copy(store, partial(store.db.execute, copy_to(file, query)))
    return saved_in([file])


def save_each(store: Store, queries: Sequence[str]) -> list[Path]:
    """Do as `save_rows` for several queries at once, which must read only files. Returns each one's file."""
    files = [scratch_file(store.scratch) for _ in queries]

    def copy_one(file: Path, query: str) -> None:
        with store.for_thread() as own:
            own.db.execute(copy_to(file, query))

    def copy_all() -> None:
        with ThreadPoolExecutor(_COPY_THREADS) as threads:
            list(threads.map(copy_one, files, queries))

    _copy(store, copy_all)
    return files


def _copy(store: Store, work: Callable[[], object]) -> None:
    # To keep the order, threads would hold rows in memory until their turn. DuckDB also keeps as much of a
    # CSV file as fits in memory, so the work gets a limit.
    threads = min(store.threads, _COPY_THREADS)
    store.db.execute(f"set threads = {threads}; set preserve_insertion_order = false")
    store.with_memory_limit(work, _COPY_MEGABYTES)
    store.db.execute(f"set threads = {store.threads}; reset preserve_insertion_order")


def copy_to(file: Path, query: str) -> str:
    # Without a low limit, DuckDB spends much time on a dictionary of texts that are all different.
    options = "row_group_size 10000, dictionary_size_limit 2000, write_bloom_filter false"
    return f"copy ({query}) to {literal(str(file))} (format parquet, {options})"


def saved_in(files: Iterable[Path]) -> str:
    """Return a FROM clause for Parquet files that `copy_to` wrote."""
    return f"read_parquet([{', '.join(map(file_pattern, files))}], hive_partitioning = false)"
