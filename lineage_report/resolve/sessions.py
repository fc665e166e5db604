"""For each logged statement that uses temporary tables, finds the SQL in its session that made them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from lineage_report.resolve.temporary_tables import MAKES, WORD, Step, TemporaryTables, as_setup, effects
from lineage_report.sqltext import literal
from lineage_report.store import Row, Store

_SESSION = attrgetter("session")


class _Run(NamedTuple):
    session: str | None
    file: int
    line: int
    fingerprint: str
    failed: bool
    # Its place in the session. It is set only for grouped runs, where several rows stand for one step.
    step: int | None
    statement_key: int
    sql: str


class Setup(NamedTuple):
    """How a run is tied to the temporary tables of its session."""

    # The earlier SQL that made the temporary tables that it uses.
    sql: str = ""
    fills_temporary_table: bool = False
    # The `statement_key` of each later statement that uses what it filled.
    readers: frozenset[int] = frozenset()


def find_setups(store: Store, runs: str, into: str, *, order: str | None) -> list[Setup]:
    """Find the setup of each run, and return the distinct setups. Number 0 is the empty setup.

    For each run with another setup, the table `into` gets the run's file and line, the setup's number, and a
    key that is the same in every log. `order` is SQL that sorts a session's runs, or None if their order is
    not recorded. The table `{into}_open` gets the runs that filled the temporary tables which were never
    dropped.
    """
    setups = [Setup()]
    numbers: dict[object, int] = {((), False, frozenset()): 0}
    keys = [""]
    rows: list[Row] = []
    still_open: list[Row] = []
    for _, found in groupby(_runs_near_temporary_tables(store, runs, order or "file, line"), _SESSION):
        near = list(found)
        near = near if order else _in_likely_order(near)
        followed, left_open = _follow_session(near)
        still_open += left_open
        for run, (steps, writes, readers) in zip(near, followed, strict=True):
            fingerprints = tuple(step.fingerprint for step in steps)
            number = numbers.setdefault((fingerprints, writes, readers), len(setups))
            if number == len(setups):
                setups.append(Setup(as_setup(steps), writes, readers))
                keys.append(" ".join(map(str, [writes, *fingerprints, *sorted(readers)])))
            if number:
                rows.append((run.file, run.line, number, keys[number]))
    store.stage(f"{into}_open", ["file integer", "line bigint"], still_open)
    store.stage(into, ["file integer", "line bigint", "setup integer", "setup_key varchar"], rows)
    return setups


def _follow_session(runs: list[_Run]) -> tuple[list[tuple[list[Step], bool, frozenset[int]]], list[Row]]:
    """Return each run's earlier steps, whether it fills a temporary table, and its readers.

    Also returns the file and line of the runs that filled the tables which were never dropped.
    """
    tables, succeeded = TemporaryTables(), []
    followed: list[tuple[list[Step], bool]] = []
    readers: dict[str, set[int]] = defaultdict(set)
    for earlier, run in zip([None, *runs], runs, strict=False):
        if earlier and run.step is not None and run.step == earlier.step:
            followed.append(followed[-1])
            continue
        steps, writes = tables.follow(run.sql, run.fingerprint, failed=run.failed)
        followed.append((steps, writes))
        if not run.failed:
            succeeded.append((run.file, run.line))
        for step in steps:
            readers[step.fingerprint].add(run.statement_key)
    return (
        [(*each, frozenset(readers[run.fingerprint])) for run, each in zip(runs, followed, strict=True)],
        [succeeded[step.order - 1] for step in tables.open_steps()],
    )


def _runs_near_temporary_tables(store: Store, runs: str, order: str) -> Iterator[_Run]:
    """Yield the runs whose SQL names a temporary table of their session, sorted by session and `order`."""
    store.db.execute(f"""
        create or replace temp table near_statements as
        with statements_found as materialized (
            select fingerprint, min(sql_text) as sql_text, lower(min(sql_text)) as lowered,
                   regexp_extract_all(lowered, {literal(MAKES)}, 1) as makes
            from {runs} group by fingerprint
        ), words as (
            select fingerprint, unnest(regexp_extract_all(lowered, {literal(WORD)})) as word
            from statements_found
        )
        select fingerprint, sql_text, makes, names from statements_found join (
            select fingerprint, list(distinct word) as names from words
            where word in (select unnest(makes) from statements_found) group by fingerprint
        ) using (fingerprint)
    """)
    texts = dict(store.db.execute("select fingerprint, sql_text from near_statements").fetchall())
    result = store.db.execute(f"""
        with near as (select * exclude (sql_text) from {runs} join near_statements using (fingerprint)),
        made as (
            select session, list(distinct name) as names
            from (select session, unnest(makes) as name from near) group by session
        )
        select near.session, file, line, fingerprint, failed, step, statement_key
        from near join made on near.session is not distinct from made.session
        where list_has_any(near.names, made.names)
        order by near.session, {order}
    """)
    while rows := result.fetchmany(2048):
        yield from (_Run._make((*row, texts[row[3]])) for row in rows)
    store.db.execute("drop table near_statements")


def _in_likely_order(runs: list[_Run]) -> list[_Run]:
    """Sort runs that have no times, as in pg_stat_statements: create, then fill, then read, then drop."""
    made = {name for run in runs for name in effects(run.sql).made}

    def stage(run: _Run) -> tuple[bool, bool, bool]:
        does = effects(run.sql)
        return run.sql.lower().lstrip().startswith("drop"), not does.made, does.changed.isdisjoint(made)

    return sorted(runs, key=stage)
