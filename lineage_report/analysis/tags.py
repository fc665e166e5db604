"""Matches tags to their tables and columns, and keeps those of the selected tables for the outputs."""

from lineage_report.store import Store


def add_tags(store: Store) -> None:
    """Fill `all_tags` and `shown_tags`. A tag on a table that is not in the graph is dropped."""
    if not store.row("select count(*) from resolved.tags")[0]:
        return
    store.db.execute("""
        insert into all_tags by name
        select distinct all_tables.node, column_node, name, nullif(value, '') as value
        from resolved.tags
        join all_tables using (table_name)
        left join all_columns
          on all_columns.node = all_tables.node and lower_name = lower(nullif(tags.column_name, ''))
        where name <> '';

        insert into shown_tags by name
        select id as table_id, column_id, name, value
        from all_tags join tables using (node) left join shown_columns using (column_node);
    """)
