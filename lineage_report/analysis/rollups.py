"""Computes the figures that need the whole graph.

These are a table's cost with all that feeds it, what stopping it would save, what its readers pay, and
whether nobody reads it.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lineage_report.analysis.allocation import Splits, allocate, find_splits
from lineage_report.analysis.cumulative import cumulative_costs
from lineage_report.analysis.graph import Graph
from lineage_report.analysis.saving import savings, unread_tables
from lineage_report.analysis.unpriced import too_many_unpriced
from lineage_report.measures import own_cost
from lineage_report.store import Store

# SQL for a table's reads and writes. Saved query results may lack the exact counts, so these fall back on the
# number of jobs, and then on the cost.
READS = "coalesce(read_cnt, query_job_cnt, query_cost)"
WRITES = "coalesce(write_cnt, dml_job_cnt, dml_cost)"


class Rollups(NamedTuple):
    """Each figure for every node of the graph. It is None where it cannot be known."""

    cumulative_cost: Sequence[float | None]
    saving: Sequence[float | None]
    unread: Sequence[bool | None]
    allocated_cost: Sequence[float | None]


def find_rollups(store: Store, graph: Graph, *, counts_queries: bool) -> tuple[Rollups, Splits | None]:
    """Compute each table's cumulative cost, saving and allocated cost, and whether it is unread.

    Also returns the splits by which cost was allocated, or None if it could not be.

    `graph` must leave out the `declared` edges, which a script states but no job was seen to run.
    """
    if store.only_report:
        # Copy the built report's figures. They may depend on tables that it left out, so they cannot be
        # computed again.
        lists = ", ".join(f"coalesce(list({name} order by node), [])" for name in Rollups._fields)
        copied = store.row(f"select {lists} from all_tables left join report_figures using (table_name)")
        splits = store.only_report.splits
        return Rollups(*copied), Splits(*splits) if splits else None
    unknown = [None] * graph.count
    if any(report.about["selected"] for report in store.reports):
        store.notes.append(
            "Cumulative cost, saving and unread are unknown, as a report among the sources left tables out. "
            "So is allocated cost."
        )
        return Rollups(unknown, unknown, unknown, unknown), None

    costs, jobs, has_costs, has_reads, read, written, outlets = store.row(f"""
        select list(dml_share order by node), list(coalesce(dml_job_cnt, 1) order by node),
               count(dml_share) > 0, count({READS}) > 0,
               coalesce(list(node) filter ({READS} > 0 or last_read is not null or kind = 'dashboard'), []),
               coalesce(list(node) filter ({WRITES} > 0), []),
               coalesce(list(node) filter (kind in ('kafka', 'volume', 'path')), [])
        from all_tables
    """)
    # The inputs of a failing job count as needed: its output may be unread only because the job fails.
    (needed,) = store.row("select coalesce(list(upstream_node), []) from all_relations where failing")
    unread = unread_tables(graph, written, [*read, *outlets, *needed])
    found = find_splits(graph, read) if has_costs and has_reads else None
    rollups = Rollups(
        _known_sums(costs, jobs, lambda values: cumulative_costs(graph, values)) if has_costs else unknown,
        _known_sums(costs, jobs, lambda values: savings(graph, values, read))
        if has_costs and has_reads
        else unknown,
        [node in unread for node in range(graph.count)] if has_reads else unknown,
        _allocated_costs(store, graph, found, costs, jobs, counts_queries) if found else unknown,
    )
    return rollups, found


def _allocated_costs(
    store: Store,
    graph: Graph,
    splits: Splits,
    costs: list[float | None],
    jobs: list[float],
    counts_queries: bool,
) -> list[float | None]:
    kept = _known_sums(costs, jobs, lambda values: allocate(graph, splits, values))
    (queries,) = store.row("select list(query_share order by node) from all_tables")
    # A table that is not a use keeps none of its DML cost, so it does not matter if that is unknown.
    return [
        own_cost(dml if keeps else 0.0, query, counts_queries)
        for dml, keeps, query in zip(kept, splits.keepers, queries, strict=True)
    ]


def _known_sums(
    costs: list[float | None], jobs: list[float], add_up: Callable[[list[float]], list[float]]
) -> Sequence[float | None]:
    """Add up the costs over the graph with `add_up`. A sum that depends too much on unknown costs is None."""
    sums = add_up([cost or 0.0 for cost in costs])
    if None not in costs:
        return sums
    unpriced_jobs = add_up([count if cost is None else 0.0 for cost, count in zip(costs, jobs, strict=True)])
    return [
        None if cost is None or too_many_unpriced(unpriced, count) or (total == 0 and unpriced > 0) else total
        for total, cost, unpriced, count in zip(sums, costs, unpriced_jobs, add_up(jobs), strict=True)
    ]
