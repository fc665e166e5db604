"""Fills the store's tables of columns, statements and gaps for the selected tables. Outputs read these."""

from lineage_report.analysis.steps import HIDDEN_WORDS, WORD, add_steps
from lineage_report.analysis.uses import WITHHELD_REASON, add_uses
from lineage_report.store import Store
from lineage_report.store.repeated_text import shortened_sql

# Every row that this module adds starts from a row of one of these.
_STARTING_FACTS = (
    *("statements", "column_edges", "uses"),
    *("table_columns", "mentioned_columns", "declarations", "tags"),
)


def add_column_lineage(store: Store, *, selected: bool) -> None:
    # A job history without SQL has none of these, and planning the queries is a tenth of a small build.
    if not any(
        store.row("select " + ", ".join(f"exists (from resolved.{name})" for name in _STARTING_FACTS))
    ):
        return
    store.db.execute("""
        create temp table named_column_edges as
        select statement, fed.node, column_name, feeding.node as upstream_node, upstream_column,
               column_edges.kind, expression, inferred,
               transform, step, line, last_line, text_line, last_text_line
        from resolved.column_edges
        join all_tables as fed using (table_name)
        join all_tables as feeding on feeding.table_name = upstream
        -- A job's own lists decide its table edges, so a column edge outside them is dropped.
        where fed.node = feeding.node
           or exists (from all_relations as edge
                      where edge.node = fed.node and edge.upstream_node = feeding.node);

        insert into all_columns by name
        with listed as not materialized (
            select node, column_name, ordinal, false as inferred, data_type, description
            from resolved.table_columns join all_tables using (table_name)
            union all by name
            select node, column_name, ordinal, inferred, data_type, description
            from resolved.mentioned_columns join all_tables using (table_name)
        ), declared as (
            select node, lower(column_name) as lower_name, min(display_name) as display_name,
                   max(data_type) as data_type, max(description) as description
            from resolved.declarations join all_tables using (table_name) where column_name <> '' group by all
        ), mentions as (
            select node, column_name, ordinal, inferred from listed
            union all select node, column_name, null, inferred from named_column_edges
            -- COMMENT ON shows a column of a table that nothing defines.
            union all select node, lower_name, null, null from declared
                      where description is not null and node not in (select node from listed)
            union all select upstream_node, upstream_column, null, null from named_column_edges
            union all select node, column_name, null, null
                      from resolved.uses join all_tables using (table_name) where column_name not in ('', '*')
            union all select node, column_name, null, null
                      from resolved.tags join all_tables using (table_name) where column_name <> ''
        ), named as (
            select node, lower(column_name) as lower_name, max(column_name) as column_name,
                   min(ordinal) as ordinal, coalesce(bool_or(inferred), false) as inferred
            from mentions group by all
        ), described as (
            -- A separate step, because aggregating text is slow and most columns have none.
            select node, lower(column_name) as lower_name,
                   max(data_type) as data_type, max(description) as description
            from listed where data_type is not null or description is not null group by all
        ), merged as (
            select named.*, coalesce(described.data_type, declared.data_type) as data_type,
                   coalesce(described.description, declared.description) as description,
                   if(column_name = lower(display_name), nullif(display_name, column_name), null)
                       as display_name
            from named left join described using (node, lower_name)
            left join declared using (node, lower_name)
        )
        select (row_number() over (order by node, lower_name = '', ordinal, lower_name) - 1)::integer
                   as column_node, * exclude (ordinal)
        from merged;

        insert into all_column_edges by name
        select statement, fed.column_node, feeding.column_node as upstream_column_node, kind, expression,
               transform, step, line, last_line, text_line, last_text_line
        from named_column_edges as edge
        join all_columns as fed on fed.node = edge.node and fed.lower_name = lower(edge.column_name)
        join all_columns as feeding
          on feeding.node = upstream_node and feeding.lower_name = lower(upstream_column)
        where fed.column_node <> feeding.column_node;
        drop table named_column_edges;

        insert into shown_columns by name
        select (row_number() over (order by column_node) - 1)::integer as column_id, column_node,
               id as table_id, table_name, column_name, inferred, data_type, description, display_name
        from all_columns join tables using (node) order by 1;
    """)
    _add_output_statements(store, selected)
    add_steps(store, selected=selected)
    store.db.execute(f"""
        insert into shown_gaps by name
        select concat_ws(' by ', location, user_name) as source, gaps.line,
               if(withheld, '{WITHHELD_REASON}', reason) as reason,
               text as statement, cost, written, location, user_name, checksum
        from resolved.gaps join (
            select * replace ({shortened_sql("text", "gap_count")} as text)
            from output_statements
            join (select statement, count(*) as gap_count from resolved.gaps group by all) using (statement)
            where shown
        ) using (statement)
        left join resolved.gap_checksums using (statement)
        order by cost desc, 1, 2, 3;
    """)
    add_uses(store)


def _add_output_statements(store: Store, selected: bool) -> None:
    """Fill `output_statements`. A statement is `withheld` when it may name a table that is left out."""
    mentions = "select null::integer as statement limit 0"
    column_tables = ""
    if selected:
        column_tables = """
            union all select statement, table_name, false from resolved.step_inputs
            union all select distinct statement, unnest([table_name, upstream]), false
                      from resolved.column_edges
        """
        # Text that could not be read has no list of tables, so any word that names a hidden table counts.
        mentions = rf"""
            select statement from (
                select statement, unnest(regexp_extract_all(lower(text), '{WORD}+')) as word
                from (
                    select statement, concat_ws(' ', text, location, routine) as text from resolved.statements
                    union all select statement, reason from resolved.gaps
                    union all select statement, reason from resolved.uses
                    union all select statement, expression from all_column_edges
                    union all select statement, concat_ws(' ', name, expression) from resolved.column_steps
                    union all select statement, expression from resolved.column_digests
                )
            ) as words
            semi join ({HIDDEN_WORDS}) as hidden using (word)
            anti join (
                select statement, regexp_extract(lower(table_name), '{WORD}*$') as word
                from resolved.statement_tables semi join tables using (table_name)
            ) as explained using (statement, word)
        """
    store.db.execute(f"""
        insert into output_statements by name
        with touched as (
            select statement, list(distinct id) filter (written and id is not null) as written,
                   bool_or(id is null and all_tables.table_name is not null) as touches_hidden
            from (
                select statement, table_name, written from resolved.statement_tables
                -- Through a temporary table, its expressions may name a table that it does not read itself.
                union all select statement, upstream, false from resolved.statement_edges
                {column_tables}
            ) as statement_tables
            left join (select table_name from all_tables) as all_tables using (table_name)
            left join tables on tables.table_name = statement_tables.table_name
            group by statement
        ), flagged as (
            select *, coalesce(touches_hidden, false) or statement in ({mentions}) as withheld
            from resolved.statements left join touched using (statement)
        )
        select statement, withheld,
               if(withheld, null, text) as text, if(withheld, source_kind, location) as location, line,
               if(withheld, null, routine) as routine, if(withheld, null, link) as link, user_name,
               case when withheld then 'not selected'
                    when coalesce(text, '') = '' then coalesce(why_no_text, 'not in source')
               end as why_no_text,
               if(is_priced, cost * weight, null) as cost,
               list_sort(coalesce(written, [])) as written,
               (not withheld or flagged.written is not null) and flagged.location is not null as shown
        from flagged
        join source_weights using (source)
    """)
