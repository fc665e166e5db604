"""Lists what depends on a table or a column without making an edge: queries, dbt exposures and gaps."""

from lineage_report.store import Store

WITHHELD_LOCATION = "Withheld"
WITHHELD_REASON = "Withheld: it may name a table that is left out"
# Matches a gap's reason if the statement may touch tables that its text does not name.
_MAY_TOUCH_ANY_TABLE = "(?i)dynamic sql|only known when|is not among the scripts"


def tables_named_by_gaps(tables: str) -> str:
    """Return a query for (statement, table_name): the `tables` that each statement with a gap names."""
    return f"""
        select statement, table_name
        from (select *, split_part(name, '.', -1) as last_part from resolved.gap_names)
        join (
            select table_name, regexp_replace(lower(table_name), '^[^./]*:', '') as path,
                   split_part(path, '.', -1) as last_part
            from {tables}
        ) using (last_part)
        where ends_with('.' || path, '.' || name) or ends_with('.' || name, '.' || path)
        union select statement, table_name
        from resolved.statement_tables semi join resolved.gaps using (statement)
    """


def add_uses(store: Store) -> None:
    """Fill `shown_uses`. A row with no table is a gap that could hide a use of any table."""
    store.db.execute(f"""
        insert into shown_uses by name
        with reasons as (
            select statement, min(reason) as reason from resolved.gaps group by statement
        ), named_tables as (
            {tables_named_by_gaps("tables")}
        ), without_edge as (
            from resolved.statement_tables anti join (
                select statement, unnest([table_name, upstream]) as table_name from resolved.statement_edges
            ) using (statement, table_name)
            anti join resolved.gaps using (statement)
        ), found as (
            select statement, table_name, column_name, kind, reason from resolved.uses
            union all
            select statement, table_name, '*', 'gap', null from named_tables
            union all
            select statement, null, '*', 'gap', reason from resolved.gaps
            where regexp_matches(reason, '{_MAY_TOUCH_ANY_TABLE}')
            union all
            select statement, table_name, '', if(written, 'write', 'read'), null
            from without_edge join resolved.statements using (statement)
            where not written or routine is not null
        )
        select min(statement) as statement, id as table_id, table_name, column_name, found.kind,
               location as source, line, max(routine) as routine,
               min(case when found.kind <> 'gap' then null
                        when withheld then '{WITHHELD_REASON}'
                        else coalesce(found.reason, reasons.reason) end) as reason
        from found
        join output_statements using (statement)
        semi join (select statement from resolved.statements where location is not null) using (statement)
        left join reasons using (statement)
        left join (select id, table_name from tables) using (table_name)
        where id is not null or table_name is null
        group by all
    """)
