"""Exports of the system tables, staged in DuckDB as the tables that the queries start from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_letters

import duckdb

from lineage_report.errors import LineageError
from lineage_report.formats import Table, read_errors
from lineage_report.jobs.feed import CHECKSUMS
from lineage_report.jobs.queries import to_duckdb
from lineage_report.jobs.warehouse import Answer
from lineage_report.measures import UNPRICED_COUNTS
from lineage_report.options import Options
from lineage_report.path_labels import files_label
from lineage_report.sources.databricks.connection import configured_host
from lineage_report.sources.databricks.feed import DatabricksJobs, engine
from lineage_report.sqltext import fingerprint
from lineage_report.store import Row, Source, Store
from lineage_report.window import Span

_LINEAGE = (
    *("workspace_id", "entity_type", "entity_id", "entity_run_id", "event_id", "statement_id", "event_time"),
    *(f"{side}_{part}" for side in ("source", "target") for part in ("table_full_name", "path", "type")),
    "direct_access",
)
_COLUMNS = {
    "lineage_rows": _LINEAGE,
    "column_rows": (*_LINEAGE, "source_column_name", "target_column_name"),
    "query_rows": (
        *("statement_id", "execution_status", "warehouse_id"),
        *("start_time", "end_time", "total_task_duration_ms"),
    ),
    "usage_rows": (
        *("record_id", "workspace_id", "usage_start_time", "usage_unit", "usage_quantity"),
        *("warehouse_id", "job_run_id", "dlt_update_id"),
    ),
}
_CHECKSUM = f"({fingerprint(*_COLUMNS['usage_rows'])} % {CHECKSUMS})::integer"
_SAME_BILL = f"second = usage_start_time and checksum = {_CHECKSUM}"
_COSTS = ("dml_cost", "query_cost", "dml_share", "query_share")
_NUMBERS = ("total_task_duration_ms", "usage_quantity")
_KEYWORDS = ("usage_unit", "execution_status", "entity_type", "source_type", "target_type", "direct_access")
_FULL_WIDTH = "".join(chr(ord(letter) + 0xFEE0) for letter in f"{ascii_letters}_")
_STRUCTS = ("compute", "usage_metadata")
_STRUCT_FIELDS = ("warehouse_id", "job_run_id", "dlt_update_id")


@dataclass
class _Staged:
    db: duckdb.DuckDBPyConnection

    def run(self, sql: str) -> Answer:
        result = self.db.sql(to_duckdb(sql))
        return result.columns, list(result.project("columns(*)::varchar").fetchall())

    def close(self) -> None:
        for name in (*_COLUMNS, "kept_usage"):
            self.db.execute(f"drop table if exists temp.{name}")


@dataclass
class _ExportedJobs(DatabricksJobs):
    """A feed of jobs from exported system tables, in which billing rows take the place of run ids.

    Billing rows arrive hours after the lineage events, so a history file needs their ids to add each one to
    its day exactly once.
    """

    has_billing: bool = False
    # The stored days that have billing rows in the export.
    _billed_days: Sequence[Span] = ()

    def run_ids(self) -> str | None:
        ids = f"select usage_start_time as second, {_CHECKSUM} as checksum, 0 as jobs from usage_rows"
        return ids if self.has_billing else None

    def leave_out(self, run_ids: str) -> None:
        if self.has_billing:
            self.store.db.execute(f"delete from usage_rows using {run_ids} where {_SAME_BILL}")

    def continue_from(self, earlier: Mapping[str, str], kept: Sequence[Span]) -> None:
        """Set aside the billing rows of the days that stay in the history file, for `fetch_corrections`."""
        if not self.has_billing:
            return
        inside = " or ".join(["false", *map(_billed_in, kept)])
        self.store.db.execute(f"""
            create or replace temp table kept_usage as
            select *, exists (from {earlier["run_ids"]} where {_SAME_BILL}) as is_counted
            from usage_rows where {inside};
            delete from usage_rows where {inside}
        """)
        query = "select exists (from kept_usage where {})"
        self._billed_days = [days for days in kept if self.store.row(query.format(_billed_in(days)))[0]]

    def fetch_corrections(self) -> None:
        """Give the difference between the totals with all billing rows, and with those counted before."""
        if not self._late_bills():
            return
        db = self.store.db
        db.execute("""
            create or replace temp table signed_costs as select *, 0 as sign from job_costs limit 0;
            alter table usage_rows rename to other_usage
        """)
        for sign, bills in ((1, "true"), (-1, "is_counted")):
            db.execute(f"create temp view usage_rows as from kept_usage where {bills}")
            for days in self._billed_days:
                self.fetch("table_cost", days, naming=self.options.naming, period_offset=0, by_day=True)
                db.execute(f"insert into signed_costs select *, {sign} from job_costs")
            db.execute("drop view usage_rows")
        costs = (f"nullif(round(sum(sign * {name}), 12), 0) as {name}" for name in _COSTS)
        counts = (f"sum(sign * {name}) as {name}" for name in (*UNPRICED_COUNTS, "unpriced_jobs"))
        differences = (
            f"select table_name, slot, {', '.join([*costs, *counts])} from signed_costs group by all"
        )
        self.store.refill("job_costs", differences)
        db.execute("alter table other_usage rename to usage_rows; drop table signed_costs")

    def carried_over(self) -> Mapping[str, list[Row]]:
        return {"run_ids": self._late_bills()}

    def _late_bills(self) -> list[Row]:
        """Return the ids of the billing rows that the history file's days do not have yet."""
        ids = f"select usage_start_time, {_CHECKSUM}, 0 from kept_usage where not is_counted"
        return list(self.store.db.execute(ids).fetchall()) if self._billed_days else []

    def _has_table_costs(self) -> bool:
        return bool(self._billed_days) or super()._has_table_costs()


