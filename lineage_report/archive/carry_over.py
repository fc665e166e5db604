"""Passes on what one night's files leave unfinished, such as open sessions, to the next night's."""

from collections.abc import Collection
from datetime import date
from functools import cache

from lineage_report.archive.file import DAYS_WITH_IDS, TABLES, ArchiveFile
from lineage_report.jobs.feed import CARRIED_OVER, JobFeed
from lineage_report.store import Row, Store
from lineage_report.window import DAY, day_span, joined

# The next run takes the stored SQL for part of its own files, so a hidden number must be too large to show.
_HIDDEN_NUMBER = "101"


def continue_feed(store: Store, file: ArchiveFile, feed: JobFeed, replaced: Collection[date]) -> None:
    """Give the feed what earlier nights carried over. It is about to replace the `replaced` days."""
    store.stage("replaced_days", ["job_day date"], [(day,) for day in replaced])
    earlier = {table: file.rows(table) for table in CARRIED_OVER}
    # The sessions of a day that is replaced are all in the feed.
    earlier["sessions"] = f"(from {earlier['sessions']} anti join replaced_days using (job_day))"
    oldest = max(file.days, default=date.max) - DAYS_WITH_IDS * DAY
    kept = (day_span(day) for day in file.days if day >= oldest and day not in replaced)
    feed.continue_from(earlier, joined(kept))


def stage_carried_over(store: Store, file: ArchiveFile, feed: JobFeed, dialect: str | None) -> None:
    """Put what the feed carries over in `new_sessions` and the like, without literals."""
    for table, rows in feed.carried_over().items():
        names = [column.split()[0] for column in CARRIED_OVER[table]]
        if rows and "job_text" in names:
            stored = store.db.execute(f"select distinct job_text from {file.rows(table)}").fetchall()
            rows = _masked(rows, names, {text for (text,) in stored}, dialect)
        store.stage(f"new_{table}", TABLES[table], [(None, *row) for row in rows])
        store.db.execute(f"update new_{table} set job_day = {names[0]}::date")
    if ids := feed.run_ids():
        store.db.execute(f"""
            insert into new_run_ids by name
            select *, second::date as job_day from ({ids}) where job_day in (select job_day from new_days)
        """)


def _masked(rows: list[Row], names: list[str], stored: set[str], dialect: str | None) -> list[Row]:
    """Mask the SQL in each row's `job_text`, unless it comes from the file. If that fails, it is null."""
    # This loads the SQL engine, which a history without SQL does not need.
    from lineage_report.archive.masking import WITHHELD, storable_with_body

    mask = cache(storable_with_body)
    masked = []
    for row in rows:
        values = dict(zip(names, row, strict=True))
        if (text := values["job_text"]) and text not in stored:
            listed = ",".join(str(values.get(side) or "") for side in ("inputs", "outputs"))
            text = mask(text, values.get("dialect") or dialect or "", listed, _HIDDEN_NUMBER)
            values["job_text"] = None if text == WITHHELD else text
        masked.append(tuple(values.values()))
    return masked
