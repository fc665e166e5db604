"""Turns the derivations behind a statement's writes into its steps, hops and digests."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sqlglot import exp

from lineage_report.sql.column_steps import (
    ColumnStep,
    Digest,
    Hop,
    StatementSteps,
    StatementText,
    Transform,
)
from lineage_report.sql.printing import Text
from lineage_report.sql.query import STAR, Field, Origin
from lineage_report.sql.query.block import Block
from lineage_report.sql.query.model import Derivation
from lineage_report.sql.result import ROWS
from lineage_report.sql.session.digests import Token, digest_of, literals_digest, struct_path, token_of
from lineage_report.sql.statements import Write

# How many derivations the statements of a script may visit: a fixed number, plus a number for each character.
# Without a limit, a temporary table that is changed and read thousands of times would take quadratic time.
VISITS, VISITS_PER_CHARACTER = 200_000, 2
# The text of a table's filters and joins ends with the first term that passes this length.
MAX_FILTER_CHARACTERS = 2_000

_NAMES = frozenset({exp.Column, exp.Parameter, exp.Placeholder})
_POSITIONED = frozenset({exp.Identifier, exp.Literal, exp.Star, exp.Anonymous, exp.Count})
_log = logging.getLogger(__name__)


class _TooManyVisitsError(Exception):
    pass


@dataclass(slots=True)
class Budget:
    visits: int


class _Value(NamedTuple):
    """A table's column or an expression, found by following copies and branches back from a field."""

    field: Field
    # The copy that brought it into the writing statement's branch, and the last step that renamed it.
    copy: Derivation | None
    renamed: Field | None


class _Expression(NamedTuple):
    inputs: tuple[int | tuple[str, str], ...]
    lines: tuple[int, int]
    transform: Transform
    # The upstream columns that it aggregates, or that were aggregated before it.
    aggregated: frozenset[Origin]


