"""Warns when a short name such as `orders` may be the same table as a longer one, `prod.sales.orders`."""

from lineage_report.store import Store


def note_short_names(store: Store) -> None:
    """Add a note that counts the short table names that match the end of a longer name.

    The note names no table, because a later report may copy the note and exclude that table.
    """
    store.stage("complete_names", ["name varchar"], [(name.lower(),) for name in store.complete_names])
    (count,) = store.row("""
        with named as (
            select split(lower(table_name), '.') as parts from tables
            where kind in ('table', 'view') and not contains(table_name, ':')
        ), endings as (
            select unnest([parts[2:], parts[3:]]) as parts from named
        )
        select count(*) from named semi join endings using (parts)
        where len(parts) < 3 and array_to_string(parts, '.') not in (from complete_names)
    """)
    if count:
        subject = "1 short table name stays" if count == 1 else f"{count:,} short table names stay"
        store.notes.append(
            f"{subject} apart from longer names that end the same way. "
            "If they are the same tables, complete the short names with --database and --schema."
        )
