"""The part of the page's data that has the costs of each day, as JSON text."""

from datetime import date

from lineage_report.analysis.unpriced import cost_is_unknown
from lineage_report.store import Store

_TOTALS = ("dml", "query", "unattributed", "not_selected")
_UNKNOWN = cost_is_unknown("sum(unpriced)", "sum(jobs)")


def daily_part(store: Store, days: list[date]) -> str:
    if not days:
        return "null"
    totals = ", ".join(
        f"'{name}', list(if(unknown, null, round(coalesce({name}, 0), 6)) order by job_day)"
        for name in _TOTALS
    )
    (text,) = store.row(f"""
        with days as ({_numbered(days)}),
        totals as (
            select job_day, sum(dml) filter (id is not null) as dml,
                   sum(query) filter (id is not null) as query,
                   sum(cost) filter (table_name is null) as unattributed,
                   sum(cost) filter (id is null and table_name is not null) as not_selected,
                   {_UNKNOWN} as unknown
            from days left join daily_costs using (job_day) group by job_day
        )
        select json_object('days', list(job_day order by job_day), {totals}) from totals
    """)
    return f'{text.removesuffix("}")},"tables":[{",".join(_daily_cells(store, days))}]}}'


def _daily_cells(store: Store, days: list[date]) -> list[str]:
    """Return each table's cost on each day as a JSON value, in one flat list ordered by table, then day.

    Costs are rounded to three significant digits, with halves rounded up.
    """
    (tables,) = store.row("select count(*) from tables")
    # After rounding, few costs are distinct, so grouping the cells by cost is twice as fast as sorting them.
    costs = store.db.execute(f"""
        with cells as (
            select id::bigint * {len(days)} + ordinal as cell, greatest(sum(cost), 1e-300) as total,
                   {_UNKNOWN} as unknown, 10 ** (2 - floor(log10(total))) as scale
            from daily_costs join ({_numbered(days)}) using (job_day)
            where id is not null
            group by cell having unknown or sum(cost) > 0
        )
        select if(unknown, null, floor(total * scale + 0.5) / scale), list(cell) from cells group by 1
    """)
    texts = ["0"] * (tables * len(days))
    for cost, cells in costs.fetchall():
        text = "null" if cost is None else repr(float(f"{cost:.3g}"))
        for cell in cells:
            texts[cell] = text
    return texts


def _numbered(days: list[date]) -> str:
    dates = [str(day) for day in days]
    return f"select unnest({dates}::date[]) as job_day, unnest(range({len(days)})) as ordinal"
