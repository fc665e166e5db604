"""Reads the simple statements of procedural code, which end at a semicolon and open no block."""

from collections.abc import Callable

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from lineage_report.sql.script.plsql.ddl import read_alter
from lineage_report.sql.script.plsql.declarations import (
    read_assignment,
    read_declaration,
    read_fetch,
    read_open,
)
from lineage_report.sql.script.plsql.dynamic import read_dynamic_sql, read_execute, read_prepare, read_rows
from lineage_report.sql.script.plsql.reader import Reader
from lineage_report.sql.script.plsql.rewrite import plain_variables, plain_write
from lineage_report.sql.script.plsql.routines import read_do
from lineage_report.sql.script.plsql.values import (
    add_return,
    assign,
    parse_query,
    parse_value,
    read_call,
    read_condition,
    return_value,
)
from lineage_report.sql.script.scan import (
    Tokens,
    bracketed,
    find,
    is_query,
    read_variable,
    read_variables,
    skip,
    split,
    word_at,
)
from lineage_report.sql.script.tokens import is_broken, word
from lineage_report.sql.steps import Sql

_WITHOUT_DATA = frozenset(
    {"NULL", "COMMIT", "ROLLBACK", "SAVEPOINT", "RELEASE", "START", "ABORT", "BEGIN TRANSACTION", "GRANT"}
    | {"REVOKE", "COMMENT", "ANALYZE", "ANALYSE", "VACUUM", "REINDEX", "CLUSTER", "CHECKPOINT", "DISCARD"}
    | {"LOCK", "LOCK TABLES", "UNLOCK TABLES", "UNLOCK", "LISTEN", "UNLISTEN", "NOTIFY", "RESET", "SHOW"}
    | {"DEALLOCATE", "CLOSE", "MOVE", "GET", "GOTO", "LEAVE", "ITERATE", "BREAK", "SIGNAL", "RESIGNAL"}
    | {"FLUSH", "PRAGMA", "PURGE", "AUDIT", "NOAUDIT", "REASSIGN", "SECURITY", "UNSET", "KILL"}
)
_WRITES = frozenset({"INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE"})
_KEYWORDS = _WRITES | {"SELECT", "WITH", "(", "VALUES", "TRUNCATE", "COPY", "UNLOAD", "RETURN", "SET"}
_INTO = frozenset({TokenType.INTO, TokenType.BULK_COLLECT_INTO})
_NOT_VARIABLES = frozenset({"TEMP", "TEMPORARY", "UNLOGGED", "TABLE", "OUTFILE", "DUMPFILE", "#"})


def read_statement(reader: Reader, tokens: Tokens) -> None:
    first = word(tokens[0])
    in_block = reader.frame.kind != "quote"
    if in_block and first not in _KEYWORDS:
        name, after = read_variable(tokens, 0)
        if name and word_at(tokens, after) in (":=", "="):
            element = any(word(token) in ("(", "[") for token in tokens[:after])
            read_assignment(reader, name, tokens[after + 1 :], tokens, element=element)
            return
    if first in _WITHOUT_DATA and word_at(tokens, 1) != "." and not any(map(is_broken, tokens)):
        return
    if handler := _HANDLERS.get(first):
        handler(reader, tokens)
    elif first in _KEYWORDS or not (
        in_block and reader.family == "oracle" and _read_bare_call(reader, tokens)
    ):
        _read_sql(reader, tokens)


def _read_sql(reader: Reader, statement: Tokens) -> None:
    first = word(statement[0])
    tokens = plain_write(reader, statement) if first in _WRITES else statement
    names: tuple[str, ...] = ()
    if reader.frame.kind != "quote" or reader.family in ("mysql", "oracle"):
        tokens, names = _take_into(tokens)
    step = reader.source.statement(plain_variables(reader, tokens), reader.location(statement))
    if isinstance(step, Sql) and isinstance(step.tree, exp.Query):
        if reader.family == "mysql" and not names:
            names = _take_assignments(step.tree)
        if names:
            assign(reader, names, step.tree, statement)
            return
    elif isinstance(step, Sql):
        step.returning_into = names
    for name in names:
        reader.constants.pop(name, None)
    reader.steps.append(step)


def _take_into(tokens: Tokens) -> tuple[Tokens, tuple[str, ...]]:
    """Removes the INTO clause from `SELECT a INTO x FROM t` or `... RETURNING a INTO x`.

    Returns the remaining tokens, and the names of the variables in that clause.
    """
    if word(tokens[0]) != "SELECT" and _INTO.isdisjoint([token.token_type for token in tokens[2:]]):
        return tokens, ()
    start = find(tokens, _WRITES - {"REPLACE"} | {"SELECT"}) if word(tokens[0]) == "WITH" else 0
    if word_at(tokens, start) in _WRITES:
        start = find(tokens, ("RETURNING", "RETURN"), start)
    elif word_at(tokens, start) not in ("SELECT", "(", "VALUES"):
        return tokens, ()
    into = find(tokens, ("INTO", "BULK COLLECT INTO"), start)
    if into >= len(tokens) or word_at(tokens, into + 1) in _NOT_VARIABLES:
        return tokens, ()
    names, after = read_variables(tokens, skip(tokens, into + 1, ("STRICT",)))
    if word(tokens[start]) == "RETURN":
        tokens[start].token_type = TokenType.RETURNING
    # In `SELECT INTO total (a + b)`, the parentheses hold the selected value, and not a subscript of `total`.
    if into == start + 1 and len(names) == 1 and word_at(tokens, after - 1) == ")":
        after = find(tokens, ("(",), into)
    return tokens[:into] + tokens[after:], names


