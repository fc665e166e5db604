"""Chooses each table's owner."""

from lineage_report.analysis.patterns import match_patterns
from lineage_report.options import Options
from lineage_report.store import Store


def add_owners(store: Store, options: Options) -> None:
    """Fill `all_tables.owner`."""
    if not options.owners:
        return
    match_patterns(store, options.owners, "owners", options)
    store.db.execute("""
        update all_tables set owner = chosen.label
        from (select node, arg_max(label, pattern) as label from pattern_matches group by node) as chosen
        where chosen.node = all_tables.node
    """)
