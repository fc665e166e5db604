"""The queries over BigQuery's JOBS view, the objects that it lists, and the unit of its costs."""

from pathlib import Path

from lineage_report.jobs.queries import Engine
from lineage_report.resolve.listed_objects import ListedObjects
from lineage_report.sources.runs.grouped import Warehouse
from lineage_report.sql.shards import shard_family
from lineage_report.store import Store
from lineage_report.window import DAY

BYTES, SLOTS = "TiB billed", "slot hours"
# The datasets that BigQuery makes for query results and temporary tables. Users' may also start with `_`.
TEMPORARY_DATASET = "^_((script)?[0-9a-f]{32,}|SESSION)$"
_UNLISTED = {
    "COPY": "BigQuery does not list the table that this copy job read",
    "EXTRACT": "BigQuery does not list the table that this extract job read",
}


def _read_objects(text: str) -> ListedObjects:
    """Read the `objects` column of queries/jobs.sql."""
    job_type, *lists = text.split("|", 2)
    writes, scanned = (
        frozenset(shard_family(name.lower()) for name in names.split(",") if name) for names in lists
    )
    if job_type == "EXTRACT":
        # It writes only files, so any table that it lists is the one that it reads.
        writes, scanned = frozenset(), scanned | writes
    return ListedObjects(scanned=scanned, writes=writes, gap=None if scanned else _UNLISTED.get(job_type))


BIGQUERY = Warehouse("BigQuery", "bigquery", "BigQuery jobs", _read_objects)


def engine(jobs_view: str | None, unit: str = "", **values: object) -> Engine:
    """Return the queries over a JOBS view or, with None, over the exported jobs in `job_rows`."""
    prelude = ("job_rows",) * bool(jobs_view) + ("billed_jobs", "bill")
    values = {"job_columns": None, "cost_is_given": False, "with_users": False} | values
    values["temporary_dataset"] = TEMPORARY_DATASET
    folder = Path(__file__).with_name("queries")
    dialect = "bigquery" if jobs_view else "duckdb"
    return Engine(folder, jobs_view or "", unit, 180 * DAY, prelude, values, dialect, "job_starts")


def note_unfinished(store: Store, count: float) -> None:
    if count:
        store.notes.append(
            f"BigQuery jobs that had not finished when they were saved, and are left out: {count:,.0f}."
        )


def choose_unit(
    store: Store, on_demand_tib: float, reserved_slot_hours: float, asked: str | None = None
) -> str:
    """Return the unit of the bill. If there are two, that is slot hours, since every job has those."""
    unit = asked or (SLOTS if reserved_slot_hours else BYTES)
    if reserved_slot_hours and (on_demand_tib or unit == BYTES):
        shown = "all jobs are shown in slot hours" if unit == SLOTS else "the first are left out of the costs"
        store.notes.append(
            f"BigQuery's jobs used {reserved_slot_hours:,.6g} slot hours under reservations, and "
            f"{on_demand_tib:,.6g} TiB were billed on demand. The two cannot be added, so {shown}."
        )
    return unit
