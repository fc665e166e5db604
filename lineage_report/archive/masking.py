"""Removes literals, comments and credentials from SQL for a history file, without changing its lineage.

The `?` that a report shows cannot be parsed everywhere, so a string becomes `'?'` and a number `1`. A literal
stays if it really is a name: a position in GROUP BY, a PIVOT's column, a struct's field or a job's own table.
The small numbers that a report shows stay too. A real 1 is written `01`, to tell it from the placeholder.
"""

import re
from collections.abc import Iterator

from lineage_report.sql.quoting import AmbiguousQuoting, pieces
from lineage_report.sql.redact import holds_credential, redact_credentials, redact_literals
from lineage_report.sql.small_numbers import PLACEHOLDER, STORED_ONE

# Stored instead of a text that cannot be redacted safely. It does not parse, so it becomes a gap.
WITHHELD = "select ("
# Text that must survive `redact_literals` is swapped for characters that no SQL uses, and restored
# afterwards. A string's placeholder begins with `?`, and a comment's is white space, so that the search for
# credentials still recognizes the SQL around them.
_PLAIN, _HIDDEN = "0123456789?", "".join(chr(0xE000 + offset) for offset in range(11))
_HIDE = str.maketrans(_PLAIN, _HIDDEN)
_SHOW = str.maketrans(dict(zip(_HIDDEN, _PLAIN, strict=True)) | {"\x1c": "/*", "\x1d": "\n", "\x1e": "*/"})
_TO_SHOW = re.compile(f"[{''.join(map(chr, _SHOW))}]")
_STRING = "\\?\ue00b([\ue000-\ue009]+)"
_KEY_LIST = re.compile(r"\b(?:group|order|sort|cluster|distribute)\s+by\b", re.I)
_PIVOT_LIST = re.compile(r"\bpivot\s*\([^;]{0,2000}?\bfor\b[^;]{0,500}?\bin\s*\(", re.I)
_STRUCT_LIST = re.compile(r"\bnamed_struct\s*\(", re.I)
_SPREADS_STRUCT = re.compile(r"\binline|\.\s*\*", re.I)
_STAR = re.compile(r"(?:\bselect|\bdistinct|[,.\x1e])\s*\*|\A\s*(?!.*\bselect\b)", re.I | re.S)
_LISTS_COLUMNS = re.compile(
    r"\A\s*insert\s+(?:into|overwrite)\s+(?:table\s+)?[\w.`]+\s*\((?!\s*(?:select|with)\b)", re.I
)
_LIST_MARK = re.compile(r"[(),;]|\b(?:select|limit|having|union|qualify|window)\b|\Z", re.I)
_POSITION = re.compile(
    r"\s*(\d{1,3})(?:\s+(?:asc|desc|nulls|with|order|sort|except|intersect)\b.*)?\s*", re.I | re.S
)
_PIVOT_VALUE = re.compile(rf"(?:[\s(),.\d-]|{_STRING})+")
_LANGUAGE = re.compile(r"""\blanguage\s*['"]?(\w+)""", re.I)
_MASKED_BODY = re.compile(r"(\bcreate\b[^;(]*\b(?:procedure|function)\b[^;]*?\bas\s*)'\?\n*'", re.I)
_BEFORE_BODY = re.compile(r"\bas\s*\Z", re.I)
_QUOTED_BODY = re.compile(r"(?P<tag>\$\w*\$)(?P<dollars>.*)(?P=tag)|'(?P<single>[^\\]*)'", re.S)


def storable(
    text: str, dialect: str, listed: str = "", *, keep_literals: bool = False, number: str = PLACEHOLDER
) -> str:
    """Return SQL as a history file stores it: no credentials and, by default, no literals or comments.

    Returns WITHHELD if they cannot be removed safely. `listed` is the job's inputs and outputs, with commas
    between them. `number` replaces each number that is hidden.

    >>> storable("select a, 7 from t where b = 'x' group by 1, 2 -- why", "spark")
    "select a, 1 from t where b = '?' group by 1, 2 /**/"
    """
    try:
        stored = (
            redact_credentials(text, dialect) if keep_literals else _masked(text, dialect, listed, number)
        )
    except AmbiguousQuoting:
        stored = None
    return WITHHELD if stored is None else stored


