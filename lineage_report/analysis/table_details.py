"""Chooses each table's description, link and letter case from what the sources say."""

from lineage_report.store import Store


def add_table_details(store: Store) -> None:
    store.db.execute("""
        insert into table_details by name
        with stated as (
            select table_name, max(description) as description, max(link) as link
            from resolved.objects where description is not null or link is not null group by all
        ), declared as (
            -- The name may have gained a database or a schema since it was written.
            select table_name, max(description) as description,
                   min(left(table_name, length(table_name) - length(display_name)) || display_name)
                       filter (ends_with(table_name, lower(display_name))) as display_name
            from resolved.declarations where column_name = '' group by table_name
        )
        select id, nullif(display_name, table_name) as display_name,
               coalesce(stated.description, declared.description) as description, link
        from stated full join declared using (table_name) join tables using (table_name)
    """)
