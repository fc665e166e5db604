"""Writes the seeded job history as exports of BigQuery and Redshift."""

import csv
import json
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.warehouse_history import DAYS, LITERAL, START, USER, Expected, Job, full, sessions

_REDSHIFT_COLUMNS = (
    "user_id query_id transaction_id session_id database_name query_type status result_cache_hit start_time "
    "elapsed_time execution_time query_text"
)


def _plain_jobs(count: int, seed: int, expected: Expected) -> Iterator[tuple[int, datetime, Job, int]]:
    """Yield `count` plain inserts, each with its number, start and cost, and add them to `expected`."""
    choose = random.Random(seed)
    jobs = [sessions(table)[0][0] for table in range(300)]
    for number in range(count):
        job, cost = choose.choice(jobs), choose.randrange(1, 9)
        start = START + timedelta(seconds=choose.randrange(DAYS * 86_400))
        expected.jobs += 1
        expected.billed += cost
        expected.credits[full(job.writes)] += cost
        expected.edges.add((full(job.reads), full(job.writes)))
        yield number, start, job, cost


def _sql(job: Job, number: int) -> str:
    named = job.sql.replace(" plain_", " s.plain_").replace(" raw_", " s.raw_")
    return named.replace(LITERAL, f"{LITERAL} {number}")


def write_bigquery(path: Path, count: int, seed: int) -> Expected:
    """Write INFORMATION_SCHEMA.JOBS as JSON Lines. Costs are in TiB billed."""
    expected = Expected()
    with path.open("w") as file:
        for number, start, job, cost in _plain_jobs(count, seed, expected):
            target, source = (
                {"project_id": "d", "dataset_id": "s", "table_id": name} for name in (job.writes, job.reads)
            )
            row = {
                "creation_time": f"{start} UTC",
                "project_id": "d",
                "user_email": USER,
                "job_id": f"job_{number}",
                "job_type": "QUERY",
                "statement_type": "INSERT",
                "query": _sql(job, number),
                "state": "DONE",
                "total_bytes_billed": str(cost * 2**40),
                "total_slot_ms": "1000",
                "cache_hit": False,
                "destination_table": target,
                "referenced_tables": [source],
            }
            file.write(json.dumps(row) + "\n")
    return expected


def write_redshift(path: Path, count: int, seed: int) -> Expected:
    """Write SYS_QUERY_HISTORY as CSV. Costs are in seconds."""
    expected = Expected()
    with path.open("w", newline="") as file:
        write = csv.writer(file).writerow
        write(_REDSHIFT_COLUMNS.split())
        for number, start, job, cost in _plain_jobs(count, seed, expected):
            ids, micros = (100, number, number, number // 10), cost * 10**6
            write((*ids, "d", "INSERT", "success", "f", start, micros, micros, _sql(job, number)))
    return expected
