"""Runs the steps of a script in order, and records what each one did."""

import logging
from collections.abc import Callable

from sqlglot import exp

from lineage_report.sql.catalog import Alteration, Catalog
from lineage_report.sql.column_steps import LazySteps, StatementText
from lineage_report.sql.coverage import Coverage, Loss
from lineage_report.sql.query import Relation, resolve_query
from lineage_report.sql.query.block import Block
from lineage_report.sql.result import Gap, Statement, distinct
from lineage_report.sql.session.calls import Caller
from lineage_report.sql.session.detaching import detach
from lineage_report.sql.session.execute import as_type, assign_row, declare, returned_rows, run_sql
from lineage_report.sql.session.loops import MAX_ITERATIONS
from lineage_report.sql.session.program import Part, Program
from lineage_report.sql.session.recorder import Outcome, StatementRecorder
from lineage_report.sql.session.step_graph import VISITS, VISITS_PER_CHARACTER, Budget, StepGraph
from lineage_report.sql.session.values import Frame, SessionValue
from lineage_report.sql.statements import Connector, Write
from lineage_report.sql.steps import (
    Assign,
    BeginRoutine,
    Call,
    Declare,
    DefineType,
    EndRoutine,
    Repeat,
    Return,
    Sql,
    Step,
    Unreadable,
    tree_of,
)

_log = logging.getLogger(__name__)


def _connector_key(name: str) -> str:
    """Return the key under which the catalog lists a connector table among the routines. It has no dots."""
    return "connector " + name.replace(".", " ")


