"""Finds the tables and columns of logged statements, from their SQL and from what the warehouse lists."""

import re
from collections import defaultdict
from collections.abc import Collection, Container, Mapping
from dataclasses import replace
from functools import cached_property, partial

from lineage_report.jobs.queries import DBT_SUFFIX
from lineage_report.options import Options
from lineage_report.resolve.cut_statements import CUT_REASON
from lineage_report.resolve.listed_objects import ListedObjects, TablesOfRun, join_with_list
from lineage_report.resolve.naming import table_names
from lineage_report.resolve.script_facts import FactWriter
from lineage_report.resolve.scripts import SessionScript, analyze_pending, note_dialect
from lineage_report.resolve.temporary_tables import effects
from lineage_report.sql.result import Gap, Statement
from lineage_report.store import Facts, Store
from lineage_report.store.rows import ColumnEdgeRow, EdgeRow, ObjectRow

_CATALOGS = r"(^|\.)(information_schema|pg_catalog)\."
_OWN_CATALOGS = {
    "postgres": r"(^|\.)pg_\w+(\.|$)",
    "mysql": r"(^|\.)(mysql|performance_schema|sys)\.\w+$|(^|\.)dual$",
    "snowflake": r"^snowflake\.",
    # Temporary tables and cached results. Users' own datasets may also start with an underscore.
    "bigquery": r"(^|\.)(_(session|script[0-9a-f]+|[0-9a-f]{32,})\.[^.]+|_[0-9a-f]+\.anon\w+)$",
}
_CALL = re.compile(r"\s*call\s+([\w.`\"]+)", re.IGNORECASE)


