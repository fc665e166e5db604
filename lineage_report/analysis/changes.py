"""Compares two reports. The result is the `changes` part that docs/page-data.md describes."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from heapq import nsmallest
from math import isclose
from typing import Any

from lineage_report.analysis.changed_owners import teams_of_breakages, teams_of_changes
from lineage_report.analysis.definitions import name_key
from lineage_report.analysis.downstream import downstream_of
from lineage_report.analysis.gap_changes import changed_gaps
from lineage_report.analysis.graph import Graph
from lineage_report.analysis.matching_names import named_like, with_public_names
from lineage_report.analysis.package_changes import changed_packages
from lineage_report.analysis.production import Production
from lineage_report.analysis.review import Review
from lineage_report.analysis.selection import select_tables
from lineage_report.analysis.snapshot import Snapshot, narrow
from lineage_report.analysis.tag_changes import tags_reached
from lineage_report.analysis.unequal_windows import comparable_parts
from lineage_report.options import Options
from lineage_report.wording import column_label, counted

MOST_COST_MOVES = 200
# Costs are rounded to six decimals, and an own cost adds two of them.
_RELATIVE_NOISE, _ABSOLUTE_NOISE = 1e-6, 2.5e-6
STRUCTURE = tuple(
    f"{what}_{how}" for what in ("tables", "edges", "column_edges") for how in ("added", "removed")
)
DEFINITIONS = ("columns_added", "columns_removed", "columns_modified", "tables_modified")

Json = dict[str, Any]


@dataclass(frozen=True)
class Changes:
    # `summary` has the counts (`about.changes` in the page), and `lists` has the `changes` part.
    summary: Json
    lists: Json
    # What could not be compared, and why.
    notes: list[str]
    both_have_columns: bool
    breaking_only: bool = False
    # The unit of the costs in `downstream`.
    unit: str | None = None

    @property
    def part(self) -> Json:
        """Return `lists` in the form that the page stores. A list that could not be compared is None."""
        unknown = () if self.both_have_columns else ("column_edges_added", "column_edges_removed")
        return self.lists | {key: None for key in unknown if not self.lists[key]}

    @property
    def structure_differs(self) -> bool:
        return any(self.summary[key] for key in STRUCTURE)

    @property
    def may_differ(self) -> bool:
        """True if anything but costs differs, including SQL with a gap."""
        keys = (*DEFINITIONS, "gaps_changed", "tags_reached", "breakages")
        return self.structure_differs or any(self.summary[key] for key in keys)

    @property
    def is_breaking(self) -> bool:
        return bool(self.lists["breakages"])

    def only_breakages(self) -> "Changes":
        """Return these changes with every list emptied but the breakages and what could hide one."""
        emptied = (*STRUCTURE, *DEFINITIONS, "gaps_changed", "tags_reached")
        lists: Json = self.lists | {key: [] for key in (*emptied, "downstream")}
        lists |= dict.fromkeys(("cost_moves", "total_move", "unattributed_move"))
        lists["teams"] = teams_of_breakages(lists)
        summary = self.summary | dict.fromkeys((*emptied, "tables_not_compared"), 0)
        return replace(self, summary=summary, lists=lists, breaking_only=True)


def find_changes(
    old: Snapshot,
    new: Snapshot,
    options: Options,
    hidden: Collection[str],
    production: Snapshot | None = None,
) -> Changes:
    """Compare two reports' tables, edges, columns, gaps and costs, and find what the new one breaks.

    `hidden` names the tables that the options left out of the new report. They are ignored in both.
    """
    old = named_like(with_public_names(old, options), new)
    spelled = {name_key(name): name for name in new.names}
    chosen = old.selected(options)
    absent = [*hidden]
    absent += [
        name for at, name in enumerate(old.names) if at not in chosen and name_key(name) not in spelled
    ]
    left_out = set(map(name_key, absent))
    old, new, unseen = comparable_parts(old, new)
    unseen -= left_out
    surviving = [spelled.get(name_key(name)) for name in old.names]
    # For each old table: its name in the new report, its old name if it was removed, or None if the options
    # leave it out.
    names = [
        new_name or (None if name_key(name) in left_out else name)
        for name, new_name in zip(old.names, surviving, strict=True)
    ]
    lists = {"old": old.stamp, **_table_changes(old, new, names, surviving)}
    notes = []
    if unseen:
        tables = counted(len(unseen), "table")
        notes.append(f"One side covers more days. What only that side shows of {tables} is not compared.")
    column_lists, skipped = _column_changes(old, new, dict(zip(old.names, names, strict=True)))
    lists |= column_lists
    if skipped:
        tables = counted(len(skipped), "table")
        notes.append(f"The column edges of {tables} are not compared, as only one side has the SQL.")
    without_sql = {"old": old.without_sql, "new": new.without_sql}
    lists["gaps_changed"] = changed_gaps(old.gaps, new.gaps, absent, without_sql)
    lists["gaps_changed"] += changed_packages(old.definitions.packages, new.definitions.packages)
    outside = None
    if production:
        outside = Production(named_like(with_public_names(production, options), new), old, new)
    review = Review(old, new, outside, options, [*filter(None, names), *new.names], absent)
    lists |= review.lists(lists)
    lists["teams"] = teams_of_changes(lists, old, new, outside, options)
    notes += review.notes
    reached = tags_reached(old.tags or [], new.tags or [], set(new.names))
    reached = [each for each in reached if name_key(each["table"]) not in unseen]
    lists["tags_reached"] = [] if old.tags is None else reached
    if (old.tags is None and reached) or (new.tags is None and old.tags):
        notes.append("Tags are not compared, as one report is too old to say where they reach.")
    comparable = old.cost_basis is not None and old.cost_basis == new.cost_basis
    lists["cost_moves"] = _cost_moves(old, new, names) if comparable else None
    lists["total_move"] = _move(old.total_cost, new.total_cost) if comparable else None
    lists["unattributed_move"] = _move(old.unattributed_cost, new.unattributed_cost) if comparable else None
    if old.cost_basis != new.cost_basis:
        notes.append(f"Costs are not compared: the old side has {_basis(old)}, and the new {_basis(new)}.")
    summary = {
        "since": old.stamp["built_at"],
        **{
            key: len(lists[key])
            for key in (*STRUCTURE, *DEFINITIONS, "gaps_changed", "tags_reached", "breakages")
        },
        "tables_not_compared": len(review.not_compared | unseen),
        "cost_before": old.total_cost if comparable else None,
    }
    return Changes(
        summary,
        lists,
        notes,
        bool(old.column_edges and new.column_edges),
        unit=(production or new).stamp["unit"],
    )


def select_and_compare(
    old: Snapshot, new: Snapshot, options: Options, production: Snapshot | None = None
) -> Changes:
    """Apply --select and --exclude to both sides, and compare them. A selector may match only one side."""
    new = with_public_names(new, options)
    if not (options.select or options.exclude):
        return find_changes(old, new, options, (), production)
    old = named_like(with_public_names(old, options), new)
    either = [*old.names, *new.names]
    models = [*old.models, *((len(old.names) + index, model) for index, model in new.models)]
    select_tables(either, Graph(len(either), ()), options.select, (), models=models)
    selected = new.selected(options)
    # Also keep the tables that the selector matches only in the old report. Otherwise `+orders` would hide
    # that `orders` lost an upstream edge.
    once_chosen = {name_key(old.names[index]) for index in old.selected(options)}
    allowed = new.selected(replace(options, select=()))
    selected |= {index for index in allowed if name_key(new.names[index]) in once_chosen}
    hidden = [name for index, name in enumerate(new.names) if index not in selected]
    return find_changes(old, narrow(new, selected), options, hidden, production)


def _table_changes(
    old: Snapshot, new: Snapshot, names: list[str | None], surviving: list[str | None]
) -> Json:
    before = {(names[a], names[b]): b for a, b in old.edges if names[a] and names[b]}
    after = dict.fromkeys((new.names[a], new.names[b]) for a, b in new.edges)
    tables = [index for index, name in enumerate(names) if name and not surviving[index]]
    edges = {edge: table for edge, table in before.items() if edge not in after}
    downstream = downstream_of(old.graph, [*tables, *edges.values()], surviving)
    known = set(surviving)
    return {
        "tables_added": [name for name in new.names if name not in known],
        "tables_removed": [{"table": names[index], **downstream[index]} for index in tables],
        "edges_added": [{"upstream": a, "table": b} for a, b in after if (a, b) not in before],
        "edges_removed": [{"upstream": a, "table": b, **downstream[end]} for (a, b), end in edges.items()],
    }


def _column_changes(old: Snapshot, new: Snapshot, names: dict[str, str | None]) -> tuple[Json, set[str]]:
    """Find the column edges that were added and removed.

    Returns those two lists in a dict, and the tables that were skipped because only one report has their SQL.
    """
    new_indexes = {(table, column.lower()): index for index, (table, column) in enumerate(new.columns)}
    columns = [(names[table], column) for table, column in old.columns]
    moved = [new_indexes.get((table or "", column.lower())) for table, column in columns]
    before = {(moved[a], moved[b], kind) for a, b, kind in old.column_edges}
    after = set(new.column_edges)
    failed_now = _failed_without_columns(new)
    failed_before = {(names[a], names[b]) for a, b in _failed_without_columns(old)}
    removed = [
        (a, b, kind)
        for a, b, kind in old.column_edges
        if (moved[a], moved[b], kind) not in after
        and columns[a][0]
        and columns[b][0]
        and (columns[a][0], columns[b][0]) not in failed_now
    ]
    added = [
        (a, b, kind)
        for a, b, kind in new.column_edges
        if (a, b, kind) not in before and (new.columns[a][0], new.columns[b][0]) not in failed_before
    ]
    unknown = new.without_sql | {names.get(table) for table in old.without_sql}
    fed = {*(columns[b][0] for _, b, _ in removed), *(new.columns[b][0] for _, b, _ in added)}
    skipped = {table for table in fed & unknown if table}
    removed = [edge for edge in removed if columns[edge[1]][0] not in skipped]
    downstream = {}
    if removed:
        # If the new report has a table but knows none of its columns, assume that it kept its old ones.
        unlisted = set(new.names).difference(table for table, _ in new.columns)
        labels = [
            column_label(table, column) if table and (new_index is not None or table in unlisted) else None
            for (table, column), new_index in zip(columns, moved, strict=True)
        ]
        downstream = downstream_of(_column_graph(old), (edge[1] for edge in removed), labels)
    keys = ("upstream", "upstream_column", "table", "column", "kind")
    return {
        "column_edges_added": [
            dict(zip(keys, (*new.columns[a], *new.columns[b], kind), strict=True))
            for a, b, kind in added
            if new.columns[b][0] not in skipped
        ],
        "column_edges_removed": [
            dict(zip(keys, (*columns[a], *columns[b], kind), strict=True)) | downstream[b]
            for a, b, kind in removed
        ],
    }, skipped


def _failed_without_columns(side: Snapshot) -> set[tuple[str, str]]:
    """Return the table edges whose runs all failed and that have no column edges.

    A failed job may leave no SQL to read, so these column edges are unknown, not absent.
    """
    if not side.failing:
        return set()
    return side.failing - {(side.columns[a][0], side.columns[b][0]) for a, b, _ in side.column_edges}


def _column_graph(side: Snapshot) -> Graph:
    """Build the graph of a report's column edges.

    As in `impact`, a filter on a table's rows affects everything that its columns feed. So the empty column,
    which stands for the rows, also gets an edge to each of those.
    """
    rows = {table: index for index, (table, column) in enumerate(side.columns) if not column}
    edges = {(a, b) for a, b, _ in side.column_edges}
    edges |= {(rows[side.columns[a][0]], b) for a, b in edges if side.columns[a][0] in rows}
    return Graph(len(side.columns), edges)


def _cost_moves(old: Snapshot, new: Snapshot, names: list[str | None]) -> list[Json]:
    """Return the tables whose cost changed the most between two reports.

    A table costs 0 in a report that lacks it. A table whose cost is unknown in either is left out.
    """
    before = {name: cost for name, cost in zip(names, old.own_costs, strict=True) if name}
    after = dict(zip(new.names, new.own_costs, strict=True))
    costs = ((name, before.get(name, 0.0), after.get(name, 0.0)) for name in before | after)
    moves = (
        (-abs(now - then), name, then, now)
        for name, then, now in costs
        if then is not None and now is not None and _differ(then, now)
    )
    return [
        {"table": name, "before": then, "after": now}
        for _, name, then, now in nsmallest(MOST_COST_MOVES, moves)
    ]


def _differ(before: float, after: float) -> bool:
    return not isclose(before, after, rel_tol=_RELATIVE_NOISE, abs_tol=_ABSOLUTE_NOISE)


def _move(before: float | None, after: float | None) -> Json | None:
    if before is None or after is None or not _differ(before, after):
        return None
    return {"before": before, "after": after}


def _basis(side: Snapshot) -> str:
    if side.cost_basis is None:
        return "none"
    return f"them in {side.stamp['unit']}" + ("" if side.cost_basis[1] else " without queries")
