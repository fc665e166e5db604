"""Checks that an export comes from the same warehouse as the jobs in the history file.

An export does not name its warehouse, so its jobs are compared with the stored ones.
"""

from lineage_report.archive.file import ArchiveFile
from lineage_report.errors import LineageError
from lineage_report.store import Source, Store
from lineage_report.window import is_weekend

_RECENT_DAYS = 14


def refuse_other_jobs(store: Store, file: ArchiveFile, source: Source) -> None:
    """Raise an error if the new jobs seem to be from another warehouse, or lack tables or costs.

    The rows in `new_costs` and `new_edges` are compared with the file's, before any of them is stored.
    """
    label = source.label
    days = [str(day) for day in sorted(day for day, each in file.days.items() if each.jobs)[-_RECENT_DAYS:]]
    if not days or not store.row("select count(*) from new_costs")[0]:
        return
    recent = f"job_day in (select unnest({days}::date[]))"
    _refuse_mixed_costs(store, file, label)
    (fetched,) = store.row("select list(distinct job_day) from new_costs")
    # Weekends may have other jobs than working days, so a first weekend has nothing to be compared with.
    if all(map(is_weekend, fetched)) and not any(map(is_weekend, file.days)):
        return
    if source.kind == "job history":
        _refuse_blank_lists(store, file, label, recent, len(days))
    new, known, usual, found = store.row(f"""
        with fetched as (select distinct table_name from new_costs where table_name is not null),
        usual as (
            select table_name from archive.costs where {recent} and table_name is not null
            group by table_name having 2 * count(distinct job_day) > {len(days)}
        )
        select (select count(*) from fetched),
               (select count(*) from fetched semi join archive.costs using (table_name)),
               (select count(*) from usual), (select count(*) from usual semi join fetched using (table_name))
    """)
    if 2 * known < new and (2 * found < usual or not known):
        raise LineageError(
            f"{label} seems to be of another warehouse: {file.path} knows {known:,} of its {new:,} tables. "
            "Nothing is stored. Give the right export, or give --history a new file."
        )
    _refuse_poorer_days(store, file, label)


def _refuse_poorer_days(store: Store, file: ArchiveFile, label: str) -> None:
    """Raise an error if a day to be replaced would lose over half its tables, or its tables with costs.

    A new export of a stored day has the same jobs, so such a loss means that the export is faulty.
    """
    counts = """
        select job_day, count(*) as tables, count_if(is_priced) as priced from (
            select job_day, table_name, bool_or(dml_cost > 0 or query_cost > 0) as is_priced from {}
            where table_name is not null and job_day in (from replaced_days) group by job_day, table_name
        ) group by job_day
    """
    (day,) = store.row(f"""
        select min(job_day) from ({counts.format(file.rows("costs"))}) as old
        left join ({counts.format("new_costs")}) as new using (job_day)
        where job_day in (select job_day from new_costs)
          and (2 * coalesce(new.tables, 0) < old.tables or 2 * coalesce(new.priced, 0) < old.priced)
    """)
    if day:
        raise LineageError(
            f"The jobs of {day} in {label} lack most of the tables or costs that {file.path} has for that "
            "day. Nothing is stored. Export them again with input_objects, output_objects and cru filled in."
        )


def _refuse_blank_lists(store: Store, file: ArchiveFile, label: str, recent: str, days: int) -> None:
    def days_with(rows: str, condition: str) -> int:
        return int(store.row(f"select count(distinct job_day) from {rows} where {condition}")[0])

    written = "table_name is not null and dml_job_cnt > 0"
    if not days_with("new_costs", "table_name is not null"):
        blank, is_unusual = "objects", days_with("archive.costs", f"{recent} and table_name is not null") > 0
    elif not days_with("new_costs", written):
        blank, is_unusual = "output_objects", days_with("archive.costs", f"{recent} and {written}") == days
    elif not days_with("new_edges", "true") and not days_with("new_costs", "read_cnt > 0"):
        same_tables = f"table_name in (select table_name from new_costs where {written})"
        blank, is_unusual = "input_objects", days_with("archive.edges", f"{recent} and {same_tables}") == days
    else:
        return
    if is_unusual:
        raise LineageError(
            f"The jobs in {label} list no {blank}, unlike those in {file.path}. Nothing is stored. "
            "Export them again with input_objects and output_objects filled in."
        )


def _refuse_mixed_costs(store: Store, file: ArchiveFile, label: str) -> None:
    """Raise an error if the stored jobs have costs and the new ones do not, or the other way round.

    In the averages, days without costs would count as days that cost nothing.
    """
    query = "select bool_or(coalesce(dml_cost > 0 or query_cost > 0, false)) from {}"
    ((stored,), (new,)) = (store.row(query.format(table)) for table in (file.rows("costs"), "new_costs"))
    if {stored, new} == {True, False}:
        raise LineageError(
            f"{file.path} keeps jobs {'with' if stored else 'without'} costs, and those in {label} have "
            f"{'none' if stored else 'costs'}. Export the same columns as before, or give --history a "
            "new file."
        )
