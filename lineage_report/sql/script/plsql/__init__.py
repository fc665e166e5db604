"""Reads scripts in PL/SQL, PL/pgSQL and similar languages, where a semicolon ends each statement."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter, itemgetter

from sqlglot.tokenizer_core import TokenType

from lineage_report.sql.dialects import get_dialect
from lineage_report.sql.script import templates
from lineage_report.sql.script.mentions import Mentions
from lineage_report.sql.script.plsql.blocks import advance
from lineage_report.sql.script.plsql.client import blank_client_text
from lineage_report.sql.script.plsql.lexing import tokenize_code_in_parts
from lineage_report.sql.script.plsql.reader import Reader, Trigger
from lineage_report.sql.script.plsql.triggers import attach_triggers, calls_of_other_functions
from lineage_report.sql.script.scan import Tokens
from lineage_report.sql.script.source import Source
from lineage_report.sql.script.tokens import is_long, split_on_semicolons
from lineage_report.sql.steps import Step

# PostgreSQL's CREATE TRIGGER ends with this clause.
_CALLS_FUNCTION = re.compile(r"EXECUTE\s+(?:FUNCTION|PROCEDURE)", re.IGNORECASE)
_CREATE_RULE = re.compile(r"CREATE\s+(?:OR\s+REPLACE\s+)?RULE\b", re.IGNORECASE)
_START = attrgetter("start")
# This maps each dialect to the one whose procedural language it uses.
_FAMILIES = {
    "postgres": "postgres",
    "redshift": "postgres",
    "oracle": "oracle",
    "mysql": "mysql",
    "snowflake": "snowflake",
    "bigquery": "bigquery",
    "databricks": "databricks",
}


def read_procedural(text: str, dialect: str, mentions: Mentions | None) -> Iterator[list[Step]]:
    grammar, family = get_dialect(dialect), _FAMILIES[dialect]
    sent, batch_ends = blank_client_text(text, family)
    reader = Reader(Source(sent, grammar, mentions), family, advance)
    triggers = reader.triggers
    if is_long(text) and _CALLS_FUNCTION.search(sent):
        triggers = _find_triggers(Source(sent, grammar), family, batch_ends)
    parts = templates.with_filled_names(tokenize_code_in_parts(sent, grammar), sent, dialect)
    if is_long(text) and _CREATE_RULE.search(sent):
        parts = _with_closed_brackets(parts)
    for _, batch in groupby(_in_batches(parts, batch_ends), itemgetter(0)):
        for _ in reader.read_in_parts(map(itemgetter(1), batch)):
            if is_long(text) and (steps := reader.take_steps()):
                yield attach_triggers(steps, triggers)
    yield attach_triggers(reader.steps, triggers) + calls_of_other_functions(triggers)


def _with_closed_brackets(parts: Iterable[Tokens]) -> Iterator[Tokens]:
    """Joins parts so that none ends inside brackets, where a PostgreSQL rule may have semicolons."""
    joined: Tokens = []
    depth = 0
    for tokens in parts:
        joined += tokens
        kinds = [token.token_type for token in tokens]
        if (depth := max(0, depth + kinds.count(TokenType.L_PAREN) - kinds.count(TokenType.R_PAREN))) == 0:
            yield joined
            joined = []
    yield joined


def _in_batches(parts: Iterable[Tokens], batch_ends: list[int]) -> Iterator[tuple[int, Tokens]]:
    """Cuts the parts where a batch ends, and yields each piece with the number of its batch."""
    for tokens in parts:
        start = 0
        while start < len(tokens):
            number, end = bisect_right(batch_ends, tokens[start].start), len(tokens)
            if number < len(batch_ends):
                end = bisect_left(tokens, batch_ends[number], start, key=_START)
            yield number, tokens[start:end]
            start = end


def _find_triggers(source: Source, family: str, batch_ends: list[int]) -> dict[str, list[Trigger]]:
    """Reads only the statements that may create a trigger.

    A trigger comes after its function, whose steps are handed on earlier if the script is read in parts.
    """
    reader = Reader(source, family, advance)
    for _, tokens in _in_batches(tokenize_code_in_parts(source.text, source.dialect), batch_ends):
        for statement in split_on_semicolons(tokens, source.text):
            if _CALLS_FUNCTION.search(source.text, statement[0].start, statement[-1].end + 1):
                reader.read(statement)
                reader.take_steps()
    return reader.triggers
