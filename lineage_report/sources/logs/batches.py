"""Saves a log's runs through DuckDB in batches, since DuckDB's memory grows with what it copies at once."""

from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING, Any, Self

from lineage_report.formats.scan import scratch_file
from lineage_report.jobs.queries import duckdb_fingerprint
from lineage_report.sources.logs.records import ROW_CHARACTERS
from lineage_report.sources.logs.run_columns import RunColumns, run_columns
from lineage_report.sources.runs.spool import Damage, copy_to, run_values, saved_in, short_hash
from lineage_report.sqltext import literal
from lineage_report.store import Store

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_STATEMENT_CHARACTERS = 4_000_000
_BATCH_CHARACTERS = 8_000_000
# The start of a batch, which shows whether its statements repeat.
_SAMPLE_CHARACTERS = 200_000
_WRITERS = 2
# Seconds from 1970 to the year 9000. No true time or duration is longer.
_MAX_SECONDS = 2.2e11
_NOT_DECODED = "A name in the statement is not in UTF-8. Convert the log to UTF-8"
# Stands between statements that are joined into one string. It is random, so that no statement contains it.
_BOUNDARY = "\x1e" + token_hex(6)
_SAVED_COLUMNS = (
    *("line", "start_time", "cost", "calls", "failed", "sql_text"),
    *("database_name", "schema_name", "user_name", "session"),
)

_Table = dict[str, "NDArray[Any]"]


class _Batch:
    """Runs in the form that DuckDB takes fastest.

    A batch has few Python objects, as keeping one for each run would slow the parser down. Each block's
    statements are joined into one string, and each origin is replaced by a number.
    """

    def __init__(self) -> None:
        self.characters = 0
        self._sample: list[str] = []
        self._numbers: list[_Table] = []
        self._texts: list[str] = []
        self._origins: dict[str, int] = defaultdict(count().__next__)

    def add(self, runs: RunColumns, engine: str, damage: Damage) -> None:
        """Add the runs that are not damaged."""
        import numpy as np

        text = _BOUNDARY.join(runs.texts)
        impossible = (runs.starts < 0) | (np.fmax(runs.starts, runs.seconds) >= _MAX_SECONDS)
        is_undecoded = "\ufffd" in text or "\ufffd" in "".join(runs.origins)
        if is_undecoded or len(text) > MAX_STATEMENT_CHARACTERS or impossible.any():
            runs = _without_damaged(runs, impossible.tolist(), engine, damage)
            text = _BOUNDARY.join(runs.texts)
        if runs.texts:
            self._texts.append(text)
        if self.characters < _SAMPLE_CHARACTERS:
            self._sample += runs.texts
        origins = np.fromiter(map(self._origins.__getitem__, runs.origins), int, len(runs.origins))
        self._numbers.append(
            {
                "line": runs.lines,
                "epoch": runs.starts,
                "cost": runs.seconds,
                "origin": origins,
                "failed": runs.failed,
                "calls": runs.calls,
            }
        )
        self.characters += len(text) + ROW_CHARACTERS * len(origins)

    @property
    def repeats_texts(self) -> bool:
        """Whether many runs have exactly the same text, as those of prepared statements do."""
        return len(set(self._sample)) < 0.75 * len(self._sample)

    def tables(self) -> dict[str, _Table]:
        import numpy as np

        numbers = {name: np.concatenate([each[name] for each in self._numbers]) for name in self._numbers[0]}
        return {
            "batch_numbers": numbers,
            "batch_texts": {"joined": np.array(self._texts, object)},
            "batch_origins": {
                "number": np.arange(len(self._origins)),
                "packed": np.array(list(self._origins), object),
            },
        }


