"""Reads the statements of Doris and StarRocks, leaving out the clauses that only say how rows are stored."""

from sqlglot import exp

from lineage_report.sql.script import table_definitions as ddl
from lineage_report.sql.script.file_functions import with_plain_paths
from lineage_report.sql.script.scan import IF_NOT_EXISTS, Tokens, bracketed, find, is_query, skip, word_at
from lineage_report.sql.script.source import Location, Source, UnreadableError
from lineage_report.sql.script.targets import is_name, read_table
from lineage_report.sql.script.tokens import is_broken, word
from lineage_report.sql.steps import Sql, Step, Unreadable

_NOT_COLUMNS = frozenset({"INDEX", "KEY", "PRIMARY KEY", "UNIQUE", "CONSTRAINT", "FOREIGN KEY"})
_JOIN_HINTS = frozenset({"BROADCAST", "SHUFFLE", "BUCKET", "COLOCATE", "UNREORDER"})
_PARTS_OF_TABLE = frozenset({"PARTITION", "PARTITIONS", "TABLET"})
_MOVES_ROWS = frozenset({"INSERT", "DELETE", "UPDATE", "TRUNCATE", "SELECT", "WITH"})


def read_doris(source: Source, tokens: Tokens, location: Location) -> Step:
    tokens = with_plain_paths(tokens)
    verb = word(tokens[0])
    if verb == "CREATE" and not any(map(is_broken, tokens)) and (step := _create(source, tokens, location)):
        return step
    return source.statement(_without_storage_clauses(tokens) if verb in _MOVES_ROWS else tokens, location)


def _create(source: Source, tokens: Tokens, location: Location) -> Step | None:
    """Reads a table or materialized view. Returns None for any other statement, and for CREATE TABLE LIKE."""
    keyword = skip(tokens, 1, ("EXTERNAL", "TEMPORARY", "MATERIALIZED"))
    modifiers = {word(token) for token in tokens[1:keyword]}
    kind = "VIEW" if "MATERIALIZED" in modifiers else "TABLE"
    table, after = read_table(tokens, skip(tokens, keyword + 1, IF_NOT_EXISTS))
    if word_at(tokens, keyword) != kind or table is None:
        return None
    inside, end = bracketed(tokens, after)
    query_at = find(tokens, ("AS",), end)
    has_query = is_query(tokens[query_at + 1 :])
    # A verb among the clauses shows that a semicolon is missing.
    has_verb = find(tokens[:query_at], _MOVES_ROWS | {"CREATE"}, end) < query_at
    if has_verb or end > len(tokens) or is_query(inside) or not (inside or has_query):
        return None
    try:
        query = source.parse(_without_storage_clauses(tokens[query_at + 1 :])) if has_query else None
    except UnreadableError as error:
        return Unreadable(*location, str(error), table)
    columns: list[exp.Expr] = [
        ddl.column(part, exp.Null() if find(part, ("AS", "AUTO_INCREMENT"), 1) < len(part) else None)
        for part in ddl.definitions(inside)
        if word(part[0]) not in _NOT_COLUMNS
    ]
    clauses = tokens[end:query_at]
    query = query or _external_rows(table, clauses, columns)
    tree = ddl.create_statement(kind, table, columns, ddl.comment_in(clauses), query)
    if "TEMPORARY" in modifiers:
        tree.args["properties"].append("expressions", exp.TemporaryProperty())
    return Sql(*location, tree)


def _external_rows(table: exp.Table, clauses: Tokens, columns: list[exp.Expr]) -> exp.Expr | None:
    """Returns a query for the rows of a table such as `ENGINE=mysql`, which are in another database."""
    options = ddl.options_after(clauses, "PROPERTIES", 0)
    engine = word_at(clauses, skip(clauses, find(clauses, ("ENGINE",)) + 1, ("=",))).lower()
    name, database = options.get("table"), options.get("database")
    if engine in ("", "olap") or not name or not database:
        return None
    if name.lower() == table.name.lower() and table.db.lower() in ("", database.lower()):
        database = f"{engine}:{database}"
    selected = [exp.Column(this=column.this.copy()) for column in columns]
    return exp.Select(expressions=selected, from_=exp.From(this=exp.table_(name, db=database)))


def _without_storage_clauses(tokens: Tokens) -> Tokens:
    """Removes the choice of partitions and tablets, a load's label, and join hints such as `[shuffle]`."""
    kept: Tokens = []
    at = 0
    while at < len(tokens):
        text, before = word(tokens[at]), word_at(tokens, at - 1)
        if text == "[" and before == "JOIN" and word_at(tokens, at + 1) in _JOIN_HINTS:
            at = bracketed(tokens, at)[1]
        elif text == "WITH" and word_at(tokens, at + 1) == "LABEL" and word_at(tokens, at + 2) != "AS" and at:
            at += 3
        elif text == "TEMPORARY" and word_at(tokens, at + 1) in _PARTS_OF_TABLE:
            at += 1
        elif text in _PARTS_OF_TABLE and (end := _partitions_end(tokens, at)) > at:
            at = end
        else:
            kept.append(tokens[at])
            at += 1
    return kept


def _partitions_end(tokens: Tokens, at: int) -> int:
    """Returns the index after `PARTITION p1` or `PARTITION (p1, p2)`, or `at` if it is something else."""
    inside, end = bracketed(tokens, at + 1)
    if inside:
        # `PARTITION (day = 1)` gives a column its value.
        return at if any(word(token) == "=" for token in inside) else end
    start = at - 1
    while word_at(tokens, start - 1) == ".":
        start -= 2
    follows_table = word_at(tokens, start - 1) in ("FROM", "JOIN", "INTO", "TABLE", "UPDATE")
    return at + 2 if follows_table and at + 1 < len(tokens) and is_name(tokens[at + 1]) else at
