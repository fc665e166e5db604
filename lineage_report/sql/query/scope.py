"""The state of one query while it is resolved: the tables that it can see, and what it has read so far."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from sqlglot import exp

from lineage_report.sql.column_steps import StepKind
from lineage_report.sql.names import Names
from lineage_report.sql.printing import Text
from lineage_report.sql.query.block import Block
from lineage_report.sql.query.model import STAR, Derivation, Field, Origin, Relation, Rows, Source, Use
from lineage_report.sql.query.source_index import SourceIndex

_LIMITS = ("limit", "offset", "sample", "version", "when")


class Context(Protocol):
    """What a query needs from its caller: the tables, functions and variables outside the query."""

    @property
    def names(self) -> Names: ...

    @property
    def records_parts(self) -> bool:
        """Whether to record the inputs of each field in `Field.parts`."""

    @property
    def block(self) -> Block | None:
        """The statement that is being resolved, or None if derivations need not be recorded."""

    @property
    def used(self) -> list[Iterable[Origin]]:
        """A list to which queries append the origins of each column that they mention or return."""

    def table(self, node: exp.Table) -> Relation:
        """Return the columns of a table, view, table variable or stage, and record that it is read.

        This is never called for a CTE or a function call.
        """

    def function(self, name: Sequence[str]) -> Relation | None:
        """Return a function's result, or None if no script defines it. A scalar function has one field."""

    def variable(self, name: str) -> Field | Relation | None:
        """Return the value of a variable, or None if there is no such variable.

        The name is `@total` for `@total`, and `total` for both `total` and `:total`. A record is a Relation.
        """

    def modify(self, node: exp.Expr, scope: Scope) -> Relation:
        """Analyze an INSERT, UPDATE, DELETE or MERGE inside a query, and return its RETURNING rows.

        `scope` provides the CTEs that the statement can see.
        """

    def gap(self, reason: str) -> None: ...


@dataclass(slots=True)
class Cte:
    """A resolved CTE, with the gaps to report if a query reads it."""

    relation: Relation
    gaps: dict[str, None] = field(default_factory=dict)
    used: bool = False

    def read(self, scope: Scope) -> Relation:
        self.used = True
        for reason in self.gaps:
            scope.gap(reason)
        return self.relation


