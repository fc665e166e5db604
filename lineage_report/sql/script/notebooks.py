"""Reads Databricks notebooks that were saved as SQL files."""

import re

from lineage_report.sql.quote_patterns import LINE_BREAK
from lineage_report.sql.steps import Unreadable

DIALECT = "databricks"

_HEADER = re.compile(r"\ufeff?\s*-- Databricks notebook source\b")
_CELL_MARK = re.compile(r"(?<![^\r\n])-- COMMAND -{5,}")
_MAGIC = re.compile(r"(?<![^\r\n])-- MAGIC\b")
_LANGUAGE = re.compile(r"(?<![^\r\n])-- MAGIC[ \t]+(%[\w-]+)")
# The kinds of cell that are skipped without a gap, because they hold prose or manage packages and files. The
# notebook that `%run` names is read as a script of its own.
_WITHOUT_LINEAGE = frozenset({"%md", "%md-sandbox", "%pip", "%conda", "%fs", "%run", "%environment"})


def is_notebook(text: str) -> bool:
    return bool(_HEADER.match(text) or ("-- COMMAND -" in text and _CELL_MARK.search(text)))


def read_cells(text: str) -> tuple[str, list[Unreadable]]:
    """Returns the notebook as a plain SQL script, and a gap for each cell in another language.

    Every statement keeps its offset and its line number.
    """
    if not is_notebook(text):
        return text, []
    pieces: list[str] = []
    gaps: list[Unreadable] = []
    start, line = 0, 1
    for end, after in [*(mark.span() for mark in _CELL_MARK.finditer(text)), (len(text), len(text))]:
        cell = text[start:end]
        magic = _LANGUAGE.search(cell)
        if magic and magic[1].lower() == "%sql":
            cell = cell[: magic.start()] + " " * len(magic[0]) + cell[magic.end() :]
            cell = _MAGIC.sub(lambda prefix: " " * len(prefix[0]), cell)
        elif magic and magic[1].lower() not in _WITHOUT_LINEAGE:
            # The gap leaves out the cell's code, because we can only redact SQL.
            magic_line = line + len(LINE_BREAK.findall(cell, 0, magic.start()))
            reason = f"The notebook's {magic[1].lower()} cell is not SQL, so it is not read"
            gaps.append(Unreadable(start + magic.start(1), start + magic.end(1), magic_line, reason))
        pieces += cell, ";".ljust(after - end) if after > end else ""
        start, line = after, line + len(LINE_BREAK.findall(cell))
    return "".join(pieces), gaps
