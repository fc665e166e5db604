"""Runs the queries' steps in the store's DuckDB, for jobs that are in local files."""

from lineage_report.errors import LineageError
from lineage_report.jobs.queries import NAMING_STEPS, duckdb_step
from lineage_report.jobs.results import RESULT_TABLES, typed
from lineage_report.options import Naming
from lineage_report.store import Store
from lineage_report.store.schema import COLUMNS

MAX_EDGES_OF_A_JOB = 1_000_000


def fill_totals(
    store: Store, groups: str, naming: Naming, *, by_day: bool, lists: str = "job_groups"
) -> None:
    """Fill `job_costs` and `job_edges`. `groups` is a SELECT with the columns of the `job_groups` step.

    `lists` may name a smaller table that has every `list_key` with its `inputs` and `outputs`.
    """
    store.db.execute(f"create or replace temp view job_groups as {groups}")
    _refuse_too_many_edges(store, lists)
    steps = (*NAMING_STEPS, "charges")
    for step in steps:
        store.db.execute(f"create or replace temp table {step} as {duckdb_step(step, naming, lists=lists)}")
    fill_result(store, "table_cost", naming)
    fill_result(store, "table_relation", naming, by_day=by_day)
    store.db.execute("".join(f"drop table {step};" for step in steps) + "drop view job_groups")


def fill_result(store: Store, query: str, naming: Naming, **values: object) -> None:
    table = RESULT_TABLES[query]
    store.refill(table, typed(COLUMNS[table], f"({duckdb_step(query, naming, **values)})"))


def _refuse_too_many_edges(store: Store, lists: str) -> None:
    (edges,) = store.row(
        f"select max(len(string_split(inputs, ',')) * len(string_split(outputs, ','))) from {lists} "
        "where contains(outputs, ',')"
    )
    if edges and edges > MAX_EDGES_OF_A_JOB:
        raise LineageError(
            f"One job's inputs times its outputs make {edges:,} edges, and the limit is "
            f"{MAX_EDGES_OF_A_JOB:,}. Remove the job with the longest output_objects from the history."
        )