class StepGraph:
    """Builds the `StatementSteps` of one statement. `writes` has each persistent table and its write."""

    def __init__(
        self,
        statement: StatementText,
        writes: list[tuple[str, Write]],
        text_of: Callable[[exp.Expr], Text],
        budget: Budget,
        with_literals: bool,
    ) -> None:
        self._statement, self._writes, self._text_of = statement, writes, text_of
        self._budget, self._with_literals = budget, with_literals
        self._result = StatementSteps(statement)
        self._expressions: dict[Derivation, _Expression] = {}
        self._positions: dict[Derivation, int] = {}
        self._latest: dict[tuple[int, str], int] = {}
        self._earlier: dict[StatementText, int] = {}
        # The text of each column's expression in the final select, where that is not a step.
        self._final_texts: dict[tuple[str, str], str] = {}

    def build(self) -> StatementSteps:
        result = self._result
        try:
            for table, write in self._writes:
                self._add_digests(table, write)
            for table, write in self._writes:
                for field in write.relation.fields:
                    if field.name and not field.is_star and field.direct:
                        self._add_hops(table, field)
        # The edges are still right if their steps pass the limit, or have an unexpected syntax tree.
        except Exception:
            _log.debug(
                "Line %d of %s has no steps", self._statement.line, self._statement.source, exc_info=True
            )
            result.steps, result.hops = [], {}
        if self._with_literals:
            result.digests = [Digest(*one[:5], self._literals(one)) for one in result.digests]
        result.earlier = sorted(self._earlier, key=self._earlier.__getitem__)
        return result

    def _add_digests(self, table: str, write: Write) -> None:
        relation, digests = write.relation, self._result.digests
        rows: list[Token] = [write.mode, relation.row_derivation()]
        for field in relation.fields:
            if field.is_star or not field.name:
                # These values belong to no known column, so a change to them counts for the whole table.
                rows += [token_of(field), *sorted(field.excluded if field.derivation else ())]
                continue
            made = field.derivation
            line = self._lines(made)[0] if made and made.node and self._is_own(made) else None
            text = None if field.direct else self._constant(field)
            digests.append(
                Digest(table, field.name, digest_of([token_of(field)], self._with_literals), text, line)
            )
        digests.append(
            Digest(table, ROWS, digest_of(rows, self._with_literals), self._filters(relation.filters), None)
        )

    def _literals(self, digest: Digest) -> str:
        text = digest.expression or self._final_texts.get((digest.table, digest.column), "")
        return " ".join(map(literals_digest, [text] if digest.column else text.split("; ")))

    def _constant(self, field: Field) -> str | None:
        """Return the expression of a column that no table's column feeds, if it has just one."""
        values = self._values([field], through_renames=True) if self._budget.visits > 0 else []
        made = values[0].field.derivation if len(values) == 1 else None
        return self._text(made) if made and made.node else None

    def _filters(self, root: Derivation | None) -> str:
        texts: dict[str, None] = {}
        stack, seen, length = [root] if root else [], set(), 0
        while stack and length < MAX_FILTER_CHARACTERS and self._budget.visits > 0:
            if (one := stack.pop()) in seen:
                continue
            seen.add(one)
            self._budget.visits -= 1
            if one.text is not None:
                self._note_statement(one)
                texts[text := _filter_text(one)] = None
                length += len(text)
            else:
                stack += [each for each in reversed(one.conditions) if isinstance(each, Derivation)]
        return "; ".join(texts)

    def _add_hops(self, table: str, column: Field) -> None:
        hops = self._result.hops
        if self._budget.visits < 0:
            raise _TooManyVisitsError
        for field, copy, renamed in self._values([column], through_renames=True):
            made, step, expression = field.derivation, None, None
            if made and made.node:
                expression = self._expression(field)
                has_earlier_steps = any(isinstance(one, int) for one in expression.inputs)
                # The edge of `address.city` has no expression, so it needs the step.
                if has_earlier_steps or not self._is_final(made, "select") or type(made.node) is exp.Column:
                    step = self._step(field)
            if renamed:
                self._expression(renamed)
                step = self._step(renamed)
            if made and expression and self._is_own(made):
                lines: tuple[int, int] | None = expression.lines
            else:
                lines = self._lines(copy) if copy else None
            for origin, how in field.direct.items():
                transform: Transform = "copied" if origin.column == column.name else "renamed"
                if expression or how is not None:
                    transform = "aggregated" if expression and origin in expression.aggregated else "computed"
                text = "" if how is None else str(self._text_of(how) if isinstance(how, exp.Expr) else how)
                if text and step is None:
                    self._final_texts[table, column.name] = text
                hops.setdefault((*origin, table, column.name), []).append(Hop(text, transform, step, lines))

    def _values(self, fields: Iterable[Field], through_renames: bool) -> list[_Value]:
        """Follow fields back through copies and branches, to the expressions and columns that they hold."""
        found = []
        seen: set[Derivation] = set()
        stack = [_Value(one, None, None) for one in fields][::-1]
        while stack:
            self._budget.visits -= 1
            field, copy, renamed = value = stack.pop()
            if (made := field.derivation) is None:
                found.append(value)
                continue
            if made in seen:
                continue
            seen.add(made)
            self._note_statement(made)
            if made.node:
                is_copy = _is_copy(made)
                is_renamed = is_copy and _renames(made) and not self._is_final(made, "select", "branch")
                if not is_copy or (is_renamed and not through_renames):
                    found.append(value)
                    continue
                copy = copy or (made if self._is_own(made) else None)
                renamed = renamed or (field if is_renamed else None)
            elif len(made.inputs) > 1:
                copy = None
            stack += [_Value(one, copy, renamed) for one in reversed(made.inputs)]
        return found

    def _expression(self, root: Field) -> _Expression:
        """Describe a field's expression, after adding a step for each expression behind it."""
        known = self._expressions
        stack: list[tuple[Field, list[Field] | None]] = [(root, None)]
        while stack:
            if self._budget.visits < 0:
                raise _TooManyVisitsError
            field, inputs = stack.pop()
            if (made := field.derivation) is None or made in known:
                continue
            if inputs is None:
                inputs = [one.field for one in self._values(made.inputs, through_renames=False)]
                stack.append((field, inputs))
                stack += [(one, None) for one in reversed(inputs) if one.derivation]
            else:
                known[made] = self._described(made, inputs)
        return known[_derivation(root)]

    def _described(self, made: Derivation, inputs: list[Field]) -> _Expression:
        links: dict[int | tuple[str, str], None] = {}
        aggregated: set[Origin] = set()
        for one in inputs:
            if one.derivation:
                links[self._step(one)] = None
                aggregated |= self._expressions[one.derivation].aggregated
            else:
                links.update(((table, column), None) for table, column in one.direct if column != STAR)
        transform: Transform = "renamed" if _is_copy(made) else "computed"
        for call in _aggregates(made):
            transform = "aggregated"
            for node in call.dfs():
                if used := made.references.get(id(node)):
                    aggregated.update(used.direct)
        return _Expression(tuple(links), self._lines(made), transform, frozenset(aggregated))

    def _step(self, field: Field) -> int:
        made, steps = _derivation(field), self._result.steps
        if (position := self._positions.get(made)) is not None:
            return position
        block, (inputs, lines, transform, _) = _block(made), self._expressions[made]
        # A loop or a recursive CTE resolves an expression again. That is a new step only if it reads more.
        key = id(made.node), made.name
        position = self._latest.get(key)
        if position is None or not {position, *steps[position].inputs}.issuperset(inputs):
            position = self._latest[key] = len(steps)
            column = made.name or field.name
            if block.kind == "variable" and column == block.name:
                column = ""
            text = self._text(made)
            literals = literals_digest(text) if self._with_literals else None
            steps.append(
                ColumnStep(
                    block.kind, block.name, column, text, transform, block.statement, *lines, inputs, literals
                )
            )
        self._positions[made] = position
        return position

    def _text(self, made: Derivation) -> str:
        if made.text is None and made.node:
            made.text = self._text_of(made.node)
        return str(made.text)

    def _note_statement(self, made: Derivation) -> None:
        if (block := made.block) and block.statement != self._statement:
            self._earlier.setdefault(block.statement, block.order)

    def _is_own(self, made: Derivation) -> bool:
        return made.block is not None and made.block.statement == self._statement

    def _is_final(self, made: Derivation, *kinds: str) -> bool:
        return _block(made).kind in kinds and self._is_own(made)

    def _lines(self, made: Derivation) -> tuple[int, int]:
        if made.lines is None:
            made.lines = _find_lines(made)
        return made.lines


