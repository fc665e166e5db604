"""Values that other tools write into their artifacts and events."""

from datetime import UTC, datetime

from lineage_report.errors import UsageError
from lineage_report.sql.dialects import dialect_name


def known_dialect(engine: str) -> str | None:
    """The dialect of an engine as another tool names it, or None if there is no such dialect."""
    try:
        return dialect_name(engine) if engine else None
    except UsageError:
        return None


def utc_time(text: str) -> datetime:
    """An ISO 8601 time. One with no offset is in UTC."""
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
