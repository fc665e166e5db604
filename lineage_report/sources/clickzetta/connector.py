"""Runs queries through the clickzetta-connector package, the `clickzetta` extra."""

import importlib
import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from types import ModuleType

from lineage_report.errors import LineageError
from lineage_report.jobs.warehouse import Answer
from lineage_report.sources.clickzetta.address import UTC_HINT, Address
from lineage_report.sources.clickzetta.failures import explain, incomplete, safe_excerpt
from lineage_report.sources.clickzetta.profiles import connector_arguments

# Without a handler, the connector's log would print each failure on stderr, unredacted.
logging.getLogger("clickzetta").addHandler(logging.NullHandler())


class ConnectorWarehouse:
    def __init__(self, address: Address) -> None:
        self.address = address
        connector = _import_connector(address)
        arguments = connector_arguments(address.profile)
        with self._explained():
            self._connection = connector.connect(**arguments)

    def run(self, sql: str) -> Answer:
        hints = UTC_HINT | {"sdk.job.timeout": self.address.timeout_seconds}
        with self._explained(), closing(self._connection.cursor()) as cursor:
            cursor.execute(sql, parameters={"hints": hints})
            columns = [column[0].lower() for column in cursor.description or ()]
            rows = cursor.fetchall()
        if not columns:
            raise incomplete("it has no columns")
        return columns, rows

    def close(self) -> None:
        # A failed logout must not cost the user the results, or hide an earlier error.
        with suppress(Exception):
            self._connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the connector raises plain Exception for most failures
            raise explain(f"{type(error).__name__}: {error}", self.address) from None


def _import_connector(address: Address) -> ModuleType:
    try:
        return importlib.import_module("clickzetta")
    except ImportError as error:
        other_way = "" if address.via else ", or put cz-cli on PATH"
        raise LineageError(
            f"The ClickZetta Python connector is not installed ({safe_excerpt(str(error))}). "
            f'Run `pip install ".[clickzetta]"` in a clone{other_way}.'
        ) from None
