"""Write a synthetic job history. The same arguments and DuckDB version give the same rows."""

import argparse
import random
from pathlib import Path
from typing import NamedTuple

import duckdb
import pandas as pd

from benchmarks.shapes import RUN_HASH, SHAPES, Graph, skewed_choice

# Rows are drawn from the recurring jobs in proportion to their weights. Every `stride`th row is
# instead the next table's job, and succeeds, so that the history has each edge of the graph.
ROWS = f"""
WITH slots AS (
  SELECT row_number() OVER (ORDER BY id) - 1 AS slot, id
  FROM (SELECT id, unnest(range(weight)) FROM recurring)
), draws AS (
  SELECT n, n % $stride = 0 AND n // $stride < $tables AS assured, md5(concat($seed, ':', n)) AS run_hash,
    ('0x' || run_hash[1:8])::BIGINT AS pick, ('0x' || run_hash[9:12])::BIGINT / 65536 AS luck,
    ('0x' || run_hash[13:16])::BIGINT / 65536 AS effort
  FROM range($jobs) AS numbers(n)
)
SELECT 'job' || n AS job_id, creator AS job_creator, job_type,
  CASE WHEN assured OR luck > 0.015 THEN 'SUCCEED'
    WHEN luck > 0.004 THEN 'FAILED' ELSE 'CANCELLED' END AS status,
  TIMESTAMP '2026-11-01' + to_seconds(((n + 1) * $seconds + $jobs - 1) // $jobs) AS start_time,
  round(cru * (0.7 + 0.6 * effort), 5) AS cru,
  nullif(replace(inputs, '{RUN_HASH}', run_hash), '') AS input_objects,
  nullif(outputs, '') AS output_objects
FROM draws
JOIN slots ON slot = pick % $slots
JOIN recurring ON recurring.id = if(assured, n // $stride, slots.id)
ORDER BY n
"""


class Recurring(NamedTuple):
    inputs: str
    outputs: str
    cru: float
    weight: int
    creator: str = "scheduler"
    job_type: str = "SQL_JOB"


def table_jobs(graph: Graph, rng: random.Random, second_outputs: bool) -> list[Recurring]:
    jobs = []
    for table, inputs in graph.items():
        outputs = [table]
        if rng.random() < 0.08:
            inputs = [*inputs, f"{table}__incr__1"]
            outputs.append(f"{table}__delta__1")
        elif second_outputs and rng.random() < 0.02:
            outputs.append(f"{table}_rejects")
        weight = rng.choices([1, 4, 24], [75, 15, 10])[0]
        jobs.append(Recurring(",".join(inputs), ",".join(outputs), rng.lognormvariate(-1.5, 1.4), weight))
    return jobs


def compactions(graph: Graph, rng: random.Random) -> list[Recurring]:
    return [
        Recurring(table, table, rng.lognormvariate(-3, 1), 1, "system", "COMPACTION_JOB")
        for table in rng.sample(list(graph), len(graph) // 6)
    ]


def queries(graph: Graph, rng: random.Random) -> list[Recurring]:
    # A quarter of the tables are never read, and the last layers are read most.
    read = [table for table in reversed(graph) if rng.random() < 0.75]
    read.append("system_meta_warehouse.information_schema.tables")
    lists = (
        [skewed_choice(read, rng) for _ in range(rng.choice([1, 1, 2, 2, 3, 4]))]
        for _ in range(3 * len(graph))
    )
    return [Recurring(",".join(names), "", rng.lognormvariate(-3, 1.2), 1, "analytics") for names in lists]


def write_history(
    path: Path, tables: int, jobs: int, shape: str = "warehouse", days: int = 7, seed: int = 1
) -> None:
    """Write CSV, compressed CSV or Parquet, as the path's extension says."""
    if not 0 < tables <= jobs:
        raise ValueError("There must be at least one table, and at least one job for each table.")
    rng = random.Random(seed)
    graph = SHAPES[shape](tables, rng)
    recurring = table_jobs(graph, rng, shape == "warehouse") + compactions(graph, rng) + queries(graph, rng)
    parameters = {
        "jobs": jobs,
        "tables": tables,
        "stride": jobs // tables,
        "slots": sum(job.weight for job in recurring),
        "seconds": days * 86400,
        "seed": seed,
        "path": str(path),
    }
    with duckdb.connect() as database:
        database.register("recurring", pd.DataFrame(recurring).reset_index(names="id"))
        database.execute(f"COPY ({ROWS}) TO $path", parameters)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.history", description=__doc__)
    parser.add_argument("path", type=Path, help="a .csv, .csv.gz or .parquet file")
    parser.add_argument("--tables", type=int, default=20_000)
    parser.add_argument("--jobs", type=int, default=5_000_000)
    parser.add_argument("--shape", choices=SHAPES, default="warehouse")
    parser.add_argument("--days", type=int, default=7)
    parser.add_argument("--seed", type=int, default=1)
    try:
        write_history(**vars(parser.parse_args()))
    except (ValueError, duckdb.IOException) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