def storable_with_body(text: str, dialect: str, listed: str, number: str) -> str:
    """Do as `storable`, but mask the SQL inside a routine's quoted body, where that would drop it all.

    >>> storable_with_body("create procedure p() as $$ delete from t where a = 'x' $$", "postgres", "", "1")
    "create procedure p() as $$ delete from t where a = '?' $$"
    """
    stored = storable(text, dialect, listed, number=number)
    if not (_MASKED_BODY.search(stored) and (quoted := _quoted_body(text, dialect))):
        return stored
    # Another language has other comments and strings, which would not be recognized.
    language = _LANGUAGE.search(text.replace(quoted[0], ""))
    if language and language[1].lower() not in ("sql", "plpgsql"):
        return stored
    body = quoted["dollars"] if quoted["tag"] else quoted["single"].replace("''", "'")
    if (body := storable(body, dialect, listed, number=number)) == WITHHELD:
        return stored
    if language:
        stored = re.sub(r"(?i)\blanguage\s+'\?'", f"language {language[1]}", stored)
    return _MASKED_BODY.sub(lambda found: f"{found[1]}$${body}$$", stored, count=1)


def _quoted_body(text: str, dialect: str) -> re.Match[str] | None:
    """Match the first string that follows the word AS."""
    code = ""
    for kind, piece in pieces(text, dialect):
        if kind == "string" and _BEFORE_BODY.search(code):
            return _QUOTED_BODY.fullmatch(piece)
        code = piece if kind == "code" else code
    return None


def _masked(text: str, dialect: str, listed: str, placeholder: str) -> str | None:
    marked: list[str] = []
    strings: dict[str, str] = {}
    names: set[str] = set()
    for kind, piece in pieces(text, dialect):
        if kind == "string" or (kind == "name" and "/" in piece and _is_listed(piece[1:-1], listed)):
            key = str(len(strings)).translate(_HIDE)
            strings[key] = piece
            marked.append(f"?\ue00b{key}")
            if _is_listed(piece[1:-1], listed):
                names.add(key)
        elif kind == "comment":
            # Its line breaks stay, so that gaps keep their line numbers.
            marked.append("\x1c" + "\x1d" * piece.count("\n") + "\x1e")
        else:
            marked.append(piece.replace("?", _HIDDEN[-1]))
    sql = "".join(marked)
    shown = list(sql)
    lowered = sql.lower()
    for _, start, end in _items(sql, _KEY_LIST):
        if found := _POSITION.fullmatch(sql, start, end):
            shown[found.start(1) : found.end(1)] = found[1].translate(_HIDE)

    def is_column(key: str, spreads: bool) -> bool:
        """Return whether the string `strings[key]`, a struct field or PIVOT value, may be a column's name.

        It may if `spreads` is set, which means that the statement selects all such columns, as `s.*` does. It
        also may if its text appears as a name elsewhere in the statement.
        """
        return spreads or bool(
            re.search(rf"(?<!\w){re.escape(strings[key][1:-1].lower())}(?![^\W_])", lowered)
        )

    if "named_struct" in lowered:
        spreads = bool(_SPREADS_STRUCT.search(sql))
        for ordinal, start, end in _items(sql, _STRUCT_LIST):
            found = re.fullmatch(_STRING, sql[start:end].strip())
            if ordinal % 2 == 0 and found and is_column(found[1], spreads):
                names.add(found[1])
    for _, start, end in _items(sql, _PIVOT_LIST) if "pivot" in lowered else ():
        if _PIVOT_VALUE.fullmatch(sql, start, end):
            spreads = bool(_STAR.search(sql)) and not _LISTS_COLUMNS.search(sql)
            names.update(key for key in re.findall(_STRING, sql[start:end]) if is_column(key, spreads))
            shown[start:end] = re.sub(r"\d", lambda digit: digit[0].translate(_HIDE), sql[start:end])

    def stand_in(found: re.Match[str]) -> str:
        string = strings.get(found[1])
        if string is None:
            return placeholder
        visible = redact_credentials(string, dialect) if found[1] in names else None
        return visible or "'?" + "\n" * string.count("\n") + "'"

    def stored_number(number: str) -> str:
        if holds_credential(text, dialect):
            return "?"
        return STORED_ONE if number == PLACEHOLDER else number

    redacted = redact_literals("".join(shown), dialect, stored_number)
    filled = redacted and re.sub(rf"{_STRING}|\?", stand_in, redacted)
    return filled and _TO_SHOW.sub(lambda hidden: hidden[0].translate(_SHOW), filled)


def _is_listed(value: str, listed: str) -> bool:
    name = value.lower()
    return ("." in name or "/" in name) and any(
        f".{each.strip()}".endswith(f".{name}") for each in listed.lower().split(",")
    )


def _items(sql: str, opening: re.Pattern[str]) -> Iterator[tuple[int, int, int]]:
    """Yield (index, start, end) for each item of each comma-separated list that follows `opening`."""
    for clause in opening.finditer(sql):
        ordinal, start, depth = 0, clause.end(), 0
        for mark in _LIST_MARK.finditer(sql, start):
            if depth or mark[0] == "(":
                depth += (mark[0] == "(") - (mark[0] == ")")
                continue
            yield ordinal, start, mark.start()
            if mark[0] != ",":
                break
            ordinal, start = ordinal + 1, mark.end()
