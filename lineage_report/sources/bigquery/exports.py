"""Exports of BigQuery's JOBS view.

A file may hold a record, such as `destination_table`, as a struct, as JSON, or as one column for each field.
"""

from lineage_report.errors import LineageError
from lineage_report.formats import Table
from lineage_report.formats.numbers import let
from lineage_report.jobs.queries import to_duckdb
from lineage_report.jobs.warehouse import ALL_TIME
from lineage_report.options import Options
from lineage_report.sources.bigquery.history import (
    BIGQUERY,
    SLOTS,
    TEMPORARY_DATASET,
    choose_unit,
    engine,
    note_unfinished,
)
from lineage_report.sources.runs.exports import Part, exported_runs, stage_rows
from lineage_report.sources.runs.feed import StatementRuns
from lineage_report.sources.statement_files.layouts import find_layout
from lineage_report.store import Store

_TABLE_PARTS = ("project_id", "dataset_id", "table_id")
# `bq query` prints this many rows unless it is given --max_rows.
_DEFAULT_ROWS = 100


def read(store: Store, tables: list[Table], options: Options) -> StatementRuns:
    found = [_columns(table, options) for table in tables]
    parts = [Part(number, table, found[number][0]) for number, table in enumerate(tables)]
    stage_rows(store, {"job_rows": parts})
    for (number,) in store.db.execute(
        f"select file from job_rows group by file having count(*) = {_DEFAULT_ROWS} order by file"
    ).fetchall():
        store.notes.append(
            f"{tables[number].path.name} has exactly {_DEFAULT_ROWS} rows, where `bq query` stops unless it "
            "is given --max_rows. If it stopped there, jobs are missing."
        )
    (unfinished,) = store.row("""
        select count(*) from (
            select job_id from job_rows where statement_type is distinct from 'SCRIPT'
            group by job_id having bool_and(state <> 'DONE')
        )
    """)
    note_unfinished(store, unfinished)
    on_demand, reserved = store.row(to_duckdb(engine(None).query("bill", ALL_TIME)))
    is_configured = any(options.statement_columns.get("cost") in table.columns for table in tables)
    has_bytes = all("total_bytes_billed" in table.columns for table in tables)
    if is_given := is_configured or not (has_bytes or reserved):
        unit, *others = dict.fromkeys(unit for _, unit in found)
        if others:
            raise LineageError(f"The exports of JOBS have different cost columns, such as {tables[0].path}.")
    else:
        unit = choose_unit(store, on_demand, reserved, None if has_bytes else SLOTS)
    queries = engine(None, unit or "none", cost_is_given=is_given)
    return exported_runs(store, options, BIGQUERY, queries, tables, unit)


def _columns(table: Table, options: Options) -> tuple[dict[str, str], str | None]:
    """Return SQL for each column of `job_rows`, and the unit of `given_cost`."""
    layout, run = find_layout(table, options.statement_columns, BIGQUERY.system)

    def text(name: str) -> str:
        return f"nullif(trim({table.json(name)}), '')" if name in table.columns else "null::varchar"

    def number(name: str) -> str:
        return table.not_negative(name, table.whole_number(name)) if name in table.columns else "null::double"

    def field(record: str, name: str) -> str:
        found = [_present(text(f"{record}.{name}"))] if f"{record}.{name}" in table.columns else []
        found += [_field(table.json(record), name)] if record in table.columns else []
        return f"coalesce({', '.join([*found, 'null::varchar'])})"

    referenced = table.json("referenced_tables") if "referenced_tables" in table.columns else "null::varchar"
    records = f"regexp_extract_all({referenced}, '[{{][^{{}}]*[}}]')"
    listed = (
        f"list_transform({records}, lambda one: {_dotted(*(_field('one', part) for part in _TABLE_PARTS))})"
    )
    return {
        "job_id": run["run_id"],
        "export_id": run["run_id"],
        "started": f"epoch_us({run.get('start_time', 'null::timestamp')})",
        **{name: f"upper({_present(text(name))})" for name in ("state", "job_type", "statement_type")},
        "query_text": run["sql_text"],
        "database_name": run["database_name"],
        "user_name": run["user_name"],
        "session_key": f"coalesce({field('session_info', 'session_id')}, {run['session']}, {run['run_id']})",
        "error_reason": field("error_result", "reason"),
        "cache_hit": f"try_cast({text('cache_hit')} as boolean)",
        "reservation": _present(text("reservation_id")),
        "total_slot_ms": number("total_slot_ms"),
        "total_bytes_billed": number("total_bytes_billed"),
        "given_cost": run.get("cost", "null::double"),
        "destination": _dotted(*(field("destination_table", part) for part in _TABLE_PARTS)),
        "referenced": f"array_to_string(list_sort({listed}), ',')",
    }, layout.unit


def _present(text: str) -> str:
    return let("v", text, "if(lower(v) in ('', 'null', 'none'), null, v)")


def _field(record: str, name: str) -> str:
    pattern = rf"""{name}["'']?: *["'']?([^"'',}}]+)"""
    return _present(f"trim(regexp_extract({record}, '{pattern}', 1))")


def _dotted(project: str, dataset: str, name: str) -> str:
    """Return SQL for a table's name, which is null in the same datasets as in queries/job_rows.sql."""
    persistent = let("d", dataset, f"if(not regexp_matches(d, '{TEMPORARY_DATASET}'), d, null)")
    return f"coalesce({project} || '.', '') || {persistent} || coalesce('.' || {name}, '')"
