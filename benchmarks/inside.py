"""The steps of `python -m benchmarks` that are timed from inside a process: Python calls and the page.

`python -m benchmarks.inside STEP ARGUMENT...` prints the seconds of each part as JSON, any baseline first.
"""

import gc
import json
import random
import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from timeit import default_timer

Seconds = dict[str, float]


def timed(calls: dict[str, Callable[[], object]]) -> Seconds:
    seconds = {}
    for name, call in calls.items():
        # No call pays for the garbage of the one before it.
        gc.collect()
        started = default_timer()
        call()
        seconds[name] = default_timer() - started
    return seconds


def python(history: str, report: str) -> Seconds:
    from lineage_report import load

    started = default_timer()
    lineage = load(history, days=7)
    hub = lineage.relations.upstream.mode()[0]
    return {"load": default_timer() - started} | timed(
        {
            "tables": lambda: lineage.tables,
            "impact": lambda: lineage.impact(hub),
            "costs": lambda: lineage.costs(by="saving"),
            "to_html": lineage.to_html,
            "export": lambda: lineage.export(Path(report).with_name("python-export")),
            "compare": lambda: lineage.compare(report),
        }
    )


def questions(folder: str, old: str, config: str, column: str) -> Seconds:
    """Time the questions about the SQL files in `folder`, which differ from those in `old`."""
    from lineage_report import load

    earlier = load(old, config=config)
    # The first data frame imports pandas.
    assert not earlier.relations.empty
    started = default_timer()
    lineage = load(folder, config=config)
    return {"load": default_timer() - started} | timed(
        {
            "compare: columns": lambda: lineage.compare(earlier),
            "tag_impact": lambda: lineage.tag_impact("pii"),
            "impact: upstream": lambda: lineage.impact(column, upstream=True),
            "explain": lambda: lineage.explain(column),
        }
    )


def owners_and_health(history: str, config: str) -> Seconds:
    from lineage_report import load

    started = default_timer()
    lineage = load(history, days=7, config=config)
    assert lineage.tables.owner.notna().all()
    return {"load": default_timer() - started} | timed(
        {"health": lineage.health, "costs by owner": lambda: lineage.costs(group_by="owner")}
    )


def sql(script: str, tables: str, seed: str) -> Seconds:
    """Write a script with one statement for each table of a warehouse, and time it."""
    import sqlglot

    from benchmarks.history import statement, table_jobs
    from benchmarks.shapes import warehouse
    from lineage_report import analyze_sql

    rng = random.Random(int(seed))
    jobs = table_jobs(warehouse(int(tables), rng), rng, second_outputs=False)
    text = "".join(f"{statement(job)}9;\n" for job in jobs)
    Path(script).write_text(text, encoding="utf-8")
    analyze_sql("insert into b select id from a", "spark")
    return timed(
        {
            "parsing alone": lambda: sqlglot.parse(text, "spark"),
            "analyze_sql": lambda: analyze_sql(text, "spark"),
        }
    )


def repository(folder: str, tables: str) -> Seconds:
    from lineage_report import load

    started = default_timer()
    lineage = load(folder)
    seconds = default_timer() - started
    if lineage.edge_count < int(tables):
        sys.exit(f"{folder} gave only {lineage.edge_count} edges, so its time would mean nothing.")
    return {"load": seconds}


def lines(log: str) -> Seconds:
    with Path(log).open(encoding="utf-8") as file:
        return timed({"lines": lambda: sum(len(line.split(" ", 5)) for line in file)})


def catalog(file: str) -> Seconds:
    query = "select * from sqlite_master as tables, pragma_table_info(tables.name)"
    with closing(sqlite3.connect(file)) as database:
        return timed({"catalog": lambda: database.execute(query).fetchall()})


def page(report: str, hub: str, sql_report: str) -> Seconds:
    from benchmarks.page_features import time_features

    times = time_features(Path(report), hub, Path(sql_report))
    return {name: milliseconds / 1000 for name, milliseconds in times.items()}


STEPS: dict[str, Callable[..., Seconds]] = {
    "python": python,
    "questions": questions,
    "owners-and-health": owners_and_health,
    "sql": sql,
    "repository": repository,
    "lines": lines,
    "catalog": catalog,
    "page": page,
}

if __name__ == "__main__":
    print(json.dumps(STEPS[sys.argv[1]](*sys.argv[2:])))
