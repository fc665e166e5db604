"""Saves a log's runs through DuckDB in batches, since DuckDB's memory grows with what it copies at once."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from lineage_report.formats.scan import scratch_file
from lineage_report.jobs.queries import duckdb_fingerprint
from lineage_report.sources.logs.records import ROW_CHARACTERS, in_columns
from lineage_report.sources.runs.spool import Damage, copy_to, select_runs
from lineage_report.sqltext import fingerprint, literal
from lineage_report.store import Store

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# One run, as the values of _FIELDS. A plain tuple is five times quicker to make than a named one, and a log
# has millions of runs.
Run = tuple[int, float | None, float | None, str, str, bool, int]
_FIELDS = {
    "line": int,
    # When it started.
    "epoch": float,
    "seconds": float,
    "origin": object,
    "sql": object,
    "failed": bool,
    "calls": int,
}
# Many runs, as an array for each of _FIELDS.
RunColumns = dict[str, "NDArray[Any]"]
_NOT_DECODED = "A name in the statement is not in UTF-8. Convert the log to UTF-8"

MAX_STATEMENT_CHARACTERS = 4_000_000
_BATCH_CHARACTERS = 8_000_000
# One thread would keep up with the parser, but it often waits for Python's lock, which the parser holds.
_WRITERS = 3
# Seconds from 1970 to the year 9000. No true time or duration is longer.
_MAX_SECONDS = 2.2e11


@lru_cache(maxsize=4096)
def origin(database: str | None, schema: str | None, user: str | None, process: str, session: str) -> str:
    """Pack a run's database, schema, user, process and session into one string.

    `session` tells apart sessions that had the same process id.
    """
    # A user's name that cannot be decoded is left out, as the run is still of use without it.
    user = None if user and "\ufffd" in user else user
    return "\x1f".join(part or "" for part in (database, schema, user, process, session))


def numbers(values: Sequence[str | float | None]) -> "NDArray[np.float64]":
    """Return the values as an array. None becomes NaN, which DuckDB takes for NULL."""
    import numpy as np

    return np.fromiter(values, float, len(values))


def run_columns(fields: Sequence[Any]) -> RunColumns:
    """Return runs from a sequence for each field. Without the last two, each ran once and succeeded."""
    import numpy as np

    count = len(fields[0])
    given = {
        name: values if isinstance(values, np.ndarray) else np.fromiter(values, kind, count)
        for (name, kind), values in zip(_FIELDS.items(), fields, strict=False)
    }
    return {"failed": np.zeros(count, bool), "calls": np.ones(count, int)} | given


def in_blocks(runs: Iterator[Run]) -> Iterator[RunColumns]:
    return map(run_columns, in_columns(runs, text=list(_FIELDS).index("sql")))


class BatchWriter:
    """Writes runs to temporary Parquet files in other threads, while the caller's thread parses the log.

    The files are complete when the `with` block ends.
    """

    def __init__(self, store: Store, engine: str, default_schema: str | None, *, finds_copies: bool) -> None:
        """`finds_copies` says whether the runs will be compared with another file's, by a hash."""
        self._store, self._engine = store, engine
        self._query = _batch_query(engine, default_schema, finds_copies)
        self._threads = ThreadPoolExecutor(_WRITERS)
        self._writing: deque[Future[None]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self._threads.shutdown()
        while self._writing and not error:
            self._writing.popleft().result()

    def write(self, runs: Iterator[RunColumns], damage: Damage) -> list[Path]:
        """Start to write the runs, and return the files that they go to, of which there is at least one."""
        files, more = [], True
        while more:
            batch, more = _next_batch(runs, self._engine, damage)
            if len(self._writing) >= _WRITERS:
                self._writing.popleft().result()
            files.append(scratch_file(self._store.scratch))
            self._writing.append(self._threads.submit(self._write_batch, batch, files[-1]))
        return files

    def _write_batch(self, batch: RunColumns, file: Path) -> None:
        with self._store.for_thread() as store:
            # Text columns hold only strings, so DuckDB need not sample them to find their type.
            store.db.execute("set pandas_analyze_sample = 0")
            store.db.register("batch", batch)
            store.db.execute(copy_to(file, self._query))


def _batch_query(engine: str, default_schema: str | None, finds_copies: bool) -> str:
    """A SELECT of the runs in the table `batch`. It works on each distinct origin and text only once."""
    names = ("database", "schema", "login", "process", "session_name")
    parts = ", ".join(f"nullif(parts[{number}], '') as {name}" for number, name in enumerate(names, 1))
    rows = f"""
        batch
        join (
            select origin, split(origin::varchar, chr(31)) as parts, {parts},
                   concat(process, '/', session_name) as session_key
            from (select distinct origin from batch)
        ) using (origin)
        join (
            select sql, sql::varchar as sql_text, {duckdb_fingerprint("sql_text", engine)} as digest
            from (select distinct sql from batch)
        ) using (sql)
    """
    columns = {
        **{name: name for name in ("line", "calls", "failed", "sql_text")},
        "start_time": "make_timestamp((epoch * 1e6)::bigint)",
        "cost": "seconds",
        "database_name": "database",
        "schema_name": f"coalesce(schema, {literal(default_schema)})" if default_schema else "schema",
        "user_name": "login",
        "session": "session_key",
        "fingerprint": "digest",
        "identity": "0",
    }
    if finds_copies:
        columns["run_id"] = "concat(floor(epoch)::bigint, ' ', process)"
        # Only some forms of log keep a last semicolon.
        text = "if(sql_text like '%;', rtrim(sql_text, e'; \\r\\n'), sql_text)"
        columns["identity"] = fingerprint("run_id", text)
    return select_runs(rows, columns, engine)


def _has_damaged_name(sql: str, engine: str) -> bool:
    """Whether a character that could not be decoded stands outside the strings and comments."""
    from lineage_report.sql.dialects import get_dialect
    from lineage_report.sql.script.plsql.lexing import tokenize_code
    from lineage_report.sql.script.tokens import STRINGS, word

    texts = [sql]
    while texts:
        before = ""
        for token in tokenize_code(texts.pop(), get_dialect(engine)):
            if token.token_type not in STRINGS and "\ufffd" in token.text:
                return True
            # The body of a PostgreSQL routine is a string that holds code.
            if token.token_type.name == "HEREDOC_STRING" and before in ("AS", "DO", "PLPGSQL"):
                texts.append(token.text)
            before = word(token)
    return False


def _next_batch(runs: Iterator[RunColumns], engine: str, damage: Damage) -> tuple[RunColumns, bool]:
    """Read the next batch of runs, without the damaged ones. Also returns whether more runs may follow."""
    import numpy as np

    blocks, room = [run_columns([()] * len(_FIELDS))], _BATCH_CHARACTERS
    for block in runs:
        text = "".join(block["sql"].tolist())
        impossible = (block["epoch"] < 0) | (np.fmax(block["epoch"], block["seconds"]) >= _MAX_SECONDS)
        is_undecoded = "\ufffd" in text or "\ufffd" in "".join(block["origin"].tolist())
        if is_undecoded or len(text) > MAX_STATEMENT_CHARACTERS or impossible.any():
            block = _without_damaged(block, impossible, engine, damage)
        blocks.append(block)
        if (room := room - len(text) - ROW_CHARACTERS * len(impossible)) <= 0:
            break
    return {name: np.concatenate([block[name] for block in blocks]) for name in _FIELDS}, room <= 0


def _without_damaged(
    runs: RunColumns, impossible: "NDArray[np.bool]", engine: str, damage: Damage
) -> RunColumns:
    kept = []
    for row, (line, sender, sql) in enumerate(
        zip(runs["line"].tolist(), runs["origin"], runs["sql"], strict=True)
    ):
        if len(sql) > MAX_STATEMENT_CHARACTERS:
            damage.add(line, f"The statement is over {MAX_STATEMENT_CHARACTERS:,} characters")
        elif impossible[row]:
            damage.add(line, "The time or the duration is damaged")
        elif "\ufffd" in sender or ("\ufffd" in sql and _has_damaged_name(sql, engine)):
            damage.add(line, _NOT_DECODED)
            damage.has_undecoded_names = True
        else:
            kept.append(row)
    return {name: column[kept] for name, column in runs.items()}
