"""The span of time that figures cover. All times are naive and in UTC."""

from collections.abc import Iterable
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
    # The days between start and end that a history file never collected. `days` does not count them.
    missing: tuple[date, ...] = ()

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
        days = {first + DAY * offset for offset in range((self.end.date() - first).days)}
        return sorted(days.difference(self.missing))

    def __str__(self) -> str:
        length = f"{round(self.days, 2):g} day{'' if self.days == 1 else 's'}" if self.days else ""
        length += f", and {len(self.missing):,} missing" if self.missing else ""
        if self.start and self.end:
            return f"{self.start:%Y-%m-%d %H:%M} to {self.end:%Y-%m-%d %H:%M} UTC ({length})"
        return f"{length}, dates unknown" if length else "unknown"


def last_midnight(moment: datetime) -> datetime:
    return datetime.combine(moment, time.min)


def day_span(day: date) -> Span:
    start = datetime.combine(day, time.min)
    return Span(start, start + DAY)


def consecutive(days: Iterable[date]) -> list[tuple[date, date]]:
    """The first and the last of each unbroken run of days."""
    runs: list[tuple[date, date]] = []
    for day in sorted(days):
        runs.append((runs.pop()[0] if runs and runs[-1][1] + DAY == day else day, day))
    return runs


def date_ranges(days: Iterable[date], most: int = 5) -> str:
    runs = [str(first) if first == last else f"{first} to {last}" for first, last in consecutive(days)]
    return ", ".join(runs[:most]) + (", …" if len(runs) > most else "")


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


def iso(moment: datetime | None) -> str | None:
    return f"{moment.isoformat()}Z" if moment else None
