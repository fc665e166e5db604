"""Reads a whole catalog in a few queries, however many tables it has."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import groupby
from typing import Any

from lineage_report.errors import LineageError
from lineage_report.sources.database.address import Address
from lineage_report.sources.database.connection import Connector, Run
from lineage_report.sources.database.ddl import mysql_in_default_mode, quoted, whole_statement
from lineage_report.sources.database.filters import Conditions, Filters
from lineage_report.sources.database.model import Column, Definition, Name, Relation, Server
from lineage_report.sources.database.vendors import VENDORS, Vendor
from lineage_report.sql.dialects import get_dialect
from lineage_report.sql.quote_patterns import QUOTED_NAME

log = logging.getLogger(__name__)

_ROUTINES = ("procedure", "function", "package", "trigger")
_WRAPPED = re.compile(
    rf"\s*(?:procedure|function|package(?:\s+body)?)\s+(?:{QUOTED_NAME}|[\w$#.]+)\s+wrapped\b", re.I
)


def read_catalog(address: Address) -> Server:
    log.info("Reading the catalog of %s", address.label)
    vendor, filters, connector = VENDORS[address.vendor], _completed(address), Connector(address)
    server = Server(address.server, address.vendor)
    failures = []
    for database in _databases(address, filters, connector):
        with ExitStack() as connection:
            try:
                run = connection.enter_context(connector.open(database))
            except LineageError as error:
                failures.append(error)
                server.unread.append(database or "")
            else:
                read_database(server, vendor, filters, run)
    if not (server.relations or server.definitions):
        if failures:
            raise failures[0]
        raise LineageError(
            f"{address.label} shows no table, view or routine. "
            f"Check the database's name and the filters, and that the user has {vendor.privileges}."
        )
    return server


def _completed(address: Address) -> Filters:
    """Return the address's filters, with one-part schema filters expanded to (database, schema).

    The filter `sales` means the schema `sales` in the URL's database or, if the URL names no database, all
    schemas of the database `sales`. For MySQL, the URL's database is the default filter.
    """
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
    """Return the databases to connect to, which is usually only the one in the URL.

    If the URL names none or the filters name others, the server is asked which databases match the filters.
    That applies only to engines that need a connection for each database.
    """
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

    for name, (kind, comment, column, *about) in rows(vendor.columns):
        relation = server.relations.get(name)
        if relation is None and kind:
            relation = server.relations[name] = Relation(kind, comment or "")
        if relation and column:
            relation.columns.append(Column(column, *(text or "" for text in about)))

    found = [(name, kind, sql) for name, (kind, sql) in rows(vendor.definitions)]
    for (name, kind), pieces in groupby(rows(vendor.pieces), lambda row: (row[0], row[1][0])):
        text = "".join(piece or "" for _, (_, piece) in pieces)
        found.append((name, kind, "" if _WRAPPED.match(text) else text or None))
    for name, (kind, is_readable) in rows(vendor.show_create):
        found.append((name, kind, _show_create(name, kind, run) if is_readable else None))
    found += [(name, "package body", None) for name in _packages_without_body(found)]
    for name, kind, sql in sorted(found, key=lambda each: (each[0], each[1], each[2] or "")):
        definition = Definition(name, kind, (sql or "").strip(), is_withheld=sql is None)
        server.definitions.append(definition._replace(sql=whole_statement(server, definition)))
        if kind in _ROUTINES:
            server.others[name, f"{kind}s"] = {
                "name": name.name,
                "type": kind,
                "databaseName": name.database,
                "schemaName": name.schema,
            }


def _show_create(name: Name, kind: str, run: Run) -> str | None:
    # Escape colons, which SQLAlchemy would read as the start of a bind parameter.
    target = quoted("mysql", name.database, name.name).replace(":", r"\:")
    ((_, sql_mode, *rest),) = run(f"SHOW CREATE {kind.upper()} {target}", {})
    # An event has its time zone before its SQL.
    sql = rest[1 if kind == "event" else 0]
    return mysql_in_default_mode(sql, sql_mode) if sql else None


def _packages_without_body(found: Sequence[tuple[Name, str, str | None]]) -> list[Name]:
    """Return the Oracle packages that must have a body, but whose body is not in `found`.

    Oracle does not list a body that the user may not see. A package that declares a procedure or function
    must have one; a package of only constants and types need not.
    """
    with_body = {name for name, kind, _ in found if kind == "package body"}
    return [
        name
        for name, kind, sql in found
        if kind == "package" and name not in with_body
        if _declares_routine(sql or "")
    ]


def _declares_routine(package: str) -> bool:
    from lineage_report.sql.script.tokens import tokenize, word

    return any(word(token) in ("PROCEDURE", "FUNCTION") for token in tokenize(package, get_dialect("oracle")))
