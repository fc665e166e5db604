"""Failures that a user can fix. Each message names the cause and the remedy."""


class LineageError(Exception):
    """The input, the warehouse or the output failed."""


class UsageError(LineageError):
    """An option or a config value makes no sense."""


class WarehouseTimeout(LineageError):
    """The warehouse gave up on a query, which may succeed over a shorter window."""
