"""Records how fields and rows are derived, while a query is resolved. session/step_graph.py reads the record.

Recording only links objects together. Nothing is printed or hashed until a caller asks for the steps.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sqlglot import exp

from lineage_report.sql.column_steps import StatementText, StepKind

if TYPE_CHECKING:
    from lineage_report.sql.query.model import Field

_LINE_END = re.compile(r"\r\n?|\n|\Z")
_NO_REFERENCES: Mapping[int, Field] = {}


class Block(NamedTuple):
    """The part of a statement that holds an expression, such as a CTE."""

    kind: StepKind
    name: str
    statement: StatementText
    # The statement's offset in its script, and how many statements the session had run before it.
    offset: int
    order: int
    # The offsets of the line breaks in the statement. The list is filled when it is first needed.
    line_breaks: list[int]

    def line_at(self, offset: int) -> int:
        """Return the line in the script of an offset in the statement's text."""
        if not self.line_breaks:
            self.line_breaks.extend(found.start() for found in _LINE_END.finditer(self.statement.text))
        return self.statement.line + bisect_left(self.line_breaks, offset)

    def named(self, kind: StepKind, name: str) -> Block:
        return Block(kind, name, self.statement, self.offset, self.order, self.line_breaks)


class Derivation:
    """How a field's value, or a relation's set of rows, is derived.

    With a `node`, it is an expression. Without one, it passes on its only input or any one of several, as a
    UNION does. A field that has no derivation is a table's own column.
    """

    __slots__ = (
        "_inputs",
        "_member",
        "_picked",
        "block",
        "conditions",
        "digest",
        "is_stored",
        "label",
        "lines",
        "name",
        "node",
        "references",
        "text",
    )

    def __init__(
        self,
        inputs: Sequence[Field] = (),
        conditions: Sequence[Field | Derivation] = (),
        label: str = "",
        node: exp.Expr | None = None,
        references: Mapping[int, Field] = _NO_REFERENCES,
        block: Block | None = None,
        name: str = "",
    ) -> None:
        self._inputs = inputs
        # What affects the result without supplying a value, such as a subquery's filters.
        self.conditions = conditions
        # Any other fact that the result depends on, such as the kind of a join.
        self.label = label
        self.node = node
        # The field that each column, variable or subquery in `node` stands for, by the `id()` of its node.
        self.references = references
        self.block = block
        self.name = name
        # Whether it is the content of a temporary table or a variable.
        self.is_stored = False
        # These three are filled when they are first needed, except for the text of a filter or join.
        self.lines: tuple[int, int] | None = None
        self.text: object = None
        self.digest = ""
        self._member = ""
        self._picked: dict[str, Derivation] | None = None

    @property
    def inputs(self) -> Sequence[Field]:
        """The fields that supply the value."""
        if name := self._member:
            self._inputs = [one.pick(name) if one.is_star else one for one in self._inputs]
            self._member = ""
        return self._inputs

    def pick(self, name: str) -> Derivation:
        """Return the derivation of one named column of a `*` field that has this derivation.

        Its inputs are picked only when they are read, because the chain behind a `*` can be very long.
        """
        if self._picked is None:
            self._picked = {}
        if (found := self._picked.get(name)) is None:
            label = f"{self.label}.{name}" if self.node else self.label
            found = self._picked[name] = Derivation(
                self._inputs, self.conditions, label, self.node, self.references, self.block, name
            )
            found._member, found.is_stored = name, self.is_stored
        return found
