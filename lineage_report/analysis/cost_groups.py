"""Adds up own and allocated cost by owner or by schema, and finds what flows between those groups."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import duckdb

from lineage_report.analysis.allocation import Splits, allocate
from lineage_report.analysis.owners import require_owners
from lineage_report.errors import UsageError
from lineage_report.store import Store

# SQL for the group of a row of `tables`. A schema is what the page's `splitName` finds: the bucket or first
# folder of a path, else all before the last dot, else the system.
GROUPINGS = {
    "owner": "owner",
    "schema": r"""nullif(case
        when contains(table_name, '/') and regexp_matches(table_name, '^(?:(?:[^/]*:)?/+|@)')
            then regexp_extract(table_name, '^((?:(?:[^/]*:)?/+|@)[^/]*)/.', 1)
        when contains(table_name[:-2], '.') then regexp_extract(table_name, '(?s)^(.*)\..', 1)
        else regexp_extract(table_name, '(?s)^(.*):.', 1) end, '')""",
}
_ORDERS = {"cost": "own", "allocated": "allocated"}


class CostGroup(NamedTuple):
    """One row of the costs by group. Over all rows, each of the two costs adds up to the report's total."""

    name: str
    # 'group' for an owner or a schema, 'none' for the tables without one, 'rest' for the cost of tables
    # that no other row includes, and 'unattributed'.
    kind: str
    tables: int | None
    own_cost: float | None
    allocated_cost: float | None
    # How many of the tables have an unknown own or allocated cost. If any has, the costs are lower bounds.
    tables_of_unknown_cost: int | None = None


def cost_groups(
    store: Store,
    about: Mapping[str, Any],
    group_by: str,
    *,
    by: str = "allocated",
    unread: bool = False,
    top: int | None = None,
) -> list[CostGroup]:
    """Return a row for each group, most expensive first, and then the rows that complete the total."""
    if group_by not in GROUPINGS:
        raise UsageError(f"Cannot group by '{group_by}'. Choose one of: {', '.join(GROUPINGS)}.")
    if by not in _ORDERS:
        raise UsageError(
            f"--by {by} cannot be used with --group-by: that figure counts a cost for several tables, so it "
            "does not add up. Use --by cost or --by allocated."
        )
    if group_by == "owner":
        require_owners(store)
    cost, allocates = about["cost"], knows_allocation(store)
    found = store.db.execute(f"""
        select {GROUPINGS[group_by]} as name, count(*),
               sum(own_cost) as own, sum(allocated_cost) as allocated,
               count(*) filter (own_cost is null or ({allocates} and allocated_cost is null))
        from tables where {"unread" if unread else "true"}
        group by 1 order by round({_ORDERS[by]}, 6) desc, round(own, 6) desc, name
    """).fetchall()
    named = [CostGroup(name, "group", *figures) for name, *figures in found if name is not None]
    rows = named[:top]
    left_out = {"other": unread or len(rows) < len(named), "not selected": about["selected"]}
    rows += [CostGroup(f"(no {group_by})", "none", *figures) for name, *figures in found if name is None]
    left_out["unknown"] = any(row.tables_of_unknown_cost for row in rows)

    if reasons := [reason for reason, applies in left_out.items() if applies]:
        of_tables = sum(cost[part] or 0.0 for part in ("dml", "query", "not_selected"))
        own = max(0.0, of_tables - sum(row.own_cost or 0.0 for row in rows))
        allocated = max(0.0, of_tables - sum(row.allocated_cost or 0.0 for row in rows))
        rows.append(
            CostGroup(f"({' or '.join(reasons)})", "rest", None, own, allocated if allocates else None)
        )
    unattributed = cost["unattributed"]
    rows.append(
        CostGroup("(unattributed)", "unattributed", None, unattributed, unattributed if allocates else None)
    )
    return rows


def knows_allocation(store: Store) -> bool:
    return bool(store.row("select count(allocated_cost) > 0 or count(*) = 0 from tables")[0])


def groups_answer(
    store: Store, about: Mapping[str, Any], group_by: str, rows: Sequence[CostGroup]
) -> duckdb.DuckDBPyRelation:
    """Return the rows as `costs --group-by` prints them, with money if there is a price."""
    columns = [f"{group_by} varchar", "kind varchar", "tables integer", "own_cost double"]
    columns += ["allocated_cost double", "tables_of_unknown_cost integer", "unit varchar"]
    listed: list[tuple[Any, ...]] = [(*row, about["unit"]) for row in rows]
    if price := about["price"]:
        columns += ["own_money double", "allocated_money double", "currency varchar"]
        for index, row in enumerate(rows):
            money = (cost and cost * price["amount"] for cost in (row.own_cost, row.allocated_cost))
            listed[index] += (*money, price["currency"])
    store.stage("cost_groups", columns, listed)
    return store.db.sql("from cost_groups order by rowid")


def group_of_each_table(store: Store, group_by: str, rows: Sequence[CostGroup]) -> list[int]:
    """Return the index of each table's row. A table whose group is not listed belongs to the 'rest' row."""
    index_of = {
        row.name if row.kind == "group" else None: index for index, row in enumerate(rows) if row.tables
    }
    rest = next((index for index, row in enumerate(rows) if row.kind == "rest"), -1)
    (names,) = store.row(f"select coalesce(list({GROUPINGS[group_by]} order by id), []) from tables")
    return [index_of.get(name, rest) for name in names]


def cost_flows(
    store: Store, splits: Splits, group_by: str, rows: Sequence[CostGroup]
) -> dict[tuple[int, int], float]:
    """Map (row that builds, row that consumes) to the cost per day that passes through selected tables.

    `splits` are those of the selected tables. The cost of a group's queries flows to the group itself.
    """
    group_of = group_of_each_table(store, group_by, rows)
    edges = store.db.execute("select upstream_id, table_id from relations where not declared").fetchall()
    graph = splits.graph(edges)
    tables = store.db.execute("""
        select coalesce(dml_share, 0), coalesce(own_cost - dml_share, 0), allocated_cost is not null
        from tables order by id
    """).fetchall()
    flows: dict[tuple[int, int], float] = defaultdict(float)
    for builder in sorted(set(group_of)):
        costs = [dml if group == builder else 0.0 for (dml, *_), group in zip(tables, group_of, strict=True)]
        for kept, group, (_, query, known) in zip(
            allocate(graph, splits, costs), group_of, tables, strict=True
        ):
            if known and (cost := kept + (query if group == builder else 0.0)):
                flows[builder, group] += cost
    return dict(sorted(flows.items()))
