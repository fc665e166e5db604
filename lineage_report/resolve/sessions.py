"""For each logged statement that uses temporary tables, finds the SQL in its session that made them."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Final, NamedTuple

from lineage_report.resolve.temporary_tables import MAKES, WORD, Step, TemporaryTables, as_setup, effects
from lineage_report.sql.garbage_collection import with_infrequent_gc
from lineage_report.sqltext import literal
from lineage_report.store import Row, Store

# A run's session, file, line, fingerprint, whether it failed, its step, and its `statement_key`. The step is
# its place in the session, and is set only for grouped runs, where several rows stand for one step.
_Run = tuple[str | None, int, int, str, bool, int | None, int]
_FINGERPRINT: Final = 3
_NO_READERS: frozenset[int] = frozenset()
_ROWS_AT_ONCE = 50_000


class Setup(NamedTuple):
    """How a run is tied to the temporary tables of its session."""

    # The earlier SQL that made the temporary tables that it uses.
    sql: str = ""
    fills_temporary_table: bool = False
    # The `statement_key` of each later statement that uses what it filled.
    readers: frozenset[int] = frozenset()


@with_infrequent_gc()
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
    # An array, as a large log has millions of these.
    numbered = array("q")
    still_open: list[Row] = []
    texts = _list_candidates(store, runs)
    for _, found in groupby(_runs_with_temporary_tables(store, runs, order or "file, line"), itemgetter(0)):
        session = list(found)
        session = session if order else _in_likely_order(session, texts)
        followed, readers, left_open = _follow_session(session, texts)
        still_open += left_open
        for (_, file, line, fingerprint, _, _, _), (steps, writes) in zip(session, followed, strict=True):
            fingerprints = tuple([step.fingerprint for step in steps]) if steps else ()
            read_by = readers.get(fingerprint, _NO_READERS)
            number = numbers.setdefault((fingerprints, writes, read_by), len(setups))
            if number == len(setups):
                setups.append(Setup(as_setup(steps), writes, read_by))
                keys.append(" ".join(map(str, [writes, *fingerprints, *sorted(read_by)])))
            if number:
                numbered.extend((file, line, number))
    store.stage(f"{into}_open", ["file integer", "line bigint"], still_open)
    _save_numbers(store, into, numbered, keys)
    return setups


def _save_numbers(store: Store, into: str, numbered: "array[int]", keys: list[str]) -> None:
    """Create the table `into`. `numbered` has each run's file, line and setup number, one after another."""
    store.stage("setup_keys", ["setup integer", "setup_key varchar"], list(enumerate(keys)))
    columns = ["file integer", "line bigint", "setup integer"]
    store.stage(into, [*columns, "setup_key varchar"], [])
    for start in range(0, len(numbered), 3 * _ROWS_AT_ONCE):
        part = numbered[start : start + 3 * _ROWS_AT_ONCE]
        store.stage("numbered_runs", columns, list(zip(part[::3], part[1::3], part[2::3], strict=True)))
        store.db.execute(f"insert into {into} by name from numbered_runs join setup_keys using (setup)")
    store.db.execute("drop table setup_keys; drop table if exists numbered_runs")


def _follow_session(
    runs: list[_Run], texts: dict[str, str]
) -> tuple[list[tuple[list[Step], bool]], dict[str, frozenset[int]], list[Row]]:
    """Return each run's earlier steps, and whether it fills a temporary table.

    Also returns the readers of each fingerprint, and the file and line of the runs that filled the tables
    which were never dropped.
    """
    tables, succeeded, last_step = TemporaryTables(), [], None
    followed: list[tuple[list[Step], bool]] = []
    readers: dict[str, set[int]] = defaultdict(set)
    for _, file, line, fingerprint, failed, step, statement_key in runs:
        if step is not None and step == last_step:
            followed.append(followed[-1])
            continue
        last_step = step
        followed.append(found := tables.follow(texts[fingerprint], fingerprint, failed=failed))
        if not failed:
            succeeded.append((file, line))
        for earlier in found[0]:
            readers[earlier.fingerprint].add(statement_key)
    return (
        followed,
        {fingerprint: frozenset(keys) for fingerprint, keys in readers.items()},
        [succeeded[each.order - 1] for each in tables.open_steps()],
    )


def _list_candidates(store: Store, runs: str) -> dict[str, str]:
    """Create `candidates`, the statements that name any temporary table. Returns each fingerprint's SQL."""
    store.db.execute(f"""
        create or replace temp table candidates as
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
    return dict(store.db.execute("select fingerprint, sql_text from candidates").fetchall())


def _runs_with_temporary_tables(store: Store, runs: str, order: str) -> Iterator[_Run]:
    """Yield the runs whose SQL names a temporary table of their session, sorted by session and `order`."""
    result = store.db.execute(f"""
        with own as (select * exclude (sql_text) from {runs} join candidates using (fingerprint)),
        made as (
            select session, list(distinct name) as names
            from (select session, unnest(makes) as name from own) group by session
        )
        select own.session, file, line, fingerprint, failed, step, statement_key
        from own join made on own.session is not distinct from made.session
        where list_has_any(own.names, made.names)
        order by own.session, {order}
    """)
    while rows := result.fetchmany(2048):
        yield from rows
    store.db.execute("drop table candidates")


def _in_likely_order(runs: list[_Run], texts: dict[str, str]) -> list[_Run]:
    """Sort runs that have no times, as in pg_stat_statements: create, then fill, then read, then drop."""
    made = {name for run in runs for name in effects(texts[run[_FINGERPRINT]]).made}

    def stage(run: _Run) -> tuple[bool, bool, bool]:
        does = effects(sql := texts[run[_FINGERPRINT]])
        return sql.lower().lstrip().startswith("drop"), not does.made, does.changed.isdisjoint(made)

    return sorted(runs, key=stage)
