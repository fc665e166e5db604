"""Reads the types and descriptions that DDL declares, such as `total DECIMAL(16, 2) COMMENT 'Paid'`.

It reads tokens and not syntax trees. The parser rewrites types (`INT4` becomes `INT`), and the readers of
several dialects remove column options and COMMENT ON before parsing, as lineage does not need them.
"""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.dialects import TSQL_DIALECTS, get_dialect
from lineage_report.sql.script.source import Source, UnreadableError
from lineage_report.sql.script.targets import is_name, table_named
from lineage_report.sql.script.tokens import QUOTED, STRINGS, word
from lineage_report.sql.words import words

# A tuple, because hashing an enum member is slow.
_VERBS = (TokenType.CREATE, TokenType.ALTER, TokenType.COMMENT, TokenType.DROP)
_PROPERTY_PROCEDURES = ("sp_addextendedproperty", "sp_updateextendedproperty")
_PROPERTY_PARAMETERS = ("name", "value", *(f"level{n}{part}" for n in "012" for part in ("type", "name")))
# T-SQL needs no semicolons, so one of these words also ends a statement.
_NEXT_STATEMENT = words("CREATE GO SELECT INSERT EXEC EXECUTE DECLARE PRINT GRANT MERGE")
_ROUTINES = words("FUNCTION PROCEDURE PROC TRIGGER")
_NOT_TABLES = _ROUTINES | words("TEMP TEMPORARY VOLATILE TYPE INDEX STREAM PUBLICATION AS ON ( ;")
_NOT_COLUMNS = words("CONSTRAINT UNIQUE CHECK LIKE PARTITION") | {"PRIMARY KEY", "FOREIGN KEY"}
_NOT_TYPES = _NOT_COLUMNS | words(
    "AS COMMENT OPTIONS NOT NULL DEFAULT GENERATED REFERENCES WITH MATERIALIZED ALIAS EPHEMERAL COLLATE "
    "MASKING MASK TAG FIRST AFTER SET DROP ADD RESET RESTART UNSET RENAME REMOVE CODEC TTL ENCODE ENCRYPT "
    "DECRYPT VISIBLE INVISIBLE IDENTITY FOR TO POSITION"
)
# The words that continue a type, as in `BIGINT UNSIGNED` and `INTERVAL DAY TO SECOND`.
_TYPE_WORDS = words(
    "VARYING PRECISION UNSIGNED SIGNED ZEROFILL ARRAY RAW CHAR CHARACTER VARCHAR LOCAL TIME ZONE "
    "YEAR MONTH DAY HOUR MINUTE SECOND TO"
)
_NESTED_TYPES = words("ARRAY MAP STRUCT ROW UNIONTYPE RANGE MULTISET VECTOR")
_OPTION_LISTS = words("OPTIONS TBLPROPERTIES PROPERTIES")
# The words that may come between CREATE and INDEX, in their order.
_INDEX_KINDS = (
    *("UNIQUE", "CLUSTERED", "NONCLUSTERED", "COLUMNSTORE", "BITMAP"),
    *("FULLTEXT", "SPATIAL", "SEARCH", "VECTOR"),
)
_INDEX = ("INDEX", "CLUSTERED INDEX", "NONCLUSTERED INDEX")
_AFTER_INDEX = words("IF ELSE BEGIN END UPDATE DELETE SET ALTER DROP TRUNCATE WHILE RETURN COMMIT")
_PARENT_CHANGES = (("ATTACH", "PARTITION"), ("DETACH", "PARTITION"), ("NO", "INHERIT"))
# The most words between CREATE and TABLE or VIEW. MySQL's ALGORITHM and DEFINER take many.
_MAX_MODIFIERS = 16


