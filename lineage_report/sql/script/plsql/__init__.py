"""Scripts of the dialects whose procedures are blocks with semicolons."""

from sqlglot.tokenizer_core import Token

from lineage_report.sql.dialects import get_dialect
from lineage_report.sql.script.source import Source
from lineage_report.sql.script.tokens import split_on_semicolons
from lineage_report.sql.steps import Step

PROCEDURAL_DIALECTS = frozenset({"postgres", "oracle", "mysql"})


def read_procedural(text: str, tokens: list[Token], dialect: str) -> list[Step]:
    source = Source(text, get_dialect(dialect))
    return [source.statement(statement) for statement in split_on_semicolons(tokens)]