def _billed_in(span: Span) -> str:
    return f"(usage_start_time >= '{span.start}' and usage_start_time < '{span.end}')"


def read_exports(store: Store, tables: list[Table], options: Options) -> DatabricksJobs:
    groups: dict[str, list[Table]] = {}
    for table in tables:
        groups.setdefault(_system_table(table), []).append(table)
    lineage = groups.get("lineage_rows") or groups.get("column_rows")
    if not lineage:
        raise LineageError(
            f"{tables[0].path} is Databricks' query history or billing, which names no tables. "
            "Give an export of system.access.table_lineage or column_lineage with it."
        )
    groups["lineage_rows"] = lineage
    undated = {name: _stage(store, name, files) for name, files in groups.items()}
    for table in lineage:
        if not _time_column(table):
            store.notes.append(f"{table.path.name} has no event_time column, so all its events count.")
    label = files_label([table.path for table in tables])
    host = configured_host()
    if not host:
        store.notes.append("Set DATABRICKS_HOST to link each edge to its notebook, job or pipeline run.")
    scope = f"the Unity Catalog lineage in {label}"
    return _ExportedJobs(
        store,
        options,
        _Staged(store.db),
        engine(list(groups), exported=True, with_users=options.with_users),
        Source("Databricks exports", label, scope=scope, system="databricks", unit="DBU"),
        f"Databricks exports with times in {options.timezone}" if all(map(_time_column, lineage)) else None,
        is_live=False,
        undated_jobs=undated["lineage_rows"],
        hosts={None: host} if host else {},
        has_billing="usage_rows" in groups,
    )


def _system_table(table: Table) -> str:
    if "source_table_full_name" in table.columns:
        return "column_rows" if "target_column_name" in table.columns else "lineage_rows"
    return "usage_rows" if "usage_quantity" in table.columns else "query_rows"


def _stage(store: Store, name: str, tables: list[Table]) -> int:
    """Load one system table's files, with each row once. Returns how many rows had no time."""
    selects = []
    for table in tables:
        values = ", ".join(f"{_value(table, column)} as {column}" for column in _COLUMNS[name])
        undated = "event_time is null" if "event_time" in _COLUMNS[name] and _time_column(table) else "false"
        # Number equal billing rows within a file, so that UNION keeps them: they are separate charges.
        copy = f"row_number() over (partition by {', '.join(_COLUMNS[name])})" if name == "usage_rows" else 1
        selects.append(f"select *, {undated} as undated, {copy} from (select {values} from {table.relation})")
    with read_errors(tables):
        store.db.execute(f"create or replace temp table {name} as {' union '.join(selects)}")
    return int(store.row(f"delete from {name} where undated")[0])


def _time_column(table: Table) -> str | None:
    return table.first_of("event_time", "event_date")


def _value(table: Table, column: str) -> str:
    kind = "timestamp" if column.endswith("_time") else "double" if column in _NUMBERS else "varchar"
    spellings = (column, *(f"{struct}{dot}{column}" for struct in _STRUCTS for dot in "._"))
    found = _time_column(table) if column == "event_time" else None
    found = found or table.first_of(*spellings)
    if found:
        text = _or_null(f"trim({table.text(found)})")
        if column in _KEYWORDS:
            # The queries compare these with fixed words, and would silently skip `DBU.` or a full-width form.
            return rf"regexp_replace(translate({text}, '{_FULL_WIDTH}', '{ascii_letters}_'), '\pP+$', '')"
        if kind == "varchar":
            return table.identifier(found, text) if column.endswith("_id") else text
        return f"if({text} is null, null, {(table.number if kind == 'double' else table.time)(found)})"
    struct = table.first_of(*_STRUCTS)
    if struct and column in _STRUCT_FIELDS:
        # A struct is JSON in a download, and DuckDB's own text when it comes from Parquet.
        field = rf"""regexp_extract({table.text(struct)}, '\b{column}\W*?[:=][\s\pZ"'']*([\w.+-]+)', 1)"""
        return table.identifier(struct, _or_null(field))
    return f"null::{kind}"


def _or_null(text: str) -> str:
    """SQL that reads the word `null` as NULL, since the SQL editor's download writes it so."""
    return f"if(lower({text}) in ('', 'null'), null, {text})"
