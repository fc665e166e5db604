"""Turns a statement's steps and digests into the store's facts, with their text redacted."""

from collections.abc import Callable

from lineage_report.resolve.rendered_scripts import file_line
from lineage_report.sql.bare_values import value_names
from lineage_report.sql.column_steps import StatementSteps, StatementText
from lineage_report.sql.redact import (
    may_hold_credentials,
    names_secret,
    needs_credentials_redacted,
    numbers_to_hide,
)
from lineage_report.sql.shown_lines import ShownLines
from lineage_report.store import Facts, PendingScript
from lineage_report.store.rows import ColumnDigestRow, ColumnStepRow, EarlierStatementRow, StepInputRow

# The length of a digest's published form, in hexadecimal digits. See `gap_checksums` in schema.sql.
CHECKSUM_LENGTH = 4

# Takes the arguments of `shown_sql`.
Shown = Callable[[str, str, bool, frozenset[str]], str | None]
Lines = tuple[int | None, int | None, int | None, int | None]


class StepWriter:
    """Adds the step facts of statement `number`. `values` are its words that may be private values."""

    def __init__(
        self,
        steps: StatementSteps,
        number: int,
        script: PendingScript,
        shown: Shown,
        values: frozenset[str],
        keeps_literals: bool,
    ) -> None:
        self._steps, self._number, self._script, self._shown = steps, number, script, shown
        self._keeps_literals = keeps_literals
        self._shown_lines: dict[StatementText, ShownLines] = {}
        # A step or a filter may come from any of these statements, so their secrets count for all.
        self.values = values.union(*(value_names(one.text, one.dialect) for one in steps.earlier))
        self._hidden_in_expressions = self.values.union(
            *(numbers_to_hide(one.text, one.dialect) for one in (steps.statement, *steps.earlier))
        )
        self._has_credentials = any(
            needs_credentials_redacted(one.text, one.dialect)
            for one in (steps.statement, *steps.earlier)
            # If literals are hidden, only the checksums depend on the answer, and the full test is slow.
            if keeps_literals or may_hold_credentials(one.text)
        )

    def lines(self, lines: tuple[int, int] | None, statement: StatementText | None = None) -> Lines:
        """Return an expression's first and last line in the file, and then in its statement's shown text."""
        if lines is None:
            return None, None, None, None
        statement = statement or self._steps.statement
        first, last = lines
        in_file = self._file_line(first, statement), self._file_line(last, statement)
        if statement not in self._shown_lines:
            self._shown_lines[statement] = ShownLines(
                statement.text, self._text(statement), statement.dialect
            )
        return *in_file, *self._shown_lines[statement].span(
            first - statement.line + 1, last - statement.line + 1
        )

    def add(self, facts: Facts, rename: Callable[[str], str | None], written: set[str]) -> None:
        steps, number, system_of = self._steps, self._number, self._script.system_of
        earlier = {one: position for position, one in enumerate(steps.earlier)}
        facts.earlier_statements += [
            EarlierStatementRow(
                number,
                position,
                # A cached analysis serves later runs of a job too, which have other locations.
                None if one.source == self._script.location else one.source,
                self._file_line(one.line, one),
                one.routine,
                self._text(one),
            )
            for one, position in earlier.items()
        ]
        for position, step in enumerate(steps.steps):
            facts.column_steps.append(
                ColumnStepRow(
                    number,
                    position,
                    step.kind,
                    step.name,
                    # The name of a PIVOT's column may be one of its values.
                    "" if step.column.strip("'").lower() in self.values else step.column,
                    self.redacted(step.expression, f"{step.name} {step.column}"),
                    step.transform,
                    earlier.get(step.statement),
                    *self.lines((step.line, step.last_line), step.statement),
                    step.literals,
                )
            )
            for read in step.inputs:
                if isinstance(read, int):
                    facts.step_inputs.append(StepInputRow(number, position, read))
                elif table := rename(read[0]):
                    facts.step_inputs.append(
                        StepInputRow(number, position, None, table, read[1], system_of(table))
                    )
        for one in steps.digests:
            if one.table in written and (table := rename(one.table)):
                checksum = None if self._has_credentials else one.digest[:CHECKSUM_LENGTH]
                text = one.expression and self.redacted(one.expression, one.column)
                if text and not one.column:
                    text = " ".join(text.split())
                line = one.line and self._file_line(one.line, steps.statement)
                facts.column_digests.append(
                    ColumnDigestRow(
                        number,
                        table,
                        one.column,
                        one.digest,
                        checksum,
                        text,
                        line,
                        system_of(table),
                        one.literals,
                    )
                )

    def redacted(self, expression: str, name: str) -> str | None:
        # An expression keeps its literals only if its whole statement has no credential. By itself, it may
        # lack the nearby words that show a literal to be a credential.
        literals = self._keeps_literals and not (self._has_credentials or names_secret(name))
        return self._shown(expression, self._steps.statement.dialect, literals, self._hidden_in_expressions)

    def _text(self, statement: StatementText) -> str | None:
        return self._shown(statement.text, statement.dialect, self._keeps_literals, self.values)

    def _file_line(self, line: int, statement: StatementText) -> int | None:
        script = self._script
        if statement.source != script.location:
            return line
        # The statements that a logged session ran earlier are put before the script's first line.
        if line < script.first_line:
            return None
        return file_line(script, line) if script.lines else line
