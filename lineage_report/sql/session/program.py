"""Parses a script into a program, which can then be analyzed any number of times.

A long script is parsed one part at a time, and each part is analyzed and freed before the next. But a later
part may change the meaning of an earlier one: it may define a routine that was already called, or drop a
table and so make it a staging table. The program then finds the script's outline, which is all its routines
and staging tables, and the analysis starts again.
"""

from bisect import insort
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from operator import attrgetter

from lineage_report.sql.catalog import last_part
from lineage_report.sql.dialects import get_dialect
from lineage_report.sql.garbage_collection import free_trees
from lineage_report.sql.names import Names
from lineage_report.sql.result import Script, Spellings
from lineage_report.sql.script import tokens
from lineage_report.sql.script.declarations import (
    Declared,
    DroppedRoutine,
    DroppedSchema,
    ParentChange,
    read_declarations,
)
from lineage_report.sql.script.mentions import Mentions
from lineage_report.sql.script.notebooks import read_cells
from lineage_report.sql.session.loops import fill_loop_bodies
from lineage_report.sql.session.naming import Naming
from lineage_report.sql.session.routines import Routine, Routines
from lineage_report.sql.session.staging import StagingFinder, may_have_staging
from lineage_report.sql.statements.commands import read_steps
from lineage_report.sql.steps import Step, Unreadable, tree_of

# A script whose trees have at most this many nodes, which take about 45 MB, is kept whole.
MAX_KEPT_NODES = 90_000
# How far ahead of the analysis a long script may be parsed, to find its staging tables in time.
MAX_LOOK_AHEAD_CHARACTERS = 200_000


@cache
def names_of(dialect: str) -> Names:
    return Names(get_dialect(dialect))


class StartAgainError(Exception):
    """Raised when a long script was analyzed without something that a later part of it shows."""


@dataclass(slots=True)
class Part:
    """Some consecutive steps of a script, with the tables and declarations in their text."""

    steps: list[Step] = field(default_factory=list)
    mentions: Mentions = field(default_factory=Mentions)
    declarations: list[Declared] = field(default_factory=list)
    # The names in each step, by its `id()`, kept for the next pass.
    spellings: dict[int, Spellings] = field(default_factory=dict)

    def extend(self, other: "Part") -> None:
        self.steps += other.steps
        self.mentions.tables += other.mentions.tables
        self.mentions.ends += other.mentions.ends
        self.declarations += other.declarations
        other.steps.clear()

    @property
    def end(self) -> int:
        return self.steps[-1].end if self.steps else 0

    @property
    def length(self) -> int:
        """The number of characters from its first step to its last."""
        return self.end - self.steps[0].start if self.steps else 0

    @property
    def node_count(self) -> int:
        return sum(1 for tree in filter(None, map(tree_of, self.steps)) for _ in tree.dfs())


def _resumed(first: deque[Part], rest: Iterator[Part]) -> Iterator[Part]:
    """Yield the parts that were already parsed, without keeping them, and then the others."""
    while first:
        yield first.popleft()
    yield from rest


def _joined(parts: deque[Part]) -> Part:
    whole = parts.popleft() if parts else Part()
    for part in parts:
        whole.extend(part)
    return whole


