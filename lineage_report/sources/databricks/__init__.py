"""Unity Catalog's system tables, live or exported. The same queries run in the warehouse or in DuckDB."""

from lineage_report.sources.databricks.connection import open_url
from lineage_report.sources.databricks.exports import read_exports

__all__ = ["open_url", "read_exports"]
