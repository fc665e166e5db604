"""`impact` and `costs`, as queries for the command line and for Python alike."""

import json
import re
from difflib import get_close_matches

import duckdb

from lineage_report.analysis.figures import Analysis
from lineage_report.analysis.graph import distances
from lineage_report.analysis.selection import matching
from lineage_report.errors import LineageError, UsageError
from lineage_report.sqltext import literal
from lineage_report.store import Store

COST_ORDERS = {"cost": "own_cost", "cumulative": "cumulative_cost", "saving": "saving"}


class Questions:
    def __init__(self, store: Store, analysis: Analysis) -> None:
        self._store = store
        self._analysis = analysis

    def find_table(self, name: str) -> str:
        """The one table that a name means, in any letter case, with or without its database and schema."""
        names: list[str] = [
            row[0] for row in self._store.db.execute("select table_name from tables order by id").fetchall()
        ]
        if name in names:
            return name
        found = sorted(
            names[index] for index in matching(names, re.escape(name.strip()), name.count(".") + 1)
        )
        # A topic or a volume is often named after the table that it fills.
        found = [each for each in found if not each.startswith(("KAFKA.", "VOLUME."))] or found
        if len(found) > 1:
            listed = ", ".join(found[:5]) + (", …" if len(found) > 5 else "")
            raise LineageError(f"'{name}' fits {len(found):,} tables: {listed}. Give the full name.")
        if not found:
            endings = {".".join(each.lower().split(".")[-name.count(".") - 1 :]): each for each in names}
            guess = get_close_matches(name.lower(), endings, n=1, cutoff=0.75)
            remedy = (
                f"Did you mean {endings[guess[0]]}?" if guess else "A longer window (--days) may hold it."
            )
            raise LineageError(f"No table is named '{name}'. {remedy}")
        return found[0]

    def impact(self, table: str, *, upstream: bool, depth: int | None) -> duckdb.DuckDBPyRelation:
        """Distances run through the whole graph, so a table that the selection hides breaks no path."""
        if depth is not None and depth < 1:
            raise UsageError(f"--depth must be 1 or more, not {depth}.")
        (origin,) = self._store.row(
            f"select whole_id from tables where table_name = {literal(self.find_table(table))}"
        )
        graph = self._analysis.graph
        reached = distances(graph.parents if upstream else graph.children, [origin], depth)
        return self._store.db.sql(f"""
            select table_name, distance, kind, query_job_cnt, query_cru, own_cost
            from (select unnest(from_json('{json.dumps(list(reached))}', '["integer"]')) as whole_id,
                         unnest(from_json('{json.dumps(list(reached.values()))}', '["integer"]')) as distance)
            join tables using (whole_id)
            where distance > 0 order by distance, query_job_cnt desc, table_name
        """)

    def costs(self, *, by: str, unread: bool, top: int | None) -> duckdb.DuckDBPyRelation:
        if by not in COST_ORDERS:
            raise UsageError(f"Cannot rank by '{by}'. Choose one of: {', '.join(COST_ORDERS)}.")
        if top is not None and top < 1:
            raise UsageError(f"--top must be 1 or more, not {top}.")
        tables, costed, with_reads = self._store.row(
            "select count(*), count(own_cost), count(unread) from tables"
        )
        if tables and not costed:
            raise LineageError(
                "The sources hold no costs. Add a job history with a cru column, or table_cost.csv."
            )
        if tables and not with_reads and (unread or by == "saving"):
            raise LineageError(
                "The sources do not say which tables were read. Add query_job_cnt to the cost file."
            )
        return self._store.db.sql(f"""
            select table_name, own_cost, dml_cru, query_cru, cumulative_cost, saving, unread
            from tables where {"unread" if unread else "true"}
            order by {COST_ORDERS[by]} desc, table_name limit {top or "all"}
        """)

    def edges_among(self, tables: list[str]) -> list[tuple[str, str]]:
        """The (upstream, table) edges that join these tables."""
        return self._store.db.execute(
            """
            with listed as (select unnest(from_json(?, '["varchar"]')) as name)
            select upstream, table_name from relations
            where upstream in (from listed) and table_name in (from listed) order by all
            """,
            [json.dumps(tables)],
        ).fetchall()
