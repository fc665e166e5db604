"""Takes out of any T-SQL statement what sqlglot cannot parse and lineage does not need."""

from collections.abc import Callable

from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.script.tokens import STRINGS
from lineage_report.sql.script.tsql.rowsets import ROWSETS, edit_rowset
from lineage_report.sql.script.tsql.run import Edit, Run

_TABLE_HINTS = frozenset(
    """FASTFIRSTROW FORCESCAN FORCESEEK HOLDLOCK IGNORE_CONSTRAINTS IGNORE_TRIGGERS INDEX KEEPDEFAULTS
    KEEPIDENTITY NOEXPAND NOLOCK NOWAIT PAGLOCK READCOMMITTED READCOMMITTEDLOCK READPAST READUNCOMMITTED
    REPEATABLEREAD ROWLOCK SERIALIZABLE SNAPSHOT TABLOCK TABLOCKX UPDLOCK XLOCK""".split()  # noqa: SIM905
)
_BARE_HINTS = _TABLE_HINTS - {"SNAPSHOT"}
_ENDS_FOR = frozenset({")", "OPTION", "UNION"})
_BEFORE_TABLE = frozenset(
    {".", "APPLY", "EXEC", "EXECUTE", "FROM", "INSERT", "INTO", "JOIN", "TABLE", "USING"}
)
_BEFORE_COLUMN = frozenset({",", "(", ".", "=", "AND", "AS", "BY", "SELECT", "SET", "WHERE"})
_NOTHING = Run([], [])


def simplify(run: Run) -> Run:
    result = Run([], [])
    copied = 0
    words = run.words
    for index in [index for index, word in enumerate(words) if word in _EDITORS]:
        # Most of the words that are watched are ordinary dots.
        if words[index] == "." and words[index - 1] != ".":
            continue
        if index >= copied and (edit := _EDITORS[words[index]](run, index)):
            start, end, replacement = edit
            result.extend(run[copied:start])
            result.extend(replacement)
            copied = end
    if not copied:
        return run
    result.extend(run[copied:])
    return result


def _clause(run: Run, index: int) -> Edit | None:
    before, after = run.at(index - 1), run.at(index + 1)
    match run.words[index]:
        case "WITH" if after == "(" and run.at(index + 2) in _TABLE_HINTS and before != ")":
            return index, run.after_group(index + 1), _NOTHING
        case "WITH" if after == "XMLNAMESPACES":
            end = run.after_group(index + 2)
            return (index + 1, end + 1, _NOTHING) if run.at(end) == "," else (index, end, _NOTHING)
        case "WITH" if after == "CHECK" and run.at(index + 2) == "OPTION":
            return index, index + 3, _NOTHING
        case "WITH" if after in ("APPROXIMATE", "APPROX") and before == ")":
            return index, index + 2, _NOTHING
        case "OPTION" if after == "(":
            return index, run.after_group(index + 1), _NOTHING
        case "TOP" if before in ("INSERT", "UPDATE", "DELETE", "MERGE"):
            end = run.after_group(index + 1) if after == "(" else index + 2
            return index, end + (run.at(end) == "PERCENT"), _NOTHING
        case "CURRENT" if before == "WHERE" and after == "OF":
            return index - 1, index + 3 + (run.at(index + 2) == "GLOBAL"), _NOTHING
        case "FOR" if after in ("UPDATE", "READ", "BROWSE") and run.at(0) in ("DECLARE", "SET", "SELECT"):
            return index, run.find(_ENDS_FOR, index), _NOTHING
        case "COMPUTE" if run.at(index + 2) == "(":
            return index, len(run), _NOTHING
        case "COLLATE":
            return index, index + 2, _NOTHING
        case "INTO" if run.at(end := run.table(index + 1)[1]) == "ON":
            return end, end + 2, _NOTHING
        case "DEFAULT" if before == "INSERT" and after == "VALUES":
            return index, index + 2, Run.of("VALUES ( NULL )")
        case "DEFAULT" if (
            before in ("(", ",", "=") and after != "VALUES" and run.at(0) not in ("CREATE", "ALTER")
        ):
            return index, index + 1, Run.of("NULL")
        case "FETCH" if (
            before in ("ROW", "ROWS") and (end := run.find(("ROW", "ROWS", ")"), index)) > index + 3
        ):
            return index + 2, end, Run.of("(") + run[index + 2 : end] + Run.of(")")
    return None


def _bare_hint(run: Run, index: int) -> Edit | None:
    """Old code leaves out WITH, and sometimes the parentheses."""
    before = run.at(index - 1)
    if before == "(" and run.at(index + 1) in (")", ",", "=", "("):
        return index - 1, run.after_group(index - 1), _NOTHING
    if run.words[index] in ("HOLDLOCK", "NOLOCK") and before not in ("(", ",", "."):
        return index, index + 1, _NOTHING
    return None


