"""Keeps a model's SQL readable when an unknown macro stands for more than a value.

An unknown macro prints as `${name}`, which the SQL engine reads as a value or a table. Where the words around
it show that it is a query, a CTE or a clause, it is replaced by one of those, with no known columns.
"""

import re

from lineage_report.sql.quote_patterns import QUOTED_NAME_ON_ONE_LINE, STRING
from lineage_report.sql.words import words
from lineage_report.templating import Rendered

_TOKEN = re.compile(
    rf"(?P<comment>--[^\n]*|/\*.*?(?:\*/|\Z))|{STRING}|{QUOTED_NAME_ON_ONE_LINE}|(?:\w|\$\{{[\w.]+\}})+|\S",
    re.DOTALL,
)
_PLACEHOLDER = re.compile(r"\$\{[\w.]+\}")
# stand_ins/dbt_utils.sql writes this for the columns of a table whose columns are not known.
_STAR = re.compile(r"/\*star\*/(.*?)/\*end star\*/")
_SET_OPERATORS = {"union", "intersect", "except", "minus"}
_BEFORE_VALUE = words(
    "select distinct from join where and or not on by having qualify as case when then else in is like ilike "
    "rlike between limit offset top interval over using date timestamp zone lateral all regexp table of"
)


def with_placeholders_readable(rendered: Rendered) -> Rendered:
    text, gaps = rendered.text, list(rendered.gaps)

    def add_gap(offset: int, reason: str) -> None:
        line = rendered.file_line(text.count("\n", 0, offset) + 1)
        if all(line != other for other, _ in gaps):
            gaps.append((line, reason))

    def star(found: re.Match[str]) -> str:
        if not _selects_from_join(text, found.end()):
            return found[1]
        add_gap(
            found.start(), "dbt_utils.star needs the columns of one table in a join, and they are not known"
        )
        return "${dbt_utils.star}"

    text = _STAR.sub(star, text)
    if "${" not in text:
        return Rendered(text, rendered.lines, tuple(gaps))
    tokens = [token for token in _TOKEN.finditer(text) if not token["comment"]]
    lowered = [token[0].lower() for token in tokens] + [""] * 3
    pieces, copied = [], 0
    # The last two words, and for each open parenthesis the last of WITH and SELECT inside it.
    before, clauses = ["", ""], [""]
    for at, token in enumerate(tokens):
        written = [lowered[at]]
        if _PLACEHOLDER.fullmatch(token[0]):
            replacement = _replacement(token[0], at, before, lowered[at + 1 : at + 4], clauses[-1])
            if replacement is not None:
                add_gap(token.start(), f"The SQL that {token[0][2:-1]} stands for is not known")
                pieces += [text[copied : token.start()], replacement]
                copied = token.end()
                written = [each[0] for each in _TOKEN.finditer(replacement)]
        for word in written:
            before = [before[1], word]
            if word == "(":
                clauses.append("")
            elif word == ")" and len(clauses) > 1:
                clauses.pop()
            elif word == "select" or (word == "with" and not clauses[-1]):
                clauses[-1] = word
    return Rendered("".join(pieces) + text[copied:], rendered.lines, tuple(gaps))


def _replacement(
    placeholder: str, number: int, before: list[str], after: list[str], clause: str
) -> str | None:
    """Return the SQL to put in place of a placeholder, or None if it is a value or a name."""
    (earlier, last), following = before, after[0]
    query = f"select * from {placeholder}"
    cte = f"unknown_{number} as ({query})"
    cte_follows = after[1:] == ["as", "("]
    if "." in (last, following):
        return None
    if clause == "with" and last in ("with", ",", "recursive") and following not in ("as", "("):
        return f"{cte}," if cte_follows else f"{cte} {query}" if following in ("", ")") else cte
    if clause == "with" and last == ")":
        return query if following in ("", ")", *_SET_OPERATORS) else "," if cte_follows else ""
    if not last or (last == "(" and earlier in ("as", "from", "join", "exists", "")):
        if following in ("", ")", ";", *_SET_OPERATORS):
            return query
        if following == "," or cte_follows:
            return f"with {cte}{',' if cte_follows else ''}"
        return "" if following in ("select", "with") or following.startswith("${") else query
    if last in _SET_OPERATORS or (earlier in _SET_OPERATORS and last in ("all", "distinct")):
        return query
    if last in ("select", ",") and clause == "select":
        # A macro that lists columns may end with a comma.
        if following not in _BEFORE_VALUE and following.isidentifier() and after[1] in (".", "(", "as"):
            return f"{placeholder},"
        return placeholder if following == "from" or (last, following) == ("select", ",") else None
    ends_value = (
        last[-1] in ")'\"`]}_" or last[-1].isalnum() or (last == "*" and earlier in ("select", ",", "."))
    )
    return "" if ends_value and last not in _BEFORE_VALUE else None


def _selects_from_join(text: str, start: int) -> bool:
    """Return whether the SELECT whose list of columns goes on at `start` reads more than one table."""
    depth, is_in_from = 0, False
    for token in _TOKEN.finditer(text, start):
        word = token[0].lower()
        depth += (word == "(") - (word == ")")
        if depth < 0 or (not depth and word in ("select", "where", "group", "order", "qualify", "window")):
            break
        if not depth and is_in_from and word in ("join", ","):
            return True
        is_in_from |= not depth and word == "from"
    return False
