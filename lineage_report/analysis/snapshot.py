"""A snapshot holds a report's tables, edges, columns and costs, so that two reports can be compared."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from lineage_report.analysis.definitions import (
    ColumnKey,
    Definitions,
    definitions_in_report,
    definitions_in_store,
    name_key,
)
from lineage_report.analysis.formulas import Formulas, formulas_in_report, formulas_in_store
from lineage_report.analysis.gap_changes import GapStatement, gaps_in_report, gaps_in_store
from lineage_report.analysis.graph import Graph
from lineage_report.analysis.selection import ModelNames, dbt_model_names, select_tables
from lineage_report.analysis.tag_changes import HeldTag, tags_in_report, tags_in_store
from lineage_report.measures import LAST_TIMES, own_cost
from lineage_report.options import Options
from lineage_report.page_format import BuiltReport, ColumnEdge, group_indexes
from lineage_report.store import Store
from lineage_report.window import Window


@dataclass(frozen=True)
class Snapshot:
    # `built_at`, `window` and `unit`, as in `about`.
    stamp: dict[str, Any]
    names: list[str]
    edges: list[tuple[int, int]]
    # (table, column)
    columns: list[tuple[str, str]]
    column_edges: list[ColumnEdge]
    # The tables that have an upstream but no known statement. Their column edges are unknown, not absent.
    without_sql: set[str]
    own_costs: list[float | None]
    # When a job last wrote or queried each table.
    last_jobs: list[datetime | None]
    window: Window
    # Each of these two costs is None if it is unknown, or only a lower bound.
    total_cost: float | None
    unattributed_cost: float | None
    # The (upstream, table) of each edge whose runs all failed.
    failing: set[tuple[str, str]]
    # (unit, whether queries are included). Two reports' costs are compared only if this is the same.
    cost_basis: tuple[str, bool] | None
    gaps: list[GapStatement]
    models: ModelNames = ()
    definitions: Definitions = field(default_factory=Definitions)
    formulas: Formulas = field(default_factory=Formulas)
    # None for a report that is too old to say which tags its columns inherit.
    tags: list[HeldTag] | None = None
    # The owner of each table that has one, and whether that is a person.
    owners: Mapping[str, tuple[str, bool]] = field(default_factory=dict)

    @cached_property
    def column_keys(self) -> list[ColumnKey]:
        return [(name_key(table), column.lower()) for table, column in self.columns]

    @cached_property
    def graph(self) -> Graph:
        return Graph(len(self.names), self.edges)

    def selected(self, options: Options) -> set[int]:
        """Return the indexes of the tables that --select and --exclude keep. There may be none."""
        return select_tables(
            self.names, self.graph, options.select, options.exclude, must_match=False, models=self.models
        )

    def emptied(self) -> "Snapshot":
        """Return a snapshot like this one with nothing in it, for a side whose sources do not exist."""
        return replace(narrow(self, set()), gaps=[], definitions=Definitions(), formulas=Formulas(), tags=[])

    @classmethod
    def of(
        cls,
        about: Mapping[str, Any],
        names: list[str],
        edges: list[tuple[int, int]],
        columns: list[tuple[str, str]],
        column_edges: list[ColumnEdge],
        with_sql: Iterable[int],
        failing: Iterable[tuple[int, int]],
        dml_shares: Sequence[float | None],
        query_shares: Sequence[float | None],
        *,
        last_jobs: list[datetime | None],
        gaps: list[GapStatement],
        models: ModelNames,
        definitions: Definitions,
        formulas: Formulas,
        tags: list[HeldTag] | None,
        owners: Mapping[str, tuple[str, bool]],
    ) -> "Snapshot":
        unit, cost = about["unit"], about["cost"]
        counts_queries = cost["query"] is not None
        complete = cost | dict.fromkeys(about.get("partial_costs") or ())
        own_costs = (
            own_cost(*shares, counts_queries) for shares in zip(dml_shares, query_shares, strict=True)
        )
        unexplained = {table for _, table in edges}.difference(with_sql)
        return cls(
            {key: about[key] for key in ("built_at", "window", "unit")},
            names,
            edges,
            columns,
            column_edges,
            without_sql={names[table] for table in unexplained} - {columns[b][0] for _, b, _ in column_edges},
            own_costs=[cost and round(cost, 6) for cost in own_costs],
            last_jobs=last_jobs,
            window=Window.from_json(about["window"]),
            total_cost=complete["total"],
            unattributed_cost=complete["unattributed"],
            failing={(names[a], names[b]) for a, b in failing},
            cost_basis=(unit.upper(), counts_queries) if unit else None,
            gaps=gaps,
            models=models,
            definitions=definitions,
            formulas=formulas,
            tags=tags,
            owners=owners,
        )


def take_snapshot(store: Store, about: Mapping[str, Any]) -> Snapshot:
    """Return the store's tables, edges and costs in the form in which two reports are compared.

    Costs are rounded as the page rounds them, so a report never differs from its own sources.
    """
    names, dml_shares, query_shares, last_jobs = (
        values or []
        for values in store.row("""
            select list(table_name order by id), list(round(dml_share, 6) order by id),
                   list(round(query_share, 6) order by id), list(greatest(last_write, last_read) order by id)
            from tables
        """)
    )
    (with_sql,) = store.row("""
        select list(table_id) from relations semi join (
            from resolved.statement_edges join resolved.statements using (statement)
            where why_no_text is distinct from 'not in history'
        ) using (table_name, upstream)
    """)
    owned = "select table_name, owner, owner in (from people) from tables where owner is not null"
    return Snapshot.of(
        about,
        names,
        store.db.execute("select upstream_id, table_id from relations order by 2, 1").fetchall(),
        store.db.execute("select table_name, column_name from shown_columns order by column_id").fetchall(),
        store.db.execute(
            "select upstream_id, column_id, kind from shown_column_edges order by 2, 1, 3"
        ).fetchall(),
        with_sql or [],
        store.db.execute("select upstream_id, table_id from relations where failing").fetchall(),
        dml_shares,
        query_shares,
        last_jobs=last_jobs,
        gaps=gaps_in_store(store),
        models=dbt_model_names(store, names),
        definitions=definitions_in_store(store),
        formulas=formulas_in_store(store),
        tags=tags_in_store(store),
        owners={table: (owner, is_person) for table, owner, is_person in store.db.execute(owned).fetchall()},
    )


def read_snapshot(path: Path) -> Snapshot:
    """The snapshot of a built report."""
    report = BuiltReport(path)
    with report.checked():
        shares = [report.each("figures", key) for key in ("dml_share", "query_share")]
        edges = report.edges()
        made = report.part("sql").get("statements", [])
        withheld = report.each("sql", "withheld", len(report.part("sql").get("sources", [])))
        with_sql = [
            edges[edge][1]
            for edge, number in zip(
                group_indexes(report.part("sql").get("statement_counts", []), len(made)), made, strict=True
            )
            if withheld[number] != "not in history"
        ]
        failing = [edges[position] for position in report.part("graph").get("failing") or ()]
        columns = report.columns(), report.column_edges()
        last_times = zip(*map(report.last_times, LAST_TIMES), strict=True)
        models = [(table, model) for table, model in report.part("graph").get("model_names") or ()]
        return Snapshot.of(
            report.about,
            report.names,
            edges,
            *columns,
            with_sql,
            failing,
            *shares,
            last_jobs=[max(filter(None, times), default=None) for times in last_times],
            gaps=gaps_in_report(report),
            models=models,
            definitions=definitions_in_report(report),
            formulas=formulas_in_report(report),
            tags=tags_in_report(report),
            owners=report.table_owners(),
        )


def narrow(snapshot: Snapshot, selected: set[int]) -> Snapshot:
    """Return a copy of the snapshot that has only the tables whose indexes are in `selected`."""
    tables = {index: position for position, index in enumerate(sorted(selected))}
    names = {snapshot.names[index] for index in selected}
    staying = (index for index, (table, _) in enumerate(snapshot.columns) if table in names)
    columns = {index: position for position, index in enumerate(staying)}
    return replace(
        snapshot,
        models=[(tables[index], model) for index, model in snapshot.models if index in tables],
        names=[snapshot.names[index] for index in tables],
        own_costs=[snapshot.own_costs[index] for index in tables],
        last_jobs=[snapshot.last_jobs[index] for index in tables],
        edges=[(tables[a], tables[b]) for a, b in snapshot.edges if a in tables and b in tables],
        columns=[snapshot.columns[index] for index in columns],
        column_edges=[
            (columns[a], columns[b], kind)
            for a, b, kind in snapshot.column_edges
            if a in columns and b in columns
        ],
    )
