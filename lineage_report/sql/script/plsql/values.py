"""Reads the expressions and queries whose values are assigned, returned or passed to another routine."""

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from lineage_report.sql.script.plsql.constants import constant_text
from lineage_report.sql.script.plsql.reader import Reader, Symbol
from lineage_report.sql.script.plsql.rewrite import plain_variables, with_colons
from lineage_report.sql.script.scan import (
    Tokens,
    bracketed,
    has_query,
    is_query,
    new_token,
    read_variable,
    split,
    word_at,
)
from lineage_report.sql.script.source import UnreadableError
from lineage_report.sql.script.targets import read_table
from lineage_report.sql.steps import Assign, Call, Return, Sql

# The columns of a function's RETURNS TABLE are stored as the fields of a variable with this name.
RESULT = "<result>"


def parse_query(reader: Reader, tokens: Tokens, statement: Tokens) -> exp.Query | None:
    """Parses the tokens as a query, or returns None if they are not one.

    Tokens that cannot be parsed add a gap. Another kind of statement, such as an INSERT, is added as a step.
    """
    try:
        tree = reader.source.parse(plain_variables(reader, tokens))
    except UnreadableError as error:
        reader.gap(statement, str(error))
        return None
    if isinstance(tree, exp.Query):
        return tree
    reader.steps.append(Sql(*reader.location(statement), tree))
    return None


def parse_value(reader: Reader, tokens: Tokens, statement: Tokens) -> exp.Query | None:
    """Parses an expression such as `a + 1` as the query `SELECT a + 1`."""
    if not tokens:
        return None
    if word_at(tokens, 0) in ("SELECT", "WITH"):
        return parse_query(reader, tokens, statement)
    selected = [new_token(TokenType.SELECT, "SELECT", tokens[0]), *with_colons(reader, tokens)]
    if has_query(tokens):
        return parse_query(reader, selected, statement)
    try:
        tree = reader.source.parse(plain_variables(reader, selected))
        if isinstance(tree, exp.Query):
            return tree
    except UnreadableError:
        pass
    # The expression cannot be parsed. But it reads no table, so its value can only come from the variables
    # that it names.
    named = [
        read_variable(tokens[index : index + 3], 0)[0]
        for index, token in enumerate(tokens)
        if word_at(tokens, index).lower() in reader.names and word_at(tokens, index - 1) != "."
        if token.token_type is not TokenType.NUMBER
    ]
    columns = [exp.column(name.rpartition(".")[2], name.rpartition(".")[0] or None) for name in named]
    return exp.Select(expressions=[exp.Anonymous(this="EXPRESSION", expressions=columns)])


def read_condition(reader: Reader, tokens: Tokens) -> None:
    """Adds a step for a condition that holds a query, because that reads tables.

    Other conditions are skipped.
    """
    if has_query(tokens) and (query := parse_value(reader, tokens, tokens)):
        reader.steps.append(Sql(*reader.location(tokens), query))


def assign(
    reader: Reader,
    names: tuple[str, ...],
    query: exp.Query | None,
    statement: Tokens,
    *,
    certain: bool = False,
) -> None:
    """Adds a step that assigns the query's columns to the variables. With no query, they become NULL."""
    if not names:
        return
    for name in names:
        reader.constants.pop(name, None)
    known = reader.names.get(names[0], Symbol()) if len(names) == 1 else Symbol()
    is_record = known.is_record and query is not None
    if query is None:
        query = exp.Select(expressions=[exp.Null() for _ in names])
    else:
        query = _renamed(query, known.fields)
    conditional = reader.frame.conditional and not certain
    spelled = tuple(map(reader.name_in_steps, names))
    reader.steps.append(
        Assign(*reader.location(statement), spelled, query, is_record, conditional, known.row_type)
    )


def _renamed(query: exp.Query, names: tuple[str, ...]) -> exp.Query:
    if not names:
        return query
    alias = exp.TableAlias(
        this=exp.to_identifier("record"), columns=[exp.to_identifier(name) for name in names]
    )
    return exp.Select(expressions=[exp.Star()], from_=exp.From(this=exp.Subquery(this=query, alias=alias)))


