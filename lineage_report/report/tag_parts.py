"""The page's `tag_flow` part, which docs/page-data.md describes."""

from lineage_report.analysis.tag_flow import untraced_edges
from lineage_report.store import Store


def tag_flow_part(store: Store) -> str:
    (has_tags,) = store.row(
        "select exists (from shown_tags) or exists (from inherited_tags) or exists (from masked_columns)"
    )
    if not has_tags:
        return "null"
    inherited = _arrays(
        "inherited_tags",
        "column_id, name, value",
        tables="table_id",
        columns="column_id",
        names="name",
        values="value",
        previous="from_column_id",
        through_hidden="through_hidden::integer",
        origins="origin_column_id",
    )
    masked = _arrays(
        "masked_columns join shown_columns using (column_node)",
        "column_id, name",
        columns="column_id",
        names="name",
    )
    data_tags = _arrays(
        "(select distinct id, name, value from all_tags join tables using (node) "
        "where all_tags.kind = 'data' and column_node is null)",
        "id, name, value",
        tables="id",
        names="name",
        values="value",
    )
    (text,) = store.row(f"""
        select json_object(
            'inherited', ({inherited}), 'masked', ({masked}), 'data_tags', ({data_tags}),
            'untraced', ({_untraced(store)})
        )
    """)
    return str(text)


def _untraced(store: Store) -> str:
    """Return a query for the untraced edges that leave a table with a tag that follows data."""
    store.db.execute("""
        create or replace temp table carrying as
        select table_id from inherited_tags
        union select id from all_tags join tables using (node)
              where column_node is not null or all_tags.kind = 'data'
    """)
    if not store.row("select count(*) from carrying")[0]:
        return "select null"
    edges = f"""(
        select feeding.id as upstream_id, fed.id, reason from ({untraced_edges()})
        join tables as fed using (node) join tables as feeding on feeding.node = upstream_node
        where feeding.id in (from carrying)
    )"""
    return _arrays(edges, "upstream_id, id", upstreams="upstream_id", tables="id", reasons="reason")


def _arrays(rows: str, order: str, **arrays: str) -> str:
    lists = ", ".join(f"'{key}', list({value} order by {order})" for key, value in arrays.items())
    return f"select if(count(*) > 0, json_object({lists}), null) from {rows}"
