"""Splits T-SQL into statements, with or without semicolons.

`DELETE FROM a SELECT x FROM b` is two statements, but `INSERT INTO a SELECT x FROM b` is one. The words that
start a statement are reserved, so a statement ends at the next such word that cannot be a part of it.

Control flow is not nested: `IF condition`, `ELSE`, `BEGIN` and `END` are each a statement of their own.
"""

from collections.abc import Iterator
from typing import NamedTuple

from sqlglot.tokenizer_core import Token

from lineage_report.sql.script.tsql.fragment import Fragment
from lineage_report.sql.words import words

DML = frozenset({"SELECT", "INSERT", "UPDATE", "DELETE", "MERGE"})
EXEC = frozenset({"EXEC", "EXECUTE"})
ROUTINES = frozenset({"PROC", "PROCEDURE", "FUNCTION", "TRIGGER"})
# Statements that move no data between tables.
WITHOUT_DATA = words(
    """BACKUP BREAK CHECKPOINT CLOSE COMMIT CONTINUE DBCC DEALLOCATE DENY GOTO GRANT KILL OPEN PRINT RAISERROR
    READTEXT RECONFIGURE RESTORE REVERT REVOKE ROLLBACK SAVE SETUSER SHUTDOWN THROW WAITFOR"""
) | {"UPDATE STATISTICS"}

# Words that start a new statement even inside parentheses. The parenthesis must then be an unclosed one.
_NEVER_NESTED = frozenset({"BEGIN", "CREATE", "DECLARE", "IF", "PRINT", "RETURN", "TRUNCATE", "WHILE"})
# These words are not reserved. Each starts a statement only when the paired word follows it.
_PAIRS = {"BULK": "INSERT", "COPY": "INTO", "DISABLE": "TRIGGER", "ENABLE": "TRIGGER", "RENAME": "OBJECT"}
_STARTERS = (
    DML
    | EXEC
    | WITHOUT_DATA
    | _NEVER_NESTED
    | _PAIRS.keys()
    | {"ALTER", "DROP", "ELSE", "END", "FETCH", "SET", "UPDATETEXT", "USE", "WITH", "WRITETEXT"}
)
_WATCHED = _STARTERS | {"(", ")", ";", ":", "CASE", "GO", "VALUES"}
_BEFORE_NAME = frozenset({".", ",", "(", "=", "AND", "AS", "BY", "FROM", "JOIN", "OR", "SELECT", "WHERE"})
_AFTER_NAME = frozenset({".", ",", ")", "=", "AS", "FROM", "INNER", "JOIN", "LEFT", "ON", "WHERE"})
_SET_OPERATORS = frozenset({"UNION", "EXCEPT", "INTERSECT"})
_DDL = ("CREATE", "ALTER")


class Statements(NamedTuple):
    """Some consecutive statements, without labels and semicolons. A routine's header is one statement."""

    fragments: list[Fragment]
    # All the tokens of their text.
    tokens: list[Token]
    # The first word of the statement after them. None at the end of the script.
    next_word: str | None


def split_statements(parts: Iterator[Fragment]) -> Iterator[Statements]:
    """Yields the statements in the parts of a script. A statement may span several parts."""
    script, start, enough = next(parts), 0, 0
    for part in parts:
        # The last two statements are held back, because their ends may depend on the tokens that follow.
        if len(script) >= enough:
            if len(spans := list(_spans(script, start))) > 2:
                end = spans[-2].start
                yield Statements(
                    [script[one] for one in spans[:-2]], script.tokens[start:end], script.words[end]
                )
                # One earlier token stays, because a word's meaning may depend on the word before it.
                script, start = script[end - 1 :], 1
            # Without this, a very long statement would be searched again for each of its parts.
            enough = 2 * len(script)
        script.extend(part)
    yield Statements([script[one] for one in _spans(script, start)], script.tokens[start:], None)


def _spans(script: Fragment, start: int) -> Iterator[slice]:
    while start < len(script):
        if script.words[start] == ";":
            start += 1
        elif script.at(start + 1) == ":":
            start += 2
        else:
            end = _fixed_end(script, start) or _end(script, start)
            yield slice(start, end)
            start = end


def object_kind_index(fragment: Fragment, start: int = 0) -> int:
    """Returns the index of the word, such as TABLE or VIEW, that follows CREATE, ALTER or CREATE OR ALTER."""
    return start + (3 if fragment.at(start + 1) == "OR" else 1)


def _fixed_end(script: Fragment, start: int) -> int | None:
    head, following = script.words[start], script.at(start + 1)
    if head == "GO":
        return start + 1 + following.isdigit()
    if head in ("BEGIN", "END") and following in ("TRY", "CATCH"):
        return start + 2
    if head == "BEGIN" and following == "ATOMIC":
        return script.after_group(start + 3) if script.at(start + 3) == "(" else start + 2
    if head == "BEGIN" and following in ("TRAN", "TRANSACTION", "DISTRIBUTED", "DIALOG", "CONVERSATION"):
        return None
    if head in ("BEGIN", "ELSE") or (head == "END" and following != "CONVERSATION"):
        return start + 1
    if head == "RETURN" and following == "SELECT" and _follows_header(script, start):
        return _end(script, start + 1)
    if head in _DDL and script.at(object_kind_index(script, start)) in ROUTINES:
        return _header_end(script, start)
    return None


