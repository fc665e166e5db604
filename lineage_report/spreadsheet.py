"""Keeps text from running as a formula in a spreadsheet, and takes that guard off again."""

import re

from lineage_report.sqltext import literal

# Text that already looks guarded is guarded too, so that taking the guard off is an exact inverse.
_FORMULA = r"'*[=+\-@\t\r]"


def guard(text: str) -> str:
    return f"'{text}" if re.match(_FORMULA, text) else text


def guarded(sql: str) -> str:
    """`guard`, for a DuckDB expression."""
    return f"if(regexp_matches({sql}, {literal('^' + _FORMULA)}), '''' || {sql}, {sql})"


def unguarded(sql: str) -> str:
    pattern = literal("^'" + _FORMULA)
    return f"if(regexp_matches({sql}, {pattern}), substring({sql}, 2), {sql})"
