"""Follows the temporary tables of database sessions from one night's log into the next night's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from lineage_report.jobs.feed import CARRIED_OVER
from lineage_report.jobs.queries import duckdb_step
from lineage_report.options import Naming
from lineage_report.resolve.sessions import Setup
from lineage_report.sources.runs.analysis import SCRATCH
from lineage_report.sqltext import fingerprint
from lineage_report.store import Row, Store

_COLUMNS = CARRIED_OVER["sessions"]
_NAMES = ", ".join(column.split()[0] for column in _COLUMNS)


class OpenSessions:
    """The runs that filled temporary tables which still existed when their log ended.

    `name` is the view of tonight's runs, and `stored` is a FROM clause with the rows of earlier nights.
    """

    def __init__(self, store: Store, name: str, stored: str) -> None:
        self._store, self._name, self._stored = store, name, stored
        # What to store for the next night.
        self.rows: list[Row] = []
        # The tables that each statement wrote tonight, by its `statement_key`.
        self._written: dict[int, set[str]] = defaultdict(set)
        (self.earlier_count,) = store.row(f"""
            create or replace temp table {name}_earlier as
            select -1 as file, row_number() over (order by start_time, min(position)) as line,
                   false as failed, start_time, session, fingerprint, job_text as sql_text
            from (select *, row_number() over () as position from {stored}) as stored
            semi join (select session, min(start_time) as first_run from {name} group by session) as own
                on own.session is not distinct from stored.session and start_time <= first_run
            where job_text is not null group by start_time, session, fingerprint, job_text
        """)
        # A FROM clause for tonight's runs, and the earlier ones of the same sessions.
        self.all_runs = f"(from {name} union all by name from {name}_earlier)"

    def add_fetched(self, runs: str, written: Mapping[int, set[str]]) -> None:
        """Note the open runs among those just totalled. `runs` is a FROM clause that has each one's `key`."""
        for statement, tables in written.items():
            self._written[statement] |= tables
        if self._store.row(f"select count(*) from {self._name}_setups_open")[0]:
            self.rows += self._store.db.execute(f"""
                select start_time, session, fingerprint, min(sql_text) over (partition by fingerprint),
                       cost, calls, inputs, if(rolled_back, null, outputs)
                from {runs} semi join {self._name}_setups_open using (file, line)
                left join run_lists using (key)
                where start_time > (select max(start_time) - interval 2 day from {self._name})
                order by file, line
            """).fetchall()

    def moved_costs(self, setups: Sequence[Setup]) -> str | None:
        """Charge earlier runs to the tables that their temporary tables went on to feed tonight.

        Returns a SELECT of job groups that take each such run from the tables that it was charged to, and add
        it to the new ones. Returns None if there is no such run.
        """
        found = self._store.db.execute(f"""
            select {_NAMES}, setup from {self._stored} as stored join (
                select session as its_session, start_time, fingerprint, max(setup) as setup
                from {self.all_runs} join {self._name}_setups using (file, line) group by all
            ) using (start_time, fingerprint)
            where session is not distinct from its_session and outputs is not null order by start_time
        """).fetchall()
        moves: list[Row] = []
        for *run, charged, setup in found:
            old = set(charged.split(",")) - {"", SCRATCH}
            new = old.union(*(self._written[reader] for reader in setups[setup].readers))
            if new != old:
                self.rows.append((*run, outputs := ",".join(sorted(new))))
                moves += [(*run, charged, -1), (*run, outputs, 1)]
        if not moves:
            return None
        self._store.stage("moved_runs", [*_COLUMNS, "sign integer"], moves)
        return f"""
            with timed_runs as (select *, epoch_us(start_time) as started from moved_runs)
            select {fingerprint("inputs", "outputs")} as list_key, slot, inputs, outputs, 0 as is_failed,
                   0 as is_unfinished, 0 as is_compaction,
                   sign * jobs as jobs, sign * if(cost is null, jobs, 0) as unpriced,
                   sign * cost as cost, if(sign > 0 and jobs > 0, started, null) as first_start,
                   first_start as last_start
            from ({duckdb_step("run_slots", Naming(), period_offset=0)})
        """
