"""Turns SQL that depends on an unknown variable into gaps."""

import re
from collections.abc import Mapping

from lineage_report.sources.shell.syntax import Text
from lineage_report.sources.shell.variables import UNKNOWN, unknown
from lineage_report.sql.quote_patterns import COMMENT, STRING
from lineage_report.templating.variables import is_literal

_NAME = re.compile(rf"{UNKNOWN}(\w*?)__", re.IGNORECASE)
# Variables that the client fills in, not the shell: Hive's `${hivevar:day}` and sqlcmd's `$(day)`.
_CLIENT_VARIABLE = re.compile(r"\$\{(?:\w+:)?(\w+)\}|\$\((\w+)\)")
_UNKNOWN_OPERAND = re.compile(
    rf"((?:[=<>+]|\s[-*/]|\b(?:limit|offset|between|interval)\s)\s*+|\bin\s*+\(\s*+){UNKNOWN}\w*+(?![.(])",
    re.IGNORECASE,
)
_COMPARED_STRING = re.compile(r"(?i)\b(?:where|and|or|on)\s+[\w.]+\s*[=<>!]{1,2}\s*'[\w :-]*'")
_UNKNOWN_OUTSIDE_STRINGS = re.compile(rf"{STRING}|{COMMENT}|(\n)|({UNKNOWN}\w*)", re.DOTALL)

# Each is a line and a reason.
Gaps = list[tuple[int, str]]


def with_variable_names(text: str) -> str:
    """Write each unknown variable as `${name}`."""
    return _NAME.sub(r"${\1}", text)


def without_unknowns(sql: Text, dialect: str, given: Mapping[str, object]) -> tuple[str, Gaps]:
    """Returns the SQL that can be analyzed, with its line numbers unchanged, and gaps for the rest.

    `given` has the user's values for the variables that the script does not set.
    """
    text = sql.value
    if ":setvar" not in text.lower():
        text = _CLIENT_VARIABLE.sub(lambda match: unknown(match[1] or match[2]), text)
    if given:
        text = _NAME.sub(lambda match: _given_value(match, given), text)
    # The value in `where n > $N` or `limit $N` does not affect lineage, so 0 can stand in for it.
    text = _UNKNOWN_OPERAND.sub(r"\g<1>0", text)
    if UNKNOWN not in text:
        return text, []
    gaps: Gaps = []
    # Finding the names takes a whole analysis, and most unknown values are only compared with a column.
    if UNKNOWN in _COMPARED_STRING.sub("", text):
        text, gaps = _without_unknown_names(text, sql.line, dialect)
    line = sql.line
    for match in _UNKNOWN_OUTSIDE_STRINGS.finditer(text):
        line += match[0].count("\n")
        if match[2]:
            gaps.append((line, _reason("Part of the SQL comes from", match[2])))
    return "" if _NAME.fullmatch(text.strip()) else text, list(dict(reversed(gaps)).items())


def _given_value(match: re.Match[str], given: Mapping[str, object]) -> str:
    value = str(given.get(match[1], match[0])).replace("\n", " ")
    before = match.string[max(0, match.start() - 80) : match.start()]
    return match[0] if is_literal(value, before) else value


def _without_unknown_names(text: str, first_line: int, dialect: str) -> tuple[str, Gaps]:
    """Blank out each statement in which an unknown variable names a table or a column."""
    from lineage_report.sql.analyze import analyze_scripts
    from lineage_report.sql.result import Script

    pieces, gaps, copied_to = [], [], 0
    for statement in analyze_scripts([Script(text, dialect=dialect, first_line=first_line)]).statements:
        tables = [*statement.reads, *statement.writes, *(t for edge in statement.table_edges for t in edge)]
        columns = [name for edge in statement.column_edges for name in (edge.column, edge.upstream_column)]
        if name := min(filter(_NAME.search, tables + columns), default=None):
            reason = _reason(f"A {'table' if name in tables else 'column'} is named by", name)
            start = text.find(statement.text, copied_to)
            if start < 0:
                return "", [(statement.line, reason)]
            gaps.append((statement.line, reason))
            pieces += [text[copied_to:start], "\n" * statement.text.count("\n")]
            copied_to = start + len(statement.text)
    return "".join(pieces) + text[copied_to:], gaps


def _reason(start: str, name: str) -> str:
    variable = "".join(_NAME.findall(name)[:1])
    return f"{start} {f'${variable}' if variable else 'an expression'}, whose value the script does not fix"
