"""The queries behind `impact` and `costs`, shared by the command line and the Python interface."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

import duckdb

from lineage_report.analysis.column_impact import trace_column
from lineage_report.analysis.cost_groups import cost_flows, cost_groups, groups_answer, knows_allocation
from lineage_report.analysis.explanation import HOPS_TYPE, Hop, find_hops
from lineage_report.analysis.figures import Analysis
from lineage_report.analysis.graph import distances
from lineage_report.analysis.owners import require_owners, teams_to_tell
from lineage_report.analysis.selection import dbt_model_names, matching, matching_models
from lineage_report.analysis.tag_impact import similar_tags, tag_impact
from lineage_report.errors import LineageError, UsageError
from lineage_report.options import STORAGE_PREFIXES
from lineage_report.sqltext import literal
from lineage_report.store import Store
from lineage_report.wording import column_label

COST_ORDERS = {
    "cost": "own_cost",
    "cumulative": "cumulative_cost",
    "saving": "saving",
    "allocated": "allocated_cost",
}
# The last columns in the result of `impact`. They are filled only in rows that describe a statement.
USE_COLUMNS = ("use", "source", "line", "routine", "reason")


class _NoSuchTable(LineageError):
    pass


class Questions:
    def __init__(self, store: Store, analysis: Analysis) -> None:
        self._store = store
        self._analysis = analysis

    def find_table(self, name: str) -> str:
        """Return the full name of the table that a user's `name` refers to. Exactly one must match.

        Letter case is ignored, and the database and schema may be left out. If no table has the name, it
        may be that of a dbt model.
        """
        names: list[str] = [
            row[0] for row in self._store.db.execute("select table_name from tables order by id").fetchall()
        ]
        if name in names:
            return name
        expression = re.escape(name.strip())
        indexes = matching(names, expression, name.count(".") + 1) or matching_models(
            dbt_model_names(self._store, names), expression
        )
        found = sorted(names[index] for index in indexes)
        # Prefer tables, as a Kafka topic or a volume is often named after the table that it fills.
        found = [each for each in found if not each.startswith(STORAGE_PREFIXES)] or found
        if len(found) > 1:
            listed = ", ".join(found[:5]) + (", …" if len(found) > 5 else "")
            raise LineageError(f"'{name}' matches {len(found):,} tables: {listed}. Give the full name.")
        if not found:
            endings = {".".join(each.lower().split(".")[-name.count(".") - 1 :]): each for each in names}
            guess = get_close_matches(name.lower(), endings, n=1, cutoff=0.75)
            remedy = (
                f"Did you mean {endings[guess[0]]}?" if guess else "A longer window (--days) may hold it."
            )
            raise _NoSuchTable(f"No table is named '{name}'. {remedy}")
        return found[0]

    def find(self, name: str) -> tuple[str, str | None]:
        """Look up `name` as a table, or else as `table.column`. Returns (table, None) or (table, column)."""
        try:
            return self.find_table(name), None
        except _NoSuchTable as error:
            table, _, column = name.strip().rpartition(".")
            try:
                table = self.find_table(table)
            except _NoSuchTable:
                raise error from None
        query = "select lower(column_name), column_name from shown_columns where table_name = ?"
        columns: dict[str, str] = dict(self._store.db.execute(query, [table]).fetchall())
        if column and column.lower() in columns:
            return table, columns[column.lower()]
        if column and self._may_hide_columns(table):
            return table, column
        guess = get_close_matches(column.lower(), columns, n=1)
        remedy = (
            f"Did you mean {columns[guess[0]]}?"
            if guess
            else "Columns come from the SQL that the sources hold."
        )
        raise LineageError(f"No column of {table} is known as '{column}'. {remedy}")

    def _may_hide_columns(self, table: str) -> bool:
        """True if no source lists the table's columns, and a statement may read some without naming them."""
        (may_hide,) = self._store.row(f"""
            select exists (from shown_uses where table_name = {literal(table)} and column_name = '*')
               and not exists (from resolved.table_columns
                               where table_name = {literal(table)} and ordinal is not null)
        """)
        return bool(may_hide)

    def impact(self, name: str, *, upstream: bool, depth: int | None) -> duckdb.DuckDBPyRelation:
        """List what is downstream (or upstream) of a table or a column, then the statements that use those.

        The search uses the whole graph, so it also passes through tables that --select or --exclude hides.
        """
        _check_depth(depth)
        table, column = self.find(name)
        if column is not None:
            return self._column_impact(table, column, upstream, depth)
        (origin,) = self._store.row(f"select node from tables where table_name = {literal(table)}")
        graph = self._analysis.graph
        reached = distances(graph.parents if upstream else graph.children, [origin], depth)
        self._store.stage("walked", ["node integer", "distance integer"], list(reached.items()))
        self._store.db.execute("""
            create or replace temp table reached as
            select table_name, null::varchar as column_name, distance, kind, distance = 0 as is_origin
            from walked join tables using (node)
        """)
        return self._with_uses(
            "table_name, distance, kind, query_job_cnt, query_cost as query_cru, own_cost",
            "distance, query_job_cnt desc, table_name",
            _uses_of_reached(of_column=False, upstream=upstream),
        )

    def tag_impact(self, tag: str) -> duckdb.DuckDBPyRelation:
        return tag_impact(self._store, tag)

    def similar_tags(self, tag: str) -> list[str]:
        return similar_tags(self._store, tag)

    def explain(self, name: str, *, depth: int | None) -> list[Hop]:
        """List the hops that lead to a column, nearest first, each with its steps."""
        _check_depth(depth)
        table, column = self.find(name)
        if column is None:
            raise UsageError(f"'{name}' is a table. Name one of its columns, as in {table}.COLUMN.")
        self._reach_columns(table, column, True, depth)
        return find_hops(self._store, depth)

    def _column_impact(
        self, table: str, column: str, upstream: bool, depth: int | None
    ) -> duckdb.DuckDBPyRelation:
        self._reach_columns(table, column, upstream, depth)
        if upstream:
            self._add_hops(depth)
        return self._with_uses(
            "table_name, column_name, distance, kind, query_job_cnt",
            "distance, table_name, column_id",
            _uses_of_reached(of_column=True, upstream=upstream),
            with_hops=upstream,
        )

    def _add_hops(self, depth: int | None) -> None:
        """Fill the temporary table `reached_hops` with the hops that start at each column of `reached`."""
        starting = defaultdict(list)
        for hop in find_hops(self._store, depth):
            starting[hop["upstream"], hop["upstream_column"]].append(hop)
        rows = [(*column, json.dumps(hops)) for column, hops in starting.items()]
        self._store.stage("reached_hops", ["table_name varchar", "column_name varchar", "hops varchar"], rows)

    def _reach_columns(self, table: str, column: str, upstream: bool, depth: int | None) -> None:
        """Fill the temporary table `reached` with a column and those upstream or downstream of it."""
        (origin,) = self._store.row(
            "select max(column_node) from shown_columns "
            f"where table_name = {literal(table)} and column_name = {literal(column)}"
        )
        reached = [] if origin is None else trace_column(self._store, origin, upstream=upstream, depth=depth)
        self._store.stage("walked", ["column_node integer", "distance integer", "kind varchar"], reached)
        self._store.db.execute(f"""
            create or replace temp table reached as
            select table_name, column_name, distance, kind, false as is_origin, column_id
            from walked join shown_columns using (column_node)
            union all select {literal(table)}, {literal(column)}, 0, 'direct', true, null
        """)

    def _with_uses(
        self, columns: str, order: str, uses: str, *, with_hops: bool = False
    ) -> duckdb.DuckDBPyRelation:
        """Return the rows of the table `reached`, followed by the statements that the query `uses` selects.

        The statements' rows have no costs or counts, so that a sum does not count a table twice.
        """
        hops = f", if(use is null, from_json(coalesce(hops, '[]'), '{HOPS_TYPE}'), null) as hops"
        return self._store.db.sql(f"""
            select {columns}, {", ".join(USE_COLUMNS)}{hops if with_hops else ""}, owner from (
                select reached.*, query_job_cnt, query_cost, own_cost, owner
                from reached join tables using (table_name) where not is_origin
                union all by name
                -- A dbt exposure's statement is named after the dashboard, whose owner it has.
                select used.*, dashboard.owner from ({uses}) as used
                left join tables as dashboard
                  on dashboard.table_name = used.routine and dashboard.kind = 'dashboard'
            ) {"left join reached_hops using (table_name, column_name)" if with_hops else ""}
            order by use desc nulls first, {order}, source, line
        """)

    def teams(self, answer: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """Group the tables in the rows of an `impact` by owner."""
        return teams_to_tell(
            (row["routine"] if row.get("use") else row["table_name"], row.get("owner"))
            for row in answer
            if row.get("owner") or not row.get("use")
        )

    def teams_of(self, tables: Iterable[str]) -> list[dict[str, Any]]:
        owned = self._store.db.execute("select table_name, owner from tables where owner is not null")
        owners = dict(owned.fetchall())
        return teams_to_tell((table, owners.get(table)) for table in tables)

    def possible_readers(self, tables: list[str]) -> list[tuple[str | None, str, int | None]]:
        """Return (table, source, line) for each statement that may read one of these tables.

        The table is None for a gap that could read any table, such as dynamic SQL.
        """
        return self._store.db.execute(
            """
            select distinct table_name, source, line from shown_uses
            where kind <> 'write' and coalesce(table_name in (select unnest($1::varchar[])), true)
            order by all
            """,
            [tables],
        ).fetchall()

    def costs(
        self, *, by: str, unread: bool, top: int | None, unowned: bool = False
    ) -> duckdb.DuckDBPyRelation:
        self._check_costs(by, unread, top)
        if unowned:
            require_owners(self._store)
        return self._store.db.sql(f"""
            select table_name, own_cost, dml_cost as dml_cru, query_cost as query_cru, cumulative_cost,
                   saving, unread, allocated_cost
            from tables where {"unread" if unread else "true"} and {"owner is null" if unowned else "true"}
            order by {COST_ORDERS[by]} desc, table_name limit {top or "all"}
        """)

    def grouped_costs(
        self, about: Mapping[str, Any], group_by: str, *, by: str, unread: bool, top: int | None
    ) -> duckdb.DuckDBPyRelation:
        """Own and allocated cost by owner or schema. `about` gives the report's totals, unit and price."""
        self._check_costs(by, unread, top)
        rows = cost_groups(self._store, about, group_by, by=by, unread=unread, top=top)
        return groups_answer(self._store, about, group_by, rows)

    def cost_flows(
        self, about: Mapping[str, Any], group_by: str, *, by: str, top: int | None
    ) -> tuple[list[str], dict[tuple[int, int], float]]:
        """Return the names of the groups, and the cost that flows from one to another, by their indexes."""
        self._check_costs("allocated", False, top)
        rows = cost_groups(self._store, about, group_by, by=by, top=top)
        splits = self._analysis.splits
        return [row.name for row in rows], cost_flows(self._store, splits, group_by, rows) if splits else {}

    def _check_costs(self, by: str, unread: bool, top: int | None) -> None:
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
        if tables and not with_reads and (unread or by in ("saving", "allocated")):
            raise LineageError(
                "The sources do not say which tables were read. Add query_job_cnt to the cost file."
            )
        if by == "allocated" and not knows_allocation(self._store):
            raise LineageError(
                "No table's allocated cost is known: too many jobs have no cost, or the source is a report "
                "from an earlier release. Use a job history with costs, or rank with --by cost."
            )

    def diagram(self, listed: list[tuple[str, str | None]]) -> tuple[list[str], list[tuple[str, str]]]:
        """Return the node names and the edges for a diagram of the listed (table, column) pairs.

        The column is None in a pair that stands for a whole table.
        """
        self._store.stage("listed", ["table_name varchar", "column_name varchar"], listed)
        edges = self._store.db.execute("""
            with ends as (
                select upstream, null as upstream_column, table_name, null as column_name from relations
                union select upstream, upstream_column, table_name, column_name from column_lineage
            ), nodes as (
                select *, concat_ws('.', table_name, nullif(column_name, '')) as name from listed
            )
            select distinct feeding.name, fed.name from ends
            join nodes as fed on fed.table_name = ends.table_name
                             and fed.column_name is not distinct from ends.column_name
            join nodes as feeding on feeding.table_name = upstream
            where feeding.column_name is not distinct from upstream_column
               or (feeding.column_name = '' and upstream_column is not null)
            order by all
        """).fetchall()
        return [column_label(*each) for each in listed], edges


def _check_depth(depth: int | None) -> None:
    if depth is not None and depth < 1:
        raise UsageError(f"--depth must be 1 or more, not {depth}.")


def _uses_of_reached(*, of_column: bool, upstream: bool) -> str:
    """Return a query for the statements that use the tables or columns in the temporary table `reached`.

    A statement is listed once for each column that it names or, if it names none, once for each table.
    """
    if of_column:
        applies = "used.column_name = '*' or lower(used.column_name) = lower(reached.column_name)"
        kinds = ["gap"] if upstream else ["gap", "read", "exposure"]
    else:
        applies = "used.column_name = '' or used.kind <> 'read'"
        # An exposure is left out, as it is already listed as a table downstream.
        kinds = ["gap", "write"] if upstream else ["gap", "read", "write"]
    return f"""
        with matched as (
            select reached.*, used.kind as use_kind, used.column_name as used_column,
                   source, line, routine, reason
            from reached join shown_uses as used using (table_name)
            where ({applies}) and list_contains({kinds}, used.kind)
              -- Filling a table with constants does not depend on what feeds that table.
              and (used.kind <> 'write' or {upstream} or distance = 0)
        ), with_any_table as (
            from matched
            union all by name
            select reached.*, 'gap' as use_kind, '*' as used_column, source, line, routine, reason
            from reached, shown_uses as used
            where is_origin and used.table_name is null and not exists (
                from matched where use_kind = 'gap' and matched.source = used.source
                               and matched.line is not distinct from used.line
            )
        )
        select * exclude (use_kind, used_column) replace (
                   case use_kind when 'exposure' then 'A dbt exposure does not say which columns it reads'
                                 when 'write' then 'It writes the table, and reads no other for it'
                                 else reason end as reason
               ),
               if(use_kind in ('read', 'write'), 'use', 'may be affected') as use
        from with_any_table
        qualify row_number() over (
            partition by source, line, routine, use_kind, table_name, used_column
            order by distance, is_origin desc, column_name
        ) = 1
    """
