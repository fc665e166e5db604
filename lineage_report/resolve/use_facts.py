"""Records the dependencies that make no edge: columns that are only read, and what a gap may hide."""

import re
from collections.abc import Callable
from hashlib import blake2b
from itertools import accumulate

from sqlglot import TokenType
from sqlglot.errors import SqlglotError

from lineage_report.page_format import BuiltReport
from lineage_report.sql.dialects import get_dialect
from lineage_report.sql.quote_patterns import COMMENT, QUOTED_NAME_ON_ONE_LINE, STRING
from lineage_report.sql.redact import redact_credentials
from lineage_report.sql.result import Statement
from lineage_report.store import Facts, PendingScript
from lineage_report.store.rows import GapChecksumRow, GapNameRow, StatementRow, UseRow

_PART = rf"[\w$#@]+|{QUOTED_NAME_ON_ONE_LINE}"
_DOTTED_NAME = re.compile(rf"(?:{_PART})(?:\.+(?:{_PART}))*")
# Finds strings and comments with a regular expression, as the SQL tokenizer may fail on a gap's text. `/*!
# ... */` is not taken for a comment, because MySQL runs what is in it.
_STRING_OR_COMMENT = re.compile(rf"({STRING})|(?!/\*!)(?:{COMMENT})")
_QUOTES = re.compile(r'["`\[\]]')
_MAX_NAME_PARTS = 4


def add_statement_uses(
    facts: Facts,
    number: int,
    statement: Statement,
    script: PendingScript,
    rename: Callable[[str], str | None],
    values: frozenset[str],
    *,
    has_gaps: bool,
) -> None:
    """Record the columns that a statement only reads and, if it has gaps, what they may hide.

    `values` are the words in it that look like names and may be private values.
    """
    facts.uses += [
        UseRow(number, name, column, "read", system=script.system_of(name))
        for table, column in statement.uses
        # A gap already stands for all the columns of its tables.
        if (name := rename(table)) and not (has_gaps and column == "*") and column.lower() not in values
    ]
    if not has_gaps:
        return
    if script.job:
        facts.uses += [
            UseRow(number, name, "*", "gap", system=script.system_of(name)) for name in script.job.inputs
        ]
    else:
        facts.gap_names += [GapNameRow(number, name) for name in possible_table_names(statement.text)]
    # Only SQL from definitions gets checksums. A job's literals differ from run to run, so `diff` would
    # always report its SQL as changed.
    if not (script.observed or (script.job and script.job.ran)):
        add_checksums(facts, number, statement.text, statement.dialect, is_sql=True)


def add_gap_text(facts: Facts, statement: int, text: str, dialect: str | None) -> None:
    """Record the names and checksums of a gap whose text never reaches the SQL engine."""
    facts.gap_names += [GapNameRow(statement, name) for name in possible_table_names(text)]
    add_checksums(facts, statement, text, dialect)


def possible_table_names(text: str) -> set[str]:
    """Return every name in the SQL text that could be a table's, in lower case.

    `a.b.c` gives `a`, `a.b` and `a.b.c`. Names inside strings count too, as they may be dynamic SQL.
    """
    code = _STRING_OR_COMMENT.sub(lambda found: found[1] or " ", text).lower()
    # Quotes may hold one name or a whole statement, so the text is also read without them.
    names: set[str] = set()
    for dotted in {*_DOTTED_NAME.findall(code), *_DOTTED_NAME.findall(_QUOTES.sub("", code))}:
        parts = [part for part in _QUOTES.sub("", dotted).split(".") if part]
        names.update(accumulate(parts[:_MAX_NAME_PARTS], "{}.{}".format))
    return names


def add_checksums(
    facts: Facts, statement: int, text: str, dialect: str | None, *, is_sql: bool = False
) -> None:
    """Record the hashes by which `diff` sees that a gap's text changed. See `gap_checksums` in schema.sql."""
    public = redact_credentials(text, dialect) or text
    exact = _without_layout(text, dialect) if is_sql else text
    facts.gap_checksums.append(GapChecksumRow(statement, _checksum(exact, 16), _checksum(public, 2)))


def _without_layout(sql: str, dialect: str | None) -> str:
    """Return the SQL's tokens in one letter case and without comments, or the SQL itself if that fails."""
    try:
        tokens = get_dialect(dialect or "spark").tokenize(sql)
    except SqlglotError:
        return sql
    if "/*!" in sql:
        # MySQL runs what is in such a comment.
        return sql
    # The text of a keyword such as GROUP BY is in upper case with one space, however it was written.
    texts = (" ".join(sql[token.start : token.end + 1].lower().split()) for token in tokens)
    return " ".join(
        text if text == token.text.lower() and token.token_type != TokenType.STRING else repr(token.text)
        for token, text in zip(tokens, texts, strict=True)
    )


def _checksum(text: str, size: int) -> str:
    return blake2b(" ".join(text.split()).encode(errors="surrogatepass"), digest_size=size).hexdigest()


def add_report_uses(facts: Facts, report: BuiltReport, source: int) -> None:
    """Add the `uses` part of a built report, and the checksums of the gaps that `facts` already has."""
    checksums = report.each("gaps", "checksums", len(facts.gaps))
    facts.gap_checksums += [
        GapChecksumRow(gap.statement, checksum=checksum)
        for gap, checksum in zip(facts.gaps, checksums, strict=True)
        if checksum
    ]
    if "uses" not in report.parts:
        # A report from before uses were recorded has only the text of its gaps.
        texts = report.each("gaps", "texts", len(facts.gaps))
        for gap, text in zip(facts.gaps, texts, strict=True):
            facts.gap_names += [GapNameRow(gap.statement, name) for name in possible_table_names(text or "")]
    part, first = report.part("uses"), len(facts.statements)
    if not part:
        return
    locations = zip(part["sources"], part["lines"], part["routines"], strict=True)
    facts.statements += [
        StatementRow(number, source, *location) for number, location in enumerate(locations, first)
    ]
    rows = zip(part["statements"], part["tables"], part["columns"], part["kinds"], strict=True)
    for statement, table, column, kind in rows:
        name = None if table is None else report.names[table]
        facts.uses.append(UseRow(first + statement, name, column, kind, part["reasons"][statement]))
