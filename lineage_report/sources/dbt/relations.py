"""The objects that dbt gives to templates for tables and columns."""

import re
from dataclasses import dataclass, replace
from typing import Any

from lineage_report.sql.dialects import GENERIC, get_dialect
from lineage_report.templating import Unknown

_PLAIN_NAME = re.compile(r"(?:[^\W\d]|\$\{[\w.]+\})(?:\w|\$\{[\w.]+\})*")


def quoted(name: object, dialect: str | None) -> str:
    """Return a name as SQL, with quotes only if it needs them."""
    text, grammar = str(name).strip('"`'), get_dialect(dialect or GENERIC)
    if _PLAIN_NAME.fullmatch(text) and text.upper() not in grammar.tokenizer_class.KEYWORDS:
        return text
    start, end = grammar.IDENTIFIER_START, grammar.IDENTIFIER_END
    return start + text.replace(end, end * 2) + end


@dataclass(frozen=True, repr=False)
class Relation:
    database: Any
    schema: Any
    identifier: Any
    dialect: str | None = None
    # The id of the model, seed or source, if it is one.
    key: str | None = None
    # Macros read this, to recognize an ephemeral model.
    is_cte: bool = False

    def __repr__(self) -> str:
        parts = (self.database, self.schema, self.identifier)
        return ".".join(quoted(part, self.dialect) for part in parts if part)

    def render(self) -> str:
        return str(self)

    def include(self, database: bool = True, schema: bool = True, identifier: bool = True) -> "Relation":
        # A template drops the database when the connection supplies it, so the table is still the same.
        if schema and identifier:
            return self
        kept = (self.database if database else None, self.schema if schema else None)
        return Relation(*kept, self.identifier if identifier else None, self.dialect)

    def incorporate(self, path: dict[str, Any] | None = None, **_: object) -> "Relation":
        return replace(self, key=None, **path) if path else self

    def quote(self, *_: object, **__: object) -> "Relation":
        return self

    def __getitem__(self, name: str) -> Any:
        if not isinstance(name, str):
            raise TypeError
        known = {
            **dict.fromkeys(("name", "table"), self.identifier),
            "project": self.database,
            "dataset": self.schema,
            "metadata": {"type": "Relation"},
        }
        return known.get(name, Unknown(f"relation.{name}"))


class _ColumnType(Unknown):
    """It prints as a type that every dialect reads, as the type in a cast does not affect lineage."""

    gap_if_tested = "The template depends on the types of columns, which only the warehouse has"

    def __repr__(self) -> str:
        return "varchar"


def column(name: str, dialect: str | None) -> dict[str, Any]:
    """Return a column as `adapter.get_columns_in_relation` lists it. Its type is not known."""
    tests = ("is_string", "is_number", "is_numeric", "is_float", "is_integer")
    return {
        "name": name,
        "column": name,
        "quoted": quoted(name, dialect),
        **{key: _ColumnType(f"column.{key}") for key in ("dtype", "data_type", *tests)},
    }
