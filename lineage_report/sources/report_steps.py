"""Reads the column edges, steps and digests of a built report back into facts."""

from typing import Any

from lineage_report.page_format import BuiltReport, group_indexes, rows_of
from lineage_report.store import Facts
from lineage_report.store.rows import (
    ColumnDigestRow,
    ColumnEdgeRow,
    ColumnStepRow,
    EarlierStatementRow,
    StatementRow,
    StepInputRow,
)

_LINE_KEYS = ("lines", "line_counts", "marks", "mark_counts")
_Lines = tuple[int | None, int | None, int | None, int | None]


def add_report_steps(facts: Facts, report: BuiltReport, source: int) -> list[ColumnEdgeRow]:
    """Add a report's column edges, steps and digests. `facts.statements` must begin with its `sql` part.

    Returns the edges whose statement the report does not know, without adding them.
    """
    _add_digests(facts, report, source)
    part, columns, edges = report.part("steps"), report.columns(), report.column_edges()
    texts = report.part("columns").get("expressions", [])
    if not part:
        return [
            ColumnEdgeRow(0, *columns[fed], *columns[upstream], kind, texts[text])
            for (upstream, fed, kind), text in zip(
                edges, report.part("columns").get("expression_ids", []), strict=True
            )
        ]
    texts = texts + part["expressions"]
    _add_steps(facts, report, texts)
    without_statement: list[ColumnEdgeRow] = []
    hops = rows_of(part["hops"], "statements", "expression_ids", "transforms", "steps", *_LINE_KEYS)
    for edge, hop in zip(group_indexes(part["hop_counts"], len(hops)), hops, strict=True):
        upstream, fed, kind = edges[edge]
        statement, text, transform, step, *lines = hop
        ends = (*columns[fed], *columns[upstream])
        row = ColumnEdgeRow(
            statement or 0,
            *ends,
            kind,
            texts[text],
            None,
            None,
            None,
            transform,
            step,
            *_first_and_last(*lines),
        )
        (without_statement if statement is None else facts.column_edges).append(row)
    return without_statement


def _add_steps(facts: Facts, report: BuiltReport, texts: list[str | None]) -> None:
    part, columns = report.part("steps"), report.columns()
    earlier = rows_of(part["earlier"], "sources", "lines", "routines", "texts", "withheld")
    for statement, indexes in enumerate(part["earlier_statements"]):
        facts.earlier_statements += [
            EarlierStatementRow(statement, order, *earlier[index]) for order, index in enumerate(indexes)
        ]
    keys = ("statements", "kinds", "names", "columns", "expression_ids", "transforms", "earlier")
    for step, row in enumerate(rows_of(part["steps"], *keys, "inputs", "input_columns", *_LINE_KEYS)):
        statement, kind, name, column, text, transform, index, inputs, input_columns, *lines = row
        order = None if index is None else part["earlier_statements"][statement].index(index)
        facts.column_steps.append(
            ColumnStepRow(
                statement, step, kind, name, column, texts[text], transform, order, *_first_and_last(*lines)
            )
        )
        facts.step_inputs += [StepInputRow(statement, step, each) for each in inputs]
        facts.step_inputs += [StepInputRow(statement, step, None, *columns[each]) for each in input_columns]


def _add_digests(facts: Facts, report: BuiltReport, source: int) -> None:
    numbers = report.part("digests").get("statements", [])
    # A statement that makes no edge, such as INSERT ... VALUES, is not in the `sql` part.
    added: dict[tuple[str, str | None], int] = {}
    for number, (table, column, checksum, expression, location, line) in zip(
        numbers, report.digests(), strict=True
    ):
        if number is None and (table, location) not in added:
            added[table, location] = len(facts.statements)
            facts.statements.append(StatementRow(len(facts.statements), source, location, line))
        statement = added[table, location] if number is None else number
        facts.column_digests.append(
            ColumnDigestRow(statement, table, column, None, checksum, expression, line)
        )


def _first_and_last(line: int | None, count: int | None, mark: int | None, marked: int | None) -> _Lines:
    return line, line and count and line + count - 1, mark, mark and marked and mark + marked - 1


def redact_facts(facts: Facts) -> None:
    """Remove the literals and comments from all the SQL of a report that was built with --keep-literals."""
    from lineage_report.sql.redact import shown_sql
    from lineage_report.sql.shown_lines import ShownLines

    def redacted(text: str | None) -> str | None:
        return text and shown_sql(text, None, False)

    lines: dict[tuple[int, int | None], ShownLines] = {}

    def statement_fields(key: tuple[int, int | None], text: str | None) -> dict[str, Any]:
        shown = redacted(text)
        lines[key] = ShownLines(text or "", shown, None)
        return {"text": shown} | ({"why_no_text": "not redactable"} if text and not shown else {})

    def expression_fields(key: tuple[int, int | None], row: ColumnEdgeRow | ColumnStepRow) -> dict[str, Any]:
        first, last = lines[key].span(row.text_line, row.last_text_line)
        return {"expression": redacted(row.expression), "text_line": first, "last_text_line": last}

    facts.statements = [
        row._replace(**statement_fields((row.statement, None), row.text)) for row in facts.statements
    ]
    facts.earlier_statements = [
        row._replace(**statement_fields((row.statement, row.earlier_statement), row.text))
        for row in facts.earlier_statements
    ]
    facts.column_edges = [
        row._replace(**expression_fields((row.statement, None), row)) for row in facts.column_edges
    ]
    facts.column_steps = [
        row._replace(**expression_fields((row.statement, row.earlier_statement), row))
        for row in facts.column_steps
    ]
    facts.column_digests = [row._replace(expression=redacted(row.expression)) for row in facts.column_digests]
