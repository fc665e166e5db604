"""The teams to tell about the changes that `diff` finds."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from lineage_report.analysis.definitions import name_key
from lineage_report.analysis.owners import configured_owner, teams_to_tell
from lineage_report.analysis.production import Production
from lineage_report.analysis.snapshot import Snapshot
from lineage_report.options import Options
from lineage_report.people import WITHHELD_OWNER, plain_team_names

_CHANGED = ("columns_removed", "columns_modified", "tables_modified", "tables_removed", "downstream")
_REWIRED = ("columns_added", "edges_added", "edges_removed", "column_edges_added", "column_edges_removed")


def teams_of_changes(
    lists: Mapping[str, Any], old: Snapshot, new: Snapshot, production: Production | None, options: Options
) -> list[dict[str, Any]]:
    """List the owners of the tables that changed, broke or lie downstream.

    The config wins, then the new side, then the old one, then production.
    """
    owners: dict[str, tuple[str, bool]] = {}
    if production:
        owners |= {production.key(table): owner for table, owner in production.snapshot.owners.items()}
    for side in (old, new):
        owners |= {name_key(table): owner for table, owner in side.owners.items()}
    if not owners and not options.owners:
        return []
    # A built report is compared as it is, so the config has not been applied to it.
    patterns = [(each.longest_text, re.compile(each.expression), each.label) for each in options.owners[::-1]]
    plain = plain_team_names([*options.teams, *(owner for owner, person in owners.values() if not person)])

    def owner_of(table: str) -> str | None:
        name = table.lower()
        label = next(
            (label for text, pattern, label in patterns if text in name and pattern.search(name)), None
        )
        owner, person = (
            configured_owner(label, options) if label else owners.get(name_key(table), (None, False))
        )
        return WITHHELD_OWNER if person and not options.with_users else plain.get(owner or "", owner)

    return teams_to_tell((table, owner_of(table)) for table in dict.fromkeys(_tables(lists)))


def teams_of_breakages(lists: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Narrow the teams to tell to those whose tables are part of a breakage."""
    broken = set(_broken(lists))
    owned = ((table, team["owner"]) for team in lists["teams"] for table in team["tables"])
    return teams_to_tell(pair for pair in owned if pair[0] in broken)


def _broken(lists: Mapping[str, Any]) -> Iterator[str]:
    for place in (*lists["breakages"], *lists["unchecked"]):
        yield from filter(None, (place["reader"], place["table"]))


def _tables(lists: Mapping[str, Any]) -> Iterator[str]:
    yield from _broken(lists)
    yield from (item["table"] for key in (*_CHANGED, *_REWIRED) for item in lists[key])
    yield from lists["tables_added"]
