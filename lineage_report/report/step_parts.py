"""The parts of the page's data that show how each column is computed, as JSON text."""

from collections.abc import Mapping

from lineage_report.report.sql_parts import EDGE_EXPRESSIONS, NUMBERED_STATEMENTS
from lineage_report.store import Store

# Counts compress better than last lines, as nearly all of them are 1.
_LINES = {
    "lines": "line",
    "line_counts": "last_line - line + 1",
    "marks": "text_line",
    "mark_counts": "last_text_line - text_line + 1",
}


def steps_part(store: Store) -> str:
    if not store.row("select exists (from shown_hops) or exists (from shown_earlier_statements)")[0]:
        return "null"
    shared = {"statements": "number", "transforms": "transform", "expression_ids": "text_id", **_LINES}
    hops = _arrays(
        shared | {"steps": "step_id"},
        "hops",
        "column_id, upstream_id, kind = 'indirect', number, line, text_line, text_id, step_id, transform, "
        "last_line, last_text_line",
    )
    steps = _arrays(
        shared
        | {"kinds": "kind", "names": "name", "columns": "column_name", "earlier": "earlier_id"}
        | {"inputs": "inputs", "input_columns": "input_columns"},
        "steps",
        "step_id",
    )
    earlier = _arrays(
        {"sources": "location", "lines": "line", "routines": "routine"}
        | {"texts": "text", "withheld": "why_no_text"},
        "(select distinct earlier_id, location, line, routine, text, why_no_text from earlier)",
        "earlier_id",
    )
    (text,) = store.row(f"""
        with numbered as materialized (select number, statement from ({NUMBERED_STATEMENTS})),
        edge_texts as materialized ({EDGE_EXPRESSIONS}),
        new_texts as materialized (
            select (row_number() over (order by expression) - 1 + (select count(*) from edge_texts))::integer
                       as text_id, expression
            from (
                select expression from shown_hops union select expression from shown_steps
                except select expression from edge_texts
            )
        ), texts as materialized (from edge_texts union all from new_texts),
        earlier as materialized (
            select *, dense_rank() over (order by location, line, routine, text, why_no_text) - 1
                          as earlier_id
            from shown_earlier_statements join numbered using (statement)
        ), step_ids as materialized (
            select *, row_number() over (order by number, step) - 1 as step_id
            from shown_steps join numbered using (statement)
        ), inputs as (
            select reader.step_id, list_sort(list(input.step_id)) as inputs
            from (select statement, step_id, unnest(input_steps) as step from step_ids) as reader
            join step_ids as input using (statement, step) group by all
        ), steps as (
            select step_ids.*, coalesce(inputs.inputs, []) as inputs, text_id, earlier_id
            from step_ids left join inputs using (step_id)
            left join earlier using (statement, earlier_statement)
            join texts on texts.expression is not distinct from step_ids.expression
        ), hops as (
            select shown_hops.*, numbered.number, step_id, text_id
            from shown_hops left join numbered using (statement) left join step_ids using (statement, step)
            join texts on texts.expression is not distinct from shown_hops.expression
        )
        select json_object(
            'hop_counts', (
                select coalesce(list(count order by column_id, upstream_id, kind = 'indirect'), [])
                from (select column_id, upstream_id, kind, count(*) as count from shown_hops group by all)
            ),
            'expressions', (select coalesce(list(expression order by text_id), []) from new_texts),
            'hops', ({hops}),
            'steps', ({steps}),
            'earlier', ({earlier}),
            'earlier_statements', (
                select coalesce(list(coalesce(ids, []) order by number), []) from numbered left join (
                    select number, list(earlier_id order by earlier_statement) as ids
                    from earlier group by all
                ) using (number)
            )
        )
    """)
    return str(text)


def digests_part(store: Store) -> str:
    if not store.row("select exists (from shown_digests)")[0]:
        return "null"
    # A column's position takes far less room than its name. A constant column may be in no list of columns.
    rows = f"""
        shown_digests left join (select number, statement from ({NUMBERED_STATEMENTS})) using (statement)
        left join (
            select table_id, column_name, column_id - min(column_id) over (partition by table_id) as ordinal
            from shown_columns
        ) using (table_id, column_name)
    """
    query = _arrays(
        {
            "tables": "table_id",
            "columns": "coalesce(to_json(ordinal), to_json(column_name))",
            "checksums": "checksum",
            "expressions": "expression",
            "statements": "number",
            "sources": "if(number is null, location, null)",
            "lines": "line",
        },
        rows,
        "table_id, number, ordinal, column_name, line, checksum, location",
    )
    return str(store.row(query)[0])


def _arrays(values: Mapping[str, str], rows: str, order: str) -> str:
    """Return a query for a JSON object with one array for each of `values`. The rows are sorted only once."""
    fields = ", ".join(f"'{key}': {value}" for key, value in values.items())
    arrays = ", ".join(
        f"'{key}', coalesce(list_transform(items, lambda item: item['{key}']), [])" for key in values
    )
    return (
        f"select json_object({arrays}) from (select list({{{fields}}} order by {order}) as items from {rows})"
    )
