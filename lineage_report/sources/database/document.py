"""Reads and writes metadata.json, the format in which the tool SQLFlow saves a database's catalog.

Both the current layout (with `servers`) and the older one are read. Only the current one is written.
"""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lineage_report import __version__
from lineage_report.errors import LineageError
from lineage_report.formats.text import read_text
from lineage_report.sources.database.model import Column, Definition, Name, Relation, Server, is_view
from lineage_report.sql.quote_patterns import QUOTED_NAME

Json = dict[str, Any]

_UNKNOWN, _UNKNOWN_SERVER = "DEFAULT", "DEFAULT_SERVER"
_OTHER_LISTS = ("procedures", "functions", "packages", "triggers", "synonyms")
_COLUMN_KINDS = ("invisible", "generated")
_QUOTED = re.compile(QUOTED_NAME)


def read_document(path: Path, encoding: str | None = None) -> list[Server]:
    remedy = "Export it again with `lineage-report metadata`."
    try:
        root = json.loads(read_text(path, encoding))
        if "servers" in root:
            return [_read_server(entry) for entry in root["servers"]]
        old = root | (root.get("databaseModel") or {})
        if "databases" not in old and "queries" not in old:
            raise LineageError(f"{path} is not a metadata.json: it has no servers or databases. {remedy}")
        return [_read_server({"dbVendor": old.get("dialect"), **old, "name": old.get("physicalInstance")})]
    except json.JSONDecodeError as error:
        raise LineageError(
            f"{path} is not valid JSON at line {error.lineno}: {error.msg}. {remedy}"
        ) from None
    except KeyError as error:
        raise LineageError(f"{path} has an entry with no {error}. {remedy}") from None
    except (TypeError, AttributeError, RecursionError):
        raise LineageError(f"{path} does not have the shape of a metadata.json. {remedy}") from None


def unquoted(name: str | None) -> str:
    if name and _QUOTED.fullmatch(name):
        return name[1:-1].replace(name[-1] * 2, name[-1])
    return name or ""


def _written(name: str) -> str:
    """Return a name as it is written to metadata.json: quoted, if it would otherwise be read back changed.

    That is the case for DEFAULT, which stands for an unknown name, and for a name that is itself in quotes.
    """
    return '"' + name.replace('"', '""') + '"' if name == _UNKNOWN or _QUOTED.fullmatch(name) else name


def _level(name: str | None) -> str:
    return "" if name == _UNKNOWN else unquoted(name)


def _name(database: str, schema: str, name: str) -> Name:
    return Name(_level(database), _level(schema), unquoted(name))


def _containers(server: Json) -> Iterator[tuple[str, str, Json]]:
    for database in server.get("databases") or ():
        yield database.get("name"), "", database
        for schema in database.get("schemas") or ():
            yield database.get("name"), schema.get("name"), schema
    for schema in server.get("schemas") or ():
        yield "", schema.get("name"), schema


def _read_server(entry: Json) -> Server:
    host = entry.get("name") or ""
    vendor = (entry.get("dbVendor") or "").lower().removeprefix("dbv")
    server = Server("" if host.upper() == _UNKNOWN_SERVER else host, vendor, links=entry.get("dbLinks") or [])
    server.unread = list(map(unquoted, entry.get("unreadDatabases") or ()))
    for database, schema, container in _containers(entry):
        for kind in ("table", "view"):
            for table in container.get(f"{kind}s") or ():
                name = _name(database, schema or table.get("schema"), table["name"])
                server.relations[name] = _read_relation(table, kind)
        for group in _OTHER_LISTS:
            for other in container.get(group) or ():
                server.others[_name(database, schema, other["name"]), group] = other
    # Match each entry of `queries` to its table or view. The entry may spell the name in another case, or
    # give a database or schema that the table's own entry lacks.
    spelled = {name.folded: name for name in server.relations}
    for query in entry.get("queries") or ():
        name = _name(query.get("database"), query.get("schema"), query.get("name"))
        if name not in server.relations:
            spellings = (
                name,
                name._replace(database=""),
                name._replace(schema=""),
                Name(name.schema, "", name.name),
            )
            name = next((spelled[each.folded] for each in spellings if each.folded in spelled), name)
        kind, sql = (query.get("type") or "query").lower(), (query.get("sourceCode") or "").strip()
        package, is_withheld = query.get("groupName") or "", bool(query.get("withheld"))
        server.definitions.append(Definition(name, kind, sql, package, is_withheld))
    return server


def _read_relation(table: Json, kind: str) -> Relation:
    if str(table.get("isView")).lower() == "true":
        kind = "view"
    stated = (table.get("type") or "").lower()
    columns = [
        Column(
            unquoted(column["name"]),
            str(column.get("dataType") or ""),
            column.get("comment") or "",
            next((kind for kind in _COLUMN_KINDS if column.get(kind) is True), ""),
        )
        for column in table.get("columns") or ()
    ]
    return Relation(stated if is_view(stated) else kind, table.get("comment") or "", columns)


def document_text(servers: Sequence[Server]) -> str:
    root = {
        "createdBy": f"lineage-report {__version__}",
        "createTime": f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}",
        "physicalInstance": ",".join(server.name for server in servers if server.name),
        "servers": [_write_server(server) for server in servers],
    }
    return json.dumps(root, ensure_ascii=False, indent=1) + "\n"


def _write_server(server: Server) -> Json:
    names = [
        *server.relations,
        *(each.name for each in server.definitions),
        *(key[0] for key in server.others),
    ]
    has_schemas = any(name.schema for name in names)
    has_catalogs = any(name.database for name in names) or not has_schemas
    containers: dict[tuple[str, str], Json] = {}

    def add_entry(name: Name, group: str, entry: Json) -> None:
        containers.setdefault(name[:2], {"tables": [], "views": []}).setdefault(group, []).append(entry)

    for name, relation in server.relations.items():
        add_entry(name, "views" if is_view(relation.type) else "tables", _write_relation(name, relation))
    for (name, group), entry in server.others.items():
        add_entry(name, group, entry)
    databases: dict[str, Json] = {}
    for (database, schema), content in containers.items():
        holder = databases.setdefault(database, {"name": _written(database) or _UNKNOWN})
        if has_schemas:
            holder.setdefault("schemas", []).append({"name": _written(schema) or _UNKNOWN, **content})
        else:
            holder |= content
    nested = (
        {"databases": list(databases.values())}
        if has_catalogs
        else {"schemas": databases.get("", {}).get("schemas", [])}
    )
    return {
        "name": server.name or _UNKNOWN_SERVER,
        "dbVendor": f"dbv{server.vendor}" if server.vendor else "",
        "supportsCatalogs": has_catalogs,
        "supportsSchemas": has_schemas,
        **nested,
        "dbLinks": server.links,
        **({"unreadDatabases": list(map(_written, server.unread))} if server.unread else {}),
        "queries": [
            dict(zip(Name._fields, map(_written, name), strict=True))
            | {"type": kind, "groupName": package, "sourceCode": sql}
            | ({"withheld": True} if is_withheld else {})
            for name, kind, sql, package, is_withheld in server.definitions
        ],
    }


def _write_relation(name: Name, relation: Relation) -> Json:
    return {
        "name": _written(name.name),
        "type": relation.type,
        "databaseName": _written(name.database),
        "schemaName": _written(name.schema),
        "comment": relation.comment,
        "columns": [
            {"name": _written(column), "dataType": data_type, "comment": comment}
            | ({kind: True} if kind else {})
            for column, data_type, comment, kind in relation.columns
        ],
    }
