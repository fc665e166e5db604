"""The steps that a script is parsed into: a flat list, without control flow or dialect-specific syntax.

Variables are named as the SQL writes them, in lower case: `@total`, `v_total`.
"""

from dataclasses import dataclass, field

from sqlglot import exp

# The key, in the `meta` of Flink's CREATE TABLE, of the names of the tables or topics that it stands for.
CONNECTED_TABLES = "connected_tables"
# The key, in the `meta` of a statement, of the unset variables that stand for whole clauses in it.
UNSET_CLAUSES = "unset_clauses"


@dataclass(slots=True)
class Step:
    """The base of all steps.

    `start` and `end` are character offsets in the script, and `line` counts from 1.
    """

    start: int
    end: int
    line: int
    # Its position among the steps of its program. It identifies the step when a script is parsed again.
    number: int = field(default=0, kw_only=True, compare=False)


@dataclass(slots=True)
class Sql(Step):
    """An ordinary SQL statement.

    A query inside an IF condition or a RETURN also becomes a `Sql` step, because it reads tables.
    """

    tree: exp.Expr
    # The INSERT that an OUTPUT INTO clause implies. It selects from `inserted`, `deleted` and the statement's
    # own tables.
    output: exp.Insert | None = None
    # The variables that receive its OUTPUT or RETURNING list.
    returning_into: tuple[str, ...] = ()


@dataclass(slots=True)
class Unreadable(Step):
    """A statement that may move data but cannot be parsed, and so becomes a gap.

    `reason` is published in the report, so it must not quote a literal.
    """

    reason: str
    # The table that the statement writes, if its first words make that certain.
    target: exp.Table | None = None


@dataclass(slots=True)
class BeginRoutine(Step):
    name: exp.Table
    kind: str
    parameters: tuple[str, ...] = ()
    out_parameters: tuple[str, ...] = ()
    # A trigger's table, which `inserted`, `deleted`, `new` and `old` stand for.
    on_table: exp.Table | None = None
    # The function's declared return type, if it is a table or composite type. It names the result's columns.
    row_type: exp.Table | None = None
    # For a package's specification: each of its variables, and whether that is a constant.
    public_variables: dict[str, bool] = field(default_factory=dict)


@dataclass(slots=True)
class EndRoutine(Step):
    pass


@dataclass(slots=True)
class Declare(Step):
    """Declares scalar or record variables.

    After this step, these names can mean variables instead of columns.
    """

    names: tuple[str, ...]
    # If true, this step marks the end of the variables' block instead, so the names mean columns again.
    ended: bool = False
    # Set if the variables are a package's, which all its routines share. Those of its specification, which
    # may be in another script, are then declared too, except the ones that a parameter hides.
    package: exp.Table | None = None
    hidden: tuple[str, ...] = ()


@dataclass(slots=True)
class Assign(Step):
    """Assigns a query's columns to variables by position, as SET, SELECT INTO, FETCH and query loops do.

    If there is one variable for several columns, or `is_record` is set, the variable is a record with those
    columns as its fields.
    """

    variables: tuple[str, ...]
    query: exp.Query
    is_record: bool = False
    # True if the step may be skipped or repeated. The variables then keep their earlier origins as well.
    conditional: bool = True
    # The record's declared type, if it is a table or composite type. It names the record's fields.
    row_type: exp.Table | None = None


@dataclass(slots=True)
class DefineType(Step):
    """Defines a PostgreSQL composite type, which has a name and columns like a table, but no rows."""

    name: exp.Table
    fields: tuple[exp.Identifier, ...]


@dataclass(slots=True)
class Repeat(Step):
    """Marks the end of a loop.

    `start` and `end` cover the whole loop, so its body is the steps in that range.
    """

    # The steps to run again. It stays empty for an inner loop, and for one that must not be repeated.
    body: list[Step] = field(default_factory=list, compare=False)


@dataclass(slots=True)
class Call(Step):
    routine: exp.Table
    # Each argument as (parameter name, value). The name is None for an argument that is passed by position.
    arguments: tuple[tuple[str | None, exp.Expr], ...] = ()
    # The table that receives the routine's result rows, as in `INSERT INTO t (a, b) EXEC …`.
    into: exp.Table | exp.Schema | None = None


@dataclass(slots=True)
class Return(Step):
    """Returns rows or a value from a function."""

    query: exp.Query


def specification_name(package: str) -> str:
    """Return the name under which a package's specification is listed among the routines."""
    schema, dot, name = package.rpartition(".")
    return f"{schema}{dot}specification of {name}"


def tree_of(step: Step) -> exp.Expr | None:
    return step.tree if isinstance(step, Sql) else step.query if isinstance(step, Assign | Return) else None
