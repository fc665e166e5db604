"""Reads a warehouse's own views, saved as files, through the projection that its live queries use."""

from collections.abc import Mapping, Sequence

from lineage_report.formats import Table, read_errors
from lineage_report.jobs.queries import Engine, to_duckdb
from lineage_report.jobs.warehouse import ALL_TIME
from lineage_report.options import Options
from lineage_report.sources.runs.feed import StatementRuns
from lineage_report.sources.runs.grouped import Warehouse
from lineage_report.sources.runs.spool import save_rows, spool
from lineage_report.sqltext import fingerprint
from lineage_report.store import Store

_COLUMNS = {
    **{name: name for name in ("line", "cost", "failed", "sql_text", "is_cut", "objects", "user_name")},
    **{name: f"nullif({name}, '')" for name in ("database_name", "schema_name", "objects_key")},
    "start_time": "make_timestamp(started)",
    "calls": "is_job",
    "session": "session_key",
    "run_id": "export_id",
    "identity": fingerprint("run_id", "epoch_us(start_time)", "database_name", "sql_text"),
}


def stage_rows(store: Store, view: str, parts: Sequence[tuple[int, Table, Mapping[str, str]]]) -> None:
    """Make a view that a projection reads. Each part is a file's number, the file, and its columns."""
    selects = (
        f"select {number} as file, row_number() over () + 1 as line, "
        f"{', '.join(f'{value} as {name}' for name, value in columns.items())} from {table.relation}"
        for number, table, columns in parts
    )
    with read_errors([table for _, table, _ in parts]):
        store.db.execute(f"create or replace temp view {view} as from {save_rows(store, selects)}")


def exported_runs(
    store: Store,
    options: Options,
    warehouse: Warehouse,
    engine: Engine,
    tables: list[Table],
    unit: str | None,
) -> StatementRuns:
    """Return the jobs of the files, once `stage_rows` has made each view that the engine's queries read."""
    jobs = save_rows(store, [to_duckdb(engine.query("jobs", ALL_TIME))])
    numbers = store.db.execute(f"select distinct file from {jobs} order by file").fetchall() or [(0,)]
    files = [
        spool(store, tables[file].path, f"(from {jobs} where file = {file})", _COLUMNS, warehouse.system)
        for (file,) in numbers
    ]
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
