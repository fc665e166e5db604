"""PostgreSQL's, MySQL's and MariaDB's logs. Each engine's files are one history."""

import csv
import gzip
import logging
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TextIO

from lineage_report.errors import LineageError
from lineage_report.options import Options
from lineage_report.sources.logs import mysql, postgres, postgres_formats
from lineage_report.sources.logs.run import Clock, Run
from lineage_report.sources.runs.spool import Damage, RunFile, spool
from lineage_report.sources.tabular.scan import file_argument, scratch_file
from lineage_report.store import Store

if TYPE_CHECKING:
    from lineage_report.sources.history import History

log = logging.getLogger(__name__)

MAX_STATEMENT_CHARACTERS = 4_000_000
MAX_LINE_CHARACTERS = 100_000_000
_MAX_ROW_BYTES = 4 * MAX_STATEMENT_CHARACTERS + 100_000
_PART_CHARACTERS = 16_000_000
_HEAD_CHARACTERS = 65_536
# Seconds from 1970 to the year 9000. No true time or duration is longer.
_MAX_SECONDS = 2.2e11


class Format(NamedTuple):
    engine: str
    sign: str
    runs: Callable[[Iterable[str], Clock, Damage], Iterator[Run]]


_TABULAR_FORMATS = (
    Format("postgres", postgres_formats.CSV_SIGN, postgres.reading(postgres_formats.csv_messages)),
    Format("postgres", postgres_formats.JSON_SIGN, postgres.reading(postgres_formats.json_messages)),
)
_TEXT_FORMATS = (
    Format("mysql", mysql.SLOW_SIGN, mysql.slow_runs),
    Format("mysql", mysql.GENERAL_SIGN, mysql.general_runs),
    Format("postgres", postgres_formats.STDERR_SIGN, postgres.reading(postgres_formats.stderr_messages)),
)
_ENGINES = {
    "postgres": ("PostgreSQL log", "Set log_min_duration_statement = 0, with lc_messages in English."),
    "mysql": ("MySQL log", "Turn on slow_query_log with long_query_time = 0, or general_log."),
}


def claims(path: Path) -> bool:
    return _format(path) is not None


def read(store: Store, paths: list[Path], options: Options) -> list["History"]:
    from lineage_report.sources.runs.history import RunHistory

    engines: dict[str, list[RunFile]] = {}
    for path in paths:
        if form := _format(path):
            engines.setdefault(form.engine, []).append(_read_file(store, path, form, options))
    histories: list[History] = []
    for engine, files in engines.items():
        kind, remedy = _ENGINES[engine]
        if not any(file.runs for file in files):
            raise LineageError(f"{files[0].path} is a {kind} with no statements in it. {remedy}")
        files.sort(key=lambda file: file.oldest or datetime.min)
        histories.append(
            RunHistory(store, files, options, kind=kind, system=engine, unit="seconds", order="file, line")
        )
    return histories


def _open(path: Path) -> TextIO:
    # A server logs each client's bytes as they came, so one odd literal must not stop the rest.
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig", errors="replace", newline="\n")
    return path.open(encoding="utf-8-sig", errors="replace", newline="\n")


def _lines(file: TextIO, path: Path) -> Iterator[str]:
    while line := file.readline(MAX_LINE_CHARACTERS):
        if len(line) == MAX_LINE_CHARACTERS:
            raise LineageError(
                f"{path} has a line of {MAX_LINE_CHARACTERS:,} characters or more, which is the limit. "
                "Remove that line, or copy the log again."
            )
        yield line


def _format(path: Path) -> Format | None:
    try:
        with _open(path) as file:
            head = file.read(_HEAD_CHARACTERS)
    except (OSError, EOFError, zlib.error) as error:
        if ".log" in path.name.lower():
            raise _unreadable(path, error) from None
        return None
    # A cell of a table may quote a log.
    is_table = re.search(r"\.(csv|\w*json\w*)(\.gz)?$", path.name.lower())
    forms = _TABULAR_FORMATS if is_table else _TABULAR_FORMATS + _TEXT_FORMATS
    signs = [(found.start(), form) for form in forms if (found := re.search(form.sign, head, re.MULTILINE))]
    return min(signs, key=lambda sign: sign[0])[1] if signs else None


def _unreadable(path: Path, error: Exception) -> LineageError:
    return LineageError(
        f"{path}: cannot be read ({getattr(error, 'strerror', None) or error}). Copy it again."
    )


def _read_file(store: Store, path: Path, form: Format, options: Options) -> RunFile:
    log.info("Reading %s", path.name)
    default_schema = "null" if options.naming.schema or form.engine != "postgres" else "'public'"
    columns = {
        "line": "line",
        "start_time": "make_timestamp((epoch::double * 1e6)::bigint)",
        "cost": "seconds",
        "calls": "calls",
        "failed": "failed",
        "database_name": "database",
        "schema_name": f"coalesce(schema, {default_schema})",
        "user_name": '"user"',
        "session": "concat(process, '/', session)",
        "identity": "hash(concat_ws(' ', floor(epoch::double), process, rtrim(sql, e'; \\r\\n')))",
        "sql_text": "sql",
    }
    damage = Damage()
    try:
        with _open(path) as file:
            runs = form.runs(_lines(file, path), Clock(path, options.timezone), damage)
            return spool(store, path, _parts(runs, scratch_file(store.scratch), damage), columns, damage)
    except (OSError, EOFError, zlib.error) as error:
        raise _unreadable(path, error) from None


def _parts(runs: Iterator[Run], rows: Path, damage: Damage) -> Iterator[str]:
    """Fill the file `rows` again and again, since DuckDB's memory grows with what it copies at once."""
    relation = f"""read_csv(
        {file_argument(rows)}, columns = {dict.fromkeys(Run._fields, "varchar")}, header = true,
        auto_detect = false, delim = ',', quote = '"', escape = '"', new_line = '\\r\\n', parallel = false,
        max_line_size = {_MAX_ROW_BYTES}, buffer_size = {_MAX_ROW_BYTES}
    )"""
    size = _PART_CHARACTERS
    while size >= _PART_CHARACTERS:
        size = 0
        with rows.open("w", encoding="utf-8", errors="replace", newline="") as target:
            write = csv.writer(target).writerow
            write(Run._fields)
            for run in runs:
                if len(run.sql) > MAX_STATEMENT_CHARACTERS:
                    damage.add(run.line, f"The statement is over {MAX_STATEMENT_CHARACTERS:,} characters")
                elif not (0 <= (run.epoch or 0) < _MAX_SECONDS and (run.seconds or 0) < _MAX_SECONDS):
                    damage.add(run.line, "The time or the duration is damaged")
                elif (size := size + write(run)) >= _PART_CHARACTERS:
                    break
        yield relation
