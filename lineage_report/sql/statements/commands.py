"""Rewrites statements that sqlglot cannot parse into ones that it can, with the same lineage.

For example, `REPLACE INTO t …` becomes `INSERT INTO t …`.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from operator import is_not

from sqlglot import exp
from sqlglot.errors import SqlglotError

from lineage_report.sql.dialects import get_dialect
from lineage_report.sql.quote_patterns import QUOTED_NAME, STRING, quoted
from lineage_report.sql.script import read_in_parts
from lineage_report.sql.script.mentions import Mentions
from lineage_report.sql.script.tsql.renames import renamed_kind
from lineage_report.sql.statements import pipelines
from lineage_report.sql.statements.model import storage, topic
from lineage_report.sql.steps import Assign, Call, Sql, Step, Unreadable

# The most times that one statement is rewritten. A rewrite may match another rule, and each is parsed again.
_MAX_REWRITES = 4

_PART = rf"(?:[\w$#]+|{QUOTED_NAME})"
_NAME = rf"({_PART}(?:\.{_PART})*)"
_ALTER = rf"ALTER TABLE (?:IF EXISTS )?(?:ONLY )?{_NAME} "
_CREATE = r"CREATE (?:OR (?:REPLACE|ALTER) )?"
# Matches a string, with its content as a group.
_STRING = quoted("'", backslash=True, capture=True)
# Matches a path in single or double quotes. The MySQL family accepts both for a string.
_PATH = r"""["']([^"']*)["']"""

_MOVES_NO_DATA = re.compile(
    r"(?:ABORT|ADD|ANALYZE|ATTACH|BACKUP|BEGIN\s*(?:$|TRAN|WORK|ISOL|READ)|CHECK|CHECKPOINT|CLEAR|CLOSE|CLUSTER"
    r"|COLLECT|COMMENT|COMMIT|COMPUTE|DBCC|DEALLOCATE|DELIMITER|DENY|DESC|DESCRIBE|DETACH|DISABLE|DISCARD|DROP"
    r"|ENABLE|END|EXPLAIN|FLUSH|GO|GRANT|INSTALL|INVALIDATE|KILL|LIST|LISTEN|LOCK|LS|MSCK|NOTIFY|OPTIMIZE|PRAGMA"
    r"|PRINT|PURGE|RAISERROR|REASSIGN|RECONFIGURE|REFRESH|REINDEX|RELEASE|REMOVE|REPAIR|RESET|REVOKE|RM|ROLLBACK"
    r"|RENAME\s+(?:INDEX|SEQUENCE|USER|ROLE|TABLESPACE)"
    r"|SAVEPOINT|SECURITY|SHOW|START|SYSTEM|UNCACHE|UNDROP|UNLOCK|UNSET|UPDATE\s+STATISTICS|USE|VACUUM)\b",
    re.IGNORECASE,
)
# Matches EXPLAIN ANALYZE, which runs its statement as well as explaining it. The group is that statement.
_EXPLAIN_AND_RUN = (
    r"EXPLAIN(?: ANALY[SZ]E(?: VERBOSE)? |\s*\([^()]*?\bANALY[SZ]E\b(?!\s+(?:FALSE|OFF|0)\b)[^()]*\)\s*)"
    r"((?:INSERT|UPDATE|DELETE|MERGE|CREATE|WITH|SELECT)\b.*)"
)
_HOLDS_DATA_WORDS = re.compile(
    r"\b(?:SELECT|INSERT\s+INTO|MERGE\s+INTO|COPY\s+INTO|CLONE|EXCHANGE|SWAP|(?:REPLACE|MOVE)\s+PARTITION)\b",
    re.IGNORECASE,
)
_CREATES_DATA = re.compile(
    r"CREATE\s+(?:\w+\s+){0,4}?(?:TABLE|VIEW|PROC|PROCEDURE|TRIGGER|PACKAGE\s+BODY|PIPE|STREAM|TASK|FLOW)\b",
    re.IGNORECASE,
)


class _Rewriter:
    """Builds the syntax trees that replace a statement. The rules in `_RULES` call its methods."""

    def __init__(self, dialect: str, depth: int) -> None:
        self.dialect, self.depth = dialect, depth

    def table(self, name: str) -> exp.Table:
        return exp.to_table(name, dialect=get_dialect(self.dialect))

    def table_beside(self, other: str, name: str) -> exp.Table:
        """Build a table whose database defaults to that of the table or job `other`."""
        table = self.table(name)
        table.set("db", table.args.get("db") or self.table(other).args.get("db"))
        return table

    def trees(self, text: str) -> list[exp.Expr]:
        steps = [step for part in read_steps(text, self.dialect, self.depth + 1) for step in part]
        trees = [step.tree for step in steps if isinstance(step, Sql)]
        if not trees or len(trees) != len(steps):
            raise SqlglotError
        return trees

    def alter(self, name: str, action: exp.Expr) -> list[exp.Expr]:
        return [exp.Alter(this=self.table(name), kind="TABLE", actions=[action])]

    def rename(self, pairs: str) -> list[exp.Expr]:
        return [
            tree
            for old, new in re.findall(rf"(?:^|,)\s*{_NAME}\s+(?:TO|AS)\s+{_NAME}", pairs, re.IGNORECASE)
            for tree in self.alter(old, exp.AlterRename(this=self.table(new)))
        ]

    def set_schema(self, name: str, schema: str) -> list[exp.Expr]:
        moved = self.table(name)
        moved.set("db", self.table(schema).this)
        return self.alter(name, exp.AlterRename(this=moved))

    def move(self, target: str, source: str) -> list[exp.Expr]:
        return [exp.Insert(this=self.table(target), source=self.table(source), by_name=True)]

    def unload(self, query: str, dollar_quoted: str, path: str) -> list[exp.Expr]:
        text = dollar_quoted or re.sub(r"''|\\'", "'", query)
        return [exp.Copy(this=self.trees(text)[0], files=[storage(path)])]

    def load(self, path: str, name: str) -> list[exp.Expr]:
        return [exp.Copy(this=self.table(name), kind=True, files=[storage(path)])]

    def store(self, query: str, path: str) -> list[exp.Expr]:
        return self.unload("", query, path)

    def load_job(self, job: str, name: str, sources: list[exp.Table]) -> exp.Expr:
        """Build the COPY for a StarRocks or Doris load job. The table defaults to the job's database."""
        return exp.Copy(this=self.table_beside(job, name), kind=True, files=sources)

    def broker_load(self, job: str, text: str) -> list[exp.Expr]:
        loads = re.findall(rf"(?i)\bINFILE\s*\(([^()]*)\)\s*(?:NEGATIVE\s+)?INTO\s+TABLE\s+{_NAME}", text)
        return [self.load_job(job, name, [*map(storage, re.findall(_PATH, paths))]) for paths, name in loads]

    def piped_view(self, name: str, target: str, query: str) -> list[exp.Expr]:
        """Build ClickHouse's `CREATE MATERIALIZED VIEW … TO target`, which other dialects cannot parse."""
        (view,) = self.trees(f"CREATE VIEW {name} AS {query}")
        view.set("properties", exp.Properties(expressions=[exp.ToTableProperty(this=self.table(target))]))
        return [view]

    def stage(self, name: str, url: str) -> list[exp.Expr]:
        option = exp.Property(this=exp.var("URL"), value=exp.Literal.string(url))
        return [
            exp.Create(this=self.table(name), kind="STAGE", properties=exp.Properties(expressions=[option]))
        ]

    def use(self, kind: str, name: str) -> list[exp.Expr]:
        return [exp.Use(kind=exp.var(kind), this=self.table(name))]

    def view(self, name: str, table: str) -> list[exp.Expr]:
        return self.trees(f"CREATE VIEW {name} AS SELECT * FROM {table}")

    def recursive_view(self, name: str, columns: str, query: str) -> list[exp.Expr]:
        own = name.rpartition(".")[2]
        return self.trees(
            f"CREATE VIEW {name} AS WITH RECURSIVE {own}{columns} AS ({query}\n) SELECT * FROM {own}"
        )

    def aliased_insert(self, name: str, alias: str, columns: str, rest: str) -> list[exp.Expr]:
        """Remove the alias from Oracle's `INSERT INTO orders o (o.id) …`, so that it can be parsed."""
        bare, count = re.subn(rf"\b{alias}\.", "", columns, flags=re.IGNORECASE)
        if not count:
            raise SqlglotError
        return self.trees(f"INSERT INTO {name} ({bare}){rest}")

    def without_clause(self, head: str, tail: str) -> list[exp.Expr]:
        return self.trees(f"{head} {tail}")

    def flow(self, text: str) -> list[exp.Expr]:
        return pipelines.flow(text, get_dialect(self.dialect), self.trees)

    def search_path(self, schemas: str) -> list[exp.Expr]:
        listed = [name.strip(" '\n") for name in schemas.split(",")]
        tables = [
            self.table(name) for name in listed if name and name.strip('"') not in ("$user", "pg_catalog")
        ]
        return [exp.Use(kind=exp.Var(this="PATH"), expressions=tables)]


