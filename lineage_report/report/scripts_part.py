"""The part of the page's data that says what each procedure and file reads and writes, as JSON text."""

from lineage_report.store import Store

_KINDS_OF_FILES = ["SQL files", "Python files", "shell scripts"]
# Other sources mix files with jobs, whose location is a label or the name of an export.
_FILE_NAME = r"(?i)\.(sqlx?|[hp]ql|ddl|py|ipynb|sh|ya?ml|json|xml|conf)$"


def scripts_part(store: Store) -> str:
    (text,) = store.row(f"""
        with visible as materialized (
            select statement, shown.location, shown.line, shown.routine,
                   source_kind in {_KINDS_OF_FILES}
                       or (shown.cost is null and regexp_matches(shown.location, '{_FILE_NAME}')) as in_file
            from output_statements as shown
            join resolved.statements using (statement) join source_weights using (source)
            where shown.shown and not withheld and (in_file or shown.routine is not null)
        ), members as materialized (
            select statement, 'routine' as kind, routine as name, if(in_file, location, null) as related
            from visible where routine is not null
            union all select statement, 'file', location, routine from visible where in_file
        ), entries as (
            select kind, name, list_sort(list(distinct related) filter (related is not null)) as related
            from members group by kind, name
        ), mentions as (
            select statement, table_name, written from resolved.statement_tables
            union all select statement, upstream, false from resolved.statement_edges
            union all select statement, table_name, true from resolved.statement_edges
        ), touched as (
            select members.kind, name, list_sort(list(distinct id) filter (not written)) as reads,
                   list_sort(list(distinct id) filter (written)) as writes
            from members join mentions using (statement) join tables using (table_name)
            group by members.kind, name
        ), unread as (
            select kind, name,
                   list_sort(list(distinct {{'source': location, 'line': gaps.line, 'reason': reason}}))
                       as gaps
            from members join visible using (statement) join resolved.gaps using (statement)
            group by kind, name
        )
        select if(count(*) = 0, 'null', json_object(
            'names', list(name order by kind desc, name),
            'kinds', list(kind order by kind desc, name),
            {_lists("related", "reads", "writes", "gaps")}
        ))
        from entries left join touched using (kind, name) left join unread using (kind, name)
    """)
    return str(text)


def _lists(*columns: str) -> str:
    return ", ".join(f"'{each}', list(coalesce({each}, []) order by kind desc, name)" for each in columns)
