"""Reads blocks and control flow, such as BEGIN, IF and LOOP.

Each function reads the opening words of one construct, and returns the index after them. Open blocks are held
on a stack and not in recursive calls, so deep nesting cannot overflow Python's stack.
"""

from collections.abc import Callable

from lineage_report.sql.script.plsql.ddl import WITHOUT_DATA, read_composite_type, read_table_or_view
from lineage_report.sql.script.plsql.declarations import read_declaration, read_loop
from lineage_report.sql.script.plsql.reader import END_OF_BATCH, Frame, Reader
from lineage_report.sql.script.plsql.routines import OTHER_LANGUAGE, read_package, read_routine
from lineage_report.sql.script.plsql.statements import read_checks, read_statement
from lineage_report.sql.script.plsql.triggers import read_rule, read_scheduled, read_trigger
from lineage_report.sql.script.plsql.values import read_condition
from lineage_report.sql.script.scan import Tokens, find, skip, statement_end, word_at
from lineage_report.sql.script.tokens import statement_set_opening, word

_TRANSACTION = frozenset({";", "WORK", "TRANSACTION", "TRAN", "ISOLATION", "READ", "DEFERRABLE", "NAME"})
_METHOD_WORDS = frozenset({"MEMBER", "STATIC", "CONSTRUCTOR", "OVERRIDING", "FINAL", "MAP", "ORDER", "NOT"})
_ROUTINES = ("PROCEDURE", "FUNCTION")
_CONTROL_ENDS = frozenset({"IF", "LOOP", "CASE", "WHILE", "REPEAT", "FOR"})
_WRITES = frozenset({"INSERT", "UPDATE", "DELETE", "MERGE", "EXECUTE"})
_CREATORS: dict[str, Callable[[Reader, Tokens, int, int], int]] = {
    "PROCEDURE": read_routine,
    "FUNCTION": read_routine,
    "PACKAGE": read_package,
    "TRIGGER": read_trigger,
    "RULE": read_rule,
    "EVENT": read_scheduled,
    "TASK": read_scheduled,
}
_CREATED = {
    *_CREATORS,
    *WITHOUT_DATA,
    "TABLE",
    "VIEW",
    "JAVA",
    "SCHEMA",
    "DATABASE",
    "STAGE",
    "STREAM",
    "PIPE",
}


def advance(reader: Reader, tokens: Tokens, index: int) -> int:
    """Reads the statement or construct that starts at `index`, and returns the index after it."""
    first, second = word(tokens[index]), word_at(tokens, index + 1)
    if first == ";":
        return index + 1
    if second == "STATEMENT" and (length := statement_set_opening(tokens, index)):
        return index + length
    if first == "<" and second == "<":
        return index + 5
    if first == "#" and reader.family == "postgres":
        return index + 3
    if second == ":" and word_at(tokens, index + 2) in ("BEGIN", "LOOP", "WHILE", "REPEAT", "FOR"):
        return index + 2
    if reader.frame.declaring and first not in ("BEGIN", "END", "DECLARE"):
        return _declaration(reader, tokens, index)
    if second not in (":=", "=", ".") and (construct := _CONSTRUCTS.get(first)):
        return construct(reader, tokens, index)
    return _statement(reader, tokens, index)


def _statement(reader: Reader, tokens: Tokens, index: int) -> int:
    end = statement_end(tokens, index)
    read_statement(reader, tokens[index:end])
    reader.end_statement()
    return end + 1


def _declaration(reader: Reader, tokens: Tokens, index: int) -> int:
    if reader.family == "oracle":
        keyword = skip(tokens, index, _METHOD_WORDS)
        if word_at(tokens, keyword) in _ROUTINES:
            return read_routine(reader, tokens, index, keyword)
        # This starts a section of a compound trigger, such as `BEFORE EACH ROW IS`.
        if word_at(tokens, index + 1) in ("EACH", "STATEMENT", "OF"):
            reader.open(Frame("block", declaring=True))
            return find(tokens, ("IS",), index) + 1
    end = statement_end(tokens, index)
    if word(tokens[index]) in ("CREATE", "INSERT", "UPDATE", "DELETE", "MERGE", "SELECT"):
        # A statement follows the declarations with no BEGIN, so this was not a block.
        reader.close()
        return index
    read_declaration(reader, tokens[index:end])
    return end + 1


def _create(reader: Reader, tokens: Tokens, index: int) -> int:
    keyword = find(tokens, _CREATED, index)
    while word_at(tokens, keyword - 1) in ("=", "@") and word_at(tokens, keyword) in _CREATED:
        keyword = find(tokens, _CREATED, keyword + 1)
    kind, following = word_at(tokens, keyword), word_at(tokens, keyword + 1)
    if (kind, following) in (("TABLE", "FUNCTION"), ("AGGREGATE", "FUNCTION")):
        return read_routine(reader, tokens, index, keyword + 1)
    if (kind, following) == ("TYPE", "BODY"):
        return read_package(reader, tokens, index, keyword)
    if kind in _CREATORS:
        return _CREATORS[kind](reader, tokens, index, keyword)
    if kind == "JAVA":
        reader.gap(tokens[index : keyword + 1], OTHER_LANGUAGE)
        return END_OF_BATCH
    end = statement_end(tokens, index)
    if kind in ("TABLE", "VIEW"):
        read_table_or_view(reader, tokens[index:end], keyword - index)
    elif kind == "TYPE" and reader.family == "postgres":
        read_composite_type(reader, tokens[index:end], keyword - index)
    elif kind == "POLICY":
        read_checks(reader, tokens[index:end])
    elif kind not in WITHOUT_DATA:
        return _statement(reader, tokens, index)
    reader.end_statement()
    return end + 1


