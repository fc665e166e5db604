"""The types that describe a query's result: its columns, and where their values come from.

Fields and relations are shared between queries, so they must not be changed after they are built.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

from sqlglot import exp

from lineage_report.sql.printing import Conjunction, Text
from lineage_report.sql.query.block import Block

STAR = "*"
_NO_REFERENCES: Mapping[int, Field] = {}


class Origin(NamedTuple):
    """A column of a persistent table that a value comes from."""

    table: str
    column: str


# How a column is used indirectly, such as `WHERE day > 1` or just `DISTINCT`. `str` gives the text.
Use = Text | Conjunction | str
# Maps each origin to the last expression that transformed it, or to None if it was only copied.
Origins = dict[Origin, exp.Expr | Use | None]
# Maps each origin that filters, joins, groups or sorts the rows to one clause that uses it.
Rows = dict[Origin, Use]


class Part(NamedTuple):
    """One input of a field. For `o.price * 2`, it is the field `price` with the qualifier `o`."""

    field: Field
    # The qualifier as written, or empty.
    qualifier: str = ""
    # The FROM item, when that is a named table rather than a CTE or subquery.
    table: exp.Table | None = None


class ObservedColumns(Protocol):
    """The columns that the SQL shows a table to have, for a table whose definition we lack.

    For example, `SELECT amount FROM orders` shows that `orders` has a column `amount`.
    """

    # The columns that this script shows the table to have. A query adds a column only when no other table
    # could have supplied it.
    in_this_script: dict[str, None]

    def has(self, column: str) -> bool:
        """Return whether any script shows that the table has this column."""


class Derivation:
    """How a field's value, or a relation's set of rows, is derived.

    With a `node`, it is an expression. Without one, it passes on its only input or any one of several, as a
    UNION does. A field that has no derivation is a table's own column.

    Recording only links objects together. Nothing is printed or hashed until session/step_graph.py reads it.
    """

    __slots__ = (
        "_inputs",
        "_member",
        "_picked",
        "block",
        "conditions",
        "digest",
        "is_stored",
        "label",
        "lines",
        "name",
        "node",
        "references",
        "text",
    )

    def __init__(
        self,
        inputs: Sequence[Field] = (),
        conditions: Sequence[Field | Derivation] = (),
        label: str = "",
        node: exp.Expr | None = None,
        references: Mapping[int, Field] = _NO_REFERENCES,
        block: Block | None = None,
        name: str = "",
    ) -> None:
        self._inputs = inputs
        # What affects the result without supplying a value, such as a subquery's filters.
        self.conditions = conditions
        # Any other fact that the result depends on, such as the kind of a join.
        self.label = label
        self.node = node
        # The field that each column, variable or subquery in `node` stands for, by the `id()` of its node.
        self.references = references
        self.block = block
        self.name = name
        # Whether it is the content of a temporary table or a variable.
        self.is_stored = False
        # These three are filled when they are first needed, except for the text of a filter or join.
        self.lines: tuple[int, int] | None = None
        self.text: object = None
        self.digest = ""
        self._member = ""
        self._picked: dict[str, Derivation] | None = None

    @property
    def inputs(self) -> Sequence[Field]:
        """The fields that supply the value."""
        if name := self._member:
            self._inputs = [one.pick(name) if one.is_star else one for one in self._inputs]
            self._member = ""
        return self._inputs

    def pick(self, name: str) -> Derivation:
        """Return the derivation of one named column of a `*` field that has this derivation.

        Its inputs are picked only when they are read, because the chain behind a `*` can be very long.
        """
        if self._picked is None:
            self._picked = {}
        if (found := self._picked.get(name)) is None:
            label = f"{self.label}.{name}" if self.node else self.label
            found = self._picked[name] = Derivation(
                self._inputs, self.conditions, label, self.node, self.references, self.block, name
            )
            found._member, found.is_stored = name, self.is_stored
        return found


@dataclass(slots=True, eq=False)
class Field:
    """One output column of a query. Its name is empty when the query gives it none.

    A field named `*` stands for any number of columns whose names are unknown. For example, `SELECT * FROM t`
    over an unknown table gives one such field, with the origin `t.*`.
    """

    name: str
    direct: Origins = field(default_factory=dict)
    # Origins that affect this column without supplying its value, such as a window's PARTITION BY.
    indirect: Origins = field(default_factory=dict)
    # The expression in the select list that computes this column. None for a plain copy.
    node: exp.Expr | None = None
    # The field's inputs. They are recorded only if `Context.records_parts` is set.
    parts: tuple[Part, ...] = ()
    # For `*`: the column names that it is known not to include.
    excluded: frozenset[str] = frozenset()
    # For `*`: the gap to report when a column is taken from it, because some origins may be missing.
    gap_reason: str = ""
    # Set for a `*` that stands for the columns of exactly one table, under their own names.
    observed: ObservedColumns | None = None
    # True if the name was taken from the SELECT of an INSERT without a column list. The table may not really
    # have this column.
    is_inferred: bool = False
    # The column is declared invisible, so `SELECT *` leaves it out.
    is_invisible: bool = False
    # How its value is derived. It is recorded only if `Context.block` is set.
    derivation: Derivation | None = None

    @property
    def is_star(self) -> bool:
        return self.name == STAR

    def renamed(self, name: str) -> Field:
        copy = Field(name, self.direct, self.indirect, self.node, self.parts)
        copy.derivation = self.derivation
        return copy

    def depending_on(self, *conditions: Field | Derivation, label: str = "") -> Field:
        """Return this field with more that its value depends on, such as the filters of its subquery."""
        # This is several times quicker than `dataclasses.replace`, and a self-join calls it for each column.
        return Field(
            *(self.name, self.direct, self.indirect, self.node, self.parts, self.excluded, self.gap_reason),
            *(self.observed, self.is_inferred, self.is_invisible, Derivation([self], conditions, label)),
        )

    def pick(self, name: str, picked: dict[Field, Field] | None = None) -> Field:
        """Return one named column of this `*` field. Picking `id` from `t.*` gives the origin `t.id`.

        `picked` caches the results for the field's parts, so that a part used twice is expanded only once.
        """
        direct: Origins = {}
        for origin, how in self.direct.items():
            direct[Origin(origin.table, name) if origin.column == STAR else origin] = how
        column = Field(name, direct, self.indirect, self.node)
        if self.derivation:
            column.derivation = self.derivation.pick(name)
        if self.parts:
            picked = {} if picked is None else picked
            for part in self.parts:
                if part.field.is_star and part.field not in picked:
                    picked[part.field] = part.field.pick(name, picked)
            column.parts = tuple(
                part._replace(field=picked.get(part.field, part.field)) for part in self.parts
            )
        return column


def merge(name: str, fields: Sequence[Field]) -> Field:
    """Return one field with the origins of all these fields, as a UNION does for its branches."""
    direct: Origins = {}
    indirect: Origins = {}
    node = derivation = None
    parts: list[Part] = []
    for one in fields:
        for origin, how in one.direct.items():
            if direct.get(origin) is None:
                direct[origin] = how
        indirect |= one.indirect
        node = node or one.node
        parts += one.parts
        derivation = derivation or one.derivation
    merged = Field(name, direct, indirect, node, tuple(parts))
    if derivation:
        merged.derivation = Derivation(tuple(fields))
    return merged


@dataclass(slots=True, eq=False)
class Relation:
    """The columns of a table or of a query's result, with the origins of its values and rows."""

    fields: list[Field] = field(default_factory=list)
    rows: Rows = field(default_factory=dict)
    # The persistent tables that its data comes from.
    tables: set[str] = field(default_factory=set)
    # The sources, joins, filters and grouping that choose its rows. See also `Field.derivation`.
    filters: Derivation | None = None
    _index: dict[str, Field] | None = field(default=None, init=False, repr=False)
    _stars: list[Field] = field(default_factory=list, init=False, repr=False)

    @staticmethod
    def of_table(name: str, columns: Iterable[str] | None = None) -> Relation:
        """Return the relation of a persistent table. Pass None if its columns are unknown."""
        names = (STAR,) if columns is None else columns
        return Relation([Field(column, {Origin(name, column): None}) for column in names], {}, {name})

    def with_fields(self, fields: list[Field]) -> Relation:
        """Return a relation with the same rows as this one, and other columns."""
        return Relation(fields, self.rows, self.tables, self.filters)

    def row_derivation(self) -> Derivation:
        """Return how its rows are derived. Those of a persistent table depend only on its name."""
        return self.filters or Derivation(label=" ".join(["table", *sorted(self.tables)]).lower())

    @property
    def index(self) -> dict[str, Field]:
        """The fields by name. If a name is repeated, the first field wins."""
        if self._index is None:
            index = self._index = {}
            for one in self.fields:
                index.setdefault(one.name, one)
                if one.name == STAR:
                    self._stars.append(one)
        return self._index

    @property
    def has_unknown_columns(self) -> bool:
        """Whether the relation has a `*` field, which stands for columns whose names are unknown."""
        return STAR in self.index

    def stars_with(self, name: str) -> list[Field]:
        """Return the `*` fields that could include a column of this name."""
        if self._index is None and not self.has_unknown_columns:
            return []
        return [star for star in self._stars if name not in star.excluded]

    def find(self, name: str) -> Field | None:
        """Return the column of this name, if it is a known column or exactly one `*` field can include it."""
        if found := self.index.get(name):
            return found
        stars = self.stars_with(name)
        return stars[0].pick(name) if len(stars) == 1 else None


def all_filters(relations: Sequence[Relation]) -> Derivation | None:
    """Return the `filters` of a relation that has the rows of all these relations."""
    if not any(one.filters for one in relations):
        return None
    return Derivation(conditions=[one.row_derivation() for one in relations])


@dataclass(slots=True, eq=False)
class Source:
    """One item of a FROM clause: a table, a CTE, a subquery or a table function."""

    alias: str
    relation: Relation
    # `table` and `path` are set only for a named table, not for a CTE, subquery or function.
    table: exp.Table | None = None
    path: Sequence[str] = ()
    qualified_only: bool = False
    # A `*` field that stands for the struct fields of an unnested value. A name is looked up here only if no
    # table can have it.
    members: Field | None = None
    # Whether the query gave it an alias. In some dialects, the alias used as a value means the whole row.
    has_alias: bool = False
    # The syntax node of the FROM item, if this is the first source that the item added.
    item: exp.Expr | None = None


def without(fields: Iterable[Field], names: set[str]) -> list[Field]:
    """Leave out the named columns. A `*` field stays, and records that it no longer includes them."""
    return [
        replace(one, excluded=one.excluded | names) if one.is_star else one
        for one in fields
        if one.name not in names
    ]
