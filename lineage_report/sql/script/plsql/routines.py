"""Reads the headers of procedures, functions and packages, and the bodies that are written in quotes."""

import re
from bisect import bisect_left

from sqlglot import exp
from sqlglot.tokenizer_core import Token

from lineage_report.sql.script.plsql.declarations import read_type, row_type
from lineage_report.sql.script.plsql.lexing import tokenize_code
from lineage_report.sql.script.plsql.reader import END_OF_BATCH, MAX_DEPTH, Frame, Reader, Symbol
from lineage_report.sql.script.plsql.values import RESULT, add_return, as_result, read_condition, return_value
from lineage_report.sql.script.scan import (
    IF_NOT_EXISTS,
    Tokens,
    bracketed,
    find,
    is_query,
    skip,
    split,
    statement_end,
    word_at,
)
from lineage_report.sql.script.targets import is_name, read_table
from lineage_report.sql.script.tokens import STRINGS, word
from lineage_report.sql.steps import BeginRoutine, Declare, Return, Sql

OTHER_LANGUAGE = "The routine's body is not written in SQL"

_MODES = frozenset({"IN", "OUT", "INOUT", "VARIADIC"})
_BODY_STARTS = frozenset(
    {"AS", "IS", "BEGIN", "RETURN", "SELECT", "INSERT", "UPDATE", "DELETE", "REPLACE", "CALL", "WITH", "SET"}
    | {"IF", "CASE", "WHILE", "LOOP", "REPEAT", "TRUNCATE", "CREATE", "DROP", "ALTER", "DO"}
)
_OPENING_QUOTE = re.compile(r"""\$\w*\$|\w*(?:'''(?!')|\"\"\"|['"])""")


def read_routine(reader: Reader, tokens: Tokens, start: int, keyword: int) -> int:
    """Reads a procedure or function, and returns the index at which to go on reading.

    A body in quotes is read here. For any other body, only the header is read, and the index is the start of
    the body.
    """
    kind = word(tokens[keyword]).lower()
    name, index = read_table(tokens, skip(tokens, keyword + 1, IF_NOT_EXISTS))
    listed, index = bracketed(tokens, index)
    body = _find_body(reader, tokens, index)
    opener = word_at(tokens, body)
    if name is None or opener == "WRAPPED" or len(reader.routines) >= MAX_DEPTH:
        end = statement_end(tokens, body)
        reader.gap(tokens[start:end], "The routine's body cannot be read")
        return end
    if body >= len(tokens) or opener == ";":
        if reader.family != "oracle":
            reader.gap(tokens[start:body], OTHER_LANGUAGE)
        return body
    if reader.package and not name.db:
        name = exp.Table(this=name.this, db=reader.package.this, catalog=reader.package.args.get("db"))
    head = tokens[start:body]
    body += opener in ("AS", "IS")
    quoted = body < len(tokens) and tokens[body].token_type in STRINGS
    # In PostgreSQL, options such as LANGUAGE may follow the quoted body.
    end = statement_end(tokens, body) if quoted else body
    language = _language(tokens[index:end])
    if (
        quoted
        and (reader.family, kind) == ("snowflake", "procedure")
        and language in ("JAVASCRIPT", "PYTHON")
    ):
        from lineage_report.sql.script.plsql.other_languages import read_body

        _begin(reader, name, kind, split(listed), head)
        read_body(reader, language, tokens[body], head)
        reader.end_statement()
        return end
    if language not in ("", "SQL", "PLPGSQL") or word_at(tokens, body) in ("LANGUAGE", "EXTERNAL"):
        reader.gap(head, OTHER_LANGUAGE)
        return statement_end(tokens, body)
    returned = find(tokens, ("RETURNS", "AS"), index) + 1
    returns = word_at(tokens, returned)
    kind = "trigger" if returns == "TRIGGER" else kind
    _begin(reader, name, kind, split(listed), head)
    if reader.family == "postgres" and word_at(tokens, returned - 1) == "RETURNS":
        reader.routines[-1].row_type = row_type(tokens, skip(tokens, returned, ("SETOF",)))
    if returns == "TABLE":
        columns = split(bracketed(tokens, find(tokens, ("TABLE",), index) + 1)[0])
        result = reader.names[RESULT] = Symbol(fields=tuple(column[0].text.lower() for column in columns))
        reader.declare(result.fields if language == "PLPGSQL" else (), head)
    outputs = reader.routines[-1].out_parameters if kind == "function" and reader.family == "postgres" else ()
    if outputs:
        reader.names[RESULT] = Symbol(fields=outputs)
    if reader.family == "oracle":
        reader.open(Frame("block", declaring=True))
    elif quoted:
        _read_function_body(reader, body_tokens(reader, tokens[body]), kind, language)
        if outputs and language == "PLPGSQL":
            add_return(reader, exp.Select(expressions=[exp.column(output) for output in outputs]), head)
        reader.end_statement()
    elif kind == "function" and opener == "AS":
        end = find(tokens, ("OPTIONS",), body)
        _read_function_body(reader, tokens[body:end], kind, language)
        reader.end_statement()
        return statement_end(tokens, end)
    return end


def _find_body(reader: Reader, tokens: Tokens, index: int) -> int:
    if reader.family == "oracle":
        body = find(tokens, ("AS", "IS", "WRAPPED"), index)
        return _find_body(reader, tokens, body + 2) if word_at(tokens, body + 1) == "RESULT" else body
    words = _BODY_STARTS if reader.family == "mysql" else ("AS", "BEGIN", "RETURN")
    body = find(tokens, words, index)
    while word_at(tokens, body - 1) in ("EXECUTE", "CHARACTER", "RETURNS") and word_at(tokens, body) in words:
        body = find(tokens, words, body + 1)
    return body


