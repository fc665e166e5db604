"""The steps that the build benchmark times from inside, each in a process of its own.

`python -m benchmarks.steps STEP FILE DAYS` prints the step's seconds and what it found, as JSON.
"""

import json
import sys
import time
from pathlib import Path

import duckdb

from lineage_report import load

Findings = dict[str, float]


def open_history(path: str) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect()
    database.execute("SET enable_progress_bar = false")
    read = database.read_parquet if path.endswith(".parquet") else database.read_csv
    read(path).create_view("history")
    return database


def scan(path: str, _days: int) -> Findings:
    """Decode each column that the two queries use, and do nothing else."""
    columns = "cru, start_time, status, job_type, input_objects, output_objects"
    query = f"SELECT count(*), count(COLUMNS(*)) FROM (SELECT {columns} FROM history)"
    return {"jobs": open_history(path).execute(query).fetchall()[0][0]}


def direct(path: str, days: int) -> Findings:
    database = open_history(path)
    database.execute(f"SET VARIABLE days = {days}")
    database.execute(Path(__file__).with_name("direct.sql").read_text("utf-8"))
    [(edges, dml_cru, query_cru)] = database.execute(
        "SELECT (SELECT count(*) FROM table_relation), sum(dml_cru), sum(query_cru) FROM table_cost"
    ).fetchall()
    return {"edges": edges, "dml_cru": dml_cru, "query_cru": query_cru}


def python_load(path: str, days: int) -> Findings:
    lineage = load(path, days=days)
    tables = lineage.tables
    return {
        "edges": len(lineage.relations),
        "dml_cru": float(tables["dml_cru"].sum()),
        "query_cru": float(tables["query_cru"].sum()),
    }


if __name__ == "__main__":
    step, path, days = sys.argv[1:]
    started = time.perf_counter()
    findings = {"scan": scan, "direct": direct, "load": python_load}[step](path, int(days))
    print(json.dumps({"seconds": time.perf_counter() - started, **findings}))