def _derivation(field: Field) -> Derivation:
    assert field.derivation is not None
    return field.derivation


def _block(made: Derivation) -> Block:
    assert made.block is not None
    return made.block


def _filter_text(term: Derivation) -> str:
    """Return a filter's text. GROUP BY ALL and DISTINCT write no keys, so each gets its column's name."""
    text, key = str(term.text), term.conditions[0] if term.conditions else None
    return f"{text} {key.name}" if text == term.label and isinstance(key, Field) and key.name else text


def _is_copy(made: Derivation) -> bool:
    node = made.node
    if node is None or type(node) not in _NAMES or len(made.inputs) != 1:
        return False
    return not struct_path(node, made.inputs[0])


def _renames(copy: Derivation) -> bool:
    before = copy.inputs[0].name
    return bool(copy.name and before) and copy.name != before


def _aggregates(made: Derivation) -> list[exp.Expr]:
    """Return the aggregate calls in an expression. With OVER, a call keeps every row and so is not one."""
    calls = []
    for call in made.node.find_all(exp.AggFunc) if made.node else ():
        whole: exp.Expr = call
        while isinstance(whole.parent, exp.WithinGroup | exp.Filter | exp.IgnoreNulls | exp.RespectNulls):
            whole = whole.parent
        if not (isinstance(whole.parent, exp.Window) and whole.arg_key == "this"):
            calls.append(whole)
    return calls


def _find_lines(made: Derivation) -> tuple[int, int]:
    """Return an expression's first and last line, with its alias.

    SQL that was parsed from a string has no positions in the script, and gets the lines of its statement.
    """
    block, node = _block(made), made.node
    text = block.statement.text
    whole = node.parent if node and type(node.parent) is exp.Alias else node
    offsets = []
    for one in whole.dfs() if whole else ():
        if type(one) in _POSITIONED and 0 <= (at := one.meta_get("start", -1) - block.offset) < len(text):
            offsets.append(at)
    if not offsets:
        return block.statement.line, block.line_at(len(text))
    first, last = min(offsets), max(offsets)
    if type(node) is exp.Case:
        # A keyword has no position, and CASE often has a line to itself.
        start = max(0, first - 200)
        first = start + found if (found := text[start:first].lower().rfind("case")) >= 0 else first
    return block.line_at(first), block.line_at(last)
