"""Takes out of any T-SQL statement what sqlglot cannot parse and lineage does not need."""

from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.script.tokens import STRINGS
from lineage_report.sql.script.tsql.run import Run

_TABLE_HINTS = frozenset(
    """FASTFIRSTROW FORCESCAN FORCESEEK HOLDLOCK IGNORE_CONSTRAINTS IGNORE_TRIGGERS INDEX KEEPDEFAULTS
    KEEPIDENTITY NOEXPAND NOLOCK NOWAIT PAGLOCK READCOMMITTED READCOMMITTEDLOCK READPAST READUNCOMMITTED
    REPEATABLEREAD ROWLOCK SERIALIZABLE SNAPSHOT TABLOCK TABLOCKX UPDLOCK XLOCK""".split()  # noqa: SIM905
)
_BARE_HINTS = _TABLE_HINTS - {"SNAPSHOT"}
_ENDS_FOR = frozenset({")", "OPTION", "UNION"})
_WATCHED = _BARE_HINTS | {"!", "<", ">", "::", "=", "COLLATE", "CURRENT", "FOR", "OPTION", "TOP", "WITH"}
_NOTHING = Run([], [])


def simplify(run: Run) -> Run:
    words = run.words
    result = Run([], [])
    copied = 0
    for index in [index for index, word in enumerate(words) if word in _WATCHED]:
        if index >= copied and (edit := _edit(run, index)):
            start, end, replacement = edit
            result.extend(run[copied:start])
            result.extend(replacement)
            copied = end
    if not copied:
        return run
    result.extend(run[copied:])
    return result


def _edit(run: Run, index: int) -> tuple[int, int, Run] | None:
    """The span to replace around this word, and what goes in its place."""
    before, word, after = run.at(index - 1), run.words[index], run.at(index + 1)
    match word:
        case "=":
            if index and run.tokens[index - 1].token_type in STRINGS and _starts_projection(run, index - 1):
                label = run.tokens[index - 1]
                name = Token(TokenType.IDENTIFIER, label.text, label.line, label.col, label.start, label.end)
                return index - 1, index, Run([name], [""])
        case "WITH" if after == "(" and run.at(index + 2) in _TABLE_HINTS and before != ")":
            return index, run.after_group(index + 1), _NOTHING
        case "WITH" if after == "XMLNAMESPACES":
            end = run.after_group(index + 2)
            return (index + 1, end + 1, _NOTHING) if run.at(end) == "," else (index, end, _NOTHING)
        case "WITH" if after == "CHECK" and run.at(index + 2) == "OPTION":
            return index, index + 3, _NOTHING
        case "OPTION" if after == "(":
            return index, run.after_group(index + 1), _NOTHING
        case "TOP" if before in ("INSERT", "UPDATE", "DELETE", "MERGE"):
            end = run.after_group(index + 1) if after == "(" else index + 2
            return index, end + (run.at(end) == "PERCENT"), _NOTHING
        case "CURRENT" if before == "WHERE" and after == "OF":
            return index - 1, index + 3 + (run.at(index + 2) == "GLOBAL"), _NOTHING
        case "FOR" if after in ("UPDATE", "READ", "BROWSE"):
            return index, run.find(_ENDS_FOR, index), _NOTHING
        case "COLLATE":
            return index, index + 2, _NOTHING
        case "::" if before in ("FROM", "JOIN"):
            return index, index + 1, _NOTHING
        case "!" | "<" | ">" if after in ("=", "<", ">") and (word != after):
            return index, index + 2, _comparison(word + after)
        case _ if word in _BARE_HINTS and before == "(" and after in (")", ",", "=", "("):
            return index - 1, run.after_group(index - 1), _NOTHING
        case "HOLDLOCK" | "NOLOCK" if before not in ("(", ",", "."):
            return index, index + 1, _NOTHING
    return None


def _starts_projection(run: Run, index: int) -> bool:
    return run.at(index - 1) in ("SELECT", "DISTINCT", ",") or run.at(index - 2) == "TOP"


def _comparison(signs: str) -> Run:
    """T-SQL allows a space inside an operator, and has !< and !>."""
    kind = {">=": TokenType.GTE, "!<": TokenType.GTE, "<=": TokenType.LTE, "!>": TokenType.LTE}
    return Run([Token(kind.get(signs, TokenType.NEQ), signs)], [signs])