def _bare_routine(reader: Reader, tokens: Tokens, index: int) -> int:
    """Reads a routine that starts without CREATE, which is how Oracle's catalog stores it."""
    if reader.family != "oracle":
        return _statement(reader, tokens, index)
    return _CREATORS[word(tokens[index])](reader, tokens, index, index)


def _declare(reader: Reader, tokens: Tokens, index: int) -> int:
    if word_at(tokens, index + 2) == "HANDLER":
        reader.open(Frame("body", conditional=True))
        index += 3
        while word_at(tokens, index) in ("FOR", ","):
            index = skip(tokens, index + 1, ("NOT", "SQLSTATE", "VALUE")) + 1
        return index
    has_sections = reader.family in ("oracle", "snowflake") or (
        reader.family == "postgres" and len(reader.frames) > 2
    )
    if not has_sections:
        return _statement(reader, tokens, index)
    if not reader.frame.declaring:
        reader.open(Frame("block", declaring=True))
    return index + 1


def _begin(reader: Reader, tokens: Tokens, index: int) -> int:
    if reader.frame.declaring:
        reader.frame.declaring = False
    elif index + 1 == len(tokens) or (
        word_at(tokens, index + 1) in _TRANSACTION and word_at(tokens, index + 2) not in (":=", "=")
    ):
        return statement_end(tokens, index)
    else:
        reader.open(Frame("block"))
    return skip(tokens, index + 1, ("NOT", "ATOMIC"))


def _end(reader: Reader, tokens: Tokens, index: int) -> int:
    is_control = word_at(tokens, index + 1) in _CONTROL_ENDS
    while not is_control and reader.frame.kind in ("branch", "loop"):
        reader.close()
    if reader.frame.kind in (("branch", "loop") if is_control else ("block",)):
        reader.close()
        reader.end_statement()
    # Go on at the semicolon, or at the next statement if no semicolon or slash follows END.
    return find(tokens, {"CREATE", "SELECT", *_WRITES}, index + 2 if is_control else index + 1)


def _condition(reader: Reader, tokens: Tokens, index: int, *ends: str) -> int:
    end = find(tokens, ends, index + 1)
    if word_at(tokens, end) in ends:
        read_condition(reader, tokens[index + 1 : end])
    else:
        reader.gap(tokens[index:end], "The statement cannot be parsed: its condition has no end")
    return end


def _if(reader: Reader, tokens: Tokens, index: int) -> int:
    reader.open(Frame("branch"))
    return _condition(reader, tokens, index, "THEN") + 1


def _case(reader: Reader, tokens: Tokens, index: int) -> int:
    reader.open(Frame("branch"))
    return _condition(reader, tokens, index, "WHEN")


def _other_branch(reader: Reader, tokens: Tokens, index: int) -> int:
    reader.end_branch()
    reader.frame.conditional = True
    if word(tokens[index]) in ("ELSE", "EXCEPTION"):
        return index + 1
    return _condition(reader, tokens, index, "THEN") + 1


def _loop(reader: Reader, _tokens: Tokens, index: int) -> int:
    reader.open(Frame("loop"))
    return index + 1


def _while(reader: Reader, tokens: Tokens, index: int) -> int:
    return _loop(reader, tokens, _condition(reader, tokens, index, "LOOP", "DO"))


def _for(reader: Reader, tokens: Tokens, index: int) -> int:
    end = find(tokens, ("LOOP", "DO"), index)
    reader.open(Frame("loop"))
    read_loop(reader, tokens[index:end])
    return end + 1


def _forall(reader: Reader, tokens: Tokens, index: int) -> int:
    end = find(tokens, _WRITES, index)
    reader.declare((word_at(tokens, index + 1).lower(),), tokens[index:end])
    return end


_CONSTRUCTS: dict[str, Callable[[Reader, Tokens, int], int]] = {
    "BEGIN": _begin,
    "CASE": _case,
    "CREATE": _create,
    "DECLARE": _declare,
    "END": _end,
    "FORALL": _forall,
    "IF": _if,
    "UNTIL": lambda reader, tokens, index: _condition(reader, tokens, index, "END"),
    "WHILE": _while,
    **dict.fromkeys(("FOR", "FOREACH"), _for),
    **dict.fromkeys(("LOOP", "REPEAT"), _loop),
    **dict.fromkeys(("ELSE", "ELSIF", "ELSEIF", "WHEN", "EXCEPTION"), _other_branch),
    **dict.fromkeys((*_ROUTINES, "PACKAGE", "TRIGGER"), _bare_routine),
}
