"""Removes the T-SQL syntax that sqlglot cannot parse and lineage does not need, such as table hints."""

from collections.abc import Callable

from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.script.tokens import STRINGS
from lineage_report.sql.script.tsql.fragment import Edit, Fragment
from lineage_report.sql.script.tsql.rowsets import ROWSETS, edit_rowset
from lineage_report.sql.words import words

_TABLE_HINTS = words(
    """FASTFIRSTROW FORCESCAN FORCESEEK HOLDLOCK IGNORE_CONSTRAINTS IGNORE_TRIGGERS INDEX KEEPDEFAULTS
    KEEPIDENTITY NOEXPAND NOLOCK NOWAIT PAGLOCK READCOMMITTED READCOMMITTEDLOCK READPAST READUNCOMMITTED
    REPEATABLEREAD ROWLOCK SERIALIZABLE SNAPSHOT TABLOCK TABLOCKX UPDLOCK XLOCK"""
)
_BARE_HINTS = _TABLE_HINTS - {"SNAPSHOT"}
_ENDS_FOR = frozenset({")", "OPTION", "UNION"})
_BEFORE_TABLE = frozenset(
    {".", "APPLY", "EXEC", "EXECUTE", "FROM", "INSERT", "INTO", "JOIN", "TABLE", "USING"}
)
_BEFORE_COLUMN = frozenset({",", "(", ".", "=", "AND", "AS", "BY", "SELECT", "SET", "WHERE"})
_NOTHING = Fragment([], [])


def simplify(fragment: Fragment) -> Fragment:
    result = Fragment([], [])
    copied = 0
    words = fragment.words
    for index in [index for index, word in enumerate(words) if word in _EDITORS]:
        # Most matches are single dots in names, which need no edit.
        if words[index] == "." and words[index - 1] != ".":
            continue
        if index >= copied and (edit := _EDITORS[words[index]](fragment, index)):
            start, end, replacement = edit
            result.extend(fragment[copied:start])
            result.extend(replacement)
            copied = end
    if not copied:
        return fragment
    result.extend(fragment[copied:])
    return result


def _clause(fragment: Fragment, index: int) -> Edit | None:
    before, after = fragment.at(index - 1), fragment.at(index + 1)
    match fragment.words[index]:
        case "WITH" if after == "(" and fragment.at(index + 2) in _TABLE_HINTS and before != ")":
            return index, fragment.after_group(index + 1), _NOTHING
        case "WITH" if after == "XMLNAMESPACES":
            end = fragment.after_group(index + 2)
            return (index + 1, end + 1, _NOTHING) if fragment.at(end) == "," else (index, end, _NOTHING)
        case "WITH" if after == "CHECK" and fragment.at(index + 2) == "OPTION":
            return index, index + 3, _NOTHING
        case "WITH" if after in ("APPROXIMATE", "APPROX") and before == ")":
            return index, index + 2, _NOTHING
        case "OPTION" if after == "(":
            return index, fragment.after_group(index + 1), _NOTHING
        case "TOP" if before in ("INSERT", "UPDATE", "DELETE", "MERGE"):
            end = fragment.after_group(index + 1) if after == "(" else index + 2
            return index, end + (fragment.at(end) == "PERCENT"), _NOTHING
        case "CURRENT" if before == "WHERE" and after == "OF":
            return index - 1, index + 3 + (fragment.at(index + 2) == "GLOBAL"), _NOTHING
        case "FOR" if after in ("UPDATE", "READ", "BROWSE") and fragment.at(0) in (
            "DECLARE",
            "SET",
            "SELECT",
        ):
            return index, fragment.find(_ENDS_FOR, index), _NOTHING
        case "COMPUTE" if fragment.at(index + 2) == "(":
            return index, len(fragment), _NOTHING
        case "COLLATE":
            return index, index + 2, _NOTHING
        case "INTO" if fragment.at(end := fragment.table(index + 1)[1]) == "ON":
            return end, end + 2, _NOTHING
        case "DEFAULT" if before == "INSERT" and after == "VALUES":
            return index, index + 2, Fragment.of("VALUES ( NULL )")
        case "DEFAULT" if (
            before in ("(", ",", "=") and after != "VALUES" and fragment.at(0) not in ("CREATE", "ALTER")
        ):
            return index, index + 1, Fragment.of("NULL")
        case "FETCH" if (
            before in ("ROW", "ROWS") and (end := fragment.find(("ROW", "ROWS", ")"), index)) > index + 3
        ):
            return index + 2, end, Fragment.of("(") + fragment[index + 2 : end] + Fragment.of(")")
    return None


def _bare_hint(fragment: Fragment, index: int) -> Edit | None:
    """Removes a table hint that is written without WITH, as in `FROM t (NOLOCK)` or `FROM t NOLOCK`."""
    before = fragment.at(index - 1)
    if before == "(" and fragment.at(index + 1) in (")", ",", "=", "("):
        return index - 1, fragment.after_group(index - 1), _NOTHING
    if fragment.words[index] in ("HOLDLOCK", "NOLOCK") and before not in ("(", ",", "."):
        return index, index + 1, _NOTHING
    return None