class Program:
    """A script's steps, with its routines and staging tables."""

    def __init__(self, script: Script, dialect: str, keeps_all_routines: bool = False) -> None:
        """Without `keeps_all_routines`, a long script keeps only the routines that it may call itself."""
        text, self._unread_cells = read_cells(script.text)
        self.script = script if text is script.text else replace(script, text=text)
        self.dialect, self.names = dialect, names_of(dialect)
        # The outline. For a long script it covers only the parts so far, until `has_outline` is true.
        self.has_outline = False
        self.routines = Routines(None if keeps_all_routines else text)
        self.dropped_routines: list[DroppedRoutine] = []
        self.schema_changes: list[ParentChange | DroppedSchema] = []
        # The `number` of each step that creates a staging table.
        self.staging: set[int] = set()
        self.step_count = 0
        self.has_unreadable_steps = False
        # What an analysis has relied on while the outline was incomplete: how many steps it has been given,
        # and the last part of each name that it looked for among the routines.
        self._steps_given = 0
        self._routines_sought: set[str] = set()
        self._must_start_again = False
        self._finder: StagingFinder | None = None
        self._naming: Naming | None = None
        self._with_all_routines: Program | None = None
        first, rest = self._parse_start()
        self.is_long = rest is not None
        self._started = rest and _resumed(first, rest)
        self._whole = None if rest else _joined(first)
        if self._whole:
            self._add_to_outline(self._whole)
            self._finish_outline()

    def parts(self) -> Iterator[Part]:
        """Yield the parts in order. Those of a long script are emptied as soon as the next one is asked for.

        The first time for a long script, this may raise `StartAgainError` at the end.
        """
        if self._whole:
            yield self._whole
            return
        end = 0
        for part in self._long_parts():
            if not self._must_start_again:
                yield part
            start, end = end, max(end, part.end)
            part.steps.clear()
            free_trees(start, end)
        if self._must_start_again:
            self._must_start_again = False
            raise StartAgainError

    def read_outline(self) -> None:
        """Complete the outline without analyzing the script."""
        if not self.has_outline:
            with suppress(StartAgainError):
                deque(self.parts(), maxlen=0)

    def routine(self, name: str) -> Routine | None:
        """Return the script's only routine of this name."""
        matches = self.routines.names.matches(name)
        routine = self.routines.by_name[matches[0]] if len(matches) == 1 else None
        if not self.has_outline:
            self._routines_sought.add(last_part(name))
            if routine and not routine.is_complete:
                self.needs_outline()
        return routine

    def steps_of(self, routine: Routine) -> list[Step]:
        if routine.is_kept:
            return self.routines.steps_of(routine)
        if self._with_all_routines is None:
            self._with_all_routines = Program(self.script, self.dialect, keeps_all_routines=True)
            self._with_all_routines.read_outline()
        routines = self._with_all_routines.routines
        return routines.steps_of(routines.by_name[routine.name])

    def needs_outline(self) -> None:
        """Record that the analysis is only right if it had the complete outline."""
        self._must_start_again |= not self.has_outline

    def _long_parts(self) -> Iterator[Part]:
        waiting: deque[Part] = deque()
        reading, self._started = self._started or self._parse(), None
        for part in reading:
            if not self.has_outline:
                self._add_to_outline(part)
                self.routines.compress()
            if not waiting or waiting[-1].length >= tokens.PART_CHARACTERS:
                waiting.append(Part())
            waiting[-1].extend(part)
            while waiting and self._is_ready(waiting[0], waiting[-1]):
                self._steps_given = waiting[0].steps[-1].number + 1
                yield waiting.popleft()
        if not self.has_outline:
            self._finish_outline()
        while waiting:
            yield waiting.popleft()

    def _is_ready(self, part: Part, last: Part) -> bool:
        """Whether to analyze a part now. It waits for later ones if that is likely to save starting again."""
        if not (part.steps and last.steps) or part.length < tokens.PART_CHARACTERS:
            return False
        if self._finder is None or self._must_start_again:
            return True
        numbers = range(self._steps_given, part.steps[-1].number + 1)
        horizon = part.steps[0].start + MAX_LOOK_AHEAD_CHARACTERS
        return not self._finder.expects_end(numbers, last.end, horizon)

    def _parse_start(self) -> tuple[deque[Part], Iterator[Part] | None]:
        """Parse until the script proves too large to keep. Return those parts and, if it does, the others."""
        first: deque[Part] = deque()
        rest, nodes, end = self._parse(), 0, 0
        for part in rest:
            if first:
                nodes, end = nodes + first[-1].node_count, first[-1].end
            first.append(part)
            # Once there is a fair sample, the rest of the text is expected to be like it.
            if nodes > MAX_KEPT_NODES // 10 and nodes * len(self.script.text) > MAX_KEPT_NODES * end:
                return first, rest
        return first, None

    def _parse(self) -> Iterator[Part]:
        text, mentions = self.script.text, Mentions()
        declarations: list[Declared] = []
        if self.script.keeps_details:
            mentions.on_scan = lambda found, name: declarations.extend(read_declarations(found, text, name))
        cells, count = deque(self._unread_cells), 0
        for steps in read_steps(text, self.dialect, mentions=mentions):
            while cells and (not tokens.is_long(text) or (steps and cells[0].start < steps[-1].end)):
                insort(steps, cells.popleft(), key=attrgetter("start"))
            # A part without steps is left to join the next one.
            if not steps:
                continue
            for step in steps:
                step.number = count
                count += 1
            fill_loop_bodies(steps)
            part = Part(steps, mentions.take(), declarations.copy())
            declarations.clear()
            yield part
        if cells or mentions.tables or declarations:
            yield Part(list(cells), mentions.take(), declarations)

    def _add_to_outline(self, part: Part) -> None:
        steps = part.steps
        self.step_count += len(steps)
        self.has_unreadable_steps |= Unreadable in map(type, steps)
        for declared in part.declarations:
            if isinstance(declared, DroppedRoutine):
                self.dropped_routines.append(declared)
            elif isinstance(declared, ParentChange | DroppedSchema):
                self.schema_changes.append(declared)
        # A script of one step has no staging tables or routines, and most jobs are one step.
        if len(steps) < 2 and not self.is_long:
            return
        self._naming = self._naming or Naming(self.script, self.names)
        for routine in self.routines.collect(steps, self._naming):
            self._must_start_again |= last_part(routine.name) in self._routines_sought
        if self.is_long or may_have_staging(steps):
            finder = self._finder = self._finder or StagingFinder(self.script, self.names)
            found = len(finder.staging)
            for step in steps:
                finder.visit(step)
            self._add_staging(finder.staging[found:])

    def _finish_outline(self) -> None:
        if finder := self._finder:
            found = len(finder.staging)
            finder.finish()
            self._add_staging(finder.staging[found:])
        self.has_outline, self._finder = True, None

    def _add_staging(self, numbers: list[int]) -> None:
        self.staging.update(numbers)
        self._must_start_again |= any(number < self._steps_given for number in numbers)
