"""Redacts private values that SQL writes without string quotes, so that they look like names.

Examples are the JSON key in `v:city`, the value in `PIVOT (... IN (paris))` and the argument in `EXEC p
smith`. Except for `value_names`, these functions expect SQL whose strings are already `?` and whose comments
are gone.
"""

import re
from collections.abc import Set
from contextlib import suppress

from sqlglot import Tokenizer

from lineage_report.reuse import reused
from lineage_report.sql.dialects import TSQL_DIALECTS
from lineage_report.sql.quote_patterns import QUOTED_NAME, STRING, quoted
from lineage_report.sql.quoting import AmbiguousQuoting, pieces

_QUOTED = "|".join(map(quoted, '"`'))
_KEY = rf"(?:[^\W\d][\w$]*+|{_QUOTED})"
_NAME = rf"(?:[^\W\d][\w$#@]*+|{QUOTED_NAME})"

# Matches a path into JSON, such as `:address.city`. The first group matches text that may hold a colon but is
# no path, and is left as it is: a variable, a struct's type or a quoted name.
_JSON_PATH = re.compile(
    rf"""(\$\{{[^}}]*\}}|\bstruct\s*<[^;]{{0,5000}}?>(?![\s>]*,\s*\w+:)|{_QUOTED})
       | (?<=[\w"`\])]):(?:{_KEY}|\[[?*]\])(?:[.:]{_KEY}|\[[?*]\])*+""",
    re.I | re.X,
)
_BRACED_KEY = re.compile(rf"([{{,]\s*){_KEY}(?=\s*:(?!:))")
_STRUCT_MARK = re.compile(
    rf"{_QUOTED}|(\b(?:named_)?struct(?:_pack)?\s*)?\(|\)(\.{_KEY})?|(\bas\s+){_KEY}|{_KEY}(\s*:=)", re.I
)
_EXEC = re.compile(
    rf"""(?: \bexec(?:ute)?\s+(?!(?:as|on|immediate|procedure|function|task)\b)(?:@\w+\s*=\s*)?
           | \A\s*(?=[sx]p_\w+\s) )
        (?:[@\#]*{_NAME}|\.)++\s*+""",
    re.I | re.X,
)
_ARGUMENT = re.compile(
    rf"(?:@\w+\s*=\s*)?(?:(?P<bare>{_NAME})|[^\s,;]+)(?:\s+out(?:put)?\b)?(?P<more>\s*,\s*)?", re.I
)
_AFTER_EXEC = frozenset(
    {"default", "null", "with", "end", "else", "select", "insert", "update", "delete", "go"}
)
_PIVOT_LIST = re.compile(r"\bpivot\b(?>[^;]{0,2000}?\b(?:for|on)\b)[^;]{0,500}?\bin\s*\(", re.I)
_LIST_PART = re.compile(rf"{STRING}|\bas\s+{_NAME}|{_NAME}|\d+|[()]", re.I)
_ANY_NAME = re.compile(rf"(?<![\w@#$]){_NAME}(?![.(])")


def without_keys(sql: str, dialect: str | None) -> str:
    """Replaces each path into JSON, and each field name of a struct, with `?`.

    >>> without_keys("v:address.city::string, STRUCT(a AS city)", "databricks")
    'v:?::string, STRUCT(a AS ?)'
    """
    if ":" in sql:
        if dialect == "duckdb" and "{" in sql:
            sql = _BRACED_KEY.sub(r"\1?", sql)
        if dialect in (None, "generic", "snowflake", "databricks", "spark", "clickzetta"):
            sql = _JSON_PATH.sub(lambda found: found[1] or ":?", sql)
    if "struct" not in sql.lower():
        return sql
    # One entry for each open parenthesis, which says whether it belongs to a call of STRUCT.
    in_struct = [False]

    def hide(mark: re.Match[str]) -> str:
        if mark[0].endswith("("):
            in_struct.append(bool(mark[1]))
        elif mark[0].startswith(")"):
            if len(in_struct) > 1 and in_struct.pop() and mark[2]:
                return ").?"
        elif in_struct[-1] and (mark[3] or mark[4]):
            return f"{mark[3] or ''}?{mark[4] or ''}"
        return mark[0]

    return _STRUCT_MARK.sub(hide, sql)


def without_arguments(sql: str, dialect: str | None) -> str:
    """Replaces the unquoted arguments of EXEC with `?`, because T-SQL reads such a word as a string.

    >>> without_arguments("EXEC p smith, @n = @m OUTPUT, @city = [New York]", "tsql")
    'EXEC p ?, @n = @m OUTPUT, @city = ?'
    """
    if dialect not in (None, "generic", *TSQL_DIALECTS):
        return sql
    parts, done = [], 0
    for call in _EXEC.finditer(sql):
        position = call.end()
        while position >= done and (argument := _ARGUMENT.match(sql, position)):
            if argument["bare"] and argument["bare"].lower() not in _AFTER_EXEC:
                parts += [sql[done : argument.start("bare")], "?"]
                done = argument.end("bare")
            if not argument["more"]:
                break
            position = argument.end()
    return "".join(parts) + sql[done:]


@reused
def value_names(text: str, dialect: str | None) -> frozenset[str]:
    """Returns, in lower case, the values in a statement that may also appear as names.

    After `PIVOT (... IN ('paris'))`, an expression may use a column named `paris`. In T-SQL, `"paris"` may be
    a string or a name.
    """
    has_pivot, has_quotes = "pivot" in text.lower(), dialect in TSQL_DIALECTS and '"' in text
    values: set[str] = set()
    if has_pivot or has_quotes:
        with suppress(AmbiguousQuoting):
            parts = [(kind, piece) for kind, piece in pieces(text, dialect) if kind != "comment"]
            if has_quotes:
                values.update(piece for kind, piece in parts if kind == "string" and piece.startswith('"'))
            values.update(_pivot_values(" ".join(piece for _, piece in parts)))
    return frozenset(filter(None, map(_unquoted, values)))


def without_names(sql: str, values: Set[str]) -> str:
    """Replaces each name that is one of the values with `?`.

    For the value `paris`, that includes `paris_total`, which is how a PIVOT with several aggregates names its
    columns.
    """
    prefixes = tuple(f"{value}_" for value in values)

    def hide(found: re.Match[str]) -> str:
        name = _unquoted(found[0])
        is_value = name in values or name.startswith(prefixes)
        return "?" if is_value and found[0].upper() not in Tokenizer.KEYWORDS else found[0]

    return _ANY_NAME.sub(hide, sql)


def _pivot_values(sql: str) -> list[str]:
    values = []
    for opening in _PIVOT_LIST.finditer(sql):
        depth = 1
        for part in _LIST_PART.finditer(sql, opening.end()):
            depth += (part[0] == "(") - (part[0] == ")")
            if not depth or part[0].lower() in ("select", "any"):
                break
            if part[0] not in "()" and not re.match(r"as\s", part[0], re.I):
                values.append(part[0])
    return values


def _unquoted(name: str) -> str:
    """Returns the name in lower case and without quotes of any kind.

    There may be two layers of quotes: Snowflake names the column for the value `'paris'` as `"'paris'"`.
    """
    return name.strip("\"'`[]").replace("]]", "]").replace('""', '"').lower()
