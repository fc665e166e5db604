"""Decides which numbers may stay in redacted SQL, so that a formula such as `cents / 100` can be read.

A whole number up to 100, or a power of ten, stays if it is an operand of arithmetic, an interval, a type's
size or a function's argument. It never stays anywhere inside a comparison, a list or VALUES. The text is read
as tokens and not parsed, because it may be part of a statement, or a statement that does not parse.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from lineage_report.sql.words import words

# A history file stores this in place of every hidden number, and so it has another spelling for a real 1.
PLACEHOLDER, STORED_ONE = "1", "01"

_SMALL = r"(?:(?:[1-9]?\d|01|10+)(?:\.0*)?|0\.0*10*|1(?:\.0*)?[eE][+-]?\d\d?)"
is_small = re.compile(_SMALL).fullmatch
is_small_interval = re.compile(
    rf"'-?{_SMALL}(?: ?(?:year|quarter|month|week|day|hour|minute|(?:milli|micro)?second)s?)?'", re.I
).fullmatch

# The caller puts these characters around each number that it wants a decision on.
START, END = "\x02", "\x03"
_MARKED = re.compile(f"{START}[^{END}]*{END}")
# A quick test that rules out most text: a number can stay only if it is next to one of these.
_MAY_STAY = re.compile(rf"{END}(?:\s*[-+*/%^,):]|\s+(?i:div|mod|as|for)\b)|[-+*/%^lLvVdD]\s*{START}")
_TOKEN = re.compile(
    rf"""({_MARKED.pattern}|[\w@#$]+|"[^"]*"|`[^`]*`|::|:=|=>|->>?|\S)""",
)

_ARITHMETIC = frozenset(["+", "-", "*", "/", "%", "^", "div", "mod"])
_COMPARISONS = words("= < > ~ ! in is like ilike rlike regexp similar between overlaps")
# No number stays between one of these words and the next clause.
_HIDING_CLAUSES = frozenset(
    ["where", "prewhere", "on", "having", "qualify", "when", "values", "call", "exec", "execute"]
)
_CLAUSES = _HIDING_CLAUSES | {
    *("select", "from", "join", "by", "then", "else", "set", "declare", "insert", "update", "delete"),
    *("merge", "create", "begin", "return", ";"),
}
# After these words, `(` opens no function's arguments and `-` is only a sign.
_KEYWORDS = frozenset(
    {
        *("as", "not", "distinct", "default", "over", "top", "limit", "offset", "fetch", "using", "exists"),
        *("with", "for", "to", "than", "partition", "tablesample", "sample", "rollup", "cube", "sets"),
    }
)
# Every token that has a meaning of its own here. Any other is a name or an unknown sign.
_SYNTAX = _ARITHMETIC.union(_COMPARISONS, _CLAUSES, _KEYWORDS, "()[]{},.", ["::", "case", "end", "and", "or"])
_CASTS = frozenset(["cast", "try_cast", "safe_cast"])
# Functions that build a list, or that compare their arguments.
_LIST_OR_COMPARISON = re.compile(
    r"array|array_construct\w*|list_value|list_pack|map|(?:named_)?struct|row|tuple|value|any|all|some|enum\d*"
    r"|decode|field|equal_null|equals|notequals|has|\w*contains\w*|(?:array|list)_(?:has|position)\w*"
).fullmatch

_Kind = Literal["text", "brackets", "cast", "call", "case", "list"]


@dataclass(slots=True)
class _Level:
    """The state of the whole text, or of one pair of brackets or one CASE in it.

    A term is a chain of operands and arithmetic operators. An item is the text between two commas, ANDs or
    clauses. A number is identified by its position among the marked numbers.
    """

    kind: _Kind
    clause: str = ""
    # The numbers of finished items that may stay, unless an outer level hides them.
    kept: list[int] = field(default_factory=list)
    in_item: list[int] = field(default_factory=list)
    in_term: list[int] = field(default_factory=list)
    is_compared: bool = False
    is_arithmetic: bool = False
    is_in_between: bool = False
    may_assign: bool = False

    def end_term(self, *, may_be_argument: bool = False) -> None:
        if self.in_term:
            is_argument = may_be_argument and self.kind == "call" and self.clause in ("", "from")
            if self.is_arithmetic or is_argument:
                self.in_item += self.in_term
            self.in_term = []
        self.is_arithmetic = False

    def end_item(self, *, may_be_argument: bool = False) -> None:
        self.end_term(may_be_argument=may_be_argument)
        if not (self.is_compared or self.clause in _HIDING_CLAUSES):
            self.kept += self.in_item
        self.in_item = []
        self.is_compared = self.is_in_between = self.may_assign = False

    def close_into(self, outer: "_Level") -> None:
        # In `a * (100)` and `a * cast(100 as float)`, the number is an operand of the outer term.
        if self.kind in ("brackets", "cast") and not (self.clause or self.is_compared or self.is_arithmetic):
            outer.in_term += self.in_term
        self.end_item(may_be_argument=True)
        if self.kind != "list":
            outer.in_item += self.kept


def with_numbers_decided(sql: str, dialect: str | None, show: Callable[[str], str]) -> str:
    """Replaces each marked number with `show(number)` if it may stay, and with `?` if not.

    `sql` must have no comments, and no strings but marked ones.
    """
    if not _MAY_STAY.search(sql):
        return _MARKED.sub("?", sql)
    kept = iter(_may_stay(_TOKEN.findall(sql.lower()), dialect in ("tsql", "fabric")))
    return _MARKED.sub(lambda number: show(number[0][1:-1]) if next(kept, False) else "?", sql)


def _opened_by(previous: str, follows_operand: bool) -> _Kind:
    if not follows_operand or previous == ")":
        return "brackets"
    return "cast" if previous in _CASTS else "list" if _LIST_OR_COMPARISON(previous) else "call"


def _may_stay(tokens: list[str], is_tsql: bool) -> list[bool]:
    """Returns, for each marked number in order, whether it may stay."""
    level = _Level("text")
    outer: list[_Level] = []
    count = 0
    previous, follows_operand = "", False
    # T-SQL names a column with `SELECT name = value`.
    assigning = ("set", "declare", "select") if is_tsql else ("set", "declare")
    for token in tokens:
        is_operand = False
        if token[0] == START:
            if follows_operand:
                level.end_term()
            if previous == "interval":
                level.in_item.append(count)
            elif previous not in (".", "$", ":", "top") and not follows_operand:
                level.in_term.append(count)
            count += 1
            is_operand = True
        elif previous == ".":
            is_operand = True
        elif (
            token not in _SYNTAX
            or (token == "end" and level.kind != "case")
            or (token == "case" and previous == "end")
        ):
            is_operand = token[0].isalnum() or token[0] in '_@#$?"`'
            if follows_operand or not is_operand:
                level.end_term()
        elif token in _ARITHMETIC:
            if follows_operand:
                level.is_arithmetic = True
            elif previous == "interval":
                continue
            else:
                # This is a sign, a `*` for all columns, or the name of the function MOD or DIV.
                is_operand = token not in "+-"
        elif token == "(":
            outer.append(level)
            level = _Level(_opened_by(previous, follows_operand))
        elif token in ("[", "{"):
            outer.append(level)
            level = _Level("list")
        elif token == "case":
            outer.append(level)
            # `CASE a WHEN b` compares a with b.
            level = _Level("case", clause="when")
        elif token in (")", "]", "}", "end"):
            if outer:
                level.close_into(outer[-1])
                level = outer.pop()
            is_operand = True
        elif token == ",":
            if level.kind == "brackets" and not level.clause:
                level.kind = "list"
            level.end_item(may_be_argument=True)
            level.may_assign = level.clause in assigning
        elif token == "=" and level.may_assign:
            level.end_item()
        elif token in _COMPARISONS:
            level.is_compared, level.may_assign = True, False
            level.is_in_between |= token == "between"
        elif token == "and" and level.is_in_between:
            level.is_in_between = False
        elif token in ("and", "or"):
            level.end_item()
        elif token == "from" and previous == "distinct":
            pass
        elif token in _CLAUSES:
            level.end_item()
            level.clause, level.may_assign = token, token in assigning
        elif token in _KEYWORDS:
            if level.kind != "cast" or level.is_arithmetic:
                level.end_term(may_be_argument=token in ("for", "as"))
            if token == "limit" and level.kind == "call":
                level.clause = token
        previous, follows_operand = token, is_operand
    level.end_item()
    # With a bracket left open, it is unknown what the numbers are part of.
    kept = set() if outer else set(level.kept)
    # A number inside what seemed to be a quoted name was not counted, so the decisions would be out of step.
    is_in_step = count == "".join(tokens).count(START)
    return [is_in_step and number in kept for number in range(count)]
