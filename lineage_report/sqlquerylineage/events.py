"""Turns the statements of a T-SQL script into SQLQueryLineage's events.

An event is a JSON object with a statement's type, its columns and its target table.
"""

import json
import re
from collections.abc import Callable
from enum import IntEnum
from typing import IO, NamedTuple

from sqlglot import exp

from lineage_report.errors import LineageError
from lineage_report.sql.query import Field, Relation, merge
from lineage_report.sql.script import read_in_parts
from lineage_report.sql.statements import Effects, Layout, Write, extract, fill, returned
from lineage_report.sql.statements.model import table_of
from lineage_report.sql.steps import Assign, BeginRoutine, Call, Return, Sql, Step, Unreadable
from lineage_report.sqlquerylineage.columns import Columns, Json, too_nested
from lineage_report.sqlquerylineage.context import Context
from lineage_report.sqlquerylineage.server import Server


class Kind(IntEnum):
    SELECT = 0
    SELECT_INTO = 1
    INSERT = 2
    UPDATE = 3
    EXECUTE = 4
    MERGE = 5


class Parsed(NamedTuple):
    events: list[Json]
    # The line number and the reason of each gap.
    gaps: list[tuple[int, str]]


_CHANGES: dict[type[exp.Expr], Kind] = {
    exp.Insert: Kind.INSERT,
    exp.Update: Kind.UPDATE,
    exp.Merge: Kind.MERGE,
}
_PROCEDURAL = re.compile(r"(?:if|else|while|set|declare|print|fetch|not|exists)\b", re.I)
_INSERT = re.compile(r"INSERT\b", re.IGNORECASE)
_CURSOR = re.compile(r"\S+\s+\S+\s+(?:\S+\s+){0,2}cursor\b", re.I)


def parse_events(
    text: str,
    database: str = "master",
    schema: str = "dbo",
    compress: bool = False,
    server: Server | None = None,
    on_event: Callable[[Json], None] | None = None,
) -> Parsed:
    """Finds the events of a script. If `on_event` is given, it receives them, and none is returned."""
    events: list[Json] = []
    reader = _Reader(text, Context(database, schema), compress, server)
    gaps: list[tuple[int, str]] = []
    for steps in read_in_parts(text, "tsql"):
        for step in steps:
            gaps += [(step.line, reason) for reason in reader.read(step)]
            for event in reader.events:
                (on_event or events.append)(event)
            reader.events.clear()
    return Parsed(events, list(dict.fromkeys(gaps)))


