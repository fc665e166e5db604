"""Finds the SQL that shell scripts pass to database clients such as psql. Scripts are read, never run."""

from collections.abc import Iterator
from pathlib import Path

from lineage_report.errors import LineageError
from lineage_report.formats.text import read_text
from lineage_report.options import Options
from lineage_report.path_labels import files_label, public_path
from lineage_report.resolve.use_facts import add_gap_text
from lineage_report.sources.file_settings import settings_of
from lineage_report.sources.shell.clients import find_call, may_hold_sql
from lineage_report.sources.shell.connections import Call, sessions
from lineage_report.sources.shell.syntax import LimitError, Text
from lineage_report.sources.shell.unknowns import without_unknowns
from lineage_report.sources.shell.variables import Expander, check_depth
from lineage_report.sources.shell.wrappers import unwrapped
from lineage_report.sources.skipped import read_each
from lineage_report.store import Facts, PendingScript, Source, Store
from lineage_report.store.rows import GapRow, StatementRow

# The schema of an unqualified table name, for a client that names only the database.
_DEFAULT_SCHEMAS = {"postgres": "public", "snowflake": "public", "clickzetta": "public", "duckdb": "main"}


def read(store: Store, paths: list[Path], options: Options) -> None:
    label = files_label(paths)
    source = store.add(Source("shell scripts", label, scope=f"the SQL in {label}"))
    by_file = read_each(store, paths, lambda path: _calls_in(path, options.encoding))
    calls = [(public_path(path), call) for path, found in by_file.items() for call in found]
    files = {(call.dialect, call.file) for _, call in calls if call.file}
    variables = {public_path(path): settings_of(path, options).vars for path in paths}
    facts = Facts()
    for location, call in calls:
        if call.has_syntax_error:
            sql, gaps = "", [(call.sql.line, "The shell syntax here could not be parsed, and may hold SQL")]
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
        for line, reason in gaps:
            facts.gaps.append(GapRow(len(facts.statements), line, reason))
            add_gap_text(facts, len(facts.statements), call.sql.value, call.dialect or None)
            facts.statements.append(StatementRow(len(facts.statements), source, location, line, text=""))
    store.add_facts(facts)


def _calls_in(path: Path, encoding: str | None) -> list[Call]:
    try:
        return list(_calls(Text(read_text(path, encoding), 1), None, {}, 0))
    except RecursionError:
        raise LineageError(f"{path} nests commands too deeply. Simplify it, or leave it out.") from None
    except LimitError as error:
        raise LineageError(f"{path} {error}") from None


def _calls(script: Text, outer_stdin: Text | None, outer: dict[str, str], depth: int) -> Iterator[Call]:
    """Yield each piece of SQL that a script passes to a database client.

    An inner script, as in `bash -c '...'`, inherits the outer script's standard input and environment.
    """
    check_depth(depth)
    expander = Expander(script)
    for words, stdin, own in expander.commands:
        invocation = unwrapped(words)
        environment = outer | own | invocation.environment
        if invocation.script:
            yield from _calls(invocation.script, stdin or outer_stdin, environment, depth + 1)
        elif invocation.reads_script and stdin:
            yield from _calls(stdin, None, environment, depth + 1)
        elif call := find_call(words, stdin or outer_stdin, environment):
            yield from sessions(call)
    errors = {error.line: error for error in reversed(expander.errors) if may_hold_sql(error.value)}
    yield from (Call(error, "", None, None, has_syntax_error=True) for error in errors.values())
