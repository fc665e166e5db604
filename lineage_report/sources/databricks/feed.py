"""Unity Catalog's lineage events as jobs, with their share of the bill."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from lineage_report.jobs.activity import Activity
from lineage_report.jobs.feed import RecordedLineage
from lineage_report.jobs.queries import Engine
from lineage_report.jobs.warehouse import ALL_TIME, Answer, WarehouseJobs
from lineage_report.sources.databricks.links import LINK_COLUMNS, recorded_lineage
from lineage_report.window import DAY, Span, now

# The tables that the queries start from, and the system table behind each.
SYSTEM_TABLES = {
    "lineage_rows": "system.access.table_lineage",
    "column_rows": "system.access.column_lineage",
    "query_rows": "system.query.history",
    "usage_rows": "system.billing.usage",
    "location_rows": "system.information_schema.tables",
}
_ESTIMATE = (
    "Databricks costs are an estimate: each warehouse-hour's DBUs are divided by task time, and each job "
    "run's or pipeline update's evenly over its events. Other usage, such as all-purpose compute, is "
    "unattributed and in no table's cost."
)


def engine(tables: Collection[str], *, exported: bool = False, with_users: bool = False) -> Engine:
    """Return the `Engine` that builds the queries for Databricks.

    `tables` has the keys of the SYSTEM_TABLES that can be read. With `exported`, they are DuckDB tables with
    those keys as their names.
    """
    prelude = [] if exported else [name for name in SYSTEM_TABLES if name in tables]
    prelude += ["accesses", "path_tables", "through_views", "pairs", "events"]
    prelude += ["pools", "shares"] if "usage_rows" in tables else []
    return Engine(
        Path(__file__).with_name("queries"),
        "lineage_rows" if exported else SYSTEM_TABLES["lineage_rows"],
        "DBU",
        395 * DAY,
        tuple(prelude),
        {"tables": tables, "system": SYSTEM_TABLES, "show_users": with_users, "has_overhead": True},
        "duckdb" if exported else "spark",
        "job_starts",
    )


@dataclass
class DatabricksJobs(WarehouseJobs):
    # The host name of each workspace id, and under None the one for all others.
    hosts: Mapping[str | None, str] = field(default_factory=dict)

    def answers(self, query: str, span: Span | None, **values: object) -> Iterator[Answer]:
        return super().answers(query, self._bounded(span or ALL_TIME), **values)

    def _fetch_activity(self, span: Span) -> Activity:
        return super()._fetch_activity(self._bounded(span))

    def _bounded(self, span: Span) -> Span:
        """Narrow "all time" to the days that the system tables keep, as they refuse unselective queries."""
        if span != ALL_TIME or not self.is_live:
            return span
        return Span(now() - self.engine.retention - DAY, now() + DAY)

    def fetch_totals(self, span: Span | None, period_offset: timedelta, *, by_day: bool = False) -> None:
        super().fetch_totals(span, period_offset, by_day=by_day)
        if self._has_table_costs():
            note = _ESTIMATE
        else:
            # No cost could be assigned to any table. Clear all costs, or the tables would look free.
            self.store.db.execute(
                "update job_costs set "
                "(dml_cost, query_cost, dml_share, query_share) = (null, null, null, null)"
            )
            note = (
                f"The lineage in {self.source.label} has no costs. They need system.billing.usage for the "
                "same days and, for SQL warehouses, system.query.history."
            )
        self.store.note_once(note)

    def fetch_writes(self, span: Span, period_offset: timedelta) -> None:
        """Costs outside the window are not used, so they need no check and no note."""
        super().fetch_totals(span, period_offset)

    def _has_table_costs(self) -> bool:
        return bool(self.store.row("select count(dml_cost) from job_costs where table_name is not null")[0])

    def fetch_lineage(self, span: Span | None, *, by_day: bool = False) -> list[RecordedLineage]:
        """Return the lineage that Unity Catalog recorded. It includes columns, so no SQL is fetched."""
        self.store.stage("run_links", LINK_COLUMNS, [])
        self.load("links", self.answers("links", span, by_day=by_day), "run_links", LINK_COLUMNS)
        return recorded_lineage(self.store, self.hosts, self.options.naming)
