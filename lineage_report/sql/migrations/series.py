"""Runs the migrations of one database in order. Each starts from the tables that the last one left."""

from collections import deque
from collections.abc import Sequence
from operator import attrgetter

from sqlglot import exp

from lineage_report.sql.catalog import (
    Alteration,
    Catalog,
    CatalogUpdates,
    Definition,
    Entry,
    GivenTables,
    NameIndex,
    observation_key,
)
from lineage_report.sql.details import ColumnChanged
from lineage_report.sql.migrations.schema import Applied, Schema, clear
from lineage_report.sql.query import Relation
from lineage_report.sql.result import Script, Statement
from lineage_report.sql.runner import failed
from lineage_report.sql.script.declarations import DroppedSchema, ParentChange
from lineage_report.sql.session.describing import DescribingSession
from lineage_report.sql.session.program import Program
from lineage_report.sql.session.recorder import Outcome
from lineage_report.sql.session.values import SessionValue
from lineage_report.sql.statements import Write
from lineage_report.sql.statements.model import table_of
from lineage_report.sql.steps import Step

# What tells routines of one name apart: the number of parameters, and a trigger's table.
Signature = tuple[int, str]


class Series(Catalog):
    """One run of a series. As a catalog, it has the routines so far, and otherwise asks `outer`."""

    def __init__(self, scripts: Sequence[Script], indexes: Sequence[int], outer: Catalog) -> None:
        super().__init__(GivenTables({}), {})
        self._sql, self._outer = scripts, outer
        self.schema = Schema()
        self.entries: dict[str, Entry] = {}
        self.applied: dict[int, Applied] = {}
        # What the migrations asked about tables and routines that they do not define.
        self._lookups = Outcome()
        # For each routine, the script that last defined it, and its statements.
        self.routines: dict[str, dict[Signature, tuple[int, list[Statement]]]] = {}
        self.routine_names = NameIndex()
        self._programs: dict[int, Program] = {}
        self.outcomes = {index: self._run(index) for index in indexes}
        for applied in self.applied.values():
            self.schema.update(applied)
        self._keep_final_schema()

    def table(self, name: str) -> Entry:
        entry = self._lookups.table_lookups[name] = self._outer.table(name)
        return entry

    def routine(self, name: str) -> tuple[str, int] | None:
        matches = self.routine_names.matches(name)
        versions = list(self.routines[matches[0]].values()) if len(matches) == 1 else []
        if matches:
            return (matches[0], versions[0][0]) if len(versions) == 1 else None
        found = self._lookups.routine_lookups[name] = self._outer.routine(name)
        return found

    def is_stale(self, catalog: Catalog) -> bool:
        return self._lookups.is_stale(catalog)

    def program(self, index: int) -> Program:
        if index not in self._programs:
            self._programs[index] = Program(self._sql[index], self._sql[index].dialect or "")
            # A migration changes the schema as it runs, so it could not start again.
            self._programs[index].read_outline()
        return self._programs[index]

    def _run(self, index: int) -> Outcome:
        try:
            program = self.program(index)
            if not program.routines.by_name:
                del self._programs[index]
            # The schema follows data through any dropped or renamed table, so none is a staging table.
            program.staging = set()
            return _MigrationSession(index, program, self).run()
        except Exception as error:
            return failed(
                index, self._sql[index], f"The script could not be analyzed ({type(error).__name__})"
            )

    def _keep_final_schema(self) -> None:
        """Leave only the final schema for other scripts to see, in the outcome of the last migration."""
        final, columns = CatalogUpdates(), dict[str, dict[str, None]]()
        undefined = {name for name, table in self.schema.tables.items() if not table.version}
        keys = undefined | set(map(observation_key, undefined))
        changes = [change for outcome in self.outcomes.values() for change in outcome.changes]
        for outcome in self.outcomes.values():
            for name in outcome.updates.alterations.keys() & undefined:
                final.alterations.setdefault(name, []).extend(outcome.updates.alterations[name])
            for key in outcome.updates.written.keys() & keys:
                final.written.setdefault(key, {}).update(outcome.updates.written[key])
            final.distinct |= outcome.updates.distinct
            outcome.updates, outcome.columns, outcome.changes = CatalogUpdates(), {}, []
        written = {name for applied in self.applied.values() for name in applied.statement.writes}
        for name, table in self.schema.tables.items():
            entry = self.entries.get(name, Entry())
            if table.version or name in written:
                columns[name] = dict.fromkeys(entry.layout.columns if entry.layout else entry.known_columns)
            if table.version and (layout := entry.layout):
                final.definitions[name] = Definition(
                    layout.columns, layout.generated, table.is_view, entry.is_temporary, layout.partitions
                )
            elif table.version:
                final.definitions[name] = Definition((*entry.known_columns, ""), is_view=table.is_view)
        *_, last = self.outcomes.values()
        last.updates, last.columns, last.changes = final, columns, changes
        for name, versions in self.routines.items():
            for index, _ in versions.values():
                self.outcomes[index].updates.routines.add(name)


