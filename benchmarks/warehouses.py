"""Read generated exports of Snowflake, BigQuery and Redshift. Check the figures, show time and memory."""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.warehouse_exports import write_bigquery, write_redshift
from benchmarks.warehouse_history import DAYS, END, SNOWFLAKE_COLUMNS, Expected, write_snowflake

MOST_MEGABYTES = 1000
WAREHOUSES = ("snowflake", "bigquery", "redshift")
# The least that any reader must do: look at every cell once.
_SCAN = """
import duckdb, sys
for file in sys.argv[1:]:
    duckdb.sql(f"select max(hash(columns(*))) from {file!r}").fetchall()
"""
# Runs in a fresh process, and counts the rows that the warehouse returns.
_LOAD = f"""
import json, sys
from lineage_report import load
from lineage_report.sources.snowflake.connection import Account
sizes, run = [], Account.run
def counted(account, sql):
    answer = run(account, sql)
    sizes.append(len(answer[1]))
    return answer
Account.run = counted
found = load(*sys.argv[1:], days={DAYS}, until="{END}")
costs = dict(zip(found.tables.table_name, found.tables.dml_cru.fillna(0) * {DAYS}))
edges = list(zip(found.relations.upstream, found.relations.table_name))
json.dump([sum(sizes), found.about, costs, edges], sys.stdout)
"""


def measure(name: str, sources: list[str], expected: Expected, environment: dict[str, str]) -> None:
    """`environment` is that of a live warehouse, and is empty for exports."""
    start = time.perf_counter()
    command = [sys.executable, "-c", _LOAD, *sources]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment)
    assert process.stdout
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{name} failed")
    seconds = time.perf_counter() - start
    rows, about, costs, edges = json.loads(output)
    beside = (
        f"{rows:,} rows downloaded" if environment else f"{seconds / _scan(sources):.1f} times a bare scan"
    )
    megabytes = usage.ru_maxrss / 1000
    print(
        f"{name}: {expected.jobs:,} jobs, {seconds:.1f} s, {beside}, "
        f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, peak {megabytes:,.0f} MB",
        flush=True,
    )
    checks = {
        "the number of jobs": about["jobs"]["total"] == expected.jobs,
        "the total": math.isclose(about["cost"]["total"] * DAYS, expected.billed, rel_tol=1e-5),
        "the tables' costs": all(
            math.isclose(costs[table], credits, rel_tol=1e-5)
            for table, credits in expected.credits.items()
            if table
        ),
        "the edges": expected.edges <= set(map(tuple, edges)),
        "the memory": megabytes < MOST_MEGABYTES,
    }
    if wrong := [what for what, is_right in checks.items() if not is_right]:
        raise SystemExit(f"{name} is wrong in {', '.join(wrong)}")


def _scan(files: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", _SCAN, *files], check=True)
    return time.perf_counter() - start


def _snowflake(folder: Path, jobs: int, seed: int, *, live: bool) -> None:
    expected = write_snowflake(folder, jobs, seed=seed, tables=300)
    files = {view: folder / f"{view}.csv" for view in SNOWFLAKE_COLUMNS}
    measure("Snowflake, exports", list(map(str, files.values())), expected, {})
    if live:
        from tests.standins.snowflake_server import running_snowflake

        with running_snowflake(folder) as server:
            for view, path in files.items():
                server.fill(view, path)
            measure("Snowflake, live", [server.url], expected, server.environment)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", type=int, nargs="*", default=[50_000, 500_000])
    parser.add_argument("--only", choices=WAREHOUSES, nargs="+", default=WAREHOUSES, help="default: all")
    parser.add_argument("--live", action="store_true", help="also read Snowflake through its emulator")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a fresh one")
    options = parser.parse_args()
    print(f"Seed {options.seed}")
    for warehouse, jobs in product(options.only, options.jobs):
        with TemporaryDirectory() as name:
            folder = Path(name)
            if warehouse == "snowflake":
                _snowflake(folder, jobs, options.seed, live=options.live)
            elif warehouse == "bigquery":
                path = folder / "jobs.jsonl"
                measure("BigQuery, export", [str(path)], write_bigquery(path, jobs, options.seed), {})
            else:
                path = folder / "history.csv"
                measure("Redshift, export", [str(path)], write_redshift(path, jobs, options.seed), {})


if __name__ == "__main__":
    main()
