"""Reads T-SQL's CREATE, ALTER and DROP.

sqlglot knows few of the options of a table, and lineage needs only names. So tables are read from their
tokens, without the parser.
"""

from sqlglot import exp

from lineage_report.sql.script.source import Source, UnreadableError
from lineage_report.sql.script.targets import is_name
from lineage_report.sql.script.tokens import STRINGS
from lineage_report.sql.script.tsql.fragment import Fragment, select_all
from lineage_report.sql.script.tsql.parsing import parse
from lineage_report.sql.script.tsql.splitter import object_kind_index

_NOT_COLUMNS = frozenset(
    {"CHECK", "CLUSTERED INDEX", "CONSTRAINT", "DEFAULT", "FOREIGN KEY", "INDEX", "PRIMARY KEY", "UNIQUE"}
)


def required_table(fragment: Fragment, index: int) -> tuple[exp.Table, int]:
    table, after = fragment.table(index)
    if table is None:
        raise UnreadableError("The statement cannot be parsed: a name was expected")
    return table, after


def column_definitions(body: Fragment) -> list[exp.ColumnDef]:
    columns = []
    for item in body.split():
        if item.at(0) in _NOT_COLUMNS or item.words[:2] == ["PERIOD", "FOR"] or not is_name(item.tokens[0]):
            continue
        column = exp.ColumnDef(this=exp.Identifier(this=item.tokens[0].text, quoted=not item.words[0]))
        # An INSERT with no column list skips computed columns and identity columns, so both are marked.
        if item.at(1) == "AS":
            column.set(
                "constraints", [exp.ColumnConstraint(kind=exp.ComputedColumnConstraint(this=exp.Null()))]
            )
        elif "IDENTITY" in item.words:
            column.set("constraints", [exp.ColumnConstraint(kind=exp.GeneratedAsIdentityColumnConstraint())])
        columns.append(column)
    return columns


def create_table(table: exp.Table, columns: list[exp.ColumnDef]) -> exp.Create:
    create = exp.Create(this=exp.Schema(this=table, expressions=columns), kind="TABLE")
    if table.this.args.get("temporary"):
        create.set("properties", exp.Properties(expressions=[exp.TemporaryProperty()]))
    return create


def read_definition(source: Source, fragment: Fragment) -> list[exp.Expr]:
    """Reads CREATE or ALTER of a table, view or synonym. Other objects, such as an index, give no trees."""
    index = object_kind_index(fragment)
    index += fragment.at(index) in ("EXTERNAL", "MATERIALIZED", "REMOTE", "TEMPORARY", "TEMP")
    kind = fragment.at(index)
    if kind == "SYNONYM":
        synonym, after = required_table(fragment, index + 1)
        rows = select_all(required_table(fragment, after + 1)[0])
        return [exp.Create(this=synonym, kind="VIEW", expression=rows)]
    if kind not in ("TABLE", "VIEW"):
        return []
    if fragment.at(index + 1) == "IF":
        fragment = fragment[: index + 1] + fragment[index + 4 :]
    table, after = required_table(fragment, index + 1)
    if kind == "TABLE" and fragment.words[0] == "ALTER":
        return _alter_table(fragment, table, after)
    columns_end = fragment.after_group(after) if fragment.at(after) == "(" else after
    body = fragment.find(("AS",), columns_end)
    if kind == "VIEW" and fragment.find(("TO",), after) < body:
        raise UnreadableError("The statement cannot be parsed: a T-SQL view fills no table with TO")
    if fragment.at(body + 1) == "CLONE":
        return [
            exp.Create(this=table, kind=kind, clone=exp.Clone(this=required_table(fragment, body + 3)[0]))
        ]
    if fragment.at(body + 1) in ("SELECT", "WITH", "("):
        create = parse(
            source, Fragment.of(f"CREATE {kind}") + fragment[index + 1 : columns_end] + fragment[body:]
        )
        if not isinstance(create, exp.Create):
            raise UnreadableError("The statement's query cannot be parsed")
        create.set("replace", fragment.words[0] == "ALTER" or fragment.at(1) == "OR")
        return [create]
    if kind == "VIEW" or (columns_end == after and body == len(fragment)):
        raise UnreadableError("The statement cannot be parsed: it has neither columns nor a query")
    if columns_end == after:
        return []
    create = create_table(table, column_definitions(fragment.inside(after)))
    options = fragment.inside(columns_end + 1).split() if fragment.at(columns_end + 1) == "(" else []
    for option in options:
        if option.at(0) == "LOCATION":
            location = exp.LocationProperty(this=exp.Literal.string(option.tokens[-1].text))
            create.set("properties", exp.Properties(expressions=[location]))
    return [create]


def _alter_table(fragment: Fragment, table: exp.Table, index: int) -> list[exp.Expr]:
    index += 2 * (fragment.at(index) == "WITH")
    actions: list[exp.Expr] = []
    if fragment.at(index) == "SWITCH":
        target, _ = required_table(fragment, fragment.find(("TO",), index) + 1)
        return [exp.Insert(this=target, expression=select_all(table))]
    if fragment.at(index) == "ADD":
        actions += column_definitions(fragment[index + 1 + (fragment.at(index + 1) == "COLUMN") :])
    elif fragment.at(index) == "DROP":
        # In `DROP CONSTRAINT c, COLUMN a, b`, a name without a keyword is of the same kind as the one before.
        is_column = False
        for item in fragment[index + 1 :].split():
            is_column = item.at(0) == "COLUMN" or (is_column and item.at(0) not in ("CONSTRAINT", "PERIOD"))
            if is_column:
                actions.append(exp.Drop(tables=[exp.column(item.tokens[-1].text)], kind="COLUMN"))
    return [_alter(table, actions)] if actions else []


def _alter(table: exp.Table, actions: list[exp.Expr]) -> exp.Alter:
    return exp.Alter(this=table, kind="TABLE", actions=actions)


def read_drop(source: Source, fragment: Fragment) -> list[exp.Expr]:
    if fragment.at(1) not in ("TABLE", "VIEW"):
        return []
    names = fragment[4 if fragment.at(2) == "IF" else 2 :]
    return [parse(source, fragment[:2] + name) for name in names.split()]


def read_bulk_insert(fragment: Fragment) -> exp.Copy:
    """Reads BULK INSERT or COPY INTO. The options are dropped, because they may hold secrets."""
    table, after = required_table(fragment, 2)
    files = fragment[fragment.find(("FROM",), after) + 1 : fragment.find(("WITH",), after)].tokens
    target: exp.Expr = table
    if fragment.at(after) == "(":
        target = exp.Schema(
            this=table, expressions=[c.this for c in column_definitions(fragment.inside(after))]
        )
    paths = [exp.Literal.string(token.text) for token in files if token.token_type in STRINGS]
    return exp.Copy(this=target, kind=True, files=paths)


def rename_table(table: exp.Table, name: str) -> exp.Alter:
    """Builds the ALTER that gives a table a new name in the same schema."""
    schema = {key: exp.Identifier(**part.args) for key in ("db", "catalog") if (part := table.args.get(key))}
    return _alter(table, [exp.AlterRename(this=exp.Table(this=exp.to_identifier(name), **schema))])


def rename_column(table: exp.Table, column: str, name: str) -> exp.Alter:
    return _alter(table, [exp.RenameColumn(this=exp.column(column), to=exp.column(name))])
