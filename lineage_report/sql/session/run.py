"""Runs the steps of a script, and of the routines that it calls."""

import logging
from collections.abc import Callable, Sequence

from sqlglot import exp

from lineage_report.sql.catalog import Catalog, NameIndex
from lineage_report.sql.query import Field, Relation, Scope, merge, resolve_query
from lineage_report.sql.result import Gap, Statement
from lineage_report.sql.session.alterations import alterations
from lineage_report.sql.session.held import Frame, Held, scalar, unknown_rows
from lineage_report.sql.session.loops import MAX_TURNS
from lineage_report.sql.session.program import Program, Routine
from lineage_report.sql.session.record import Outcome, Record
from lineage_report.sql.session.staging import dropped_tables
from lineage_report.sql.session.state import State
from lineage_report.sql.statements import Write, extract, fill, returned
from lineage_report.sql.statements.model import scope_at, table_of
from lineage_report.sql.statements.placing import UNPLACED_REASON, by_position
from lineage_report.sql.steps import (
    Assign,
    BeginRoutine,
    Call,
    Declare,
    EndRoutine,
    Repeat,
    Return,
    Sql,
    Step,
    Unreadable,
)

MAX_CALL_DEPTH = 16
# The steps that a script may run inside the routines that it calls: so many, and so many for each of its own.
CALLED_STEPS, CALLED_STEPS_PER_STEP = 20_000, 20

_log = logging.getLogger(__name__)


