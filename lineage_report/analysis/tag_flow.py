"""Follows tags down the direct column edges of the whole graph. docs/tags.md has the rules."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lineage_report.analysis.uses import tables_named_by_gaps
from lineage_report.store import Store

# The fields of an `Arrival`, as the columns of a table.
ARRIVAL_COLUMNS = (
    *("column_node integer", "name varchar", "value varchar", "from_node integer"),
    *("through_hidden boolean", "origin_node integer", "distance integer"),
)

Tag = tuple[str, str | None]


class Arrival(NamedTuple):
    """How a tag got to a column, by a shortest path. Columns are given by `column_node`."""

    column: int
    name: str
    value: str | None
    # The nearest selected column before it on the path.
    previous: int | None
    # Whether tables that are not selected lie between `previous` and the column, or at the path's start.
    through_hidden: bool
    # The column where the path starts. None if it is in a table that is not selected.
    origin: int | None
    distance: int


def follow_tags(store: Store, tags: str) -> list[Arrival]:
    """List every column that carries one of `tags`, a query for rows of `all_tags`.

    A table's tag starts at each of its columns. Columns of tables that are not selected are listed too.
    """
    starts: dict[Tag, list[tuple[int, bool]]] = defaultdict(list)
    for name, value, column, came_from_hidden in store.db.execute(f"""
        with chosen as ({tags})
        select name, value, column_node, bool_and(kind = 'withheld') from (
            from chosen where column_node is not null
            union all by name
            select name, value, kind, all_columns.column_node from chosen join all_columns using (node)
            where chosen.column_node is null and lower_name <> ''
        ) group by all order by 3
    """).fetchall():
        starts[name, value].append((column, came_from_hidden))
    if not starts:
        return []
    masked: dict[str, set[int]] = defaultdict(set)
    for name, column in store.db.execute("select lower(name), column_node from masked_columns").fetchall():
        masked[name].add(column)
    graph = _DirectEdges(store)
    return [
        arrival
        for tag, columns in starts.items()
        for arrival in graph.spread(tag, columns, masked[tag[0].lower()])
    ]


class _DirectEdges:
    def __init__(self, store: Store) -> None:
        # Two sorted lists are far quicker to fetch than rows, and a tag seldom needs more than a few edges.
        upstreams, columns, hidden = store.row("""
            with direct as (
                select list_sort(list((upstream_column_node::bigint << 32) + column_node)) as pairs
                from all_column_edges where kind = 'direct'
            )
            select list_transform(pairs, lambda pair: pair >> 32),
                   list_transform(pairs, lambda pair: pair & 4294967295),
                   (select list(column_node) from all_columns anti join tables using (node))
            from direct
        """)
        self._upstreams: list[int] = upstreams or []
        self._columns: list[int] = columns or []
        self._hidden = set(hidden or ())
        self._stated: dict[Tag, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for upstream, column, name, value in store.db.execute(
            "from stated_tag_edges order by all"
        ).fetchall():
            self._stated[name, value][upstream].append(column)

    def spread(self, tag: Tag, starts: list[tuple[int, bool]], masked: set[int]) -> Iterator[Arrival]:
        """Search breadth first. Selected columns start first, so that a path names its start if it can."""
        seen, stated = set(masked), self._stated.get(tag, {})
        for is_hidden in (False, True):
            queue = [
                Arrival(column, *tag, None, is_hidden, None if is_hidden else column, 0)
                for column, came_from_hidden in starts
                if column not in seen and is_hidden == (came_from_hidden or column in self._hidden)
            ]
            seen.update(arrival.column for arrival in queue)
            for last in queue:
                is_left_out = last.column in self._hidden
                previous = last.previous if is_left_out else last.column
                # Hidden tables add no distance, which would tell how many of them there are.
                distance = last.distance + (not is_left_out)
                fed = self._fed_by(last.column)
                for column in (*fed, *stated.get(last.column, ())):
                    if column not in seen:
                        seen.add(column)
                        through_hidden = is_left_out or (bool(stated) and column not in fed)
                        queue.append(Arrival(column, *tag, previous, through_hidden, last.origin, distance))
            yield from queue

    def _fed_by(self, column: int) -> list[int]:
        return self._columns[bisect_left(self._upstreams, column) : bisect_right(self._upstreams, column)]


def add_inherited_tags(store: Store) -> None:
    """Fill `inherited_tags`."""
    arrivals = follow_tags(store, "from all_tags where column_node is not null or kind = 'data'")
    if not arrivals:
        return
    store.stage("arrivals", ARRIVAL_COLUMNS, arrivals)
    store.db.execute("""
        insert into inherited_tags by name
        select fed.table_id, fed.column_id, through_hidden, distance, arrivals.name, arrivals.value,
               previous.column_id as from_column_id, origin.column_id as origin_column_id
        from arrivals join shown_columns as fed using (column_node)
        left join shown_columns as previous on previous.column_node = from_node
        left join shown_columns as origin on origin.column_node = origin_node
        anti join shown_tags as own on own.column_id = fed.column_id and own.name = arrivals.name
                                   and own.value is not distinct from arrivals.value
    """)


def untraced_edges() -> str:
    """Return a query for (upstream_node, node, reason): where data may flow that no column edge shows."""
    return f"""
        with traced as (
            select distinct statement, feeding.node as upstream_node, fed.node
            from all_column_edges join all_columns as fed using (column_node)
            join all_columns as feeding on feeding.column_node = upstream_column_node
        ), written_with_gap as (
            select distinct statement, node from resolved.statement_tables
            semi join resolved.gaps using (statement) join all_tables using (table_name) where written
        ), behind_gap as (
            select upstream_node, node from all_relations semi join written_with_gap using (node)
            union
            select named_table.node, written_with_gap.node
            from ({tables_named_by_gaps("all_tables")}) join all_tables as named_table using (table_name)
            join written_with_gap using (statement)
        ), without_columns as (
            select upstream_node, node from all_relations anti join traced using (upstream_node, node)
            union
            -- Another statement may make the same edge, and have columns.
            select feeding.node, fed.node
            from resolved.statement_edges as edge anti join traced using (statement)
            join all_tables as fed on fed.table_name = edge.table_name
            join all_tables as feeding on feeding.table_name = edge.upstream
        )
        select upstream_node, node, min(reason) as reason from (
            select *, 'gap' as reason from behind_gap
            union all select *, 'no column lineage' from without_columns
        ) where upstream_node <> node group by all
    """
