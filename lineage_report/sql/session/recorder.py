"""Records the edges and gaps of a script's statements."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter
from sys import intern
from typing import Literal

from sqlglot import exp

from lineage_report.sql.catalog import Catalog, CatalogUpdates, Entry
from lineage_report.sql.details import Change
from lineage_report.sql.names import Names
from lineage_report.sql.printing import Text
from lineage_report.sql.query import STAR, Field, Origin, Origins
from lineage_report.sql.result import ROWS, ColumnEdge, Statement
from lineage_report.sql.statements import Write

_UPSTREAM_END = attrgetter("upstream", "upstream_column")


@dataclass(slots=True)
class Outcome:
    """The result of analyzing one script, and the catalog lookups that the result depends on."""

    statements: list[Statement] = field(default_factory=list)
    updates: CatalogUpdates = field(default_factory=CatalogUpdates)
    # The columns that the script writes to each persistent table, including inferred ones.
    columns: dict[str, dict[str, None]] = field(default_factory=dict)
    # The positions in `statements` of the statements that called a routine, and so repeat its edges.
    calls: list[int] = field(default_factory=list)
    # The (routine, reason) of each gap that this script resolves as a caller, by creating a temporary table
    # that the routine reads.
    resolved_gaps: set[tuple[str | None, str]] = field(default_factory=set)
    # What the script says about types, descriptions and spellings, in order.
    changes: list[Change] = field(default_factory=list)
    # False if another dialect might read more of the script.
    is_fully_parsed: bool = field(default=False, compare=False)
    table_lookups: dict[str, Entry] = field(default_factory=dict)
    routine_lookups: dict[str, tuple[str, int] | None] = field(default_factory=dict)

    @property
    def has_gaps(self) -> bool:
        return any(statement.gaps for statement in self.statements)

    def print_expressions(self) -> None:
        """Turn each edge's expression and steps into text now, so that the syntax trees can be freed."""
        for statement in self.statements:
            for edge in statement.column_edges:
                edge.expression = edge.expression
            if statement.steps:
                statement.steps()

    def compact(self, first: int) -> None:
        """Print the expressions of the statements from `first` on, and make them take less memory."""
        for statement in self.statements[first:]:
            for edge in statement.column_edges:
                edge.upstream_column, edge.column = intern(edge.upstream_column), intern(edge.column)
                edge.expression = edge.expression
            for names in statement.spellings or ():
                names[:] = map(intern, names)
            if statement.steps:
                statement.steps.pack()

    def is_stale(self, catalog: Catalog) -> bool:
        """Return whether the script must be analyzed again, because this catalog could change its result."""
        needs_columns = any(
            one.gaps or (one.writes and any(column == STAR for _, column in one.uses))
            for one in self.statements
        )
        for name, before in self.table_lookups.items():
            now = catalog.table(name)
            if now is before:
                continue
            if now.wildcard_matches != before.wildcard_matches:
                return True
            # A change to a complete column list always matters. A partial list can only resolve gaps, or
            # name some columns of a `*`. So it matters only for those, or if the script already relied on it.
            if now.layout != before.layout or (
                (needs_columns or before.known_columns) and now.known_columns != before.known_columns
            ):
                return True
        return any(catalog.routine(name) != before for name, before in self.routine_lookups.items())


def star_reason(star: Field, storage: set[str]) -> str:
    """Return the text of the gap for a `*` that cannot be expanded.

    The text is empty if the `*` reads only files, because files have no declared columns.
    """
    unknown = ", ".join(sorted({origin.table for origin in star.direct} - storage))
    return unknown and f"The columns of {unknown} are unknown, so * cannot be expanded"


class StatementRecorder:
    """Collects the reads, writes, edges and gaps of one statement."""

    def __init__(self, statement: Statement, names: Names) -> None:
        self.statement = statement
        # How often the statement reads each table. The target of an UPDATE, DELETE or MERGE does not count.
        self.reads: dict[str, int] = defaultdict(int)
        self.reasons: dict[str, None] = {}
        self.used: list[Iterable[Origin]] = []
        self.ran_routine = False
        self.writes: list[tuple[str, Write]] = []
        self._names = names
        self._texts: dict[int, tuple[exp.Expr, Text]] = {}

    def uses(self) -> set[tuple[str, str]]:
        """Return the columns that the statement reads but that appear in none of its edges.

        Only the tables that the statement itself reads are included.
        """
        statement = self.statement
        unexplained = set(chain.from_iterable(self.used))
        unexplained.difference_update(map(_UPSTREAM_END, statement.column_edges))
        return {(table, column) for table, column in unexplained if table in self.reads}

    def write(self, name: str, write: Write, storage: set[str]) -> list[str]:
        """Add the edges of a write to a persistent table, and return the reasons for any gaps."""
        relation, statement = write.relation, self.statement
        edges = statement.column_edges
        reasons = []
        first = len(edges)
        for position, one in enumerate(relation.fields, 1):
            column = one.name
            if column == STAR:
                if name not in storage:
                    reasons.append(star_reason(one, storage))
            elif not column:
                if one.direct and name not in storage:
                    reasons.append(f"Value {position} has no name, and the columns of {name} are unknown")
            else:
                self._add(one.direct, name, column, "direct", write.inferred)
                if one.indirect:
                    self._add(one.indirect, name, column, "indirect", write.inferred)
        for (table, source), clause in relation.rows.items():
            if source != STAR:
                edges.append(ColumnEdge(table, source, name, ROWS, "indirect", clause))
        upstream = relation.tables.union([edge.upstream for edge in edges[first:]])
        statement.writes.add(name)
        if not write.is_empty:
            self.writes.append((name, write))
        statement.defines_view |= write.is_view
        statement.table_edges.update((table, name) for table in upstream if table != name)
        return reasons

    def _add(
        self, origins: Origins, name: str, column: str, kind: Literal["direct", "indirect"], inferred: bool
    ) -> None:
        for (table, source), how in origins.items():
            if source != STAR and (source != column or table != name):
                text = "" if how is None else self.text(how) if isinstance(how, exp.Expr) else how
                self.statement.column_edges.append(
                    ColumnEdge(table, source, name, column, kind, text, inferred)
                )

    def text(self, node: exp.Expr) -> Text:
        known = self._texts.get(id(node))
        if known is None:
            known = self._texts[id(node)] = node, Text(node, self._names.dialect)
        return known[1]
