"""Reads Parquet files. Unlike in the other formats, the columns keep their types."""

from pathlib import Path

import duckdb

from lineage_report.formats.scan import (
    TIMESTAMPTZ,
    Scan,
    cell,
    column_names,
    file_argument,
    file_pattern,
    numbered,
)


def scan_parquet(db: duckdb.DuckDBPyConnection, path: Path) -> Scan:
    columns = db.sql(f"DESCRIBE FROM read_parquet({file_argument([path])})").fetchall()
    stored = db.sql(
        "SELECT path_in_schema, type,"
        " bool_and(coalesce(stats_null_count = 0 AND stats_min_value <> '', false)), sum(row_group_num_rows)"
        f" FROM parquet_metadata({file_pattern(path)}) GROUP BY column_id, path_in_schema, type"
    ).fetchall()
    # Refuse duplicate column names. The file's own names are checked, as DuckDB silently renames duplicates.
    column_names([name for name, *_ in stored])
    # Spark's default timestamp is in UTC, though the file does not say so.
    in_utc = {name for name, kind, *_ in stored if kind == "INT96"}
    header = [name for name, *_ in columns]
    cells = ", ".join(map(cell, range(len(header))))
    return Scan(
        (path,),
        lambda files: (
            f"(SELECT {numbered('*', files)} FROM read_parquet({file_argument(files)}) AS stored({cells}))"
        ),
        header,
        [TIMESTAMPTZ if name in in_utc else kind for name, kind, *_ in columns],
        # One column that is always filled rules out empty rows, and saves reading all columns to find them.
        may_have_empty_rows=not any(filled and name in header for name, _, filled, _ in stored),
        rows=stored[0][-1] if stored else 0,
    )
