"""Tracks a session's tables and variables as its statements read and write them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

from sqlglot import exp

from lineage_report.sql.catalog import Alteration, Catalog
from lineage_report.sql.external_tables import ExternalTable
from lineage_report.sql.names import Names
from lineage_report.sql.query import STAR, Field, Origin, Relation, Scope
from lineage_report.sql.query.block import Block
from lineage_report.sql.query.named_tables import DYNAMIC_NAME_REASON
from lineage_report.sql.result import Script, Statement
from lineage_report.sql.session.naming import Naming
from lineage_report.sql.session.package_variables import PackageVariables
from lineage_report.sql.session.recorder import Outcome, StatementRecorder, star_reason
from lineage_report.sql.session.tables import Tables
from lineage_report.sql.session.values import (
    Frame,
    SessionValue,
    scalar,
    stored_in,
    unknown_rows,
    with_rows_added,
)
from lineage_report.sql.statements import Connector, Effects, Layout, Write, extract, returned
from lineage_report.sql.statements.column_mapping import is_unmatched_star, pass_through

_TRIGGER_ROWS = frozenset({"inserted", "deleted", "new", "old"})


def missing_temporary_table_reason(name: str) -> str:
    return f"The temporary table {name} is made elsewhere"


def _is_variable(name: str) -> bool:
    """Return whether a table's name is a variable, such as `@rows`. `@schema.t` is a template instead."""
    return name.startswith("@") and "." not in name


def _name_by_position(write: Write, names: Names) -> None:
    """Give each unnamed value a name from its position, such as `_col_0`.

    Values after a `*` stay unnamed, because their positions are unknown.
    """
    fields = write.relation.fields
    if all(one.name for one in fields):
        return
    fields = list(fields)
    for position, one in enumerate(takewhile(lambda one: not one.is_star, fields)):
        if not one.name and (one.direct or write.mode == "define"):
            fields[position] = one.renamed(names.unnamed_column(position))
    write.relation, write.inferred = (
        write.relation.with_fields(fields),
        True,
    )


