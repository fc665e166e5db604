"""Analyzes one run of each distinct statement, and decides which tables its runs are charged to."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from datetime import datetime
from typing import NamedTuple

from lineage_report.jobs.statements import as_unreadable
from lineage_report.options import Options
from lineage_report.resolve.cut_statements import CUT_REASON, objects_before_cut
from lineage_report.resolve.listed_objects import ListedObjects, TablesOfRun, every_edge
from lineage_report.resolve.logged_statements import LoggedStatements
from lineage_report.resolve.scripts import SessionScript
from lineage_report.resolve.sessions import Setup
from lineage_report.store import Facts, Store

ReadObjects = Callable[[str], ListedObjects]

# The output of a statement that fills a temporary table which feeds no other table. It makes the statement
# count as a write, and the queries treat the name as a scratch table.
SCRATCH = "__delta__"
_CREATES = re.compile(r"\s*create\s", re.IGNORECASE)


class ChosenRun(NamedTuple):
    """The run that stands for all runs with its `key`."""

    location: str
    line: int
    setup: Setup
    user: str | None
    key: int
    # Like `key`, but the same whatever the setup is.
    statement_key: int
    fingerprint: str | None
    failed: bool
    database: str | None
    schema: str | None
    sql: str | None
    is_cut: bool | None
    objects: str | None
    # None if the run has no time, or was rolled back.
    start_time: datetime | None = None


class AnalyzedRuns:
    def __init__(
        self,
        store: Store,
        runs: list[ChosenRun],
        dialect: str | None,
        options: Options,
        read_objects: ReadObjects | None,
        earlier: Sequence[ChosenRun] = (),
    ) -> None:
        """`earlier` has the runs of earlier logs that define what `runs` use. They add no facts."""
        # The tables that each statement writes, by its `statement_key`. `tables` fills it.
        self.written: dict[int, set[str]] = defaultdict(set)
        self.runs, self._dialect = runs, dialect
        listed = {run.key: read_objects(run.objects) for run in runs if run.objects and read_objects}
        self._listed = {key: each for key, each in listed.items() if each != ListedObjects()}
        # A failed or cached run lists nothing, so its short names are completed from other runs of its SQL.
        self._names_in_sql: dict[object, set[str]] = defaultdict(set)
        for run in (run for run in runs if run.key in self._listed):
            self._names_in_sql[run.fingerprint, run.database, run.schema] |= listed[run.key].names_in_sql
        scripts = {run.key: self._script(run) for run in (*earlier, *runs) if self._is_analyzed(run)}
        for run in (run for run in runs if run.is_cut and run.sql and run.key in scripts):
            own = self._listed.get(run.key) or objects_before_cut(
                run.sql or "", dialect or "", run.database, run.schema
            )
            self._listed[run.key] = own._replace(gap=CUT_REASON)
        self._listed = {key: each for key, each in self._listed.items() if key in scripts}
        self._statements = LoggedStatements(store, scripts, self._listed, dialect, options)

    def tables(self) -> dict[int, TablesOfRun]:
        """Return the tables that each key's runs read and are charged to, and the edges between them."""
        tables = {run.key: self._statements.tables_of(run.key) for run in self.runs}
        # A statement that always failed may have mistyped names, so only its known tables are kept.
        succeeded = (tables[run.key] for run in self.runs if not run.failed)
        known = self._statements.known_tables().union(
            *(found.reads.union(found.writes, *found.edges) for found in succeeded)
        )
        for run in self.runs:
            self.written[run.statement_key] |= tables[run.key].writes & known
        charged = {}
        for run in self.runs:
            found = tables[run.key]
            reads, writes = found.reads & known, found.writes & known
            edges = {edge for edge in found.edges if edge[0] != edge[1] and known.issuperset(edge)}
            if run.setup.fills_temporary_table and not writes:
                # Filling a temporary table is part of building the tables that it goes on to feed.
                writes = set().union(*(self.written[reader] for reader in run.setup.readers))
                if run.key in self._listed:
                    edges |= every_edge(reads - writes, writes)
            if not writes and (found.writes or run.setup.fills_temporary_table):
                writes = {SCRATCH}
            charged[run.key] = TablesOfRun(reads, writes, edges)
        return charged

    def facts(self, keys: Container[int], options: Options) -> dict[int, Facts]:
        return self._statements.facts(keys, options)

    def _is_analyzed(self, run: ChosenRun) -> bool:
        if run.sql is None:
            return run.key in self._listed
        # A CREATE that failed is skipped, so that its columns do not enter the catalog.
        return not (run.failed and _CREATES.match(run.sql))

    def _script(self, run: ChosenRun) -> SessionScript:
        schema, setup, sql = run.schema, run.setup.sql, run.sql or ""
        if schema and "," in schema and self._dialect in ("postgres", "redshift"):
            schema, setup = None, f"SET search_path TO {schema};\n{setup}"
        own = self._listed.get(run.key)
        names = (
            own.names_in_sql if own else self._names_in_sql.get((run.fingerprint, run.database, run.schema))
        )
        return SessionScript(
            -1,
            as_unreadable(sql) if run.is_cut else sql,
            run.location,
            run.line,
            self._dialect,
            run.database,
            schema,
            observed=True,
            user=run.user,
            setup=setup,
            objects=tuple(sorted(names or ())),
        )
