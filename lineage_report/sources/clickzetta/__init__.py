"""A live ClickZetta warehouse, reached through cz-cli or through the Python connector."""

from lineage_report.sources.clickzetta.address import parse_url
from lineage_report.sources.clickzetta.cli import CliWarehouse, cli_available
from lineage_report.sources.clickzetta.connector import ConnectorWarehouse
from lineage_report.sources.clickzetta.warehouse import Warehouse

__all__ = ["Warehouse", "cli_available", "connect"]


def connect(url: str) -> Warehouse:
    """Open `clickzetta://[PROFILE][?scope=instance&via=cli|connector&timeout=SECONDS]`."""
    address = parse_url(url)
    if address.via == "cli" or (address.via is None and cli_available()):
        return CliWarehouse(address)
    return ConnectorWarehouse(address)