class State:
    """The tables and variables of one session. It is the `StatementContext` that statements are given."""

    records_parts = False
    block: Block | None = None

    def __init__(self, script: Script, names: Names, catalog: Catalog) -> None:
        self.names = names
        self.outcome = Outcome()
        self.naming = Naming(script, names)
        self.tables = Tables(catalog, self.outcome, names, script.text)
        self.temporary: dict[str, SessionValue] = {}
        self.connectors: dict[str, Connector] = {}
        self.frame = Frame()
        self.package_variables = PackageVariables()
        self.recorder = StatementRecorder(Statement(0, 0, "", ""), names)
        # The tables that supplied the values of the variables that the current statement has used.
        self.variable_tables: set[str] = set()
        # How many calls deep the session is. Gaps inside a called routine are ignored, because they are
        # reported where the routine is defined.
        self.depth = 0
        # The names of the temporary tables and variables that the current part of the script has filled.
        self.filled: set[str] = set()

    @property
    def used(self) -> list[Iterable[Origin]]:
        return [] if self.depth else self.recorder.used

    def gap(self, reason: str) -> None:
        if reason and not self.depth:
            self.recorder.reasons[reason] = None

    def function(self, name: Sequence[str]) -> Relation | None:
        return None

    def variable(self, name: str) -> Field | Relation | None:
        stored = self.frame.variables.get(name)
        if stored is None:
            table = self.frame.on_table
            return self.table(table) if table and name.lstrip(":") in _TRIGGER_ROWS else None
        if name in self.frame.package_names and name not in self.frame.overwritten and not self.depth:
            self.package_variables.add_reader(name, self.recorder.statement)
        self.variable_tables |= stored.relation.tables
        return stored.relation.fields[0] if stored.is_scalar else stored.relation

    def locate(self, table: exp.Table) -> tuple[str, SessionValue | None]:
        """Return a table's name, and also its contents if it is a temporary table or a table variable."""
        name = self.naming.full(table)
        if _is_variable(name) and name not in self.naming.storage:
            stored = self.frame.variables.get(name)
            if stored is None and not self.names.is_like("tsql", "generic"):
                self.gap(DYNAMIC_NAME_REASON)
            if stored is None or stored.is_scalar:
                stored = self.frame.variables[name] = SessionValue(unknown_rows())
            return name, stored
        if self.frame.on_table and not table.args.get("db") and table.name.lower() in _TRIGGER_ROWS:
            name = self.naming.full(self.frame.on_table)
        if not self.temporary:
            return name, None
        for spelling in (name, self._temporary_name(table), *self.naming.spellings(name)):
            if stored := self.temporary.get(spelling):
                return spelling, stored
        return name, None

    def _temporary_name(self, table: exp.Table) -> str:
        """Return the name that a temporary table is stored under.

        In Snowflake and MySQL this is the full name, because the table is in an ordinary schema. Elsewhere it
        is the name as written, without a special schema such as `pg_temp`.
        """
        if self.names.is_like("snowflake", "mysql"):
            return self.naming.full(table)
        path = self.names.path(table)
        return (
            path[-1]
            if path[0] in ("pg_temp", "temp", "_session", "session", "global_temp")
            else ".".join(path)
        )

    def layout(self, table: exp.Table) -> Layout | None:
        name, stored = self.locate(table)
        if not stored and (connector := self.connector(name)):
            return connector.layout
        return stored.layout if stored else self.tables.entry(name).layout

    def connector(self, name: str) -> Connector | None:
        """Return what a Flink table stands for, or None for an ordinary table."""
        return self.connectors.get(name)

    def defined_tables(self) -> list[str]:
        return list(self.outcome.updates.definitions)

    def target(self, table: exp.Table) -> Relation:
        name, stored = self.locate(table)
        if not stored and (connector := self.connector(name)):
            return connector.relation
        return (
            stored.relation if stored else unknown_rows() if name[:1] == "#" else self.tables.relation(name)
        )

    def table(self, node: exp.Table) -> Relation:
        name, stored = self.locate(node)
        if stored:
            if self.depth and name not in self.frame.created:
                self.outcome.resolved_gaps.add((self.frame.routine, missing_temporary_table_reason(name)))
            return stored.relation
        if connector := self.connector(name):
            for other in connector.tables:
                self._read_table(other)
            return connector.relation
        if name.startswith("#"):
            self.gap(missing_temporary_table_reason(name))
            return unknown_rows()
        if type(node.this) is exp.Placeholder:
            self.gap(DYNAMIC_NAME_REASON)
            return unknown_rows()
        if name.endswith("*") and self.names.is_like("bigquery"):
            known = self.tables.entry(name).wildcard_matches
            matches = dict.fromkeys([*self.tables.defined_matches(name), *known])
            if matches:
                return pass_through([Field(STAR)], [self._read_table(each) for each in (name, *matches)])
        return self._read_table(name)

    def _read_table(self, name: str) -> Relation:
        if not self.depth:
            self.recorder.reads[name] += 1
        return self.tables.relation(name)

    def modify(self, node: exp.Expr, scope: Scope) -> Relation:
        effects = self.apply(extract(node, self, scope))
        returning = node.args.get("returning")
        return returned(returning.expressions, effects, self) if returning else Relation()

    def apply(self, effects: Effects, is_staging: bool = False) -> Effects:
        for write in effects.writes:
            self.write(write, is_staging)
        for value in effects.assigned:
            source = effects.writes[0].relation if effects.writes else effects.result or Relation()
            self.assign(value.name, scalar(value, source), conditional=True)
        return effects

    def with_variable_tables(self, relation: Relation) -> Relation:
        """Add to a relation the tables that the statement has read through variables."""
        if self.variable_tables <= relation.tables:
            return relation
        return Relation(
            relation.fields, relation.rows, relation.tables | self.variable_tables, relation.filters
        )

    def write(self, write: Write, is_staging: bool = False) -> None:
        """Apply a write. A temporary table stores the origins, and a persistent table gets edges."""
        if self.naming.is_dynamic(write.target):
            self.gap(DYNAMIC_NAME_REASON)
            return
        write.relation = self.with_variable_tables(write.relation)
        name, stored = self.locate(write.target)
        if unmatched := [one for one in write.relation.fields if one.gap_reason and is_unmatched_star(one)]:
            self.gap(star_reason(unmatched[0], self.naming.storage))
            matched = [one for one in write.relation.fields if one not in unmatched]
            write.relation = write.relation.with_fields(matched)
        if write.connector:
            self.connect(name, write.connector)
            # The other system may have more columns, in another order, so this does not define its table.
            for other in write.connector.tables:
                fields = [
                    one for one in write.connector.relation.fields if Origin(other, one.name) in one.direct
                ]
                self.tables.apply_write(other, replace(write, relation=Relation(fields), mode="append"))
            return
        if write.mode != "define" and not stored and (connector := self.connector(name)):
            for other in connector.tables:
                self._write_persistent(other, write)
            return
        if write.mode == "define":
            self.connectors.pop(name, None)
            is_local = write.temporary == "local" or (write.temporary and not write.is_empty)
            if is_staging or is_local or name[:1] == "#" or (stored and _is_variable(name)):
                if self.names.is_hive:
                    _name_by_position(write, self.names)
                # An empty copy of a table has none of its rows.
                relation = Relation(write.relation.fields) if write.is_empty else write.relation
                self._store_temporary(
                    self._temporary_name(write.target) if is_local and name[:1] != "#" else name,
                    relation,
                    write,
                )
                return
            stored = None
        elif stored is None and name[:1] == "#":
            stored = self.temporary[name] = SessionValue(unknown_rows())
        elif stored is None and (entry := self.tables.entry(name)).is_temporary and entry.layout:
            stored = self.temporary[name] = SessionValue(
                Relation([Field(column) for column in entry.layout.columns])
            )
        if stored:
            self.filled.add(name)
            stored.apply_write(
                replace(write, relation=self._in_table(name, write.relation)) if self.block else write
            )
            return
        self._write_persistent(name, write)

    def connect(self, name: str, connector: Connector) -> None:
        self.connectors[name] = connector
        self.naming.storage.update(one for one in connector.tables if ExternalTable(one).is_storage)

    def _write_persistent(self, name: str, write: Write) -> None:
        if write.mode == "change" and not self.depth:
            self.recorder.reads[name] -= 1
        _name_by_position(write, self.names)
        self.tables.apply_write(name, write)
        for reason in self.recorder.write(name, write, self.naming.storage):
            self.gap(reason)

    def _store_temporary(self, name: str, relation: Relation, write: Write) -> None:
        stored = SessionValue(relation if write.is_empty else self._in_table(name, relation), write.generated)
        self.filled.add(name)
        if _is_variable(name):
            self.frame.variables[name] = stored
        else:
            self.frame.created.setdefault(name, self.temporary.get(name))
            self.temporary[name] = stored

    def _in_table(self, name: str, relation: Relation) -> Relation:
        return stored_in(self.block.named("temporary table", name), relation) if self.block else relation

    def in_variable(self, name: str, value: SessionValue) -> SessionValue:
        """Record, for the steps, that the current statement gives a variable this value."""
        if not self.block:
            return value
        return replace(value, relation=stored_in(self.block.named("variable", name), value.relation))

    def without_own_qualifier(self, name: str) -> str:
        """Remove the name of the running routine, or of its package, from before a variable's name."""
        owner, _, rest = name.partition(".")
        variables = self.frame.variables
        is_own = owner not in variables and owner in (self.frame.routine or "").split(".")[-2:]
        return rest if is_own and rest.partition(".")[0] in variables else name

    def assign(self, name: str, value: SessionValue, conditional: bool) -> None:
        value = self.in_variable(name, value)
        name = self.without_own_qualifier(name) if "." in name else name
        record, _, column = name.lstrip(":").partition(".")
        is_record = record in self.frame.variables or record in ("new", "self")
        if column and not is_record and self.names.is_like("oracle"):
            column = ""
            if value.relation.tables:
                self.gap(f"The package variable {name} is not followed into other routines")
        if column:
            row = Relation([value.relation.fields[0].renamed(column)], {}, value.relation.tables)
            if record == "new" and self.frame.on_table:
                self.write(Write(self.frame.on_table, row))
                return
            name, value, conditional = record, SessionValue(row), True
        before = self.frame.variables.get(name)
        # A package's own block, which runs first, does not declare the variables of the package's body.
        if name in self.frame.package_names or (before is None and self.frame.routine):
            if value.relation.tables and not self.depth:
                self.package_variables.add_writer(name, self.frame.routine)
            if not conditional:
                self.frame.overwritten |= {name}
        if column and (before is None or before.is_scalar):
            # The record may have other fields too, which have no origins yet.
            before = SessionValue(unknown_rows())
        if conditional and before and before.is_scalar == value.is_scalar:
            both = with_rows_added(before.relation, value.relation)
            new_fields = [one for one in value.relation.fields if one.name not in both.index]
            value = SessionValue(
                both.with_fields(both.fields + new_fields),
                is_scalar=value.is_scalar,
            )
        self.filled.add(name)
        self.frame.variables[name] = value

    def drop(self, table: exp.Table) -> None:
        self.temporary.pop(self.locate(table)[0], None)

    def rename(self, old: exp.Table, new: exp.Table, is_staging: bool) -> None:
        name, _ = self.locate(old)
        relation = self.table(old)
        self.temporary.pop(name, None)
        self.write(Write(new, relation, "define"), is_staging)

    def swap(self, first: exp.Table, second: exp.Table) -> None:
        for table, relation in [(first, self.table(second)), (second, self.table(first))]:
            name, stored = self.locate(table)
            if stored:
                stored.relation = relation
            else:
                self.tables.observations(name).mark_unstable()
                self.write(Write(table, relation, "replace"))

    def alter(self, table: exp.Table, alteration: Alteration) -> None:
        name, stored = self.locate(table)
        if stored is None:
            self.tables.alter(name, alteration)
            return
        old = stored.relation
        fields = dict(old.index)
        if alteration.new and (alteration.old or alteration.new not in fields):
            source = old.find(alteration.old) if alteration.old else None
            fields[alteration.new] = source.renamed(alteration.new) if source else Field(alteration.new)
        columns = alteration.applied([one.name for one in old.fields])
        stored.relation = old.with_fields([fields.get(column) or Field(column) for column in columns])
