"""Names the tables, topics and files that a connector reads or writes, from the connector's options."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

_WAREHOUSES = frozenset(
    {"clickhouse", "doris", "hive", "hologres", "hudi", "iceberg", "odps", "paimon", "starrocks"}
)
_ENGINE_NAMES = {
    "hive2": "hive",
    "mariadb": "mysql",
    "maxcompute": "odps",
    "postgresql": "postgres",
    "selectdb": "doris",
}
# Doris and StarRocks answer MySQL clients on this port.
_DORIS_PORT = ":9030"
_JDBC = re.compile(r"jdbc:(?:jtds:)?(\w+):(?:[\w:]*?//([^/;?]*)(?:/([^/;?]*))?)?", re.I)
_SQL_SERVER_DATABASE = re.compile(r";\s*database(?:name)?\s*=\s*([^;]+)", re.I)
_WAREHOUSE_PATH = re.compile(r".*/(?:\w+[-_])?warehouse/(?:[^/]+/)*?([\w${}]+)\.db/([\w${}]+)", re.I)
_PLAIN_NAME = re.compile(r"(?:[\w-]|\$\{[^{}]*\}|\$(?=\w))+")
_WILDCARDS = re.compile(r"(?:\[[^\]]*\]|\([^()]*\)|\\\w|(?<!\$)\{[\d,]*\}|[.*+?])+")
_LOGIN = re.compile(r"^(?!(?:abfss?|wasbs?)://[^:/@]+@)([\w+.:-]+://)(?:[^/]*|[^/:]*:.*)@", re.IGNORECASE)


class ExternalTable(NamedTuple):
    """A table, topic or path in another system."""

    # Such as `shop.orders`, `KAFKA.clicks` or `s3://bucket/orders`.
    name: str
    # Such as `mysql`. It is empty for a topic or a path, and if it is unknown.
    engine: str = ""
    server: str = ""

    @property
    def is_storage(self) -> bool:
        return self.name.startswith("KAFKA.") or "/" in self.name


def without_credentials(url: str) -> str:
    """Return a URL without its `user:secret@` and its query string.

    The secret may hold slashes. Azure's `container@account` stays, because it is part of the address.
    """
    return re.split(r"[?;]", _LOGIN.sub(r"\1", url), maxsplit=1)[0]


def table_in(engine: str, *parts: str, server: str = "") -> ExternalTable:
    """Return the table whose name has these parts. Empty parts and quotes are left out."""
    name = ".".join(re.sub(r'[`"\[\]]', "", part).strip() for part in parts if part).lower()
    if engine == "mysql" and server.endswith(_DORIS_PORT):
        engine = ""
    return ExternalTable(name, _ENGINE_NAMES.get(engine, engine), server.lower())


def kafka_topic(name: str) -> ExternalTable:
    return ExternalTable(f"KAFKA.{name.strip().lower()}")


def jdbc_table(url: str, table: str) -> ExternalTable:
    """Return a table with the database that its JDBC URL names.

    >>> jdbc_table("jdbc:mysql://db:3306/shop?password=x", "orders")
    ExternalTable(name='shop.orders', engine='mysql', server='db:3306')
    """
    found = _JDBC.search(without_credentials(url.strip()))
    engine, server, database = found.groups("") if found else ("", "", "")
    engine = engine.lower()
    if engine == "sqlserver" and (named := _SQL_SERVER_DATABASE.search(url)):
        database = named[1]
    if engine in ("oracle", "db2", "dm") or not _PLAIN_NAME.fullmatch(database):
        # These name a service in the URL, which is no part of a table's name.
        database = ""
    # MySQL also accepts a list of properties in place of the host, and a password may be among them.
    server = server if re.fullmatch(r"[\w.:-]+", server) else ""
    default_schema = {"postgresql": "public", "sqlserver": "dbo"}.get(engine, "")
    if current := re.search(r"[?&]currentSchema=(\w+)(?:&|$)", url):
        default_schema = current[1]
    prefix = [database, default_schema] if default_schema and database else [database]
    return table_in(engine, *prefix[: max(0, len(prefix) - table.count("."))], table, server=server)


def stored_at(path: str, engine: str = "hive") -> ExternalTable:
    """Return the table in a folder such as `/user/hive/warehouse/ods.db/orders`, or else the path itself.

    Folders of partitions, such as `dt=2027-01-01`, and a final `*` are left out.
    """
    path = re.sub(r"(?<=[^/])(?:/[^/=]+=[^/]*)*(?:/\*?)?$", "", without_credentials(path.strip()))
    if found := _WAREHOUSE_PATH.fullmatch(path):
        return table_in(engine, *found.groups())
    return ExternalTable(path if "/" in path else f"./{path}")


def is_plain_name(pattern: str) -> bool:
    return bool(_PLAIN_NAME.fullmatch(pattern))


def names_in_pattern(pattern: str) -> list[str]:
    """Return the names that a regular expression lists. A `*` stands for each part that is left open.

    >>> names_in_pattern("(orders|users)"), names_in_pattern("orders_[0-9]+")
    (['orders', 'users'], ['orders_*'])
    """
    pattern = pattern.strip().removeprefix("^").removesuffix("$")
    if found := re.fullmatch(r"([\w-]*)\(([\w|-]+)\)([\w-]*)|([\w|-]+)", pattern):
        before, choices, after, bare = found.groups("")
        return [before + choice + after for choice in (choices or bare).split("|") if before + choice + after]
    return [_WILDCARDS.sub("*", pattern)]


def distinct_names(
    copies: Collection[tuple[Collection[ExternalTable], Collection[ExternalTable]]],
) -> dict[ExternalTable, str]:
    """Name the tables of some jobs, each given as its sources and its targets.

    If several systems have a table of one name, the warehouse keeps that name, because a repository's SQL
    means the warehouse's table. The others become `system:name`, such as `mysql:shop.orders`. With no single
    warehouse among them, the table that is written keeps the name.
    """
    by_name: dict[str, set[ExternalTable]] = defaultdict(set)
    written = {table for _, targets in copies for table in targets}
    # A server may go by several host names, so servers are told apart only if a job copies between them.
    on_two_servers = set()
    for sources, targets in copies:
        for table in (*sources, *targets):
            by_name[table.name].add(table)
        read = {(table.name, table.engine): table.server for table in sources}
        on_two_servers |= {
            (name, engine) for name, engine, server in targets if read.get((name, engine), server) != server
        }
    names = {}
    for name, tables in by_name.items():
        systems = {
            table: f"{table.engine}@{table.server}"
            if (name, table.engine) in on_two_servers
            else table.engine
            for table in tables
        }
        warehouses = {systems[table] for table in tables if table.engine in _WAREHOUSES or not table.engine}
        owners = set(systems.values())
        for preferred in (warehouses, {systems[table] for table in tables & written}):
            if owners & preferred:
                owners &= preferred
        for table, system in systems.items():
            keeps_name = not system or owners - {""} == {system}
            names[table] = name if keeps_name else f"{system}:{name}"
    return names
