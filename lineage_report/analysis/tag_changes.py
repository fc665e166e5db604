"""Finds the tags that reach a table in one report, and did not in an earlier one."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from lineage_report.analysis.definitions import name_key
from lineage_report.page_format import BuiltReport, rows_of
from lineage_report.store import Store


class HeldTag(NamedTuple):
    table: str
    column: str | None
    # As `name` or `name=value`.
    tag: str
    # The table where the tag is set. None if the report leaves that table out.
    origin: str | None


def tags_in_store(store: Store) -> list[HeldTag]:
    rows = store.db.execute("""
        select tables.table_name, column_name, concat_ws('=', name, value), tables.table_name
        from shown_tags join tables on id = table_id left join shown_columns using (column_id)
        union all
        select fed.table_name, fed.column_name, concat_ws('=', name, value), origin.table_name
        from inherited_tags join shown_columns as fed using (column_id)
        left join shown_columns as origin on origin.column_id = origin_column_id
    """)
    return [HeldTag(*row) for row in rows.fetchall()]


def tags_in_report(report: BuiltReport) -> list[HeldTag] | None:
    """Return None for a report that is too old to say which tags its columns inherit."""
    if "tag_flow" not in report.parts:
        return None
    held = [
        HeldTag(table, column, _label(name, value), table) for table, column, name, value in report.tags()
    ]
    if inherited := report.part("tag_flow").get("inherited"):
        columns = report.columns()
        for index, name, value, origin in rows_of(inherited, "columns", "names", "values", "origins"):
            table, column = columns[index]
            held.append(
                HeldTag(table, column, _label(name, value), None if origin is None else columns[origin][0])
            )
    return held


def _label(name: str, value: str | None) -> str:
    return name if value is None else f"{name}={value}"


def tags_reached(old: list[HeldTag], new: list[HeldTag], shown: Collection[str]) -> list[dict[str, Any]]:
    """List each tag that one of the tables `shown` now inherits from another table, and did not have before.

    If the tag is set on a table outside `shown`, that table is not named.
    """
    before = {(name_key(held.table), held.tag.lower()) for held in old}
    found: dict[tuple[str, str], list[HeldTag]] = defaultdict(list)
    for held in new:
        if held.table not in shown or held.origin == held.table:
            continue
        if (name_key(held.table), held.tag.lower()) not in before:
            found[held.tag, held.table].append(held)
    return [
        {
            "tag": tag,
            "table": table,
            "columns": sorted({held.column for held in group if held.column}),
            "from": sorted({held.origin for held in group if held.origin and held.origin in shown}),
        }
        for (tag, table), group in sorted(found.items())
    ]
