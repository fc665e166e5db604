"""Parquet, whose columns keep their types."""

from pathlib import Path

import duckdb

from lineage_report.sources.tabular.scan import Scan, cell, file_argument, file_pattern


def scan_parquet(db: duckdb.DuckDBPyConnection, path: Path) -> Scan:
    reader = f"read_parquet({file_argument(path)})"
    columns = db.sql(f"DESCRIBE FROM {reader}").fetchall()
    header, types = [column[0] for column in columns], [column[1] for column in columns]
    # One column that is always filled rules out empty rows, which saves reading every column to find them.
    always_filled = db.sql(
        f"SELECT path_in_schema FROM parquet_metadata({file_pattern(path)}) GROUP BY ALL"
        " HAVING bool_and(coalesce(stats_null_count = 0 AND stats_min_value <> '', false))"
    ).fetchall()
    names = ", ".join(map(cell, range(len(header))))
    return Scan(
        path,
        f"(FROM {reader} AS stored({names}))",
        header,
        types,
        may_have_filler=not any(name in header for (name,) in always_filled),
    )
