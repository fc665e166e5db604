"""Finds the tables that a script names, from its tokens alone, so that the parser's result can be checked."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.dialects import TSQL_DIALECTS
from lineage_report.sql.script.targets import is_name
from lineage_report.sql.script.tokens import word
from lineage_report.sql.words import words

# A table is "altered" when an ALTER changes its columns, its name or which rows it shows.
Role = Literal["read", "written", "altered"]


@dataclass(slots=True)
class Mention:
    """One occurrence of a table's name in a script."""

    # The offset of the name's last part, such as `t` in `db.t`.
    offset: int
    tokens: list[Token]
    # The offset of the SELECT, INSERT or other verb that the name belongs to.
    verb_offset: int
    role: Role

    @property
    def name(self) -> str:
        return "".join(token.text for token in self.tokens).lower()


@dataclass(slots=True)
class Mentions:
    """The table names and the ends of statements that were found in one script."""

    tables: list[Mention] = field(default_factory=list)
    # The offsets at which statements certainly end.
    ends: list[int] = field(default_factory=list)
    # Called with the arguments of each `scan`, for a caller that reads more from the same tokens.
    on_scan: Callable[[list[Token], str], None] | None = None
    # Whether sqlglot failed on any statement, even on one that is then rewritten or left out.
    has_unparsed: bool = False

    def take(self) -> "Mentions":
        """Removes and returns all that was found so far."""
        taken = Mentions(self.tables, self.ends, has_unparsed=self.has_unparsed)
        self.tables, self.ends = [], []
        return taken

    def scan(self, tokens: list[Token], dialect: str) -> None:
        """Adds the tables that these tokens name."""
        if self.on_scan:
            self.on_scan(tokens, dialect)
        if tokens:
            _Scanner(tokens, self, dialect).scan()
            self.ends.append(tokens[-1].end + 1)


# Short names for the token types that are compared most often, because looking up an enum member is slow.
_OPEN, _CLOSE, _DOT, _COMMA = TokenType.L_PAREN, TokenType.R_PAREN, TokenType.DOT, TokenType.COMMA
_AS, _SEMICOLON, _VAR = TokenType.ALIAS, TokenType.SEMICOLON, TokenType.VAR
_SELECT, _DELETE, _MERGE, _DISTINCT = TokenType.SELECT, TokenType.DELETE, TokenType.MERGE, TokenType.DISTINCT
_FROM, _INTO, _JOIN, _USING = TokenType.FROM, TokenType.INTO, TokenType.JOIN, TokenType.USING
_VERBS_WITH_FROM = frozenset({_SELECT, _DELETE, TokenType.UPDATE})
_VERBS = _VERBS_WITH_FROM | {_MERGE, TokenType.INSERT, TokenType.CREATE, TokenType.ALTER, TokenType.TRUNCATE}
_MAY_DESCRIBE = frozenset({TokenType.COMMAND, TokenType.DESCRIBE, TokenType.SHOW})
_WATCHED = (
    _VERBS
    | _MAY_DESCRIBE
    | {_OPEN, _CLOSE, _SEMICOLON, _FROM, _INTO, _JOIN, _USING, TokenType.ON, TokenType.FETCH}
)
_NOT_BEFORE_FROM = frozenset({_DISTINCT, _SELECT})
_BEFORE_INTO = words("INSERT MERGE REPLACE UPSERT COPY IGNORE OVERWRITE")
_ONLY_DESCRIBE = words("EXPLAIN DESCRIBE DESC SHOW")
_BEFORE_FIRST_STATEMENT = words("BEGIN ATOMIC THEN ELSE LOOP DO REPEAT")
# Words after which INSERT, UPDATE and the like name a privilege or an event, and start no statement:
# `GRANT INSERT`, `AFTER UPDATE`.
_BEFORE_PRIVILEGE = words("GRANT REVOKE DENY AUDIT NOAUDIT SHOW , FOR OF OR ON BEFORE AFTER KEY")
_BEFORE_NAME = words("INTO OVERWRITE TABLE ONLY IGNORE IF NOT EXISTS")
_NOT_NAMES = words(
    "SELECT WITH VALUES VALUE SET LATERAL UNNEST DIRECTORY LOCAL FUNCTION STDIN ON TO FROM AS OR WHEN "
    "ALL FIRST ROWS TOP STATISTICS LOG DEFAULT WHERE STREAM ONCE LAST TABLE"
)
_UPDATE_OPTIONS = words("ONLY IGNORE LOW_PRIORITY")
_CREATED = words("TABLE VIEW DICTIONARY")
_CREATE_OPTIONS = words(
    "OR REPLACE ALTER REFRESH GLOBAL LOCAL TEMP TEMPORARY UNLOGGED EXTERNAL FOREIGN MATERIALIZED DYNAMIC "
    "SECURE TRANSIENT VOLATILE MULTISET SET FORCE RECURSIVE STREAMING LIVE VIRTUAL ICEBERG HYBRID"
)
# What ADD, DROP and RENAME may act on, other than columns.
_NOT_COLUMNS = words(
    "CONSTRAINT CONSTRAINTS PRIMARY FOREIGN UNIQUE CHECK KEY INDEX FULLTEXT SPATIAL EXCLUDE DEFAULT PERIOD "
    "PARTITION PARTITIONS SUBPARTITION PARTITIONING SUPPLEMENTAL ROW SEARCH CLUSTERING PROJECTION ROLLUP TAG "
    "BRANCH FEATURE STATISTICS SYSTEM UNUSED OVERFLOW SCOPE REF DATA ALL AGGREGATION DETACHED PART RANGE "
    "WATERMARK TEMPORARY VECTOR IDENTIFIER ILM"
)
_ACTION_FILLERS = words("IF NOT EXISTS (")
# These words start the next statement in T-SQL, which needs no semicolon before it.
_NEXT_STATEMENT = words("GO ALTER CREATE SELECT INSERT EXEC EXECUTE BEGIN END DECLARE")


