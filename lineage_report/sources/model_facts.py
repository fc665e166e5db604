"""Stores what a reader knows about a file apart from its SQL: descriptions, and why it cannot be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lineage_report.options import Options
from lineage_report.resolve.naming import table_names
from lineage_report.resolve.use_facts import add_gap_text
from lineage_report.store import Facts, Store
from lineage_report.store.rows import ColumnRow, EdgeRow, GapRow, ObjectRow, StatementRow


@dataclass(frozen=True)
class Model:
    """A table as a Dataform or SQLMesh file declares it."""

    name: str
    description: str | None = None
    # Each column's type and description.
    columns: Mapping[str, tuple[str | None, str | None]] = field(default_factory=dict)
    # True if `columns` has all of the table's columns, in order.
    is_complete: bool = False


def add_models(store: Store, source: int, models: list[Model], options: Options) -> None:
    names = dict(table_names(store, {model.name for model in models}, options.naming))
    facts = Facts()
    for model in models:
        if name := names.get(model.name):
            facts.edges.append(EdgeRow(source, name))
            facts.objects.append(ObjectRow(source, name, description=model.description))
            facts.table_columns += [
                ColumnRow(source, name, column, ordinal if model.is_complete else None, *details)
                for ordinal, (column, details) in enumerate(model.columns.items())
            ]
    store.add_facts(facts)


def add_file_gap(store: Store, source: int, location: str, line: int, reason: str, text: str = "") -> None:
    """Record a gap for text that the SQL engine is not given."""
    facts = Facts()
    facts.statements.append(StatementRow(0, source, location, line, text=""))
    facts.gaps.append(GapRow(0, line, reason))
    add_gap_text(facts, 0, text, None)
    store.add_facts(facts)