def _take_assignments(query: exp.Query) -> tuple[str, ...]:
    """Rewrites MySQL's `SELECT @a := x` as `SELECT x`, and returns the names of the variables.

    It does nothing unless every selected column is assigned to a variable.
    """
    items = [item.unalias() for item in query.expressions]
    if not all(isinstance(item, exp.PropertyEQ) and isinstance(item.this, exp.Parameter) for item in items):
        return ()
    query.set("expressions", [item.expression for item in items] or None)
    return tuple(f"@{item.this.name.lower()}" for item in items)


def _read_bare_call(reader: Reader, tokens: Tokens) -> bool:
    name, after = read_variable(tokens, 0)
    if name.endswith("dbms_sql.parse"):
        arguments = split(bracketed(tokens, find(tokens, ("(",)))[0])
        if query := read_dynamic_sql(reader, arguments[1] if len(arguments) > 1 else [], tokens):
            reader.steps.append(Sql(*reader.location(tokens), query))
        return True
    if read_call(reader, tokens, tokens):
        return True
    # This may call a method of an object, as in `items(i).print()` or `(self AS parent).print()`.
    if name and after == len(tokens):
        read_condition(reader, tokens)
        return True
    return False


def _read_call(reader: Reader, tokens: Tokens) -> None:
    if not read_call(reader, tokens[1:], tokens):
        _read_sql(reader, tokens)


def _read_perform(reader: Reader, tokens: Tokens) -> None:
    if word_at(tokens, len(tokens) - 1) == ")" and read_call(reader, tokens[1:], tokens):
        return
    if query := parse_value(reader, tokens[1:], tokens):
        reader.steps.append(Sql(*reader.location(tokens), query))


def _read_return(reader: Reader, tokens: Tokens) -> None:
    second = word_at(tokens, 1)
    if second == "QUERY" and len(tokens) > 2:
        add_return(reader, read_rows(reader, tokens[2:], tokens), tokens)
    elif second in ("TABLE", "ROW"):
        return_value(reader, bracketed(tokens, 2)[0], tokens)
    else:
        return_value(reader, tokens[skip(tokens, 1, ("NEXT",)) :], tokens)


def _read_set(reader: Reader, tokens: Tokens) -> None:
    if reader.family in ("postgres", "oracle"):
        if any(word(token) in ("SEARCH_PATH", "SCHEMA") for token in tokens[1:3]):
            step = reader.source.statement(tokens, reader.location(tokens))
            reader.steps += [step] if isinstance(step, Sql) else []
        return
    for part in split(tokens[skip(tokens, 1, ("VAR", "VARIABLE")) :]):
        equals = find(part, ("=", ":="))
        value = part[equals + 1 :]
        name, after = read_variable(part, 0)
        if word(part[0]) == "(":
            inside = bracketed(value, 0)[0]
            query = (parse_query if is_query(inside) else parse_value)(reader, inside, tokens)
            assign(reader, read_variables(part, 1)[0], query, tokens)
        elif name and after == equals and value and _is_variable(reader, name):
            read_assignment(reader, name, value, tokens)
        else:
            read_condition(reader, value)


def _is_variable(reader: Reader, name: str) -> bool:
    """Whether the name after SET is a variable, and not a setting of the server."""
    return name.startswith(("@", "new.")) or name in reader.names or reader.family == "snowflake"


def _read_drop(reader: Reader, tokens: Tokens) -> None:
    if find(tokens[:4], ("TABLE", "VIEW")) < len(tokens[:4]):
        end = find(tokens, ("CASCADE", "PURGE", "RESTRICT"), 3)
        step = reader.source.statement(tokens[:end], reader.location(tokens))
        if isinstance(step, Sql):
            step.tree.set("cascade", word_at(tokens, end) == "CASCADE")
            reader.steps.append(step)


def _read_load(reader: Reader, tokens: Tokens) -> None:
    """Reads LOAD DATA. sqlglot parses only Hive's form, so others become a Command, to be rewritten later."""
    step = reader.source.statement(tokens, reader.location(tokens))
    if not isinstance(step, Sql):
        rest = reader.source.text[tokens[0].end + 1 : tokens[-1].end + 1].strip()
        step = Sql(*reader.location(tokens), exp.Command(this="LOAD", expression=rest))
    reader.steps.append(step)


def read_checks(reader: Reader, tokens: Tokens) -> None:
    """Reads the subqueries in RAISE, ASSERT, EXIT WHEN or a row policy.

    The rest of such a statement does not affect lineage.
    """
    index = 0
    while (index := find(tokens, ("(",), index)) < len(tokens):
        inside, index = bracketed(tokens, index)
        read_condition(reader, inside)


_HANDLERS: dict[str, Callable[[Reader, Tokens], None]] = {
    "ALTER": read_alter,
    "ASSERT": read_checks,
    "CALL": _read_call,
    "CONTINUE": read_checks,
    "DECLARE": lambda reader, tokens: read_declaration(
        reader, tokens[skip(tokens, 1, ("OR", "REPLACE", "VARIABLE", "VAR")) :]
    ),
    "DO": read_do,
    "DROP": _read_drop,
    "EXEC": read_execute,
    "EXECUTE": read_execute,
    "EXIT": read_checks,
    "FETCH": read_fetch,
    "LET": lambda reader, tokens: read_declaration(reader, tokens[1:]),
    "LOAD": _read_load,
    "OPEN": read_open,
    "PERFORM": _read_perform,
    "PIPE": _read_return,
    "PREPARE": read_prepare,
    "RAISE": read_checks,
    "RETURN": _read_return,
    "SET": _read_set,
}
