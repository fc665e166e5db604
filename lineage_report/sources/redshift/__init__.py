"""Reads exports of Redshift's SYS_QUERY_HISTORY, with the whole text of long queries from SYS_QUERY_TEXT."""

from lineage_report.errors import LineageError
from lineage_report.formats import Table, read_errors
from lineage_report.jobs.feed import JobFeed
from lineage_report.jobs.queries import duckdb_failed, duckdb_unfinished
from lineage_report.options import Options
from lineage_report.sources.logs.postgres_commands import search_path_change
from lineage_report.sources.redshift.query_text import (
    WHOLE_TEXTS,
    has_pieces,
    may_be_cut,
    query_id,
    stage_whole_texts,
    trimmed,
    unescaped,
)
from lineage_report.sources.runs.feed import StatementRuns
from lineage_report.sources.runs.spool import (
    RunFile,
    note_empty_statements,
    save_rows,
    short_hash,
    spool,
    user_number,
)
from lineage_report.sqltext import fingerprint as fingerprint
from lineage_report.store import Store

_MICROSECONDS = 1_000_000
# How much of `query_text` must agree with the pieces. Two clusters may give one id to different queries.
_COMPARED_CHARACTERS = 200


def read(store: Store, tables: list[Table], options: Options) -> list[JobFeed]:
    histories = [table for table in tables if _cost_column(table)]
    if not histories:
        raise LineageError(
            f"{tables[0].path} looks like Redshift's SYS_QUERY_TEXT, which does not say how a query ended. "
            "Give an export of all the columns of SYS_QUERY_HISTORY with it."
        )
    with read_errors(tables):
        stage_whole_texts(store, list(filter(has_pieces, tables)))
        files = [_spool(store, table, options) for table in histories]
    store.db.execute(f"drop table {WHOLE_TEXTS}")
    kind, order = "Redshift query history", "start_time, file, line"
    return [StatementRuns(store, files, options, kind=kind, system="redshift", unit="seconds", order=order)]


def _cost_column(table: Table) -> str | None:
    """Return the column to take costs from. Execution time is better, as it leaves out waiting in a queue."""
    return table.first_of("execution_time", "elapsed_time")


def _spool(store: Store, table: Table, options: Options) -> RunFile:
    queries = save_rows(store, f"from {_finished_queries(table)}")
    # A session runs one statement at a time, so one that is overlapped by the next is a procedure's CALL.
    store.db.execute(f"""
        create or replace temp table redshift_calls as
        select row_line from {queries} where process is not null
        qualify lead(started) over (partition by process, account order by started, ended desc) < ended
            and is_call
    """)
    store.db.execute(f"""
        create or replace temp table redshift_rolled_back as
        select row_line from {queries} where transaction is not null
        qualify bool_or(is_rollback or has_failed) over (partition by process, transaction)
    """)
    _list_search_paths(store, queries)
    start = f"left(first_piece, {_COMPARED_CHARACTERS})"
    rows = f"""(
        select queries.*, coalesce(whole_text, first_piece) as escaped_text,
               coalesce(lacks_pieces, {may_be_cut("first_piece")}, false) as lacks_text,
               row_line in (select row_line from redshift_calls) as has_children, search_path
        from {queries} as queries left join redshift_paths using (row_line)
        left join (
            select id as text_id, whole_text, lacks_pieces from {WHOLE_TEXTS}
        ) on text_id = id and starts_with(whole_text, coalesce({start}, ''))
    )"""
    columns = {
        "line": "row_line",
        "start_time": "started",
        # The statements of a procedure have rows of their own, which already hold its time.
        "cost": "if(has_children, 0, seconds)",
        "failed": "has_failed",
        "rolled_back": "row_line in (from redshift_rolled_back)",
        "database_name": "database",
        "schema_name": "search_path" if options.naming.schema else "coalesce(search_path, 'public')",
        "user_name": "account",
        # A session's id is a process id, which Redshift uses again.
        "session": f"process || '/' || {user_number('account')}",
        "run_id": "id",
        "sql_text": unescaped("escaped_text"),
        "is_cut": "lacks_text",
        "identity": short_hash("run_id", "epoch_us(start_time)", "database_name"),
    }
    file = spool(store, table.path, rows, columns, "redshift")
    store.db.execute("drop table redshift_calls; drop table redshift_rolled_back; drop table redshift_paths")
    note_empty_statements(store, file)
    return file