class BatchWriter:
    """Writes runs to temporary Parquet files in other threads, while the caller's thread parses the log.

    The files are complete when the `with` block ends.
    """

    def __init__(self, store: Store, engine: str, default_schema: str | None, *, finds_copies: bool) -> None:
        """`finds_copies` says whether the runs will be compared with another file's, by a hash."""
        self._store, self._engine = store, engine
        self._default_schema = literal(default_schema) if default_schema else "null"
        self._finds_copies = finds_copies
        self._fingerprint = duckdb_fingerprint("sql_text", engine)
        self._threads = ThreadPoolExecutor(_WRITERS)
        self._writing: deque[Future[None]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self._threads.shutdown()
        while self._writing and not error:
            self._writing.popleft().result()

    def write(self, runs: Iterator[RunColumns], damage: Damage, line_break: str) -> str:
        """Start to write the runs, and return a FROM clause for them.

        Each `line_break` in their statements becomes a plain one.
        """
        files = []
        for batch in _batches(runs, self._engine, damage):
            if len(self._writing) > _WRITERS:
                self._writing.popleft().result()
            files.append(scratch_file(self._store.scratch))
            query = self._query(batch, line_break)
            self._writing.append(self._threads.submit(self._write_batch, batch, query, files[-1]))
        values = run_values({name: name for name in _SAVED_COLUMNS})
        return f"(select {values}, fingerprint, identity from {saved_in(files)})"

    def _write_batch(self, batch: _Batch, query: str, file: Path) -> None:
        with self._store.for_thread() as store:
            # Text columns hold only strings, so DuckDB need not sample them to find their type.
            store.db.execute("set pandas_analyze_sample = 0")
            for name, table in batch.tables().items():
                store.db.register(name, table)
            store.db.execute(copy_to(file, query))

    def _query(self, batch: _Batch, line_break: str) -> str:
        """Return a SELECT of the batch's runs, with _SAVED_COLUMNS, `fingerprint` and `identity`."""
        runs = f"select *, {self._fingerprint} as fingerprint from given"
        if batch.repeats_texts:
            # The join costs less than fingerprinting the same text again.
            runs = f"""
                from given join (
                    select *, {self._fingerprint} as fingerprint from (select distinct sql_text from given)
                ) using (sql_text)
            """
        # Only some forms of log keep a last semicolon.
        text = "if(sql_text like '%;', rtrim(sql_text, e'; \\r\\n'), sql_text)"
        identity = short_hash("concat(floor(epoch)::bigint, ' ', process)", text)
        texts = f"split(replace(joined::varchar, {literal(line_break)}, chr(10)), {literal(_BOUNDARY)})"
        # Origins are looked up in a list. In a join, DuckDB would take the runs for the smaller side.
        return f"""
            with given as (
                from batch_numbers positional join (select unnest({texts}) as sql_text from batch_texts)
            ), listed as (
                select list({{
                    database_name: nullif(parts[1], ''),
                    schema_name: coalesce(nullif(parts[2], ''), {self._default_schema}),
                    user_name: nullif(parts[3], ''),
                    process: parts[4],
                    session: concat(parts[4], '/', parts[5])
                }} order by number) as origins
                from (select number, split(packed::varchar, chr(31)) as parts from batch_origins)
            )
            select {", ".join(_SAVED_COLUMNS)}, fingerprint,
                   {identity if self._finds_copies else "0::bigint"} as identity
            from (
                select *, unnest(details), make_timestamp((epoch * 1e6)::bigint) as start_time
                from (select *, origins[origin + 1] as details from ({runs}), listed)
            )
        """


def _batches(runs: Iterator[RunColumns], engine: str, damage: Damage) -> Iterator[_Batch]:
    """Yield at least one batch."""
    batch = _Batch()
    batch.add(run_columns([()] * len(RunColumns._fields)), engine, damage)
    for block in runs:
        if batch.characters >= _BATCH_CHARACTERS:
            yield batch
            batch = _Batch()
        batch.add(block, engine, damage)
    yield batch


def _without_damaged(runs: RunColumns, impossible: list[bool], engine: str, damage: Damage) -> RunColumns:
    kept = [False] * len(impossible)
    rows = zip(runs.lines.tolist(), runs.origins, runs.texts, strict=True)
    for row, (line, origin, sql) in enumerate(rows):
        if len(sql) > MAX_STATEMENT_CHARACTERS:
            damage.add(line, f"The statement is over {MAX_STATEMENT_CHARACTERS:,} characters")
        elif impossible[row]:
            damage.add(line, "The time or the duration is damaged")
        elif "\ufffd" in origin or ("\ufffd" in sql and _has_damaged_name(sql, engine)):
            damage.add(line, _NOT_DECODED)
            damage.has_undecoded_names = True
        else:
            kept[row] = True
    return runs.only(kept)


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
