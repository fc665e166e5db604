"""Gives each table its status, from what the sources say of it and of the tables upstream."""

from itertools import groupby
from operator import itemgetter
from typing import Any

from lineage_report.analysis.graph import Graph, distances
from lineage_report.store import Row, Store
from lineage_report.window import iso

STATUSES = ("ok", "stale", "late", "failing")
# Tables downstream are counted this many at a time, which bounds the memory of the bit sets.
_COUNTED_AT_ONCE = 16_384


def add_health(store: Store, running: Graph, graph: Graph) -> None:
    """Fill `all_health` and `tables.status`. `running` is `graph` without its declared edges."""
    if not store.row("select count(*) from resolved.table_health")[0]:
        return
    if store.only_report:
        store.db.execute("""
            insert into all_health by name
            select own.node, status, evidence, since, is_root, holds_up, cause.node as cause_node
            from resolved.table_health join all_tables as own using (table_name)
            left join all_tables as cause on cause.table_name = upstream
        """)
    else:
        _add_own_statuses(store)
        _follow_downstream(store, running, graph)
    store.db.execute(
        "update tables set status = own.status from all_health as own where own.node = tables.node"
    )


def _add_own_statuses(store: Store) -> None:
    """Take each table's worst status, but no failure or delay that any source shows a write after."""
    store.db.execute(f"""
        insert into all_health by name
        select node, unnest(arg_max({{status: status, evidence: evidence, since: since}},
                                    (list_position({list(STATUSES)}, status), since, evidence)))
        from (
            select node, status, evidence, since,
                   greatest(max(said.last_write) over (partition by node), all_tables.last_write) as written
            from resolved.table_health as said join all_tables using (table_name)
            -- A built report's stale tables are found again from their causes, which may have been mended.
            where status is distinct from 'stale' or upstream is null
        )
        where status is not null and coalesce(written <= since, true) group by node
    """)


def _follow_downstream(store: Store, running: Graph, graph: Graph) -> None:
    found = store.db.execute("select node from all_health where status in ('failing', 'late') order by node")
    problems = [node for (node,) in found.fetchall()]
    if not problems:
        return
    # A table that was not written in the window has no edges there, so those of its earlier jobs are used.
    earlier = store.db.execute("""
        select distinct feeding.node, fed.node from resolved.health_edges
        join all_tables as fed using (table_name) join all_tables as feeding on feeding.table_name = upstream
        order by all
    """).fetchall()
    children = list(running.children)
    for upstream, fed in groupby(earlier, key=itemgetter(0)):
        children[upstream] = sorted({*children[upstream], *(node for _, node in fed)})
    nodes = list(distances(children, problems))
    number = {node: index for index, node in enumerate(nodes)}
    edges = [(number[node], number[child]) for node in nodes for child in children[node]]
    # Its first nodes are the problems.
    affected = Graph(len(nodes), edges)
    is_root = [not affected.condensed.parents[affected.component_of[each]] for each in range(len(problems))]
    causes = _nearest_roots(affected, [each for each, root in enumerate(is_root) if root])
    counts = _downstream_counts(affected)
    rows: list[Row] = [
        (node, True, counts[each], None)
        if causes[each] == each
        else (node, False, counts[each], nodes[causes[each]])
        for each, node in enumerate(nodes)
    ]
    store.stage(
        "affected", ["node integer", "is_root boolean", "holds_up integer", "cause_node integer"], rows
    )
    # Behind an edge that was never seen to run, a table may or may not be stale.
    unsure = [] if running is graph else [(node,) for node in distances(graph.children, problems)]
    store.stage("unsure", ["node integer"], unsure)
    store.db.execute("""
        create or replace temp table affected as
        select affected.*, if(status in ('failing', 'late'), status, 'stale') as status, evidence, since
        from affected left join all_health using (node);
        delete from all_health where node in (select node from affected);
        delete from all_health where status = 'ok' and node in (from unsure);
        insert into all_health by name from affected;
        drop table affected; drop table unsure
    """)


def _nearest_roots(graph: Graph, roots: list[int]) -> dict[int, int]:
    nearest = {root: root for root in roots}
    for node in distances(graph.children, roots):
        for child in graph.children[node]:
            nearest.setdefault(child, nearest[node])
    return nearest


def _downstream_counts(graph: Graph) -> list[int]:
    """How many other nodes each node reaches."""
    children, component_of = graph.condensed.children, graph.component_of
    counts = [0] * len(children)
    for start in range(0, graph.count, _COUNTED_AT_ONCE):
        reached = [0] * len(children)
        for bit, component in enumerate(component_of[start : start + _COUNTED_AT_ONCE]):
            reached[component] |= 1 << bit
        for component in reversed(range(len(children))):
            for child in children[component]:
                reached[component] |= reached[child]
            counts[component] += reached[component].bit_count()
    return [counts[component] - 1 for component in component_of]


def health_counts(store: Store) -> dict[str, Any] | None:
    """The report's `about.health`, or None if no selected table has a status."""
    counts = dict(store.db.execute("select status, count(status) from tables group by status").fetchall())
    if not any(counts.values()):
        return None
    (judged_at,) = store.row("select max(judged_at) from resolved.table_health")
    as_of = iso(judged_at and judged_at.replace(microsecond=0))
    return {"as_of": as_of, **{status: counts.get(status, 0) for status in reversed(STATUSES)}}


def undecided_tables(store: Store, *, only_selected: bool) -> list[str]:
    """Return the tables that have no status because they skipped a run that may not have been due.

    Such a table is not in the report if it has no job in the window.
    """
    rows = store.db.execute(f"""
        select distinct table_name from resolved.table_health as said left join tables using (table_name)
        where said.status is null and evidence is not null and tables.status is null
          and (id is not null or {not only_selected}) order by all
    """)
    return [name for (name,) in rows.fetchall()]


# The selected tables that are not ok: root causes first, then by how much they hold up.
UNHEALTHY = """
    select own.table_name, own.status, coalesce(is_root, false) as root_cause, holds_up, own.owner,
           cause.table_name as held_up_by,
           if(own.status = 'stale' and held_up_by is null, 'held up by a table that is left out', evidence)
               as evidence
    from tables as own join all_health using (node) left join tables as cause on cause.node = cause_node
    where own.status <> 'ok'
    order by root_cause desc, own.status = 'stale', holds_up desc, own.table_name
"""
