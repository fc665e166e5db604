"""Job history files: all of them are one history, and DuckDB runs the two queries over it in one scan."""

import logging
from datetime import datetime, timedelta

from lineage_report.errors import LineageError
from lineage_report.options import Naming, Options
from lineage_report.queries import STEPS, duckdb_step
from lineage_report.sources.repeated_jobs import any_repeat, collecting_ids, id_hash, job_id, without_repeats
from lineage_report.sources.tabular import Table, read_errors
from lineage_report.store import Source, Store
from lineage_report.window import Span

log = logging.getLogger(__name__)

# Jobs that do not count still pass through the scan, under a status that no warehouse uses and with no
# objects. They fold into a few groups, which tell how far the history reaches without a second scan.
_OUTSIDE = "'<outside>'"
# cz-cli cuts a cell to this many characters, and leaves no other sign in a CSV.
_CUT_AT = 3000
_MAYBE_CUT = "'<cut>'"
_LISTS = ("input_objects", "output_objects")
# Files whose jobs are no further apart than this are taken to follow on from each other.
_SEAM = timedelta(hours=1)
MAX_EDGES_OF_A_JOB = 1_000_000
_STEPS_AFTER_SCAN = [step for step in dict.fromkeys(sum(STEPS.values(), ())) if step != "job_groups"]


def run_steps_after_scan(store: Store, results: str, naming: Naming) -> None:
    """From the table `job_groups` to the two queries' results."""
    _refuse_exploding_job(store)
    for step in _STEPS_AFTER_SCAN:
        _run_step(store, step, naming, f"{results}_{step}" if step in STEPS else step)


def _refuse_exploding_job(store: Store) -> None:
    (edges,) = store.row(
        "select max(len(string_split(inputs, ',')) * len(string_split(outputs, ','))) from job_groups "
        "where contains(outputs, ',')"
    )
    if edges and edges > MAX_EDGES_OF_A_JOB:
        raise LineageError(
            f"One job's inputs times its outputs make {edges:,} edges, and the limit is "
            f"{MAX_EDGES_OF_A_JOB:,}. Remove the job with the longest output_objects from the history."
        )


def drop_steps(store: Store, *own_tables: str) -> None:
    for table in ("job_groups", *_STEPS_AFTER_SCAN, *own_tables):
        store.db.execute(f"drop table if exists temp.{table}")


def _run_step(store: Store, step: str, naming: Naming, into: str | None = None) -> None:
    store.db.execute(f"create or replace temp table {into or step} as {duckdb_step(step, naming)}")


