"""The input and output types of the SQL engine."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from lineage_report.sql.column_steps import ColumnStep, Ends, LazySteps, StatementSteps, Transform

# The value of `ColumnEdge.column` for an edge that affects a table's rows, as a WHERE column does, rather
# than one of its columns.
ROWS = ""


@dataclass(frozen=True, slots=True)
class Script:
    """SQL text that runs in one session. Its temporary tables, variables and USE affect no other script."""

    text: str
    source: str = ""
    # The script's own dialect, default database and default schema. They override those of the analysis.
    dialect: str | None = None
    database: str | None = None
    schema: str | None = None
    # The tables that the script is known to read or write. A shorter name in the SQL that matches exactly one
    # of them is completed to it.
    objects: tuple[str, ...] = ()
    # The line number, within `source`, of the first line of the text.
    first_line: int = 1
    # Tables that must not be collapsed as staging tables. List each in lower case and in every form:
    # `db.sales.orders`, `sales.orders` and `orders`.
    persistent_tables: frozenset[str] = frozenset()
    # Whether to collect `SqlLineage.details` from this script.
    keeps_details: bool = False
    # For a migration, a name for its series and its position in that series.
    migration: tuple[str, int] | None = None
    # Whether `source` is the path of a file of code. Files, unlike a log's statements, may differ in dialect.
    is_file: bool = False
    # The dialects to try if `dialect`, which was only detected, cannot read the script.
    other_dialects: tuple[str, ...] = ()
    # Whether to set `Statement.steps`, and whether the digests there depend on literals.
    records_steps: bool = False
    hashes_literals: bool = True


class Spellings(NamedTuple):
    """The names in one statement, in the letter case in which it writes them."""

    tables: list[str]
    # The names that it gives to columns, in definitions, column lists and aliases.
    declared: list[str]
    used: list[str]


class Details(NamedTuple):
    """What the scripts say about a table or a column. Each is None if they do not say."""

    spelling: str | None = None
    data_type: str | None = None
    description: str | None = None


class _LazyText:
    """A dataclass field that stores any object, and converts it to text when it is first read."""

    def __get__(self, edge: Any, owner: type) -> str:
        # The dataclass decorator reads the attribute on the class, to get the field's default.
        if edge is None:
            return ""
        text = edge._expression = str(edge._expression)
        return text

    def __set__(self, edge: Any, value: object) -> None:
        edge._expression = value


@dataclass(unsafe_hash=True)
class ColumnEdge:
    upstream: str
    upstream_column: str
    table: str
    column: str
    kind: Literal["direct", "indirect"]
    # What computes the column, or the clause and condition of an indirect use. Empty for a plain copy.
    expression: _LazyText = _LazyText()
    # True if the column's name was taken from the SELECT, because the table's own columns are unknown.
    inferred: bool = False

    @property
    def ends(self) -> Ends:
        return self.upstream, self.upstream_column, self.table, self.column

    @property
    def steps(self) -> list[ColumnStep]:
        """The expressions on the way from the upstream column, in order and without plain copies."""
        found = self._statement_steps()
        return found.steps_of(self.ends) if found else []

    @property
    def transform(self) -> Transform | None:
        """Whether the value is copied, renamed, computed or aggregated. None for an indirect edge."""
        found = self._statement_steps()
        return found.transform_of(self.ends) if found else None

    def find_steps_with(self, find: Callable[[], StatementSteps | None]) -> None:
        self._find_steps = find

    def _statement_steps(self) -> StatementSteps | None:
        find = getattr(self, "_find_steps", None)
        return find() if find and self.kind == "direct" else None

    def __reduce__(self) -> tuple[object, ...]:
        find = getattr(self, "_find_steps", None)
        state = find and {"_find_steps": find}
        return ColumnEdge, (*self.ends, self.kind, self.expression, self.inferred), state


_ENDS = attrgetter("upstream", "upstream_column", "table", "column", "kind")


def distinct(edges: list[ColumnEdge]) -> list[ColumnEdge]:
    """Remove duplicate edges.

    Printing an expression is slow, so expressions are compared only for edges between the same two columns.
    """
    counts = Counter(map(_ENDS, edges))
    if len(counts) == len(edges):
        return edges
    return list({edge if counts[_ENDS(edge)] > 1 else id(edge): edge for edge in edges}.values())


class Gap(NamedTuple):
    """A part of the lineage that could not be determined, and why. The reason never quotes a literal."""

    source: str
    line: int
    reason: str
    statement: str


@dataclass(slots=True)
class Statement:
    """The lineage of one statement that reads or writes a persistent table, or that has a gap.

    An edge that passes through temporary tables, variables or calls belongs to the statement that finally
    writes the persistent table.
    """

    # The index of its script in the list that was analyzed.
    script: int
    line: int
    text: str
    dialect: str
    # The procedure, function or trigger that contains the statement.
    routine: str | None = None
    defines_view: bool = False
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    table_edges: set[tuple[str, str]] = field(default_factory=set)
    column_edges: list[ColumnEdge] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    # Each (table, column) that the statement reads but that is in none of its edges. The column `*` means all
    # the columns of a table whose columns are unknown.
    uses: set[tuple[str, str]] = field(default_factory=set)
    # Set only if the script keeps details.
    spellings: Spellings | None = field(default=None, compare=False, repr=False)
    # Set only if the script records steps, and the statement writes rows.
    steps: LazySteps | None = field(default=None, compare=False, repr=False)


@dataclass
class SqlLineage:
    """The lineage of all the analyzed scripts. Table names are dotted and unquoted, as in `sales.orders`."""

    # The dialect of the scripts that name none.
    dialect: str
    statements: list[Statement]
    # The columns of each persistent table or view that the scripts define or write.
    columns: Mapping[str, list[str]]
    views: set[str]
    # The details of each table's columns. Those of the table itself are under the empty name.
    details: Mapping[str, Mapping[str, Details]] = field(default_factory=dict)
    # The dialect that each script was read in.
    script_dialects: Sequence[str] = ()
    # False if another dialect might read more of the scripts.
    is_fully_parsed: bool = field(default=False, compare=False, repr=False)

    @property
    def reads(self) -> set[str]:
        return {name for statement in self.statements for name in statement.reads}

    @property
    def writes(self) -> set[str]:
        return {name for statement in self.statements for name in statement.writes}

    @property
    def table_edges(self) -> set[tuple[str, str]]:
        """The edges between tables, as (upstream, downstream) pairs."""
        return {edge for statement in self.statements for edge in statement.table_edges}

    @property
    def column_edges(self) -> list[ColumnEdge]:
        return distinct([edge for statement in self.statements for edge in statement.column_edges])

    @property
    def gaps(self) -> list[Gap]:
        return [gap for statement in self.statements for gap in statement.gaps]
