"""Runs of SQL statements as a feed of jobs. The SQL engine finds each distinct statement's tables, once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from math import ceil
from uuid import uuid4

from lineage_report.jobs.activity import Activity, read_activity
from lineage_report.jobs.feed import CARRIED_OVER, CHECKSUMS, JobFeed, RecordedLineage, Runs
from lineage_report.jobs.queries import duckdb_step
from lineage_report.jobs.repeats import without_repeated_runs
from lineage_report.jobs.steps import fill_totals
from lineage_report.options import Naming, Options
from lineage_report.path_labels import files_label, public_path
from lineage_report.resolve.sessions import find_setups
from lineage_report.sources.runs.analysis import SCRATCH, AnalyzedRuns, ChosenRun, ReadObjects
from lineage_report.sources.runs.definitions import Definition, Definitions
from lineage_report.sources.runs.open_sessions import OpenSessions
from lineage_report.sources.runs.spool import MAX_LISTED_GAPS, RunFile, short_hash
from lineage_report.sqltext import fingerprint
from lineage_report.store import Facts, Row, Source, Store
from lineage_report.store.rows import GapRow, StatementRow
from lineage_report.window import DAY, FAR_FUTURE, Span, micros

# A run's file and line are one number, file * 2**40 + line, so that `max` finds a statement's last run.
_LINE_BITS = 40
_STATEMENT_KEY = short_hash("fingerprint", "database_name", "schema_name", "objects_key")
_RUN_KEY = short_hash("fingerprint", "database_name", "schema_name", "concat(setup_key, objects_key)")
_SECOND, _CHECKSUM = "date_trunc('second', start_time)", f"identity & {CHECKSUMS - 1}"


class StatementRuns(JobFeed):
    def __init__(
        self,
        store: Store,
        files: list[RunFile],
        options: Options,
        *,
        kind: str,
        system: str | None,
        unit: str | None,
        order: str | None,
        read_objects: ReadObjects | None = None,
    ) -> None:
        """Make one feed of all the files. `order` is SQL that sorts a session's runs, or None if unknown.

        `read_objects` reads a run's `objects`, for a warehouse that lists them.
        """
        self._store, self._files, self._options = store, files, options
        self._read_objects = read_objects
        self._dialect = system or options.dialect
        label = files_label([file.path for file in files])
        if all(file.cost is None for file in files):
            unit = None
            store.notes.append(
                f"There are no durations or costs in {label}, so its statements are only counted."
            )
        self.source = Source(kind, label, scope=f"the statements in {label}", system=system, unit=unit)
        self._runs = f"runs_{uuid4().hex}"
        store.db.execute(f"""
            create temp view {self._runs} as
            select *, {_STATEMENT_KEY} as statement_key from ({without_repeated_runs(files)})
        """)
        # A FROM clause for the runs that count. `leave_out` narrows it, while `_runs` keeps all runs, since
        # those that are left out may still have filled temporary tables.
        self._counted = self._runs
        self._find_setups = partial(find_setups, store, into=f"{self._runs}_setups", order=order)
        self._setups = self._find_setups(self._runs)
        if any(file.newest for file in files):
            self.origin = f"{kind} files with times in {options.timezone}"
            (self.undated_jobs,) = store.row(f"select count(*) - count(start_time) from {self._runs}")
        self._statements: AnalyzedRuns | None = None
        self._activity: Activity | None = None
        # These two are set only for a history file.
        self._definitions: Definitions | None = None
        self._sessions: OpenSessions | None = None

    def activity(self, asked: Span | None) -> Activity:
        columns = "start_time as first_job, start_time as last_job, calls as jobs, cost"
        self._activity = self._activity or read_activity(
            self._store, f"(select {columns} from {self._counted} where calls > 0)"
        )
        return self._activity

    def fetch_totals(self, span: Span | None, period_offset: timedelta, *, by_day: bool = False) -> None:
        store = self._store
        self._group_runs(span, period_offset)
        runs, earlier = self._chosen_runs(), []
        if self._definitions and span:
            earlier = self._definitions.needed_by(runs, span, beside=store.scripts)
            self._definitions.add(runs)
        self._statements = AnalyzedRuns(
            store, runs, self._dialect, self._options, self._read_objects, earlier
        )
        lists: list[Row] = []
        pairs: list[Row] = []
        for key, found in self._statements.tables().items():
            lists.append((key, ",".join(sorted(found.reads)), ",".join(sorted(found.writes))))
            pairs += [(key, *edge) for edge in found.edges]
        store.stage("run_lists", ["key bigint", "inputs varchar", "outputs varchar"], lists)
        store.stage("run_pairs", ["key bigint", "upstream varchar", "table_name varchar"], pairs)
        if self._sessions:
            keyed = f"(select *, {_RUN_KEY} as key from {self._runs_in(span)})"
            self._sessions.add_fetched(keyed, self._statements.written)
        # A write that was rolled back did not happen, while a read did.
        is_failed = f"(failed or (rolled_back and outputs not in ('', '{SCRATCH}')))"
        groups = f"""
            select {fingerprint("inputs", "outputs")} as list_key, {is_failed}::integer as is_failed,
                   unfinished::integer as is_unfinished, 0 as is_compaction,
                   * exclude (key, failed, unfinished, rolled_back, last_run)
            from run_groups join run_lists using (key)
        """
        started = f"make_timestamp(coalesce(last_start, {micros(FAR_FUTURE)}))"
        succeeded = f"max({started}) filter (not (failed or unfinished or rolled_back))"
        # As in table_relation.sql, an unfinished run is taken to end like the one before it.
        edges = f"""
            select {_day(by_day)} as job_day, table_name, upstream, max({started}) as last_run,
                   if(max({started}) filter (failed or rolled_back) > coalesce({succeeded}, '-infinity'),
                      {succeeded}, max({started})) as last_success
            from run_groups join run_pairs using (key) group by all
        """
        fill_totals(store, groups, Naming(), by_day=by_day, edges=edges)

    def fetch_lineage(self, span: Span | None, *, by_day: bool = False) -> list[RecordedLineage]:
        inside = f"coalesce(last_start >= {micros(span.start)}, true)" if span else "true"
        runs = defaultdict(list)
        for key, *totals in self._store.db.execute(f"""
            select key, {_day(by_day)}, sum(cost), make_timestamp(max(last_start))
            from run_groups where {inside} group by all having not bool_and(failed) order by all
        """).fetchall():
            runs[key].append(Runs(*totals))
        assert self._statements is not None
        # `by_day` means that the result is for a history file, which never holds these statements' literals.
        options = replace(self._options, keep_literals=False) if by_day else self._options
        facts = self._statements.facts(runs, options)
        called = self._definitions.days_called(self._statements.runs, runs) if self._definitions else {}
        return [
            *(RecordedLineage(str(key), facts[key], runs[key]) for key in facts),
            *(RecordedLineage(str(key), Facts(), days) for key, days in called.items()),
            *self._damaged_lines(span),
        ]

    def run_ids(self) -> str | None:
        return f"select {_SECOND} as second, {_CHECKSUM} as checksum, calls as jobs from {self._counted}"

    def leave_out(self, run_ids: str) -> None:
        same = f"second = {_SECOND} and checksum = ({_CHECKSUM})"
        self._counted, self._activity = f"(from {self._runs} anti join {run_ids} on {same})", None

    def continue_from(self, earlier: Mapping[str, str], kept: Sequence[Span]) -> None:
        self._continue_definitions(earlier["definitions"])
        self._sessions = OpenSessions(self._store, self._runs, earlier["sessions"])
        if self._sessions.earlier_count:
            self._setups = self._find_setups(self._sessions.all_runs)

    def _continue_definitions(self, stored: str) -> None:
        names = ", ".join(column.split()[0] for column in CARRIED_OVER["definitions"])
        rows = self._store.db.execute(f"select {names} from {stored}").fetchall()
        self._definitions = Definitions(map(Definition._make, rows))

    def fetch_corrections(self) -> None:
        if self._sessions and (groups := self._sessions.moved_costs(self._setups)):
            fill_totals(self._store, groups, Naming(), by_day=True)

    def carried_over(self) -> Mapping[str, list[Row]]:
        return {
            "sessions": self._sessions.rows if self._sessions else [],
            "definitions": [*self._definitions.rows()] if self._definitions else [],
        }

    def close(self) -> None:
        self._store.db.execute(f"drop view if exists {self._runs}")
        for table in ("setups", "setups_open", "earlier"):
            self._store.db.execute(f"drop table if exists {self._runs}_{table}")

    def _damaged_lines(self, span: Span | None) -> list[RecordedLineage]:
        found = []
        for file in (file for file in self._files if file.damage.count):
            count, location = file.damage.count, public_path(file.path)
            listed = f" The first {MAX_LISTED_GAPS:,} are gaps." if count > MAX_LISTED_GAPS else ""
            note = f"Lines of {file.path.name} that could not be read: {count:,}.{listed}"
            self._store.note_once(note)
            gaps = [GapRow(0, line, reason) for line, reason in file.damage.listed]
            facts = Facts(statements=[StatementRow(0, 0, location, 1)], gaps=gaps)
            # Damaged lines have no known time, so they are assigned to every day that is fetched.
            starts = [span.start + DAY * day for day in range(ceil(span.days))] if span else []
            runs = [Runs(start.date(), None, start) for start in starts] or [Runs(None, None, None)]
            found.append(RecordedLineage(f"{location} from {file.oldest}", facts, runs))
        return found

    def _runs_in(self, span: Span | None) -> str:
        """Return a FROM clause for the span's runs that count, each with its setup."""
        inside = (
            f"start_time >= '{span.start}' and start_time < '{span.end}'" if span and self.origin else "true"
        )
        return f"(from {self._counted} left join {self._runs}_setups using (file, line) where {inside})"

    def _group_runs(self, span: Span | None, period_offset: timedelta) -> None:
        """Create the table `run_groups`, with the runs' totals for each key, slot and success or failure.

        Runs share a key if they have the same fingerprint, database, schema and listed objects, and the same
        statements fill and read the temporary tables that they use. A row with no calls is no job: it is a
        cost, such as idle time, or without a cost only part of a session.
        """
        self._store.db.execute(f"""
            create or replace temp table run_groups as
            with timed_runs as (
                select *, epoch_us(start_time) as started
                from {self._runs_in(span)} where (calls > 0 or cost is not null)
            )
            select {_RUN_KEY} as key, failed, unfinished, rolled_back, slot, sum(calls)::double as jobs,
                   sum(coalesce(unpriced, if(cost is null, calls, 0)))::double as unpriced,
                   sum(cost) as cost, min(started) filter (calls > 0) as first_start,
                   max(coalesce(epoch_us(last_start), started)) filter (calls > 0) as last_start,
                   max((file::bigint << {_LINE_BITS}) + line) as last_run
            from ({duckdb_step("run_slots", Naming(), period_offset=micros(period_offset))})
            group by fingerprint, database_name, schema_name, setup_key, objects_key,
                     failed, unfinished, rolled_back, slot
        """)

    def _chosen_runs(self) -> list[ChosenRun]:
        """Return one run of each group in `run_groups`: the last that succeeded, or else the last."""
        rows = self._store.db.execute(f"""
            select file, label, line, setup, if({self._options.with_users}, user_name, null), key,
                   statement_key, fingerprint, failed, database_name, schema_name, sql_text, is_cut, objects,
                   if(rolled_back, null, start_time)
            from {self._runs} left join {self._runs}_setups using (file, line) join (
                select key, arg_max(last_run, (not failed, not rolled_back, last_run)) as chosen
                from run_groups group by key
            ) on file = chosen >> {_LINE_BITS} and line = chosen % (1::bigint << {_LINE_BITS})
            order by file, line
        """).fetchall()
        locations = [public_path(file.path) for file in self._files]
        return [
            ChosenRun(
                f"{locations[file]}, {label}" if label else locations[file],
                1 if label else line,
                self._setups[setup or 0],
                *rest,
            )
            for file, label, line, setup, *rest in rows
        ]


def _day(by_day: bool) -> str:
    return "make_timestamp(slot)::date" if by_day else "null::date"
