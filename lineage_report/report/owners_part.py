"""The page's `owners` part, which docs/page-data.md describes."""

from lineage_report.store import Store


def owners_part(store: Store) -> str:
    if not store.row("select count(owner) from tables")[0]:
        return "null"
    (text,) = store.row("""
        with names as (
            select owner, row_number() over (order by owner) - 1 as number
            from (select distinct owner from tables where owner is not null)
        )
        select json_object(
            'names', (select list(owner order by number) from names),
            'people', (select list(number order by number) from names join people using (owner)),
            'tables', list(coalesce(number, -1) order by id)
        )
        from tables left join names using (owner)
    """)
    return str(text)
