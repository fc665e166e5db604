"""Reads the tags and `meta` flags of a dbt node and of its columns."""

from collections.abc import Iterator

from lineage_report.sensitive import is_sensitive
from lineage_report.sources.dbt.artifacts import Node
from lineage_report.sources.dbt.configs import config_of, meta_of
from lineage_report.sources.dbt.files import as_list, mapping
from lineage_report.store.rows import TagRow


def tag_rows(source: int, table: str, node: Node) -> list[TagRow]:
    columns = ((name.strip('"`'), about) for name, about in mapping(node.get("columns")).items())
    return [
        TagRow(source, table, column, *tag)
        for column, entry in ((None, node), *columns)
        for tag in _tags(entry)
    ]


def _tags(entry: Node) -> Iterator[tuple[str, str | None]]:
    """Yield (name, value). dbt has `tags` and `meta` both at the top of an entry and under `config`."""
    for tag in (*as_list(entry.get("tags")), *as_list(config_of(entry).get("tags"))):
        if isinstance(tag, str | int):
            yield str(tag).strip(), None
    for key, value in meta_of(entry).items():
        if str(value).lower() in ("true", "yes"):
            yield str(key), None
        # Other text in `meta` is often a person's name or a tool's setting.
        elif isinstance(value, str) and is_sensitive(str(key)) and value.lower() not in ("false", "no", ""):
            yield str(key), value
