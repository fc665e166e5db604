"""What both ways of reaching ClickZetta have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from lineage_report.sources.clickzetta.address import Address

Result = tuple[list[str], list[Sequence[object]]]

UTC_HINT = {"cz.sql.timezone": "UTC"}


class Warehouse(ABC):
    # A report gets published, and profiles are often named after their owners.
    label = "ClickZetta"

    def __init__(self, address: Address) -> None:
        self.address = address
        self.instance_wide = address.instance_wide
        self.scope = "the whole instance" if address.instance_wide else "one workspace"

    @abstractmethod
    def run(self, sql: str) -> Result:
        """Return the lower-case column names and every row of one query, or raise LineageError."""

    @abstractmethod
    def close(self) -> None:
        """End the session."""
