"""Reads a warehouse's own views, saved as files, through the projection that its live queries use."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from lineage_report.formats import Table, read_errors
from lineage_report.jobs.queries import Engine, duckdb_unfinished, to_duckdb
from lineage_report.jobs.warehouse import ALL_TIME
from lineage_report.options import Options
from lineage_report.sources.runs.feed import StatementRuns
from lineage_report.sources.runs.grouped import Warehouse
from lineage_report.sources.runs.spool import (
    Damage,
    note_empty_statements,
    run_file,
    save_each,
    save_rows,
    saved_in,
    select_runs,
)
from lineage_report.store import Store

_COLUMNS = {
    **{
        name: name
        for name in ("file", "line", "cost", "failed", "sql_text", "is_cut", "objects", "user_name")
    },
    **{name: f"nullif({name}, '')" for name in ("database_name", "schema_name", "objects_key")},
    "start_time": "make_timestamp(started)",
    "unfinished": duckdb_unfinished("status"),
    "calls": "is_job",
    "session": "session_key",
    "run_id": "export_id",
}


class Part(NamedTuple):
    """One file's rows for a view that a projection reads."""

    # The file's number.
    number: int
    table: Table
    columns: Mapping[str, str]


def stage_rows(store: Store, views: Mapping[str, Sequence[Part]]) -> None:
    """Make the views that a projection reads, by their names."""
    parts = [part for each in views.values() for part in each]
    selects = [
        f"select {number} as file, row_number() over () + 1 as line, "
        f"{', '.join(f'{value} as {name}' for name, value in columns.items())} from {table.relation}"
        for number, table, columns in parts
    ]
    with read_errors([part.table for part in parts]):
        files = iter(save_each(store, selects))
    for view, each in views.items():
        store.db.execute(f"create or replace temp view {view} as from {saved_in(islice(files, len(each)))}")


def exported_runs(
    store: Store,
    options: Options,
    warehouse: Warehouse,
    engine: Engine,
    tables: list[Table],
    unit: str | None,
) -> StatementRuns:
    """Return the jobs of the files, once `stage_rows` has made each view that the engine's queries read."""
    jobs = f"({to_duckdb(engine.query('jobs', ALL_TIME))})"
    runs = save_rows(store, select_runs(jobs, _COLUMNS, warehouse.system))
    numbers = store.db.execute(f"select distinct file from {runs} order by file").fetchall() or [(0,)]
    files = [
        run_file(
            store, tables[file].path, f"(select * exclude (file) from {runs} where file = {file})", Damage()
        )
        for (file,) in numbers
    ]
    for file in files:
        note_empty_statements(store, file)
    return StatementRuns(
        store,
        files,
        options,
        kind=warehouse.export_kind,
        system=warehouse.system,
        unit=unit,
        order="start_time, file, line",
        read_objects=warehouse.read_objects,
    )
