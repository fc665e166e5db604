"""Explains how a column is computed: the hops that lead to it, each with its steps."""

import json
from collections import defaultdict
from typing import TYPE_CHECKING, Any

from lineage_report.store import Store

if TYPE_CHECKING:
    import pandas as pd

# These have the keys of `_HOP_FIELDS` and `_STEP_FIELDS`. docs/commands.md describes them.
Hop = dict[str, Any]
Step = dict[str, Any]


def _typed(names: str) -> dict[str, object]:
    numbers = ("distance", "line", "last_line")
    return {name: "integer" if name in numbers else "varchar" for name in names.split()}


_HOP_FIELDS = _typed(
    "distance table_name column_name upstream upstream_column kind transform expression "
    "source line last_line routine withheld"
)
_STEP_FIELDS = _typed("kind name column_name transform expression source line last_line")
# The type of a list of hops, for DuckDB's `from_json`.
HOPS_TYPE = json.dumps([_HOP_FIELDS | {"steps": [_STEP_FIELDS]}])


def find_hops(store: Store, depth: int | None) -> list[Hop]:
    """Return the hops between the columns of the temporary table `reached`, nearest first."""
    store.db.execute(f"""
        create or replace temp table hops_on_the_way as
        with ends as (
            select shown_columns.column_id, table_name, column_name, distance
            from reached join shown_columns using (table_name, column_name)
        )
        select fed.distance + 1 as distance, fed.table_name, fed.column_name, feeding.table_name as upstream,
               feeding.column_name as upstream_column, kind, transform, expression, location as source,
               coalesce(hop.line, statements.line) as line, last_line, routine,
               if(location is null and not withheld, 'not in report', why_no_text) as withheld,
               statement, step, upstream_id
        from shown_hops as hop
        join ends as fed using (column_id)
        join ends as feeding on feeding.column_id = upstream_id
        join output_statements as statements using (statement)
        where {"true" if depth is None else f"fed.distance < {depth}"}
    """)
    steps: dict[int, dict[int, Step]] = defaultdict(dict)
    for step in store.records("""
        select steps.*, coalesce(earlier.location, final.location) as source from shown_steps as steps
        join output_statements as final using (statement)
        left join shown_earlier_statements as earlier using (statement, earlier_statement)
        where statement in (select statement from hops_on_the_way)
    """):
        steps[step["statement"]][step["step"]] = step
    return [
        {name: hop[name] for name in _HOP_FIELDS}
        | {"steps": _steps_between(steps[hop["statement"]], hop["upstream_id"], hop["step"])}
        for hop in store.records("""
            from hops_on_the_way
            order by distance, table_name, column_name, source, line,
                     upstream, upstream_column, kind, expression
        """)
    ]


def _steps_between(steps: dict[int, Step], column: int, last: int | None) -> list[Step]:
    """Return the steps on any path from an upstream column to the step `last`, in the order of computing."""
    behind: set[int] = set()
    pending = [last]
    while pending:
        number = pending.pop()
        if number in steps and number not in behind:
            behind.add(number)
            pending += steps[number]["input_steps"]
    found: dict[int, Step] = {}
    for number in sorted(behind):
        step = steps[number]
        if column in step["input_columns"] or not found.keys().isdisjoint(step["input_steps"]):
            found[number] = {name: step[name] for name in _STEP_FIELDS}
    return list(found.values())


def explanation_frame(hops: list[Hop]) -> "pd.DataFrame":
    """Return one row for each step of each hop, and one for each hop that has no steps."""
    import pandas as pd

    no_steps: list[Step] = [{}]
    rows = [
        [number, *(hop[name] for name in _HOP_FIELDS), order if step else None, *map(step.get, _STEP_FIELDS)]
        for number, hop in enumerate(hops, 1)
        for order, step in enumerate(hop["steps"] or no_steps, 1)
    ]
    types = {"hop": "integer", **_HOP_FIELDS, "step": "integer"}
    types |= {f"step_{name}": kind for name, kind in _STEP_FIELDS.items()}
    numbers = {name: "Int64" for name, kind in types.items() if kind == "integer"}
    return pd.DataFrame(rows, columns=list(types)).astype(numbers)
