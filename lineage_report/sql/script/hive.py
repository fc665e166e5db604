"""Reads the syntax of Hive that sqlglot lacks: MAP, REDUCE, SKEWED BY and UNIONTYPE."""

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.script import table_definitions as ddl
from lineage_report.sql.script.scan import Tokens, bracketed, find, new_token, new_tokens, word_at
from lineage_report.sql.script.source import Location, Source
from lineage_report.sql.script.tokens import STRINGS, word
from lineage_report.sql.steps import Sql, Step

_BEFORE_NAME = frozenset({".", "FROM", "JOIN", "TABLE", "INTO", "AS"})


def read_hive(source: Source, tokens: Tokens, location: Location) -> Step:
    tokens, types = _without_union_types(_without_skew(_with_transforms(tokens)))
    step = source.statement(tokens, location)
    if types and isinstance(step, Sql):
        for column in step.tree.find_all(exp.ColumnDef):
            if column.name in types:
                column.set("kind", types[column.name])
    return step


def _with_transforms(tokens: Tokens) -> Tokens:
    """Rewrites `MAP a, b USING 'script'`, and REDUCE likewise, as `SELECT TRANSFORM(a, b) USING 'script'`."""
    for at in reversed(range(len(tokens) - 1)):
        is_script = word(tokens[at]) == "USING" and tokens[at + 1].token_type in STRINGS
        if is_script and (start := _script_keyword(tokens, at)) is not None:
            end, beside = find(tokens, ("ROW", "RECORDWRITER", "USING"), start + 1), tokens[start]
            tokens = [
                *tokens[:start],
                *new_tokens("SELECT TRANSFORM (", beside),
                *tokens[start + 1 : end],
                new_token(TokenType.R_PAREN, ")", tokens[end - 1]),
                *tokens[end:],
            ]
    return tokens


def _script_keyword(tokens: Tokens, using: int) -> int | None:
    """Returns the index of the MAP or REDUCE that a USING belongs to, or None if it belongs to a SELECT."""
    found, depth = None, 0
    for at in reversed(range(using)):
        text = word(tokens[at])
        depth += (text == ")") - (text == "(")
        if depth < 0 or (not depth and text in ("FROM", "INSERT")):
            break
        if not depth and text == "SELECT":
            return None
        if not depth and text in ("MAP", "REDUCE") and word_at(tokens, at - 1) not in _BEFORE_NAME:
            found = at
    return found


def _without_skew(tokens: Tokens) -> Tokens:
    """Removes `SKEWED BY (a) ON (1, 2) STORED AS DIRECTORIES` from a CREATE TABLE."""
    at = find(tokens, ("SKEWED",))
    if word_at(tokens, 0) != "CREATE" or word_at(tokens, at + 1) != "BY":
        return tokens
    end = bracketed(tokens, at + 2)[1]
    if word_at(tokens, end) == "ON":
        end = bracketed(tokens, end + 1)[1]
    if word_at(tokens, end + 2) == "DIRECTORIES":
        end += 3
    return tokens[:at] + tokens[end:]


def _without_union_types(tokens: Tokens) -> tuple[Tokens, dict[str, exp.DataType]]:
    """Replaces each column type that holds a UNIONTYPE with STRING, and returns the real types by column."""
    opening = find(tokens, ("(",))
    if word_at(tokens, 0) not in ("CREATE", "ALTER") or opening == len(tokens):
        return tokens, {}
    types = {}
    replaced: dict[int, Token | None] = {}
    for part in ddl.definitions(bracketed(tokens, opening)[0]):
        written = part[1 : ddl.type_end(part, 1)]
        if any(word(token) == "UNIONTYPE" for token in written):
            types[part[0].text] = ddl.data_type(written)
            replaced |= dict.fromkeys(map(id, written))
            replaced[id(written[0])] = new_token(TokenType.TEXT, "STRING", written[0])
    return [kept for token in tokens if (kept := replaced.get(id(token), token))], types
