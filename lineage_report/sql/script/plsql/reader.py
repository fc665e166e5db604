"""Holds the state of reading one script: its open blocks, what they declare, and the steps so far."""

import sys
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Literal

from sqlglot import exp

from lineage_report.sql.script.scan import Tokens
from lineage_report.sql.script.source import Location, Source
from lineage_report.sql.script.targets import written_table
from lineage_report.sql.steps import (
    BeginRoutine,
    Declare,
    EndRoutine,
    Repeat,
    Step,
    Unreadable,
    specification_name,
)

# The limit on nesting, for quoted bodies and dynamic SQL inside each other, and for routines inside routines.
MAX_DEPTH = 20
# The index to go on at, in order to skip the rest of a batch. The tokens at hand may be only a part of it.
END_OF_BATCH = sys.maxsize


@dataclass(slots=True)
class Frame:
    """A part of the code that has started and not yet ended, such as a block, a branch or a loop.

    The kind `body` is a routine's body, and ends after one statement or block. The kind `quote` is a batch or
    code inside a string, and ends with its text.
    """

    kind: Literal["block", "branch", "loop", "body", "quote"]
    conditional: bool = False
    # True while the reader is between DECLARE or IS, and BEGIN.
    declaring: bool = False
    routine: BeginRoutine | None = None
    package: exp.Table | None = None
    is_specification: bool = False
    # The variables that were given a constant here. Their values are no longer certain once this branch ends.
    constants: list[str] = field(default_factory=list)
    # The variables that are declared in this frame.
    declared: list[str] = field(default_factory=list)
    # The number of steps that came before this frame.
    first_step: int = 0


@dataclass(slots=True)
class Symbol:
    """What the reader knows about a declared variable, cursor or type."""

    is_record: bool = False
    # A record type's fields, which take a query's columns by position.
    fields: tuple[str, ...] = ()
    # The table or composite type that has those fields, if it is declared with one.
    row_type: exp.Table | None = None
    query: exp.Query | None = None
    parameters: tuple[str, ...] = ()
    is_result_set: bool = False
    # True if statements must write the variable as `:total`, as in Snowflake, where `total` is a column.
    needs_colon: bool = False
    # True if it is declared CONSTANT, with a value that no table can have supplied.
    is_constant: bool = False


@dataclass(slots=True)
class Trigger:
    """A PostgreSQL trigger. It only names a function, whose code is defined in another statement."""

    location: Location
    table: exp.Table
    function: exp.Table
    transition_tables: dict[str, str]
    is_attached: bool = False


