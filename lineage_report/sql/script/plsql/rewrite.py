"""Procedural syntax inside ordinary statements, turned into what sqlglot can parse."""

from sqlglot.tokenizer_core import TokenType

from lineage_report.sql.script.plsql.reader import Reader
from lineage_report.sql.script.plsql.scan import (
    Tokens,
    bracketed,
    find,
    has_query,
    made,
    read_variable,
    skip,
    word_at,
)
from lineage_report.sql.script.targets import is_name
from lineage_report.sql.script.tokens import QUOTED, word

_CURSOR_ATTRIBUTES = frozenset({"FOUND", "NOTFOUND", "ISOPEN", "ROWCOUNT", "BULK_ROWCOUNT"})
_COLLECTION_METHODS = frozenset({"COUNT", "FIRST", "LAST", "NEXT", "PRIOR", "EXISTS"})
_MYSQL_MODIFIERS = frozenset({"LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK", "IGNORE"})
# What the server sets, and would otherwise be taken for a column.
_BUILT_IN = {
    "postgres": {"TG_OP", "TG_NAME", "TG_TABLE_NAME", "TG_TABLE_SCHEMA", "TG_RELID", "TG_WHEN", "TG_LEVEL"}
    | {"TG_ARGV", "TG_RELNAME", "SQLERRM", "SQLSTATE"},
    "oracle": {"SQLERRM", "SQLCODE", "INSERTING", "UPDATING", "DELETING"},
    "snowflake": {"SQLERRM", "SQLCODE", "SQLSTATE", "SQLROWCOUNT"},
}


def plain_variables(reader: Reader, tokens: Tokens) -> Tokens:
    """`:new.a`, `$1` and `rows(i).a` as plain names. An element stands for its whole collection."""
    built_in = _BUILT_IN.get(reader.family)
    if built_in is None or len(reader.frames) < 3:
        return tokens
    oracle = reader.family == "oracle"
    names, aliases = reader.names, reader.aliases
    plain: Tokens = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        text, before = word(token), word_at(tokens, index - 1)
        index += 1
        following = word_at(tokens, index)
        if before == "." or not text:
            pass
        elif text == "$" and f"${following}" in aliases:
            token = made(TokenType.VAR, aliases[f"${following}"], token)
            index += 1
        elif text == ":" and oracle and word_at(tokens, index + 1) == ".":
            token = made(TokenType.VAR, aliases.get(following.lower(), following.lower()), token)
            index += 1
        elif text == ":" and reader.family == "snowflake" and not _is_path(tokens, index - 1):
            if reader.spelled(following.lower()).startswith("@") and following.isidentifier():
                token = made(TokenType.PARAMETER, "$", token)
        elif text in built_in and text.lower() not in names:
            token = made(TokenType.NULL, "NULL", token)
            index = bracketed(tokens, index)[1]
        elif following == "%" and word_at(tokens, index + 1) in _CURSOR_ATTRIBUTES:
            token = made(TokenType.NULL, "NULL", token)
            index = bracketed(tokens, index + 2)[1]
        elif oracle and following in ("(", ".") and before != "INTO" and text.lower() in names:
            while word_at(tokens, index) == "(" and word_at(tokens, index + 1) != "+":
                index = bracketed(tokens, index)[1]
            if following == "." and word_at(tokens, index + 1) in _COLLECTION_METHODS:
                token = made(TokenType.NULL, "NULL", token)
                index = bracketed(tokens, index + 2)[1]
        plain.append(token)
    return plain


def _is_path(tokens: Tokens, colon: int) -> bool:
    """Whether a colon is that of `payload:name` or `{'key': name}`."""
    if not colon:
        return False
    before = tokens[colon - 1]
    ends_value = before.token_type in QUOTED or is_name(before) or before.text in (")", "]")
    return ends_value and before.end + 1 == tokens[colon].start


def with_colons(reader: Reader, tokens: Tokens) -> Tokens:
    """Outside a query, Snowflake lets an expression leave the colon off a variable."""
    if reader.family != "snowflake" or has_query(tokens):
        return tokens
    marked: Tokens = []
    for index, token in enumerate(tokens):
        known = reader.names.get(word(token).lower())
        if known and known.needs_colon and word_at(tokens, index - 1) not in (":", ".", "$"):
            marked.append(made(TokenType.PARAMETER, "$", token))
        marked.append(token)
    return marked


def plain_write(reader: Reader, tokens: Tokens) -> Tokens:
    """An INSERT, REPLACE, UPDATE, DELETE or MERGE without the clauses that say nothing of lineage."""
    verb = tokens[0]
    if word_at(tokens, len(tokens) - 3) == "CURRENT" and word_at(tokens, len(tokens) - 2) == "OF":
        tokens = tokens[:-4] or tokens
    if reader.family == "mysql":
        verb = made(TokenType.INSERT, "INSERT", verb) if word(verb) == "REPLACE" else verb
        return [verb, *tokens[skip(tokens, 1, _MYSQL_MODIFIERS) :]]
    if word(verb) == "REPLACE" and word_at(tokens, 1) == "TABLE":
        return [made(TokenType.CREATE, "CREATE", verb), *tokens[1:]]
    if reader.family != "oracle":
        return tokens
    for index, token in enumerate(tokens):
        if token.token_type is TokenType.VAR and (word(token), word_at(tokens, index + 1)) in (
            ("LOG", "ERRORS"),
            ("SAVE", "EXCEPTIONS"),
        ):
            tokens = tokens[:index]
            break
    row = find(tokens, ("SET",)) + 1 if word(verb) == "UPDATE" else 0
    if word_at(tokens, row) == "ROW" and word_at(tokens, row + 1) == "=":
        # `SET ROW = record` fills the columns by position, as `INSERT ... VALUES record` does.
        verb, into = made(TokenType.INSERT, "INSERT", verb), made(TokenType.INTO, "INTO", verb)
        source = tokens[row + 2 : find(tokens, ("WHERE",), row)]
        tokens = [verb, into, *tokens[1 : row - 1], made(TokenType.VALUES, "VALUES", verb), *source]
    values = find(tokens, ("VALUES",)) if word(verb) == "INSERT" else len(tokens)
    record, after = read_variable(tokens, values + 1)
    if not record:
        return tokens
    every_field = [
        made(TokenType.SELECT, "SELECT", tokens[values]),
        made(TokenType.VAR, record, tokens[values]),
        made(TokenType.DOT, ".", tokens[values]),
        made(TokenType.STAR, "*", tokens[values]),
    ]
    return tokens[:values] + every_field + tokens[after:]