def _rule(pattern: str, build: Callable[..., list[exp.Expr]]) -> tuple[str, Callable[..., list[exp.Expr]]]:
    """Pair a pattern with the function that rewrites it. A space in the pattern matches any whitespace.

    Patterns are not compiled until a statement needs them, because compiling them all takes 40 ms.
    """
    return "(?is)" + pattern.replace(" ", r"(?<!\s)\s++"), build


_EXPLAIN_RULE = _rule(_EXPLAIN_AND_RUN, _Rewriter.trees)
_RULES = [
    _EXPLAIN_RULE,
    _rule(r"REPLACE (TABLE .*)", lambda r, rest: r.trees(f"CREATE {rest}")),
    _rule(
        r"REPLACE (?:(?:LOW_PRIORITY|DELAYED) )?(?:INTO )?(?!VIEW\b|TABLE\b)(.*)",
        lambda r, rest: r.trees(f"INSERT INTO {rest}"),
    ),
    _rule(r"UPSERT INTO (.*)", lambda r, rest: r.trees(f"INSERT INTO {rest}")),
    _rule(r"REPLACE (VIEW .*)", lambda r, rest: r.trees(f"CREATE {rest}")),
    _rule(r"RENAME (?:TABLES? |VIEW )?(?!USER\b|DATABASE\b|COLUMN\b)(.*)", _Rewriter.rename),
    _rule(
        rf"EXCHANGE TABLES {_NAME} AND {_NAME}", lambda r, a, b: r.alter(a, exp.SwapTable(this=r.table(b)))
    ),
    _rule(rf"{_ALTER}SET SCHEMA {_NAME}", _Rewriter.set_schema),
    _rule(rf"{_ALTER}EXCHANGE (?:SUB)?PARTITION\b.*?\bWITH TABLE {_NAME}", _Rewriter.move),
    _rule(
        rf"{_ALTER}(?:APPEND|(?:ATTACH|REPLACE) PARTITION\b.*?\S) FROM {_NAME}\s*(?:$|IGNORE|FILL)",
        _Rewriter.move,
    ),
    _rule(rf"{_ALTER}ATTACH PARTITION {_NAME} (?:FOR VALUES|DEFAULT)\b", _Rewriter.move),
    _rule(rf"{_ALTER}(?:SWITCH|MOVE PARTITION)\b.*?\bTO (?:TABLE )?{_NAME}", lambda r, a, b: r.move(b, a)),
    _rule(rf"{_ALTER}(?:ON CLUSTER \S+ )?UPDATE (.*)", lambda r, a, rest: r.trees(f"UPDATE {a} SET {rest}")),
    _rule(rf"UNLOAD\s*\(\s*(?:{_STRING}|\$\$(.*?)\$\$)\s*\)\s*TO\s*{_STRING}", _Rewriter.unload),
    _rule(rf"UNLOAD\s*\((.*)\)\s*TO\s*{_STRING}", _Rewriter.store),
    _rule(rf"LOAD DATA (?:\w+ )*?IN(?:FILE|PATH)\s*{_STRING}\s*(?:\w+ )?INTO TABLE {_NAME}", _Rewriter.load),
    _rule(r"SET (?:SESSION |LOCAL )?search_path\s*(?:TO\b|=)(.*)", _Rewriter.search_path),
    _rule(
        rf"(?:SET (?:CURRENT[\s_]+)?SCHEMA|(?:SET SESSION )?DATABASE)\b[\s=]*'?{_NAME}'?\s*\Z",
        _Rewriter.search_path,
    ),
    _rule(rf"(?:SET|USE) CATALOG '?{_NAME}'?\s*\Z", lambda r, name: r.use("CATALOG", name)),
    _rule(rf"SET @@dataset_id\s*=\s*{_PATH}", lambda r, name: r.use("SCHEMA", f"`{name}`")),
    _rule(rf"SET @@dataset_project_id\s*=\s*{_PATH}", lambda r, name: r.use("CATALOG", f"`{name}`")),
    _rule(
        rf"(?:CREATE (?:\w+ ){{0,3}}?|ALTER )STAGE (?:IF (?:NOT )?EXISTS )?{_NAME} .*?\bURL\s*=\s*{_STRING}",
        _Rewriter.stage,
    ),
    _rule(
        rf"""INSERT INTO FILES\s*\((?=.*?["']path["']\s*=\s*{_PATH})"""
        rf"""(?:{STRING}|{QUOTED_NAME}|[^()"'])*+\)(.*)""",
        lambda r, path, query: r.store(query, path),
    ),
    _rule(rf"SWITCH {_NAME}\s*\Z", lambda r, name: r.use("CATALOG", name)),
    _rule(r"(?:SUBMIT\b.*?\bTASK\b.*?\bAS|CREATE JOB .*?\bDO) ((?:INSERT|CREATE)\b.*)", _Rewriter.trees),
    _rule(
        rf"{_ALTER}(?:REPLACE WITH TABLE|SWAP WITH) {_NAME}",
        lambda r, a, b: r.alter(a, exp.SwapTable(this=r.table_beside(a, b))),
    ),
    _rule(rf"LOAD LABEL {_NAME}(.*)", _Rewriter.broker_load),
    _rule(
        rf"""CREATE ROUTINE LOAD {_NAME} ON {_NAME}.*?["']kafka_topic["']\s*=\s*{_PATH}""",
        lambda r, job, name, source: [r.load_job(job, name, [topic(source)])],
    ),
    _rule(
        rf"{_CREATE}MATERIALIZED VIEW (?:IF NOT EXISTS )?{_NAME} "
        rf"(?:(?!AS\b)(?:{STRING}|[\w.,]+) )*?TO {_NAME}"
        r".*?\bAS\s*(\(?\s*(?:SELECT|WITH)\b.*)",
        _Rewriter.piped_view,
    ),
    _rule(
        rf"{_ALTER}(?:ON CLUSTER \S+ )?MODIFY QUERY (.*)",
        lambda r, name, query: r.trees(f"CREATE VIEW {name} AS {query}"),
    ),
    _rule(rf"ALTER SESSION SET CURRENT_SCHEMA\s*=\s*{_NAME}", _Rewriter.search_path),
    _rule(
        rf"{_CREATE}STREAM (?:IF NOT EXISTS )?{_NAME} .*?\bON (?:\w+ )?(?:TABLE|VIEW) {_NAME}",
        _Rewriter.view,
    ),
    _rule(
        rf"{_CREATE}(?:TASK|PIPE) .*?\bAS ((?:INSERT|MERGE|UPDATE|DELETE|COPY|CREATE|WITH)\b.*)",
        _Rewriter.trees,
    ),
    _rule(
        rf"{_CREATE}SNAPSHOT TABLE (?:IF NOT EXISTS )?{_NAME} CLONE {_NAME}",
        lambda r, copy, table: r.trees(f"CREATE TABLE {copy} CLONE {table}"),
    ),
    _rule(
        r"UPDATE\s*(\(\s*SELECT\b.*\))\s*(\w+ )?SET (.*)",
        lambda r, query, alias, rest: r.trees(
            f"WITH {alias or 'v'} AS {query} UPDATE {alias or 'v'} SET {rest}"
        ),
    ),
    _rule(
        r"(MERGE .*?\s)DELETE WHERE (.*?)(\bWHEN NOT MATCHED\b.*|\Z)",
        lambda r, head, condition, rest: r.trees(f"{head}WHEN MATCHED AND {condition}\nTHEN DELETE {rest}"),
    ),
    _rule(rf"{_CREATE}(?:\w+ ){{0,2}}?SYNONYM (?:IF NOT EXISTS )?{_NAME} FOR {_NAME}", _Rewriter.view),
    _rule(rf"{_CREATE}MATERIALIZED VIEW {_NAME} .*?\bAS REPLICA OF {_NAME}", _Rewriter.view),
    _rule(
        rf"ALTER (?:MATERIALIZED VIEW|(?:DYNAMIC|FOREIGN|EXTERNAL|ICEBERG) TABLE) (?:IF EXISTS )?{_NAME}"
        rf" (RENAME TO|SWAP WITH) {_NAME}",
        lambda r, old, verb, new: r.trees(f"ALTER TABLE {old} {verb} {new}"),
    ),
    # In Teradata's `UPDATE t FROM s SET …`, sqlglot takes SET for the alias of `s`. So give `s` an alias.
    _rule(
        rf"(UPDATE {_PART}(?:\.{_PART})* FROM\b.*?[\s,.])(?<!\bAS\s)({_PART}) (SET .*)",
        lambda r, head, last, rest: r.trees(f"{head}{last} AS {last} {rest}"),
    ),
    _rule(r"(?:LOCK(?:ING)? (?:\S+ ){1,2}?(?:FOR|IN) \w+ (?:(?:MODE|NOWAIT) )*)++(.*)", _Rewriter.trees),
    _rule(r"\(\s*((?:INSERT|UPDATE|DELETE|MERGE|CREATE)\b.*)\)\s*\Z", _Rewriter.trees),
    _rule(
        rf"INSERT OVERWRITE (?:LOCAL )?DIRECTORY (?>USING\b.*?\bpath'?[\s=]*)?{_STRING}.*?"
        r"((?:\(\s*)?\b(?:SELECT|WITH)\b.*)",
        lambda r, path, query: r.store(query, path),
    ),
    _rule(
        rf"((?:SELECT|WITH)\b.*?)\bINTO (?:OUT|DUMP)FILE\s*{_PATH}(?:(?:{STRING}|[^'])*?(\bFROM\b.*))?",
        lambda r, head, path, tail: r.store(f"{head} {tail or ''}", path),
    ),
    _rule(
        rf"EXPORT TABLE {_NAME}.*?\bTO\s*{_PATH}",
        lambda r, table, path: r.store(f"SELECT * FROM {table}", path),
    ),
    _rule(
        rf"IMPORT (?:EXTERNAL )?TABLE {_NAME}.*?\bFROM\s*{_STRING}",
        lambda r, table, path: r.load(path, table),
    ),
    _rule(
        rf"MERGE INTO {_NAME} USING (.*?\S) REMOVE DUPLICATES",
        lambda r, table, rest: r.trees(f"MERGE INTO {table} USING {rest} WHEN NOT MATCHED THEN INSERT *"),
    ),
    _rule(
        rf"{_CREATE}(?:SECURE )?RECURSIVE VIEW {_NAME}\s*(\([^()]*\))\s*AS\b(.*)", _Rewriter.recursive_view
    ),
    _rule(rf"INSERT (?:/\*.*?\*/\s*)?INTO {_NAME} (\w+)\s*\(([^()]*)\)(.*)", _Rewriter.aliased_insert),
    _rule(
        r"((?:APPLY CHANGES|AUTO CDC|CREATE FLOW|CREATE\b.*?\bFLOW (?:AUTO CDC|INSERT))\b.*)", _Rewriter.flow
    ),
    # Clauses that move no data.
    *(
        _rule(rf"((?:{verbs})\b.*?\S) {clause}(.*)", _Rewriter.without_clause)
        for verbs, clause in [
            ("INSERT|MERGE|WITH", "OVERRIDING (?:SYSTEM|USER) VALUE"),
            ("INSERT", r"IF NOT EXISTS\b"),
            ("INSERT", rf"WITH LABEL (?!AS\b){_PART}"),
            ("INSERT|UPDATE|DELETE|MERGE", r"LOG ERRORS\b.*"),
            ("CREATE|ALTER", "WITH (?:(?:CASCADED|LOCAL) )?CHECK OPTION"),
            ("CREATE", f"COMMENT IS {STRING}"),
            ("CREATE", r"(?:DEEP|SHALLOW)(?=\s+CLONE\b)"),
            ("CREATE", rf"(?:VERSION|TIMESTAMP) AS OF (?:\d+|{STRING})"),
        ]
    ),
    # A CREATE … AS SELECT with options that sqlglot cannot parse. The options are dropped.
    _rule(
        rf"{_CREATE}((?:TEMP(?:ORARY)? )?)(?:\w+ ){{0,3}}?(TABLE|VIEW) (?:IF NOT EXISTS )?{_NAME}"
        rf"(\s*\([^()]*\))?(?: (?!AS\b|TO\b)(?:{STRING}|[^'])*?)\bAS\s*(\(?\s*(?:SELECT|WITH)\b.*)",
        lambda r, temp, kind, name, columns, query: r.trees(
            f"CREATE {temp}{kind} {name}{columns or ''} AS {query}"
        ),
    ),
]


