"""Reads scripts in the dialects that have no procedural language. It also reads SQLite's triggers."""

import re
from collections.abc import Iterable, Iterator

from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.script.clickzetta import rewrite_clickzetta
from lineage_report.sql.script.source import Source
from lineage_report.sql.script.targets import is_name, read_table
from lineage_report.sql.script.tokens import split_on_semicolons, statement_set_opening, word
from lineage_report.sql.steps import BeginRoutine, EndRoutine, Step

_HIVE_SYNTAX = re.compile(r"""skewed\s+by|uniontype|using\s*['"]""")


def read_plain(source: Source, parts: Iterable[list[Token]], dialect: str) -> Iterator[list[Step]]:
    steps: list[Step] = []
    statements = _statements(source, parts)
    flink = None
    if dialect == "flink":
        from lineage_report.sql.script.flink import FlinkReader

        flink = FlinkReader(source)
    has_hive_syntax = dialect in ("hive", "spark", "spark2") and _HIVE_SYNTAX.search(source.text.lower())
    for statement in statements:
        if statement is None:
            # What a Flink table stands for depends on later statements, so its steps all come at the end.
            if not flink:
                yield steps
                steps = []
            continue
        if dialect in ("sqlite", "generic") and (
            trigger := _trigger(source, statement, filter(None, statements))
        ):
            steps += trigger
            continue
        statement = statement[statement_set_opening(statement, 0) :]
        if not statement:
            continue
        location = source.location(statement)
        if dialect == "clickzetta":
            statement = rewrite_clickzetta(statement)
        elif flink:
            steps.append(flink.read(statement, location))
            continue
        elif has_hive_syntax:
            from lineage_report.sql.script.hive import read_hive

            steps.append(read_hive(source, statement, location))
            continue
        elif dialect in ("clickhouse", "sqlite"):
            from lineage_report.sql.script.in_table import with_subqueries

            statement = with_subqueries(statement)
        elif dialect in ("starrocks", "doris"):
            from lineage_report.sql.script.doris import read_doris

            steps.append(read_doris(source, statement, location))
            continue
        elif dialect == "exasol":
            statement = _without_table_keyword(statement)
        if statement:
            steps.append(source.statement(statement, location))
    if flink:
        flink.finish()
    yield steps


def _statements(source: Source, parts: Iterable[list[Token]]) -> Iterator[list[Token] | None]:
    """Yields the tokens of each statement, and None between two parts."""
    for number, tokens in enumerate(parts):
        if number:
            yield None
        source.note_tables(tokens)
        yield from split_on_semicolons(tokens, source.text)


def _trigger(source: Source, first: list[Token], following: Iterator[list[Token]]) -> list[Step]:
    """Returns the steps of a SQLite trigger, or no steps if `first` is another kind of statement.

    A trigger's body holds semicolons, so the rest of it is taken from the `following` statements.
    """
    opening = [word(token) for token in first[:3]]
    if opening[0] != "CREATE" or "TRIGGER" not in opening:
        return []
    words = [word(token) for token in first]
    if "ON" not in words or "BEGIN" not in words[:-1]:
        return []
    at = words.index("TRIGGER") + 1
    name, _ = read_table(first, at + 3 if words[at] == "IF" else at)
    table, _ = read_table(first, words.index("ON") + 1)
    if name is None or table is None:
        return []
    body = words.index("BEGIN") + 1
    steps: list[Step] = [
        BeginRoutine(*source.location(first[:body]), name, "trigger", on_table=table),
        source.statement(first[body:]),
    ]
    for statement in following:
        if word(statement[0]) == "END":
            break
        steps.append(source.statement(statement))
    last = steps[-1]
    return [*steps, EndRoutine(last.end, last.end, last.line)]


def _without_table_keyword(tokens: list[Token]) -> list[Token]:
    """Rewrites Exasol's `FROM TABLE s` as `FROM s`. The parser would read a table named `table`."""
    return [
        token
        for index, token in enumerate(tokens)
        if not (
            token.token_type is TokenType.TABLE
            and 0 < index < len(tokens) - 1
            and word(tokens[index - 1]) in ("FROM", "JOIN", ",")
            and is_name(tokens[index + 1])
        )
    ]