class LoggedStatements:
    """Analyzes the distinct statements of a log, and gives the results by each one's key in `scripts`.

    Other sources' SQL is analyzed with them, as it may define the tables and procedures that they use.
    `listed` has the objects that the warehouse lists, for the keys that have any.
    """

    def __init__(
        self,
        store: Store,
        scripts: dict[int, SessionScript],
        listed: Mapping[int, ListedObjects],
        dialect: str | None,
        options: Options,
    ) -> None:
        self._store, self._scripts, self._options = store, scripts, options
        self._lineage, names = analyze_pending(store, [*scripts.values(), *store.scripts], options)
        if not dialect:
            note_dialect(store, self._lineage)
        if listed:
            rules = replace(options.naming, database=None, schema=None)
            names |= table_names(store, (name for each in listed.values() for name in each.names), rules)
        catalogs = re.compile("|".join(filter(None, [_CATALOGS, _OWN_CATALOGS.get(dialect or "")])), re.I)
        self._names = {
            spelled: name
            for spelled, name in names.items()
            if name and (spelled in self._lineage.columns or not catalogs.search(spelled))
        }
        self._statements: dict[int, list[Statement]] = defaultdict(list)
        self._routines: dict[str, list[Statement]] = defaultdict(list)
        keys = list(scripts)
        for statement in self._lineage.statements:
            if statement.routine:
                self._routines[statement.routine.lower()].append(statement)
            tables = statement.reads | statement.writes
            shown = any(map(self._names.get, tables)) if tables else not catalogs.search(statement.text)
            if shown and statement.script < len(keys):
                self._statements[keys[statement.script]].append(statement)
        self._listed = {key: self._persistent(each, key) for key, each in listed.items()}
        self._in_sql = {key: self._tables_in_sql(key) for key in scripts}
        self._tables = self._in_sql | {key: self._joined_with_list(key) for key in self._listed}

    def known_tables(self) -> set[str]:
        """The tables that other sources list, or that a script defines."""
        listed = self._store.db.execute("""
            select table_name from edges union select upstream from edges
            union select table_name from objects union select table_name from table_columns
        """).fetchall()
        declared = (
            spelled
            for statement in self._lineage.statements
            if statement.script >= len(self._scripts)
            for spelled in statement.reads | statement.writes
        )
        known = {name.lower() for (name,) in listed if name} | {spelled.lower() for spelled in declared}
        return {name for name in self._names.values() if name.lower() in known}

    def tables_of(self, key: int) -> TablesOfRun:
        """What one run of a script reads and writes, including the procedure that it calls."""
        return self._tables.get(key) or TablesOfRun()

    def _joined_with_list(self, key: int) -> TablesOfRun:
        return join_with_list(
            self._in_sql[key],
            self._listed[key],
            behind=self._behind_views,
            tables=self._scanned,
            reads_temporary_tables=bool(self._scripts[key].setup),
        )

    def facts(self, keys: Container[int], options: Options) -> dict[int, Facts]:
        """Return the facts (text, columns and gaps) of the scripts with these keys, as one batch for each.

        No batch refers to another, so each can be added to the store by itself.
        """
        found = {}
        for key, script in self._scripts.items():
            if key not in keys or not (key in self._statements or key in self._listed):
                continue
            writer = FactWriter(self._lineage, options)
            if key in self._listed:
                self._add_listed(writer, key)
            else:
                for statement in self._statements[key]:
                    writer.add(statement, replace(script, observed=not statement.routine), self._names.get)
            for statement in self._statements.get(key, ()):
                if statement.defines_view:
                    views = filter(None, map(self._names.get, filter(_is_own_view, statement.writes)))
                    writer.facts.objects += [ObjectRow(0, view, "view") for view in views]
            found[key] = writer.facts
        return found

    def _persistent(self, listed: ListedObjects, key: int) -> ListedObjects:
        """Apply the naming rules to a list, and remove the temporary tables of the script's session."""
        script = self._scripts[key]
        temporary = effects(script.setup + script.text).made
        # A persistent table in another schema may have the same name. The SQL analysis tells them apart.
        persistent = {
            name.lower() for each in self._statements.get(key, ()) for name in each.reads | each.writes
        }

        def rename(name: str) -> str | None:
            is_temporary = name.rpartition(".")[2] in temporary and name not in persistent
            return None if is_temporary else self._names.get(name)

        return listed._replace(views=frozenset(filter(_is_own_view, listed.views))).renamed(rename)

    def _tables_in_sql(self, key: int) -> TablesOfRun:
        ran = [statement for statement in self._statements.get(key, ()) if not statement.routine]
        touched, names = TablesOfRun(), self._names
        for statement in ran + self._called(key):
            touched.reads.update(filter(None, map(names.get, statement.reads)))
            touched.writes.update(filter(None, map(names.get, statement.writes)))
            touched.edges.update(
                (names[upstream], names[table])
                for upstream, table in statement.table_edges
                if upstream in names and table in names
            )
        return touched

    def _add_listed(self, writer: FactWriter, key: int) -> None:
        """Add a script's facts, corrected by the objects and columns that the warehouse lists for it."""
        script, listed, tables = self._scripts[key], self._listed[key], self.tables_of(key)
        kept = tables.reads.union(tables.writes, *tables.edges)
        writer.facts.edges += [EdgeRow(0, view, table, "view") for table, view in tables.view_edges]
        writer.facts.objects += [ObjectRow(0, view, "view") for view in listed.views & kept]
        *earlier, last = self._statements.get(key) or [
            Statement(-1, script.first_line, script.text, script.dialect or "")
        ]
        in_sql, gaps = self._in_sql[key], last.gaps
        if listed.gap:
            others = [] if listed.gap == CUT_REASON else gaps
            gaps = [*others, Gap(script.location, last.line, listed.gap, last.text)]
        last = replace(
            last,
            reads=last.reads | (tables.reads - in_sql.reads),
            writes=last.writes | (tables.writes - in_sql.writes),
            table_edges=last.table_edges | (tables.edges - in_sql.edges),
            gaps=gaps,
        )
        if not (last.reads or last.writes or last.gaps):
            return
        for statement in (*earlier, last):
            observed = replace(script, observed=not statement.routine)
            writer.add(statement, observed, partial(self._name_among, kept))
        _add_listed_columns(writer.facts, listed, kept)

    def _name_among(self, kept: Container[str], spelled: str) -> str | None:
        name = spelled if spelled in kept else self._names.get(spelled)
        return name if name in kept else None

    @cached_property
    def _scanned(self) -> set[str]:
        return {name for listed in self._listed.values() for name in listed.scanned}

    @cached_property
    def _view_sources(self) -> dict[str, set[str]]:
        """What each view is built on, from the catalog and from the SQL that defines views."""
        edges = self._store.db.execute("select upstream, table_name from edges where evidence = 'view'")
        defined = (each.table_edges for each in self._lineage.statements if each.defines_view)
        sources = defaultdict(set)
        for upstream, view in set(edges.fetchall()).union(*defined):
            sources[self._names.get(view, view)].add(self._names.get(upstream, upstream))
        return sources

    def _behind_views(self, views: Collection[str]) -> set[str]:
        found: set[str] = set()
        pending = list(views)
        while pending:
            new = self._view_sources.get(pending.pop(), set()) - found
            found |= new
            pending += new
        return found

    def _called(self, key: int) -> list[Statement]:
        script = self._scripts[key]
        if not (call := _CALL.match(script.text)):
            return []
        name = re.sub('[`"]', "", call[1])
        database = script.database or self._options.naming.database
        schema = script.schema or self._options.naming.schema
        paths = ([database, schema, name], [schema, name], [database, name], [name])
        spellings = (".".join(filter(None, path)).lower() for path in paths)
        return next(filter(None, map(self._routines.get, spellings)), [])


def _is_own_view(name: str) -> bool:
    """dbt's working view counts as its model, which may well be a table."""
    return not re.search(f"{DBT_SUFFIX}$", name, re.IGNORECASE)


def _add_listed_columns(facts: Facts, listed: ListedObjects, tables: Container[str]) -> None:
    """Give the last statement the listed column edges that the SQL did not. Their expressions are unknown."""
    known = {
        (row.upstream, row.upstream_column.lower(), row.table_name, row.column_name.lower())
        for row in facts.column_edges
        if row.kind == "direct"
    }
    number = len(facts.statements) - 1
    facts.column_edges += [
        ColumnEdgeRow(number, edge.table, edge.column, edge.upstream, edge.upstream_column, "direct")
        for edge in listed.column_edges
        if edge not in known and edge[:2] != edge[2:] and edge.upstream in tables and edge.table in tables
    ]
