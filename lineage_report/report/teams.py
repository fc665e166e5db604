"""The teams to tell, as `impact` and `diff` print them."""

from collections.abc import Mapping, Sequence
from typing import Any

from lineage_report.report.formats import as_table

TITLE = "Teams to tell"
COLUMNS = ("owner", "tables", "such as")
NO_OWNER = "(no owner)"
_NAMES_SHOWN = 3


def team_rows(teams: Sequence[Mapping[str, Any]]) -> list[tuple[Any, ...]]:
    return [(team["owner"] or NO_OWNER, len(team["tables"]), team["tables"][:_NAMES_SHOWN]) for team in teams]


def teams_as_table(teams: Sequence[Mapping[str, Any]]) -> str:
    rows = [(owner, count, ", ".join(names)) for owner, count, names in team_rows(teams)]
    return f"{TITLE}\n{as_table(COLUMNS, rows)}"
