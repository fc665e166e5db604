"""Stores what a reader knows about a file apart from its SQL: descriptions, and why it cannot be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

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


class FileGap(NamedTuple):
    """A gap for text that the SQL engine is not given."""

    location: str
    line: int
    reason: str
    text: str = ""
    dialect: str | None = None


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
    add_file_gaps(store, source, [FileGap(location, line, reason, text)])


def add_file_gaps(store: Store, source: int, gaps: list[FileGap]) -> None:
    facts = Facts()
    for number, gap in enumerate(gaps):
        facts.statements.append(StatementRow(number, source, gap.location, gap.line, text=""))
        facts.gaps.append(GapRow(number, gap.line, gap.reason))
        add_gap_text(facts, number, gap.text, gap.dialect)
    if gaps:
        store.add_facts(facts)
