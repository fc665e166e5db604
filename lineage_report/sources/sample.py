"""Reads the definitions of the sample warehouse's tables, which its job history does not have."""

import tomllib

from lineage_report.resources import SAMPLE_DEFINITIONS
from lineage_report.store import Facts, Store
from lineage_report.store.rows import ColumnRow, DeclarationRow


def add_sample_definitions(store: Store, source: int) -> None:
    """Add columns, types and descriptions. They add no table, so the jobs alone decide what the graph has."""
    facts = Facts()
    for table, definition in tomllib.loads(SAMPLE_DEFINITIONS.read_text(encoding="utf-8")).items():
        facts.declarations.append(DeclarationRow(source, table, "", description=definition["description"]))
        facts.table_columns += [
            ColumnRow(source, table, column, ordinal, *details)
            for ordinal, (column, details) in enumerate(definition["columns"].items())
        ]
    store.add_facts(facts)
