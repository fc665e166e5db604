"""Time `analyze_sql` beside parsing alone and two peers, and check that long inputs take linear time."""

import argparse
import gc
import importlib
import importlib.util
import json
import logging
import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

import duckdb
import sqlglot
from sqlglot.errors import SqlglotError
from sqlglot.lineage import lineage
from sqlglot.schema import MappingSchema

from lineage_report import analyze_sql

DIALECT = "duckdb"
# sqllineage is slow enough that a sample of the statements, run once, has to do.
SAMPLE_STEP = 6
TARGETS = {"": 3.0, ", no dialect": 2.5}
# DuckDB's extensions that hold the TPC queries, each with its function that creates the tables.
TPC_EXTENSIONS = {"tpch": "dbgen", "tpcds": "dsdgen"}


def union(branches: int) -> str:
    selects = (f"SELECT a, b + {n} AS b FROM t{n} WHERE c > 0" for n in range(branches))
    return "INSERT INTO report (a, b) " + " UNION ALL ".join(selects)


def doubling_ctes(count: int) -> str:
    steps = "".join(
        f", c{n + 1} AS (SELECT x.a + y.b AS a, y.a AS b FROM c{n} x JOIN c{n} y ON x.a = y.a)"
        for n in range(count)
    )
    return f"INSERT INTO report (a, b) WITH c0 AS (SELECT a, b FROM t){steps} SELECT a, b FROM c{count}"


