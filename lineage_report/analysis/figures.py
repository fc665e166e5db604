"""Fills the `tables` and `relations` that every output reads."""

from dataclasses import dataclass
from math import isfinite

from lineage_report.analysis.allocation import Splits
from lineage_report.analysis.columns import add_column_lineage
from lineage_report.analysis.coverage import Coverage, combine_sources
from lineage_report.analysis.graph import Graph
from lineage_report.analysis.health import add_health
from lineage_report.analysis.owners import add_owners
from lineage_report.analysis.rollups import Rollups, find_rollups
from lineage_report.analysis.selection import dbt_model_names, select_tables, unmatched_exclusions
from lineage_report.analysis.table_details import add_table_details
from lineage_report.analysis.tags import add_tags
from lineage_report.analysis.unpriced import cost_is_unknown
from lineage_report.errors import LineageError
from lineage_report.measures import LAST_TIMES, MEASURES, UNPRICED_COUNTS, own_cost
from lineage_report.options import Options
from lineage_report.resolve.identity import identify_tables
from lineage_report.store import Store


@dataclass(frozen=True)
class CostTotals:
    """A report's cost per day: `total`, and the four parts that add up to it. An unknown value is None."""

    total: float | None
    dml: float | None
    query: float | None
    unattributed: float | None
    not_selected: float | None


@dataclass(frozen=True)
class Analysis:
    coverage: Coverage
    # The graph of all tables, selected or not. Its nodes are those of `all_tables`.
    graph: Graph
    # How the selected tables, by id, split their cost. None if allocated cost is unknown.
    splits: Splits | None
    cost: CostTotals
    # The fields of `cost` that are only lower bounds, as too many of their jobs have no cost.
    partial_costs: list[str]
    # Whether tables are left out, by this run or by a report that it read.
    selected: bool
    # Whether this run's --select or --exclude left out any table.
    narrowed: bool
    warnings: list[str]


def analyze(store: Store, options: Options) -> Analysis:
    """Build the graph from the store's facts, compute its figures, and fill the tables that outputs read.

    --select and --exclude are applied after the figures are computed, so they change no table's figures.
    """
    if not store.only_report:
        identify_tables(store, options.naming)
    coverage = combine_sources(store)
    _add_all_tables(store, coverage)
    add_owners(store, options)
    (names,) = store.row("select coalesce(list(table_name order by node), []) from all_tables")
    edges = "select upstream_node, node from all_relations"
    graph = Graph(len(names), store.db.execute(edges).fetchall())
    models = dbt_model_names(store, names)
    selected = select_tables(names, graph, options.select, options.exclude, models=models)
    narrowed = len(selected) < len(names)
    if narrowed and store.only_report and store.only_report.daily:
        store.notes.append("The daily trend is left out, as a report cannot split it by table exactly.")
    running = graph
    if store.row("select bool_or(declared) from all_relations")[0]:
        running = Graph(len(names), store.db.execute(f"{edges} where not declared").fetchall())
    counts_queries = "query_share" in coverage.known
    rollups, splits = find_rollups(store, running, counts_queries=counts_queries)
    if splits and narrowed:
        splits = splits.among(sorted(selected))
    _add_selected_tables(store, selected, rollups, counts_queries=counts_queries)
    add_column_lineage(store, selected=narrowed)
    add_health(store, running, graph)
    add_table_details(store)
    add_tags(store, options)
    totals = _totals(store, coverage)
    is_partial = narrowed or any(report.about["selected"] for report in store.reports)
    warnings = unmatched_exclusions(names, options.exclude, models)
    return Analysis(
        coverage, graph, splits, totals, _partial_costs(store, totals), is_partial, narrowed, warnings
    )


def _add_all_tables(store: Store, coverage: Coverage) -> None:
    """Fill `all_tables` and `all_relations`, by way of `per_day`, which has each table's sums per day."""
    # If some source shows what really ran, an edge that only a script states is marked `declared`. Cumulative
    # cost, saving and unread ignore such edges.
    saw_jobs = any(source.window for source in store.sources)
    sums = ", ".join(f"sum({name} * weight) as {name}" for name in (*MEASURES, *UNPRICED_COUNTS))
    latest = ", ".join(f"max({name}) as {name}" for name in LAST_TIMES)
    averages, figures = "per_day", ", ".join(f"{_figure(name, coverage)} as {name}" for name in MEASURES)
    if store.only_report:
        averages, figures = "report_figures", ", ".join(MEASURES)
    store.db.execute(f"""
        create temp table per_day as
        select table_name, {sums}, {latest}, not bool_or(is_priced) as unpriced
        from counted_costs group by table_name;

        insert into all_tables by name
        select row_number() over (order by table_name) - 1 as node, table_name,
               case when starts_with(table_name, 'KAFKA.') then 'kafka'
                    when starts_with(table_name, 'VOLUME.') then 'volume'
                    when regexp_matches(table_name, '^[a-z0-9]+:/|^[/@]') then 'path'
                    else coalesce(stated_kind, 'table') end as kind,
               {figures}, {", ".join(LAST_TIMES)}
        from (
            select unnest([table_name, upstream]) as table_name from resolved.edges
            where table_name is distinct from upstream
            union select table_name from resolved.objects
            union select table_name from resolved.table_health where is_scheduled
            -- A table that only fed scratch tables has neither an edge nor a cost.
            union select table_name from per_day
            where not coalesce(read_cnt > 0 and dml_job_cnt + query_job_cnt = 0, false)
        )
        left join {averages} using (table_name)
        left join (select table_name, max(kind) as stated_kind from resolved.objects group by all)
            using (table_name)
        where table_name is not null;

        insert into all_relations by name
        select feeding.node as upstream_node, fed.node,
               {saw_jobs} and bool_and(evidence = 'script') as declared,
               bool_or(evidence = 'failed') and not bool_or(evidence = 'run') as failing
        from resolved.edges
        join all_tables as fed using (table_name)
        join all_tables as feeding on feeding.table_name = edges.upstream
        where feeding.node <> fed.node
        group by 1, 2;
    """)


