"""Turns the renderings of a model into the queries that fill its table."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lineage_report.sources.dbt.files import Yaml, mapping
from lineage_report.templating import Rendered

CTE_PREFIX = "__dbt__cte__"
_LEADING_WITH = re.compile(
    r"(?:\s|--[^\n]*|//[^\n]*|/\*.*?\*/)*+with\b(?:\s+recursive\b)?", re.IGNORECASE | re.DOTALL
)


def without_repeats(renderings: Sequence[Rendered]) -> list[Rendered]:
    """Drop each rendering to which another only adds words, as `is_incremental()` adds a WHERE clause."""
    if len(renderings) == 1:
        return list(renderings)
    kept: list[Rendered] = []
    for one in sorted(renderings, key=lambda each: -len(each.text.split())):
        if not any(_is_part_of(one.text, other.text) for other in kept):
            kept.append(one)
    return kept


def _is_part_of(short: str, long: str) -> bool:
    remaining = iter(long.split())
    return all(word in remaining for word in short.split())


def with_ctes(query: Rendered, ctes: dict[str, str]) -> Rendered:
    """Put the queries of ephemeral models first among a query's CTEs, as dbt does."""
    if not ctes:
        return query
    added = ", ".join(f"{name} as (\n{text}\n)" for name, text in ctes.items())
    found = _LEADING_WITH.match(query.text)
    at = found.end() if found else 0
    text = f"{query.text[:at]} {added},{query.text[at:]}" if found else f"with {added} {query.text}"
    row = query.text.count("\n", 0, at)
    lines = query.lines[:row] + query.lines[row : row + 1] * added.count("\n") + query.lines[row:]
    return replace(query, text=text, lines=lines)


def with_snapshot_columns(query: Rendered, config: Yaml) -> Rendered:
    """Add the columns that dbt adds to a snapshot, so that later models can select them."""
    changed = config.get("updated_at") or "current_timestamp"
    values = {
        "dbt_scd_id": "null",
        "dbt_updated_at": changed,
        "dbt_valid_from": changed,
        "dbt_valid_to": changed,
    }
    if config.get("hard_deletes") == "new_record":
        values["dbt_is_deleted"] = "null"
    names = mapping(config.get("snapshot_meta_column_names"))
    added = " ".join(
        ", ".join(f"{value} as {names.get(name) or name}" for name, value in values.items()).split()
    )
    text = f"select *, {added} from ({query.text}\n) as snapshot_query"
    return replace(query, text=text, lines=query.lines + query.lines[-1:])
