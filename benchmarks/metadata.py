"""Time the export of a PostgreSQL catalog beside SQLAlchemy's `MetaData.reflect`.

The tables are made in a schema of their own, which is dropped afterwards.
"""

import argparse
import time
from collections.abc import Callable

from sqlalchemy import MetaData, create_engine, text

from lineage_report.sources.database.address import parse_address
from lineage_report.sources.database.catalog import read_catalog
from lineage_report.sources.database.document import document_text

SCHEMA = "lineage_benchmark"
COLUMNS = ", ".join(
    f"c{n} {kind}" for n, kind in enumerate(["int", "varchar(20)", "date", "bigint", "real"] * 2)
)
# One transaction can lock only so many tables.
BATCH = 500


def timed(count_tables: Callable[[], int], expected: int) -> float:
    start = time.perf_counter()
    assert count_tables() == expected
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="a scratch PostgreSQL database")
    parser.add_argument("--tables", type=int, default=10_000)
    arguments = parser.parse_args()
    address = parse_address(arguments.url, {"schemas": [SCHEMA]})
    engine = create_engine(address.url)

    def for_each_table(statement: str) -> None:
        for start in range(0, arguments.tables, BATCH):
            numbers = range(start, min(start + BATCH, arguments.tables))
            run(";".join(statement.format(f"{SCHEMA}.t{n}") for n in numbers))

    def run(sql: str) -> None:
        with engine.begin() as connection:
            connection.execute(text(sql))

    def export() -> int:
        server = read_catalog(address)
        document_text([server])
        return len(server.relations)

    def reflect() -> int:
        metadata = MetaData()
        metadata.reflect(engine, schema=SCHEMA, views=True)
        return len(metadata.tables)

    run(f"create schema {SCHEMA}")
    try:
        for_each_table(f"create table {{}} ({COLUMNS})")
        run("analyze")
        ours, theirs = timed(export, arguments.tables), timed(reflect, arguments.tables)
        print(f"Export: {ours:.2f} s; MetaData.reflect: {theirs:.2f} s ({theirs / ours:.1f}×)")
    finally:
        for_each_table("drop table if exists {}")
        run(f"drop schema {SCHEMA}")


if __name__ == "__main__":
    main()
