"""Rewrites ClickZetta's own statements as Spark statements that move the same data."""

from collections.abc import Iterator

from sqlglot.tokenizer_core import TokenType

from lineage_report.sql.script.scan import Tokens, new_token, new_tokens

_QUOTED = {TokenType.STRING, TokenType.RAW_STRING, TokenType.IDENTIFIER}
_BEFORE_SOURCE = {TokenType.FROM, TokenType.JOIN, TokenType.USING}
_NESTING = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}
_QUERY_STARTS = {"SELECT", "WITH", "VALUES", "("}
_HOUSEKEEPING = {"UNDROP", "RESTORE", "VACUUM", "PUT", "GET", "LIST", "REMOVE", "CANCEL", "BUILD"}
_OBJECTS_WITHOUT_ROWS = {"VCLUSTER", "VOLUME", "PIPE", "CONNECTION", "SHARE", "WORKSPACE", "INDEX"}
_MODIFIERS = {
    *("OR", "REPLACE", "EXTERNAL", "TEMPORARY", "TEMP", "DYNAMIC", "MATERIALIZED"),
    *("STORAGE", "API", "CATALOG", "BLOOMFILTER", "INVERTED", "VECTOR"),
}


def rewrite_clickzetta(tokens: Tokens) -> Tokens:
    """Rewrites the tokens of one ClickZetta statement, without its semicolon, as Spark SQL.

    A volume becomes a table named `VOLUME.name`, and a Kafka topic becomes `KAFKA.topic`. A statement that
    moves no data may give no tokens. Syntax that is not recognized stays, so that the parser reports it.
    """
    first = _word(tokens, 0)
    if first in _HOUSEKEEPING or first == "REFRESH" or (first, _word(tokens, 1)) == ("USE", "VCLUSTER"):
        return []
    if first in ("CREATE", "ALTER", "DROP"):
        return _definition(tokens)
    return _copy(tokens) if first == "COPY" else _sources(tokens)


def _definition(tokens: Tokens) -> Tokens:
    verb, kind_at = _word(tokens, 0), 1
    while _word(tokens, kind_at) in _MODIFIERS:
        kind_at += 1
    kind = _word(tokens, kind_at)
    if (verb, kind) == ("CREATE", "PIPE"):
        body = tokens[_find(tokens, "AS") + 1 :]
        return (_copy(body) if _word(body, 0) == "COPY" else _sources(body)) or tokens
    if kind in _OBJECTS_WITHOUT_ROWS:
        return []
    if kind not in ("TABLE", "VIEW"):
        return tokens
    head = [token for token in tokens[: kind_at + 1] if token.text.upper() != "DYNAMIC"]
    rest = tokens[kind_at + 1 :]
    if _word(rest, 0) == "STREAM" and _word(rest, 1) not in (".", "(", "AS", "LIKE") and len(rest) > 1:
        return _stream(verb, head[:-1], rest[1:])
    if verb == "CREATE":
        return head + _table_body(rest)
    if verb == "ALTER" and _word(rest, _name_end(rest, 0)) in ("SUSPEND", "RESUME", "REFRESH", "SET"):
        return []
    return head + rest


def _stream(verb: str, head: Tokens, rest: Tokens) -> Tokens:
    """Rewrites a table stream as a view of its table, because a stream shows that table's changed rows."""
    head = head + new_tokens("VIEW", head[0])
    if verb != "CREATE":
        return head + rest if verb == "DROP" else []
    on = _find(rest, "ON")
    start = on + 1
    while _word(rest, start) in ("DYNAMIC", "MATERIALIZED", "EXTERNAL", "TABLE", "VIEW"):
        start += 1
    return head + rest[:on] + new_tokens("AS SELECT * FROM", head[0]) + rest[start : _name_end(rest, start)]


def _table_body(tokens: Tokens) -> Tokens:
    """Keeps a table's name, columns, partitions and query, and drops its schedule and storage options."""
    end = _name_end(tokens, 3 if _word(tokens, 0) == "IF" else 0)
    if _word(tokens, end) in ("LIKE", "CLONE"):
        return tokens[: _name_end(tokens, end + 1)]
    if _word(tokens, end) == "(" and _word(tokens, end + 1) not in _QUERY_STARTS:
        end = _group_end(tokens, end)
    result = tokens[:end]
    for at in _outermost(tokens, end):
        word = _word(tokens, at)
        if word in ("PARTITIONED BY", "PARTITION BY"):
            result += tokens[at : _group_end(tokens, at + 1)]
        elif _starts_query(tokens, at):
            return result + _sources(tokens[at:])
    return result


def _starts_query(tokens: Tokens, at: int) -> bool:
    word = _word(tokens, at)
    if word == "WITH":
        return _word(tokens, at + 2) == "AS"
    return word == "SELECT" or (word in ("AS", "(") and _word(tokens, at + 1) in _QUERY_STARTS)


