"""Exports of Snowflake's own views. A file may be one view, or QUERY_HISTORY joined with others."""

from collections import defaultdict

from lineage_report.errors import LineageError
from lineage_report.formats import Table
from lineage_report.options import Options
from lineage_report.sources.runs.exports import Part, exported_runs, stage_rows
from lineage_report.sources.runs.feed import StatementRuns
from lineage_report.sources.snowflake.history import SNOWFLAKE, WAITS, engine
from lineage_report.sources.statement_files.layouts import find_layout
from lineage_report.store import Store

_LISTS = {
    "direct_objects": "direct_objects_accessed",
    "base_objects": "base_objects_accessed",
    "modified_objects": "objects_modified",
}
Columns = dict[str, str]


def read(store: Store, tables: list[Table], options: Options) -> StatementRuns:
    parts: dict[str, list[Part]] = defaultdict(list)
    units: dict[str | None, Table] = {}
    for number, table in enumerate(tables):
        job_id = f"coalesce({_text(table, 'query_id')}, '{number}:' || row_number() over ())"
        has_lists = not set(_LISTS.values()).isdisjoint(table.columns)
        found = {"credit_rows": _credits(table), "metering_rows": _metering(table)}
        if has_lists:
            found["access_rows"] = {name: _list(table, column) for name, column in _LISTS.items()}
        if "query_text" in table.columns or has_lists:
            found["query_rows"], unit = _queries(table, options)
            units[unit] = table
        for view, columns in found.items():
            if columns:
                parts[view].append(Part(number, table, columns | {"job_id": job_id}))
    if "query_rows" not in parts:
        raise LineageError(
            f"{tables[0].path} has credits but no queries. Give QUERY_HISTORY's export with it."
        )
    unit = _unit(store, parts, units, options)
    stage_rows(store, parts)
    rows = [view for view in parts if view != "query_rows"]
    return exported_runs(store, options, SNOWFLAKE, engine(rows, unit or "", "duckdb"), tables, unit)


def _unit(
    store: Store,
    parts: dict[str, list[Part]],
    units: dict[str | None, Table],
    options: Options,
) -> str | None:
    """Choose the unit of cost, and remove from `parts` the rows that it does not use."""
    configured = options.statement_columns.get("cost")
    if any(configured in table.columns for table in units.values()):
        parts.pop("credit_rows", None)
    if "credit_rows" in parts:
        return "credits"
    if metering := parts.pop("metering_rows", None):
        store.notes.append(
            f"{metering[0].table.path.name} is left out, as the queries have no credits to compare it with. "
            "Export QUERY_ATTRIBUTION_HISTORY too."
        )
    named = [unit for unit in units if unit]
    if len(named) > 1:
        found = ", and ".join(f"{units[unit].path} has costs in {unit}" for unit in named)
        raise LineageError(f"{found}. Export each with the same columns.")
    return named[0] if named else None


def _queries(table: Table, options: Options) -> tuple[Columns, str | None]:
    layout, run = find_layout(table, options.statement_columns, SNOWFLAKE.system)
    start = table.time("query_start_time") if "query_start_time" in table.columns else "null::timestamp"
    has_elapsed = "total_elapsed_time" in table.columns
    elapsed = table.not_negative("total_elapsed_time", _number(table, "total_elapsed_time"))
    cost = run.get("cost", "null::double")
    if is_elapsed := layout.cost_column == "total_elapsed_time":
        waited = " + ".join(f"coalesce({_number(table, name)}, 0)" for name in WAITS)
        cost += f" * coalesce(greatest(1 - ({waited}) / nullif({elapsed}, 0), 0), 1)"
    return {
        "export_id": run["run_id"],
        "started": f"epoch_us({run.get('start_time', start)})",
        "seconds": f"{elapsed} / 1000" if has_elapsed else "null::double",
        "given_cost": cost,
        "includes_children": str(is_elapsed),
        "query_text": run["sql_text"],
        "query_type": _text(table, "query_type"),
        "status": f"case when {run['failed']} then 'FAIL' when {run['unfinished']} then 'RUNNING' end",
        "session_key": run["session"],
        **{name: run[name] for name in ("database_name", "schema_name", "user_name")},
    }, layout.unit


def _credits(table: Table) -> Columns:
    if "credits_attributed_compute" in table.columns:
        part, credits = "''", "credits_attributed_compute"
    elif {"query_metering_hour", "credits_used_compute"} <= set(table.columns):
        part, credits = f"{table.time('query_metering_hour')}::varchar", "credits_used_compute"
    else:
        return {}
    return {
        "part": part,
        "credits": table.not_negative(credits, table.number(credits)),
        "acceleration": _number(table, "credits_used_query_acceleration"),
    }


def _metering(table: Table) -> Columns:
    credits = table.first_of("credits_used_compute", "credits_used")
    if not credits or "start_time" not in table.columns or {"query_id", "query_text"} & set(table.columns):
        return {}
    return {
        "started": f"epoch_us({table.time('start_time')})",
        "warehouse": _text(table, "warehouse_name"),
        "credits": table.not_negative(credits, table.number(credits)),
    }


def _list(table: Table, column: str) -> str:
    """Return SQL for a JSON array. The reader of JSON files gives its items without the brackets."""
    text = f"ltrim({table.json(column)})" if column in table.columns else "null::varchar"
    return f"if(starts_with({text}, '{{'), '[' || {text} || ']', {text})"


def _text(table: Table, column: str) -> str:
    return f"trim({table.text(column)})" if column in table.columns else "null::varchar"


def _number(table: Table, column: str) -> str:
    if column not in table.columns:
        return "null::double"
    return table.whole_number(column) if column.endswith("_time") else table.number(column)
