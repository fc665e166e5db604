"""Follows both sides of a condition that is only known when the code runs.

After `if prod: a, b = "x", "y"`, each variable holds a `Choice`. A statement that uses one is followed once
for each side, so values from different sides never meet.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from lineage_report.sql.embedded.text import LimitError, Text
from lineage_report.sql.embedded.values import (
    MAX_ITEMS,
    MISSING,
    Choice,
    Container,
    Unknown,
    Value,
    Variables,
    from_key,
    inputs_of,
    is_scalar,
)

MAX_STEPS = 300_000
MAX_ALTERNATIVES = 32
# How many conditions one statement may depend on. Each doubles the work.
_MAX_CONDITIONS = 6

_Changes = dict[tuple[int, str], tuple[Variables, Value]]


class UndecidedError(Exception):
    """A value depends on a condition. The statement must be followed again, once for each side."""

    def __init__(self, condition: Hashable) -> None:
        self.condition = condition


@dataclass
class Finding:
    """SQL that the code runs, or a gap if `sql` is None."""

    line: int
    sql: Text | None = None
    reason: str = ""
    dialect: str | None = None
    # Statements with the same session share their temporary tables.
    session: Hashable = None
    # True if it only defines a DataFrame or a temporary view, which later statements may need.
    is_definition: bool = False
    # The function that it was found in, if nothing in the file calls that function.
    entry: Hashable = None


class Branches:
    """Holds every change to variables and every finding, so that they can be undone."""

    def __init__(self) -> None:
        self.findings: list[Finding] = []
        # The definitions that imported modules made. They come before all findings.
        self.imported: list[Finding] = []
        # The line that is being followed. Inside another module's code, it is the line of the call.
        self.line = 1
        self.steps = 0
        # `exit` is why the current function's statements are being skipped, and `result` is what it returns.
        self.flow: Variables = {"exit": None}
        self._journal: list[tuple[Variables, str, Value]] = []
        self._assumed: dict[Hashable, bool] = {}
        self._conditions = 0

    def step(self, count: int = 1) -> None:
        self.steps += count
        if self.steps > MAX_STEPS:
            raise LimitError(f"The code takes more than {MAX_STEPS:,} steps to follow")

    def gap(self, reason: str, line: int = 0) -> None:
        self.findings.append(Finding(line or self.line, reason=reason))

    def assign(self, variables: Variables, name: str, value: Value) -> None:
        self._journal.append((variables, name, variables.get(name, MISSING)))
        variables[name] = value

    def narrowed(self, value: Value) -> Value:
        while isinstance(value, Choice) and value.condition in self._assumed:
            value = value.yes if self._assumed[value.condition] else value.no
        return value

    def decided(self, value: Value) -> Value:
        """Return the value on the side that is being followed. Raise UndecidedError if there is none yet."""
        if not isinstance(value := self.narrowed(value), Choice):
            return value
        if self._conditions >= _MAX_CONDITIONS:
            return Unknown(inputs=inputs_of([value]))
        raise UndecidedError(value.condition)

    def content(self, value: Value) -> Value:
        """Return a container's tuple or dict, or else the value itself."""
        return self.decided(value.cell["content"]) if isinstance(value, Container) else value

    def items(self, value: Value) -> list[Value] | None:
        """Return what a loop over the value gives, or None if that is unknown."""
        content = self.content(value)
        if not isinstance(content, tuple | dict):
            return None
        self.step(len(content) // 10)
        return list(map(from_key, content) if isinstance(content, dict) else content)

    def entries(self, value: Value) -> dict[Hashable, Value]:
        content = self.content(value)
        return content if isinstance(content, dict) else {}

    def sequence(self, items: list[Value]) -> Value:
        return Container(tuple(items)) if len(items) <= MAX_ITEMS else Unknown(inputs=inputs_of(items))

    def for_each_side(self, action: Callable[[], object]) -> None:
        """Do the action, and repeat it for each side of every condition that its values depend on."""
        mark, count = len(self._journal), len(self.findings)
        try:
            action()
        except UndecidedError as undecided:
            self._undo(mark)
            del self.findings[count:]
            self._conditions += 1
            try:
                self.branch(undecided.condition, *[lambda: self.for_each_side(action)] * 2)
            finally:
                self._conditions -= 1

    def branch(self, condition: Hashable, yes: Callable[[], object], no: Callable[[], object]) -> None:
        if condition in self._assumed:
            (yes if self._assumed[condition] else no)()
            return
        sides = [self._side(condition, True, yes), self._side(condition, False, no)]
        exit_key = (id(self.flow), "exit")
        # Nothing after the branch sees the values of a side that raises an exception.
        if len(live := [side for side in sides if side.get(exit_key, (0, None))[1] != "raise"]) == 1:
            sides = live * 2
        for key, (variables, _) in (sides[0] | sides[1]).items():
            old = variables.get(key[1], MISSING)
            first, second = (side[key][1] if key in side else old for side in sides)
            self.assign(variables, key[1], merged(condition, first, second))

    def _side(self, condition: Hashable, holds: bool, action: Callable[[], object]) -> _Changes:
        mark = len(self._journal)
        self._assumed[condition] = holds
        try:
            action()
            self.step((len(self._journal) - mark) // 10)
            return {(id(each), name): (each, each[name]) for each, name, _ in self._journal[mark:]}
        finally:
            del self._assumed[condition]
            self._undo(mark)

    def _undo(self, mark: int) -> None:
        while len(self._journal) > mark:
            variables, name, old = self._journal.pop()
            variables[name] = old


def merged(condition: Hashable, yes: Value, no: Value) -> Value:
    """Return the value that is `yes` if the condition holds, and `no` otherwise."""
    if isinstance(yes, Choice) and yes.condition == condition:
        yes = yes.yes
    if isinstance(no, Choice) and no.condition == condition:
        no = no.no
    if yes is no or no is MISSING or (isinstance(yes, Text) and yes == no):
        return yes
    if yes is MISSING:
        return no
    size = sum(side.size if isinstance(side, Choice) else 1 for side in (yes, no))
    if size > MAX_ALTERNATIVES or all(is_scalar(side) or isinstance(side, Unknown) for side in (yes, no)):
        like = next((side for side in (yes, no) if isinstance(side, Unknown)), Unknown())
        return Unknown(like.name, like.origin, inputs_of([yes, no]), like.file)
    return Choice(condition, yes, no, size)


def alternatives(value: Value) -> list[Value]:
    return [*alternatives(value.yes), *alternatives(value.no)] if isinstance(value, Choice) else [value]