class _Scanner:
    """Finds table names in tokens. It skips whatever it is not sure of, as a wrong name gives a false gap."""

    def __init__(self, tokens: list[Token], found: Mentions, dialect: str) -> None:
        self._dialect = dialect
        self._tokens, self._count, self._found = tokens, len(tokens), found
        self._ctes: set[str] = set()

    def scan(self) -> None:
        """Goes through the tokens once, and records each table name and each end of a statement.

        This runs on all SQL, so for speed the most common words are handled in the loop itself.
        """
        tokens = self._tokens
        # `verb` is what the next FROM or USING belongs to. `outer` saves it for each open parenthesis.
        verb, start = None, 0
        outer: list[tuple[TokenType | None, int, int]] = []
        closed = 0
        only_describes = tokens[0].text.upper() in _ONLY_DESCRIBE
        for at, token in enumerate(tokens):
            if (kind := token.token_type) not in _WATCHED:
                continue
            if kind is _CLOSE:
                verb, start, closed = outer.pop() if outer else (None, start, 0)
                continue
            before = tokens[at - 1] if at else token
            if kind is _OPEN:
                outer.append((verb, start, at))
                verb = None
                if before.token_type is _AS or before.text.upper() == "MATERIALIZED":
                    self._note_cte(at - 1, closed)
            elif kind is _SEMICOLON:
                self._found.ends.append(token.start)
                verb, start, only_describes = None, token.end + 1, self._word(at + 1) in _ONLY_DESCRIBE
                outer.clear()
                self._ctes.clear()
            elif only_describes or before.token_type is _DOT:
                continue
            elif kind is _FROM:
                # Skip a FROM that names no table: `IS DISTINCT FROM a`, `REVOKE SELECT FROM a` or
                # `EXTRACT(DAY FROM a)`.
                if verb in _VERBS_WITH_FROM and before.token_type not in _NOT_BEFORE_FROM:
                    (self._target if before.token_type is _DELETE else self._sources)(at + 1, start)
                    verb = _MERGE if verb is _DELETE else None
            elif kind is _INTO:
                if before.text.upper() in _BEFORE_INTO:
                    self._target(at + 1, before.start)
            elif kind in _VERBS:
                verb, start = kind, token.start
                if kind is _SELECT:
                    continue
                if at and word(before) in _BEFORE_PRIVILEGE:
                    verb = None
                else:
                    self._statement(token.text.upper(), at, start)
            elif kind is _JOIN:
                if before.text.upper() != "ARRAY":
                    self._source(at + 1, start)
            elif kind is _USING:
                if verb is _MERGE:
                    self._sources(at + 1, start)
            elif kind in _MAY_DESCRIBE:
                only_describes = word(token) in _ONLY_DESCRIBE and word(before) in _BEFORE_FIRST_STATEMENT
            elif before.token_type is not _DISTINCT:
                # After FETCH or ON, a FROM names a cursor or a user.
                verb = None

    def _statement(self, verb: str, at: int, start: int) -> None:
        if verb == "INSERT":
            if self._word(at + 1) == "OVERWRITE" and self._word(at + 2) != "INTO":
                self._target(at + 1, start)
        elif verb == "CREATE":
            self._created(at + 1, start)
        elif verb == "ALTER":
            self._altered(at + 1, start)
        elif verb == "TRUNCATE" and self._word(at + 1) == "TABLE":
            self._target(at + 1, start)
        elif verb == "UPDATE":
            name = self._skip(at + 1, _UPDATE_OPTIONS)
            after = self._name_end(name)
            if "SET" in (self._word(after), self._word(after + 1)) and self._word(at - 1) != "THEN":
                self._add(name, after, start)

    def _word(self, at: int) -> str:
        return word(self._tokens[at]) if 0 <= at < self._count else ""

    def _skip(self, at: int, words: frozenset[str]) -> int:
        while self._word(at) in words:
            at += 1
        return at

    def _note_cte(self, at: int, last_bracket: int) -> None:
        """Records the name of a CTE, so that it is not taken for a table.

        The name may be written as `name AS (`, `name (a, b) AS (` or `name AS NOT MATERIALIZED (`.
        """
        while self._word(at) in ("AS", "NOT", "MATERIALIZED"):
            at -= 1
        at = last_bracket - 1 if self._word(at) == ")" else at
        self._ctes.add(self._tokens[at].text.lower())

    def _name_end(self, at: int) -> int:
        """Returns the index after the dotted name at `at`, or `at` itself if no name starts there."""
        tokens, last = self._tokens, self._count - 1
        if at > last or not (tokens[at].token_type is _VAR or is_name(tokens[at])):
            return at
        end = at + 1
        while end < last and tokens[end].token_type is _DOT:
            end += 1 if tokens[end + 1].token_type is _DOT else 2
        return at if end == at + 1 and word(tokens[at]) in _NOT_NAMES else end

    def _add(self, at: int, end: int, start: int, role: Role = "written") -> None:
        if end > at + 1 or (end > at and self._tokens[at].text.lower() not in self._ctes):
            self._found.tables.append(Mention(self._tokens[end - 1].start, self._tokens[at:end], start, role))

    def _source(self, at: int, start: int) -> int:
        end = self._name_end(at)
        if end == at + 1 and self._tokens[at].text.upper() == "ONLY":
            at, end = end, self._name_end(end)
        is_call = end < self._count and self._tokens[end].token_type is _OPEN
        if not is_call and self._tokens[end - 1].text.upper() != "DUAL":
            self._add(at, end, start, "read")
        return end

    def _sources(self, at: int, start: int) -> None:
        """Records the tables of a list such as `a x, b AS y`.

        It stops at the first item that is more than a name and an alias, such as a subquery.
        """
        tokens = self._tokens
        last = self._count - 1
        while at < (end := self._source(at, start)) < last:
            end += tokens[end].token_type is _AS
            end += end < last and tokens[end].token_type is _VAR
            if tokens[end].token_type is not _COMMA:
                return
            at = end + 1

    def _target(self, at: int, start: int) -> None:
        tokens = self._tokens
        while at < self._count and tokens[at].text.upper() in _BEFORE_NAME:
            at += 1
        end = self._name_end(at)
        # Skip StarRocks' `FILES ("path" = ...)`, which is a function and not a table.
        if not (end + 2 < self._count and tokens[end + 2].text == "=" and tokens[end].token_type is _OPEN):
            self._add(at, end, start)

    def _created(self, at: int, start: int) -> None:
        at = self._skip(at, _CREATE_OPTIONS)
        kind = self._word(at)
        at = self._skip(at + 1, _BEFORE_NAME)
        end = self._name_end(at)
        if kind in _CREATED:
            self._add(at, end, start)
        if self._word(end) == "CLONE":
            self._source(end + 1, start)

    def _altered(self, at: int, start: int) -> None:
        at = self._skip(at, _CREATE_OPTIONS)
        kind = self._word(at)
        at = self._skip(at + 1, _BEFORE_NAME)
        end = self._name_end(at)
        moves_tables = kind in ("SCHEMA", "DATABASE") and self._word(end) in ("RENAME", "SWAP", "TRANSFER")
        if moves_tables or (kind in _CREATED and (self._shares_rows(end) or self._changes_columns(end))):
            self._add(at, end, start, "altered")

    def _shares_rows(self, at: int) -> bool:
        """Whether a PostgreSQL ALTER TABLE makes one table show the rows of another."""
        action = self._word(at)
        is_attach = action == "ATTACH" and self._dialect != "clickhouse"
        return action == "INHERIT" or is_attach

    def _changes_columns(self, at: int) -> bool:
        """Whether an ALTER TABLE adds, drops, renames or moves a column.

        A new type or default does not count.
        """
        at += 3 * (self._word(at) == "ON")
        while True:
            action = self._word(at)
            what = self._word(self._skip(at + 1, _ACTION_FILLERS)).partition(" ")[0]
            # In T-SQL, `DROP name` drops a constraint.
            if action == "DROP" and what != "COLUMN" and self._dialect in TSQL_DIALECTS:
                what = "CONSTRAINT"
            if action in ("ADD", "DROP", "RENAME") and what not in _NOT_COLUMNS:
                return True
            if (action, what) in (("REPLACE", "COLUMNS"), ("SET", "UNUSED")):
                return True
            depth, first = 0, at
            while at < self._count and ((token_word := self._word(at)) != "," or depth):
                if token_word == ";" or (token_word in _NEXT_STATEMENT and at > first):
                    return False
                if action in ("CHANGE", "MODIFY", "ALTER") and token_word in ("AFTER", "FIRST") and not depth:
                    return True
                depth += (token_word == "(") - (token_word == ")")
                at += 1
            if at >= self._count:
                return False
            at += 1