def _sign(run: Run, index: int) -> Edit | None:
    before, sign, after = run.at(index - 1), run.words[index], run.at(index + 1)
    match sign:
        case "=" if index and run.tokens[index - 1].token_type in STRINGS:
            if run.at(index - 2) in ("SELECT", "DISTINCT", ",") or run.at(index - 3) == "TOP":
                return index - 1, index, Run.quoted(run.tokens[index - 1])
        case "=" if after == "*":
            return index + 1, index + 2, _NOTHING
        case "=" if before == "*" and run.at(_name_start(run, index - 2) - 1) in ("WHERE", "AND", "OR", "("):
            return index - 1, index, _NOTHING
        case "::" if before in ("FROM", "JOIN"):
            return index, index + 1, _NOTHING
        case "::" if before in ("GEOGRAPHY", "GEOMETRY", "HIERARCHYID"):
            # sqlglot takes the type for a column.
            return index - 1, index + 1, Run.quoted(run.tokens[index - 1]) + Run.of(".")
        case "." if after == ".":
            # `server...t` is a linked source that has neither databases nor schemas.
            return index, index + 2, _NOTHING
        case "!" | "<" | ">" if after in ("=", "<", ">") and sign != after:
            kind = {">=": TokenType.GTE, "!<": TokenType.GTE, "<=": TokenType.LTE, "!>": TokenType.LTE}
            return index, index + 2, Run([Token(kind.get(sign + after, TokenType.NEQ), sign)], [sign + after])
        case "." if run.at(index - 2) != ".":
            # sqlglot reads `db..t`, but not `server.db..t`, `db..t.column` or `db..function(…)`.
            follows = run.at(index + 2)
            if "." in (follows, run.at(index - 3)) or (
                follows == "(" and run.at(index - 3) not in _BEFORE_TABLE
            ):
                return index, index, Run([Token(TokenType.VAR, "dbo")], ["DBO"])
    return None


def _name_start(run: Run, index: int) -> int:
    while run.at(index - 1) == ".":
        index -= 2
    return index


def _expression(run: Run, index: int) -> Edit | None:
    before, after = run.at(index - 1), run.at(index + 1)
    match run.words[index]:
        case "PARSE" | "TRY_PARSE" if after == "(" and before not in (".", "::"):
            return index, index + 1, Run([Token(TokenType.VAR, "TRY_CAST")], ["TRY_CAST"])
        case "USING" if run.at(index + 2) == ")" and run.tokens[index + 1].token_type in STRINGS:
            return index, index + 2, _NOTHING
        case "USING" if before in _BEFORE_COLUMN:
            return index, index + 1, Run.quoted(run.tokens[index])
        case "NATIONAL" | "VARYING":
            return index, index + 1, _NOTHING
        case "VECTOR" | "XML" | "IDENTITY" if after == "(" and before not in _BEFORE_TABLE:
            # Their arguments are types and schemas, which would be read as columns.
            is_function = run.words[index] == "IDENTITY"
            return index + 1, run.after_group(index + 1), Run.of("( )") if is_function else _NOTHING
        case "ABSENT" | "NULL" if after == "ON" and run.at(index + 2) == "NULL":
            return index, index + 3, _NOTHING
    return None


def _unreserved(run: Run, index: int) -> Edit | None:
    """A word that sqlglot always takes for a keyword, where it is a name."""
    before, after = run.at(index - 1), run.at(index + 1)
    match run.words[index]:
        case "WINDOW":
            is_name = run.at(index + 2) != "AS" or run.at(index + 3) != "("
        case "APPLY":
            is_name = before not in ("CROSS", "OUTER")
        case "CUBE" | "ROLLUP":
            is_name = before != "WITH" and after != "("
        case "OFFSET":
            is_name = before in _BEFORE_COLUMN
        case _:
            # `date 'Day'` is a column and its alias.
            is_name = index + 1 < len(run) and run.tokens[index + 1].token_type in STRINGS
            is_name = is_name and before in (",", "SELECT", "DISTINCT")
    return (index, index + 1, Run.quoted(run.tokens[index])) if is_name else None


def _rowset(run: Run, index: int) -> Edit | None:
    return edit_rowset(run, index) if run.at(index + 1) == "(" else None


_EDITORS: dict[str, Callable[[Run, int], Edit | None]] = {
    **dict.fromkeys(_BARE_HINTS, _bare_hint),
    **dict.fromkeys(ROWSETS, _rowset),
    **dict.fromkeys(("!", "<", ">", "::", "=", "."), _sign),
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