def _follows_header(script: Fragment, index: int) -> bool:
    """Whether the RETURN at `index` directly follows a function's header.

    Only there does `RETURN SELECT ...` return the query. Elsewhere, the SELECT is the next statement.
    """
    return script.at(index - 1) in ("AS", "TABLE", "SCHEMABINDING", "ENCRYPTION")


def _header_end(script: Fragment, start: int) -> int:
    depth = 0
    for index in range(object_kind_index(script, start) + 1, len(script)):
        word, before = script.words[index], script.words[index - 1]
        depth += (word == "(") - (word == ")")
        if word in ("BEGIN", "RETURN", "CREATE") or (word == "GO" and _is_go(script, index)):
            return index
        # AS also stands before a parameter's type, and in EXECUTE AS.
        if word == "AS" and script.at(index + 1) in _STARTERS:
            return index + 1
        if word == "AS" and depth <= 0 and before not in EXEC and not before.startswith("@"):
            return index + 1
    return len(script)


def _is_go(script: Fragment, index: int) -> bool:
    before = script.at(index - 1)
    return (before not in _BEFORE_NAME or before == "AS") and script.at(index + 1) not in _AFTER_NAME


def _end(script: Fragment, start: int) -> int:
    words = script.words
    verb = words[start]
    # True while the statement still needs a part that starts like a new statement: the SELECT of an INSERT,
    # or the SET of an UPDATE.
    needs_more = verb in ("WITH", "INSERT", "UPDATE")
    depth = int(verb == "(")
    cases = 0
    first = start + 1
    if verb in ("GRANT", "DENY", "REVOKE"):
        while first < len(words) and words[first] not in ("TO", "FROM", ";", "GO"):
            first += 1
    for index in range(first, len(words)):
        word = words[index]
        if word not in _WATCHED:
            continue
        if word == "(":
            if needs_more and not depth and script.at(index + 1) in ("SELECT", "("):
                needs_more = verb == "UPDATE" or words[index - 1] in ("AS", "TOP")
            depth += 1
        elif word == ")":
            depth = max(depth - 1, 0)
        elif word == ";" or (word == "GO" and _is_go(script, index)):
            return index
        elif words[index - 1] in (".", "{%") or word == "GO":
            continue
        elif depth:
            if word in _NEVER_NESTED or (
                word == "INSERT" and script.at(index + 1) == "INTO" and words[index - 1] != "("
            ):
                return index
        elif word == "CASE":
            cases += 1
        elif cases and word in ("ELSE", "END"):
            cases -= word == "END"
        elif word == ":":
            if index - 1 > start:
                return index - 1
        elif word == "VALUES":
            needs_more = False
        elif needs_more and verb == "WITH" and word in DML:
            verb, needs_more = word, word in ("INSERT", "UPDATE")
        elif needs_more and (word == "SET" if verb == "UPDATE" else word == "SELECT" or word in EXEC):
            needs_more = False
        elif word == "WITH":
            if _starts_cte(script, index):
                if not needs_more and words[index - 1] not in ("AS", "FOR", "RETURN"):
                    return index
                verb, needs_more = word, True
        elif not _continues(script, index, verb):
            return index
    return len(words)


def _starts_cte(script: Fragment, index: int) -> bool:
    if script.at(index + 1) == "XMLNAMESPACES":
        return True
    after = index + 2
    if script.at(after) == "(" and script.at(index + 1) != "(":
        after += 2
        while script.at(after) == ",":
            after += 2
        after += 1
    return script.at(after) == "AS" and script.at(after + 1) == "("


def _continues(script: Fragment, index: int, verb: str) -> bool:
    """Whether the word at `index` continues the current statement, like the SELECT after UNION."""
    before, word, after = script.words[index - 1], script.words[index], script.at(index + 1)
    if word in _PAIRS:
        return after != _PAIRS[word] or before in _BEFORE_NAME
    match word:
        case "SELECT":
            return (
                before in _SET_OPERATORS
                or (before == "ALL" and script.at(index - 2) in _SET_OPERATORS)
                or before in ("AS", "FOR")
            )
        case "INSERT" | "UPDATE" | "DELETE":
            return (
                before in ("THEN", "FOR", "BULK")
                or (word == "UPDATE" and after == "(")
                or (verb in _DDL and before in ("AFTER", "BEFORE"))
                or (before == "ON" and after in ("CASCADE", "NO", "SET"))
            )
        case "SET":
            return before in ("UPDATE", "DELETE") and verb in ("MERGE", *_DDL)
        case "MERGE":
            return after == "JOIN" or (after == "RANGE" and verb == "ALTER")
        case "IF":
            exists = index + 1 + (after == "NOT")
            return script.at(exists) == "EXISTS" and script.at(exists + 1) != "("
        case "FETCH":
            return before in ("ROW", "ROWS") and script.at(index + 2) != "FROM" and after in ("NEXT", "FIRST")
        case "ALTER" | "DROP":
            return before == "OR" or after in ("COLUMN", "CONSTRAINT")
        case "THROW":
            return before in _BEFORE_NAME or after in _AFTER_NAME
        case _:
            return before == "WITH"