class Session(Caller):
    """Analyzes one script from its first step to its last."""

    def __init__(
        self, index: int, program: Program, catalog: Catalog, load: Callable[[int], Program]
    ) -> None:
        super().__init__(program, catalog, load)
        self._index = index
        # The Flink connector tables of other scripts, by script. None if other scripts are not consulted.
        self._other_connectors: dict[int, dict[str, Connector]] | None = (
            {} if program.names.is_like("flink") else None
        )
        # The position in `outcome.statements` of each step of the current part, by its `id()`.
        self._statement_positions: dict[int, int] = {}
        # The tables that the current step has read, and those that it has written or altered.
        self._read: list[exp.Table] = []
        self._written: list[exp.Table] = []
        self._coverage = Coverage(program.script.text)
        # Each statement that names tables which were missed, with its position if it has one.
        self._losses: list[tuple[Loss, int | None]] = []
        # The variables and temporary tables outside each routine that is being defined.
        self._outer: list[tuple[Frame, dict[str, SessionValue]]] = []
        self._steps_run = 0
        self._visits = Budget(VISITS + VISITS_PER_CHARACTER * len(program.script.text))

    def run(self) -> Outcome:
        has_unparsed = self.program.is_long
        for part in self.program.parts():
            has_unparsed |= part.mentions.has_unparsed
            first = len(self.outcome.statements)
            self._run_part(part)
            if self.program.is_long:
                self._release_trees(first)
        self.outcome.updates.routines = {
            *self.program.routines.by_name,
            *map(_connector_key, self.connectors),
        }
        for loss, position in self._losses:
            self._add_gap(loss, position)
        if self.package_variables.readers:
            self.package_variables.add_gaps(self.program.script.source, self.outcome.statements)
        self.outcome.is_fully_parsed = not (has_unparsed or self._coverage.has_unmatched)
        return self.outcome

    def _release_trees(self, first_statement: int) -> None:
        """Stop referring to the trees of the part that has just run."""
        self.outcome.compact(first_statement)
        self.tables.forget_relations()
        # Steps are found from the trees of all the statements that a value has passed through.
        if not self.program.script.records_steps:
            stores = self.temporary, self.frame.variables
            filled = (store[name].relation for store in stores for name in self.filled if name in store)
            detach(filled, self.names.dialect)
        self.filled.clear()

    def _run_part(self, part: Part) -> None:
        outer = self._outer
        for step in part.steps:
            if isinstance(step, BeginRoutine):
                outer.append((self.frame, self.temporary))
                # A nested routine can see the variables of the routine around it.
                seen = dict(self.frame.variables) if self.frame.routine else {}
                self.frame, self.temporary = Frame(self.naming.full(step.name), step.on_table, seen), {}
                declare(self, step.parameters + step.out_parameters)
            elif isinstance(step, EndRoutine):
                self.frame, self.temporary = outer.pop() if outer else (self.frame, self.temporary)
            else:
                self._statement(step)
        for loss in self._coverage.losses(part.steps, part.mentions):
            # The step's location is kept, and not its tree.
            location = Step(loss.step.start, loss.step.end, loss.step.line)
            self._losses.append((loss._replace(step=location), self._statement_positions.get(id(loss.step))))
        self._statement_positions.clear()

    def connector(self, name: str) -> Connector | None:
        """Also look in the only other script that defines this table, such as a job's setup file."""
        others = self._other_connectors
        if others is None or name in self.connectors or name in self.outcome.updates.definitions:
            return super().connector(name)
        key = _connector_key(name)
        found = self.outcome.routine_lookups[key] = self._catalog.routine(key)
        if found is None or (index := found[1]) == self._index:
            return None
        if index not in others:
            session = Session(index, self._load(index), self._catalog, self._load)
            session._other_connectors = None
            session.run()
            others[index] = session.connectors
        if connector := others[index].get(name):
            self.connect(name, connector)
        return connector

    def table(self, node: exp.Table) -> Relation:
        if not self.depth:
            self._read.append(node)
        return super().table(node)

    def write(self, write: Write, is_staging: bool = False) -> None:
        if not self.depth:
            self._written.append(write.target)
        super().write(write, is_staging)

    def alter(self, table: exp.Table, alteration: Alteration) -> None:
        if not self.depth:
            self._written.append(table)
        super().alter(table, alteration)

    def _add_gap(self, loss: Loss, position: int | None) -> None:
        script, statements = self.program.script, self.outcome.statements
        step = loss.step
        if position is None:
            line, text = step.line + script.first_line - 1, script.text[step.start : step.end]
            position = len(statements)
            routine = self.naming.full(loss.routine.name) if loss.routine else None
            statements.append(Statement(self._index, line, text, self.program.dialect, routine))
        statement = statements[position]
        statement.gaps.append(Gap(script.source, statement.line, loss.reason, statement.text))

    def _repeat(self, body: list[Step], program: Program) -> None:
        """Analyze a loop's body again, until no variable or temporary table gains a new origin."""
        recorder = self.recorder
        for _ in range(MAX_ITERATIONS if body else 0):
            before = self._origin_count()
            for step in body:
                if self.depth:
                    self.run_step(step, program)
                else:
                    self._statement(step)
            if self._origin_count() == before:
                return
        if body:
            recorder.reasons["The loop has too many turns to follow"] = None

    def _origin_count(self) -> int:
        stored = [*self.frame.variables.values(), *self.temporary.values()]
        return sum(len(one.direct) + len(one.indirect) for each in stored for one in each.relation.fields)

    def _statement(self, step: Step) -> None:
        script = self.program.script
        line, text = step.line + script.first_line - 1, script.text[step.start : step.end]
        statement = Statement(self._index, line, text, self.program.dialect, self.frame.routine)
        recorder = self.recorder = StatementRecorder(statement, self.names)
        self._read, self._written = [], []
        self.run_step(step, self.program)
        is_gap = bool(recorder.reasons) and not statement.writes
        self._coverage.add(step, self._read, self._written, is_gap)
        statement.reads = {name for name, count in recorder.reads.items() if count > 0}
        statement.uses = recorder.uses()
        statement.gaps = [Gap(script.source, line, reason, text) for reason in recorder.reasons]
        if script.records_steps and recorder.writes:
            own = StatementText(script.source, line, text, statement.dialect, statement.routine)
            graph = StepGraph(own, recorder.writes, recorder.text, self._visits, script.hashes_literals)
            statement.steps = LazySteps(graph.build)
        if (position := self._statement_positions.get(id(step))) is not None:
            first = self.outcome.statements[position]
            # A loop's last turn has the steps of all the turns before it.
            first.steps = statement.steps or first.steps
            first.column_edges = distinct(first.column_edges + statement.column_edges)
            first.table_edges |= statement.table_edges
            first.writes |= statement.writes
        elif statement.reads or statement.writes or statement.gaps:
            if recorder.ran_routine:
                self.outcome.calls.append(len(self.outcome.statements))
            self._statement_positions[id(step)] = len(self.outcome.statements)
            self.outcome.statements.append(statement)

    def run_step(self, step: Step, program: Program) -> None:
        self.variable_tables = set()
        writers, self.writers = self.writers, {}
        block = self.block
        if self.program.script.records_steps:
            self.block = self._block_of(step, program)
        try:
            if isinstance(step, Repeat):
                self._repeat(step.body, program)
            self._step(step, step.number in program.staging)
            if self.writers and (tree := tree_of(step)):
                self.pass_arguments(tree)
        except RecursionError:
            self.gap("The statement is nested too deeply to follow")
        # An unexpected syntax tree becomes a gap, so that the rest of the script is still analyzed.
        except Exception as error:
            _log.debug("Line %d of %s failed", step.line, program.script.source, exc_info=True)
            self.gap(f"The statement could not be analyzed ({type(error).__name__})")
        self.writers, self.block = writers, block

    def _block_of(self, step: Step, program: Program) -> Block:
        script = program.script
        line = step.line + script.first_line - 1
        # The steps compare their statements very often. That is quick only if the text is the same object.
        text = script.text[step.start : step.end] if self.depth else self.recorder.statement.text
        self._steps_run += 1
        statement = StatementText(script.source, line, text, program.dialect, self.frame.routine)
        return Block("select", "", statement, step.start, self._steps_run, [])

    def _step(self, step: Step, is_staging: bool) -> None:
        if isinstance(step, Sql):
            run_sql(self, step, is_staging)
        elif isinstance(step, Assign):
            rows = resolve_query(step.query, self)
            typed = as_type(self, rows, step.row_type)
            assign_row(self, step.variables, typed or rows, step.is_record or bool(typed), step.conditional)
        elif isinstance(step, DefineType):
            self.tables.define_type(self.naming.full(step.name), tuple(map(self.names.of, step.fields)))
        elif isinstance(step, Declare) and step.ended:
            for name in step.names:
                self.frame.variables.pop(name, None)
        elif isinstance(step, Declare) and step.package:
            public = self.public_variables(self.naming.full(step.package))
            names = [*step.names, *(name for name in public if name not in step.hidden)]
            declare(self, names)
            self.frame.package_names = frozenset(names)
        elif isinstance(step, Declare):
            declare(self, step.names)
            # A local variable hides the package's of the same name.
            self.frame.package_names = self.frame.package_names.difference(step.names)
        elif isinstance(step, Call):
            self.call(step)
        elif isinstance(step, Return):
            self.frame.returns.append(self.with_variable_tables(returned_rows(self, step.query)))
        elif isinstance(step, Unreadable):
            self.gap(step.reason)
            if step.target:
                self.write(Write(step.target, Relation()))