def read_steps(
    text: str, dialect: str, depth: int = 0, mentions: Mentions | None = None
) -> Iterator[list[Step]]:
    """Parse a script as `read_in_parts` does, and deal with the statements that sqlglot cannot parse.

    Each of those is rewritten if a rule matches, dropped if it moves no data, and otherwise marked as
    unreadable.
    """
    for parsed in read_in_parts(text, dialect, mentions):
        steps = _rewritten(parsed, text, dialect, depth)
        if mentions and (
            len(steps) != len(parsed) or any(map(is_not, steps, parsed)) or Unreadable in map(type, steps)
        ):
            mentions.has_unparsed = True
        # The reader may still refer to this list, which must not keep the trees alive.
        parsed.clear()
        yield steps


def _rewritten(parsed: list[Step], text: str, dialect: str, depth: int) -> list[Step]:
    steps: list[Step] = []
    for step in parsed:
        if isinstance(step, Unreadable):
            steps += _by_rule(text[step.start : step.end], step, dialect, depth) or [step]
        elif isinstance(step, Call) and step.routine.name.lower() == "sp_rename":
            steps += _sp_rename(step, dialect, text)
        elif isinstance(step, Sql) and isinstance(step.tree, exp.Command):
            rest = step.tree.expression
            command = f"{step.tree.name} {rest.name if isinstance(rest, exp.Expr) else rest or ''}".strip()
            steps += _by_rule(command, step, dialect, depth) or _unread(command, step)
        elif isinstance(step, Sql) and isinstance(step.tree, exp.Alter):
            copies_rows = step.tree.find(exp.ReplacePartition)
            rewritten = _by_rule(text[step.start : step.end], step, dialect, depth) if copies_rows else []
            steps += rewritten or _with_corrected_renames(step)
        elif (isinstance(step, Sql) and isinstance(step.tree, exp.Set)) or (
            isinstance(step, Assign) and text.startswith("@@", step.start + len("SET "))
        ):
            steps += _by_rule(text[step.start : step.end], step, dialect, depth) or [step]
        else:
            steps.append(step)
    return steps


