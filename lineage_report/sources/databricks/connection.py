"""`databricks://`: a SQL warehouse that the environment names, reached through the `databricks` extra."""

import importlib
import logging
import os
import re
from contextlib import closing, suppress

from lineage_report.errors import LineageError, UsageError, WarehouseTimeout
from lineage_report.jobs.warehouse import Answer, driver_message, name_digest
from lineage_report.options import Options
from lineage_report.sources.databricks.feed import SYSTEM_TABLES, DatabricksJobs, engine
from lineage_report.store import Source, Store

# Without a handler, the connector's log would print each failure on stderr, unredacted.
logging.getLogger("databricks.sql").addHandler(logging.NullHandler())

_SETTINGS = "Set DATABRICKS_HOST, DATABRICKS_HTTP_PATH and DATABRICKS_TOKEN."
_OUT_OF_REACH = re.compile("INSUFFICIENT_PERMISSIONS|PERMISSION_DENIED|(TABLE_OR_VIEW|SCHEMA)_NOT_FOUND")
_TOO_MUCH_DATA = "System Table query returned too much data"
_DATE_COLUMNS = {
    "lineage_rows": "event_date",
    "column_rows": "event_date",
    "query_rows": "start_time",
    "usage_rows": "usage_date",
}
_WORKSPACES = "system.access.workspaces_latest"
_LOSSES = {
    "column_rows": "there is no column lineage",
    "query_rows": "SQL warehouses' statements have no cost or status",
    "usage_rows": "there are no costs",
    "location_rows": "fewer paths are joined to their tables",
}


class OutOfReach(LineageError):
    """A system table is not enabled, or not granted."""


def host_name(address: str) -> str | None:
    found = re.fullmatch(r"(?:https?://)?([\w.-]+(?::\d+)?)(?:[/?].*)?", address.strip())
    return found[1] if found else None


def configured_host() -> str | None:
    return host_name(os.environ.get("DATABRICKS_SERVER_HOSTNAME") or os.environ.get("DATABRICKS_HOST", ""))


class SqlWarehouse:
    def __init__(self) -> None:
        host = configured_host()
        path, token = (os.environ.get(f"DATABRICKS_{name}", "").strip() for name in ("HTTP_PATH", "TOKEN"))
        if not (host and path and token):
            missing = "HOST" if not host else "HTTP_PATH" if not path else "TOKEN"
            raise UsageError(f"databricks:// has no usable DATABRICKS_{missing}. {_SETTINGS}")
        self.host, self._token = host, token
        try:
            connector = importlib.import_module("databricks.sql")
        except ImportError:
            raise LineageError(
                'The Databricks connector is not installed. Run `pip install ".[databricks]"` in a clone.'
            ) from None
        try:
            self._connection = connector.connect(
                server_hostname=host,
                http_path=path,
                access_token=token,
                enable_telemetry=False,
                session_configuration={"timezone": "UTC"},
            )
        except Exception as error:  # the connector lets its HTTP library's errors through
            raise LineageError(
                f"Cannot log in to Databricks at {host}: {driver_message(error, [token])} {_SETTINGS}"
            ) from None

    def run(self, sql: str) -> Answer:
        try:
            with closing(self._connection.cursor()) as cursor:
                cursor.execute(sql)
                return [column[0].lower() for column in cursor.description], cursor.fetchall()
        except Exception as error:
            failure = OutOfReach if _OUT_OF_REACH.search(str(error)) else LineageError
            if _TOO_MUCH_DATA in str(error):
                # The remedy is the same as for a timeout: ask again for a shorter time.
                failure = WarehouseTimeout
            raise failure(f"Databricks refused a query: {driver_message(error, [self._token])}") from None

    def close(self) -> None:
        # A failed logout must not cost the user the results, or hide an earlier error.
        with suppress(Exception):
            self._connection.close()


def open_url(store: Store, url: str, options: Options) -> DatabricksJobs:
    if url.partition("://")[2].strip("/"):
        raise UsageError(f"Write databricks:// with nothing after it. {_SETTINGS}")
    warehouse = SqlWarehouse()
    try:
        tables = [name for name in SYSTEM_TABLES if _can_read(store, warehouse, name)]
        hosts: dict[str | None, str] = {None: warehouse.host}
        with suppress(OutOfReach):
            _, rows = warehouse.run(f"select workspace_id, workspace_url from {_WORKSPACES}")
            hosts |= {str(key): host for key, address in rows if (host := host_name(str(address or "")))}
    except LineageError:
        warehouse.close()
        raise
    scope = "the lineage that Unity Catalog recorded in one region"
    source = Source("live warehouse", "Databricks", scope=scope, system="databricks", unit="DBU")
    origin = f"Databricks ({name_digest(warehouse.host)})"
    system_tables = engine(tables, with_users=options.with_users)
    return DatabricksJobs(store, options, warehouse, system_tables, source, origin, hosts=hosts)


def _can_read(store: Store, warehouse: SqlWarehouse, name: str) -> bool:
    table = SYSTEM_TABLES[name]
    today = f" where {_DATE_COLUMNS[name]} >= current_date()" if name in _DATE_COLUMNS else ""
    try:
        warehouse.run(f"select 1 from {table}{today} limit 1")
    except OutOfReach as error:
        grant = f"It needs USE CATALOG on system, and USE SCHEMA and SELECT on {table.rpartition('.')[0]}."
        if name not in _LOSSES:
            raise LineageError(f"Cannot read {table}. {grant} {error}") from None
        store.notes.append(f"Cannot read {table}, so {_LOSSES[name]}. {grant}")
        return False
    return True
