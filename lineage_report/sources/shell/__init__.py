"""Finds the SQL that shell scripts pass to database clients such as psql. Scripts are read, never run."""

import re
from collections.abc import Iterator
from pathlib import Path

from lineage_report.errors import LineageError
from lineage_report.formats.text import read_text
from lineage_report.options import Options
from lineage_report.path_labels import files_label, public_path
from lineage_report.resolve.use_facts import add_gap_text as add_gap_text
from lineage_report.sources.file_settings import settings_of
from lineage_report.sources.kinds import SQL_SUFFIXES
from lineage_report.sources.model_facts import FileGap, add_file_gaps
from lineage_report.sources.repository_files import has_file_named
from lineage_report.sources.shell.clients import find_call, is_client, may_hold_sql
from lineage_report.sources.shell.connections import Call, sessions
from lineage_report.sources.shell.syntax import LimitError, Text
from lineage_report.sources.shell.unknowns import with_variable_names, without_unknowns
from lineage_report.sources.shell.variables import Expander, check_depth
from lineage_report.sources.shell.wrappers import unwrapped
from lineage_report.sources.skipped import read_each
from lineage_report.store import Facts as Facts
from lineage_report.store import PendingScript, Source, Store
from lineage_report.store.rows import GapRow as GapRow
from lineage_report.store.rows import StatementRow as StatementRow

# The schema of an unqualified table name, for a client that names only the database.
_DEFAULT_SCHEMAS = {"postgres": "public", "snowflake": "public", "clickzetta": "public", "duckdb": "main"}
_SYNTAX_ERROR = "The shell syntax here could not be parsed, and may hold SQL"
_NO_CLIENT = "This SQL goes to a file or to a command that is not a known client, so it is not read"
# Marks input that a client does not run, as in a dry run. It is never reported.
_NOT_RUN = "not run"
_FILE_NOT_READ = "The SQL file that the script names is not among the files that were read"
# A file's name, alone or after `--file=`, `-f` or sqlplus's `@`.
_SQL_FILE = re.compile(
    rf"(?:--[\w-]+=|-[fi]|@)?(\S+(?:{'|'.join(map(re.escape, SQL_SUFFIXES))}))", re.IGNORECASE
)
_MOVES_DATA = re.compile(
    r"^[ \t]*(?:(?:insert\s+(?:into|overwrite)|create\s+(?:\w+\s+){0,3}(?:table|view))\s"
    r"[^;]{1,2000}?\bselect\s[^;]{1,20000}?\bfrom\s"
    r"|merge\s+into\s[^;]{1,2000}?\busing\s|update\s[^;]{1,2000}?\bset\s[^;]{1,20000}?\bfrom\s)",
    re.IGNORECASE | re.MULTILINE,
)


def read(store: Store, paths: list[Path], options: Options) -> None:
    label = files_label(paths)
    source = store.add(Source("shell scripts", label, scope=f"the SQL in {label}"))
    by_file = read_each(store, paths, lambda path: _calls_in(path, options.encoding))
    calls = [(public_path(path), call) for path, found in by_file.items() for call in found]
    files = {(call.dialect, call.file) for _, call in calls if call.file}
    variables = {public_path(path): settings_of(path, options).vars for path in paths}
    file_names = {path.name for path in (*store.files, *store.skipped.test_data)}
    file_gaps: list[FileGap] = []
    for location, call in calls:
        if call.gap == _FILE_NOT_READ and has_file_named(with_variable_names(call.sql.value), file_names):
            continue
        if call.gap:
            sql, gaps = "", [(call.sql.line, call.gap)]
        else:
            sql, gaps = without_unknowns(call.sql, call.dialect, variables[location])
        if sql.strip(" \t\n;"):
            # A SQLite or DuckDB file's name becomes the database only if the scripts use several files.
            has_other_files = any(dialect == call.dialect and file != call.file for dialect, file in files)
            database = call.file if has_other_files else call.database
            schema = call.schema
            if database and not (schema or options.naming.schema):
                schema = _DEFAULT_SCHEMAS.get(call.dialect)
            store.scripts.append(
                PendingScript(source, sql, location, call.sql.line, call.dialect, database, schema)
            )
        file_gaps += [FileGap(location, *gap, call.sql.value, call.dialect or None) for gap in gaps]
    add_file_gaps(store, source, file_gaps)


def _calls_in(path: Path, encoding: str | None) -> list[Call]:
    try:
        calls = list(_calls(Text(read_text(path, encoding), 1), None, {}, 0))
    except RecursionError:
        raise LineageError(f"{path} nests commands too deeply. Simplify it, or leave it out.") from None
    except LimitError as error:
        raise LineageError(f"{path} {error}") from None
    # A script often prints the SQL that it also runs, or pipes it from `echo` to a client.
    run = "\n".join(call.sql.value for call in calls if call.gap in ("", _NOT_RUN))
    calls = [call for call in calls if call.gap != _NOT_RUN]
    broken = {call.sql.line for call in calls if call.gap == _SYNTAX_ERROR}
    return [
        call
        for call in calls
        if call.gap != _NO_CLIENT or not (call.sql.value in run or call.sql.line in broken)
    ]


def _calls(script: Text, outer_stdin: Text | None, outer: dict[str, str], depth: int) -> Iterator[Call]:
    """Yield each piece of SQL that a script passes to a database client.

    An inner script, as in `bash -c '...'`, inherits the outer script's standard input and environment.
    """
    check_depth(depth)
    expander = Expander(script)
    for words, stdin, own, input_files in expander.commands:
        invocation = unwrapped(words)
        environment = outer | own | invocation.environment
        if is_client(invocation.program):
            for word in (*(each.value for each in invocation.arguments), *input_files):
                if found := _SQL_FILE.fullmatch(word):
                    yield Call(Text(found[1], words[0].line), gap=_FILE_NOT_READ)
        if invocation.script:
            yield from _calls(invocation.script, stdin or outer_stdin, environment, depth + 1)
        elif invocation.reads_script and stdin:
            yield from _calls(stdin, None, environment, depth + 1)
        elif call := find_call(invocation, stdin or outer_stdin, environment):
            yield from sessions(call)
        elif is_client(invocation.program):
            yield from [Call(stdin, gap=_NOT_RUN)] if stdin else []
        else:
            for text in (*words[1:], *([stdin] if stdin else [])):
                if found := _MOVES_DATA.search(text.value):
                    line = text.line + text.value.count("\n", 0, found.start())
                    yield Call(Text(found[0], line), gap=_NO_CLIENT)
    errors = {error.line: error for error in reversed(expander.errors) if may_hold_sql(error.value)}
    yield from (Call(error, gap=_SYNTAX_ERROR) for error in errors.values())