def _by_rule(text: str, step: Step, dialect: str, depth: int = 0) -> list[Step]:
    for pattern, build in _RULES if depth < _MAX_REWRITES else ():
        if found := re.match(pattern, text):
            with suppress(SqlglotError, RecursionError):
                trees = build(_Rewriter(dialect, depth), *found.groups())
                return [Sql(step.start, step.end, step.line, tree) for tree in trees]
    return []


def _unread(text: str, step: Step) -> list[Step]:
    verb = re.split(r"\W", text, maxsplit=1)[0].upper()
    defines_no_rows = verb in ("ALTER", "SET", "DECLARE", "CREATE") and not _CREATES_DATA.match(text)
    is_harmless = _MOVES_NO_DATA.match(text) and not re.match(_EXPLAIN_RULE[0], text)
    if is_harmless or (defines_no_rows and not _HOLDS_DATA_WORDS.search(text)):
        return []
    is_dynamic = verb in ("EXEC", "EXECUTE", "PREPARE")
    reason = "The statement runs dynamic SQL" if is_dynamic else f"This form of {verb} is not read"
    return [Unreadable(step.start, step.end, step.line, reason)]


def _with_corrected_renames(step: Sql) -> list[Step]:
    """Correct two statements that sqlglot parses as the rename of a table.

    The rename of an index is dropped, and `ALTER TABLE t RENAME a TO b` becomes the rename of a column.
    """
    tree = step.tree
    renames = [action for action in tree.args.get("actions") or () if isinstance(action, exp.AlterRename)]
    if renames and not tree.text("kind").upper().endswith(("TABLE", "VIEW")):
        return []
    for option in tree.args.get("options") or ():
        if renames and isinstance(option, exp.ToTableProperty):
            old, new = exp.Column(this=renames[-1].this.this), exp.Column(this=option.this.this)
            renames[-1].replace(exp.RenameColumn(this=old, to=new))
    return [step]


def _sp_rename(call: Call, dialect: str, script: str) -> list[Step]:
    values = [value.name for _, value in call.arguments if isinstance(value, exp.Literal | exp.National)]
    if len(values) != len(call.arguments) or len(values) < 2:
        return [Unreadable(call.start, call.end, call.line, "The statement renames a table by dynamic SQL")]
    old, new, kind = [*values, "OBJECT"][:3]
    path = [part.strip('[]"') for part in old.split(".")]
    if kind.upper() != "OBJECT" or renamed_kind(path, new, script) != "table":
        return []
    command = f"RENAME TABLE {old} TO {new}"
    return _by_rule(command, call, dialect) or _unread(command, call)
