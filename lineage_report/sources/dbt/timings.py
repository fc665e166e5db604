"""The timings in run_results.json, as costs in seconds."""

from collections.abc import Mapping
from typing import Any

from lineage_report.sources.producers import utc_time
from lineage_report.store.rows import CostRow, HealthRow

# The dbt commands that build tables. Others write run_results.json too, but with compile times.
_BUILDING_COMMANDS = {"build", "run", "seed", "snapshot", "retry"}
# A microbatch model is a partial success if only some of its batches failed.
_BUILT = {"success", "warn", "partial success"}


def built_results(run_results: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """The result of each table that the run tried to build, by its node's id."""
    if run_results.get("args", {}).get("which") not in _BUILDING_COMMANDS:
        return {}
    return {
        result["unique_id"]: result
        for result in run_results["results"]
        if result["unique_id"] in names and result["status"] in (*_BUILT, "error")
    }


def seconds_to_build(result: Mapping[str, Any] | None) -> float | None:
    """Return the seconds that dbt spent on a build, even a failed one, or None if there is no result."""
    return float(result["execution_time"]) if result else None


def has_failed(result: Mapping[str, Any] | None) -> bool:
    return result is not None and result["status"] not in _BUILT


def cost_row(source: int, table: str, result: Mapping[str, Any]) -> CostRow:
    """Return a table's cost and counts from one dbt run result. The cost is the seconds spent building it.

    dbt does not see queries that read the table, so those figures stay unknown.
    """
    seconds = seconds_to_build(result)
    built = not has_failed(result)
    ends = [utc_time(step["completed_at"]) for step in result.get("timing", ()) if step.get("completed_at")]
    return CostRow(
        source,
        table,
        dml_cost=seconds or 0,
        dml_share=seconds or 0,
        dml_job_cnt=1,
        write_cnt=1,
        failed_cnt=int(not built),
        last_write=max(ends, default=None) if built else None,
    )


def health_row(cost: CostRow, run_results: Mapping[str, Any]) -> HealthRow:
    """Return a table's status from its `cost_row`. One run shows a failure, but no schedule."""
    written = run_results.get("metadata", {}).get("generated_at")
    ended = utc_time(written) if written else None
    row = HealthRow(cost.source, str(cost.table_name), "ok", last_write=cost.last_write, judged_at=ended)
    if cost.failed_cnt:
        return row._replace(status="failing", evidence="it failed in the last dbt run", since=ended)
    return row
