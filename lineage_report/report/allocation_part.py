"""The page's `allocation` part: the costs by group, and how each table splits its cost."""

import json
from collections.abc import Mapping
from typing import Any

from lineage_report.analysis.allocation import Splits
from lineage_report.analysis.cost_groups import cost_groups, group_of_each_table
from lineage_report.store import Store


def allocation_part(store: Store, splits: Splits | None, about: Mapping[str, Any]) -> str:
    """Return the part as JSON. From the splits, the viewer traces any one table's or group's cost."""
    has_costs, has_owners = store.row("select count(own_cost) > 0, count(owner) > 0 from tables")
    if not has_costs:
        return "null"
    groupings = {}
    for group_by in ("owner", "schema") if has_owners else ("schema",):
        rows = cost_groups(store, about, group_by)
        groupings[group_by] = {
            "rows": [
                {key: round(value, 6) if isinstance(value, float) else value for key, value in row.items()}
                for row in (each._asdict() for each in rows)
            ],
            "row_of": group_of_each_table(store, group_by, rows),
        }
    part = {"groups": groupings, "splits": splits and splits._asdict()}
    return json.dumps(part, ensure_ascii=False, separators=(",", ":"))