def as_result(reader: Reader, query: exp.Query) -> exp.Query:
    return _renamed(query, reader.names.get(RESULT, Symbol()).fields)


def assign_value(
    reader: Reader, name: str, value: Tokens, statement: Tokens, *, element: bool = False
) -> None:
    """Adds a step for `name := value`.

    `element` is true for `name(i) := value`, which adds to a collection and does not replace what it holds.
    """
    text = constant_text(reader, value)
    query = parse_value(reader, value, statement)
    if query is None:
        assign(reader, (name,), None, statement)
        return
    other, after = read_variable(value, 0)
    is_record = after == len(value) and (
        other in ("new", "old") or reader.names.get(other, Symbol()).is_record
    )
    if is_record:
        query = every_field(other)
    conditional = element or reader.frame.conditional
    reader.steps.append(
        Assign(*reader.location(statement), (reader.name_in_steps(name),), query, is_record, conditional)
    )
    set_constant(reader, name, None if element else text)


def set_constant(reader: Reader, name: str, text: str | None) -> None:
    if text is None:
        reader.constants.pop(name, None)
    else:
        reader.constants[name] = text
        reader.frame.constants.append(name)


def every_field(record: str) -> exp.Select:
    return exp.Select(expressions=[exp.Column(this=exp.Star(), table=exp.to_identifier(record))])


def add_return(reader: Reader, query: exp.Query | None, statement: Tokens) -> None:
    if query is not None:
        reader.steps.append(
            (Return if reader.routines else Sql)(*reader.location(statement), as_result(reader, query))
        )


def return_value(reader: Reader, value: Tokens, statement: Tokens) -> None:
    name, after = read_variable(value, 0)
    alone = after == len(value) and not has_query(value)
    known = reader.names.get(name, Symbol()) if alone else Symbol()
    if alone and name in ("new", "old", "null", "true", "false", "self"):
        return
    if not value and word_at(statement, 1) == "NEXT" and RESULT in reader.names:
        columns = [exp.column(column) for column in reader.names[RESULT].fields]
        add_return(reader, exp.Select(expressions=columns), statement)
    elif known.query is not None or known.is_record:
        add_return(reader, known.query or every_field(name), statement)
    elif is_query(value) and bracketed(value, 0)[1] == len(value):
        add_return(reader, parse_query(reader, bracketed(value, 0)[0], statement), statement)
    else:
        add_return(reader, parse_value(reader, value, statement), statement)


def read_arguments(reader: Reader, tokens: Tokens, statement: Tokens) -> list[tuple[str | None, exp.Expr]]:
    arguments: list[tuple[str | None, exp.Expr]] = []
    for argument in split(tokens):
        named = word_at(argument, 1) in ("=>", ":=")
        query = parse_value(reader, argument[2:] if named else argument, statement)
        value = query.expressions[0] if query is not None and query.expressions else exp.Null()
        arguments.append((argument[0].text.lower() if named else None, value))
    return arguments


def read_call(reader: Reader, tokens: Tokens, statement: Tokens) -> bool:
    """Reads a call such as `load_orders(day)`, and returns whether the tokens were one.

    It adds a Call step. For a built-in package or a method of a variable, it only reads the subqueries in the
    arguments.
    """
    routine, after = read_table(tokens, 0)
    inside, after = bracketed(tokens, after)
    if routine is None or (after < len(tokens) and word_at(tokens, after) != "INTO"):
        return False
    owner = routine.parts[0].name.lower() if routine.db else ""
    if routine.db.lower().startswith(("dbms_", "utl_")) or owner in reader.names:
        read_condition(reader, inside)
        return True
    arguments = tuple(read_arguments(reader, inside, statement))
    for _, value in arguments:
        # The variable may be passed as an OUT parameter, so its value is no longer known.
        if isinstance(value, exp.Column):
            reader.constants.pop(value.name.lower(), None)
    reader.steps.append(Call(*reader.location(statement), routine, arguments))
    return True
