"""Time each form of log, and a CSV of statements, beside only splitting its lines. Show the peak memory."""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

TABLES = 300
_THIS_CHECKOUT = Path(__file__).parent.parent
_LOAD = "from lineage_report import load; load(sys.argv[1])"


class Entry(NamedTuple):
    moment: datetime
    process: int
    milliseconds: float
    sql: str

    @property
    def time(self) -> str:
        return self.moment.isoformat(" ", "milliseconds")

    @property
    def message(self) -> str:
        return f"duration: {self.milliseconds} ms  statement: {self.sql}"


def stderr(entry: Entry) -> str:
    return f"{entry.time} UTC [{entry.process}] app@shop LOG:  " + entry.message.replace("\n", "\n\t")


def csvlog(entry: Entry) -> str:
    sender = f'"app","shop",{entry.process},"10.0.0.1:5000",6b0e1000.{entry.process:x},7'
    state = '"SELECT",2026-12-01 00:00:00 UTC,3/0,0,LOG,00000'
    return f'{entry.time} UTC,{sender},{state},"{entry.message}",,,,,,,,,"psql","client backend",,0'


def jsonlog(entry: Entry) -> str:
    sender = {
        "user": "app",
        "dbname": "shop",
        "pid": entry.process,
        "session_id": f"6b0e1000.{entry.process:x}",
    }
    state = {
        "line_num": 7,
        "ps": "SELECT",
        "session_start": "2026-12-01 00:00:00 UTC",
        "vxid": "3/0",
        "txid": 0,
    }
    message = {"error_severity": "LOG", "message": entry.message, "backend_type": "client backend"}
    return json.dumps({"timestamp": f"{entry.time} UTC"} | sender | state | message, separators=(",", ":"))


def general(entry: Entry) -> str:
    return f"{entry.moment.isoformat('T', 'microseconds')}Z\t{entry.process:5} Query\t{entry.sql}"


def slow(entry: Entry) -> str:
    return (
        f"# Time: {entry.moment.isoformat('T', 'microseconds')}Z\n"
        f"# User@Host: app[app] @ localhost []  Id: {entry.process:5}\n"
        f"# Query_time: {entry.milliseconds / 1000:f}  Lock_time: 0.000002 Rows_sent: 0  Rows_examined: 1\n"
        f"SET timestamp={entry.moment.replace(tzinfo=UTC).timestamp():.0f};\n{entry.sql};"
    )


def snowflake(entry: Entry) -> str:
    sender = f"SHOP,PUBLIC,{entry.process},APP,LOADING"
    result = f"SUCCESS,{entry.time} -0800,{entry.milliseconds:.0f}"
    return f'{entry.moment:%d%H%M%S%f}-{entry.process},"{entry.sql}",{sender},{result}'


_QUERY_HISTORY = (
    "QUERY_ID,QUERY_TEXT,DATABASE_NAME,SCHEMA_NAME,SESSION_ID,USER_NAME,WAREHOUSE_NAME,EXECUTION_STATUS,"
    "START_TIME,TOTAL_ELAPSED_TIME\n"
)
# By the file's name.
FORMS: dict[str, Callable[[Entry], str]] = {
    "postgresql.log": stderr,
    "postgresql.csv": csvlog,
    "postgresql.json": jsonlog,
    "general.log": general,
    "slow.log": slow,
    "query_history.csv": snowflake,
}


def statements(table: int, value: int) -> Iterator[str]:
    rows = f"select id, total\nfrom s.t{table // 2}\nwhere id > {value} and note <> 'n{value:x}'"
    if value % 50:
        yield rows if value % 4 else f"insert into s.t{table} (id, total) {rows}"
    else:
        yield from (f"create temporary table w as {rows}", f"insert into s.t{table} select id, total from w")
        yield "drop table w"


def write_log(path: Path, megabytes: int, seed: int = 0) -> None:
    """A day of statements that differ in their literals. One in fifty goes through a temporary table."""
    choose, form = random.Random(seed), FORMS[path.name]
    size = megabytes * 10**6
    with path.open("w", encoding="utf-8") as file:
        written = file.write(_QUERY_HISTORY if form is snowflake else "")
        while written < size:
            table, value = choose.randrange(1, TABLES), choose.randrange(10**9)
            for sql in statements(table, value):
                moment = datetime(2026, 12, 1) + timedelta(days=written / size)
                written += file.write(form(Entry(moment, 1000 + value % 40, value % 9999 / 100, sql)) + "\n")


def measure(code: str, path: Path, checkout: Path = _THIS_CHECKOUT) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes of a fresh process that imports from `checkout`."""
    command = [sys.executable, "-c", f"import sys; {code}", str(path)]
    start = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=path.parent, env=os.environ | {"PYTHONPATH": str(checkout.resolve())}
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {code}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=int, nargs="*", default=[50])
    parser.add_argument("--only", choices=FORMS, nargs="+", default=list(FORMS), help="default: all")
    parser.add_argument("--against", type=Path, help="a checkout of another version, to time beside this one")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a fresh one")
    options = parser.parse_args()
    print(f"Seed {options.seed}")
    for name, megabytes in product(options.only, options.megabytes):
        with TemporaryDirectory() as folder:
            path = Path(folder) / name
            write_log(path, megabytes, options.seed)
            _, floor, _ = measure("sum(len(line.split()) for line in open(sys.argv[1]))", path)
            seconds, cpu, peak = measure(_LOAD, path)
            beside = ""
            if options.against:
                other, other_cpu, _ = measure(_LOAD, path, options.against)
                beside = (
                    f", {other / seconds:.1f} times as fast as {options.against} "
                    f"({other:.1f} s, {other_cpu:.1f} s of CPU)"
                )
        print(
            f"{name}, {megabytes:,} MB: {seconds:.1f} s, {cpu:.1f} s of CPU "
            f"({cpu / floor:.0f} times splitting its lines), peak {peak:,.0f} MB{beside}",
            flush=True,
        )


if __name__ == "__main__":
    main()
