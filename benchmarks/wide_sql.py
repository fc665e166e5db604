"""Measure the time and peak memory of very wide statements, through `analyze_sql` and through `build`.

Each statement runs in a process of its own, at its full size and at half of it.
"""

import argparse
import random
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.build import BUILD, compile_modules, measure

MAX_MEGABYTES = 300
COLUMNS, TERMS = 2_000, 4_000
ROW = "{:<28}{:>7}  {:<12}{:>7}{:>9}{:>14}{:>12}".format

# Each shape is given a list of column names, and returns a script.
Names = list[str]


def each(template: str, names: Names, joint: str = ", ") -> str:
    return joint.join(template.format(c=name, n=number) for number, name in enumerate(names))


def tables(names: Names, *table_names: str) -> str:
    return "".join(f"CREATE TABLE {table} (id int, {each('{c} int', names)});\n" for table in table_names)


def wide_table(names: Names) -> str:
    listed, separator = each("{c}", names), ",\n"
    return tables(names, "s", "t") + (
        f"INSERT INTO t (id, {listed}) SELECT s.id, {each('s.{c}', names, separator)}\n"
        "FROM s JOIN r ON r.id = s.id WHERE r.day > 3;\n"
        "CREATE TABLE u AS SELECT * FROM t WHERE id > 0;\n"
        "CREATE VIEW v AS SELECT a.* FROM u a LEFT JOIN u b ON a.id = b.id WHERE b.id IS NULL;\n"
        f"CREATE TABLE w AS SELECT DISTINCT {each('coalesce({c}, 0) + id AS {c}', names, separator)} FROM v"
    )


def filtered(condition: str) -> str:
    return f"INSERT INTO t (id) SELECT id FROM s WHERE {condition}"


def computed(expression: str) -> str:
    return f"INSERT INTO t (total) WITH c AS (SELECT {expression} AS v FROM s) SELECT v FROM c"


def merge(names: Names) -> str:
    return tables(names, "s", "t") + (
        f"MERGE INTO t USING s ON t.id = s.id WHEN MATCHED AND ({each('t.{c} <> s.{c}', names, ' OR ')})\n"
        f"THEN UPDATE SET {each('{c} = s.{c}', names)}\n"
        f"WHEN NOT MATCHED THEN INSERT ({each('{c}', names)}) VALUES ({each('s.{c}', names)})"
    )


def windows(names: Names) -> str:
    listed = each("lag({c}) OVER (PARTITION BY id ORDER BY day) AS {c}", names)
    return f"CREATE TABLE t AS SELECT {listed} FROM s"


def subqueries(names: Names) -> str:
    listed = each("(SELECT max(r.{c}) FROM s r WHERE r.id = s.id) AS {c}", names)
    return tables(names, "s") + f"CREATE TABLE t AS SELECT {listed} FROM s"


SHAPES: dict[str, tuple[int, Callable[[Names], str]]] = {
    "table": (COLUMNS, wide_table),
    "or": (TERMS, lambda names: filtered(each("{c} = {n}", names, " OR "))),
    "or-one-column": (TERMS, lambda names: filtered(each("a = 'v{n}'", names, " OR "))),
    "and": (TERMS, lambda names: filtered(each("{c} = {n}", names, " AND "))),
    "in": (TERMS, lambda names: filtered(f"a IN ({each('{n}', names)}) AND b IN ({each('{c}', names)})")),
    "case": (TERMS, lambda names: computed(f"CASE {each('WHEN a = {n} THEN {c}', names, ' ')} END")),
    "sum": (TERMS, lambda names: computed(each("{c}", names, " + "))),
    "concatenation": (TERMS, lambda names: computed(each("{c}", names, " || ',' || "))),
    "union": (
        COLUMNS,
        lambda names: "INSERT INTO t (a) " + each("SELECT {c} + 1 FROM s WHERE b = {n}", names, "\nUNION "),
    ),
    "union-of-columns": (
        COLUMNS,
        lambda names: (
            "CREATE TABLE t AS "
            + " UNION ".join(f"SELECT {each('{c}', names)} FROM s{number}" for number in range(3))
        ),
    ),
    "merge": (COLUMNS, merge),
    "update": (
        COLUMNS,
        lambda names: f"UPDATE t SET {each('{c} = s.{c} + 1', names)} FROM s WHERE s.a = t.a",
    ),
    "group-by": (
        COLUMNS,
        lambda names: (
            f"CREATE TABLE t AS SELECT {each('{c}', names)}, count(*) AS n FROM s "
            f"GROUP BY {each('{c}', names)} ORDER BY {each('{n}', ['', *names])[3:]}"
        ),
    ),
    "windows": (COLUMNS, windows),
    "subqueries": (COLUMNS, subqueries),
    # Each column is a gap, as it may belong to either table.
    "gaps": (
        COLUMNS,
        lambda names: f"CREATE TABLE t AS SELECT {each('{c}', names)} FROM s JOIN r ON s.a = r.a",
    ),
}


def analyze(path: Path) -> None:
    """Analyze a file, and read every edge's expression, as that is printed only on demand."""
    from lineage_report import analyze_sql

    result = analyze_sql(path.read_text(encoding="utf-8"))
    if not [edge.expression for edge in result.column_edges]:
        sys.exit(f"{path.name} did not resolve: {[gap.reason for gap in result.gaps[:3]]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SHAPES, nargs="+", default=list(SHAPES), help="default: all")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a fresh one")
    parser.add_argument("--analyze", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.analyze:
        analyze(options.analyze)
        return
    compile_modules()
    chance = random.Random(options.seed)
    print(f"Seed {options.seed}. Both figures include the start of the process.\n")
    print(ROW("Shape", "Size", "Through", "CPU s", "Peak MB", "CPU s at half", "MB at half"))
    highest = 0.0
    with TemporaryDirectory() as folder:
        script, page = Path(folder, "wide.sql"), Path(folder, "wide.html")
        commands = {
            "analyze_sql": ("benchmarks.wide_sql", "--analyze", str(script)),
            "build": (*BUILD, str(script), "--output", str(page)),
        }
        for shape in options.only:
            size, make = SHAPES[shape]
            names = [f"c{number}" for number in chance.sample(range(10**6), size)]
            for interface, command in commands.items():
                figures = []
                for count in (size, size // 2):
                    script.write_text(make(names[:count]), encoding="utf-8")
                    run = measure(*command)
                    figures += [f"{run.cpu_seconds:.2f}", f"{run.megabytes:.0f}"]
                    highest = max(highest, run.megabytes)
                print(ROW(shape, f"{size:,}", interface, *figures), flush=True)
    print(f"\nThe highest peak is {highest:.0f} MB, {highest / MAX_MEGABYTES:.2f} of {MAX_MEGABYTES} MB.")


if __name__ == "__main__":
    main()
