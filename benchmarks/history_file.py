"""Time the nights of `--history`. The next night should take a third of the first, and the file alone 5 s."""

import argparse
import random
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.history import write_history
from lineage_report.window import DAY


def timed_build(folder: str, *arguments: object) -> tuple[float, float]:
    """Return the seconds that a build takes, on the clock and of CPU time."""

    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    began, used = time.perf_counter(), cpu()
    command = [sys.executable, "-m", "lineage_report", "build", *map(str, arguments)]
    result = subprocess.run(command, cwd=folder, stderr=subprocess.PIPE, text=True, check=False)
    if result.returncode:
        sys.exit(result.stderr)
    return time.perf_counter() - began, cpu() - used


def write_exports(folder: str, given: argparse.Namespace) -> tuple[Path, Path]:
    """Write an export, and the one of the day after, which has one more day and lacks the oldest."""
    whole = Path(folder, "whole.parquet")
    # The first day of an export is not complete, so each has one day more than the window.
    write_history(
        whole, given.tables, given.jobs, days=given.days + 2, seed=given.seed, with_sql=given.with_sql
    )
    first, second = (Path(folder, f"{name}.{given.format}") for name in ("first", "second"))
    with duckdb.connect() as database:
        jobs = database.read_parquet(str(whole))
        ((oldest, newest),) = jobs.aggregate("min(start_time), max(start_time)").fetchall()
        for path, rows in ((first, f"<= '{newest - DAY}'"), (second, f">= '{oldest + DAY}'")):
            database.execute(f"copy (from jobs where start_time {rows}) to ?", [str(path)])
    whole.unlink()
    return first, second


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.history_file", description=__doc__)
    parser.add_argument("--tables", type=int, default=20_000)
    parser.add_argument("--jobs", type=int, default=5_000_000)
    parser.add_argument("--days", type=int, default=90)
    parser.add_argument("--with-sql", action="store_true", help="add one statement for each table")
    parser.add_argument("--format", choices=("parquet", "csv"), default="parquet")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--keep", type=Path, help="leave the history file here")
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        first, second = write_exports(folder, given)
        history = Path(folder, "history.duckdb")
        shared = ("--history", history, "--days", given.days, "-o", "report.html")
        wall, cpu = timed_build(folder, first, *shared)
        print(f"Seed {given.seed}\nThe first night: {wall:.1f} s, CPU {cpu:.1f} s", flush=True)
        for step, sources in (
            ("The same export again", [first]),
            ("The export of a day later", [second]),
            ("The history file alone", []),
        ):
            its_wall, its_cpu = timed_build(folder, *sources, *shared)
            ratios = f"{its_wall / wall:.2f} of the first night, CPU {its_cpu / cpu:.2f}"
            print(f"{step}: {its_wall:.1f} s, CPU {its_cpu:.1f} s ({ratios})", flush=True)
        if given.keep:
            shutil.copy(history, given.keep)
        print(f"History file: {history.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
