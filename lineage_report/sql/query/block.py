"""The part of a statement that holds an expression, and its place in the script."""

from __future__ import annotations

from bisect import bisect_left
from typing import NamedTuple

from lineage_report.sql.column_steps import StatementText, StepKind
from lineage_report.sql.quote_patterns import LINE_BREAK


class Block(NamedTuple):
    """The part of a statement that holds an expression, such as a CTE."""

    kind: StepKind
    name: str
    statement: StatementText
    # The statement's offset in its script, and how many statements the session had run before it.
    offset: int
    order: int
    # The offsets of the line breaks in the statement, and of its end. It is filled when it is first needed.
    line_breaks: list[int]

    def line_at(self, offset: int) -> int:
        """Return the line in the script of an offset in the statement's text."""
        if not self.line_breaks:
            text = self.statement.text
            self.line_breaks.extend([*(found.start() for found in LINE_BREAK.finditer(text)), len(text)])
        return self.statement.line + bisect_left(self.line_breaks, offset)

    def named(self, kind: StepKind, name: str) -> Block:
        return Block(kind, name, self.statement, self.offset, self.order, self.line_breaks)
