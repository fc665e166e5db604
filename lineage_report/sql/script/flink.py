"""Reads Flink's statements: its DDL directly, and its queries as Spark's that move the same data."""

from dataclasses import dataclass

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from lineage_report.sql.external_tables import ExternalTable, distinct_names
from lineage_report.sql.script import table_definitions as ddl
from lineage_report.sql.script.flink_connectors import connected_tables
from lineage_report.sql.script.scan import (
    IF_NOT_EXISTS,
    Tokens,
    bracketed,
    find,
    new_token,
    new_tokens,
    skip,
    split,
    word_at,
)
from lineage_report.sql.script.source import Location, Source, UnreadableError
from lineage_report.sql.script.targets import read_table
from lineage_report.sql.script.tokens import is_broken, word
from lineage_report.sql.steps import CONNECTED_TABLES, Sql, Step, Unreadable

_DEFAULT_CATALOG = "default_catalog"
_NOT_COLUMNS = frozenset({"PRIMARY KEY", "CONSTRAINT", "UNIQUE"})
_JSON_CLAUSES = frozenset({"RETURNING", "WITH", "WITHOUT", "NULL", "ERROR", "DEFAULT", "EMPTY", "ABSENT"})
_WINDOWS = frozenset({"TUMBLE", "HOP", "CUMULATE", "SESSION"})
_WINDOW_COLUMNS = ("window_start", "window_end", "window_time")


@dataclass
class _Definition:
    tree: exp.Create
    options: dict[str, str]
    connected: list[ExternalTable] | None


class FlinkReader:
    """Reads the statements of one script in order. Call `finish` after the last."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._catalog = _DEFAULT_CATALOG
        self._default_databases: dict[str, str] = {}
        self._tables: list[_Definition] = []
        self._latest: dict[str, _Definition] = {}
        self._session_views: list[exp.Expr] = []
        self._written: set[str] = set()

    def read(self, tokens: Tokens, location: Location) -> Step:
        if word_at(tokens, 0) == "EXECUTE" and word_at(tokens, 1) == "INSERT":
            tokens = tokens[1:]
        keyword = skip(tokens, 1, ("OR", "REPLACE", "TEMPORARY"))
        kind = word_at(tokens, keyword)
        name, after = read_table(tokens, skip(tokens, keyword + 1, IF_NOT_EXISTS))
        verb = word_at(tokens, 0) if name and not any(map(is_broken, tokens)) else ""
        if name and verb in ("CREATE", "REPLACE") and kind == "TABLE":
            try:
                if tree := self._table(tokens, name, after, word_at(tokens, keyword - 1) == "TEMPORARY"):
                    return Sql(*location, tree)
            except UnreadableError as error:
                return Unreadable(*location, str(error))
        elif name and verb == "CREATE" and kind == "CATALOG":
            options = ddl.options_after(tokens, "WITH", after)
            self._default_databases[name.name.lower()] = options.get("default-database", "")
        elif name and verb == "USE" and kind == "CATALOG":
            self._catalog = name.name.lower()
            if database := self._default_databases.get(self._catalog):
                return Sql(*location, exp.Use(this=exp.table_(database, db=name.name)))
        step = self._source.statement(_rewritten(tokens), location)
        if isinstance(step, Sql) and isinstance(step.tree, exp.Insert):
            self._written.update(table.name.lower() for table in step.tree.this.find_all(exp.Table))
        elif isinstance(step, Sql) and name and kind == "VIEW" and isinstance(step.tree, exp.Create):
            self._session_views += [] if self._is_in_catalog(name) else [step.tree]
        return step

    def finish(self) -> None:
        """Names what the connector tables stand for, now that every system in the script is known."""
        sources: list[ExternalTable] = []
        targets: list[ExternalTable] = []
        for one in self._tables:
            is_written = one.tree.expression or _name_of(one.tree) in self._written
            (targets if is_written else sources).extend(one.connected or ())
        names = distinct_names([(sources, targets)])
        for one in self._tables:
            if one.connected is not None:
                one.tree.meta[CONNECTED_TABLES] = tuple(names[table] for table in one.connected)
        # The default catalog is in memory, so a job's views end with it. A script that runs no job may be
        # the setup of others, which then need its views.
        for view in self._session_views if self._written else ():
            properties = view.args.get("properties") or exp.Properties()
            properties.append("expressions", exp.TemporaryProperty())
            view.set("properties", properties)

    def _is_in_catalog(self, table: exp.Table) -> bool:
        return (table.catalog.lower() or self._catalog) != _DEFAULT_CATALOG

    def _table(self, tokens: Tokens, table: exp.Table, after: int, is_temporary: bool) -> exp.Create | None:
        """Reads CREATE TABLE. Even a TEMPORARY table is not collapsed, as its rows outlive the session."""
        inside, end = bracketed(tokens, after)
        rest = find(tokens, ("AS", "LIKE"), end)
        # A verb among the clauses shows that a semicolon is missing.
        if end > len(tokens) or find(tokens[:rest], ("CREATE", "INSERT", "SELECT"), end) < rest:
            return None
        options = ddl.options_after(tokens[:rest], "WITH", end)
        columns: list[exp.Expr] = [self._column(part) for part in ddl.definitions(inside) if _is_column(part)]
        query = self._source.parse(_rewritten(tokens[rest + 1 :])) if word_at(tokens, rest) == "AS" else None
        model, features = read_table(tokens, rest + 1) if word_at(tokens, rest) == "LIKE" else (None, rest)
        earlier = self._latest.get(model.name.lower()) if model else None
        if earlier:
            options = _inherited(earlier.options, bracketed(tokens, features)[0]) | options
        connected = connected_tables(options, table.name, self._is_in_catalog(table) and not is_temporary)
        if earlier and connected is not None and earlier.tree.this.expressions:
            columns = [column.copy() for column in earlier.tree.this.expressions] + columns
        elif model:
            columns.insert(0, exp.LikeProperty(this=model))
        if query:
            # Listed columns are matched by name, and do not rename those of the query.
            columns = []
        tree = ddl.create_statement("TABLE", table, columns, ddl.comment_in(tokens[:rest], end), query)
        self._tables.append(_Definition(tree, options, connected))
        self._latest[table.name.lower()] = self._tables[-1]
        return tree

    def _column(self, part: Tokens) -> exp.Expr:
        if word_at(part, 1) == "AS":
            return ddl.column(part, self._source.parse(_rewritten(part[2 : find(part, ("COMMENT",), 2)])))
        column = ddl.column(part)
        if find(part, ("VIRTUAL",), 2) < len(part):
            # The connector supplies this column, and an INSERT skips it.
            column.append("constraints", exp.ColumnConstraint(kind=exp.AutoIncrementColumnConstraint()))
        return column


def _name_of(create: exp.Create) -> str:
    return str((create.this.this if isinstance(create.this, exp.Schema) else create.this).name).lower()


def _inherited(options: dict[str, str], features: Tokens) -> dict[str, str]:
    """Returns the options that a table takes from the one after LIKE, given a list like `EXCLUDING ALL`."""
    choices = dict(zip(map(word, features[1::2]), map(word, features[::2]), strict=False))
    return {} if choices.get("OPTIONS", choices.get("ALL")) == "EXCLUDING" else options


def _rewritten(tokens: Tokens) -> Tokens:
    """Rewrites a query as Spark's. Syntax that is not recognized stays, so that the parser reports it."""
    tokens = list(tokens)
    result: Tokens = []
    at = 0
    while at < len(tokens):
        text, following = word(tokens[at]), word_at(tokens, at + 1)
        if (end := _temporal_clause_end(tokens, at)) > at:
            at = end
            continue
        if window := _window(tokens, at):
            result += window[0]
            at = window[1]
            continue
        if text == "TABLE" and following == "(" and word_at(tokens, at - 1) == "LATERAL":
            call, end = bracketed(tokens, at + 1)
            tokens[at:end] = call or tokens[at:end]
        elif (text == "MAP" and following == "[") or (text.startswith("JSON_") and following == "("):
            inside, end = bracketed(tokens, at + 1)
            opening, closing = new_tokens("( )", tokens[at])
            tokens[at + 1 : end] = [opening, *(inside if text == "MAP" else _json_arguments(inside)), closing]
        elif text == "ROW" and following == "<":
            tokens[at] = new_token(TokenType.STRUCT, "STRUCT", tokens[at])
        result.append(tokens[at])
        at += 1
    return result


