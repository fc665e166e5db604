"""Stores the types, descriptions and letter case that SQL files give to tables and columns."""

from collections.abc import Callable, Iterator
from functools import cache

from lineage_report.sql.redact import shown_sql
from lineage_report.sql.result import SqlLineage
from lineage_report.store.rows import DeclarationRow


def declaration_rows(
    lineage: SqlLineage, source: int, rename: Callable[[str], str | None], keep_literals: bool
) -> Iterator[DeclarationRow]:
    @cache
    def shown_type(text: str) -> str | None:
        # The values of an ENUM are literals.
        has_literals = "'" in text or '"' in text
        if not has_literals:
            return text
        is_mysql_list = text.upper().startswith(("ENUM", "SET"))
        return shown_sql(text, "mysql" if is_mysql_list else "postgres", keep_literals)

    for spelled, columns in lineage.details.items():
        if not (name := rename(spelled)):
            continue
        for column, details in columns.items():
            spelling = None if details.spelling == (column or spelled) else details.spelling
            data_type = details.data_type and shown_type(details.data_type)
            if spelling or data_type or details.description:
                yield DeclarationRow(source, name, column, spelling, data_type, details.description or None)
