"""Where each output column of a query comes from, in one pass over its syntax tree."""

from lineage_report.sql.query.model import STAR, Context, Field, Origin, Origins, Part, Relation, Rows, merge
from lineage_report.sql.query.queries import resolve_query
from lineage_report.sql.query.scope import Scope, Source

__all__ = [
    "STAR",
    "Context",
    "Field",
    "Origin",
    "Origins",
    "Part",
    "Relation",
    "Rows",
    "Scope",
    "Source",
    "merge",
    "resolve_query",
]
