"""Answers `impact --tag`: where a tag has reached, and where it may have gone unseen."""

from difflib import get_close_matches

import duckdb

from lineage_report.analysis.graph import Graph, distances
from lineage_report.analysis.tag_flow import ARRIVAL_COLUMNS, follow_tags, untraced_edges
from lineage_report.analysis.tags import IS_NEGATIVE
from lineage_report.analysis.uses import tables_named_by_gaps
from lineage_report.errors import LineageError
from lineage_report.sqltext import literal
from lineage_report.store import Store

# The values of the column `reach`, in the order in which they are listed.
REACHES = ("tagged", "inherited", "masked", "possible", "gap")
_HIDDEN = "a table that is left out"
_LABEL = "concat_ws('=', name, value)"


def tag_impact(store: Store, tag: str) -> duckdb.DuckDBPyRelation:
    """List the selected tables and columns that have `tag`, then those that may, then the gaps.

    `tag` is `name` or `name=value`, in any letter case. Here a table's tag always covers its columns.
    """
    asked = f"lower({literal(tag.strip())})"
    is_asked = f"(lower({_LABEL}) = {asked} or (lower(name) = {asked} and not {IS_NEGATIVE}))"
    (is_known,) = store.row(f"select exists (from all_tags where {is_asked})")
    if not is_known:
        near = similar_tags(store, tag)
        remedy = (
            f"Did you mean {' or '.join(near)}?"
            if near
            else "Tags come from [tags] in the config, from dbt and from a warehouse's catalog."
        )
        raise LineageError(f"No table or column has the tag '{tag}'. {remedy}")
    store.db.execute(f"create or replace temp table asked_tags as from all_tags where {is_asked}")
    store.stage("arrivals", ARRIVAL_COLUMNS, follow_tags(store, "from asked_tags"))
    _add_possible_tables(store)
    return store.db.sql(f"""
        with certain as (
            select node, column_node, {_LABEL} as tag, 'tagged' as reach, 0 as distance
            from asked_tags where kind <> 'withheld'
            union all by name
            select node, arrivals.column_node, {_LABEL} as tag, 'inherited' as reach, distance,
                   previous.table_name as upstream, previous.column_name as upstream_column,
                   case when through_hidden then 'Through {_HIDDEN}'
                        when from_node is null then 'Its table has the tag' end as reason
            from (from arrivals anti join (from asked_tags where kind <> 'withheld')
                                using (column_node, name)) as arrivals
            join all_columns using (column_node)
            left join shown_columns as previous on previous.column_node = from_node
            union all by name
            select node, column_node, name as tag, 'masked' as reach, 'The tag stops here' as reason
            from masked_columns where lower(name) in (select lower(name) from asked_tags)
        ), listed as (
            select table_name, column_name, kind, owner, certain.* exclude (node, column_node)
            from certain join tables using (node)
            left join (select column_node, column_name from shown_columns) using (column_node)
            union all by name
            select fed.table_name, fed.kind, fed.owner, 'possible' as reach, feeding.table_name as upstream,
                   reason || if(upstream_node is not null and feeding.node is null, ', from {_HIDDEN}', '')
                       as reason
            from possible_tables join tables as fed using (node)
            left join tables as feeding on feeding.node = upstream_node
            union all by name
            ({_gaps()})
        )
        select distinct table_name, column_name, kind, tag, reach, distance, upstream, upstream_column,
                        source, line, reason, owner
        from listed
        order by list_position({list(REACHES)}, reach), distance, table_name, column_name nulls first,
                 tag, upstream, source, line, reason
    """)


def similar_tags(store: Store, tag: str) -> list[str]:
    """Return other tags of the selected tables whose names are close to `tag`, or contain it."""
    asked = tag.strip().lower()
    held = "select name, value from shown_tags union select name, value from inherited_tags"
    query = f"select distinct {_LABEL if '=' in asked else 'name'} from ({held}) order by 1"
    names = {name.lower(): name for (name,) in store.db.execute(query).fetchall() if name.lower() != asked}
    containing = [name for name in names if asked.partition("=")[0] in name]
    return [names[name] for name in dict.fromkeys([*get_close_matches(asked, names), *containing])][:5]


def _add_possible_tables(store: Store) -> None:
    """Fill the temporary tables `holding` and `possible_tables`.

    `holding` has every table that holds the tag or may. `possible_tables` has the edges that leave it in
    doubt: untraced ones from such a table, and from then on each edge that passes any value on.
    """
    store.db.execute(f"""
        create or replace temp table untraced as {untraced_edges()};
        create or replace temp table holding as
        select node from asked_tags anti join masked_columns using (column_node, name)
        union select node from arrivals join all_columns using (column_node);

        create or replace temp table possible_tables as
        select upstream_node, node,
               if(reason = 'gap', 'A statement that writes it has a gap', 'The edge has no column lineage')
                   as reason
        from untraced where upstream_node in (from holding);
    """)
    (first,) = store.row("select list(distinct node) from possible_tables")
    if not first:
        return
    store.db.execute("""
        create or replace temp table passing as
        select upstream_node, node from untraced
        union select feeding.node, fed.node from all_column_edges
              join all_columns as fed using (column_node)
              join all_columns as feeding on feeding.column_node = upstream_column_node
              where kind = 'direct' and feeding.node <> fed.node
    """)
    (count,) = store.row("select count(*) from all_tables")
    graph = Graph(count, store.db.execute("from passing").fetchall())
    store.stage("doubtful", ["node integer"], [(node,) for node in distances(graph.children, first)])
    store.db.execute("""
        insert into possible_tables
        select min(upstream_node), node, 'Its upstream may hold the tag' from passing
        where upstream_node in (from doubtful) and node not in (select node from possible_tables)
        group by node;
        insert into holding from doubtful;
    """)


def _gaps() -> str:
    """Return a query for the gaps that name a table in `holding`, or that could read any table."""
    return f"""
        select table_name, tables.kind, tables.owner, 'gap' as reach, source, line, reason
        from shown_uses left join tables using (table_name)
        where shown_uses.kind = 'gap' and (table_name is null or node in (from holding))
        union all by name
        select 'gap' as reach, 'A statement with a gap names {_HIDDEN}' as reason
        where exists (
            from ({tables_named_by_gaps("all_tables")}) join all_tables using (table_name)
            where node in (from holding) and node not in (select node from tables)
        )
    """
