"""Runs the queries' steps in the store's DuckDB, for jobs that are in local files."""

from lineage_report.errors import LineageError
from lineage_report.jobs.queries import NAMING_STEPS, duckdb_step
from lineage_report.jobs.results import RESULT_TABLES, typed
from lineage_report.options import Naming
from lineage_report.store import Store
from lineage_report.store.schema import COLUMNS

MAX_EDGES_OF_A_JOB = 1_000_000


def fill_totals(
    store: Store, groups: str, naming: Naming, *, by_day: bool, lists: str = "job_groups", edges: str = ""
) -> None:
    """Fill `job_costs` and `job_edges`. `groups` is a SELECT with the columns of the `job_groups` step.

    `lists` may name a smaller table that has every `list_key` with its `inputs` and `outputs`. `edges` may be
    a SELECT of the jobs' exact edges. Without it, each input of a job feeds each of its outputs.
    """
    store.db.execute(f"create or replace temp view job_groups as {groups}")
    if not edges:
        _refuse_too_many_edges(store, lists)
    steps = (*NAMING_STEPS, "charges")
    for step in steps:
        store.db.execute(f"create or replace temp table {step} as {duckdb_step(step, naming, lists=lists)}")
    fill_result(store, "table_cost", naming)
    if edges:
        store.refill("job_edges", edges)
    else:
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
    check_edge_count(edges or 0, "the job with the longest output_objects")


def check_edge_count(edges: int, job: str) -> None:
    """Refuse a job that makes too many edges. `job` says how the user can find it."""
    if edges > MAX_EDGES_OF_A_JOB:
        raise LineageError(
            f"One job's inputs times its outputs make {edges:,} edges, and the limit is "
            f"{MAX_EDGES_OF_A_JOB:,}. Remove {job} from the history."
        )