class Declaration(NamedTuple):
    """What one statement says about a table, or about one of its columns."""

    offset: int
    table: exp.Table
    column: exp.Identifier | None = None
    # Each is None if the statement does not say. An empty description removes an earlier one.
    data_type: str | None = None
    description: str | None = None
    # True for CREATE and ADD. With IF NOT EXISTS, these leave an existing table or column as it is.
    is_new: bool = False


class DroppedRoutine(NamedTuple):
    offset: int
    name: exp.Table


class Index(NamedTuple):
    """A CREATE INDEX, with the columns in its keys, its INCLUDE list and its WHERE."""

    offset: int
    end: int
    table: exp.Table
    columns: list[exp.Expr]


class ParentChange(NamedTuple):
    """A table starts or stops being a partition or a child of another."""

    offset: int
    child: exp.Table
    parent: exp.Table
    is_attached: bool


class DroppedSchema(NamedTuple):
    offset: int
    name: exp.Table
    is_database: bool


Declared = Declaration | DroppedRoutine | DroppedSchema | Index | ParentChange


def read_declarations(tokens: list[Token], text: str, dialect: str) -> Iterator[Declared]:
    reader = _Reader(tokens, text, dialect)
    for at in [at for at, token in enumerate(tokens) if token.token_type in _VERBS]:
        yield from reader.statement(at)
    if dialect in TSQL_DIALECTS:
        for at in [at for at, token in enumerate(tokens) if token.text.lower() in _PROPERTY_PROCEDURES]:
            yield from reader.extended_property(at)


