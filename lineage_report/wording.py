"""Small phrases that messages, notes and terminal output share."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def counted_days(days: float | None, decimals: int = 2) -> str:
    """Return text such as "7 days", or "" for an unknown length."""
    return f"{round(days, decimals):g} day{'' if days == 1 else 's'}" if days else ""


def column_label(table: str, column: str | None) -> str:
    """Return `table.column`, or just `table` for no column or the empty one, which stands for the rows."""
    return f"{table}.{column}" if column else table