def _list_search_paths(store: Store, queries: str) -> None:
    """Create `redshift_paths`, with the search path of each query whose session has set one."""
    texts = store.db.execute(f"""
        select distinct first_piece, {unescaped("first_piece")} from {queries}
        where regexp_matches(first_piece, '(?i)search_path|reset\\s+all')
    """).fetchall()
    changes = [(saved, *change) for saved, sql in texts if (change := search_path_change(sql))]
    store.stage("path_changes", ["first_piece varchar", "is_local boolean", "path varchar"], changes)
    # An empty path is the default one.
    store.db.execute(f"""
        create or replace temp table redshift_paths as
        with marked as (
            select row_line, process, account, transaction, started, is_local,
                   if(is_local is null or has_failed, null, coalesce(path, '')) as new_path
            from {queries} left join path_changes using (first_piece)
            where process in (select process from {queries} semi join path_changes using (first_piece))
        )
        select row_line, nullif(coalesce(
            last_value(if(transaction is null, null, new_path) ignore nulls)
                over (partition by process, account, transaction order by started, row_line),
            last_value(if(is_local, null, new_path) ignore nulls)
                over (partition by process, account order by started, row_line)
        ), '') as search_path
        from marked;
        drop table path_changes
    """)


def _finished_queries(table: Table) -> str:
    """Return a FROM clause with one row for each finished query, with clean values.

    A later export has the unfinished queries again, with their outcome and their whole time.
    """

    def text(*names: str) -> str:
        name = table.first_of(*names)
        return f"nullif(trim({table.text(name)}), '')" if name else "null::varchar"

    def micros(name: str | None) -> str:
        if name not in table.columns:
            return "null::double"
        return table.not_negative(name, table.whole_number(name))

    started = table.time("start_time", is_utc=True)
    seconds = f"{micros(_cost_column(table))} / {_MICROSECONDS}"
    duration = f"coalesce({micros('elapsed_time')}, {micros('execution_time')})"
    is_cached = f"lower({text('result_cache_hit')}) in ('t', 'true', '1')"
    first_piece = trimmed(table.text("query_text")) if "query_text" in table.columns else "null::varchar"
    opening = table.text(column) if (column := table.first_of("query_text", "text")) else "''"
    piece = table.whole_number("sequence") if has_pieces(table) else "null"
    # A history that is joined to its pieces repeats each query.
    once = "qualify row_number() over (partition by id, started order by piece) = 1"
    return rf"""(
        select * from (
            select row_number() over () + 1 as row_line, {query_id(table)} as id, {started} as started,
                   {started} + to_microseconds({duration}::bigint) as ended,
                   coalesce({seconds}, if({is_cached}, 0, null)) as seconds,
                   {duckdb_failed(text("status"))} as has_failed, {text("database_name")} as database,
                   {text("username", "user_name", "usename", "user_id")} as account,
                   {text("session_id")} as process, {first_piece} as first_piece, {piece} as piece,
                   regexp_matches({opening}, '(?is)^(\s|\\[nrt]|/\*.*?\*/)*call\s') as is_call,
                   {text("transaction_id")} as transaction,
                   {duckdb_unfinished(text("status"))} as is_unfinished,
                   regexp_matches({opening}, '(?i)^\s*(rollback|abort)\b') as is_rollback
            from {table.relation}
        )
        where not is_unfinished {once if has_pieces(table) else ""}
    )"""
