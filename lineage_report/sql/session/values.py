"""The contents of a session's temporary tables and variables.

Their fields point directly at persistent tables. That is how lineage passes through a temporary table without
showing it.
"""

from dataclasses import dataclass, field, replace

from sqlglot import exp

from lineage_report.sql.query import STAR, Field, Origins, Relation
from lineage_report.sql.query.block import Block
from lineage_report.sql.query.model import Derivation, all_filters
from lineage_report.sql.statements import Layout, Write


@dataclass(slots=True)
class SessionValue:
    """The contents of a temporary table, table variable, record or scalar variable.

    A scalar has one field.
    """

    relation: Relation
    generated: frozenset[str] = frozenset()
    is_scalar: bool = False

    @property
    def layout(self) -> Layout | None:
        if self.relation.has_unknown_columns:
            return None
        return Layout(tuple(one.name for one in self.relation.fields), self.generated)

    def apply_write(self, write: Write) -> None:
        if write.mode == "replace" or write.empties:
            self.relation = Relation([Field(one.name) for one in self.relation.fields])
        if not write.empties:
            self.relation = with_rows_added(self.relation, write.relation)


@dataclass(slots=True)
class Frame:
    """The state of one routine, or of the script outside all routines."""

    routine: str | None = None
    # A trigger's table.
    on_table: exp.Table | None = None
    variables: dict[str, SessionValue] = field(default_factory=dict)
    # The variables of the routine's package, and those of them that the routine has certainly overwritten.
    package_names: frozenset[str] = frozenset()
    overwritten: frozenset[str] = frozenset()
    # The temporary tables created in this frame. Each name maps to the earlier table that it hides, if any.
    created: dict[str, SessionValue | None] = field(default_factory=dict)
    # The results of the routine's plain SELECT statements, and of its RETURN statements.
    results: list[Relation] = field(default_factory=list)
    returns: list[Relation] = field(default_factory=list)


def unknown_rows() -> Relation:
    """Return a relation that can supply a column of any name, with no origins."""
    return Relation([Field(STAR)])


def scalar(value: Field, source: Relation) -> SessionValue:
    """Wrap a field as a scalar variable. The columns that filtered its query become indirect origins."""
    indirect: Origins = {**source.rows, **value.indirect}
    held = Field("", value.direct, indirect)
    if value.derivation or source.filters:
        held.derivation = Derivation([value], [source.filters] if source.filters else ())
    return SessionValue(Relation([held], {}, source.tables), is_scalar=True)


def stored_in(block: Block, relation: Relation) -> Relation:
    """Record that a statement puts this relation in the temporary table or variable that `block` names.

    The expressions of the statement's final select become steps of that table or variable.
    """
    fields = []
    for column in relation.fields:
        pending, seen = [column], set()
        while pending:
            made = pending.pop().derivation
            if made is None or made.is_stored or made in seen:
                continue
            seen.add(made)
            if made.node is None:
                pending += made.inputs
            elif made.block and made.block.kind in ("select", "branch") and made.block.order == block.order:
                made.block, made.name = block, column.name
        stored = Derivation([column], block=block)
        stored.is_stored = True
        fields.append(replace(column, derivation=stored))
    return relation.with_fields(fields)


def with_rows_added(old: Relation, new: Relation) -> Relation:
    """Return a table's contents after new rows are inserted into it. Columns are matched by name."""
    fields = []
    for one in old.fields:
        other = new.index.get(STAR) if one.is_star else new.find(one.name)
        fields.append(_merged_field(one, other) if other else one)
    for one in new.fields:
        if one.name not in old.index and old.has_unknown_columns:
            before = old.find(one.name)
            fields.append(_merged_field(before, one) if before else one)
    return Relation(fields, old.rows | new.rows, old.tables | new.tables, all_filters([old, new]))


def _merged_field(old: Field, new: Field) -> Field:
    # Loop over the new origins only, because a table that is filled many times has many old ones.
    direct = old.direct | {
        origin: how for origin, how in new.direct.items() if old.direct.get(origin) is None
    }
    indirect = old.indirect | new.indirect
    derivation = None
    if old.derivation or new.derivation:
        derivation = Derivation([old, new] if old.derivation or old.direct else [new])
        derivation.is_stored = True
    return Field(
        old.name,
        direct,
        indirect,
        excluded=old.excluded & new.excluded,
        gap_reason=old.gap_reason or new.gap_reason,
        derivation=derivation,
    )
