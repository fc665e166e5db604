"""Time a PostgreSQL log beside only splitting its lines, and show the peak memory at each size."""

import argparse
import os
import random
import subprocess
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

TABLES = 300


def write_log(path: Path, megabytes: int, seed: int = 0) -> None:
    """A day of statements that differ in their literals. One in fifty goes through a temporary table."""
    choose = random.Random(seed)
    size = megabytes * 10**6
    written = 0
    with path.open("w", encoding="utf-8") as file:
        while written < size:
            table, value = choose.randrange(1, TABLES), choose.randrange(10**9)
            rows = f"select id, total\n\tfrom s.t{table // 2}\n\twhere id > {value} and note <> 'n{value:x}'"
            statements = [rows if value % 4 else f"insert into s.t{table} (id, total) {rows}"]
            if value % 50 == 0:
                filled = f"insert into s.t{table} select id, total from w"
                statements = [f"create temp table w as {rows}", filled, "drop table w"]
            moment = datetime(2026, 12, 1) + timedelta(days=written / size)
            prefix = f"{moment.isoformat(' ', 'milliseconds')} UTC [{1000 + value % 40}] app@shop LOG:  "
            for sql in statements:
                written += file.write(f"{prefix}duration: {value % 9999 / 100} ms  statement: {sql}\n")


def measure(code: str, path: Path) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes of a fresh process."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-c", f"import sys; {code}", str(path)], cwd=path.parent)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {code}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=int, nargs="*", default=[100, 1000])
    for megabytes in parser.parse_args().megabytes:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "postgresql.log"
            write_log(path, megabytes)
            _, floor, _ = measure("sum(len(line.split()) for line in open(sys.argv[1]))", path)
            seconds, cpu, peak = measure("from lineage_report import load; load(sys.argv[1])", path)
        print(
            f"{megabytes:,} MB: {seconds:.1f} s, {cpu:.1f} s of CPU "
            f"({cpu / floor:.0f} times splitting its lines), peak {peak:,.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main()
