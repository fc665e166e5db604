"""PostgreSQL's, MySQL's and MariaDB's logs. Each engine's files are one feed of jobs."""

import logging
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from uuid import uuid4

from lineage_report.errors import LineageError
from lineage_report.formats.text import start_of
from lineage_report.options import Options
from lineage_report.sources.logs import mysql, postgres, postgres_formats
from lineage_report.sources.logs.batches import BatchWriter
from lineage_report.sources.logs.clock import Clock
from lineage_report.sources.logs.records import Log, open_log, other_encoding
from lineage_report.sources.logs.run_columns import RunColumns
from lineage_report.sources.runs.spool import Damage, RunFile, run_file
from lineage_report.store import Store

if TYPE_CHECKING:
    from lineage_report.jobs.feed import JobFeed

log = logging.getLogger(__name__)

_HEAD_CHARACTERS = 65_536


class Format(NamedTuple):
    engine: str
    signature: str
    runs: Callable[[Log], Iterator[RunColumns]]
    # How the log writes a line break within a statement.
    line_break: str = "\n"


_TABULAR_FORMATS = (
    Format("postgres", postgres_formats.CSV_SIGNATURE, postgres.csv_runs),
    Format("postgres", postgres_formats.JSON_SIGNATURE, postgres.json_runs),
)
_TEXT_FORMATS = (
    Format("mysql", mysql.SLOW_SIGNATURE, mysql.slow_runs),
    Format("mysql", mysql.GENERAL_SIGNATURE, mysql.general_runs),
    Format(
        "postgres",
        postgres_formats.STDERR_SIGNATURE,
        postgres.stderr_runs,
        postgres_formats.STDERR_LINE_BREAK,
    ),
)
_ENGINES = {
    "postgres": ("PostgreSQL log", "Set log_min_duration_statement = 0, with lc_messages in English."),
    "mysql": ("MySQL log", "Turn on slow_query_log with long_query_time = 0, or general_log."),
}


def claims(path: Path) -> bool:
    return _format(path) is not None


def read(store: Store, paths: list[Path], options: Options) -> list["JobFeed"]:
    from lineage_report.sources.runs.feed import StatementRuns

    engines: dict[str, list[tuple[Path, Format]]] = {}
    for path in paths:
        if form := _format(path):
            engines.setdefault(form.engine, []).append((path, form))
    feeds: list[JobFeed] = []
    for engine, forms in engines.items():
        default_schema = "public" if engine == "postgres" and not options.naming.schema else None
        finds_copies = len(forms) > 1 or bool(options.history)
        with BatchWriter(store, engine, default_schema, finds_copies=finds_copies) as writer:
            written = [_read_file(writer, path, form, options.encoding, options) for path, form in forms]
        files = [_run_file(store, *each) for each in written]
        kind, remedy = _ENGINES[engine]
        if not any(file.runs for file in files):
            for line, reason in files[0].damage.listed[:1]:
                remedy = f"Line {line}: {reason}. Give the file as the server wrote it."
            raise LineageError(f"{files[0].path} is a {kind} with no statements in it. {remedy}")
        files.sort(key=lambda file: file.oldest or datetime.min)
        feeds.append(
            StatementRuns(store, files, options, kind=kind, system=engine, unit="seconds", order="file, line")
        )
    return feeds


def _format(path: Path) -> Format | None:
    if ".log" in path.name.lower():
        with open_log(path) as file:
            head = file.read(_HEAD_CHARACTERS)
    else:
        # If it cannot be read, the reader of its own kind will say so.
        head = start_of(path, _HEAD_CHARACTERS)
    # A cell of a table may quote a log.
    is_table = re.search(r"\.(csv|\w*json\w*)(\.gz)?$", path.name.lower())
    forms = _TABULAR_FORMATS if is_table else _TABULAR_FORMATS + _TEXT_FORMATS
    matches = ((re.search(form.signature, head, re.MULTILINE), form) for form in forms)
    starts = {form: found.start() for found, form in matches if found}
    return min(starts, key=starts.__getitem__, default=None)


def _read_file(
    writer: BatchWriter, path: Path, form: Format, encoding: str | None, options: Options
) -> tuple[Log, str]:
    log.info("Reading %s", path.name)
    with open_log(path, encoding) as file:
        opened = Log(path, file, Clock(path, options.timezone), Damage())
        relation = writer.write(form.runs(opened), opened.damage, form.line_break)
    if opened.damage.has_undecoded_names and not encoding and (found := other_encoding(path)):
        return _read_file(writer, path, form, found, options)
    return opened, relation


def _run_file(store: Store, read: Log, relation: str) -> RunFile:
    if read.rolled_back:
        store.stage(lines := f"rolled_back_{uuid4().hex}", ["line bigint"], list(zip(read.rolled_back)))
        relation = f"(select * replace (line in (from {lines}) as rolled_back) from {relation})"
    return run_file(store, read.path, relation, read.damage)
