"""The queries over Snowflake's history, for a live account and for exports of its views."""

from collections.abc import Collection, Mapping
from pathlib import Path

from lineage_report.jobs.queries import Engine
from lineage_report.sources.runs.grouped import Warehouse
from lineage_report.sources.snowflake.access import read_objects
from lineage_report.window import DAY

SNOWFLAKE = Warehouse("Snowflake", "snowflake", "Snowflake query history", read_objects)
# The most hours that each view may lag, from Snowflake's reference for Account Usage.
LAG_HOURS = {
    "query_history": 1,
    "query_metering_history": 1,
    "access_history": 3,
    "warehouse_metering_history": 3,
    "query_attribution_history": 8,
}
# Parts of the elapsed time in which a query uses no warehouse.
WAITS = (
    "queued_overload_time",
    "queued_provisioning_time",
    "queued_repair_time",
    "transaction_blocked_time",
)
# The views that a query can do without, and the step of the query that reads each.
OPTIONAL_VIEWS = {
    "access_history": "access_rows",
    "query_attribution_history": "credit_rows",
    "query_metering_history": None,
    "warehouse_metering_history": "metering_rows",
}


def engine(rows: Collection[str], unit: str, dialect: str, **values: object) -> Engine:
    """Return the queries over `query_rows` and these other rows, such as `access_rows`.

    In DuckDB they are views of exported files. In Snowflake they are the first steps of each query.
    """
    prelude = [] if dialect == "duckdb" else ["query_rows", *rows]
    prelude += ["queries", "parents"]
    prelude += ["query_objects"] * ("access_rows" in rows) + ["query_credits"] * ("credit_rows" in rows)
    values["steps"] = {*rows, *prelude} - ({"metering_rows"} if "credit_rows" not in rows else set())
    folder = Path(__file__).with_name("queries")
    return Engine(folder, "query_history", unit, 365 * DAY, tuple(prelude), values, dialect, "job_starts")


def account_engine(
    views: Mapping[str, Collection[str] | None], *, with_users: bool, **values: object
) -> Engine:
    """`views` has the columns of each view that can be read, or None for the documented ones."""
    rows = [step for view, step in OPTIONAL_VIEWS.items() if step and view in views]
    unit = "credits" if "credit_rows" in rows else "seconds"
    return engine(rows, unit, "snowflake", views=views, waits=WAITS, with_users=with_users, **values)
