"""Follows calls to procedures and functions, so that lineage passes between a routine and its caller."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from sqlglot import exp

from lineage_report.sql.catalog import Catalog
from lineage_report.sql.query import Field, Relation, merge
from lineage_report.sql.query.model import all_filters
from lineage_report.sql.session.execute import as_type, declare, fill_rows, value_of
from lineage_report.sql.session.program import Program
from lineage_report.sql.session.routines import Routine
from lineage_report.sql.session.state import State
from lineage_report.sql.session.values import Frame, SessionValue, scalar, unknown_rows
from lineage_report.sql.statements import Write
from lineage_report.sql.statements.model import scope_at, table_of
from lineage_report.sql.steps import Call, Step, specification_name

MAX_CALL_DEPTH = 16
# A script may run this many steps inside the routines that it calls: a fixed number, plus a number for each
# of its own steps.
CALLED_STEPS, CALLED_STEPS_PER_STEP = 20_000, 20
_SYSTEM_ROUTINES = ("sp_", "xp_", "pg_", "setval", "nextval", "set_config")
# Oracle's own packages, and the object whose method is running. Their values come from no table.
_BUILT_IN_OWNERS = re.compile(r"(?:(?:sys\.)?(?:dbms|utl|owa|apex)_\w+|owa|sys|standard|self)\.")


class Caller(State, ABC):
    """The base class of `Session` that finds routines and runs them with the caller's arguments."""

    def __init__(self, program: Program, catalog: Catalog, load: Callable[[int], Program]) -> None:
        super().__init__(program.script, program.names, catalog)
        self.program, self._catalog, self._load = program, catalog, load
        self._running: list[Routine] = []
        self._called_steps = 0
        # The program of each routine that was found in another script.
        self._other_programs: dict[Routine, Program] = {}
        self._function_results: dict[Routine, Relation | None] = {}
        # The functions that the current step calls and that may write to tables, by unqualified name.
        self.writers: dict[str, Routine] = {}

    @abstractmethod
    def run_step(self, step: Step, program: Program) -> None: ...

    def _routine(self, name: str) -> Routine | None:
        if own := self.program.routine(name):
            return own
        found = self.outcome.routine_lookups[name] = self._catalog.routine(name)
        if found is None:
            return None
        program = self._load(found[1])
        routine = program.routines.by_name[found[0]]
        self._other_programs[routine] = program
        return routine

    def public_variables(self, package: str) -> dict[str, bool]:
        """Return the variables in a package's specification, and whether each is a constant."""
        specification = self._routine(specification_name(package))
        return specification.head.public_variables if specification else {}

    def variable(self, name: str) -> Field | Relation | None:
        """Also find Oracle's `owner.name`, if it is a constant or belongs to the running code."""
        if "." not in name or name in self.frame.variables or not self.names.is_like("oracle"):
            return super().variable(name)
        if (own := self.without_own_qualifier(name)) != name:
            return super().variable(own)
        package, _, last = name.rpartition(".")
        return Field("") if _BUILT_IN_OWNERS.match(name) or self.public_variables(package).get(last) else None

    def function(self, name: Sequence[str]) -> Relation | None:
        routine = self._routine(".".join(name))
        if routine is None:
            return None
        if routine.head.parameters and routine.may_write:
            self.writers[name[-1].lower()] = routine
        if routine not in self._function_results:
            frame = self._enter(routine, {})
            results = (frame.returns or frame.results[-1:]) if frame else []
            results = [as_type(self, rows, routine.head.row_type) or rows for rows in results]
            self._function_results[routine] = _union(results) if results else None
        if (result := self._function_results[routine]) and not self.depth:
            for table in result.tables:
                self.recorder.reads[table] += 1
        return result

    def pass_arguments(self, tree: exp.Expr) -> None:
        """Run each function that may write to a table, with the arguments that this statement gives it."""
        for call in list(tree.find_all(exp.Anonymous)):
            if routine := self.writers.get(call.name.lower()):
                scope = scope_at(call, self)
                values = {}
                for key, node in zip(routine.head.parameters, call.expressions, strict=False):
                    is_named = isinstance(node, exp.Kwarg)
                    value = scope.value(node.expression if is_named else node)
                    rows = self.with_variable_tables(scope.result([]))
                    values[self.names.of(node.this) if is_named else key] = scalar(value, rows)
                if any(value.relation.fields[0].direct for value in values.values()):
                    self._enter(routine, values)

    def call(self, call: Call) -> None:
        name = self.naming.full(call.routine)
        routine = self._routine(name)
        if routine is None:
            is_system = call.routine.name.lower().startswith(_SYSTEM_ROUTINES) or "dbms_" in name
            if call.into or not (self.frame.routine or is_system):
                self.gap(f"The procedure {name} is not among the scripts, or is defined more than once")
            if into := table_of(call.into):
                self.write(Write(into, Relation()))
            for _, node in call.arguments:
                value_of(self, node)
            return
        head = routine.head
        nodes = {key: node for key, node in call.arguments if key}
        nodes.update(zip(head.parameters, (node for key, node in call.arguments if not key), strict=False))
        values = {key: value_of(self, node) for key, node in nodes.items()}
        # The routine's own edges are recorded where it is defined. So it needs to run here only if data can
        # pass between it and this caller.
        passes = bool(call.into or head.out_parameters or self.temporary or self.frame.on_table)
        passes = passes or any(value.relation.tables for value in values.values())
        if not passes and not routine.creates_tables:
            return
        frame = self._enter(routine, values)
        if frame is None:
            return
        for key in head.out_parameters:
            if isinstance(receiver := nodes.get(key), exp.Parameter | exp.Column) and key in frame.variables:
                self.assign(self.names.of(receiver), frame.variables[key], conditional=True)
        self.variable_tables = set()
        if call.into:
            for rows in frame.results or [unknown_rows()]:
                fill_rows(self, call.into, rows)

    def _enter(self, routine: Routine, values: dict[str, SessionValue]) -> Frame | None:
        """Run a routine's steps with these arguments, and return its frame.

        Return None if the call is recursive, since that adds no lineage, or if a limit is reached.
        """
        if routine in self._running:
            return None
        allowed = CALLED_STEPS + CALLED_STEPS_PER_STEP * self.program.step_count
        if self.depth >= MAX_CALL_DEPTH or self._called_steps + routine.step_count > allowed:
            self.program.needs_outline()
            self.recorder.reasons["The calls from here are too many or too deep to follow"] = None
            return None
        self._called_steps += routine.step_count + 1
        self.recorder.ran_routine = True
        caller, variable_tables, defaults = (
            self.frame,
            self.variable_tables,
            (self.naming.database, self.naming.schema),
        )
        frame = self.frame = Frame(routine.name, routine.head.on_table or caller.on_table)
        declare(self, routine.head.parameters + routine.head.out_parameters)
        frame.variables.update({name: self.in_variable(name, value) for name, value in values.items()})
        self.naming.database, self.naming.schema = routine.defaults
        self._running.append(routine)
        self.depth += 1
        program = self._other_programs.get(routine, self.program)
        try:
            for step in program.steps_of(routine):
                self.run_step(step, program)
        finally:
            self.depth -= 1
            self._running.pop()
            self.frame, self.variable_tables = caller, variable_tables
            self.naming.database, self.naming.schema = defaults
        for name, hidden in frame.created.items():
            if name.startswith("#") and not name.startswith("##"):
                self.temporary.pop(name, None)
                if hidden:
                    self.temporary[name] = hidden
        return frame


def _union(results: list[Relation]) -> Relation:
    """Merge the results of a function's RETURN statements, since any of them may be the one that runs."""
    first = results[0]
    if len(results) == 1:
        return first
    alike = [one for one in results if len(one.fields) == len(first.fields)]
    fields = [merge(one.name, [other.fields[at] for other in alike]) for at, one in enumerate(first.fields)]
    rows = {origin: clause for one in results for origin, clause in one.rows.items()}
    return Relation(fields, rows, {table for one in results for table in one.tables}, all_filters(results))