def _copy(tokens: Tokens) -> Tokens:
    beside, start = tokens[0], _find(tokens, "FROM") + 1
    if start >= len(tokens):
        return tokens
    target = (
        volume[0] + new_tokens("BY NAME", beside) if (volume := _volume(tokens, 2)) else tokens[2 : start - 1]
    )
    if _word(tokens, start) == "(":
        query = _sources(tokens[start + 1 : _group_end(tokens, start) - 1])
    elif source := _volume(tokens, start):
        query = _volume_query(tokens, *source)
    else:
        start += _word(tokens, start) == "TABLE"
        query = new_tokens("SELECT * FROM", beside) + tokens[start : _name_end(tokens, start)]
    verb = "INSERT OVERWRITE" if _word(tokens, 1) == "OVERWRITE" else "INSERT INTO"
    return new_tokens(verb, beside) + target + query


def _sources(tokens: Tokens) -> Tokens:
    """Replaces each volume and table function in a FROM clause with a table that Spark can read."""
    result: Tokens = []
    done = 0
    for at, token in enumerate(tokens):
        if token.token_type in _BEFORE_SOURCE and at >= done and (found := _source(tokens, at + 1)):
            result += tokens[done : at + 1] + found[0]
            done = found[1]
    return result + tokens[done:] if done else tokens


def _source(tokens: Tokens, at: int) -> tuple[Tokens, int] | None:
    """Returns the tokens that replace the volume or table function at `at`, and the index after it."""
    word = _word(tokens, at)
    if volume := _volume(tokens, at):
        table, name_end = volume
        end = _group_end(tokens, name_end)
        # Without a file format, this is a table that happens to be called `volume`.
        if _word(tokens, end) != "USING":
            return None
        if end > name_end:
            table = (
                new_tokens("(", table[0]) + _volume_query(tokens, table, name_end) + new_tokens(")", table[0])
            )
        end += 2
        while _word(tokens, end) in ("OPTIONS", "FILES", "SUBDIRECTORY", "REGEXP"):
            end = max(_group_end(tokens, end + 1), end + 2)
        return table, end
    if word not in ("READ_KAFKA", "DIRECTORY", "TABLE_CHANGES") or _word(tokens, at + 1) != "(":
        return None
    end = _group_end(tokens, at + 1)
    arguments = tokens[at + 2 : end - 1]
    if word == "DIRECTORY":
        volume = _volume(arguments, 0)
        return (volume[0], end) if volume else None
    start = _find(arguments, ",") + 1 if word == "READ_KAFKA" else 0
    if _word(arguments, start + 1) not in (",", "") or start >= len(arguments):
        return None
    name = arguments[start]
    if name.token_type != TokenType.STRING or not name.text:
        return None
    parts = ["KAFKA", name.text] if word == "READ_KAFKA" else name.text.split(".")
    dotted = [
        token for part in parts for token in (*new_tokens(".", name), new_token(TokenType.VAR, part, name))
    ]
    return dotted[1:], end


def _volume(tokens: Tokens, at: int) -> tuple[Tokens, int] | None:
    """Returns a table name for `VOLUME v`, `TABLE VOLUME t` or `USER VOLUME`, and the index after it."""
    first = _word(tokens, at)
    if first in ("USER", "TABLE") and _word(tokens, at + 1) == "VOLUME":
        at += 1
    elif first != "VOLUME":
        return None
    prefix = new_tokens("VOLUME.", tokens[at])
    if first == "USER":
        return [*prefix, new_token(TokenType.VAR, "user", tokens[at])], at + 1
    if at + 1 >= len(tokens) or _word(tokens, at + 1) in (".", "(", "FROM"):
        return None
    end = _name_end(tokens, at + 1)
    return prefix + tokens[at + 1 : end], end


def _volume_query(tokens: Tokens, table: Tokens, at: int) -> Tokens:
    """Builds a SELECT of the columns that the list at `at` declares, or of `*` if there is no list."""
    declared = tokens[at + 1 : _group_end(tokens, at) - 1]
    columns = declared[:1] or new_tokens("*", table[0])
    angles = 0
    for index in _outermost(declared, 0):
        word = _word(declared, index)
        angles += word.count("<") - word.count(">")
        if word == "," and not angles:
            columns += declared[index : index + 2]
    return new_tokens("SELECT", table[0]) + columns + new_tokens("FROM", table[0]) + table


def _word(tokens: Tokens, at: int) -> str:
    if at >= len(tokens):
        return ""
    return "?" if tokens[at].token_type in _QUOTED else tokens[at].text.upper()


def _outermost(tokens: Tokens, start: int) -> Iterator[int]:
    while start < len(tokens):
        yield start
        start = max(_group_end(tokens, start), start + 1)


def _find(tokens: Tokens, word: str) -> int:
    return next((at for at in _outermost(tokens, 0) if _word(tokens, at) == word), len(tokens))


def _group_end(tokens: Tokens, start: int) -> int:
    """Returns the index after the parentheses that open at `start`, or `start` if none open there."""
    depth = 0
    for at in range(start, len(tokens)):
        depth += _NESTING.get(tokens[at].token_type, 0)
        if depth <= 0:
            return at + 1 if at > start else start
    return max(start, len(tokens))


def _name_end(tokens: Tokens, start: int) -> int:
    """Returns the index after the name at `start`. Tokens that touch, as in `sales_${day}`, are one name."""
    end = start + 1
    while end < len(tokens) and _word(tokens, end) not in ("(", ")", ","):
        dotted = TokenType.DOT in (tokens[end].token_type, tokens[end - 1].token_type)
        if not dotted and tokens[end].start != tokens[end - 1].end + 1:
            break
        end += 1
    return end
