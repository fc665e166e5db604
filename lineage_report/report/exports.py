"""The files that `export` writes."""

from pathlib import Path

import duckdb

from lineage_report.analysis.figures import Analysis
from lineage_report.measures import LAST_TIMES, MEASURES, exported_name
from lineage_report.report.atomic import replacing
from lineage_report.report.openlineage import write_events
from lineage_report.spreadsheet import guarded
from lineage_report.sqltext import literal
from lineage_report.store import Store
from lineage_report.window import iso


def write_exports(store: Store, analysis: Analysis, folder: Path, *, openlineage: bool = False) -> list[Path]:
    files = _queries(analysis)
    paths = [folder / name for name in files]
    if openlineage:
        paths.append(folder / "openlineage.jsonl")
    with replacing(paths, store.files) as drafts:
        if openlineage:
            write_events(store, analysis.coverage.window, drafts[-1])
        for query, draft in zip(files.values(), drafts, strict=False):
            try:
                store.db.execute(f"copy ({query}) to {literal(str(draft))} (format csv, header)")
            except duckdb.IOException as error:
                raise OSError(str(error).rpartition(": ")[2]) from None
    return paths


def _queries(analysis: Analysis) -> dict[str, str]:
    window = analysis.coverage.window
    window_columns = (
        f"{_constant(iso(window.start))} as window_start, {_constant(iso(window.end))} as window_end, "
        f"{_constant(window.days and format(window.days, '.12g'))} as window_days"
    )
    name = f"{guarded('table_name')} as table_name"
    times = ", ".join(f"strftime({time}, '%Y-%m-%dT%H:%M:%SZ') as {time}" for time in LAST_TIMES)
    # The unattributed cost is written on each table's row. If there are no tables, add a nameless row for it.
    nameless = (
        f"select {', '.join(f'0 as {measure}' for measure in MEASURES)} "
        f"where {bool(analysis.cost.unattributed)} and not exists (from tables)"
    )
    return {
        "table_relation.csv": f"""
            select {name}, {guarded("upstream")} as upstream, {window_columns},
                   case when declared then 'script' when failing then 'failed' end as evidence
            from relations order by table_id, upstream_id
        """,
        "table_cost.csv": f"""
            select {name}, {", ".join(f"{_decimal(each)} as {exported_name(each)}" for each in MEASURES)},
                   {times}, {window_columns}, {guarded(_constant(analysis.coverage.unit))} as unit,
                   {_decimal(_constant(analysis.cost.unattributed))} as unattributed_cru
            from (from tables union all by name {nameless})
            where {bool(analysis.coverage.known)} order by id
        """,
        "tables.csv": f"""
            select {name}, kind, {_decimal("cumulative_cost")} as cumulative_cost,
                   {_decimal("saving")} as saving, unread,
                   {_decimal("allocated_cost")} as allocated_cost,
                   {_texts("owner")}, {_texts("tags")}, status,
                   {_texts("description", "display_name")}
            from tagged_tables order by id
        """,
        "columns.csv": f"""
            select {_texts("table_name", "column_name", "type", "description", "tags", "inherited_tags")},
                   {_texts("display_name")}
            from (from tagged_columns order by table_name, column_name)
        """,
        "column_lineage.csv": f"""
            select {_texts("table_name", "column_name", "upstream", "upstream_column")},
                   {_texts("kind", "expression", "transform")}
            -- A CSV file cannot tell a missing expression from the empty one of a plain copy.
            from (select * replace (coalesce(expression, '?') as expression) from column_lineage order by all)
        """,
        "gaps.csv": f"""
            select {_texts("source")}, line, {_texts("reason", "statement")}
            from (from shown_gaps order by all)
        """,
    }


def _constant(value: object) -> str:
    return "null::varchar" if value is None else literal(str(value))


def _decimal(number: str) -> str:
    """Return SQL that formats a number with six decimals.

    The page rounds in the same way, so exporting a built report gives the same figures as its sources do.
    """
    return f"printf('%.6f', round({number}::double, 6))"


def _texts(*columns: str) -> str:
    """Return a SELECT list for text columns, guarded against spreadsheet formulas.

    An empty string becomes null, so that it is written as an empty cell and not as a pair of quotes.
    """
    return ", ".join(f"nullif({guarded(column)}, '') as {column}" for column in columns)