def _figure(name: str, coverage: Coverage) -> str:
    """SQL for one measure of a row of `per_day`. It is 0 if nothing ran, and null if it is unknown."""
    if name not in coverage.known:
        return "null"
    side, _, part = name.partition("_")
    if part not in ("cost", "share"):
        return f"coalesce({name}, if(unpriced, null, 0))"
    unknown = cost_is_unknown(f"{side}_unpriced_cnt", f"{side}_job_cnt")
    return f"if({unknown}, null, coalesce({name}, if(unpriced or {side}_job_cnt > 0, null, 0)))"


def _add_selected_tables(store: Store, selected: set[int], rollups: Rollups, *, counts_queries: bool) -> None:
    dml, query = store.row(
        "select list(dml_share order by node), list(query_share order by node) from all_tables"
    )
    own_costs = [own_cost(*shares, counts_queries) for shares in zip(dml or (), query or (), strict=True)]
    columns = [
        "cumulative_cost double",
        "saving double",
        "unread boolean",
        "allocated_cost double",
        "own_cost double",
    ]
    rows = [row for row in zip(range(len(own_costs)), *rollups, own_costs, strict=True) if row[0] in selected]
    store.stage("selected", ["node integer", *columns], rows)
    store.db.execute("""
        insert into tables by name
        select row_number() over (order by node) - 1 as id, *
        from all_tables join selected using (node) order by id;

        insert into relations by name
        select fed.id as table_id, feeding.id as upstream_id, fed.table_name, feeding.table_name as upstream,
               declared, failing
        from all_relations
        join tables as fed using (node)
        join tables as feeding on feeding.node = upstream_node
        order by 1, 2;
    """)


def _partial_costs(store: Store, totals: CostTotals) -> list[str]:
    both = ("dml", "query")
    parts = {
        "total": (both, "true"),
        "dml": (("dml",), "id is not null"),
        "query": (("query",), "id is not null"),
        "unattributed": (both, "table_name is null"),
        "not_selected": (both, "id is null and table_name is not null"),
    }

    def count(column: str, sides: tuple[str, ...], rows: str) -> str:
        added = " + ".join(f"coalesce(per_day.{side}_{column}, 0)" for side in sides)
        return f"sum({added}) filter ({rows})"

    tests = (
        cost_is_unknown(count("unpriced_cnt", *part), count("job_cnt", *part)) for part in parts.values()
    )
    found = store.row(f"select {', '.join(tests)} from per_day left join tables using (table_name)")
    return [
        name
        for name, is_partial in zip(parts, found, strict=True)
        if is_partial and getattr(totals, name) is not None
    ]


def _totals(store: Store, coverage: Coverage) -> CostTotals:
    if "dml_share" not in coverage.known:
        return CostTotals(None, None, None, None, None)
    dml, query, unattributed, not_selected = store.row("""
        select coalesce(sum(dml) filter (id is not null), 0),
               coalesce(sum(query) filter (id is not null), 0),
               coalesce(sum(dml + query) filter (table_name is null), 0),
               coalesce(sum(dml + query) filter (table_name is not null and id is null), 0)
        from (
            select table_name, coalesce(dml_share, 0) as dml, coalesce(query_share, 0) as query from per_day
        )
        left join tables using (table_name)
    """)
    not_selected += sum(
        store.sources[index].not_selected * weight for index, weight in coverage.priced.items()
    )
    if not isfinite(dml + query + unattributed + not_selected):
        raise LineageError("The costs are too large to add up. Check the cost column of each source.")
    has_query = "query_share" in coverage.known
    has_unattributed = all(source.knows_unattributed for source in coverage.sources.values())
    return CostTotals(
        total=dml + query + unattributed + not_selected if has_query and has_unattributed else None,
        dml=dml,
        query=query if has_query else None,
        unattributed=unattributed if has_unattributed else None,
        not_selected=not_selected,
    )
