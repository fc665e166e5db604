"""Fetches what a history file lacks from a source, and stores it."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import NamedTuple

from lineage_report.archive.carry_over import continue_feed, stage_carried_over
from lineage_report.archive.file import TABLES, ArchiveFile, StoredDay
from lineage_report.archive.header import SAMPLE, Header, rules_of
from lineage_report.archive.recorded import stage_lineage
from lineage_report.archive.same_warehouse import refuse_other_jobs
from lineage_report.errors import LineageError
from lineage_report.jobs.activity import Activity
from lineage_report.jobs.feed import JobFeed
from lineage_report.jobs.periods import span_to_fetch
from lineage_report.jobs.pipeline import note_strays
from lineage_report.options import Options
from lineage_report.store import Row, Store
from lineage_report.window import (
    DAY,
    EPOCH,
    FAR_FUTURE,
    HOUR,
    INSTANT,
    Span,
    date_ranges,
    day_span,
    joined,
    last_midnight,
    now,
)

# Rows arrive late, and a running job's cost still grows. So a day is fetched until it is this old.
MARGIN = 2 * DAY


class Update(NamedTuple):
    """What to fetch for one day. It either replaces the stored day, or adds the hours that the day lacks."""

    spans: list[Span]
    replaces: bool


def update_archive(store: Store, file: ArchiveFile, feed: JobFeed, options: Options) -> None:
    source = feed.source
    origin = SAMPLE if options.sample else str(feed.origin)
    header = Header(
        origin,
        source.label,
        source.scope,
        source.system,
        source.unit,
        rules_of(options.naming),
        counts_jobs=feed.counts_jobs,
    )
    if is_export := not feed.is_live:
        # Each night's export may have a name of its own.
        header = replace(header, label=file.path.name, scope=f"the jobs kept in {file.path.name}")
    if file.header:
        file.header.refuse_other(header, file.path)
    activity, covered = _what_the_source_has(file, feed, options)
    if not file.header and len(parts := feed.separated(None)) > 1:
        raise LineageError(
            f"{parts[0].source.label} and {parts[1].source.label} are of different workspaces and cover "
            "different days, but a history file has one window. Export the same days of each, or give each "
            "workspace its own history file."
        )
    note_strays(store, source.label, activity)
    wanted = _wanted_days(file, options, covered, everything=not feed.is_live) if covered else []
    richer, shared = _days_with_other_runs(store, file, feed)
    by_hours = [day for day in wanted if day not in shared]
    updates = {
        day: update
        for day in by_hours
        if (update := _update(day, file.days.get(day), activity, covered, may_replace=day not in richer))
    }
    continue_feed(store, file, feed, [day for day in updates if updates[day].replaces])
    if joined_days := shared | {day for day, update in updates.items() if not update.replaces}:
        store.stage("joined_days", ["job_day date"], [(day,) for day in joined_days])
        feed.leave_out(f"(from {file.rows('run_ids')} semi join joined_days using (job_day))")
    if shared:
        activity = feed.activity(None)
        added = (day for day in wanted if day in shared and activity.jobs_in(day_span(day)))
        updates |= {day: Update([day_span(day)], replaces=False) for day in added}
    if poorer := [day for day in by_hours if _has_lost_jobs(day, file.days.get(day), activity, covered)]:
        store.notes.append(
            f"{source.label} has fewer jobs than {file.path.name} for {date_ranges(poorer)}, so the stored "
            "figures stay."
        )
    if not updates and not file.header:
        raise LineageError(
            f"{source.label} has no job in the window, so {file.path} is not started. "
            "Change --days or --until."
        )
    for table, columns in TABLES.items():
        store.stage(f"new_{table}", columns, [])
    dialect = file.header.dialect if file.header else None
    # An export with nothing to store is still read, as it may be of another warehouse.
    spans = [span for update in updates.values() for span in update.spans] or [
        day_span(day) for day in poorer if is_export
    ]
    for span, repeats in _pieces(spans, file, updates):
        dialect = _fetch(store, feed, span, options, repeats=repeats) or dialect
    has_corrections = _stage_corrections(store, feed)
    if file.header and is_export:
        refuse_other_jobs(store, file, source)
    if updates or has_corrections:
        _describe_days(store, file, updates, activity, covered)
        stage_carried_over(store, file, feed, feed.source.system or options.dialect)
        _stage_writes(store, feed)
        # Older files may be added after newer ones, and must not bring back a table's earlier columns.
        store.db.execute(f"""
            delete from new_lineage as new using {file.rows("lineage")} as old
            where new.key = old.key and new.job_day < old.job_day
        """)
        file.store_days(replace(header, dialect=dialect))
    store.db.execute("".join(f"drop table new_{table};" for table in TABLES))


def _days_with_other_runs(store: Store, file: ArchiveFile, feed: JobFeed) -> tuple[set[date], set[date]]:
    """Return the stored days that have runs which the feed lacks, such as runs from another log.

    The feed must not replace such a day. The second set has those of the days for which the file has the ids
    of all jobs. The feed can add its runs to them one by one, since the ids show which are new.
    """
    if not (ids := feed.run_ids()):
        return set(), set()
    stored = file.rows("run_ids")
    days = store.db.execute(f"""
        select job_day, identified = jobs from {file.rows("days")}
        join (select job_day, sum(jobs) as identified from {stored} group by job_day) using (job_day)
        where job_day in (select job_day from {stored} anti join ({ids}) using (second, checksum))
    """).fetchall()
    return {day for day, _ in days}, {day for day, has_all_ids in days if has_all_ids}


def _stage_corrections(store: Store, feed: JobFeed) -> bool:
    """Add the feed's corrections of stored days to `new_costs`, and return whether there are any."""
    store.db.execute("delete from job_costs")
    feed.fetch_corrections()
    return bool(_stage_costs(store, repeats=False))


