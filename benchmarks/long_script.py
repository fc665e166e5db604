"""Time one long script beside `sqlglot.parse`, and show how its memory grows with its statements.

Each figure comes from a new process. Memory is the peak above that of the same work on one statement.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from itertools import count
from operator import sub
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.build import BUILD, RSS_UNIT, compile_modules, measure

ROW = "{:<9}{:>11}{:>8}  {:<26}{:>7}{:>17}{:>11}{:>11}{:>10}".format
STATEMENTS_PER_PROCEDURE = 10


def query(rng: random.Random, number: int, into: str = "") -> str:
    """A join of two tables, with a filter. It reads what the statements before it wrote."""
    first, second = (f"dw.t{rng.randrange(number + 1)}" for _ in "ab")
    return (
        f"SELECT a.id, b.day, a.amount * {rng.randrange(2, 99)} + b.amount AS amount{into}\n"
        f"FROM {first} a JOIN {second} b ON b.id = a.id WHERE a.day > '2026-01-{rng.randrange(10, 29)}'"
    )


def inserts(rng: random.Random, end: str = ";") -> Iterator[str]:
    for number in count():
        yield f"INSERT INTO dw.t{number + 1} (id, day, amount)\n{query(rng, number)}{end}\n"


def with_staging(rng: random.Random) -> Iterator[str]:
    for number in count():
        yield f"CREATE TABLE dw.stage{number} AS {query(rng, number)};\n"
        yield f"CREATE TABLE dw.t{number + 1} AS SELECT * FROM dw.stage{number} WHERE amount > 0;\n"
        yield f"DROP TABLE dw.stage{number};\n"


def with_temporary_tables(rng: random.Random) -> Iterator[str]:
    for number in count():
        yield f"{query(rng, number, f' INTO #t{number}')}\n"
        yield f"INSERT INTO dw.t{number + 1} (id, day, amount) SELECT id, day, amount FROM #t{number}\n"


def procedures(statements: Iterator[str], opening: str, closing: str) -> Iterator[str]:
    for number, statement in enumerate(statements):
        before = opening.format(number) if number % STATEMENTS_PER_PROCEDURE == 0 else ""
        yield before + statement + (closing if (number + 1) % STATEMENTS_PER_PROCEDURE == 0 else "")


def dump(rng: random.Random) -> Iterator[str]:
    for number in count():
        rows = (f"({row},'{rng.randrange(10**9):x}',{rng.random():.2f})" for row in range(20))
        yield f"INSERT INTO `t{number // 500}` VALUES {','.join(rows)};\n"


# Each kind of script, with its dialect and its statements.
SHAPES: dict[str, tuple[str, Callable[[random.Random], Iterator[str]]]] = {
    "inserts": ("duckdb", inserts),
    "staging": ("postgres", with_staging),
    "tsql": ("tsql", lambda rng: procedures(inserts(rng), "CREATE PROCEDURE p{} AS BEGIN\n", "END\nGO\n")),
    "temp": ("tsql", with_temporary_tables),
    "plsql": ("oracle", lambda rng: procedures(inserts(rng), "CREATE PROCEDURE p{} IS BEGIN\n", "END;\n/\n")),
    "dump": ("mysql", dump),
}


def write_script(path: Path, shape: str, statements: int, seed: int) -> None:
    texts = SHAPES[shape][1](random.Random(seed))
    with path.open("w", encoding="utf-8") as file:
        file.writelines(next(texts) for _ in range(statements))


def work_inside(work: str, path: str, dialect: str) -> None:
    """Print the CPU seconds of one call, and the peak memory of this process."""
    import sqlglot

    from lineage_report import analyze_sql

    text = Path(path).read_text(encoding="utf-8")
    if work == "sqlglot":
        # sqlglot cannot parse procedures, so it gets the statements inside them, each with a semicolon.
        lines = (line for line in text.splitlines() if not line.startswith(("CREATE PROC", "END", "GO", "/")))
        text = "\n".join(f";{line}" if "INTO #" in line or "FROM #" in line else line for line in lines)
    call: Callable[[str], object] = {
        "sqlglot": lambda sql: sqlglot.parse(sql, dialect=dialect),
        "analyze_sql": lambda sql: analyze_sql(sql, dialect or None),
    }[work]
    call("SELECT 1")
    started = time.process_time()
    call(text)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT / 1e6
    print(json.dumps([time.process_time() - started, peak]))


def run(work: str, path: Path, dialect: str) -> tuple[float, float]:
    """Returns CPU seconds and peak megabytes."""
    if work in ("build", "parse"):
        options = [str(path), "-o", str(path.with_suffix(".html"))] if work == "build" else ["-f", str(path)]
        options += ["--dialect", dialect] if dialect and work == "build" else []
        done = measure(BUILD[0], work, *options)
        return done.cpu_seconds, done.megabytes
    command = [sys.executable, "-m", __spec__.name, "--inside", work, str(path), dialect]
    seconds, megabytes = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return seconds, megabytes


def compare(shape: str, sizes: list[int], works: list[str], seed: int, folder: Path) -> None:
    dialect, path = SHAPES[shape][0], folder / "script.sql"
    runs = {work: (work.removesuffix("-detect"), "" if "detect" in work else dialect) for work in works}
    runs = {name: how for name, how in runs.items() if name != "parse" or dialect == "tsql"}
    write_script(path, shape, 1, seed)
    least = {name: run(work, path, given) for name, (work, given) in runs.items()}
    for size in sizes:
        write_script(path, shape, size, seed)
        megabytes = path.stat().st_size / 1e6
        parsing, _ = run("sqlglot", path, dialect)
        for name, (work, given) in runs.items():
            seconds, peak = map(sub, run(work, path, given), least[name])
            figures = f"{seconds:.2f}", f"{seconds / parsing:.2f}", f"{seconds / size * 1e6:.0f}"
            memory = f"{peak:.0f}", f"{peak / megabytes:.0f}"
            print(ROW(shape, f"{size:,}", f"{megabytes:.1f}", name, *figures, *memory), flush=True)


def main() -> None:
    works = ["analyze_sql", "analyze_sql-detect", "build", "build-detect", "parse"]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.long_script", description=__doc__)
    parser.add_argument("--statements", type=int, nargs="+", default=[1_000, 10_000, 30_000])
    parser.add_argument("--shapes", choices=SHAPES, nargs="+", default=["inserts"])
    parser.add_argument(
        "--works",
        choices=works,
        nargs="+",
        default=["analyze_sql", "analyze_sql-detect", "build-detect", "parse"],
        help="with -detect, no dialect is given; parse is only run on T-SQL",
    )
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a fresh one")
    parser.add_argument("--inside", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside:
        work_inside(*options.inside)
        return
    print(f"Seed {options.seed}\n")
    print(ROW("script", "statements", "MB", "", "CPU s", "× sqlglot.parse", "µs each", "memory MB", "× size"))
    compile_modules()
    with TemporaryDirectory() as folder:
        for shape in options.shapes:
            compare(shape, options.statements, options.works, options.seed, Path(folder))


if __name__ == "__main__":
    main()
