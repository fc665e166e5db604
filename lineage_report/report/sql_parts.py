"""The parts of the page's data that come from SQL, as JSON text: columns, statements and gaps."""

from collections.abc import Mapping

from lineage_report.store import Store

# The distinct expressions of `columns`, each with its index.
EDGE_EXPRESSIONS = """
    select (row_number() over (order by expression is distinct from '', expression) - 1)::integer as text_id,
           expression
    from (select expression from shown_column_edges union select '')
"""
# The statements of `sql`, each with its index as `number`.
NUMBERED_STATEMENTS = """
    select (row_number() over (order by cost desc, statement) - 1)::integer as number, *
    from output_statements
    where statement in (
        select statement from resolved.statement_edges semi join relations using (table_name, upstream)
    ) or (location is not null and statement in (select statement from shown_hops))
"""


def ordered_arrays(values: Mapping[str, str], order: str) -> str:
    """Return the arguments of `json_object` for one array of each of `values`, all in the same order."""
    return ", ".join(f"'{key}', list({value} order by {order})" for key, value in values.items())


def columns_part(store: Store) -> str:
    # Skip a list that would hold only nulls, as DuckDB would still spend time sorting it.
    types, descriptions, display_names = (
        f"list({column} order by column_id)"
        if store.row(f"select count({column}) from shown_columns")[0]
        else "null"
        for column in ("data_type", "description", "display_name")
    )
    (text,) = store.row(f"""
        with texts as materialized ({EDGE_EXPRESSIONS}), links as (
            select list({{'upstream': upstream_id, 'indirect': (kind = 'indirect')::integer, 'text': text_id}}
                        order by column_id, upstream_id, kind = 'indirect') as links
            from shown_column_edges as edge
            join texts on texts.expression is not distinct from edge.expression
        )
        select if(count(*) = 0, 'null', json_object(
            'counts', (
                select list(coalesce(count, 0) order by id) from tables
                left join (select table_id as id, count(*) as count from shown_columns group by 1) using (id)
            ),
            'names', list(column_name order by column_id),
            'display_names', {display_names},
            'types', {types},
            'descriptions', {descriptions},
            'inferred', coalesce(list_sort(list(column_id) filter (inferred)), []),
            'upstream_counts', list(coalesce(count, 0) order by column_id),
            'upstreams', (select coalesce(list_transform(links, lambda link: link.upstream), []) from links),
            'indirect', (select coalesce(list_transform(links, lambda link: link.indirect), []) from links),
            'expression_ids', (select coalesce(list_transform(links, lambda link: link.text), []) from links),
            'expressions', (select list(expression order by text_id) from texts)
        ))
        from shown_columns
        left join (select column_id, count(*) as count from shown_column_edges group by all) using (column_id)
    """)
    return str(text)


def sql_part(store: Store) -> str:
    (text,) = store.row(f"""
        with made as materialized (
            select distinct statement, table_id, upstream_id
            from resolved.statement_edges join relations using (table_name, upstream)
        ), numbered as materialized ({NUMBERED_STATEMENTS})
        select if(count(*) = 0, 'null', json_object(
            'sources', list(location order by number),
            'lines', list(line order by number),
            'routines', list(routine order by number),
            'texts', list(text order by number),
            'withheld', list(why_no_text order by number),
            'links', list(link order by number),
            'users', list(user_name order by number),
            'statement_counts', (
                select list(coalesce(count, 0) order by table_id, upstream_id) from relations
                left join (select table_id, upstream_id, count(*) as count from made group by all)
                using (table_id, upstream_id)
            ),
            'statements', (
                select list(number order by table_id, upstream_id, number)
                from made join numbered using (statement)
            )
        ))
        from numbered
    """)
    return str(text)


def gaps_part(store: Store) -> str:
    columns = {
        "sources": "location",
        "lines": "line",
        "reasons": "reason",
        "texts": "statement",
        "tables": "written",
        "costs": "round(cost, 6)",
        "users": "user_name",
        "checksums": "checksum",
    }
    arrays = ordered_arrays(columns, "rowid")
    return str(store.row(f"select if(count(*) = 0, 'null', json_object({arrays})) from shown_gaps")[0])


def uses_part(store: Store) -> str:
    locations = {"sources": "source", "lines": "line", "routines": "routine", "reasons": "reason"}
    rows = {"statements": "number", "tables": "table_id", "columns": "column_name", "kinds": "kind"}
    arrays = [
        *(
            f"'{key}', (select list({value} order by number) from locations)"
            for key, value in locations.items()
        ),
        ordered_arrays(rows, "number, table_id, column_name, kind"),
    ]
    (text,) = store.row(f"""
        with numbered as materialized (
            select (dense_rank() over (order by source, line, routine, reason) - 1)::integer as number, *
            from shown_uses
        ), locations as materialized (
            select distinct number, source, line, routine, reason from numbered
        )
        select if(count(*) = 0, 'null', json_object({", ".join(arrays)})) from numbered
    """)
    return str(text)
