"""Turns PostgreSQL's log messages into runs, one for each execution of a statement."""

from collections.abc import Iterable, Iterator

from lineage_report.sources.logs.postgres_formats import (
    Messages,
    csv_messages,
    json_messages,
    stderr_messages,
)
from lineage_report.sources.logs.postgres_session import Session
from lineage_report.sources.logs.records import Log
from lineage_report.sources.logs.run_columns import Run, RunColumns, numbers, run_columns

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
        # It has an empty string for each message that is not a run by itself.
        origins: list[str] = []
        for line, prefix, step, text, timed in zip(lines, prefixes, steps, texts, milliseconds, strict=True):
            session = recent.get(prefix.connection)
            if session is None:
                session = older.pop(prefix.connection, None) or Session(prefix, pieced, log.rolled_back)
                if len(recent) >= _MAX_SESSIONS:
                    _finish(older.values())
                    older, recent = recent, {}
                recent[prefix.connection] = session
            if prefix is not session.prefix:
                session.set_prefix(prefix)
            if step == "statement" and text and timed:
                origins.append(session.start(line, text))
            else:
                row = len(origins)
                origins.append("")
                duration = seconds.item(row) if timed else None
                session.add(line, times.item(row), duration, step, names[row], text)
        failed, calls = np.zeros(len(lines), bool), np.ones(len(lines), int)
        runs = RunColumns(np.fromiter(lines, int), times - seconds, seconds, origins, texts, failed, calls)
        yield runs if all(origins) else runs.only(origins)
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
