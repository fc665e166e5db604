"""The patterns by which the `fingerprint` macro finds the runs of one statement.

Runs differ in their strings, comments and numbers. Only one run is analyzed, so two statements with different
lineage must never share a fingerprint.
The patterns mean the same to RE2 (DuckDB, ClickZetta, BigQuery) and to Java (Spark). `posix` rewrites them
for Snowflake.
"""

import re
from typing import NamedTuple

from lineage_report.sql.dialects import dialect_name, get_dialect
from lineage_report.sql.quote_patterns import line_comment, quoted

# Matches statements whose literals must stay in the fingerprint, because a string in them may be SQL, a name
# or a path, or is quoted in a rare way.
_WHOLE_TEXT = (
    r"(?i)^\s*(do|prepare|copy|load|unload|export)\s|execute\s+immediate|\bexec(ute)?\s*\(|sp_executesql"
    r"|sp_rename|\b(identifier|table|external_query|openquery|dblink|read_\w+)\s*\([^()']*QUOTE"
    r"|\b(from|join|into|location|directory|outfile)\s+QUOTE|\bcreate\s[\w\s]*(function|procedure)\s"
    r"|[$]\w*[$]|'''|/[*]!"
)
# These patterns run inside the warehouse, where there is no tokenizer.
_STRING, _DOUBLE_QUOTED = (quoted(mark, backslash=True, doubled=False, portable=True) for mark in "'\"")
_IN_BACKTICKS, _IN_BRACKETS = (quoted(mark, doubled=False, portable=True) for mark in "`[")
# Digits that are part of a bare name: t$1, shop-123.orders, and those beside letters that \b does not know.
_DIGITS_IN_NAME = r"[$#]\d+|-\d+(?:-\w+)*[.][a-zA-Z_`]|[^\x00-\x7f]\d+|\b\d+[^\x00-\x7f]"
# Constants that stand for columns: positions in GROUP BY, PIVOT's values, and a struct's field names.
_CONSTANTS_AS_NAMES = (
    r"(?i:\bby\s+(?:[\w.]+\s*,\s*)*\d+\b"
    rf"|\b(?:for\s[\w\s.`]+\sin|named_struct)\s*\([^()']*(?:{_STRING}[^()']*)*)"
)
_LITERALS = rf"{_STRING}|/[*].*?[*]/|\b\d+\b"


class Patterns(NamedTuple):
    # A statement that matches this is hashed whole, with its literals.
    whole_text: str
    # Matches names that could be mistaken for literals. They stay in the fingerprint.
    names: str
    # Matches strings, numbers and comments. They differ between runs, so the fingerprint leaves them out.
    literals: str


def fingerprint_patterns(dialect: str | None) -> Patterns:
    tokenizer = get_dialect(dialect or "").tokenizer_class
    names = [_IN_BACKTICKS, _DIGITS_IN_NAME, _CONSTANTS_AS_NAMES]
    comments = [line_comment(mark) for mark in tokenizer.COMMENTS if isinstance(mark, str)]
    literals = [_LITERALS, *comments]
    if not dialect or ("[", "]") in tokenizer.IDENTIFIERS:
        names.append(_IN_BRACKETS)
    # In MySQL, double quotes hold a name on a server with ANSI_QUOTES.
    double_quotes_make_strings = '"' in tokenizer.QUOTES and dialect_name(dialect or "") != "mysql"
    (literals if double_quotes_make_strings else names).append(_DOUBLE_QUOTED)
    whole_text = _WHOLE_TEXT.replace("QUOTE", "['\"]" if double_quotes_make_strings else "'")
    if "\\" not in tokenizer.STRING_ESCAPES:
        whole_text += r"""|\\['"]"""
    return Patterns(whole_text, "|".join(names), "|".join(literals))


def posix(pattern: str) -> str:
    """Rewrite a pattern for Snowflake, which has no inline flags, lazy repeats or groups that do not capture.

    The result must be applied to lower-case text, or with the flag `i`. It finds strings only in text from
    which escaped quotes and backslashes were removed.
    """
    for perl, plain in (
        (r"/[*].*?[*]/", r"/[*]([^*]|[*]+[^*/])*[*]+/"),
        (_STRING, "'[^']*'"),
        (_DOUBLE_QUOTED, '"[^"]*"'),
        (r"[^\x00-\x7f]", r"[^ -~\s]"),
        (r"\n", "\n"),
    ):
        pattern = pattern.replace(perl, plain)
    # Snowflake documents \w and \s only outside brackets.
    pattern = re.sub(r"\[[^]]+]", lambda found: _spelled_out(found[0]), pattern)
    return re.sub(r"\(\?i?:", "(", re.sub(r"\(\?[is]+\)", "", pattern))


def _spelled_out(brackets: str) -> str:
    return brackets.replace(r"\w", "a-zA-Z0-9_").replace(r"\s", " \t\r\n")


def posix_group(pattern: str) -> int:
    """Return the number that a pattern's only capturing group has in `posix(pattern)`."""
    before = re.split(r"(?<!\\)\((?!\?)", pattern)[0]
    return len(re.findall(r"\(\?i?:", before)) + 1