def _symbol(fragment: Fragment, index: int) -> Edit | None:
    before, sign, after = fragment.at(index - 1), fragment.words[index], fragment.at(index + 1)
    match sign:
        case "=" if index and fragment.tokens[index - 1].token_type in STRINGS:
            if fragment.at(index - 2) in ("SELECT", "DISTINCT", ",") or fragment.at(index - 3) == "TOP":
                return index - 1, index, Fragment.quoted(fragment.tokens[index - 1])
        case "=" if after == "*":
            return index + 1, index + 2, _NOTHING
        case "=" if before == "*" and fragment.at(_name_start(fragment, index - 2) - 1) in (
            "WHERE",
            "AND",
            "OR",
            "(",
        ):
            return index - 1, index, _NOTHING
        case "::" if before in ("FROM", "JOIN"):
            return index, index + 1, _NOTHING
        case "::" if before in ("GEOGRAPHY", "GEOMETRY", "HIERARCHYID"):
            # Rewrite `geography::Point(…)` as `[geography].Point(…)`, or sqlglot reads the type as a column.
            return index - 1, index + 1, Fragment.quoted(fragment.tokens[index - 1]) + Fragment.of(".")
        case "." if after == ".":
            # `server...t` is a linked source that has neither databases nor schemas.
            return index, index + 2, _NOTHING
        case "!" | "<" | ">" if after in ("=", "<", ">") and sign != after:
            kind = {">=": TokenType.GTE, "!<": TokenType.GTE, "<=": TokenType.LTE, "!>": TokenType.LTE}
            return (
                index,
                index + 2,
                Fragment([Token(kind.get(sign + after, TokenType.NEQ), sign)], [sign + after]),
            )
        case "." if fragment.at(index - 2) != ".":
            # sqlglot reads `db..t`, but not `server.db..t`, `db..t.column` or `db..function(…)`.
            follows = fragment.at(index + 2)
            if "." in (follows, fragment.at(index - 3)) or (
                follows == "(" and fragment.at(index - 3) not in _BEFORE_TABLE
            ):
                return index, index, Fragment([Token(TokenType.VAR, "dbo")], ["DBO"])
    return None


def _name_start(fragment: Fragment, index: int) -> int:
    while fragment.at(index - 1) == ".":
        index -= 2
    return index


def _expression(fragment: Fragment, index: int) -> Edit | None:
    before, after = fragment.at(index - 1), fragment.at(index + 1)
    match fragment.words[index]:
        case "PARSE" | "TRY_PARSE" if after == "(" and before not in (".", "::"):
            return index, index + 1, Fragment([Token(TokenType.VAR, "TRY_CAST")], ["TRY_CAST"])
        case "USING" if fragment.at(index + 2) == ")" and fragment.tokens[index + 1].token_type in STRINGS:
            return index, index + 2, _NOTHING
        case "USING" if before in _BEFORE_COLUMN:
            return index, index + 1, Fragment.quoted(fragment.tokens[index])
        case "NATIONAL" | "VARYING":
            return index, index + 1, _NOTHING
        case "VECTOR" | "XML" | "IDENTITY" if after == "(" and before not in _BEFORE_TABLE:
            # Their arguments are types and schemas, which would be read as columns.
            is_function = fragment.words[index] == "IDENTITY"
            return index + 1, fragment.after_group(index + 1), Fragment.of("( )") if is_function else _NOTHING
        case "ABSENT" | "NULL" if after == "ON" and fragment.at(index + 2) == "NULL":
            return index, index + 3, _NOTHING
    return None


def _unreserved(fragment: Fragment, index: int) -> Edit | None:
    """Quotes a word such as WINDOW where it is used as a name, as sqlglot would read it as a keyword."""
    before, after = fragment.at(index - 1), fragment.at(index + 1)
    match fragment.words[index]:
        case "WINDOW":
            is_name = fragment.at(index + 2) != "AS" or fragment.at(index + 3) != "("
        case "APPLY":
            is_name = before not in ("CROSS", "OUTER")
        case "CUBE" | "ROLLUP":
            is_name = before != "WITH" and after != "("
        case "OFFSET":
            is_name = before in _BEFORE_COLUMN
        case _:
            # `date 'Day'` is a column and its alias.
            is_name = index + 1 < len(fragment) and fragment.tokens[index + 1].token_type in STRINGS
            is_name = is_name and before in (",", "SELECT", "DISTINCT")
    return (index, index + 1, Fragment.quoted(fragment.tokens[index])) if is_name else None


def _rowset(fragment: Fragment, index: int) -> Edit | None:
    return edit_rowset(fragment, index) if fragment.at(index + 1) == "(" else None


_EDITORS: dict[str, Callable[[Fragment, int], Edit | None]] = {
    **dict.fromkeys(_BARE_HINTS, _bare_hint),
    **dict.fromkeys(ROWSETS, _rowset),
    **dict.fromkeys(("!", "<", ">", "::", "=", "."), _symbol),
    **dict.fromkeys(
        ("COLLATE", "COMPUTE", "CURRENT", "DEFAULT", "FETCH", "FOR", "INTO", "OPTION", "TOP", "WITH"), _clause
    ),
    **dict.fromkeys(
        ("ABSENT", "IDENTITY", "NATIONAL", "NULL", "PARSE", "TRY_PARSE", "USING", "VARYING", "VECTOR", "XML"),
        _expression,
    ),
    **dict.fromkeys(
        ("APPLY", "CUBE", "DATE", "OFFSET", "ROLLUP", "TEXT", "TIME", "TIMESTAMP", "WINDOW"), _unreserved
    ),
}
