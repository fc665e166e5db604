"""Decides which spellings are one table."""

from lineage_report.store import FACT_TABLES, Store


def identify_tables(store: Store) -> None:
    """Write every fact under the one name that its table shows.

    Case is ignored. A two-part name joins a three-part one when only that one fits. A topic or a volume never
    joins a table: its prefix is in capitals, which tells it from a database that happens to be called kafka.
    """
    store.db.execute("""
        create temp table respelled as
        with spellings as (
            select spelling, regexp_extract(spelling, '^(KAFKA|VOLUME)[.]') as prefix,
                   lower(substring(spelling, length(prefix) + 1)) as path
            from (
                select table_name from edges union select upstream from edges
                union select table_name from costs union select table_name from objects
            ) as listed(spelling)
            where spelling is not null
        ), folded as (
            select prefix, path, max(spelling) as name from spellings group by all
        ), only_fit as (
            select prefix, substring(path, strpos(path, '.') + 1) as path, max(name) as name
            from folded where len(split(path, '.')) = 3
            group by all having count(*) = 1
        )
        select spelling, coalesce(only_fit.name, folded.name) as shown
        from spellings join folded using (prefix, path) left join only_fit using (prefix, path)
        where spelling <> shown;

    """)
    if store.row("select count(*) from respelled")[0]:
        for table, columns in FACT_TABLES.items():
            for column in ("table_name", "upstream"):
                if f"{column} varchar" in columns:
                    store.db.execute(
                        f"update {table} set {column} = shown from respelled where {column} = spelling"
                    )
    store.db.execute("delete from edges where table_name = upstream")
