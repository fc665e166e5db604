"""Exports of a job history, such as ClickZetta's information_schema.job_history."""

from collections.abc import Sequence
from functools import partial

from lineage_report.formats import Table, in_series
from lineage_report.jobs.copies import WORKSPACE_COLUMNS
from lineage_report.jobs.export import JobExport
from lineage_report.jobs.repeats import JobFiles
from lineage_report.options import Options
from lineage_report.store import Source, Store

_TIME_COLUMNS = ("start_time", "end_time")


def read(store: Store, tables: list[Table], options: Options) -> JobExport:
    label = _label(tables)
    source = Source("job history", label, scope=f"the jobs in {label}", unit="CRU")
    files: list[JobFiles] = []
    count = 0
    for joined in in_series(tables):
        is_mixed = len(joined.parts) > 1 and joined.mixes_conventions(
            _first_of(joined, *_TIME_COLUMNS), _first_of(joined, "cru")
        )
        for table in joined.parts if is_mixed else [joined]:
            files.append(_job_files(store, table, count, options))
            count += len(table.parts)
    return JobExport(store, source, files, options)


def _label(tables: Sequence[Table]) -> str:
    return tables[0].path.name + (f" and {len(tables) - 1:,} more" if len(tables) > 1 else "")


def _first_of(table: Table, *names: str) -> str | None:
    return next((name for name in names if name in table.columns), None)


def _job_files(store: Store, table: Table, first_number: int, options: Options) -> JobFiles:
    first_of = partial(_first_of, table)

    def text(*names: str) -> str:
        return table.raw_text(name) if (name := first_of(*names)) else "null::varchar"

    time_column = first_of(*_TIME_COLUMNS)
    if not first_of("cru"):
        store.notes.append(f"{_label(table.parts)} has no cru column, so its jobs have no cost.")
    if not time_column:
        store.notes.append(f"{_label(table.parts)} has no start_time column, so all its jobs count.")
    texts = ("status", "job_type", "input_objects", "output_objects", "job_text", "job_id")
    jobs = f"""(
        select * replace ({table.not_negative("cru", "cost")} as cost) from (
            select {first_number} + {table.part_number} as file,
                   {table.time(time_column) if time_column else "null::timestamp"} as start_time,
                   {table.number("cru") if first_of("cru") else "null::double"} as cost,
                   {", ".join(f"{text(name)} as {name}" for name in texts)},
                   {text(*WORKSPACE_COLUMNS)} as workspace,
                   coalesce({text("job_creator") if options.with_users else "null"}, '') as job_user
            from {table.relation}
        )
    )"""
    return JobFiles(table, jobs, time_column, has_ids="job_id" in table.columns)
