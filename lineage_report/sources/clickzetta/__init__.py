"""A live ClickZetta warehouse, reached through cz-cli or through the Python connector."""

import os
from pathlib import Path

from lineage_report.jobs.queries import Engine
from lineage_report.jobs.warehouse import Connection, WarehouseJobs, name_digest
from lineage_report.options import Options
from lineage_report.sources.clickzetta.address import Address, parse_url
from lineage_report.sources.clickzetta.cli import CliWarehouse, cli_available
from lineage_report.sources.clickzetta.connector import ConnectorWarehouse
from lineage_report.sources.clickzetta.profiles import choose_profile, profile_environment
from lineage_report.store import Source, Store
from lineage_report.window import DAY

__all__ = ["cli_available", "connect", "engine", "open_url"]


def engine(*, instance_wide: bool) -> Engine:
    history = f"{'sys.' if instance_wide else ''}information_schema.job_history"
    return Engine(Path(__file__).parent, history, "CRU", 60 * DAY, dialect="clickzetta")


def open_url(store: Store, url: str, options: Options) -> WarehouseJobs:
    address = parse_url(url)
    scope = "the whole instance" if address.instance_wide else "one workspace"
    return WarehouseJobs(
        store,
        options,
        connect(url),
        engine(instance_wide=address.instance_wide),
        # The label does not name the profile, as profiles are often named after their owners.
        Source("live warehouse", "ClickZetta", scope=scope, system="clickzetta", unit="CRU"),
        origin=f"{scope} of ClickZetta ({_workspace_digest(address)})" if options.history else None,
        sql_dialect="clickzetta",
        is_up_to_date=True,
    )


def _workspace_digest(address: Address) -> str:
    """Return a short hash that identifies the workspace (or instance) without revealing its name.

    The hash is the same whichever profile or login is used to reach that workspace.
    """
    settings = choose_profile(address.profile or os.environ.get("CZ_PROFILE")) | profile_environment()
    keys = ("instance",) if address.instance_wide else ("instance", "workspace")
    return name_digest("\n".join(settings.get(key, "") for key in keys))


def connect(url: str) -> Connection:
    """Open `clickzetta://[PROFILE][?scope=instance&via=cli|connector&timeout=SECONDS]`."""
    address = parse_url(url)
    if address.via == "cli" or (address.via is None and cli_available()):
        return CliWarehouse(address)
    return ConnectorWarehouse(address)
