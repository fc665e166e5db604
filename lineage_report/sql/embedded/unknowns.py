"""Makes SQL with unknown parts ready for analysis, and says which of them hide lineage."""

import re

from lineage_report.sql.embedded.text import Text
from lineage_report.sql.quote_patterns import TEMPLATE_VARIABLE
from lineage_report.sql.words import words

# Each is a line and a reason.
Gaps = list[tuple[int, str]]

UNKNOWN_SQL = "The SQL's text is only known when the code runs"

_PART = rf"(?:(?:{TEMPLATE_VARIABLE}|\w)++|`[^`\n]*+`|\"[^\"\n]*+\"|\[[^\]\n]*+\])"
_TOKEN = re.compile(
    r"(?P<comment>--[^\n]*+|/\*.*?(?:\*/|\Z))|(?i:\blocation)\s+'(?P<location>[^']*+)'"
    r"|'(?:[^'\\]|\\.)*+'"
    rf"|(?P<parameter>%(?:\(\w+\))?s\b)|(?P<name>@?{_PART}(?:\.{_PART})*+)|\S",
    re.DOTALL,
)


_BEFORE_TABLE = words(
    "FROM JOIN INTO TABLE UPDATE USING VIEW EXISTS OVERWRITE TRUNCATE COPY CLONE LIKE TO OF REFERENCES MERGE"
)
_BEFORE_VALUE = words("= < > + - * / % | LIMIT OFFSET TOP BETWEEN INTERVAL ILIKE THEN ELSE DATE TIMESTAMP")
_BEFORE_EXPRESSION = words("( , SELECT DISTINCT WHERE AND OR NOT ON BY HAVING WHEN CASE SET AS QUALIFY ALL")
_CLAUSES = words("SELECT FROM WHERE GROUP ORDER HAVING SET VALUES IN LIMIT UNION WINDOW QUALIFY LATERAL")


def is_wholly_unknown(name: str) -> bool:
    """
    >>> is_wholly_unknown("`${schema}`.${table}"), is_wholly_unknown("sales_${month}")
    (True, False)
    """
    # In delta.`${path}`, the first part is a file format.
    name = re.sub(r"(?i)^(?:delta|parquet|json|csv|orc|text|avro|binaryfile)\.(?=`)", "", name)
    return "${" in name and not re.search(r"[^\W_]", re.sub(TEMPLATE_VARIABLE, "", name))


def prepared(sql: Text) -> tuple[Text, Gaps]:
    """Return the SQL as the engine should read it, and a gap for each unknown part that may hide lineage.

    An unknown value or part of a name becomes `${name}`. A table that is wholly unknown becomes a
    placeholder, which the engine reports as a gap while it keeps the statement's other edges.
    """
    sql = Text(sql.shown, sql.lines)
    if "${" not in sql.value and "%" not in sql.value:
        return sql, []
    rewriter = _Rewriter(sql)
    return sql.substituted(_TOKEN, rewriter.token), rewriter.gaps


class _Rewriter:
    def __init__(self, sql: Text) -> None:
        self.sql = sql
        self.gaps: Gaps = []
        self.before = ";"
        # The clause that we are in, for each open parenthesis.
        self.clauses = [""]

    def token(self, match: re.Match[str]) -> str:
        token = match[0]
        if match["comment"]:
            return token
        if match["location"] and is_wholly_unknown(match["location"]):
            self._gap(match, "The table's location is only known when the code runs")
            return ""
        is_unknown = match["parameter"] or (match["name"] and is_wholly_unknown(token))
        if is_unknown and not (token := self._unknown(match)):
            return ""
        word = token.upper()
        if word == "(":
            self.clauses.append(self.clauses[-1] if self.clauses[-1] in ("VALUES", "IN") else "")
        elif word == ")" and len(self.clauses) > 1:
            self.clauses.pop()
            self.clauses[-1] = "" if self.clauses[-1] == "IN" else self.clauses[-1]
        elif word in _CLAUSES or word == ";":
            self.clauses[-1] = word
        elif word == "AND" and self.clauses[-1] == "BETWEEN":
            word, self.clauses[-1] = "BETWEEN", ""
        elif word == "BETWEEN":
            self.clauses[-1] = word
        self.before = word
        return token

    def _gap(self, match: re.Match[str], reason: str) -> None:
        self.gaps.append((self.sql.lines[self.sql.value.count("\n", 0, match.start())], reason))

    def _unknown(self, match: re.Match[str]) -> str:
        before, clause = self.before, self.clauses[-1]
        token = "${parameter}" if match["parameter"] else match[0]
        if before in _BEFORE_TABLE or (before == "," and clause == "FROM"):
            return ":unknown_table"
        if before in ("IN", "VALUES"):
            return f"({token})"
        if match["parameter"] or before in _BEFORE_VALUE or clause in ("VALUES", "IN") or token[0] != "$":
            return token
        if before in ("USE", "SCHEMA", "DATABASE", "CATALOG", ".", ":"):
            return token
        if before == ";":
            self._gap(match, UNKNOWN_SQL)
            return ""
        self._gap(match, f"Part of the SQL comes from {token}, which is only known when the code runs")
        # Anything else stands for a whole clause, and the statement can be read without it.
        return token if before in _BEFORE_EXPRESSION else ""
