"""Chooses and words the findings that lead the page and the terminal's summary.

They are stored in `about`, so that the page's first screen does not have to open any other data.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lineage_report.analysis.changes import Changes
from lineage_report.report.change_formats import headline
from lineage_report.report.formats import readable_number, readable_pair
from lineage_report.store import Store
from lineage_report.wording import counted, counted_days

Json = Mapping[str, Any]

# Costs wander from day to day. To be a finding, one must move by this share of what it was...
NOTABLE_MOVE = 0.2
# ...and by this share of the total cost.
NOTABLE_SHARE = 0.001

# The lists of changes in which to look for the main one, most serious first, and what each says of its item.
_CHANGE_LISTS = {
    "tables_removed": "was removed",
    "columns_removed": "was removed",
    "tables_modified": "was modified",
    "columns_modified": "was modified",
    "edges_removed": "lost an input",
    "column_edges_removed": "lost an input",
    "tables_added": "is new",
    "columns_added": "is new",
    "edges_added": "has a new input",
    "column_edges_added": "has a new input",
}


@dataclass(frozen=True)
class Finding:
    """For example: Cost rose | in the last 7 days | shop.ml.scores | went from 2.00 to 7.00 CRU/day."""

    # One of "health", "rises", "unread", "overbuilt", "breakages", "changes" and "cost_moves".
    kind: str
    title: str
    # About everything that was found of this kind.
    summary: str
    # The main table, if there is one, and the rest of the sentence about it.
    table: str | None
    detail: str
    column: str | None = None


def find_findings(
    store: Store, about: Json, rankings: Json, health: Json | None, changes: Changes | None
) -> list[Finding]:
    """Return what is broken, what rose, what could be stopped and what changed, where there is any."""
    found = (
        _broken(store, about, health) if health else None,
        _rise(store, about, rankings.get("rises")),
        _unread(store, about, rankings.get("unread_branches"))
        or _overbuilt(store, about, rankings.get("overbuilt")),
        _breakages(changes) or _change(changes) or _cost_change(about, changes) if changes else None,
    )
    return [finding for finding in found if finding]


def health_summary(counts: Json | None) -> str:
    """Return text such as "1 failing, 3 stale" for `about.health`. It is empty if nothing is wrong."""
    return ", ".join(
        f"{counts[key]:,} {key}" for key in ("failing", "late", "stale") if counts and counts[key]
    )


def _broken(store: Store, about: Json, health: Json) -> Finding | None:
    summary = health_summary(about["health"])
    if not summary:
        return None
    if not health["problems"]:
        return Finding("health", "Broken", summary, None, "The cause is not among the selected tables")
    main = health["problems"][0]
    effect = f", and holds up {counted(main['holds_up'], 'table')}" if main["holds_up"] else ""
    detail = f"is {main['status']}{effect or ': ' + main['evidence']}"
    return Finding("health", "Broken", summary, _name(store, main["table"]), detail)


def _rise(store: Store, about: Json, rises: Json | None) -> Finding | None:
    if not rises:
        return None
    span = "24 hours" if rises["days"] == 1 else f"{rises['days']} days"
    summary = f"in the last {span}"
    if main := next((row for row in rises["tables"] if _is_notable(row, about)), None):
        return Finding("rises", "Cost rose", summary, _name(store, main["table"]), _move(main, about))
    for key, subject in (("unattributed", "Unattributed cost"), ("total", "The total")):
        if (move := rises.get(key)) and _is_notable(move, about):
            return Finding("rises", "Cost rose", summary, None, f"{subject} {_move(move, about)}")
    return None


def _unread(store: Store, about: Json, branches: list[Json] | None) -> Finding | None:
    if not branches:
        return None
    summary = counted(sum(len(branch["tables"]) for branch in branches), "table")
    costs = [branch["cost"] for branch in branches]
    if None not in costs:
        summary += f", {_per_day(sum(costs), about)}"
    main = branches[0]["tables"][0]
    (cost,) = store.row(f"select dml_share from tables where id = {int(main)}")
    # The window is named, because a short one misses weekly and monthly readers.
    days = about["window"]["days"]
    unread = f"unread for {counted_days(days, 1)}" if days else "unread"
    detail = f"is {unread}" if cost is None else f"costs {_per_day(cost, about)}, {unread}"
    return Finding("unread", "Could be stopped", summary, _name(store, main), detail)


def _overbuilt(store: Store, about: Json, tables: list[Json] | None) -> Finding | None:
    if not tables:
        return None
    summary = f"{counted(len(tables), 'table')} rebuilt more than read"
    detail = f"could save up to {_per_day(tables[0]['excess'], about)}"
    return Finding("overbuilt", "Could run less often", summary, _name(store, tables[0]["table"]), detail)


def _breakages(changes: Changes) -> Finding | None:
    uses = Counter(
        (use["table"], use["column"]) for use in changes.lists["breakages"] if use["kind"] != "unreadable"
    )
    if not uses:
        return None
    ((table, column), count), *_ = uses.most_common(1)
    detail = f"was removed, but has {counted(count, 'use')}"
    return Finding("breakages", "Changed", headline(changes.summary), table, detail, column or None)


def _change(changes: Changes) -> Finding | None:
    if not changes.may_differ:
        return None
    summary = headline(changes.summary)
    for key, detail in _CHANGE_LISTS.items():
        if items := changes.lists[key]:
            main = {"table": items[0]} if key == "tables_added" else max(items, key=_downstream_count)
            reach = f", with {count:,} downstream" if (count := _downstream_count(main)) else ""
            return Finding(
                "changes", "Changed", summary, main["table"], detail + reach, main.get("column") or None
            )
    return Finding("changes", "Changed", summary, None, "Its effect on lineage is unknown")


def _cost_change(about: Json, changes: Changes) -> Finding | None:
    moves = (move for move in changes.lists["cost_moves"] or () if _is_notable(move, about))
    if (main := next(moves, None)) is None:
        return None
    return Finding("cost_moves", "Changed", "since the earlier report", main["table"], _move(main, about))


def _downstream_count(item: Json) -> int:
    return item.get("downstream_count") or 0


def _is_notable(move: Json, about: Json) -> bool:
    before, after = move["before"], move["after"]
    if before is None or after is None or before == after:
        return False
    total = about["cost"]["total"] or about["cost"]["dml"] or 0
    return bool(abs(after - before) >= max(NOTABLE_MOVE * before, NOTABLE_SHARE * total))


def _move(move: Json, about: Json) -> str:
    before, after = readable_pair(move["before"], move["after"])
    return f"went from {before} to {after} {about['unit']}/day"


def _per_day(cost: float, about: Json) -> str:
    return f"{readable_number(cost)} {about['unit']}/day"


def _name(store: Store, table: int) -> str:
    return str(store.row(f"select table_name from tables where id = {int(table)}")[0])
