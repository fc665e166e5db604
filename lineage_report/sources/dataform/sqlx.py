"""Splits a `.sqlx` file into its blocks, and fills in the `${...}` expressions of its SQL."""

import re
from collections.abc import Callable
from typing import NamedTuple

from lineage_report.sources.dataform.javascript_syntax import NotFollowedError, block_end
from lineage_report.sql.quote_patterns import COMMENT
from lineage_report.templating.result import Output
from lineage_report.templating.variables import STRING

_BLOCK = re.compile(
    rf"{COMMENT}|{STRING}|\$\{{|(?<![\w.])(config|js|pre_operations|post_operations|incremental_where)\s*\{{",
    re.DOTALL,
)
_SQL_BRACE = re.compile(rf"{COMMENT}|\$\{{|[{{}}]", re.DOTALL)
_ONE_LINE_STRING = r"""'(?:[^'\n$]|\$(?!\{))*+'|"(?:[^"\n$]|\$(?!\{))*+\""""
_SQL_PIECE = re.compile(
    rf"(?P<separator>^[ \t]*---[ \t]*$)|{COMMENT}|{_ONE_LINE_STRING}|\$\{{", re.DOTALL | re.MULTILINE
)


class Block(NamedTuple):
    # `sql` for the text outside all blocks.
    kind: str
    text: str
    line: int


def split_blocks(text: str) -> list[Block]:
    blocks, start, at = [], 0, 0

    def add(kind: str, first: int, end: int) -> None:
        blocks.append(Block(kind, text[first:end], text.count("\n", 0, first) + 1))

    while found := _BLOCK.search(text, at):
        at = block_end(text, found.end()) + 1 if found[0] == "${" else found.end()
        if kind := found[1]:
            end = block_end(text, at) if kind in ("config", "js") else _sql_block_end(text, at)
            add("sql", start, found.start())
            add(kind, at, end)
            start = at = end + 1
    add("sql", start, len(text))
    return blocks


def _sql_block_end(text: str, at: int) -> int:
    depth = 1
    while found := _SQL_BRACE.search(text, at):
        at = block_end(text, found.end()) + 1 if found[0] == "${" else found.end()
        depth += (found[0] == "{") - (found[0] == "}")
        if not depth:
            return found.start()
    raise NotFollowedError


def write_sql(block: Block, out: Output, evaluate: Callable[[str, int], str]) -> None:
    """Write a block's SQL. `evaluate` gets each expression and its line, and returns its text."""
    text, line, start, at = block.text, block.line, 0, 0
    while found := _SQL_PIECE.search(text, at):
        at = found.end()
        if found["separator"] or found[0] == "${":
            out.add(text[start : found.start()], line, is_verbatim=True)
            line += text.count("\n", start, found.start())
            if not found["separator"]:
                at = block_end(text, at) + 1
            out.add(";" if found["separator"] else evaluate(text[found.end() : at - 1], line), line)
            line += text.count("\n", found.start(), at)
            start = at
    out.add(text[start:], line, is_verbatim=True)