def _json_arguments(tokens: Tokens) -> Tokens:
    """Removes the clauses of a JSON function that only say what to do with types, nulls and errors."""
    arguments: Tokens = []
    for argument in split(tokens):
        end = find(argument, _JSON_CLAUSES)
        # NULL may also be a value, or part of `IS NULL`.
        has_clause = end > 0 and word_at(argument, end - 1) not in ("IS", "NOT", "VALUE", "=", ".")
        arguments += [*new_tokens(",", argument[0]), *(argument[:end] if has_clause else argument)]
    return arguments[1:]


def _is_column(part: Tokens) -> bool:
    return word(part[0]) not in _NOT_COLUMNS and word_at(part, 1) != "FOR"


def _temporal_clause_end(tokens: Tokens, at: int) -> int:
    """Returns the index after a clause like `FOR SYSTEM_TIME AS OF o.order_time`, or `at` if there is none.

    The clause only chooses a version of the table, so lineage does not need it.
    """
    if word(tokens[at]) not in ("FOR", "FOR SYSTEM_TIME"):
        return at
    start = skip(tokens, at + 1, ("SYSTEM_TIME",))
    if (word_at(tokens, start), word_at(tokens, start + 1)) != ("AS", "OF"):
        return at
    end = read_table(tokens, start + 2)[1]
    return end + 1 if word_at(tokens, end - 1) == "TIMESTAMP" else bracketed(tokens, end)[1]


def _window(tokens: Tokens, at: int) -> tuple[Tokens, int] | None:
    """Rewrites a window function at `at` as a subquery, and returns it with the index after the call.

    `TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), ...))` gives the columns of `t`, and three more that are computed
    from `ts`.
    """
    is_wrapped = word(tokens[at]) == "TABLE" and word_at(tokens, at + 1) == "("
    call = at + 2 * is_wrapped
    if word_at(tokens, call) not in _WINDOWS or word_at(tokens, call + 1) != "(":
        return None
    arguments, _ = bracketed(tokens, call + 1)
    start, descriptor = find(arguments, ("TABLE",)) + 1, find(arguments, ("DESCRIPTOR",))
    table, after = read_table(arguments, start)
    time, _ = bracketed(arguments, descriptor + 1)
    if table is None or len(time) != 1:
        return None
    beside = tokens[at]
    query = new_tokens("( SELECT *", beside)
    for name in _WINDOW_COLUMNS:
        query += [*new_tokens(",", beside), *time, *new_tokens(f"AS {name}", beside)]
    query += [*new_tokens("FROM", beside), *arguments[start:after], *new_tokens(")", beside)]
    return query, bracketed(tokens, at + 1)[1]
