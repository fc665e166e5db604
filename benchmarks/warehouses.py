"""Read a generated Snowflake history, live and as exports. Check the figures, and show time and memory."""

import argparse
import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.warehouse_history import DAYS, END, SNOWFLAKE_COLUMNS, Expected, write_snowflake

MOST_MEGABYTES = 1000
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
    start = time.perf_counter()
    command = [sys.executable, "-c", _LOAD, *sources]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment)
    assert process.stdout
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{name} failed")
    rows, about, costs, edges = json.loads(output)
    megabytes = usage.ru_maxrss / 1000
    print(
        f"{name}: {expected.jobs:,} jobs, {rows:,} rows downloaded, {time.perf_counter() - start:.1f} s, "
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


def main() -> None:
    from tests.standins.snowflake_server import running_snowflake

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", type=int, nargs="?", default=1_000_000)
    jobs = parser.parse_args().jobs
    with TemporaryDirectory() as name:
        folder = Path(name)
        expected = write_snowflake(folder, jobs, tables=300)
        files = {view: folder / f"{view}.csv" for view in SNOWFLAKE_COLUMNS}
        measure("Snowflake, exports", list(map(str, files.values())), expected, {})
        with running_snowflake(folder) as server:
            for view, path in files.items():
                server.fill(view, path)
            measure("Snowflake, live", [server.url], expected, server.environment)


if __name__ == "__main__":
    main()
