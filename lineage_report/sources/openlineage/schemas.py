"""Finds each dataset's columns, and whether the list is complete. A `schema` facet may list only some."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from lineage_report.sources.openlineage.names import Table
from lineage_report.sources.openlineage.runs import MergedEvents, Work
from lineage_report.sql.analyze import analyze_scripts
from lineage_report.sql.result import Script

# A name, a type and a description.
Column = tuple[str, str, str]

_FULL_LISTS = ("written columns", "read columns")


class Schemas:
    def __init__(self, events: MergedEvents, works: Collection[Work]) -> None:
        self._events = events
        # The columns that lineage shows each table to have.
        self._shown: dict[Table, set[str]] = defaultdict(set)
        for influences in {work.influences for work in works}:
            for table, column, upstream, upstream_column, *_ in influences:
                self._shown[table].add(column)
                self._shown[upstream].add(upstream_column)
        self._scripts: list[tuple[Script, dict[str, Table]]] = []

    def add_sql(self, sql: str, dialect: str | None, tables: dict[str, Table]) -> None:
        """Note SQL that may use columns which a facet lacks. Add all of it before calling `columns`."""
        if any(self._events.detail(table, *_FULL_LISTS) for table in tables.values()):
            self._scripts.append((Script(sql, dialect=dialect, objects=tuple(tables)), tables))

    def column_names(self, *tables: Table) -> set[str]:
        """Every column that any of the tables is known to have."""
        listed = {column[0] for table in tables for column in self._listed(table)}
        return listed.union(*(self._shown[table] for table in tables)) - {""}

    def columns(self, table: Table) -> tuple[list[Column], bool]:
        """Return the columns that the events list for a table, and whether it may have others too."""
        if not self._events.detail(table, *_FULL_LISTS):
            return self._listed(table), True
        listed = self._listed(table)
        names = {name.lower() for name, *_ in listed} | {""}
        written = {name for name, *_ in self._events.detail(table, "written columns") or ()}
        shown = map(str.lower, written | self._shown[table] | self._shown_by_sql[table])
        # Lineage may name a field inside a column, as in `address.city`.
        return listed, any(name not in names and name.partition(".")[0] not in names for name in shown)

    def _listed(self, table: Table) -> list[Column]:
        return (
            self._events.detail(table, *_FULL_LISTS) or self._events.detail(table, "documented columns") or []
        )

    @cached_property
    def _shown_by_sql(self) -> dict[Table, set[str]]:
        shown: dict[Table, set[str]] = defaultdict(set)
        if not self._scripts:
            return shown
        for statement in analyze_scripts([script for script, _ in self._scripts]).statements:
            tables = self._scripts[statement.script][1]
            for edge in statement.column_edges:
                if edge.upstream in tables:
                    shown[tables[edge.upstream]].add(edge.upstream_column)
                if edge.table in tables and not edge.inferred:
                    shown[tables[edge.table]].add(edge.column)
        return shown
