"""The tables and variables that a script has defined so far, for the SQL engine to look up.

Unlike in a report, temporary tables and views are ordinary tables here.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlglot import exp

from lineage_report.sql.dialects import get_dialect
from lineage_report.sql.names import Names
from lineage_report.sql.query import Field, Origin, Relation, Scope
from lineage_report.sql.statements import Layout


class TableName(NamedTuple):
    database: str
    schema: str
    table: str
    linked_server: str = ""


class Context:
    records_parts = True
    block = None

    @property
    def used(self) -> list[Iterable[Origin]]:
        return []

    def __init__(self, database: str, schema: str) -> None:
        self.names = Names(get_dialect("tsql"))
        self.database, self.schema = database.lower(), schema.lower()
        # Each table's columns. None means that they are unknown, and that the server need not be asked.
        self.layouts: dict[TableName, Layout | None] = {}
        self.variables: dict[str, Field] = {}
        # The JSON for each use of a table, by a key such as `db.dbo.t AS x`. `Origin.table` holds that key.
        self.aliases: dict[str, dict[str, str | None]] = {}
        # The current statement's gaps, and the tables in it whose columns are unknown.
        self.reasons: list[str] = []
        self.unknown: list[TableName] = []

    def name(self, node: exp.Table) -> TableName:
        *_, server, database, schema, table = ["", "", "", *self.names.path(node)]
        return TableName(database or self.database, schema or self.schema, table, server)

    def table_alias(self, node: exp.Table) -> dict[str, str | None]:
        name = self.name(node)
        return {
            "alias": node.alias.lower() or None,
            "tableName": name.table,
            "schemaName": name.schema,
            "databaseName": name.database,
        }

    def layout(self, table: exp.Table) -> Layout | None:
        name = self.name(table)
        if name not in self.layouts and not name.linked_server and not name.table.startswith(("#", "@")):
            self.unknown.append(name)
        return self.layouts.get(name)

    def table(self, node: exp.Table) -> Relation:
        key = ".".join(self.name(node)[:3]) + (f" AS {node.alias.lower()}" if node.alias else "")
        self.aliases[key] = self.table_alias(node)
        layout = self.layout(node)
        return Relation.of_table(key, layout.columns if layout else None)

    def target(self, table: exp.Table) -> Relation:
        return self.table(table)

    def defined_tables(self) -> list[str]:
        return []

    def function(self, name: Sequence[str]) -> Relation | None:
        return None

    def variable(self, name: str) -> Field | Relation | None:
        return self.variables.get(name)

    def modify(self, node: exp.Expr, scope: Scope) -> Relation:
        self.gap("A change that is nested in a query has no event")
        return Relation([Field("*")])

    def gap(self, reason: str) -> None:
        self.reasons.append(reason)
