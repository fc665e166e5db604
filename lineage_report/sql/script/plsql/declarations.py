"""Reads the declarations of variables, types and cursors, and the statements that use a cursor."""

from sqlglot import Parser, exp

from lineage_report.sql.script.plsql.dynamic import read_rows
from lineage_report.sql.script.plsql.reader import Reader, Symbol
from lineage_report.sql.script.plsql.values import assign, assign_value, every_field, read_arguments
from lineage_report.sql.script.scan import (
    Tokens,
    bracketed,
    find,
    read_variables,
    skip,
    split,
    word_at,
)
from lineage_report.sql.script.targets import read_table
from lineage_report.sql.script.tokens import word
from lineage_report.sql.steps import Sql, tree_of

_CURSOR_OPTIONS = frozenset({"NO", "SCROLL", "BINARY", "INSENSITIVE", "ASENSITIVE"})


def read_declaration(reader: Reader, tokens: Tokens) -> None:
    """Reads one declaration, such as `total NUMBER := 0`. The tokens start after any DECLARE or LET."""
    first, second = word_at(tokens, 0), word_at(tokens, 1)
    if len(tokens) < 2 or first == "PRAGMA" or second in ("EXCEPTION", "CONDITION"):
        return
    name = tokens[0].text.lower()
    if first in ("TYPE", "SUBTYPE") and word_at(tokens, 2) == "IS":
        reader.names[tokens[1].text.lower()] = read_type(reader, tokens[3:])
    elif first == "CURSOR":
        _declare_cursor(reader, tokens[1].text.lower(), tokens, 2)
    elif word_at(tokens, keyword := skip(tokens, 1, _CURSOR_OPTIONS)) == "CURSOR":
        _declare_cursor(reader, name, tokens, keyword + 1)
    elif second == "ALIAS":
        other = "".join(token.text for token in tokens[3:]).lower()
        reader.declare((name,), tokens)
        assign_value(reader, name, tokens[3:], tokens)
        if other.startswith("$"):
            reader.aliases.setdefault(other, name)
    else:
        names, after = read_variables(tokens, 0) if second == "," else ((name,), 1)
        equals = find(tokens, (":=", "=", "DEFAULT"), after)
        reader.declare(names, tokens, read_type(reader, tokens[after:equals]))
        if second == "RESULTSET":
            reader.names[name].is_result_set = True
        for declared in names if equals + 1 < len(tokens) else ():
            read_assignment(reader, declared, tokens[equals + 1 :], tokens)
        if second == "CONSTANT" and reader.steps and (value := tree_of(reader.steps[-1])):
            reader.names[name].is_constant = not value.find(exp.Anonymous, exp.Table)


def read_type(reader: Reader, tokens: Tokens) -> Symbol:
    """Reads a variable's type.

    A collection, such as `TABLE OF t%ROWTYPE`, is treated as one of its elements.
    """
    if word_at(tokens, 0) in ("TABLE", "VARRAY"):
        tokens = tokens[find(tokens, ("OF",)) + 1 : find(tokens, ("INDEX",))]
    if word_at(tokens, 0) == "RECORD":
        return Symbol(True, tuple(field[0].text.lower() for field in split(bracketed(tokens, 1)[0])))
    if any(word(token) == "ROWTYPE" for token in tokens):
        is_of_cursor = tokens[0].text.lower() in reader.names
        return Symbol(True, row_type=None if is_of_cursor else read_table(tokens, 0)[0])
    known = reader.names.get(word_at(tokens, 0).lower()) if len(tokens) == 1 else None
    return known or Symbol(row_type=row_type(tokens, 0) if reader.family == "postgres" else None)


def row_type(tokens: Tokens, index: int) -> exp.Table | None:
    """Returns the PostgreSQL type at `index` if it may be a table or a composite type, and otherwise None."""
    table, after = read_table(tokens, index)
    is_built_in = table and (
        tokens[index].token_type in Parser.TYPE_TOKENS or word(tokens[index]) == "RECORD"
    )
    return None if is_built_in or word_at(tokens, after) in ("%", "[", "(") else table


