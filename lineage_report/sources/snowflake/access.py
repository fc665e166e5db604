"""Reads the objects and columns that ACCESS_HISTORY lists for a query."""

import json
from collections.abc import Iterator
from typing import Any

from lineage_report.resolve.listed_objects import ListedColumnEdge, ListedObjects
from lineage_report.sql.session.naming import storage_name

_TRUNCATED = "Snowflake lists only some of this statement's objects, as the list was too long"
_UNREADABLE = "The list of this statement's objects is not valid JSON. A spreadsheet may have cut it short"


def read_objects(text: str) -> ListedObjects:
    """Read the `objects` column of queries/jobs.sql."""
    try:
        lists = json.loads(text)
        direct, base, modified = (_records(lists[name]) for name in ("direct", "base", "modified"))
    except (ValueError, KeyError, TypeError):
        return ListedObjects(gap=_UNREADABLE)
    views = [each for each in direct + modified if _domain(each).endswith("view")]
    reads, scanned, writes, view_names = (
        frozenset(name for each in objects for name in _names(each))
        for objects in (direct, base, modified, views)
    )
    edges = tuple(dict.fromkeys(edge for each in modified for edge in _column_edges(each)))
    return ListedObjects(
        reads, scanned, writes, view_names, edges, _TRUNCATED if '"TRUNCATED"' in text else None
    )


def _records(listed: Any) -> list[dict[str, Any]]:
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _domain(listed: dict[str, Any]) -> str:
    return str(listed.get("objectDomain") or "").lower()


def _names(listed: dict[str, Any]) -> list[str]:
    """Return an object's names as the SQL engine spells them. A function or a procedure has none."""
    if locations := listed.get("location") or listed.get("locations"):
        return [
            storage_name(str(each)) for each in (locations if isinstance(locations, list) else [locations])
        ]
    name, domain = str(listed.get("objectName") or "").replace('"', "").lower(), _domain(listed)
    if name in ("", "truncated"):
        return []
    if domain == "stage":
        # A user's stage is listed under the name of that user, and a table's under that of the table.
        is_named = str(listed.get("stageKind") or "").lower() not in ("user", "table")
        return [f"@{name}"] if is_named else []
    return [name] if domain.endswith(("table", "view", "stream")) else []


def _column_edges(modified: dict[str, Any]) -> Iterator[ListedColumnEdge]:
    for column in _records(modified.get("columns")):
        for source in _records(column.get("directSources")):
            own, other = (str(each.get("columnName") or "").strip('"').lower() for each in (column, source))
            if {own, other}.isdisjoint(("", "truncated")):
                yield from (
                    ListedColumnEdge(upstream, other, table, own)
                    for table in _names(modified)
                    for upstream in _names(source)
                )
