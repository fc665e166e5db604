"""Table lineage and cost from a warehouse's job history."""

from importlib import import_module
from typing import TYPE_CHECKING

from lineage_report.errors import LineageError

if TYPE_CHECKING:
    from lineage_report.lineage import Lineage, load
    from lineage_report.sql.analyze import analyze_sql

__version__ = "0.1.0"
__all__ = ["Lineage", "LineageError", "analyze_sql", "load"]

# Imported on first use, so that `--help` does not wait for DuckDB.
_LAZY = {"Lineage": "lineage", "load": "lineage", "analyze_sql": "sql.analyze"}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
