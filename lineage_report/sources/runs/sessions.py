"""Finds, for the runs that use temporary tables, the earlier SQL of their sessions."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from lineage_report.sources.runs.temporary import MAKES, WORD, TemporaryTables, as_setup, changed_tables
from lineage_report.store import Row, Store


def find_setups(store: Store, runs: str, into: str, *, order: str | None) -> list[tuple[str, bool]]:
    """Each distinct setup, and whether its statement writes a temporary table. The first is the empty one.

    The table `into` gets the file, line and setup's number of each run that has another.
    `order` is SQL that sorts a session's runs, if they can be sorted.
    """
    setups = [("", False)]
    numbers: dict[object, int] = {((), False): 0}
    rows: list[Row] = []
    for _, session in groupby(_runs_near_temporary_tables(store, runs, order or "file, line"), itemgetter(0)):
        tables = TemporaryTables()
        for _, file, line, shape, sql, failed, _ in session if order else sorted(session, key=_likely_order):
            steps, writes = tables.follow(sql, shape, failed=failed)
            number = numbers.setdefault((tuple(step.shape for step in steps), writes), len(setups))
            if number == len(setups):
                setups.append((as_setup(steps), writes))
            rows.append((file, line, number))
    store.stage(into, ["file integer", "line bigint", "setup integer"], rows)
    return setups


def _runs_near_temporary_tables(store: Store, runs: str, order: str) -> Iterator[tuple[Any, ...]]:
    result = store.db.execute(
        f"""
        with made as (
            select session, list(distinct name) as names
            from (select session, unnest(regexp_extract_all(lower(sql_text), $makes, 1)) as name from {runs})
            group by session
        )
        select runs.session, file, line, shape, sql_text, failed, names
        from {runs} as runs join made on runs.session is not distinct from made.session
        where list_has_any(regexp_extract_all(lower(sql_text), $word), names)
        order by runs.session, {order}
        """,
        {"makes": MAKES, "word": WORD},
    )
    while rows := result.fetchmany(2048):
        yield from rows


def _likely_order(run: tuple[Any, ...]) -> tuple[bool, bool, bool]:
    """For totals that keep no order: a table is made, then filled, then read, then dropped."""
    sql, names = run[4].lower().lstrip(), run[6]
    return sql.startswith("drop"), not re.search(MAKES, sql), changed_tables(sql).isdisjoint(names)