def read_assignment(
    reader: Reader, name: str, value: Tokens, statement: Tokens, *, element: bool = False
) -> None:
    known = reader.names.get(name)
    if known and known.is_result_set:
        _set_query(reader, known, value, statement)
    else:
        assign_value(reader, name, value, statement, element=element)


def _declare_cursor(reader: Reader, name: str, tokens: Tokens, index: int) -> None:
    inside, index = bracketed(tokens, index)
    cursor = reader.names[name] = Symbol(parameters=tuple(part[0].text.lower() for part in split(inside)))
    reader.declare(cursor.parameters, tokens)
    if rows := tokens[find(tokens, ("FOR", "IS"), index) + 1 :]:
        _set_query(reader, cursor, rows, tokens)


def _set_query(reader: Reader, cursor: Symbol, rows: Tokens, statement: Tokens) -> None:
    other = reader.names.get(rows[0].text.lower()) if len(rows) == 1 else None
    if other and other.is_result_set:
        cursor.query = other.query
        return
    cursor.query = read_rows(reader, rows, statement)
    if cursor.query is not None:
        reader.steps.append(Sql(*reader.location(statement), cursor.query))


def open_cursor(reader: Reader, tokens: Tokens, statement: Tokens) -> exp.Query | None:
    """Assigns the arguments of `name(arguments)` to the cursor's parameters, and returns its query."""
    cursor = reader.names.get(tokens[0].text.lower())
    if cursor is None:
        return None
    arguments = read_arguments(reader, bracketed(tokens, 1)[0], statement)
    for parameter, (named, value) in zip(cursor.parameters, arguments, strict=False):
        assign(reader, (named or parameter,), exp.Select(expressions=[value]), statement, certain=True)
    return cursor.query


def read_open(reader: Reader, tokens: Tokens) -> None:
    start = skip(tokens, 1, (":",))
    if rows := tokens[find(tokens, ("FOR",)) + 1 :]:
        _set_query(reader, reader.names.setdefault(tokens[start].text.lower(), Symbol()), rows, tokens)
    elif start < len(tokens):
        open_cursor(reader, tokens[start:], tokens)


def read_fetch(reader: Reader, tokens: Tokens) -> None:
    into = find(tokens, ("INTO", "BULK COLLECT INTO"))
    names = read_variables(tokens, into + 1)[0]
    cursor = reader.names.get(tokens[into - 1].text.lower())
    if names and cursor is None:
        reader.gap(tokens, "The cursor's query is not in this script")
    assign(reader, names, cursor.query if cursor else None, tokens, certain=reader.frame.kind != "branch")


def read_loop(reader: Reader, tokens: Tokens) -> None:
    """Reads the head of a FOR loop, which is the tokens between FOR and its LOOP or DO."""
    keyword = find(tokens, ("IN", "AS"))
    names = read_variables(tokens[:keyword], 1)[0] if keyword < len(tokens) else ()
    rows = tokens[keyword + 1 :]
    is_range = any(
        word(token) == "." and word_at(rows, index - 1).endswith(".") for index, token in enumerate(rows)
    )
    if is_range or not rows or find(rows, ("TO",)) < len(rows) or word(rows[0]) in ("INDICES", "REVERSE"):
        reader.declare(names, tokens)
        return
    if reader.family != "postgres" or (names and names[0] not in reader.names):
        reader.declare(names, tokens, Symbol(is_record=True))
    if word(rows[0]) == "ARRAY":
        for name in names:
            assign_value(reader, name, rows[1:], tokens)
        return
    if word(rows[0]) == "VALUES" and word_at(rows, 1) == "OF":
        query: exp.Query | None = every_field(rows[-1].text)
    elif word(rows[0]).lower() in reader.names:
        query = open_cursor(reader, rows, tokens)
    elif word(rows[0]) in ("SELECT", "WITH", "VALUES", "(", "EXECUTE", "INSERT", "UPDATE", "DELETE"):
        query = read_rows(reader, rows, tokens)
    else:
        reader.gap(tokens, "The cursor's query is not in this script")
        query = None
    assign(reader, names, query, tokens, certain=True)
