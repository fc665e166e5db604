"""Fills the store's tables of hops, steps and digests with what an output may say about them."""

from lineage_report.store import Store

# One character of a word that may name a table.
WORD = r"[\pL\pN_$#]"
# The last word of the name of each table that --select or --exclude leaves out.
HIDDEN_WORDS = f"""
    select regexp_extract(lower(table_name), '{WORD}*$') as word
    from all_tables anti join tables using (table_name)
"""


def add_steps(store: Store, *, selected: bool) -> None:
    _add_hops(store)
    _add_earlier_statements(store, selected)
    store.db.execute("""
        insert into shown_steps by name
        with inputs as (
            select statement, step,
                   list_sort(list(distinct input_step) filter (input_step is not null)) as input_steps,
                   list_sort(list(distinct column_id) filter (column_id is not null)) as input_columns
            from resolved.step_inputs as input
            left join shown_columns as shown
              on shown.table_name = input.table_name and lower(shown.column_name) = lower(input.column_name)
            group by all
        )
        select * exclude (literals) replace (coalesce(input_steps, []) as input_steps,
                          coalesce(input_columns, []) as input_columns)
        from resolved.column_steps left join inputs using (statement, step)
        where statement in (select statement from shown_hops where step is not null);

        insert into shown_digests by name
        select statement, id as table_id, table_name, column_name, digest, checksum,
               if(withheld, null, expression) as expression, location, digests.line
        from resolved.column_digests as digests
        join tables using (table_name)
        join output_statements using (statement)
        -- A built report has only checksums, which are too short to show that two rows are alike.
        qualify digest is null or row_number() over (
            partition by id, column_name, digest order by statement, digests.line
        ) = 1
    """)


def _add_hops(store: Store) -> None:
    store.db.execute("""
        insert into shown_hops by name
        select distinct fed.column_id, feeding.column_id as upstream_id, kind, statement, transform,
               if(withheld, null, expression) as expression, if(withheld, null, step) as step,
               edge.line, last_line,
               if(text is null, null, text_line) as text_line,
               if(text is null, null, last_text_line) as last_text_line
        from all_column_edges as edge
        join shown_columns as fed using (column_node)
        join shown_columns as feeding on feeding.column_node = upstream_column_node
        join output_statements using (statement);

        insert into shown_column_edges by name
        with grouped as (
            select column_id, upstream_id, kind, list(expression) as expressions,
                   list(transform) as transforms
            from shown_hops group by all
        ), distinct_values as (
            select column_id, upstream_id, kind, list_sort(list_distinct(transforms)) as transforms,
                   list_sort(list_distinct(expressions)) as known,
                   list_count(expressions) < len(expressions) as has_unknown
            from grouped
        )
        select edge.column_id, upstream_id, kind, nullif(array_to_string(transforms, '; '), '') as transform,
               -- Empty means a plain copy, which is unknown if another hop's expression is hidden.
               case when known in ([], ['']) then if(has_unknown, null, '')
                    -- Among other expressions, a plain copy is shown as the upstream column's name.
                    else concat_ws('; ', if(known[1] = '' and kind = 'direct', feeding.column_name, null),
                                   array_to_string(if(known[1] = '', known[2:], known), '; '),
                                   if(has_unknown, '?', null))
               end as expression
        from distinct_values as edge join shown_columns as feeding on feeding.column_id = upstream_id
    """)


def _add_earlier_statements(store: Store, selected: bool) -> None:
    # No list of the tables of an earlier statement is kept, so any word that names a hidden table counts.
    names_hidden = f"""
        list_has_any(
            regexp_extract_all(lower(concat_ws(' ', text, location, routine)), '{WORD}+'),
            (select coalesce(list(distinct word), []) from ({HIDDEN_WORDS}))
        )
    """
    store.db.execute(f"""
        insert into shown_earlier_statements by name
        select statement, earlier_statement, earlier.line,
               coalesce(if(is_hidden, null, earlier.location), final.location) as location,
               if(is_hidden, null, earlier.routine) as routine, if(is_hidden, null, earlier.text) as text,
               case when is_hidden then 'not selected'
                    when earlier.text is null then coalesce(earlier.why_no_text, 'not redactable')
               end as why_no_text
        from (
            select *, {names_hidden if selected else "false"} as is_hidden
            from resolved.earlier_statements as earlier
        ) as earlier
        join output_statements as final using (statement)
        where not withheld
    """)
