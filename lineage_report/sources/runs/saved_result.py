"""The query that `query --engine snowflake` or `bigquery` prints, and the reader of its saved result."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from lineage_report.errors import LineageError
from lineage_report.formats import Table, read_errors
from lineage_report.jobs.activity import Activity, read_activity
from lineage_report.jobs.periods import span_to_fetch
from lineage_report.jobs.queries import Engine
from lineage_report.options import Options
from lineage_report.sources.runs.grouped import COLUMNS, GroupedRuns, Warehouse, query_values, time_from
from lineage_report.sources.runs.spool import save_rows
from lineage_report.store import Store
from lineage_report.window import Span, time_of_day

_TYPES = dict(map(str.split, COLUMNS))
_ALWAYS_FILLED = ("window_end", "window_days", "result_rows", "runs", "first_ms", "last_ms")


class SavedResult(NamedTuple):
    path: Path
    # A FROM clause with COLUMNS and `row_kind`.
    rows: str
    end: datetime
    days: int


def by_hand_query(engine: Engine, window: Span) -> str:
    values = query_values(window.end) | {"columns": list(_TYPES), "days": int(window.days), "window": window}
    return engine.query("runs/by_hand", span_to_fetch(window), **values)


def open_result(store: Store, tables: list[Table], warehouse: Warehouse) -> SavedResult:
    """Read and check the saved result. Several files must be copies of one, as their totals do not add up."""
    first, *others = (_open(store, table, warehouse) for table in tables)
    for other in others:
        if (other.end, other.days) != (first.end, first.days):
            raise LineageError(
                f"{first.path} and {other.path} are totals for different windows, so they cannot be added. "
                "Give one of them, or add each in its own run to a --history file."
            )
    return first


def _open(store: Store, table: Table, warehouse: Warehouse) -> SavedResult:
    again = f"Run the query of `lineage-report query --engine {warehouse.system}` again, and save"
    if missing := [name for name in _ALWAYS_FILLED if name not in table.columns]:
        raise LineageError(f"{table.path} has no {missing[0]} column. {again} all of its columns.")
    readers = {"varchar": table.text, "bigint": table.number, "double": table.number}
    # JSON leaves out empty values, so a column that is always empty may be missing.
    values = ", ".join(
        f"({readers[kind](name) if name in table.columns else 'null'})::{kind} as {name}"
        for name, kind in _TYPES.items()
    )
    select = f"""
        select lower(trim({table.text(f"{warehouse.system}_row")})) as row_kind, {values},
               {table.time("window_end")} as window_end, {table.number("window_days")} as window_days,
               {table.number("result_rows")} as result_rows
        from {table.relation}
    """
    with read_errors([table]):
        rows = save_rows(store, select)
    count, wanted, end, days = store.row(
        f"select count(*), max(result_rows), max(window_end), max(window_days) from {rows}"
    )
    if not count:
        raise LineageError(f"{table.path} has no rows, so no job ran in its window. Try more --days.")
    if count != wanted or not (end and days):
        raise LineageError(
            f"{table.path} has {count:,} rows, but the query returned {wanted or 0:,.0f}. {again} all of its "
            "rows, once each." + " `bq query` needs --max_rows for that." * (warehouse.system == "bigquery")
        )
    return SavedResult(table.path, rows, end, int(days))


class SavedRuns(GroupedRuns):
    def __init__(
        self, store: Store, options: Options, warehouse: Warehouse, result: SavedResult, unit: str | None
    ) -> None:
        runs = f"(from {result.rows} where row_kind = 'runs')"
        super().__init__(store, options, warehouse, runs, result.end, path=result.path, unit=unit)
        self._result, self.days = result, result.days
        hours = f"""(
            select {time_from(result.end, "first_ms")} as first_job, runs as jobs, null::double as cost,
                   {time_from(result.end, "last_ms")} as last_job
            from {result.rows} where row_kind = 'hour'
        )"""
        self._hours = read_activity(store, hours)

    def window_end(self, until: datetime | None) -> datetime:
        return until or self._result.end

    def activity(self, asked: Span | None) -> Activity:
        return self._hours

    def fetch_totals(self, span: Span | None, period_offset: timedelta, *, by_day: bool = False) -> None:
        # The totals are cut at midnight and at the time when the query's window ends, and nowhere else.
        if period_offset not in (timedelta(), time_of_day(self._result.end)):
            raise LineageError(
                f"{self._result.path} is totalled for a window that ends at {self._result.end:%H:%M} UTC or "
                "at midnight. Give such an --until, or print the query again with the --until that you want."
            )
        super().fetch_totals(span, period_offset, by_day=by_day)