class _Reader:
    """Its methods take and return indexes of tokens."""

    def __init__(self, tokens: list[Token], text: str, dialect: str) -> None:
        self._tokens, self._text, self._dialect = tokens, text, dialect
        self._known_words: list[str | None] = [None] * len(tokens)

    def statement(self, start: int) -> Iterator[Declared]:
        verb, offset = self._word(start), self._tokens[start].start
        if verb == "COMMENT":
            yield from self._comment_on(start)
        elif verb == "DROP":
            if self._word(start + 1) in _ROUTINES:
                parts, _ = self._name(self._skip(start + 2, "IF", "EXISTS"))
                yield from [DroppedRoutine(offset, table_named(parts))] if parts else []
            elif self._word(start + 1) in ("SCHEMA", "DATABASE"):
                for item in self._items(self._skip(start + 2, "IF", "EXISTS")):
                    if parts := self._name(item[0])[0]:
                        yield DroppedSchema(offset, table_named(parts), self._word(start + 1) == "DATABASE")
                    # In T-SQL the next statement may follow with no semicolon, and have commas of its own.
                    if len(item) > 2 * len(parts) - 1:
                        break
        elif verb == "CREATE" and self._word(at := self._skip(start + 1, *_INDEX_KINDS)) in _INDEX:
            yield from self._index(offset, at + 1)
        elif kind := self._table_keyword(start):
            parts, at = self._name(self._skip(kind + 1, "IF", "NOT", "EXISTS", "ONLY"))
            action = self._word(at), self._word(at + 1)
            if action[0] == "INHERIT" or action in _PARENT_CHANGES:
                other, _ = self._name(at + (1 if action[0] == "INHERIT" else 2))
                child, parent = (parts, other) if "INHERIT" in action else (other, parts)
                if child and parent:
                    yield ParentChange(
                        offset, table_named(child), table_named(parent), action[0] in ("ATTACH", "INHERIT")
                    )
            elif parts:
                table = Declaration(offset, table_named(parts), is_new=verb == "CREATE")
                yield from self._create(table, at) if table.is_new else self._alter(table, at)

    def _index(self, offset: int, start: int) -> Iterator[Index]:
        clause = list(
            takewhile(
                lambda at: self._word(at) not in _AFTER_INDEX,
                self._clause(self._skip(start, "CONCURRENTLY", "IF")),
            )
        )
        on = next((at for at in clause if self._word(at) == "ON"), None)
        parts, after = self._name(self._skip(on + 1, "ONLY", "TABLE")) if on else ([], 0)
        lists = [at for at in clause if at >= after and self._word(at) == "("]
        if not parts or not lists:
            return
        columns: list[exp.Expr] = []
        for opening in [lists[0], *(at for at in lists if self._word(at - 1) in ("INCLUDE", "STORING"))]:
            for first, *others in self._items(opening + 1):
                is_call = self._word(first + 1) == "(" and self._dialect != "mysql"
                if is_call or self._word(first) == "(":
                    columns += self._columns_in(first, self._after(first + is_call))
                elif self._word(first) != "ALL" and not (others and self._word(others[0]) == "."):
                    columns.append(self._identifier(first))
        end = self._after(clause[-1]) if self._word(clause[-1]) == "(" else clause[-1] + 1
        if where := next((at for at in clause if self._word(at) == "WHERE"), None):
            options = (at for at in clause if at > where and self._word(at) in ("WITH", "ON"))
            columns += self._columns_in(where + 1, next(options, end))
        yield Index(offset, self._end(min(end, len(self._tokens)) - 1), table_named(parts), columns)

    def _columns_in(self, start: int, end: int) -> list[exp.Expr]:
        try:
            tree = Source(self._text, get_dialect(self._dialect)).parse(self._tokens[start:end])
        except UnreadableError:
            return []
        return list(tree.find_all(exp.Column))

    def _table_keyword(self, start: int) -> int | None:
        for at in range(start + 1, start + _MAX_MODIFIERS):
            if self._word(at) in ("TABLE", "VIEW"):
                return at
            if self._word(at) in _NOT_TABLES and self._word(at - 1) != "GLOBAL":
                break
        return None

    def _create(self, table: Declaration, at: int) -> Iterator[Declaration]:
        if self._word(at) == "ON" and self._word(at + 1) == "CLUSTER":
            at += 3
        options = self._clause(at, until="AS")
        for each in options:
            is_partitions = self._word(each - 1) == "PARTITIONED BY" or self._word(each - 2) == "PARTITIONED"
            if self._word(each) == "(" and (each == at or is_partitions):
                for item in self._items(each + 1):
                    yield from self._column(table, item)
        if (description := self._description(options)) is not None:
            yield table._replace(description=description)

    def _alter(self, table: Declaration, start: int) -> Iterator[Declaration]:
        if self._word(start) == "ON" and self._word(start + 1) == "CLUSTER":
            start += 3
        verb = ""
        for item in self._items(start):
            first, at = self._word(item[0]), item[0]
            # In `ADD a INT, b INT`, the second item has the verb of the first.
            if first in ("ADD", "MODIFY", "CHANGE", "ALTER", "REPLACE", "DROP", "RENAME", "SET", "COMMENT"):
                verb, at = first, at + 1
            elif self._dialect == "mysql":
                verb = ""
            names_column = self._word(at) in ("COLUMN", "COLUMNS")
            at = self._skip(at + names_column, "IF", "NOT", "EXISTS")
            rest = [each for each in item if each >= at]
            if not rest:
                continue
            is_table_comment = self._word(at) == "COMMENT" and self._string(at + 1) is not None
            if not names_column and (verb in ("SET", "COMMENT", "") or is_table_comment):
                yield table._replace(description=self._description(item))
            elif verb == "COMMENT":
                yield table._replace(column=self._identifier(at), description=self._string(at + 1))
            elif verb in ("ADD", "MODIFY", "CHANGE", "ALTER", "REPLACE"):
                for column in self._items(at + 1) if self._word(at) == "(" else [rest]:
                    yield from self._altered_column(table._replace(is_new=verb == "ADD"), verb, column)

    def _altered_column(self, table: Declaration, verb: str, item: list[int]) -> Iterator[Declaration]:
        # Spark's `CHANGE a COMMENT 'text'` has no new name, unlike `CHANGE a b INT`.
        is_keyword = self._word(item[0] + 1) in ("TYPE", "COMMENT")
        if verb == "CHANGE" and len(item) > 2 and (not is_keyword or self._dialect in ("mysql", "hive")):
            item = item[1:]
        for column in self._column(table, item, after_name=("SET", "DATA", "TYPE")):
            # MySQL's MODIFY and CHANGE replace the whole definition, and so also the comment.
            replaces = self._dialect == "mysql" and verb in ("MODIFY", "CHANGE")
            yield column._replace(description=column.description or "") if replaces else column

    def _column(
        self, table: Declaration, item: list[int], after_name: tuple[str, ...] = ()
    ) -> Iterator[Declaration]:
        at = item[0]
        if self._word(at) in _NOT_COLUMNS or not is_name(self._tokens[at]):
            return
        start = self._skip(at + 1, *after_name)
        has_type = start in item and (start == at + 1 or self._word(start - 1) == "TYPE")
        data_type = self._type(start, item) if has_type else None
        yield table._replace(
            column=self._identifier(at), data_type=data_type, description=self._description(item[1:])
        )

    def _type(self, start: int, item: list[int]) -> str | None:
        if self._word(start) in _NOT_TYPES or not is_name(self._tokens[start]):
            return None
        end = start + 1
        for at in item[item.index(start) + 1 :]:
            text = self._word(at)
            is_zone = text in ("WITH", "WITHOUT") and self._word(at + 1) in ("TIME", "LOCAL")
            is_dotted = "." in (text, self._word(at - 1))
            if not (text in _TYPE_WORDS or is_zone or is_dotted or self._opens(at)):
                break
            end = self._after(at)
        pieces = []
        at = start
        while at < end:
            token = self._tokens[at]
            # A struct's fields may have descriptions of their own, which are not part of the type.
            if self._word(at) == "COMMENT" and self._string(at + 1) is not None:
                at += 2
            elif self._word(at) == "OPTIONS" and self._word(at + 1) == "(":
                at = self._after(at + 1)
            else:
                space = " " * (at > start and token.start > self._tokens[at - 1].end + 1)
                is_bracketed = self._text.startswith("[", token.start) and token.token_type in QUOTED
                written = token.text if is_bracketed else self._text[token.start : token.end + 1]
                pieces.append(space + written)
                at += 1
        return " ".join("".join(pieces).split())

    def _description(self, clause: list[int]) -> str | None:
        for at in clause:
            text = self._word(at)
            if text == "COMMENT" and (found := self._string(self._skip(at + 1, "=", "IS"))) is not None:
                return found
            if text in _OPTION_LISTS and self._word(at + 1) == "(":
                key = "description" if text == "OPTIONS" else "comment"
                for option in self._items(at + 2):
                    if self._tokens[option[0]].text.lower() == key:
                        return self._string(self._skip(option[0] + 1, "=")) or ""
        return None

    def _comment_on(self, start: int) -> Iterator[Declaration]:
        at = self._skip(start + 1, "IF", "EXISTS")
        if self._word(at) != "ON":
            return
        at = self._skip(at + 1, "MATERIALIZED", "FOREIGN", "DYNAMIC", "EXTERNAL")
        kind = self._word(at)
        parts, at = self._name(at + 1)
        column = parts.pop() if kind == "COLUMN" and parts else None
        if parts and kind in ("TABLE", "VIEW", "COLUMN"):
            at = self._skip(at, "IS", "AS")
            description = "" if self._word(at) == "NULL" else self._string(at)
            yield Declaration(self._tokens[start].start, table_named(parts), column, description=description)

    def extended_property(self, start: int) -> Iterator[Declaration]:
        """Reads SQL Server's `sp_addextendedproperty 'MS_Description', …`, by position or by name."""
        values: dict[str, str] = {}
        for position, item in zip(_PROPERTY_PARAMETERS, self._items(start + 1), strict=False):
            equals = next((at for at in item[:3] if self._word(at) == "="), None)
            name = self._tokens[equals - 1].text.lstrip("@").lower() if equals else position
            at = equals + 1 if equals else item[0]
            if at in item and not self._word(at).startswith("@") and self._word(at) != "NULL":
                values[name] = self._tokens[at].text
        kinds = [values.get(key, "").upper() for key in ("name", "level1type", "level2type")]
        if kinds[0] == "MS_DESCRIPTION" and kinds[1] in ("TABLE", "VIEW") and kinds[2] in ("", "COLUMN"):
            schema, table, column = (exp.Identifier(this=values.get(f"level{n}name", "")) for n in "012")
            offset, description = self._tokens[start].start, values.get("value")
            yield Declaration(
                offset, table_named([schema, table]), column if kinds[2] else None, None, description
            )

    def _word(self, at: int) -> str:
        if at >= len(self._tokens):
            return ";"
        if (text := self._known_words[at]) is None:
            text = self._known_words[at] = word(self._tokens[at])
        return text

    def _skip(self, at: int, *words: str) -> int:
        """Skips those of the words that are there, in this order."""
        for each in words:
            at += self._word(at) == each
        return at

    def _string(self, at: int) -> str | None:
        """Returns the text of a string. Strings that follow each other are one."""
        if at >= len(self._tokens) or self._tokens[at].token_type not in QUOTED:
            return None
        end = at + 1
        while end < len(self._tokens) and self._tokens[end].token_type in STRINGS:
            end += 1
        return "".join(token.text for token in self._tokens[at:end])

    def _identifier(self, at: int) -> exp.Identifier:
        token = self._tokens[at]
        return exp.Identifier(this=token.text, quoted=token.token_type in QUOTED)

    def _name(self, at: int) -> tuple[list[exp.Identifier], int]:
        """Returns the parts of a dotted name, and the index after it."""
        parts: list[exp.Identifier] = []
        while at < len(self._tokens) and is_name(self._tokens[at]):
            part = self._identifier(at)
            at += 1
            if self._dialect == "bigquery":
                # A project's name may hold dashes, and one pair of backticks may hold several parts.
                name = part.name
                while self._word(at) not in (".", "(", ";") and self._tokens[at].start == self._end(at - 1):
                    name += self._tokens[at].text
                    at += 1
                parts += [exp.Identifier(this=each) for each in name.split(".")]
            else:
                parts.append(part)
            if self._word(at) != ".":
                break
            at += 1
        return parts, at

    def _end(self, at: int) -> int:
        return self._tokens[at].end + 1

    def _opens(self, at: int) -> bool:
        text = self._word(at)
        return text in ("(", "[") or (text == "<" and self._word(at - 1) in _NESTED_TYPES)

    def _after(self, at: int) -> int:
        """Returns the index after a token, or after the whole group if the token opens one."""
        opened: list[str] = []
        while (text := self._word(at)) != ";":
            if text in ("(", "[", "<") and self._opens(at):
                opened.append(text)
            elif opened and (text in (")", "]") or (text == ">" and opened[-1] == "<")):
                opened.pop()
            at += 1
            if not opened:
                break
        return at

    def _clause(self, at: int, until: str = ";") -> list[int]:
        """Lists the tokens up to the end of the statement or group. Of an inner group, only its opening."""
        found = []
        while (text := self._word(at)) not in (";", ")", until) and text not in _NEXT_STATEMENT:
            if text in ("ALTER", "DROP") and self._word(at + 1) in ("TABLE", "VIEW"):
                break
            found.append(at)
            at = self._after(at) if text in ("(", "[", "<") else at + 1
        return found

    def _items(self, start: int) -> list[list[int]]:
        """Splits a clause at its commas."""
        items: list[list[int]] = [[]]
        for at in self._clause(start):
            if self._tokens[at].token_type is TokenType.COMMA:
                items.append([])
            else:
                items[-1].append(at)
        return [item for item in items if item]
