"""Recognizes an export of SQL statements, and finds its columns for the SQL, time, cost and so on."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lineage_report.errors import LineageError
from lineage_report.formats import Table
from lineage_report.jobs.queries import duckdb_failed, duckdb_unfinished
from lineage_report.sources.kinds import SQL_COLUMNS

_COLUMNS = {
    "sql": SQL_COLUMNS,
    "time": (
        "start_time",
        "creation_time",
        "time",
        "timestamp",
        "event_time",
        "executed_at",
        "started_at",
        "end_time",
    ),
    "database": ("database_name", "database", "datname", "db", "catalog", "project_id"),
    "schema": ("schema_name", "schema"),
    "user": ("user_name", "user", "username", "usename", "rolname", "user_email"),
    "session": ("session_id", "session", "parent_job_id"),
    "status": ("execution_status", "status"),
    "id": ("query_id", "job_id", "statement_id"),
}
# For each name of a cost column: the unit to report, and the divisor that converts its values to that unit.
_COSTS = {
    "credits_attributed_compute": ("credits", 1),
    "total_elapsed_time": ("seconds", 1000),
    "total_slot_ms": ("slot seconds", 1000),
    "total_bytes_billed": ("TiB billed", 2**40),
    "total_exec_time": ("seconds", 1000),
    "cru": ("CRU", 1),
    "credits": ("credits", 1),
    "cost": ("units", 1),
    **dict.fromkeys(("seconds", "duration_seconds", "duration_s", "elapsed_seconds"), ("seconds", 1)),
    **dict.fromkeys(("duration_ms", "elapsed_ms"), ("seconds", 1000)),
    "duration": ("units", 1),
}
# The columns that make a file of statements a record of runs.
RUN_COLUMNS = (*_COLUMNS["time"], *_COSTS)
_INTEGER_COSTS = ("total_elapsed_time", "total_slot_ms", "total_bytes_billed")
STATISTICS = "pg_stat_statements"


@dataclass(frozen=True)
class Layout:
    kind: str
    system: str | None
    unit: str | None
    cost_column: str = field(compare=False)


def find_layout(
    table: Table, configured: Mapping[str, str], system: str | None = None
) -> tuple[Layout, dict[str, str]]:
    """Return the file's layout, and SQL that reads each column of a run from the file's own columns.

    `system` is the warehouse that the file is known to be from, if any.
    """
    present = set(table.columns)
    kind, system = (STATISTICS, "postgres") if _is_statistics(present) else ("statements", system)
    costs = _COSTS | ({"total_time": ("seconds", 1000)} if kind == STATISTICS else {})
    roles = {
        role: next(filter(present.__contains__, names), "")
        for role, names in {**_COLUMNS, "cost": costs}.items()
    }
    if system == "bigquery" and "creation_time" in present:
        # JOBS is partitioned by it, so live queries and exports select their jobs by it.
        roles["time"] = "creation_time"
    for role, name in configured.items():
        if role != "unit" and name in present:
            roles[role] = name
        elif role != "unit" and not system and configured.get("sql", roles["sql"]) in present:
            raise LineageError(f"{table.path} has no {name} column, which [statements] gives as its {role}.")
    unit, per = costs.get(roles["cost"], ("units", 1))
    if "unit" in configured and (not system or configured.get("cost") == roles["cost"]):
        unit, per = configured["unit"], per if configured["unit"] == unit else 1

    def text(name: str) -> str:
        return table.text(name) if name in present else "null::varchar"

    sql = text(roles["sql"])
    columns = {
        "line": "row_number() over () + 1",
        # rtrim walks the whole text, so only a padded cell gets it.
        "sql_text": f"if(ends_with({sql}, chr(0)), rtrim({sql}, chr(0)), {sql})",
        "database_name": f"nullif(trim({text(roles['database'])}), '')",
        "schema_name": f"nullif(trim({text(roles['schema'])}), '')",
        "user_name": text(roles["user"]),
        "session": text(roles["session"]),
        "run_id": text(roles["id"]),
        "failed": duckdb_failed(text(roles["status"])),
        "unfinished": duckdb_unfinished(text(roles["status"])),
    }
    if roles["time"]:
        columns["start_time"] = table.time(roles["time"], is_utc=system == "bigquery")
    if roles["cost"]:
        read = table.whole_number if roles["cost"] in _INTEGER_COSTS else table.number
        columns["cost"] = f"{table.not_negative(roles['cost'], read(roles['cost']))} / {per}"
    if "calls" in present:
        columns["calls"] = f"coalesce({table.whole_number('calls')}, 1)"
    if kind == STATISTICS:
        columns["session"] = f"concat({text('dbid')}, {columns['database_name']}, '/', {text('userid')})"
        if "toplevel" in present and "cost" in columns:
            # The time of a nested statement is already in its caller's.
            columns["cost"] = f"if(lower({text('toplevel')}) in ('f', 'false'), 0, {columns['cost']})"
    return Layout(kind, system, unit if roles["cost"] else None, roles["cost"]), columns


def _is_statistics(present: set[str]) -> bool:
    return {"query", "calls"} <= present and bool(present & {"queryid", "total_exec_time", "total_time"})
