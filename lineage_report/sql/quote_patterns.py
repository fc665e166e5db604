"""Builds the regular expressions for SQL's quotes and comments. No other module spells them out.

Prefer `script.tokens.tokenize`, which uses sqlglot's tokenizer. These patterns are for where it cannot serve:

- The text may not tokenize, or its dialect is unknown, and it must still be redacted or searched.
- The text holds a client's commands, such as psql's `\\copy`, which must go before it can be tokenized.
- The pattern runs inside a warehouse or DuckDB.
- The text is long and only a little of it matters, as with the rows of a dump.
"""

import re
from functools import cache

from lineage_report.sql.dialects import get_dialect


def quoted(
    mark: str, *, backslash: bool = False, doubled: bool = True, portable: bool = False, capture: bool = False
) -> str:
    r"""Returns a pattern for text in one kind of quotes, with the quotes.

    >>> re.findall(quoted("'"), "a = 'it''s' or b = ''")
    ["'it''s'", "''"]

    `backslash` and `doubled` say whether `\'` and `''` stand for a quote. A `portable` pattern also runs in
    DuckDB and Java. The others never backtrack, so they cannot take half of a doubled quote for the end.
    With `capture`, the text between the quotes is a group.
    """
    opening, closing = (r"\[", r"\]") if mark == "[" else (mark, mark)
    repeat = "*" if portable else "*+"
    plain = f"[^{closing}\\\\]{repeat}" if backslash else f"[^{closing}]{repeat}"
    escapes = [r"\\." if portable else r"\\(?s:.)"] * backslash + [closing * 2] * doubled
    escape = escapes[0] if len(escapes) == 1 else f"(?:{'|'.join(escapes)})"
    content = f"{plain}(?:{escape}{plain}){repeat}" if escapes else plain
    return f"{opening}({content}){closing}" if capture else opening + content + closing


def dump_string(*, backslash: bool) -> str:
    r"""Returns a pattern for a one-line string in a database dump.

    If `backslash` is false, the pattern does not match a string that contains `\'`.
    """
    escaped = "." if backslash else r"[^'\r\n]"
    return rf"'(?:[^'\\\r\n]++|''|\\{escaped})*+'"


def line_comment(mark: str) -> str:
    """Returns a pattern for a comment that starts with `mark` and ends with its line."""
    return re.escape(mark) + r"[^\n]*"


# Patterns for text of any dialect. A block comment that is never closed runs to the end of the text.
STRING = quoted("'")
QUOTED_NAME = "|".join(map(quoted, '"`['))
# Patterns that stay on one line. They are for damaged text, in which a stray quote must not pair with one
# many lines later.
STRING_ON_ONE_LINE = r"'[^'\n]*'"
QUOTED_NAME_ON_ONE_LINE = r'"[^"\n]+"|`[^`\n]+`|\[[^\]\[\n]+\]'
BLOCK_COMMENT = r"/\*(?s:.*?)(?:\*/|\Z)"
COMMENT = f"{line_comment('--')}|{BLOCK_COMMENT}"
# What opens and closes a string in dollar quotes: `$$` or `$body$`.
DOLLAR_QUOTE = r"\$(?<!\w\$)(?:[^\W\d]\w*)?\$"
# A variable that a client or a scheduler fills in, such as `${day}` or `${hivevar:db}`.
TEMPLATE_VARIABLE = r"\$\{[\w:.-]+\}"
# What ends a line, wherever the lines of a script are counted.
LINE_BREAK = re.compile(r"\r\n?|\n")

_COMMENT_MARK = re.compile(r"/\*|\*/")


@cache
def quotes_of(dialect: str, *, backslash: bool = True) -> str:
    """Returns a pattern for the dialect's strings and quoted names, from the settings of its tokenizer.

    Pass `backslash=False` for a server that is set to take a backslash as an ordinary character.
    """
    tokenizer = get_dialect(dialect).tokenizer_class
    backslash = backslash and "\\" in tokenizer.STRING_ESCAPES
    strings = [quoted(mark[0], backslash=backslash) for mark in tokenizer.QUOTES if len(mark) == 1]
    return "|".join([*strings, *(quoted(mark[0]) for mark in tokenizer.IDENTIFIERS)])


@cache
def line_comments_of(dialect: str) -> str:
    """Returns a pattern for the dialect's one-line comments, from the settings of its tokenizer."""
    tokenizer = get_dialect(dialect).tokenizer_class
    # In MySQL, `1--1` is a subtraction.
    dashes = r"--(?=\s)[^\n]*" if tokenizer.DASH_COMMENT_REQUIRES_BOUNDARY else line_comment("--")
    marks = [mark for mark in tokenizer.COMMENTS if isinstance(mark, str)]
    return "|".join(dashes if mark == "--" else line_comment(mark) for mark in marks)


def block_comment_end(text: str, start: int, *, nested: bool) -> int | None:
    """Returns the offset just after the comment whose `/*` is at `start`, or None if it is never closed."""
    if not nested:
        closing = text.find("*/", start + 2)
        return closing + 2 if closing >= 0 else None
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return None
