"""Reads CREATE and ALTER for objects that hold no procedural code, such as tables, views and types."""

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from lineage_report.sql.script.plsql.reader import Reader
from lineage_report.sql.script.plsql.rewrite import plain_variables
from lineage_report.sql.script.scan import (
    IF_NOT_EXISTS,
    Tokens,
    bracketed,
    find,
    is_query,
    new_token,
    skip,
    split,
    word_at,
)
from lineage_report.sql.script.targets import is_name, read_table
from lineage_report.sql.script.tokens import word
from lineage_report.sql.steps import DefineType, Sql, Step

WITHOUT_DATA = frozenset(
    {"INDEX", "SEQUENCE", "TYPE", "DOMAIN", "EXTENSION", "ROLE", "USER", "GROUP", "AGGREGATE", "OPERATOR"}
    | {"CAST", "COLLATION", "LANGUAGE", "POLICY", "PUBLICATION", "SERVER", "STATISTICS", "TABLESPACE"}
    | {"DIRECTORY", "CONTEXT", "DIMENSION", "PROFILE", "SEARCH", "WAREHOUSE", "LIBRARY", "CLUSTER"}
)
_NOT_COLUMNS = frozenset(
    {"CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "CHECK", "EXCLUDE", "SUPPLEMENTAL", "PERIOD"}
)
_MYSQL_KEYS = frozenset({"KEY", "INDEX", "FULLTEXT", "SPATIAL"})
_VIEW_OPTIONS = frozenset({"READ", "CHECK", "CASCADED", "LOCAL", "NO", "DATA"})
_MOVES_DATA = frozenset({"RENAME", "SWAP", "EXCHANGE", "APPEND", "ATTACH", "SELECT"})


def read_alter(reader: Reader, tokens: Tokens) -> None:
    if reader.family == "mysql" and word_at(tokens, 1) in ("ALGORITHM", "DEFINER", "SQL", "SQL SECURITY"):
        tokens = [tokens[0], *tokens[find(tokens, ("VIEW",)) :]]
    if find(tokens[:4], ("TABLE", "VIEW", "SCHEMA", "SESSION", "STAGE")) == len(tokens[:4]):
        return
    location, listed = reader.location(tokens), _alter_listed_columns(reader, tokens)
    step = Sql(*location, listed) if listed else reader.source.statement(tokens, location)
    if isinstance(step, Sql) or any(word(token) in _MOVES_DATA for token in tokens):
        reader.steps.append(step)


def _alter_listed_columns(reader: Reader, tokens: Tokens) -> exp.Alter | None:
    """Reads Oracle's `ADD (a INT, b INT)`, `DROP (a, b)` and `SET UNUSED (a)`, ignoring column options."""
    table, after = read_table(tokens, 2)
    opening = after + 1 + (word_at(tokens, after + 1) == "UNUSED")
    action = word_at(tokens, opening - 1)
    inside, end = bracketed(tokens, opening)
    is_last_action = word_at(tokens, end) in ("", "CASCADE")
    if (
        word_at(tokens, 1) != "TABLE"
        or table is None
        or action not in ("ADD", "DROP", "UNUSED")
        or not inside
        or not is_last_action
    ):
        return None
    # An invisible column takes no part in `*` or in an INSERT by position.
    if any(word(token) == "INVISIBLE" for token in inside):
        return None
    names = [
        exp.Identifier(this=part[0].text, quoted=not word(part[0]))
        for part in split(inside)
        if _is_column(reader, part)
    ]
    actions = [
        exp.ColumnDef(this=name)
        if action == "ADD"
        else exp.Drop(tables=[exp.Column(this=name)], kind="COLUMN")
        for name in names
    ]
    return exp.Alter(this=table, kind="TABLE", actions=actions)


def _is_column(reader: Reader, definition: Tokens) -> bool:
    first = word(definition[0])
    is_key = first in _NOT_COLUMNS or (reader.family == "mysql" and first in _MYSQL_KEYS)
    return is_name(definition[0]) and not is_key


def read_composite_type(reader: Reader, tokens: Tokens, keyword: int) -> None:
    name, after = read_table(tokens, keyword + 1)
    fields = [read_table(part, 0)[0] for part in split(bracketed(tokens, after + 1)[0])]
    if name and fields and word_at(tokens, after) == "AS" and all(fields):
        reader.steps.append(DefineType(*reader.location(tokens), name, tuple(f.this for f in fields if f)))


def read_table_or_view(reader: Reader, tokens: Tokens, keyword: int) -> None:
    """Reads CREATE TABLE or CREATE VIEW.

    If sqlglot cannot parse the statement, this tries again with only the name, the column names and the
    query.
    """
    if word_at(tokens, keyword + 1) == "LOG" and word_at(tokens, keyword + 2) == "ON":
        return
    location = reader.location(tokens)
    tokens = plain_variables(reader, tokens)
    step = reader.source.statement(tokens, location)
    if not _is_parsed(step) and (reduced := _without_options(reader, tokens, keyword)):
        second_try = reader.source.statement(reduced, location)
        step = second_try if _is_parsed(second_try) else step
    reader.steps.append(step)


def _is_parsed(step: Step) -> bool:
    return isinstance(step, Sql) and not isinstance(step.tree, exp.Command)


def _without_options(reader: Reader, tokens: Tokens, keyword: int) -> Tokens:
    """Reduces CREATE TABLE or VIEW to its name, columns and query.

    Returns an empty list if the shorter statement would lose lineage.
    """
    start = skip(tokens, keyword + 1, IF_NOT_EXISTS)
    table, after = read_table(tokens, start)
    # Without the word RECURSIVE, a view would seem to read a table of its own name.
    if table is None or any(word(token) == "RECURSIVE" for token in tokens[:keyword]):
        return []
    # The FLOW clause of a streaming table must stay, because it fills the table.
    if word_at(tokens, find(tokens, ("FLOW",), after) + 1) in ("AUTO", "INSERT"):
        return []
    modifiers = {word(token) for token in tokens[:keyword]}
    # Oracle's global temporary tables outlive the session, and are shared between scripts.
    temporary = modifiers & {"TEMP", "TEMPORARY"} and not (
        reader.family == "oracle" and "GLOBAL" in modifiers
    )
    head = [tokens[0], *([new_token(TokenType.TEMPORARY, "TEMPORARY", tokens[0])] if temporary else [])]
    head += [tokens[keyword], *tokens[start:after]]
    if word_at(tokens, after) == "PARTITION" and word_at(tokens, after + 1) == "OF":
        return []
    if word_at(tokens, after) == "CLONE":
        return head + tokens[after : find(tokens, ("FOR", "OPTIONS"), after)]
    inside, end = bracketed(tokens, after)
    if end > len(tokens):
        return []
    query = find(tokens, ("SELECT", "AS"), end)
    while word_at(tokens, query) == "AS" and not is_query(tokens[query + 1 : query + 20]):
        query = find(tokens, ("SELECT", "AS"), query + 1)
    rows = tokens[skip(tokens, query, ("AS",)) :]
    # The TO clause of ClickHouse's materialized view must stay, because it names the table that the view
    # fills.
    if "MATERIALIZED" in modifiers and find(tokens, ("TO",), after) < query:
        return []
    option = find(rows, ("WITH",), 1)
    while option < len(rows) and word_at(rows, option + 1) not in _VIEW_OPTIONS:
        option = find(rows, ("WITH",), option + 1)
    columns: Tokens = []
    for part in split(inside):
        first = word(part[0])
        if first == "LIKE" or is_query(part):
            return []
        if _is_column(reader, part):
            name = new_token(TokenType.VAR, part[0].text, part[0]) if first else part[0]
            columns += [name] if rows else [name, new_token(TokenType.TEXT, "TEXT", name)]
            columns.append(new_token(TokenType.COMMA, ",", name))
    if columns:
        head += [tokens[after], *columns[:-1], tokens[end - 1]]
    if rows:
        return [*head, new_token(TokenType.ALIAS, "AS", rows[0]), *rows[:option]]
    # Oracle's `CREATE TABLE t OF type` has no column list and moves no data, so its name is enough.
    return head if columns or word_at(tokens, after) == "OF" else []
