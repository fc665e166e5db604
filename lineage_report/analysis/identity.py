"""Decides which spellings are one table."""

from lineage_report.store import Store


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
                union select table_name from costs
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

        update edges set table_name = shown from respelled where table_name = spelling;
        update edges set upstream = shown from respelled where upstream = spelling;
        update costs set table_name = shown from respelled where table_name = spelling;
        delete from edges where table_name = upstream;
    """)
