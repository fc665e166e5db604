"""Exports of a job history, such as ClickZetta's information_schema.job_history."""

from lineage_report.formats import Table, in_series
from lineage_report.jobs.copies import TIME_COLUMNS, WORKSPACE_COLUMNS
from lineage_report.jobs.export import JobExport, label_of
from lineage_report.jobs.repeats import JobFiles
from lineage_report.options import Options
from lineage_report.store import Store


def read(store: Store, tables: list[Table], options: Options) -> JobExport:
    files: list[JobFiles] = []
    count = 0
    for joined in in_series(tables):
        is_mixed = len(joined.parts) > 1 and joined.mixes_conventions(
            joined.first_of(*TIME_COLUMNS), joined.first_of("cru")
        )
        for table in joined.parts if is_mixed else [joined]:
            files.append(_job_files(store, table, count, options))
            count += len(table.parts)
    return JobExport(store, files, options, [table.path for table in tables])


def _job_files(store: Store, table: Table, first_number: int, options: Options) -> JobFiles:
    def text(*names: str) -> str:
        return table.raw_text(name) if (name := table.first_of(*names)) else "null::varchar"

    label = label_of([part.path for part in table.parts])
    time_column = table.first_of(*TIME_COLUMNS)
    if "cru" not in table.columns:
        store.notes.append(f"{label} has no cru column, so its jobs have no cost.")
    if not time_column:
        store.notes.append(f"{label} has no start_time column, so all its jobs count.")
    texts = ("status", "job_type", "input_objects", "output_objects", "job_text", "job_id")
    jobs = f"""(
        select * replace ({table.not_negative("cru", "cost")} as cost) from (
            select {first_number} + {table.part_number} as file,
                   {table.time(time_column) if time_column else "null::timestamp"} as start_time,
                   {table.number("cru") if "cru" in table.columns else "null::double"} as cost,
                   {", ".join(f"{text(name)} as {name}" for name in texts)},
                   {text(*WORKSPACE_COLUMNS)} as workspace,
                   coalesce({text("job_creator") if options.with_users else "null"}, '') as job_user
            from {table.relation}
        )
    )"""
    return JobFiles(table, jobs, time_column, has_ids="job_id" in table.columns)
