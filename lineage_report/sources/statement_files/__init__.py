"""Reads tabular files that have a column of SQL.

A file with times or costs becomes a feed of jobs. In any other, the statements are analyzed as scripts.
"""

import re
from collections import defaultdict

from lineage_report.errors import LineageError
from lineage_report.formats import Table, read_errors
from lineage_report.jobs.feed import JobFeed
from lineage_report.options import Options
from lineage_report.path_labels import files_label, public_path
from lineage_report.resolve.scripts import SessionScript
from lineage_report.resolve.temporary_tables import TemporaryTables, as_setup
from lineage_report.sources.runs.feed import StatementRuns
from lineage_report.sources.runs.spool import RunFile, note_empty_statements, spool, user_number
from lineage_report.sources.statement_files.layouts import STATISTICS, Layout, find_layout
from lineage_report.store import Source, Store

_FIRST_VALUES = 200
# Matches text that looks like SQL. It needs more than a first keyword, since ordinary text, such as a search
# term, may also start with "update" or "select".
_SQL = re.compile(
    r"""\b(?:select\b.{1,5000}?\bfrom\s|(?:insert|merge|replace|copy)\s+(?:into|overwrite)\s|delete\s+from\s
    |update\s.{1,200}?\sset\s.{1,200}?=|insert\s.{1,2000}?\b(?:select|values)\b|call\s+[\w.]+\(
    |copy\s+\S+\s+(?:from|to)\s+(?:'|std)|exec(?:ute)?\s+\S+[._]\w
    |(?:create|alter|drop|truncate|refresh)\s+(?:(?!an?\s)\w+\s+){0,4}(?:table|view|procedure|function|trigger)\s)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def may_hold_sql(start: str) -> bool:
    """Whether the raw start of a file leaves it possible that `holds_sql` is true."""
    # In JSON, white space is written as an escape.
    return "total_exec_time" in start or bool(_SQL.search(re.sub(r"\\[nrt]", " ", start)))


def holds_sql(store: Store, table: Table, options: Options) -> bool:
    """Whether a table is pg_stat_statements, or any of its first values looks like SQL."""
    layout, columns = find_layout(table, options.statement_columns)
    if layout.system:
        return True
    with read_errors([table]):
        values = store.db.execute(f"""
            select left({columns["sql_text"]}, 20000) as sql_start from {table.relation}
            where sql_start is not null limit {_FIRST_VALUES}
        """).fetchall()
    return any(_SQL.search(value) for (value,) in values)


def read(store: Store, tables: list[Table], options: Options) -> list[JobFeed]:
    groups: dict[tuple[Layout, bool], list[RunFile]] = defaultdict(list)
    for table in tables:
        layout, columns = find_layout(table, options.statement_columns)
        if layout.system == "postgres" and not options.naming.schema:
            columns["schema_name"] = f"coalesce({columns['schema_name']}, 'public')"
        # Two users never share a session, also if the file has no column for sessions.
        columns["session"] = f"coalesce({columns['session']}, {user_number(columns['user_name'])})"
        with read_errors([table]):
            dialect = layout.system or options.dialect
            file = spool(store, table.path, table.relation, columns, dialect)
        if layout.kind == STATISTICS:
            _check_statistics(store, table, file)
        note_empty_statements(store, file)
        groups[layout, "start_time" in columns].append(file)
    feeds: list[JobFeed] = []
    for (layout, dated), files in groups.items():
        if not (dated or layout.unit):
            _add_scripts(store, layout, files)
            continue
        if not dated:
            store.notes.append(
                f"There are no times in {files_label([file.path for file in files])}, so all of it counts as "
                f"{options.days or 1} day(s). Give --days the time that it covers."
            )
        order = None if layout.kind == STATISTICS else "start_time, file, line"
        feeds.append(
            StatementRuns(
                store, files, options, kind=layout.kind, system=layout.system, unit=layout.unit, order=order
            )
        )
    return feeds


def _check_statistics(store: Store, table: Table, file: RunFile) -> None:
    hidden, unnamed = store.row(f"""
        select count(*) filter (sql_text = '<insufficient privilege>'),
               count(distinct split_part(session, '/', 1)) filter (database_name is null)
        from {file.relation}
    """)
    if hidden:
        raise LineageError(
            f"{table.path}: PostgreSQL hid {hidden:,} statement(s) of other users. "
            "Export it as a member of pg_read_all_stats."
        )
    if unnamed > 1:
        store.notes.append(
            f"{table.path.name} covers {unnamed} databases and has no datname column, "
            "so their tables are told apart only by schema and name."
        )


def _add_scripts(store: Store, layout: Layout, files: list[RunFile]) -> None:
    label = files_label([file.path for file in files])
    source = store.add(Source(layout.kind, label, scope=f"the SQL in {label}", system=layout.system))
    for file in files:
        rows = store.db.execute(f"""
            select line, session, database_name, schema_name, fingerprint, sql_text from {file.relation}
            where sql_text is not null and not failed order by line
        """)
        location = public_path(file.path)
        sessions: dict[object, TemporaryTables] = defaultdict(TemporaryTables)
        seen = set()
        # One text stands for all runs with its fingerprint, so that it is searched only once.
        texts: dict[str, str] = {}
        while batch := rows.fetchmany(2048):
            for line, session, database, schema, fingerprint, sql in batch:
                steps, _ = sessions[session, database].follow(texts.setdefault(fingerprint, sql), fingerprint)
                key = (database, schema, fingerprint, *(step.fingerprint for step in steps))
                if key not in seen:
                    seen.add(key)
                    store.scripts.append(
                        SessionScript(
                            source,
                            sql,
                            location,
                            line,
                            layout.system,
                            database,
                            schema,
                            setup=as_setup(steps),
                        )
                    )
