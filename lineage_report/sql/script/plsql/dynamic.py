"""Reads dynamic SQL in EXECUTE and PREPARE. SQL whose text is not a constant is reported as a gap."""

from sqlglot import exp

from lineage_report.sql.script.plsql.constants import constant_text
from lineage_report.sql.script.plsql.lexing import tokenize_code
from lineage_report.sql.script.plsql.reader import Reader
from lineage_report.sql.script.plsql.rewrite import with_colons
from lineage_report.sql.script.plsql.values import assign, parse_query, read_call, read_condition
from lineage_report.sql.script.scan import (
    Tokens,
    bracketed,
    find,
    new_token,
    read_variables,
    skip,
    split,
    word_at,
)
from lineage_report.sql.script.tokens import word
from lineage_report.sql.steps import Sql

_INTO = ("INTO", "BULK COLLECT INTO", "BULK")
_CLAUSES = frozenset({*_INTO, "USING", "RETURNING", "RETURN"})


def read_execute(reader: Reader, tokens: Tokens) -> None:
    if word_at(tokens, 1) != "IMMEDIATE":
        if reader.family == "oracle" and read_call(reader, tokens[1:], tokens):
            return
        # This EXECUTE runs a prepared statement or a task, which was already read where it was defined.
        if reader.family != "postgres" or reader.frame.kind == "quote":
            return
    query = read_dynamic_sql(reader, tokens[skip(tokens, 1, ("IMMEDIATE",)) :], tokens)
    into = find(tokens, _INTO)
    names = read_variables(tokens, skip(tokens, into, (*_INTO, "COLLECT", "STRICT")))[0]
    assign(reader, names, query, tokens)
    if query is not None and not names:
        reader.steps.append(Sql(*reader.location(tokens), query))


def read_prepare(reader: Reader, tokens: Tokens) -> None:
    start = find(tokens, ("FROM", "AS"))
    if word_at(tokens, start) == "AS":
        reader.read(tokens[start + 1 :])
    elif start < len(tokens) and (query := read_dynamic_sql(reader, tokens[start + 1 :], tokens)):
        reader.steps.append(Sql(*reader.location(tokens), query))


def read_rows(reader: Reader, tokens: Tokens, statement: Tokens) -> exp.Query | None:
    """Returns the query of a cursor, a FOR loop or a RETURN QUERY.

    The query may be written directly, or as dynamic SQL after EXECUTE.
    """
    if word_at(tokens, 0) == "(" and bracketed(tokens, 0)[1] == len(tokens):
        tokens = tokens[1:-1]
    if word_at(tokens, 0) in ("SELECT", "WITH", "VALUES", "TABLE", "(", "INSERT", "UPDATE", "DELETE"):
        return parse_query(reader, tokens, statement)
    if word_at(tokens, 0) == "SHOW":
        return None
    return read_dynamic_sql(reader, tokens[skip(tokens, 0, ("EXECUTE", "IMMEDIATE")) :], statement)


def read_dynamic_sql(reader: Reader, tokens: Tokens, statement: Tokens) -> exp.Query | None:
    """Reads the dynamic SQL that an expression holds, and adds its steps.

    If that SQL ends with a query, the query is returned and not added, because the caller decides where its
    rows go.
    """
    expression = tokens[: find(tokens, _CLAUSES)]
    text = constant_text(reader, expression)
    if text is None:
        reader.gap(statement, "Dynamic SQL: the statement's text is only known when it runs")
        read_condition(reader, expression)
        return None
    reader.dynamic_budget -= len(text)
    if reader.dynamic_budget < 0:
        reader.gap(statement, "Dynamic SQL: there is more of it than the limit for a script of this length")
        return None
    using = find(tokens, ("USING",)) + 1
    bound = tokens[using : find(tokens, _CLAUSES, using)]
    if reader.family == "snowflake":
        bound = with_colons(reader, bracketed(bound, 0)[0])
    first = len(reader.steps)
    code = _bind(tokenize_code(text, reader.source.dialect), split(bound), reader.family)
    reader.read_dynamic(text, code, reader.location(statement))
    last = reader.steps[-1] if len(reader.steps) > first else None
    if isinstance(last, Sql) and isinstance(last.tree, exp.Query) and not last.tree.args.get("into"):
        reader.steps.pop()
        return last.tree
    return None


def _bind(tokens: Tokens, arguments: list[Tokens], family: str) -> Tokens:
    """Replaces the placeholders `$1`, `:a`, `@a` and `?` with the values of the USING clause."""
    values = [argument[skip(argument, 0, ("IN", "OUT")) :] for argument in arguments]
    by_name = {f"${number}": value for number, value in enumerate(values, 1)}
    for value in values:
        if word_at(value, len(value) - 2) == "AS":
            by_name[f"@{word(value[-1])}"] = by_name[f":{word(value[-1])}"] = value[:-2]
    in_order = iter(values)
    # In a PL/SQL block, a repeated placeholder means the same value. In a plain statement, each one takes the
    # next value.
    is_block = word_at(tokens, 0) in ("BEGIN", "DECLARE")
    bound: Tokens = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        name = word(token) + word_at(tokens, index + 1)
        found = next(in_order, None) if word(token) == "?" else by_name.get(name)
        if found is None and word(token) == ":" and family == "oracle":
            found = next(in_order, None)
            if found and is_block:
                by_name[name] = found
        index += 2 if found and word(token) != "?" else 1
        bound += [new_token(part.token_type, part.text, token) for part in found] if found else [token]
    return bound
