"""The result types that say how a statement computes its columns: steps, kinds of hop and digests."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, get_args

Transform = Literal["copied", "renamed", "computed", "aggregated"]
StepKind = Literal["cte", "subquery", "temporary table", "variable", "branch", "select"]
# The upstream table and column of an edge, and then its table and column.
Ends = tuple[str, str, str, str]


class StatementText(NamedTuple):
    """A statement that holds steps. `source` and `line` say where it starts."""

    source: str
    line: int
    text: str
    dialect: str
    routine: str | None


class ColumnStep(NamedTuple):
    """One expression on the way to a written column, such as `sum(cents) AS total` in a CTE."""

    kind: StepKind
    # The name of the CTE, subquery, temporary table or variable, or the number of the UNION branch.
    name: str
    column: str
    expression: str
    transform: Transform
    statement: StatementText
    # The expression's first and last line in the script.
    line: int
    last_line: int
    # What it reads: the positions of other steps in `StatementSteps.steps`, and (table, column) pairs.
    inputs: tuple[int | tuple[str, str], ...]
    # A hash of the literals in `expression`. None for a script that is hashed without its literals.
    literals: str | None = None


class Hop(NamedTuple):
    """One way in which an upstream column fills a column. Each UNION branch or MERGE clause has its own."""

    expression: str
    transform: Transform
    # The position of its last step. None if it is a copy, or is computed in the final select alone.
    step: int | None
    # The first and last line of its expression in the script. None if the statement has none, as with `*`.
    lines: tuple[int, int] | None


class Digest(NamedTuple):
    """A hash of all that computes a column or, for the column "", chooses a table's rows."""

    table: str
    column: str
    digest: str
    # The rows' filters and joins, or the expression of a column that has no upstream column.
    expression: str | None
    line: int | None
    # As in `ColumnStep`, for the column's expression in the final select. The rows have one for each term
    # of `expression`, with a space between them.
    literals: str | None = None


@dataclass(slots=True)
class StatementSteps:
    """How one statement computes what it writes. A step always comes after the steps that it reads."""

    statement: StatementText
    steps: list[ColumnStep] = field(default_factory=list)
    hops: dict[Ends, list[Hop]] = field(default_factory=dict)
    digests: list[Digest] = field(default_factory=list)
    # The other statements that the values or rows pass through, in the order in which they ran.
    earlier: list[StatementText] = field(default_factory=list)

    def transform_of(self, ends: Ends) -> Transform | None:
        """Return an edge's transform. If its branches differ, it is the one that changes the value most."""
        return max((hop.transform for hop in self.hops.get(ends, ())), key=_ORDER.index, default=None)

    def steps_of(self, ends: Ends) -> list[ColumnStep]:
        """Return the steps on any path from an edge's upstream column to its column."""
        fed: set[int | tuple[str, str]] = {ends[:2]}
        for position, step in enumerate(self.steps):
            if not fed.isdisjoint(step.inputs):
                fed.add(position)
        needed: set[object] = {hop.step for hop in self.hops.get(ends, ())}
        found = []
        for position in reversed(range(len(self.steps))):
            if position in needed and position in fed:
                found.append(self.steps[position])
                needed.update(self.steps[position].inputs)
        return found[::-1]


_ORDER = get_args(Transform)


class LazySteps:
    """Builds a statement's steps when it is first called, or pickled. Until then it keeps their trees."""

    __slots__ = ("_packed", "_steps")

    def __init__(self, steps: StatementSteps | Callable[[], StatementSteps], packed: bytes = b"") -> None:
        self._steps, self._packed = steps, packed

    def __call__(self) -> StatementSteps:
        if not isinstance(self._steps, StatementSteps):
            self._steps = self._steps()
        if not self._packed:
            return self._steps
        hops, digests = pickle.loads(self._packed)
        return replace(
            self._steps,
            hops={ends: list(map(Hop._make, each)) for ends, each in hops.items()},
            digests=list(map(Digest._make, digests)),
        )

    def pack(self) -> None:
        """Build the steps now, and keep their hops and digests as bytes, in a fifth of the memory."""
        steps = self()
        # Plain tuples are pickled several times faster than named ones.
        hops = {ends: list(map(tuple, each)) for ends, each in steps.hops.items()}
        self._packed = pickle.dumps((hops, list(map(tuple, steps.digests))))
        steps.hops.clear()
        steps.digests.clear()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return LazySteps, (self._steps if self._packed else self(), self._packed)