class _MigrationSession(DescribingSession):
    def __init__(self, index: int, program: Program, series: Series) -> None:
        super().__init__(index, program, series, series.program)
        self._series, self._schema = series, series.schema
        self.tables.share_entries(series.entries)
        self._routine_drops = deque(sorted(program.dropped_routines, key=attrgetter("offset")))
        self._routines = deque(sorted(program.routines.by_name.values(), key=attrgetter("head.start")))
        self._schema_changes = deque(sorted(program.schema_changes, key=attrgetter("offset")))
        # These engines tie a view to its tables themselves. Others store only the tables' names.
        self._views_follow_renames = self.names.is_like("postgres", "sqlite")

    def run(self) -> Outcome:
        super().run()
        self._change_routines_until(len(self.program.script.text))
        self._change_schemas_until(len(self.program.script.text))
        return self.outcome

    def _statement(self, step: Step) -> None:
        self._change_routines_until(step.start)
        self._change_schemas_until(step.start)
        super()._statement(step)
        if (position := self._statement_positions.get(id(step))) is None:
            return
        statement = self.outcome.statements[position]
        binds_late = bool(statement.routine) or (statement.defines_view and not self._views_follow_renames)
        self._series.applied[id(statement)] = self._schema.record(statement, binds_late)
        if statement.routine in self.program.routines.by_name:
            versions = self._series.routines.get(statement.routine, {})
            if version := versions.get(self._signature(statement.routine)):
                version[1].append(statement)

    def _change_schemas_until(self, offset: int) -> None:
        """Apply the statements before an offset that drop a schema, or attach or detach a partition."""
        while self._schema_changes and self._schema_changes[0].offset < offset:
            change = self._schema_changes.popleft()
            if self.frame.routine:
                continue
            if isinstance(change, ParentChange):
                # In ClickHouse, a partition is a part of a table's rows and not a table.
                if not self.names.is_like("clickhouse"):
                    apply = self._schema.attach if change.is_attached else self._schema.detach
                    apply(self.locate(change.child)[0], self.locate(change.parent)[0])
                continue
            tables = [name for name in self._schema.tables if self._is_in(name, change)]
            self._drop(tables, cascade=self.names.is_like("postgres", "duckdb"))
            for name, versions in self._series.routines.items():
                while versions and self._is_in(name, change):
                    self._remove(versions.popitem()[1][1])

    def _is_in(self, name: str, dropped: DroppedSchema) -> bool:
        container = self.naming.written(dropped.name)
        if dropped.is_database:
            # In PostgreSQL, the first part of `a.b` is a schema, even if a database has the same name.
            return name.startswith(f"{container}.") and not self.names.is_like("postgres")
        schemas = [spelling.rpartition(".")[0] for spelling in self.naming.spellings(name)]
        return any(f".{schema}".endswith(f".{container}") for schema in schemas)

    def _remove(self, statements: list[Statement]) -> None:
        for statement in statements:
            clear(statement)
            self._series.applied.pop(id(statement), None)

    def _signature(self, name: str) -> Signature:
        head = self.program.routines.by_name[name].head
        return len(head.parameters), head.on_table.name.lower() if head.on_table else ""

    def _change_routines_until(self, offset: int) -> None:
        """Apply the DROP and CREATE of routines up to an offset. Both remove the earlier definition."""
        drops, created, routines = self._routine_drops, self._routines, self._series.routines
        while True:
            next_drop = drops[0].offset if drops else offset + 1
            next_create = created[0].head.start if created else offset + 1
            if min(next_drop, next_create) > offset:
                return
            if next_drop < next_create:
                matches = self._series.routine_names.matches(self.naming.full(drops.popleft().name))
                versions = routines[matches[0]] if len(matches) == 1 else {}
                replaced = versions.popitem()[1] if len(versions) == 1 else None
            else:
                name = created.popleft().name
                self._series.routine_names.add(name)
                versions = routines.setdefault(name, {})
                replaced = versions.get(self._signature(name))
                versions[self._signature(name)] = self._index, []
            self._remove(replaced[1] if replaced else [])

    def locate(self, table: exp.Table) -> tuple[str, SessionValue | None]:
        name, stored = super().locate(table)
        if stored or name in self._schema.tables:
            return name, stored
        return next((one for one in self.naming.spellings(name) if one in self._schema.tables), name), None

    def _changes_schema(self, table: exp.Table) -> bool:
        """Whether a statement on this table takes effect now. One in a routine's body does not."""
        return not self.frame.routine and self.locate(table)[1] is None

    def write(self, write: Write, is_staging: bool = False) -> None:
        if write.mode != "define" or write.temporary == "local":
            super().write(write, is_staging)
            return
        known = self._schema.tables.get(self.locate(write.target)[0])
        create = write.target.find_ancestor(exp.Create)
        if known and known.version and create and create.args.get("exists"):
            self._written.append(write.target)
            self.recorder.reads.clear()
            return
        super().write(write, is_staging)
        name, stored = self.locate(write.target)
        if not stored and not self.naming.is_dynamic(write.target) and not (self.frame.routine and known):
            self._schema.define(name, {one.name for one in write.relation.fields}, write.is_view)
            for link in create.find_all(exp.PartitionedOfProperty, exp.InheritsProperty) if create else ():
                for parent in filter(None, map(table_of, link.expressions or [link.this])):
                    self._schema.attach(name, self.locate(parent)[0])

    def drop(self, table: exp.Table) -> None:
        if self._changes_schema(table):
            has_cascade = bool(table.parent and table.parent.args.get("cascade"))
            self._drop([self.locate(table)[0]], has_cascade and self.names.is_like("postgres", "duckdb"))
        super().drop(table)

    def _drop(self, names: list[str], cascade: bool) -> None:
        for name in self._schema.drop(names, cascade):
            self._series.entries[name] = Entry()

    def move(self, old: exp.Table, new: exp.Table, is_staging: bool) -> None:
        if not self._changes_schema(old):
            super().move(old, new, is_staging)
            return
        self._written += [old, new]
        self._move(self.locate(old)[0], self.locate(new)[0])

    def _move(self, old: str, new: str) -> None:
        entry = self.tables.entry(old)
        self._series.entries[old] = Entry()
        self._series.entries[new] = entry
        self._schema.rename(old, new)

    def swap(self, first: exp.Table, second: exp.Table) -> None:
        if not (self._changes_schema(first) and self._changes_schema(second)):
            super().swap(first, second)
            return
        # No name in SQL can be this one.
        spare = exp.Table(this=exp.Identifier(this="\n"))
        for old, new in ((first, spare), (second, first), (spare, second)):
            self.rename(old, new, False)

    def alter(self, table: exp.Table, alteration: Alteration) -> None:
        super().alter(table, alteration)
        if not self._changes_schema(table):
            return
        name = self.locate(table)[0]
        self._change_column(name, alteration)
        if not (table.parent and table.parent.args.get("only") and not alteration.new):
            for child, parent in self._schema.descendants(name):
                self.tables.alter(child, alteration)
                self.outcome.changes.append(
                    ColumnChanged(child, alteration.old, alteration.new, self.spellings)
                )
                self._change_column(child, alteration)
                if not alteration.old and (column := self.tables.relation(child).find(alteration.new)):
                    self.recorder.write(parent, Write(table, Relation([column])), self.naming.storage)

    def _change_column(self, name: str, alteration: Alteration) -> None:
        self._schema.table(name)
        if alteration.old:
            views = self._schema.change_column(name, alteration.old, alteration.new)
            # PostgreSQL drops a column that a view uses only with CASCADE, which drops the view too.
            if self.names.is_like("postgres") and not self.names.is_like("redshift"):
                self._drop(views, cascade=True)
