"""Adds the details of a feed's edges to the store: its jobs' SQL, or the lineage that it recorded."""

import re
from collections.abc import Callable
from dataclasses import replace

from lineage_report.jobs.feed import RecordedLineage
from lineage_report.jobs.queries import NAMING_STEPS, duckdb_step
from lineage_report.options import Options
from lineage_report.store import Facts, ListedJob, PendingScript, Store


def add_job_sql(store: Store, source: int, dialect: str, options: Options) -> None:
    """Queue each statement in `job_statements` for analysis, with the tables that its job lists."""
    steps = {"job_groups": "statement_lists", **{step: step for step in NAMING_STEPS}}
    named = ", ".join(
        f"{name} as materialized ({duckdb_step(step, options.naming)})" for name, step in steps.items()
    )
    rows = store.db.execute(f"""
        with {named}, listed as (
            select list_key, coalesce(list(table_name) filter (side = 'input'), []) as read,
                   list(table_name) filter (side = 'output') as written
            from job_tables where table_name is not null group by list_key
        )
        select job_text, job_label, job_user, cost, read, written
        from job_groups join listed using (list_key)
        where written is not null order by list_sort(written), job_text, list_sort(read), job_label
    """).fetchall()
    origin = store.sources[source].label
    store.scripts += [
        PendingScript(
            source,
            text,
            f"{origin}, {label}" if label else origin,
            dialect=dialect,
            cost=cost,
            user=user or None,
            job=ListedJob(tuple(sorted(read)), tuple(sorted(written))),
        )
        for text, label, user, cost, read, written in rows
    ]
    store.db.execute("delete from job_statements")


def as_unreadable(text: str) -> str:
    """Return the text without its last, partial word, and with an ending that cannot be parsed.

    Half a statement can be valid SQL, and the SQL engine would then take its names and columns for whole.
    """
    last_word = re.match(r"\S*", text[::-1])
    return text[: len(text) - (last_word.end() if last_word else 0)] + "\n("


def add_recorded_lineage(
    store: Store, pieces: list[RecordedLineage], source_of: Callable[[str | None], int]
) -> None:
    """Add the lineage that a source stated itself to the store, with the cost of its runs.

    `source_of` takes the system that a piece's tables are in, and returns the number of its source.
    """
    merged = Facts()
    # A table's columns may change over time, so they are taken from the latest lineage that lists them.
    latest = {
        (piece.system, row.system, row.table_name): piece.key
        for piece in sorted(pieces, key=lambda piece: piece.last_start)
        for row in piece.facts.table_columns
    }
    for piece in pieces:
        source, first = source_of(piece.system), len(merged.statements)
        costs = [each.cost for each in piece.runs if each.cost is not None]
        facts = replace(
            piece.facts,
            # A statement that defines a routine does not run it.
            statements=[
                row._replace(cost=sum(costs)) if costs and not row.routine else row
                for row in piece.facts.statements
            ],
            table_columns=[
                row
                for row in piece.facts.table_columns
                if latest[piece.system, row.system, row.table_name] == piece.key
            ],
        )
        for table, rows in vars(facts).items():
            if rows and "source" in rows[0]._fields:
                rows = [row._replace(source=source) for row in rows]
            if rows and "statement" in rows[0]._fields:
                rows = [row._replace(statement=first + row.statement) for row in rows]
            getattr(merged, table).extend(rows)
        if piece.script:
            store.scripts.append(replace(piece.script, source=source))
    if pieces:
        store.add_facts(merged)
