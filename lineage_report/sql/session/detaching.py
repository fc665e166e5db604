"""Lets a temporary table or a variable outlive the syntax tree of the statement that filled it.

Any node keeps its whole tree alive, through its parent.
"""

from collections.abc import Iterable

from sqlglot import Dialect, exp

from lineage_report.sql.printing import Text
from lineage_report.sql.query import Relation


def detach(relations: Iterable[Relation], dialect: Dialect) -> None:
    """Turn the expressions of these relations into text, and their fields' nodes into copies."""
    for relation in relations:
        for origin, clause in relation.rows.items():
            relation.rows[origin] = str(clause)
        for field in relation.fields:
            texts: dict[int, Text] = {}
            for origins in (field.direct, field.indirect):
                for origin, how in origins.items():
                    if isinstance(how, exp.Expr):
                        origins[origin] = str(texts.setdefault(id(how), Text(how, dialect)))
                    elif how is not None:
                        origins[origin] = str(how)
            if node := field.node:
                field.node = node.parent.copy().this if type(node.parent) is exp.Alias else node.copy()
