"""Failures that a user can fix. Each message names the cause and the remedy."""


class LineageError(Exception):
    """An error in reading the input, querying the warehouse or writing the output."""


class UsageError(LineageError):
    """An option or a config value is not valid."""


class WarehouseTimeout(LineageError):
    """The warehouse gave up on a query, which may succeed over a shorter window."""


class NothingToRead(LineageError):
    """A source does not exist, or holds nothing that can be read. `source` is None if that is so of all."""

    def __init__(self, message: str, source: str | None = None) -> None:
        super().__init__(message)
        self.source = source
