"""Parses a script into a program, which can then be analyzed any number of times."""

from bisect import insort
from dataclasses import dataclass, replace
from functools import cache
from operator import attrgetter

from sqlglot import exp

from lineage_report.sql.dialects import get_dialect
from lineage_report.sql.names import Names
from lineage_report.sql.result import Script, Spellings
from lineage_report.sql.script.declarations import Declaration, DroppedRoutine, read_declarations
from lineage_report.sql.script.mentions import Mentions
from lineage_report.sql.script.notebooks import read_cells
from lineage_report.sql.session.loops import loop_bodies
from lineage_report.sql.session.naming import Naming
from lineage_report.sql.session.staging import staging_steps
from lineage_report.sql.statements.commands import read_steps
from lineage_report.sql.steps import BeginRoutine, Call, EndRoutine, Sql, Step


@cache
def names_of(dialect: str) -> Names:
    return Names(get_dialect(dialect))


@dataclass(slots=True, eq=False)
class Routine:
    """A procedure, function or trigger that a script defines."""

    name: str
    head: BeginRoutine
    # The routine's steps, without the steps of routines that are nested in it.
    steps: list[Step]
    program: "Program"
    # The database and schema in use where it is defined.
    defaults: tuple[str, str]

    @property
    def may_write(self) -> bool:
        return any(
            isinstance(step, Call) or (isinstance(step, Sql) and not isinstance(step.tree, exp.Query))
            for step in self.steps
        )


class Program:
    """A script's steps, with its routines, loops and staging tables."""

    def __init__(self, script: Script, dialect: str) -> None:
        text, unread_cells = read_cells(script.text)
        script = script if text is script.text else replace(script, text=text)
        self.script, self.dialect = script, dialect
        self.names = names_of(dialect)
        declarations: list[Declaration | DroppedRoutine] = []
        self.declarations, self.mentions = declarations, Mentions()
        if script.keeps_details:
            self.mentions.on_scan = lambda tokens, name: declarations.extend(
                read_declarations(tokens, text, name)
            )
        self.steps = read_steps(text, dialect, mentions=self.mentions)
        for cell in unread_cells:
            insort(self.steps, cell, key=attrgetter("start"))
        # The names in each step, by its `id()`, kept for the next pass.
        self.spellings: dict[int, Spellings] = {}
        self.staging: set[int] = set()
        self.loops: dict[int, list[Step]] = {}
        self.routines: dict[str, Routine] = {}
        # A script of one step has no staging tables, loops or routines, and most jobs are one step.
        if len(self.steps) > 1:
            self.staging = staging_steps(self.steps, script, self.names)
            self.loops = loop_bodies(self.steps)
            self._find_routines()

    def _find_routines(self) -> None:
        naming = Naming(self.script, self.names)
        inside: list[Routine] = []
        for step in self.steps:
            if isinstance(step, BeginRoutine):
                routine = Routine(naming.full(step.name), step, [], self, (naming.database, naming.schema))
                self.routines[routine.name] = routine
                inside.append(routine)
            elif isinstance(step, EndRoutine):
                del inside[-1:]
            elif inside:
                inside[-1].steps.append(step)
            elif isinstance(step, Sql) and isinstance(step.tree, exp.Use):
                naming.use(step.tree)