def _stage_costs(store: Store, *, repeats: bool) -> int:
    rows = f"select *, slot::date as job_day, {repeats} as repeats from job_costs"
    return int(store.row(f"insert into new_costs by name {rows}")[0])


def _stage_writes(store: Store, feed: JobFeed) -> None:
    """Fill `new_writes` with the feed's recorded writes on the days that are being stored."""
    store.insert("job_writes", feed.recorded_writes())
    store.db.execute("""
        insert into new_writes by name
        select *, coalesce(last_write, last_failure)::date as job_day from job_writes
        where job_day in (select job_day from new_days);
        delete from job_writes
    """)


def _what_the_source_has(file: ArchiveFile, feed: JobFeed, options: Options) -> tuple[Activity, list[Span]]:
    """The feed's jobs hour by hour, and the spans of time for which it has all of them."""
    asked_at = now()
    end = last_midnight(options.until or asked_at)
    activity = feed.activity(
        Span(_first_wanted(file, options, end), end) if feed.is_live else _likely_needed(file, options)
    )
    if not activity.hours:
        raise LineageError(
            f"{feed.source.label} has no job with a start time, so nothing is added to {file.path}. "
            "Check the export, or leave it out to report on the stored days."
        )
    reach = asked_at if feed.is_up_to_date else activity.newest + INSTANT
    # Ignore jobs that are dated in the future, or days that have not come yet would count as collected.
    if activity.oldest < asked_at < reach:
        reach = activity.hours_in(Span(activity.oldest, asked_at))[-1].last_job + INSTANT
    # Stop at midnight for a live warehouse, which can be asked for the rest tomorrow. Without --until, keep
    # an export's last hours, since no later export may have them.
    reach = min(reach, end) if feed.is_live or options.until else reach
    return activity, Span(activity.oldest, reach).without(activity.holes(reach))


def _likely_needed(file: ArchiveFile, options: Options) -> Span:
    """Return the time that will probably be stored from an export: all after the days that are final."""
    unsettled = (day for day, stored in file.days.items() if stored.seen_until < day_span(day).end + MARGIN)
    first = min(unsettled, default=max(file.days, default=EPOCH.date()))
    return Span(day_span(first).start, last_midnight(options.until) if options.until else FAR_FUTURE)


def _first_wanted(file: ArchiveFile, options: Options, end: datetime) -> datetime:
    """Return the time from which to fetch jobs: the midnight at or before the start of the window.

    If the file's latest day is earlier, fetching starts there, so that the days in between are stored before
    the warehouse forgets them.
    """
    start = last_midnight(span_to_fetch(options.span_ending(end)).start)
    latest = max((day for day in file.days if day < end.date()), default=None)
    return min(start, day_span(latest).start - MARGIN) if latest else start


def _wanted_days(file: ArchiveFile, options: Options, covered: list[Span], *, everything: bool) -> list[date]:
    """Return the days for which the feed is compared with the file.

    With `everything`, as for an export, these are all the days that the feed spans.
    """
    reach = covered[-1].end
    start = (
        last_midnight(covered[0].start) if everything else _first_wanted(file, options, last_midnight(reach))
    )
    return Span(start, day_span((reach - INSTANT).date()).end).whole_days()


def _covers(covered: list[Span], stored: StoredDay) -> bool:
    """Whether a source covers the first and the last of a stored day's jobs."""
    return all(
        moment is None or any(span.start <= moment < span.end for span in covered)
        for moment in (stored.first_job, stored.last_job)
    )


def _jobs_as_stored(day: date, stored: StoredDay, activity: Activity) -> float:
    """Return the feed's number of jobs on a day, counted so that it can be compared with `stored.jobs`.

    A day of format 1 includes the midnight that ends it, so the next hour's jobs count too.
    """
    span = day_span(day)
    hours = activity.hours_in(span if stored.starts_at_midnight else Span(span.start, span.end + HOUR))
    return sum(hour.jobs for hour in hours)


def _has_lost_jobs(day: date, stored: StoredDay | None, activity: Activity, covered: list[Span]) -> bool:
    return bool(stored and _covers(covered, stored) and _jobs_as_stored(day, stored, activity) < stored.jobs)


