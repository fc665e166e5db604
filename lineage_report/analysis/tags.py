"""Matches tags to their tables and columns, and keeps those of the selected tables for the outputs."""

from lineage_report.analysis.patterns import match_patterns
from lineage_report.analysis.tag_flow import add_inherited_tags
from lineage_report.options import Options
from lineage_report.pseudonyms import public_text
from lineage_report.resolve.privacy import public_tag
from lineage_report.sensitive import is_sensitive
from lineage_report.store import Store

# SQL that is true for a tag such as `pii=false`, which says the opposite of its name.
IS_NEGATIVE = "coalesce(lower(value) in ('false', 'no', 'none'), false)"


def add_tags(store: Store, options: Options) -> None:
    """Fill the store's tables of tags. A tag on a table that is not in the graph is dropped."""
    if not (options.tags or options.masked or store.row("select count(*) from resolved.tags")[0]):
        return
    _stage_config(store, options)
    store.db.execute("""
        create temp table stated_tags as
        select all_tables.node, column_node, name, nullif(value, '') as value, tags.kind,
               upstream, upstream_column
        from resolved.tags
        join all_tables using (table_name)
        left join all_columns
          on all_columns.node = all_tables.node and lower_name = lower(nullif(tags.column_name, ''))
        where name <> ''
        union all by name
        from config_matches
    """)
    _stage_data_tags(store, options)
    store.db.execute(f"""
        insert into masked_columns
        select node, column_node, name from stated_tags where kind = 'masked' and column_node is not null
        union
        select node, all_columns.column_node, name from stated_tags join all_columns using (node)
        where kind = 'masked' and stated_tags.column_node is null and lower_name <> '';

        insert into stated_tag_edges
        select feeding.column_node, stated_tags.column_node, name, value
        from stated_tags join all_tables on table_name = upstream
        join all_columns as feeding on feeding.node = all_tables.node and lower_name = lower(upstream_column);

        insert into all_tags by name
        with stated as (
            select *, exists (from data_tags where data_tags.name = stated_tags.name
                                 and data_tags.value is not distinct from stated_tags.value) as is_data
            from stated_tags where coalesce(kind, '') not in ('masked', 'passed')
        )
        select node, column_node, name, value,
               case when bool_and(kind is not distinct from 'withheld') then 'withheld'
                    when column_node is not null or bool_or(kind = 'data') then 'data'
                    when bool_or(is_data) and not {IS_NEGATIVE} then 'data'
                    else 'label' end as kind
        from stated group by node, column_node, name, value;

        insert into shown_tags by name
        select id as table_id, column_id, name, value
        from all_tags join tables using (node) left join shown_columns using (column_node)
        where all_tags.kind <> 'withheld';
    """)
    add_inherited_tags(store)


def _stage_config(store: Store, options: Options) -> None:
    """Fill the temporary table `config_matches` with what the config's [tags] and [masked] match."""
    store.db.execute("""
        create temp table config_matches
            (node integer, column_node integer, name varchar, value varchar, kind varchar)
    """)
    for section, patterns, kind in (("tags", options.tags, "data"), ("masked", options.masked, "masked")):
        if not patterns:
            continue
        match_patterns(store, patterns, section, options, columns=True)
        labels = {pattern.label for pattern in patterns}
        rows = [(label, *_name_and_value(label, options.with_users)) for label in labels]
        store.stage("config_labels", ["label varchar", "name varchar", "value varchar"], rows)
        store.db.execute(f"""
            insert into config_matches
            select node, column_node, name, value, '{kind}'
            from pattern_matches join config_labels using (label)
        """)


def _name_and_value(label: str, keep_users: bool) -> tuple[str, str | None]:
    name, _, value = public_text(label, keep_users=keep_users).partition("=")
    return public_tag(name.strip(), value.strip() or None, keep_users)


def _stage_data_tags(store: Store, options: Options) -> None:
    """Fill the temporary table `data_tags` with the sources' tags of tables that their columns inherit."""
    configured = {_name_and_value(pattern.label, options.with_users)[0].lower() for pattern in options.tags}
    stated = store.db.execute("select distinct name, value from stated_tags where column_node is null")
    rows = [
        (name, value)
        for name, value in stated.fetchall()
        if name.lower() in configured or is_sensitive(f"{name} {value or ''}")
    ]
    store.stage("data_tags", ["name varchar", "value varchar"], rows)