class Reader:
    """Collects the steps of one procedural script. The functions that read each statement update it."""

    def __init__(self, source: Source, family: str, advance: Callable[["Reader", Tokens, int], int]) -> None:
        self.source = source
        self.family = family
        self.steps: list[Step] = []
        self.frames = [Frame("quote")]
        self.routines: list[BeginRoutine] = []
        self.names: ChainMap[str, Symbol] = ChainMap()
        self.constants: dict[str, str] = {}
        # Other names for variables, such as `$1` for the first parameter.
        self.aliases: ChainMap[str, str] = ChainMap()
        # PostgreSQL's triggers, by the name of their function in lower case.
        self.triggers: dict[str, list[Trigger]] = {}
        self.package: exp.Table | None = None
        # The names that each package declares. The package's body can use them too.
        self.package_names: dict[str, dict[str, Symbol]] = {}
        # While dynamic SQL is read, every step gets the location of the statement that executes it.
        self.fixed_location: Location | None = None
        # How many more characters of dynamic SQL may be read. Without a limit, a short script could build so
        # much SQL that reading it takes very long.
        self.dynamic_budget = 20_000 + 10 * len(source.text)
        self._advance = advance
        self._depth = 0
        self._taken_end: Location = (0, 0, 1)

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    def location(self, tokens: Tokens) -> Location:
        return self.fixed_location or self.source.location(tokens)

    def read(self, tokens: Tokens) -> None:
        """Reads a batch or a quoted body, and closes whatever it leaves open."""
        if tokens and max(self._depth, len(self.routines)) > MAX_DEPTH:
            self.gap(tokens, f"The code is nested deeper than the limit of {MAX_DEPTH} levels")
            return
        for _ in self.read_in_parts([tokens]):
            pass

    def read_dynamic(self, text: str, tokens: Tokens, location: Location) -> None:
        """Reads the tokens of SQL that the script builds as text. All its steps get the given location."""
        outer = self.source, self.fixed_location
        self.source, self.fixed_location = Source(text, self.source.dialect), location
        self.read(tokens)
        self.source, self.fixed_location = outer

    def read_in_parts(self, parts: Iterable[Tokens]) -> Iterator[None]:
        """Reads a batch whose parts end at semicolons. Yields when it has read to the end of a part."""
        outer_frames = len(self.frames)
        self._depth += 1
        self.open(Frame("quote"))
        index = 0
        for part, following in pairwise(chain(parts, [[]])):
            if not self.fixed_location:
                self.source.note_tables(part)
            # Reading a statement may take a look past its semicolon.
            tokens = part + following
            while index < len(part):
                index = self._advance(self, tokens, index)
            index -= len(part)
            if following and not index:
                yield
        while len(self.frames) > outer_frames:
            self.close()
        self._depth -= 1
        yield

    def take_steps(self) -> list[Step]:
        """Removes and returns the steps so far. It returns none inside a loop or a trigger."""
        is_in_trigger = any(routine.kind == "trigger" for routine in self.routines)
        if is_in_trigger or any(frame.kind == "loop" for frame in self.frames):
            return []
        self._taken_end = self._end
        steps, self.steps = self.steps, []
        return steps

    @property
    def _end(self) -> Location:
        """The location just after the last step, for a step that has no text of its own."""
        if not self.steps:
            return self._taken_end
        last = self.steps[-1]
        return last.end, last.end, last.line

    def open(self, frame: Frame) -> None:
        if routine := frame.routine:
            self.steps.append(routine)
            self.routines.append(routine)
            self.names = self.names.new_child({name: Symbol() for name in routine.parameters})
            self.aliases = self.aliases.new_child()
            self.constants = {name: text for name, text in self.constants.items() if self.package}
            for name in routine.parameters:
                self.constants.pop(name, None)
        else:
            frame.conditional |= self.frame.conditional or frame.kind in ("branch", "loop")
        if frame.package:
            self.package = frame.package
            self.names = self.names.new_child(self.package_names.setdefault(frame.package.name.lower(), {}))
        frame.first_step = len(self.steps)
        self.frames.append(frame)

    def close(self) -> None:
        self.end_branch()
        frame = self.frames.pop()
        if frame.package:
            self.package = None
            self.names = self.names.parents
        if frame.kind == "loop" and len(self.steps) > frame.first_step + 1:
            first = self.steps[frame.first_step]
            self.steps.append(Repeat(first.start, self.steps[-1].end, first.line))
        if frame.declared and not frame.package:
            spelled = tuple(map(self.name_in_steps, frame.declared))
            self.steps.append(Declare(*self._end, spelled, ended=True))
            for name in frame.declared:
                self.names.maps[0].pop(name, None)
        if frame.routine:
            self.steps.append(EndRoutine(*self._end))
            self.routines.pop()
            self.names = self.names.parents
            self.aliases = self.aliases.parents
        if frame.package and frame.is_specification:
            self._add_specification(frame.package)

    def _add_specification(self, package: exp.Table) -> None:
        """Lists a package's public variables in an empty routine, which other scripts can look up."""
        location, name = self._end, package.copy()
        name.set("this", exp.Identifier(this=specification_name(package.name)))
        public = {key: one.is_constant for key, one in self.package_names[package.name.lower()].items()}
        self.steps += BeginRoutine(*location, name, "package", public_variables=public), EndRoutine(*location)

    def end_branch(self) -> None:
        frame = self.frame
        if frame.conditional or frame.routine:
            for name in frame.constants:
                self.constants.pop(name, None)
        elif len(self.frames) > 1:
            self.frames[-2].constants += frame.constants
        frame.constants = []

    def end_statement(self) -> None:
        while self.frame.kind == "body":
            self.close()

    def declare(self, names: tuple[str, ...], tokens: Tokens, like: Symbol | None = None) -> None:
        for name in names:
            if name not in self.names and self.frame.kind in ("block", "branch", "loop"):
                self.frame.declared.append(name)
            known = self.names[name] = (
                Symbol(like.is_record, like.fields, like.row_type) if like else Symbol()
            )
            known.needs_colon = self.family == "snowflake" and not known.is_record
            self.constants.pop(name, None)
        if names and not self.frame.package:
            self.steps.append(Declare(*self.location(tokens), tuple(map(self.name_in_steps, names))))

    def name_in_steps(self, name: str) -> str:
        """Returns the name that steps use for a variable.

        Snowflake's `:a` and `$a` both become `@a`, so that they cannot be mistaken for a column.
        """
        known = self.names.get(name)
        return f"@{name}" if self.family == "snowflake" and (known is None or known.needs_colon) else name

    def gap(self, tokens: Tokens, reason: str) -> None:
        self.steps.append(Unreadable(*self.location(tokens), reason, written_table(tokens)))