def _language(tokens: Tokens) -> str:
    index = find(tokens, ("LANGUAGE",)) + 1
    if word_at(tokens, index - 2) in ("RETURNS", "SETOF"):
        index = find(tokens, ("LANGUAGE",), index) + 1
    # `SQL SECURITY` is one token.
    return tokens[index].text.upper().partition(" ")[0] if index < len(tokens) else ""


def _begin(reader: Reader, name: exp.Table, kind: str, parameters: list[Tokens], head: Tokens) -> None:
    names, outputs = [], []
    for number, parameter in enumerate(parameters, 1):
        rest = parameter[skip(parameter, 0, _MODES) : find(parameter, ("DEFAULT", "=", ":="))]
        # In PostgreSQL a parameter may have only a type, and no name.
        named = len(rest) > 1 and is_name(rest[1]) and word(rest[1]) not in ("WITH", "WITHOUT")
        names.append(rest[0].text.lower() if named else f"${number}")
        if any(word(token) in ("OUT", "INOUT") for token in parameter[:3]):
            outputs.append(names[-1])
    routine = BeginRoutine(*reader.location(head), name, kind, tuple(names), tuple(outputs))
    reader.open(Frame("body", routine=routine))
    _declare_package_variables(reader, head, tuple(names))
    if reader.family == "snowflake" and kind == "procedure":
        routine.parameters = tuple(f"@{name}" for name in names)
        routine.out_parameters = tuple(f"@{name}" for name in outputs)
    for number, (known, parameter) in enumerate(zip(names, parameters, strict=True), 1):
        if reader.family == "postgres":
            reader.aliases[f"${number}"] = known
        reader.names[known].needs_colon = f"@{known}" == routine.parameters[number - 1]
        reader.names[known].is_record = read_type(reader, parameter[skip(parameter, 1, _MODES) :]).is_record


def _declare_package_variables(reader: Reader, head: Tokens, parameters: tuple[str, ...] = ()) -> None:
    if package := reader.package:
        visible = tuple(name for name in reader.package_names[package.name.lower()] if name not in parameters)
        reader.steps.append(Declare(*reader.location(head), visible, package=package, hidden=parameters))


def _read_function_body(reader: Reader, body: Tokens, kind: str, language: str) -> None:
    is_block = language == "PLPGSQL" or word_at(body, 0) in ("BEGIN", "DECLARE")
    if kind == "function" and not is_block and (reader.family != "postgres" and not is_query(body)):
        return_value(reader, body, body)
        return
    first = len(reader.steps)
    reader.read(body)
    last = reader.steps[-1]
    # A function in plain SQL gives back the rows of its last statement.
    gives_rows = kind == "function" and not is_block and len(reader.steps) > first
    if gives_rows and isinstance(last, Sql) and isinstance(last.tree, exp.Query):
        reader.steps[-1] = Return(last.start, last.end, last.line, as_result(reader, last.tree))


def read_package(reader: Reader, tokens: Tokens, start: int, keyword: int) -> int:
    """Reads the header of a package, a package body or a type body, and returns the index after it."""
    name, index = read_table(tokens, skip(tokens, keyword + 1, ("BODY", *IF_NOT_EXISTS)))
    body = find(tokens, ("AS", "IS", "WRAPPED"), index)
    if name is None or word_at(tokens, body) not in ("AS", "IS"):
        reader.gap(tokens[start:body], "The package's body cannot be read")
        return END_OF_BATCH if word_at(tokens, body) == "WRAPPED" else body
    routine = BeginRoutine(*reader.location(tokens[start:body]), name, "package")
    is_body = word_at(tokens, keyword + 1) == "BODY"
    reader.open(Frame("block", declaring=True, routine=routine, package=name, is_specification=not is_body))
    if is_body:
        _declare_package_variables(reader, tokens[start:body])
    return body + 1


def read_do(reader: Reader, tokens: Tokens) -> None:
    """Reads PostgreSQL's `DO $$ ... $$`, which runs a block, or MySQL's `DO expression`."""
    if reader.family == "mysql" and not word_at(tokens, 1).startswith("$"):
        read_condition(reader, tokens[1:])
        return
    if reader.family != "postgres":
        reader.gap(tokens, "This dialect has no DO block")
        return
    bodies = [
        token
        for index, token in enumerate(tokens)
        if token.token_type in STRINGS and word_at(tokens, index - 1) != "LANGUAGE"
    ]
    if not bodies:
        reader.gap(tokens, "The block's body cannot be read")
    elif _language(tokens) not in ("", "PLPGSQL"):
        reader.gap(tokens, OTHER_LANGUAGE)
    else:
        reader.read(body_tokens(reader, bodies[0]))


def body_tokens(reader: Reader, quoted: Token) -> Tokens:
    """Tokenizes the code in a string, such as a function's body.

    Each token's offsets refer to the whole script, not to the string.
    """
    text, dialect = reader.source.text, reader.source.dialect
    opening = _OPENING_QUOTE.match(text, quoted.start)
    start = quoted.start + 1 if not opening or opening[0].endswith("'''") else opening.end()
    if text.startswith(quoted.text, start):
        return tokenize_code(quoted.text, dialect, start)
    # An escape such as `''` is two characters in the script but one in the body, which shifts the later
    # offsets.
    escape = re.compile(r"''|\\." if "\\" in text[start : quoted.end] and "\\" not in quoted.text else "''")
    escapes = [
        found.start() - start - count for count, found in enumerate(escape.finditer(text, start, quoted.end))
    ]
    tokens = tokenize_code(quoted.text, dialect)
    for token in tokens:
        token.start += start + bisect_left(escapes, token.start)
        token.end += start + bisect_left(escapes, token.end + 1)
    return tokens
