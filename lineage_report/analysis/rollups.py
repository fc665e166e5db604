"""The figures that need the whole graph: cumulative cost, saving and unread."""

from collections.abc import Sequence

from lineage_report.analysis.cumulative import cumulative_costs
from lineage_report.analysis.graph import Graph
from lineage_report.analysis.saving import savings, unread_tables
from lineage_report.measures import MEASURES
from lineage_report.store import Store

# Files of query results may lack the exact counts, which the nearest figure that they have stands in for.
READS = "coalesce(read_cnt, query_job_cnt, query_cru)"
WRITES = "coalesce(write_cnt, dml_job_cnt, dml_cru)"


def carry_figures(store: Store, kept: set[int]) -> None:
    """Take a built report's figures as they are, since they may rest on tables that it left out."""
    store.stage("kept_ids", ["id integer"], [(node,) for node in kept])
    store.db.execute(f"""
        update all_tables set {", ".join(f"{name} = carried.{name}" for name in MEASURES)}
        from carried_figures as carried where carried.table_name = all_tables.table_name;

        create temp table rollups as
        select id, id in (from kept_ids) as kept, cumulative_cost, saving, unread
        from all_tables join carried_figures using (table_name)
    """)


def forget_rollups(store: Store) -> None:
    store.db.execute("update rollups set cumulative_cost = null, saving = null, unread = null")
    store.notes.append(
        "Cumulative cost, saving and unread are unknown, as a report among the sources left tables out."
    )


def add_rollups(store: Store, graph: Graph, kept: set[int]) -> None:
    """Create `rollups`, with a row for each of `all_tables`. A column that cannot be known is null."""
    costs, has_costs, has_reads, read, written, outlets = store.row(f"""
        select list(coalesce(dml_share, 0) order by id), count(dml_share) > 0, count({READS}) > 0,
               coalesce(list(id) filter ({READS} > 0 or kind = 'dashboard'), []),
               coalesce(list(id) filter ({WRITES} > 0), []),
               coalesce(list(id) filter (kind in ('kafka', 'volume', 'path')), [])
        from all_tables
    """)
    unread = unread_tables(graph, written, [*read, *outlets])
    nodes = range(graph.count)
    unknown = [None] * graph.count
    columns: dict[str, Sequence[object]] = {
        "id integer": nodes,
        "kept boolean": [node in kept for node in nodes],
        "cumulative_cost double": cumulative_costs(graph, costs) if has_costs else unknown,
        "saving double": savings(graph, costs, read) if has_costs and has_reads else unknown,
        "unread boolean": [node in unread for node in nodes] if has_reads else unknown,
    }
    store.stage("rollups", list(columns), list(zip(*columns.values(), strict=True)))