class Scope(ABC):
    """The state of one SELECT, or of the FROM and conditions of an UPDATE, DELETE or MERGE.

    SQL is recursive: a query contains expressions, and an expression can contain a query. The modules for
    each clause recurse through the abstract methods here, so that their imports form no circle. `QueryScope`
    in queries.py implements them.
    """

    def __init__(self, context: Context, outer_scope: Scope | None = None) -> None:
        outer = self.outer = outer_scope
        self.context = context
        self.names = context.names
        self.used: list[Iterable[Origin]] = outer.used if outer else context.used
        self.depth: int = outer.depth + 1 if outer else 0
        self.ctes: dict[str, Cte] = outer.ctes if outer else {}
        # Reports a gap. Inside a CTE it only collects the gap, which is reported if a query reads the CTE.
        self.gap: Callable[[str], object] = outer.gap if outer else context.gap
        self.sources: list[Source] = []
        # A cached index of `sources`. It must be reset to None whenever the sources change.
        self.source_index: SourceIndex | None = None
        # The columns that a plain `*` expands to, in order, grouped by their source.
        self.star_columns: list[tuple[Source | None, list[Field]]] = []
        # Columns that belong to no single source, such as the keys that JOIN USING merges.
        self.merged_columns: dict[str, Field] = {}
        self.aliases: dict[str, Field] = {}
        self.windows: dict[str, exp.Expr] = {}
        # The loop variables of the list comprehensions around the current expression. They are not columns.
        self.bound: tuple[str, ...] = ()
        # Whether this is a subquery of the kind that often refers to the query around it.
        self.correlated = False
        # Whether a NATURAL JOIN may have merged columns whose names we do not know.
        self.has_unknown_keys = False
        # The join whose ON is being read.
        self.joining: exp.Expr | None = None
        # The SELECT that this scope resolves, and a cache of `disambiguation.qualifiers` for it.
        self.node: exp.Expr | None = None
        self.qualified: dict[str, set[str]] | None = None
        self.rows: Rows = {}
        self.tables: set[str] = set()
        # The rest are used only while derivations are recorded, which is when `block` is set.
        self.block: Block | None = outer.block if outer else context.block
        if self.block:
            self.references: dict[int, Field] = {}
            self.conditions: list[Derivation] = []
            # A cache of numbered relations, as each of many subqueries may read the same wide table again.
            self.numbered: dict[tuple[Relation, ...], Relation] = outer.numbered if outer else {}

    @abstractmethod
    def resolve(self, node: exp.Expr) -> Relation:
        """Resolve a query in this scope, which must be new: `scope.inner().resolve(subquery)`."""

    @abstractmethod
    def add_from(self, node: exp.Expr) -> Source:
        """Add a FROM or USING item together with its joins, and return the first source that was added."""

    @abstractmethod
    def value(self, node: exp.Expr, name: str = "") -> Field:
        """Return a field with this name, whose origins are the columns that the expression uses."""

    @abstractmethod
    def select(self, nodes: Iterable[exp.Expr]) -> list[Field]:
        """Return the fields of a SELECT, RETURNING or OUTPUT list, with each `*` expanded."""

    @abstractmethod
    def condition(self, node: exp.Expr | None, clause: str) -> None:
        """Record the columns of a condition, such as a WHERE clause, as indirect origins of the rows."""

    def add(self, alias: str, relation: Relation, qualified_only: bool = False) -> Source:
        return self.add_source(Source(alias, relation, qualified_only=qualified_only))

    def add_source(self, source: Source) -> Source:
        if self.block:
            self._number_repeated_columns(source)
            self.conditions.append(source.relation.row_derivation())
        self.sources.append(source)
        self.source_index = None
        if not source.qualified_only:
            self.star_columns.append((source, source.relation.fields))
        self.read(source.relation)
        return source

    def _number_repeated_columns(self, source: Source) -> None:
        """Number the columns that an earlier source has too, so `a.id` and `b.id` differ in a self-join."""
        relation = source.relation
        earlier: list[Relation] = []
        for scope in self.outward() if relation.tables else ():
            earlier += [other.relation for other in scope.sources if other.relation.tables == relation.tables]
            if not scope.correlated:
                break
        if earlier:
            key = relation, *earlier
            if key not in self.numbered:
                self.numbered[key] = _with_numbered_columns(relation, earlier)
            source.relation = self.numbered[key]

    @property
    def filters(self) -> Derivation | None:
        """How the query's rows are derived so far."""
        return Derivation(conditions=tuple(self.conditions)) if self.block else None

    def derive(self, node: exp.Expr, inputs: Sequence[Field] = (), name: str = "") -> Derivation:
        """Return the derivation of an expression that was resolved in this scope."""
        return Derivation(inputs, (), "", node, self.references, self.block, name)

    def add_filter(
        self, label: str, part: exp.Expr | Field | Derivation | None = None, text: Use | None = None
    ) -> None:
        """Record, for the digest of the rows, one thing that they depend on. `text` shows it to a reader."""
        if self.block:
            if isinstance(part, exp.Expr):
                added = Derivation((), (), label, part, self.references)
            else:
                added = Derivation((), () if part is None else (part,), label)
            added.text, added.block = text, self.block
            self.conditions.append(added)

    def add_limits(self, node: exp.Expr) -> None:
        """Record the clauses of a query or table that choose rows without using a column, such as LIMIT."""
        for key in _LIMITS if self.block else ():
            if isinstance(clause := node.args.get(key), exp.Expr):
                self.add_filter(key, clause, Text(clause, self.names.dialect))

    def named(self, kind: StepKind, name: str = "") -> Scope:
        """Say which part of the statement this new scope resolves, and return the scope."""
        if self.block and (kind != "branch" or self.block.kind == "select"):
            self.block = self.block.named(kind, name)
        return self

    def outward(self) -> Iterator[Scope]:
        """Yield this scope, and then the scopes of the queries around it, from the inside out."""
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.outer

    def index_sources(self) -> SourceIndex:
        self.source_index = SourceIndex(self.sources)
        return self.source_index

    def add_indirect(self, fields: Iterable[Field], clause: Use) -> None:
        """Record that these fields filter, join, group or sort the query's rows, in the given clause."""
        rows = self.rows
        for one in fields:
            if self.block:
                self.add_filter(clause.clause if isinstance(clause, Text) else str(clause), one, clause)
            for origin in (*one.direct, *one.indirect) if one.indirect else one.direct:
                if origin not in rows and origin.column != STAR:
                    rows[origin] = clause

    def read(self, relation: Relation) -> None:
        """Record that this query reads a relation, and so depends on its tables and its filters."""
        if relation.rows:
            self.rows.update(relation.rows)
        self.tables |= relation.tables

    def inner(self, correlated: bool = False) -> Scope:
        """Return a new scope for a subquery of this query."""
        scope = type(self)(self.context, self)
        scope.correlated = correlated
        return scope

    def detached(self) -> Scope:
        """Return a new scope that sees none of this scope's tables or CTEs."""
        return type(self)(self.context)

    def result(self, fields: list[Field]) -> Relation:
        return Relation(fields, self.rows, self.tables, self.filters)


def _with_numbered_columns(relation: Relation, earlier: list[Relation]) -> Relation:
    counts: Counter[tuple[Origin, ...]] = Counter()
    for other in earlier:
        counts.update({tuple(one.direct) for one in other.fields if one.direct})
    if not counts:
        return relation
    fields = [
        one.depending_on(label=f"source {count}") if (count := counts[tuple(one.direct)]) else one
        for one in relation.fields
    ]
    return relation.with_fields(fields)
