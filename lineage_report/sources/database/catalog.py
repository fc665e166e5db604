"""Reads a whole catalog in a few queries, however many tables it has."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from lineage_report.errors import LineageError
from lineage_report.sources.database.address import Address
from lineage_report.sources.database.connection import Connector, Run
from lineage_report.sources.database.ddl import whole_statement
from lineage_report.sources.database.filters import Conditions, Filters
from lineage_report.sources.database.model import Column, Definition, Name, Relation, Server
from lineage_report.sources.database.vendors import VENDORS, Vendor

log = logging.getLogger(__name__)

_ROUTINES = ("procedure", "function", "package", "trigger")


def read_catalog(address: Address) -> Server:
    log.info("Reading the catalog of %s", address.label)
    vendor, filters, connector = VENDORS[address.vendor], _completed(address), Connector(address)
    server = Server(address.server, address.vendor)
    for database in _databases(address, filters, connector):
        with connector.open(database) as run:
            read_database(server, vendor, filters, run)
    if not (server.relations or server.definitions):
        raise LineageError(
            f"{address.label} shows no table, view or routine. "
            f"Check the database's name and the filters, and that the user has {vendor.privileges}."
        )
    return server


def _completed(address: Address) -> Filters:
    """A bare name is a schema of the URL's database, or a database if the URL names none."""
    filters, own = address.filters, (address.url.database or "").lower()
    if address.vendor == "mysql" and own and not filters.schemas:
        return replace(filters, schemas=((own,),))
    if not VENDORS[address.vendor].databases:
        return filters
    wanted, unwanted = (
        tuple(each if len(each) > 1 else (own, *each) if own else (*each, "*") for each in listed)
        for listed in (filters.schemas, filters.exclude_schemas)
    )
    return replace(filters, schemas=wanted, exclude_schemas=unwanted)


def _databases(address: Address, filters: Filters, connector: Connector) -> list[str | None]:
    """The URL's own database, unless it names none or the filters name others."""
    vendor, own = VENDORS[address.vendor], address.url.database
    if not vendor.databases or (own and all(each[0] == own.lower() for each in filters.schemas)):
        return [own]
    conditions = Conditions(filters, "name", None, address.vendor == "mssql")
    with connector.open(own or vendor.first_database) as run:
        rows = run(f"{vendor.databases} WHERE {conditions.databases()} ORDER BY name", conditions.values)
    return [name for (name,) in rows]


def filtered(query: str, vendor: Vendor, filters: Filters) -> tuple[str, dict[str, str]]:
    conditions = Conditions(filters, vendor.database, vendor.schema, vendor is VENDORS["mssql"])

    def condition(found: re.Match[str]) -> str:
        if found[1] == "wanted":
            return conditions.containers()
        return (conditions.views if found[1] == "views" else conditions.procedures)(found[2])

    return re.sub(r"\{(wanted|views|procedures):?([\w.]*)\}", condition, query), conditions.values


def read_database(server: Server, vendor: Vendor, filters: Filters, run: Run) -> None:
    def rows(queries: Sequence[str]) -> Iterator[tuple[Name, Sequence[Any]]]:
        for query in queries:
            for row in run(*filtered(query, vendor, filters)):
                yield Name(row[0] or "", row[1] or "", row[2]), row[3:]

    for name, (kind, comment, column, data_type, note) in rows(vendor.columns):
        relation = server.relations.get(name)
        if relation is None and kind:
            relation = server.relations[name] = Relation(kind, comment or "")
        if relation and column:
            relation.columns.append(Column(column, data_type or "", note or ""))

    found = [(name, kind, sql) for name, (kind, sql) in rows(vendor.definitions)]
    for (name, kind), pieces in groupby(rows(vendor.pieces), lambda row: (row[0], row[1][0])):
        found.append((name, kind, "".join(piece or "" for _, (_, piece) in pieces)))
    for name, kind, sql in sorted(found, key=lambda each: (each[0], each[1], each[2] or "")):
        if sql is None:
            raise LineageError(
                f"{vendor.title} hides the SQL of the {kind} {name}. The user needs {vendor.privileges}."
            )
        definition = Definition(name, kind, sql.strip())
        server.definitions.append(definition._replace(sql=whole_statement(server, definition)))
        if kind in _ROUTINES:
            server.others[name, f"{kind}s"] = {
                "name": name.name,
                "type": kind,
                "databaseName": name.database,
                "schemaName": name.schema,
            }
