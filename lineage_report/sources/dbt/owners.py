"""The owners that a dbt node states: its group, its `meta`, and an exposure's `owner`."""

from collections.abc import Iterator

from lineage_report.sources.dbt.artifacts import Node
from lineage_report.sources.dbt.configs import config_of, meta_of
from lineage_report.sources.dbt.files import as_list
from lineage_report.store.rows import OwnerRow


def owner_rows(source: int, table: str, node: Node) -> Iterator[OwnerRow]:
    if group := _name(config_of(node).get("group") or node.get("group")):
        yield OwnerRow(source, table, group, "dbt group", False)
    if owner := _name(node.get("owner")):
        yield OwnerRow(source, table, owner, "dbt exposure")
    for key, value in meta_of(node).items():
        if str(key).lower() in ("team", "owner") and (name := _name(value)):
            yield OwnerRow(source, table, name, f"dbt {str(key).lower()}")


def _name(value: object) -> str:
    """Return the owner in a text, in a mapping with `name` or `email`, or first in a list of either."""
    first = next(iter(as_list(value)), None)
    if isinstance(first, dict):
        first = first.get("name") or next(iter(as_list(first.get("email"))), None)
    # A value that could not be rendered holds a placeholder such as ${OWNER}.
    return first.strip() if isinstance(first, str) and "${" not in first and "{{" not in first else ""