class FileHistory:
    def __init__(self, store: Store, tables: list[Table], options: Options) -> None:
        self._store = store
        self._tables = tables
        self._options = options
        self._scanned: list[Span | None] = []
        self._extent: tuple[datetime, datetime] | None = None
        self._file_extents: list[tuple[datetime, datetime]] = []
        self.undated_jobs = 0
        label = tables[0].path.name + (f" and {len(tables) - 1:,} more" if len(tables) > 1 else "")
        self.source = Source("job history", label, scope=f"the jobs in {label}", unit="CRU")
        for table in tables:
            if "cru" not in table.columns:
                store.notes.append(f"{table.path.name} has no cru column, so its jobs have no cost.")
            if not _time_column(table):
                store.notes.append(f"{table.path.name} has no start_time column, so all its jobs count.")
        self._lists_are_whole = False
        # Parquet can give its ids alone, and several files are read twice anyway.
        self._scan_checks_ids = (
            len(tables) == 1 and self._have_job_ids and tables[0].path.suffix.lower() != ".parquet"
        )
        self._rows = [
            table.relation if self._scan_checks_ids else self._unrepeated(table) for table in tables
        ]
        if len(tables) > 1:
            self._find_repeated_jobs()

    def default_end(self) -> datetime | None:
        """The newest job. A sorted file shows it at either end, and the scan checks that it really is."""
        with read_errors(self._tables):
            guesses = [
                table.likely_newest(column) for table in self._tables if (column := _time_column(table))
            ]
        guess = self._extent[1] if self._extent else max(filter(None, guesses), default=None)
        self._scan(self._options.span_ending(guess) if guess else None)
        return self._extent[1] if self._extent else None

    def run_queries(self, span: Span | None, results: str) -> None:
        self._scan(span)
        self._store.db.execute("create or replace temp table job_groups as from file_job_groups")
        run_steps_after_scan(self._store, results, self._options.naming)

    def fetch_statements(self, query: str = "job_statements") -> str | None:
        if not any("job_text" in table.columns for table in self._tables):
            return None
        log.info("Finding the distinct statements in %s", self.source.label)
        with read_errors(self._tables):
            _run_step(self._store, query, self._options.naming, "job_statements")
        return self._options.dialect or "clickzetta"

    def extent(self) -> tuple[datetime, datetime] | None:
        return self._extent

    def origin(self) -> str | None:
        dated = all(map(_time_column, self._tables))
        return f"job history files with times in {self._options.timezone}" if dated else None

    def fetch_days(self, span: Span) -> str | None:
        self.run_queries(span, "fetched")
        _run_step(self._store, "daily_relation", self._options.naming, "fetched_daily_relation")
        self._store.db.execute("drop table fetched_table_relation")
        return self.fetch_statements("daily_statements")

    def covered(self, asked_at: datetime) -> list[Span]:
        spans: list[Span] = []
        for oldest, newest in self._file_extents or filter(None, [self._extent]):
            follows = spans and oldest <= spans[-1].end + _SEAM
            earlier = spans.pop() if follows else Span(oldest, newest)
            spans.append(Span(earlier.start, max(earlier.end, newest)))
        return spans

    def close(self) -> None:
        drop_steps(self._store, "repeated_ids", "repeated_jobs", "file_job_groups")

    def _scan(self, span: Span | None) -> None:
        if self._scanned == [span]:
            return
        log.info("Reading %s", self.source.label)
        jobs = " union all ".join(self._jobs(index, span) for index in range(len(self._tables)))
        with read_errors(self._tables):
            self._store.db.execute(f"create or replace temp view jobs as {jobs}")
            step = duckdb_step("job_groups", self._options.naming)
            step = collecting_ids(step) if self._scan_checks_ids else step
            self._store.db.execute(f"create or replace temp table job_groups as {step}")
        if self._must_scan_again():
            self._scanned = []
            self._scan(span)
            return
        oldest, newest, undated = self._store.row(f"""
            select min(first_start), max(last_start),
                   sum(jobs) filter (status = {_OUTSIDE} and job_day is null)
            from job_groups
        """)
        self._extent = (oldest, newest) if oldest else None
        self.undated_jobs = undated or 0
        # Another history may fill job_groups before this scan is used.
        self._store.db.execute(f"""
            create or replace temp table file_job_groups as
            from job_groups where status is distinct from {_OUTSIDE}
        """)
        self._scanned = [span]

    def _must_scan_again(self) -> bool:
        """Settle the doubts that a first scan raised. A clean file raises none."""
        again = False
        if self._scan_checks_ids:
            self._scan_checks_ids = False
            if again := any_repeat(self._store, "select unnest(id_hashes) as id_hash from job_groups"):
                self._rows = [
                    without_repeats(self._store, table, _cru(table), _start_time(table))
                    for table in self._tables
                ]
            self._store.db.execute("alter table job_groups drop id_hashes")
        if self._store.row(f"select count(*) from job_groups where status = {_MAYBE_CUT}")[0]:
            self._refuse_cut_lists()
            return True
        return again

    def _unrepeated(self, table: Table) -> str:
        if "job_id" in table.columns:
            with read_errors([table]):
                if any_repeat(self._store, f"select {id_hash(table)} as id_hash from {table.relation}"):
                    return without_repeats(self._store, table, _cru(table), _start_time(table))
        return table.relation

    def _refuse_cut_lists(self) -> None:
        """A list may have that length by chance, which a longer cell in the same file shows."""
        for table in self._tables:
            lengths = [f"length({_text(table, column)})" for column in (*_LISTS, "job_text")]
            with read_errors([table]):
                lists, text = self._store.row(
                    f"select max(greatest({lengths[0]}, {lengths[1]})), max({lengths[2]}) "
                    f"from {table.relation}"
                )
            if lists == _CUT_AT >= (text or 0):
                raise LineageError(
                    f"{table.path} has a list of objects that stops at {_CUT_AT:,} characters, where cz-cli "
                    "cuts a cell, so tables are missing from it. Export it again with --no-truncate."
                )
        self._lists_are_whole = True

    def _jobs(self, index: int, span: Span | None) -> str:
        """One file in the `jobs` shape that the queries start from."""
        table = self._tables[index]
        inside = "true"
        if span and _time_column(table):
            inside = f"start_time > timestamp '{span.start}' and start_time <= timestamp '{span.end}'"
        user = _text(table, "job_creator") if self._options.with_users else "null"
        not_repeated = ""
        if len(self._tables) > 1:
            not_repeated = (
                f"where not exists (from repeated_jobs where repeated_file = {index} "
                f"and repeated_key = {self._job_key(table)})"
            )
        cut = " or ".join(f"(strlen({name}) >= {_CUT_AT} and length({name}) = {_CUT_AT})" for name in _LISTS)
        status = "status" if self._lists_are_whole else f"if({cut}, {_MAYBE_CUT}, status)"
        cru = table.not_negative("cru", "cru") if "cru" in table.columns else "cru"
        return f"""
            select start_time, {cru} as cru, job_type, job_text, job_label, id_hash,
                   if({inside}, {status}, {_OUTSIDE}) as status,
                   if({inside}, input_objects, null) as input_objects,
                   if({inside}, output_objects, null) as output_objects
            from (
                select {_start_time(table)} as start_time, {_cru(table)} as cru,
                       {_text(table, "status")} as status, {_text(table, "job_type")} as job_type,
                       {table.text("input_objects")} as input_objects,
                       {table.text("output_objects")} as output_objects,
                       {_text(table, "job_text")} as job_text, {id_hash(table)} as id_hash,
                       concat_ws(' ', 'job ' || {_text(table, "job_id")}, 'by ' || {user}) as job_label
                from {self._rows[index]} {not_repeated}
            )
        """

    @property
    def _have_job_ids(self) -> bool:
        return all("job_id" in table.columns for table in self._tables)

    def _job_key(self, table: Table) -> str:
        if self._have_job_ids:
            return job_id(table)
        return f"hash({_start_time(table)}, {table.text('input_objects')}, {table.text('output_objects')})"

    def _find_repeated_jobs(self) -> None:
        """List the copies of a job to skip. The dearest stays, as another may have caught it running."""
        log.info("Looking for jobs that are in several files")
        keys = " union all ".join(
            f"select {index} as file, {self._job_key(table)} as key, {_start_time(table)} as start_time, "
            f"coalesce({_cru(table)}, -1) as cru from {self._rows[index]}"
            for index, table in enumerate(self._tables)
        )
        with read_errors(self._tables):
            self._store.db.execute(f"create temp table job_keys as {keys}")
        oldest, newest = self._store.row("select min(start_time), max(start_time) from job_keys")
        self._extent = (oldest, newest) if oldest else None
        self._file_extents = self._store.db.execute(
            "select min(start_time), max(start_time) from job_keys where start_time is not null "
            "group by file order by 1"
        ).fetchall()
        self._store.db.execute("""
            create temp table repeated_jobs as
            with files as (
                select file, coalesce(min(start_time), '-infinity') as oldest,
                       coalesce(max(start_time), 'infinity') as newest
                from job_keys group by file
            ), copies as (
                from job_keys join files using (file)
                where key in (select key from job_keys group by key having min(file) < max(file))
            )
            select skipped.file as repeated_file, skipped.key as repeated_key,
                   min(kept.file) as kept_file
            from copies as skipped join copies as kept using (key)
            where kept.file <> skipped.file
              and kept.oldest <= skipped.newest and skipped.oldest <= kept.newest
              and (kept.cru, kept.newest, kept.file) > (skipped.cru, skipped.newest, skipped.file)
            group by all;
            drop table job_keys
        """)
        if not self._have_job_ids:
            for pair in self._store.db.execute(
                "select repeated_file, kept_file from repeated_jobs"
            ).fetchmany(1):
                first, second = (self._tables[index].path for index in sorted(pair))
                raise LineageError(
                    f"{first} and {second} seem to hold some of the same jobs, which would count twice. "
                    "Export every file with the job_id column, or give files that do not overlap."
                )


def _time_column(table: Table) -> str | None:
    return next((column for column in ("start_time", "end_time") if column in table.columns), None)


def _start_time(table: Table) -> str:
    column = _time_column(table)
    return table.time(column) if column else "null::timestamp"


def _cru(table: Table) -> str:
    return table.number("cru") if "cru" in table.columns else "null::double"


def _text(table: Table, column: str) -> str:
    return table.text(column) if column in table.columns else "null::varchar"
