"""Turns the runs that have not ended into rows for a history file, and gives those back to later events."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import cache, partial
from typing import NamedTuple

from lineage_report.sources.openlineage.datasets import Influence, Stated
from lineage_report.sources.openlineage.names import Table
from lineage_report.sources.openlineage.runs import MergedEvents, Work
from lineage_report.sql.redact import shown_sql


class OpenRunRow(NamedTuple):
    """One thing that a run's events have stated. The fields are those of `open_runs` in jobs/feed.py."""

    last_event: datetime
    run_id: str
    # "input", "output", "target", "edge", "rename", "column" or "sql".
    role: str
    system: str = ""
    table_name: str = ""
    upstream_system: str = ""
    upstream: str = ""
    column_name: str = ""
    upstream_column: str = ""
    kind: str = ""
    expression: str = ""
    job_text: str | None = None
    dialect: str | None = None
    # All the run's tables, whose names stay in the SQL even if they are written as strings.
    inputs: str | None = None


def open_run_rows(events: MergedEvents) -> Iterator[OpenRunRow]:
    redacted = cache(partial(shown_sql, keep_literals=False))

    def named(*tables: Table) -> list[str]:
        return [part for table in tables for part in events.symlinks.get(table, table)]

    for run_id, run in events.runs.items():
        if run.end or run.is_static:
            continue
        work = run.work
        tables = [
            events.symlinks.get(table, table) for table in (*sorted(work.outputs), *sorted(work.inputs))
        ]
        system = next((table.system for table in tables if table.system and not table.is_topic), "")
        dialect = work.dialect_in(system)
        listed = {"input": work.inputs, "output": work.outputs, "target": work.stated.targets}
        pairs = {"edge": work.stated.edges, "rename": work.renames}
        rows = [(role, *named(table)) for role, found in listed.items() for table in found]
        rows += [(role, *named(*pair)) for role, found in pairs.items() for pair in found]
        rows += [
            (
                "column",
                *named(table, upstream),
                column,
                upstream_column,
                kind,
                redacted(formula, dialect) or "",
            )
            for table, column, upstream, upstream_column, kind, formula in work.influences
        ]
        yield from (OpenRunRow(run.time, str(run_id), *row) for row in rows)
        if work.sql:
            names = ",".join(table.name for table in tables)
            yield OpenRunRow(run.time, str(run_id), "sql", job_text=work.sql, dialect=dialect, inputs=names)


def continue_runs(events: MergedEvents, stored: list[OpenRunRow]) -> None:
    """Add to each run what its events of earlier nights stated. `stored` has the oldest rows first."""
    by_run: dict[str, dict[str, list[OpenRunRow]]] = defaultdict(lambda: defaultdict(list))
    for row in stored:
        by_run[row.run_id][row.role].append(row)
    for run_id in by_run.keys() & events.runs.keys():
        run = events.runs[run_id]
        run.work = _work(by_run[str(run_id)], run.work).followed_by(run.work)


def _work(rows: dict[str, list[OpenRunRow]], later: Work) -> Work:
    def pair(row: OpenRunRow) -> tuple[Table, Table]:
        return Table(row.system, row.table_name), Table(row.upstream_system, row.upstream)

    def tables(role: str) -> frozenset[Table]:
        return frozenset(pair(row)[0] for row in rows[role])

    # A stored expression has lost its literals, so it would differ from the same one in a later event.
    restated = {each[:-1] for each in later.influences}
    influences = (
        Influence(pair(row)[0], row.column_name, pair(row)[1], row.upstream_column, row.kind, row.expression)
        for row in rows["column"]
    )
    sql = rows["sql"][-1] if rows["sql"] else None
    return Work(
        later.job,
        tables("input"),
        tables("output"),
        frozenset(each for each in influences if each[:-1] not in restated),
        (sql and sql.job_text) or "",
        (sql and sql.dialect) or "",
        Stated(tables("target"), frozenset(map(pair, rows["edge"]))),
        frozenset(map(pair, rows["rename"])),
    )