def procedure(kilobytes: int) -> str:
    step = (
        "IF @mode = {n:05} BEGIN\n"
        "  SELECT s.id, SUM(s.amount) AS total INTO #t{n:05}\n"
        "  FROM dbo.s{n:05} s WHERE s.day > @day GROUP BY s.id\n"
        "  UPDATE r SET total = t.total FROM dbo.report r JOIN #t{n:05} t ON t.id = r.id\nEND\n"
    )
    body = "".join(step.format(n=n) for n in range(kilobytes * 1000 // len(step.format(n=0))))
    return f"CREATE PROCEDURE dbo.load @mode INT, @day DATE AS BEGIN\n{body}END"


SHAPES = (
    ("UNION branches", union, 500, DIALECT),
    ("CTEs, each read twice", doubling_ctes, 50, DIALECT),
    ("kB of procedure", procedure, 1000, "tsql"),
)


def seconds(work: Callable[[str], object], texts: Sequence[str]) -> float:
    # No tool pays for the garbage of the one before it.
    gc.collect()
    started = time.process_time()
    for text in texts:
        work(text)
    # Nor may a tool leave its own garbage unpaid for.
    gc.collect(1)
    return time.process_time() - started


def sqlglot_lineage(text: str, schema: MappingSchema, dialect: str | None = DIALECT) -> bool:
    """All columns in one call, with its fastest settings. False if it refuses the query or omits a column."""
    query = sqlglot.parse_one(text, dialect=dialect).expression
    try:
        traced = lineage(None, query, schema, dialect=dialect, trim_selects=False, copy=False)
    except SqlglotError:
        return False
    return len(traced) >= len(query.selects)


def sqllineage(text: str) -> None:
    runner = importlib.import_module("sqllineage.runner")
    try:
        runner.LineageRunner(text, dialect=DIALECT).get_column_lineage()
    except importlib.import_module("sqllineage.exceptions").SQLLineageException as error:
        print(f"sqllineage refused a query: {type(error).__name__}")


def compare(offered: list[str], tables: dict[str, list[str]], repeat: int) -> None:
    schema = MappingSchema({name: dict.fromkeys(columns, "unknown") for name, columns in tables.items()})
    # A query that a tool gives up on costs it less, so all are timed on those that all finish.
    statements = [
        text for text in offered if all(sqlglot_lineage(text, schema, one) for one in (DIALECT, None))
    ]
    tools: dict[str, Callable[[str], object]] = {
        "parsing alone": partial(sqlglot.parse_one, dialect=DIALECT),
        "analyze_sql": partial(analyze_sql, dialect=DIALECT, tables=tables),
        "analyze_sql, no dialect": partial(analyze_sql, tables=tables),
        "analyze_sql, then reading every edge's expression": lambda text: [
            edge.expression for edge in analyze_sql(text, DIALECT, tables).column_edges
        ],
        "sqlglot.lineage": partial(sqlglot_lineage, schema=schema),
        "sqlglot.lineage, no dialect": partial(sqlglot_lineage, schema=schema, dialect=None),
    }
    # Tools take turns, so that a busy moment does not fall on just one.
    rounds = [{name: seconds(tool, statements) for name, tool in tools.items()} for _ in range(repeat)]
    best = {name: min(times[name] for times in rounds) for name in tools}
    if not tables and importlib.util.find_spec("sqllineage"):
        sample = statements[::SAMPLE_STEP]
        sqllineage(sample[0])
        best[f"sqllineage {version('sqllineage')}"] = (
            seconds(sqllineage, sample) * len(statements) / len(sample)
        )
    known = f"the columns of {len(tables)} tables known"
    timed = f"{len(statements)} of {len(offered)} statements (those that sqlglot.lineage traces in full)"
    print(f"\n{timed}, {known}, sqlglot {version('sqlglot')}, best CPU time of {repeat}\n")
    print("| Tool | Statements a second | Time, parsing = 1 | Time, analyze_sql = 1 |\n|---|--:|--:|--:|")
    for name, took in best.items():
        ratios = f"{took / best['parsing alone']:.2f} | {took / best['analyze_sql']:.2f}"
        print(f"| {name} | {len(statements) / took:,.0f} | {ratios} |")
    print()
    for case, target in TARGETS.items():
        speed = best[f"sqlglot.lineage{case}"] / best[f"analyze_sql{case}"]
        print(f"analyze_sql{case}: {speed:.2f} times the speed of sqlglot.lineage (target {target})")


def scale(repeat: int) -> None:
    print("\n| Shape | Seconds | At half the size | Ratio (2 is linear) |\n|---|--:|--:|--:|")
    for name, make, size, dialect in SHAPES:
        analyze = partial(analyze_sql, dialect=dialect)
        result = analyze(make(size))
        if result.gaps or not result.column_edges:
            raise SystemExit(f"{size} {name} did not resolve: {[gap.reason for gap in result.gaps[:3]]}")
        full, half = (min(seconds(analyze, [make(n)]) for _ in range(repeat)) for n in (size, size // 2))
        print(f"| {size:,} {name} | {full:.3f} | {half:.3f} | {full / half:.1f} |")


def tpc_from_duckdb() -> tuple[list[str], dict[str, list[str]]]:
    """The TPC queries and their tables' columns, from those of DuckDB's extensions that are installed."""
    queries: list[str] = []
    tables: dict[str, list[str]] = {}
    for extension, generate in TPC_EXTENSIONS.items():
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
            try:
                database.load_extension(extension)
            except duckdb.IOException:
                install = f"python -c \"import duckdb; duckdb.install_extension('{extension}')\""
                print(f"To time DuckDB's {extension} queries, name a folder of them, or run: {install}")
                continue
            queries += [
                query for (query,) in database.sql(f"SELECT query FROM {extension}_queries()").fetchall()
            ]
            database.execute(f"CALL {generate}(sf = 0)")
            # Both sets have a table `customer`, which gets the columns of both.
            for name, columns in database.sql("SELECT name, column_names FROM (SHOW ALL TABLES)").fetchall():
                tables.setdefault(name, []).extend(columns)
    return queries, tables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "queries",
        nargs="?",
        type=Path,
        help="a folder with one query to each .sql file; default: DuckDB's TPC queries",
    )
    parser.add_argument(
        "--tables", type=Path, help="JSON that lists each table's columns, for a second round"
    )
    parser.add_argument("--repeat", type=int, default=5)
    arguments = parser.parse_args()
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    if arguments.queries:
        files = sorted(arguments.queries.rglob("*.sql"))
        if not files:
            parser.error(f"{arguments.queries} holds no .sql file")
        queries = [file.read_text(encoding="utf-8") for file in files]
        tables = json.loads(arguments.tables.read_bytes()) if arguments.tables else {}
    else:
        queries, tables = tpc_from_duckdb()
    if statements := [f"CREATE TABLE report AS {query.strip().removesuffix(';')}" for query in queries]:
        compare(statements, {}, arguments.repeat)
        if tables:
            compare(statements, tables, arguments.repeat)
    scale(min(arguments.repeat, 3))


if __name__ == "__main__":
    main()