def _update(
    day: date, stored: StoredDay | None, activity: Activity, covered: list[Span], *, may_replace: bool
) -> Update | None:
    """What to fetch for a day, if anything. A feed that has fewer jobs than the file never replaces it."""
    span = day_span(day)
    if not any(part.within(span) for part in covered):
        return None
    if not (stored and stored.first_job and stored.last_job):
        is_known_idle = stored and stored.starts_at_midnight and not activity.jobs_in(span)
        return None if is_known_idle else Update([span], replaces=True)
    if may_replace and _covers(covered, stored):
        jobs = _jobs_as_stored(day, stored, activity)
        cost = sum(hour.cost or 0 for hour in activity.hours_in(span))
        may_differ = (
            jobs > stored.jobs
            or cost > stored.cost * (1 + 1e-6)
            or not stored.starts_at_midnight
            or stored.seen_until < min(span.end + MARGIN, covered[-1].end + INSTANT)
        )
        return Update([span], replaces=True) if may_differ and jobs >= stored.jobs else None
    around = span.without(stored.covered or [Span(stored.first_job, stored.last_job + INSTANT)])
    spans = [part for part in around if activity.jobs_in(part)]
    return Update(spans, replaces=False) if spans else None


def _pieces(spans: list[Span], file: ArchiveFile, updates: dict[date, Update]) -> list[tuple[Span, bool]]:
    """Return the spans to fetch, each with a flag that says whether the file already has its jobs.

    A day of format 1 includes the jobs at the midnight that ends it. That instant becomes a span of its own,
    with the flag set.
    """
    stored_midnights = [
        Span(day_span(day).end, day_span(day).end + INSTANT)
        for day, stored in file.days.items()
        if not stored.starts_at_midnight
        and stored.last_job == day_span(day).end
        and not (day in updates and updates[day].replaces)
    ]
    whole = joined(spans)
    return [
        *((part, False) for span in whole for part in span.without(stored_midnights)),
        *((midnight, True) for midnight in stored_midnights if any(span.within(midnight) for span in whole)),
    ]


def _fetch(store: Store, feed: JobFeed, span: Span, options: Options, *, repeats: bool) -> str | None:
    """Fetch a span's rows into the `new_*` tables, such as `new_costs`. Returns its SQL's dialect, if any."""
    feed.fetch_totals(span, timedelta(), by_day=True)
    _stage_costs(store, repeats=repeats)
    store.db.execute("insert into new_edges by name from job_edges")
    stage_lineage(store, feed.fetch_lineage(span, by_day=True))
    if dialect := feed.fetch_sql(span, by_day=True):
        _mask_statements(store, dialect, options)
    return dialect


def _describe_days(
    store: Store, file: ArchiveFile, updates: dict[date, Update], activity: Activity, covered: list[Span]
) -> None:
    """Fill `new_days`, `new_spans` and `new_hours`."""
    fetched = dict(store.db.execute("select job_day, sum(all_jobs) from new_costs group by all").fetchall())
    rows: dict[str, list[Row]] = {"days": [], "spans": [], "hours": []}
    for day, (spans, replaces) in updates.items():
        stays = None if replaces else file.days[day]
        jobs = (fetched.get(day) or 0) + (stays.jobs if stays else 0)
        rows["days"].append((day, covered[-1].end, jobs, stays.starts_at_midnight if stays else True))
        rows["spans"] += [
            (day, part.start, part.end) for each in covered if (part := each.within(day_span(day)))
        ]
        rows["hours"] += [
            (day, max(hour.first_job, span.start), min(hour.last_job, span.end - INSTANT), *hour[2:])
            for span in spans
            for hour in activity.hours_in(day_span(day))
            if span.within(Span(hour.first_job, hour.last_job + INSTANT))
        ]
    for table, values in rows.items():
        store.stage(f"new_{table}", TABLES[table], values)


def _mask_statements(store: Store, dialect: str, options: Options) -> None:
    """Move `job_statements` to `new_statements`, removing credentials and, by default, literals.

    A statement that runs on many days is masked only once. Small numbers are stored, so runs that may differ
    in one are masked apart.
    """
    from lineage_report.archive.masking import storable

    numbers = r"regexp_extract_all(job_text, '\b(?:\d\d?|10+|1[eE][+-]?\d+)\b|''[^'']*''|--.*')"
    outside_strings = f"list_filter({numbers}, lambda found: found[1] not in ('''', '-'))::varchar"
    alike = "job_text" if options.keep_literals else f"fingerprint, {outside_strings}"
    texts = store.db.execute(f"""
        create or replace temp table alike as
        select rowid as row,
               min(rowid) over (partition by md5_number(concat_ws(',', inputs, outputs, {alike}))) as first
        from job_statements;
        select rowid, job_text, concat_ws(',', inputs, outputs) from job_statements
        where rowid in (select first from alike)
    """).fetchall()
    rows = [
        (first, storable(text, dialect, listed, keep_literals=options.keep_literals))
        for first, text, listed in texts
    ]
    store.stage("stored_texts", ["first bigint", "text varchar"], rows)
    store.db.execute(f"""
        insert into new_statements by name
        select job_statements.* replace (text as job_text), {not options.keep_literals} as masked
        from job_statements join alike on row = job_statements.rowid join stored_texts using (first);
        delete from job_statements; drop table alike; drop table stored_texts
    """)
