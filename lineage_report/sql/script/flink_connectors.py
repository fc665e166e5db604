"""Finds the topics, tables or files that a Flink table stands for, from the options in its WITH clause."""

import re
from collections.abc import Mapping
from itertools import product

from lineage_report.sql.external_tables import (
    ExternalTable,
    jdbc_table,
    kafka_topic,
    names_in_pattern,
    stored_at,
    table_in,
)

# These make up rows, or throw them away.
_WITHOUT_STORAGE = frozenset({"datagen", "faker", "print", "blackhole"})
_LAKE_FORMATS = frozenset({"hudi", "iceberg", "paimon"})


def connected_tables(options: Mapping[str, str], name: str, in_catalog: bool) -> list[ExternalTable] | None:
    """Returns what the Flink table `name` stands for, or None if it is a table in its own right.

    The list is empty for a connector such as `print`. `in_catalog` says that the table is kept in a catalog
    other than Flink's default one.
    """
    # Before Flink 1.11, the keys were `connector.type`, `connector.topic` and so on.
    options = {key.removeprefix("connector."): value for key, value in options.items()}
    connector = options.get("connector", options.get("type", "")).lower()

    def option(*keys: str) -> str:
        return next((options[key] for key in keys if options.get(key)), "")

    if connector in _WITHOUT_STORAGE:
        return []
    tables: list[ExternalTable] = []
    if "kafka" in connector:
        topics = option("topic").split(";") if option("topic") else names_in_pattern(option("topic-pattern"))
        tables = [kafka_topic(topic) for topic in topics if topic.strip()]
    elif connector.endswith("-cdc"):
        engine = connector.removesuffix("-cdc")
        # Oracle's database is a service, and no part of a table's name.
        database = "" if engine == "oracle" else option("database-name", "database")
        table = option("table-name", "collection")
        if engine == "sqlserver" and not option("schema-name"):
            parts = [database, *table.split(".", 1)]
        else:
            parts = [database, option("schema-name"), table]
        server = ":".join(filter(None, (option("hostname"), option("port"))))
        choices = product(*(names_in_pattern(part) for part in parts if part))
        tables = [table_in(engine, *choice, server=server) for choice in choices if table]
    elif connector == "jdbc" and (table := option("table-name", "table")):
        # A subquery may stand in place of the name.
        tables = [] if "(" in table else [jdbc_table(option("url"), table)]
    elif connector in ("doris", "starrocks", "clickhouse", "mongodb"):
        if table := option("table.identifier", "table-name", "collection"):
            tables = [table_in(connector, option("database-name", "database"), table)]
    elif connector.startswith("hbase") and option("table-name"):
        tables = [table_in("hbase", *option("table-name").split(":"))]
    elif connector.startswith(("elasticsearch", "opensearch")) and option("index"):
        # A dynamic index such as `logs-{ts|yyyy-MM-dd}` is a family of indexes.
        tables = [table_in(connector.partition("-")[0], re.sub(r"(?<!\$)\{[^{}]*\}", "*", option("index")))]
    elif connector in _LAKE_FORMATS and in_catalog:
        return None
    elif connector == "iceberg":
        tables = [table_in(connector, option("catalog-database"), option("catalog-table") or name)]
    elif connector == "hudi" and option("hive_sync.table"):
        tables = [table_in(connector, option("hive_sync.db") or "default", option("hive_sync.table"))]
    elif connector in (*_LAKE_FORMATS, "filesystem") and option("path"):
        tables = [stored_at(option("path"), "hive" if connector == "filesystem" else connector)]
    return tables or None
