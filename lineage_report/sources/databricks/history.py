"""Lineage events as a job history."""

from collections.abc import Mapping

from lineage_report import queries
from lineage_report.options import Options
from lineage_report.sources.databricks.links import add_links
from lineage_report.sources.live import LiveHistory, Warehouse
from lineage_report.store import Store

_ESTIMATE = (
    "Databricks costs are an estimate: each warehouse-hour's DBUs are divided by task time, and each job "
    "run's or pipeline update's evenly over its events. Other usage, such as all-purpose compute, is "
    "unattributed and in no table's cost."
)


class DatabricksHistory(LiveHistory):
    def __init__(
        self,
        store: Store,
        warehouse: Warehouse,
        engine: queries.Engine,
        options: Options,
        hosts: Mapping[str | None, str],
    ) -> None:
        """`hosts` has each workspace id's host name, and under None the one for all others."""
        super().__init__(store, warehouse, engine, options)
        self._hosts = hosts

    def fetch_statements(self) -> None:
        """Unity Catalog gives column lineage itself, so no SQL text is fetched."""
        source = len(self._store.sources) - 1
        self._load("links", [self._warehouse.run(queries.links_query(self._engine, self._span))], "run_links")
        add_links(self._store, source, self._hosts, self._naming)
        (priced,) = self._store.row(
            f"select count(dml_cru) from costs where source = {source} and table_name is not null"
        )
        if priced:
            self._store.notes.append(_ESTIMATE)
            self._blank_unknown_costs(source)
            return
        self._store.db.execute(f"""
            update costs set dml_cru = null, query_cru = null, dml_share = null, query_share = null
            where source = {source}
        """)
        self._store.notes.append(
            f"The lineage in {self.source.label} has no costs. They need system.billing.usage for the same "
            "days and, for SQL warehouses, system.query.history."
        )

    def _blank_unknown_costs(self, source: int) -> None:
        """No job is free, so a table's jobs that add up to nothing were not found in the bill."""
        for side in ("dml", "query"):
            self._store.db.execute(f"""
                update costs set {side}_cru = null, {side}_share = null
                where source = {source} and table_name in (
                    select table_name from costs where source = {source} group by all
                    having sum({side}_job_cnt) > 0 and coalesce(sum({side}_cru), 0) = 0
                )
            """)
