"""The span of time that figures cover. All times are naive and in UTC."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

DAY = timedelta(days=1)


@dataclass(frozen=True)
class Span:
    """The time after `start`, up to and including `end`."""

    start: datetime
    end: datetime

    @property
    def days(self) -> float:
        return (self.end - self.start) / DAY

    def halves(self) -> tuple["Span", "Span"]:
        middle = (self.start + (self.end - self.start) / 2).replace(microsecond=0)
        return Span(self.start, middle), Span(middle, self.end)


@dataclass(frozen=True)
class Window:
    """What per-day figures average over. A source may know the length alone, or nothing."""

    start: datetime | None = None
    end: datetime | None = None
    days: float | None = None

    @classmethod
    def over(cls, span: Span) -> "Window":
        return cls(span.start, span.end, max(1.0, span.days))

    def overlap(self, other: "Window") -> float:
        """How much of the shorter window the two share, from 0 to 1. An undated one may share all."""
        if not (self.start and self.end and other.start and other.end):
            return 1
        shared = min(self.end, other.end) - max(self.start, other.start)
        shorter = min(self.end - self.start, other.end - other.start)
        return max(0, shared / shorter) if shorter else float(shared == shorter)

    def whole_days(self) -> list[date]:
        if not (self.start and self.end):
            return []
        first = self.start.date() + (DAY if self.start.time() > time.min else timedelta())
        return [first + DAY * offset for offset in range((self.end.date() - first).days)]

    def __str__(self) -> str:
        length = f"{round(self.days, 2):g} day{'' if self.days == 1 else 's'}" if self.days else ""
        if self.start and self.end:
            return f"{self.start:%Y-%m-%d %H:%M} to {self.end:%Y-%m-%d %H:%M} UTC ({length})"
        return f"{length}, dates unknown" if length else "unknown"


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


def iso(moment: datetime | None) -> str | None:
    return f"{moment.isoformat()}Z" if moment else None