class EventWriter:
    """Writes the JSON document one event at a time, as it is many times larger than its script."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._is_empty = file, True
        file.write(b'{\n  "ProcedureEvents": [')

    def add(self, event: Json) -> None:
        lines = f"\n{json.dumps(event, indent=2)}".replace("\n", "\n    ")
        self._file.write((lines if self._is_empty else f",{lines}").encode())
        self._is_empty = False

    def finish(self) -> None:
        self._file.write(b"]\n}\n" if self._is_empty else b"\n  ]\n}\n")


class _Reader:
    def __init__(self, text: str, context: Context, compress: bool, server: Server | None) -> None:
        self.events: list[Json] = []
        self._text, self._context, self._server = text, context, server
        self._columns = Columns(context, compress)

    def read(self, step: Step) -> list[str]:
        """Adds the step's events, and returns the reason for each of its gaps."""
        context = self._context
        context.reasons, context.unknown = [], []
        try:
            if isinstance(step, Sql):
                self._statement(step)
            elif isinstance(step, Assign | Return):
                self._query(step)
            elif isinstance(step, Call):
                self._call(step)
            elif isinstance(step, BeginRoutine):
                context.variables.clear()
            elif isinstance(step, Unreadable):
                context.gap(step.reason)
                if step.target and _INSERT.match(self._text, step.start):
                    self._add(Kind.INSERT, [], step.target)
        except LineageError:
            raise
        # A failure in one statement becomes a gap, so that the rest of the file is still read.
        except Exception as error:
            context.gap(f"The statement could not be analyzed ({type(error).__name__})")
        return context.reasons

    def _statement(self, step: Sql) -> None:
        tree, context = step.tree, self._context
        if isinstance(tree, exp.Use):
            context.database = context.names.path(tree.this)[-1]
        elif isinstance(tree, exp.Alter) and isinstance(tree.this, exp.Table):
            context.layouts.pop(context.name(tree.this), None)
        effects = self._effects(tree)
        if effects.result and self._is_statement(step, tree):
            self._add(Kind.SELECT, effects.result.fields)
        for write in effects.writes:
            if kind := _CHANGES.get(type(tree)):
                self._add(kind, write.relation.fields, write.target)
            elif write.mode == "define":
                self._define(write)
        if step.output:
            rows = returned(step.output.expression.expressions, effects, context)
            if logged := fill(step.output.this, rows, context):
                self._add(Kind.INSERT, logged.relation.fields, logged.target)

    def _define(self, write: Write) -> None:
        relation = write.relation
        if not write.is_empty:
            self._add(Kind.SELECT if write.is_view else Kind.SELECT_INTO, relation.fields, write.target)
        layout = Layout(tuple(one.name for one in relation.fields), write.generated)
        self._context.layouts[self._context.name(write.target)] = (
            None if relation.has_unknown_columns else layout
        )

    def _query(self, step: Assign | Return) -> None:
        fields = (self._effects(step.query).result or Relation()).fields
        if isinstance(step, Assign):
            variables = self._context.variables
            named = [one.renamed(name) for one, name in zip(fields, step.variables, strict=False)]
            for one in named:
                earlier = [variables[one.name]] if step.conditional and one.name in variables else []
                variables[one.name] = Field(one.name, merge(one.name, [*earlier, one]).direct)
            fields = named or fields
        if step.query.args.get("from_") and self._is_statement(step, step.query):
            self._add(Kind.SELECT, fields)

    def _call(self, step: Call) -> None:
        if into := table_of(step.into):
            listed = step.into.expressions if isinstance(step.into, exp.Schema) else []
            self._add(Kind.INSERT, [Field(self._context.names.of(one)) for one in listed], into)
            self._context.gap("The columns that the procedure returns are not followed")
        self._add(Kind.EXECUTE, [], step.routine)

    def _is_statement(self, step: Step, query: exp.Expr) -> bool:
        """Whether a query gets its own event.

        A cursor's query does. A query inside a condition, or in a SET or DECLARE of a variable, does not.
        """
        if _PROCEDURAL.match(self._text, step.start):
            return bool(_CURSOR.match(self._text, step.start))
        return bool(query.args.get("from_")) or not query.find(exp.Exists)

    def _effects(self, tree: exp.Expr) -> Effects:
        """Returns what the statement writes, returns or assigns.

        If unknown tables leave the result incomplete, it asks the server for their columns and tries again.
        """
        context = self._context
        effects = extract(tree, context)
        unsure = any(write.inferred for write in effects.writes) or any(
            relation and relation.has_unknown_columns
            for relation in (effects.result, *(write.relation for write in effects.writes))
        )
        if self._server is None or not context.unknown or not (unsure or context.reasons):
            return effects
        for name in dict.fromkeys(context.unknown):
            columns = self._server.columns(name.database, name.schema, name.table)
            context.layouts[name] = Layout(tuple(columns)) if columns else None
        context.reasons = []
        return extract(tree, context)

    def _add(self, kind: Kind, fields: list[Field], table: exp.Table | None = None) -> None:
        target = self._context.table_alias(table) if table else None
        if any(one.is_star for one in fields):
            self._context.gap("The columns behind a * are unknown")
        try:
            if target and kind in _CHANGES.values():
                columns = [self._columns.written(one, target) for one in fields]
            else:
                columns = [self._columns.selected(one) for one in fields]
        except RecursionError:
            raise too_nested() from None
        self.events.append({"Type": int(kind), "Columns": columns, "Target": target})
