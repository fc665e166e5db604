"""Turns PostgreSQL's log messages into runs, one for each execution of a statement."""

from collections.abc import Iterable, Iterator

from lineage_report.sources.logs.batches import Run, RunColumns, numbers, run_columns
from lineage_report.sources.logs.postgres_formats import (
    Messages,
    csv_messages,
    json_messages,
    stderr_messages,
)
from lineage_report.sources.logs.postgres_session import Session
from lineage_report.sources.logs.records import Log

# Far more sessions than a server has at once. A session is assumed to have ended once at least this many
# others have logged a message since its last one.
_MAX_SESSIONS = 10_000


def stderr_runs(log: Log) -> Iterator[RunColumns]:
    return _runs(log, stderr_messages(log))


def csv_runs(log: Log) -> Iterator[RunColumns]:
    return _runs(log, csv_messages(log))


def json_runs(log: Log) -> Iterator[RunColumns]:
    return _runs(log, json_messages(log))


def _runs(log: Log, blocks: Iterator[Messages]) -> Iterator[RunColumns]:
    """A message with both a statement and its duration is a run. Sessions piece other runs together."""
    import numpy as np

    recent: dict[str, Session] = {}
    older: dict[str, Session] = {}
    pieced: list[Run] = []
    for lines, times, prefixes, milliseconds, steps, names, texts in blocks:
        seconds = numbers(milliseconds) / 1000
        # It stays None for each message that is not a run by itself.
        origins: list[str | None] = [None] * len(lines)
        for row, prefix, step, text in zip(range(len(lines)), prefixes, steps, texts, strict=True):
            session = recent.get(prefix.connection)
            if session is None:
                session = older.pop(prefix.connection, None) or Session(prefix, pieced, log.rolled_back)
                if len(recent) >= _MAX_SESSIONS:
                    _finish(older.values())
                    older, recent = recent, {}
                recent[prefix.connection] = session
            if prefix is not session.prefix:
                session.set_prefix(prefix)
            if step == "statement" and text and milliseconds[row]:
                origins[row] = session.start(lines[row], text)
            else:
                duration = seconds.item(row) if milliseconds[row] else None
                session.add(lines[row], times.item(row), duration, step, names[row], text)
        whole = run_columns([lines, times - seconds, seconds, origins, texts])
        is_run = whole["origin"].astype(bool)
        yield whole if np.all(is_run) else {name: column[is_run] for name, column in whole.items()}
        yield from _take(pieced)
    _finish([*older.values(), *recent.values()])
    yield from _take(pieced)


def _finish(sessions: Iterable[Session]) -> None:
    for session in sessions:
        session.finish_runs()


def _take(runs: list[Run]) -> Iterator[RunColumns]:
    if runs:
        yield run_columns(list(zip(*runs, strict=True)))
        runs.clear()