class Session(State):
    def __init__(
        self, index: int, program: Program, catalog: Catalog, load: Callable[[int], Program]
    ) -> None:
        super().__init__(program.script, program.names, catalog)
        self._index, self._program, self._catalog, self._load = index, program, catalog, load
        self._own_routines = NameIndex(program.routines)
        self._running: list[Routine] = []
        self._budget = CALLED_STEPS + CALLED_STEPS_PER_STEP * len(program.steps)
        self._function_results: dict[Routine, Relation | None] = {}
        # The functions that the current step uses and that may write, by their last names.
        self._writers: dict[str, Routine] = {}
        # The place among the statements of each step that made one.
        self._places: dict[int, int] = {}

    def run(self) -> Outcome:
        self.outcome.facts.routines = set(self._program.routines)
        outer: list[tuple[Frame, dict[str, Held]]] = []
        for step in self._program.steps:
            if isinstance(step, BeginRoutine):
                outer.append((self.frame, self.temporary))
                # A routine that another holds can see its variables.
                seen = dict(self.frame.variables) if self.frame.routine else {}
                self.frame, self.temporary = Frame(self.naming.full(step.name), step.on_table, seen), {}
                self._declare(step.parameters + step.out_parameters)
            elif isinstance(step, EndRoutine):
                self.frame, self.temporary = outer.pop() if outer else (self.frame, self.temporary)
            else:
                self._statement(step)
        return self.outcome

    def _repeat(self, body: list[Step], program: Program) -> None:
        """Turn a loop until nothing new reaches a variable or a temporary table."""
        record = self.record
        for _ in range(MAX_TURNS if body else 0):
            before = self._origin_count()
            for step in body:
                if self.depth:
                    self._guarded(step, program)
                else:
                    self._statement(step)
            if self._origin_count() == before:
                return
        if body:
            record.reasons["The loop has too many turns to follow"] = None

    def _origin_count(self) -> int:
        held = [*self.frame.variables.values(), *self.temporary.values()]
        return sum(len(one.direct) + len(one.indirect) for each in held for one in each.relation.fields)

    def _statement(self, step: Step) -> None:
        script = self._program.script
        line, text = step.line + script.first_line - 1, script.text[step.start : step.end]
        statement = Statement(self._index, line, text, self._program.dialect, self.frame.routine)
        record = self.record = Record(statement, self.names)
        self._guarded(step, self._program)
        statement.reads = {name for name, count in record.reads.items() if count > 0}
        statement.gaps = [Gap(script.source, line, reason, text) for reason in record.reasons]
        if (place := self._places.get(id(step))) is not None:
            first = self.outcome.statements[place]
            first.column_edges = list(dict.fromkeys(first.column_edges + statement.column_edges))
            first.table_edges |= statement.table_edges
            first.writes |= statement.writes
        elif statement.reads or statement.writes or statement.gaps:
            if record.ran_routine:
                self.outcome.calls.append(len(self.outcome.statements))
            self._places[id(step)] = len(self.outcome.statements)
            self.outcome.statements.append(statement)

    def _guarded(self, step: Step, program: Program) -> None:
        self.carried = set()
        writers, self._writers = self._writers, {}
        try:
            if isinstance(step, Repeat):
                self._repeat(program.loops.get(id(step), []), program)
            self._step(step, id(step) in program.staging)
            if self._writers and isinstance(step, Sql | Assign | Return):
                self._pass_arguments(step.tree if isinstance(step, Sql) else step.query)
        except RecursionError:
            self.gap("The statement is nested too deeply to follow")
        # A tree of a shape that nothing here expects must not cost the rest of the script.
        except Exception as error:
            _log.debug("Line %d of %s failed", step.line, program.script.source, exc_info=True)
            self.gap(f"The statement could not be analyzed ({type(error).__name__})")
        self._writers = writers

    def _step(self, step: Step, is_staging: bool) -> None:
        if isinstance(step, Sql):
            self._sql(step, is_staging)
        elif isinstance(step, Assign):
            self._assign(step.variables, resolve_query(step.query, self), step.is_record, step.conditional)
        elif isinstance(step, Declare) and step.ended:
            for name in step.names:
                self.frame.variables.pop(name, None)
        elif isinstance(step, Declare):
            self._declare(step.names)
        elif isinstance(step, Call):
            self._call(step)
        elif isinstance(step, Return):
            self.frame.returns.append(self.with_carried(resolve_query(step.query, self)))
        elif isinstance(step, Unreadable):
            self.gap(step.reason)
            if step.target:
                self.write(Write(step.target, Relation()))

    def _sql(self, step: Sql, is_staging: bool) -> None:
        tree = step.tree
        if isinstance(tree, exp.Use):
            self.naming.use(tree)
        elif isinstance(tree, exp.Drop):
            for table in dropped_tables(tree):
                self.drop(table)
        elif isinstance(tree, exp.Set):
            self._set(tree)
        elif isinstance(tree, exp.Alter) and isinstance(tree.this, exp.Table):
            self._alter(tree.this, tree.args.get("actions") or [], is_staging)
        effects = self.apply(extract(tree, self), is_staging)
        if effects.result and self.depth:
            self.frame.results.append(self.with_carried(effects.result))
        if step.output:
            self._fill(step.output.this, returned(step.output.expression.expressions, effects, self))
        elif step.returning_into and (returning := tree.args.get("returning")):
            self._assign(step.returning_into, returned(returning.expressions, effects, self))

    def _alter(self, table: exp.Table, actions: list[exp.Expr], is_staging: bool) -> None:
        for action in actions:
            if isinstance(action, exp.AlterRename):
                self.rename(table, self.naming.new_name(table, action.this), is_staging)
            elif isinstance(action, exp.SwapTable):
                self.swap(table, action.this)
            elif isinstance(action, exp.Delete):
                self.apply(extract(exp.Delete(this=table, where=action.args.get("where")), self))
            for alteration in alterations(action, self.names):
                self.alter(table, alteration)

    def _set(self, tree: exp.Expr) -> None:
        for item in tree.expressions:
            if isinstance(item.this, exp.EQ) and item.this.expression.find(exp.Query, exp.Parameter):
                name = self.names.of(item.this.this)
                # Snowflake sets `total` and reads `$total`, which parses as `@total` does.
                name = f"@{name}" if self.names.is_like("snowflake") else name
                self.assign(name, self._value(item.this.expression), conditional=False)

    def _fill(self, target: exp.Expr, rows: Relation) -> None:
        if write := fill(target, rows, self):
            self.write(write)

    def _declare(self, names: Sequence[str]) -> None:
        for name in names:
            self.frame.variables[name] = scalar(Field(""), Relation())

    def _assign(
        self, variables: Sequence[str], source: Relation, is_record: bool = False, conditional: bool = True
    ) -> None:
        source = self.with_carried(source)
        if len(variables) == 1 and (is_record or len(source.fields) > 1 or source.is_open):
            fields = [
                one if one.is_star else scalar(one, source).relation.fields[0].renamed(one.name)
                for one in source.fields
            ]
            self.assign(variables[0], Held(Relation(fields, source.rows, source.tables)), conditional)
            return
        for value in by_position(source.fields, variables, self):
            if value.is_star:
                self.gap(UNPLACED_REASON)
            else:
                self.assign(value.name, scalar(value, source), conditional)

    def _value(self, node: exp.Expr) -> Held:
        is_name = isinstance(node, exp.Parameter | exp.Column) and not node.args.get("table")
        if is_name and (held := self.frame.variables.get(self.names.of(node))):
            return Held(held.relation, held.generated, held.is_scalar)
        self.carried = set()
        scope = Scope(self)
        return scalar(scope.value(node), self.with_carried(Relation([], scope.rows, scope.tables)))

    def _routine(self, name: str) -> Routine | None:
        if len(own := self._own_routines.fits(name)) == 1:
            return self._program.routines[own[0]]
        found = self.outcome.routines_asked[name] = self._catalog.routine(name)
        return self._load(found[1]).routines[found[0]] if found else None

    def function(self, name: Sequence[str]) -> Relation | None:
        routine = self._routine(".".join(name))
        if routine is None:
            return None
        if routine.head.parameters and routine.may_write:
            self._writers[name[-1].lower()] = routine
        if routine not in self._function_results:
            frame = self._enter(routine, {})
            results = (frame.returns or frame.results[-1:]) if frame else []
            self._function_results[routine] = _united(results) if results else None
        if (result := self._function_results[routine]) and not self.depth:
            self.record.reads.update(result.tables)
        return result

    def _pass_arguments(self, tree: exp.Expr) -> None:
        """Run each function that may write with the values that a query gives it."""
        for call in list(tree.find_all(exp.Anonymous)):
            if routine := self._writers.get(call.name.lower()):
                scope = scope_at(call, self)
                values = {}
                for key, node in zip(routine.head.parameters, call.expressions, strict=False):
                    is_named = isinstance(node, exp.Kwarg)
                    value = scope.value(node.expression if is_named else node)
                    rows = self.with_carried(Relation([], scope.rows, scope.tables))
                    values[self.names.of(node.this) if is_named else key] = scalar(value, rows)
                if any(value.relation.fields[0].direct for value in values.values()):
                    self._enter(routine, values)

    def _call(self, call: Call) -> None:
        name = self.naming.full(call.routine)
        routine = self._routine(name)
        if routine is None:
            is_system = call.routine.name.lower().startswith(("sp_", "xp_")) or "dbms_" in name
            if call.into or not (self.frame.routine or is_system):
                self.gap(f"The procedure {name} is not among the scripts, or is defined more than once")
            if into := table_of(call.into):
                self.write(Write(into, Relation()))
            for _, node in call.arguments:
                self._value(node)
            return
        head = routine.head
        nodes = {key: node for key, node in call.arguments if key}
        nodes.update(zip(head.parameters, (node for key, node in call.arguments if not key), strict=False))
        values = {key: self._value(node) for key, node in nodes.items()}
        # Its own edges stand already, so it runs only if something passes between it and its caller.
        passes = bool(call.into or head.out_parameters or self.temporary or self.frame.on_table)
        passes = passes or any(value.relation.tables for value in values.values())
        if not passes and not any(
            isinstance(step, Sql) and type(step.tree) is exp.Create for step in routine.steps
        ):
            return
        frame = self._enter(routine, values)
        if frame is None:
            return
        for key in head.out_parameters:
            if isinstance(receiver := nodes.get(key), exp.Parameter | exp.Column) and key in frame.variables:
                self.assign(self.names.of(receiver), frame.variables[key], conditional=True)
        self.carried = set()
        if call.into:
            for rows in frame.results or [unknown_rows()]:
                self._fill(call.into, rows)

    def _enter(self, routine: Routine, values: dict[str, Held]) -> Frame | None:
        """Run a routine for a caller. One that is already running adds nothing new."""
        if routine in self._running:
            return None
        if self.depth >= MAX_CALL_DEPTH or len(routine.steps) > self._budget:
            self.record.reasons["The calls from here are too many or too deep to follow"] = None
            return None
        self._budget -= len(routine.steps) + 1
        self.record.ran_routine = True
        caller, carried, defaults = self.frame, self.carried, (self.naming.database, self.naming.schema)
        frame = self.frame = Frame(routine.name, routine.head.on_table or caller.on_table)
        self._declare(routine.head.parameters + routine.head.out_parameters)
        frame.variables.update(values)
        self.naming.database, self.naming.schema = routine.defaults
        self._running.append(routine)
        self.depth += 1
        try:
            for step in routine.steps:
                self._guarded(step, routine.program)
        finally:
            self.depth -= 1
            self._running.pop()
            self.frame, self.carried = caller, carried
            self.naming.database, self.naming.schema = defaults
        for name, hidden in frame.made.items():
            if name.startswith("#") and not name.startswith("##"):
                self.temporary.pop(name, None)
                if hidden:
                    self.temporary[name] = hidden
        return frame


def _united(results: list[Relation]) -> Relation:
    """The rows of any of a function's RETURN statements."""
    first = results[0]
    if len(results) == 1:
        return first
    alike = [one for one in results if len(one.fields) == len(first.fields)]
    fields = [merge(one.name, [other.fields[at] for other in alike]) for at, one in enumerate(first.fields)]
    rows = {origin: clause for one in results for origin, clause in one.rows.items()}
    return Relation(fields, rows, {table for one in results for table in one.tables})
