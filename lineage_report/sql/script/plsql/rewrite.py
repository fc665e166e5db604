"""Rewrites the procedural syntax inside ordinary statements into SQL that sqlglot can parse."""

from sqlglot.tokenizer_core import TokenType

from lineage_report.sql.script.plsql.reader import Reader
from lineage_report.sql.script.scan import (
    Tokens,
    bracketed,
    find,
    has_query,
    new_token,
    read_variable,
    skip,
    word_at,
)
from lineage_report.sql.script.targets import is_name
from lineage_report.sql.script.tokens import QUOTED, word

_CURSOR_ATTRIBUTES = frozenset({"FOUND", "NOTFOUND", "ISOPEN", "ROWCOUNT", "BULK_ROWCOUNT"})
_COLLECTION_METHODS = frozenset({"COUNT", "FIRST", "LAST", "NEXT", "PRIOR", "EXISTS"})
_ERROR_CLAUSES = {"LOG": "ERRORS", "SAVE": "EXCEPTIONS"}
_MYSQL_MODIFIERS = frozenset({"LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK", "IGNORE"})
# The built-in variables that each server sets. They must not be mistaken for columns.
_BUILT_IN = {
    "postgres": {"TG_OP", "TG_NAME", "TG_TABLE_NAME", "TG_TABLE_SCHEMA", "TG_RELID", "TG_WHEN", "TG_LEVEL"}
    | {"TG_ARGV", "TG_RELNAME", "SQLERRM", "SQLSTATE"},
    "oracle": {"SQLERRM", "SQLCODE", "INSERTING", "UPDATING", "DELETING"},
    "snowflake": {"SQLERRM", "SQLCODE", "SQLSTATE", "SQLROWCOUNT"},
}


def plain_variables(reader: Reader, tokens: Tokens) -> Tokens:
    """Rewrites variables as plain names: `:new.a` becomes `new.a`, and `rows(i).a` becomes `rows.a`.

    `$1` becomes the name of the first parameter. An element of a collection is treated as the whole
    collection.
    """
    built_in = _BUILT_IN.get(reader.family)
    if built_in is None or len(reader.frames) < 3:
        return tokens
    oracle = reader.family == "oracle"
    names, aliases = reader.names, reader.aliases
    plain: Tokens = []
    # The empty word at the end also serves as the one before the first token.
    words = [*map(word, tokens), ""]
    index, count = 0, len(tokens)
    while index < count:
        token, text, before = tokens[index], words[index], words[index - 1]
        index += 1
        following = words[index]
        if before == "." or not text:
            pass
        elif text == "$" and f"${following}" in aliases:
            token = new_token(TokenType.VAR, aliases[f"${following}"], token)
            index += 1
        elif text == ":" and oracle and word_at(tokens, index + 1) == ".":
            token = new_token(TokenType.VAR, aliases.get(following.lower(), following.lower()), token)
            index += 1
        elif text == ":" and reader.family == "snowflake" and not _is_path(tokens, index - 1):
            if reader.name_in_steps(following.lower()).startswith("@") and following.isidentifier():
                token = new_token(TokenType.PARAMETER, "$", token)
        elif text in built_in and text.lower() not in names:
            token = new_token(TokenType.NULL, "NULL", token)
            index = bracketed(tokens, index)[1]
        elif following == "%" and word_at(tokens, index + 1) in _CURSOR_ATTRIBUTES:
            token = new_token(TokenType.NULL, "NULL", token)
            index = bracketed(tokens, index + 2)[1]
        elif oracle and following in ("(", ".") and before != "INTO" and text.lower() in names:
            while word_at(tokens, index) == "(" and word_at(tokens, index + 1) != "+":
                index = bracketed(tokens, index)[1]
            if following == "." and word_at(tokens, index + 1) in _COLLECTION_METHODS:
                token = new_token(TokenType.NULL, "NULL", token)
                index = bracketed(tokens, index + 2)[1]
        plain.append(token)
    return plain


def _is_path(tokens: Tokens, colon: int) -> bool:
    """Whether the colon belongs to JSON, as in `payload:name` or `{'key': name}`, and not to a variable."""
    if not colon:
        return False
    before = tokens[colon - 1]
    ends_value = before.token_type in QUOTED or is_name(before) or before.text in (")", "]")
    return ends_value and before.end + 1 == tokens[colon].start


def with_colons(reader: Reader, tokens: Tokens) -> Tokens:
    """Rewrites a bare Snowflake variable `total` as `$total`, so that it is not read as a column.

    Tokens that hold a query are left as they are, because inside a query a variable must be written `:total`.
    """
    if reader.family != "snowflake" or has_query(tokens):
        return tokens
    marked: Tokens = []
    for index, token in enumerate(tokens):
        known = reader.names.get(word(token).lower())
        if known and known.needs_colon and word_at(tokens, index - 1) not in (":", ".", "$"):
            marked.append(new_token(TokenType.PARAMETER, "$", token))
        marked.append(token)
    return marked


def plain_write(reader: Reader, tokens: Tokens) -> Tokens:
    """Removes the clauses that do not affect lineage, such as LOG ERRORS, from an INSERT or other write."""
    verb = tokens[0]
    if word_at(tokens, len(tokens) - 3) == "CURRENT" and word_at(tokens, len(tokens) - 2) == "OF":
        tokens = tokens[:-4] or tokens
    if reader.family == "mysql":
        verb = new_token(TokenType.INSERT, "INSERT", verb) if word(verb) == "REPLACE" else verb
        return [verb, *tokens[skip(tokens, 1, _MYSQL_MODIFIERS) :]]
    if word(verb) == "REPLACE" and word_at(tokens, 1) == "TABLE":
        return [new_token(TokenType.CREATE, "CREATE", verb), *tokens[1:]]
    if reader.family != "oracle":
        return tokens
    for index, token in enumerate(tokens):
        second = _ERROR_CLAUSES.get(token.text.upper())
        if second and token.token_type is TokenType.VAR and word_at(tokens, index + 1) == second:
            tokens = tokens[:index]
            break
    row = find(tokens, ("SET",)) + 1 if word(verb) == "UPDATE" else 0
    if word_at(tokens, row) == "ROW" and word_at(tokens, row + 1) == "=":
        # `SET ROW = record` fills the columns by position, as `INSERT ... VALUES record` does.
        verb, into = new_token(TokenType.INSERT, "INSERT", verb), new_token(TokenType.INTO, "INTO", verb)
        source = tokens[row + 2 : find(tokens, ("WHERE",), row)]
        tokens = [verb, into, *tokens[1 : row - 1], new_token(TokenType.VALUES, "VALUES", verb), *source]
    values = find(tokens, ("VALUES",)) if word(verb) == "INSERT" else len(tokens)
    record, after = read_variable(tokens, values + 1)
    if not record:
        return tokens
    every_field = [
        new_token(TokenType.SELECT, "SELECT", tokens[values]),
        new_token(TokenType.VAR, record, tokens[values]),
        new_token(TokenType.DOT, ".", tokens[values]),
        new_token(TokenType.STAR, "*", tokens[values]),
    ]
    return tokens[:values] + every_field + tokens[after:]
