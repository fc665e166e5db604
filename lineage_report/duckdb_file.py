"""Recognizes a DuckDB database, such as a history file, without loading DuckDB."""

from pathlib import Path


def is_duckdb_file(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(12)[8:] == b"DUCK"
