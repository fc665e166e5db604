"""The span of time that figures cover. All times are naive and in UTC."""

import calendar
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from lineage_report.wording import counted_days

INSTANT = timedelta(microseconds=1)
HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
WEEK = timedelta(weeks=1)
EPOCH = datetime(1970, 1, 1)
FAR_FUTURE = datetime(9000, 1, 1)
# A day with hours missing counts as incomplete when other days spend more than this share of their cost in
# those same hours.
LACKING_SHARE = 0.05
# How much earlier activity is read from a live warehouse, to compare the window's days with.
LOOK_BACK = 4 * WEEK
# Jobs in the last SLOT_MARGIN of a period (one day of the window) are totalled in slots of SLOT_STEP. A
# scheduled job that starts a little early can then be counted in the next period.
SLOT_MARGIN = timedelta(minutes=90)
SLOT_STEP = timedelta(minutes=15)


@dataclass(frozen=True)
class Span:
    """The time from `start` up to, but not including, `end`."""

    start: datetime
    end: datetime

    @property
    def days(self) -> float:
        return (self.end - self.start) / DAY

    def halves(self) -> tuple["Span", "Span"]:
        middle = (self.start + (self.end - self.start) / 2).replace(microsecond=0)
        return Span(self.start, middle), Span(middle, self.end)

    def moved(self, by: timedelta) -> "Span":
        return Span(self.start + by, self.end + by)

    def within(self, other: "Span") -> "Span | None":
        """Return the part of this span that lies inside `other`, or None if they do not overlap."""
        start, end = max(self.start, other.start), min(self.end, other.end)
        return Span(start, end) if start < end else None

    def without(self, others: Iterable["Span"]) -> list["Span"]:
        """Return the parts of this span that none of `others` covers."""
        taken = joined(others)
        starts, ends = (
            [self.start, *(each.end for each in taken)],
            [*(each.start for each in taken), self.end],
        )
        return [part for free in map(Span, starts, ends) if (part := free.within(self))]

    def whole_days(self) -> list[date]:
        first = self.start.date() + (DAY if self.start.time() > time.min else timedelta())
        return [first + DAY * offset for offset in range((self.end.date() - first).days)]


@dataclass(frozen=True)
class Window:
    """The time that a report covers, over which its per-day figures are averaged.

    A source may know only the number of days, or nothing at all. Unknown fields are None.
    """

    start: datetime | None = None
    end: datetime | None = None
    days: float | None = None
    # The calendar days between start and end that the history lacks, in whole or in part.
    missing: tuple[date, ...] = ()
    # The start of each period of 24 hours that `days` counts, oldest first. Only job histories have them.
    periods: tuple[datetime, ...] = field(default=(), compare=False, repr=False)
    # The start of each complete period just before a short window, to compare with the week before.
    earlier_periods: tuple[datetime, ...] = field(default=(), compare=False, repr=False)

    @classmethod
    def over(cls, span: Span) -> "Window":
        return cls(span.start, span.end, max(1.0, span.days))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Window":
        missing = tuple(map(date.fromisoformat, stored.get("missing") or ()))
        return cls(from_iso(stored["start"]), from_iso(stored["end"]), stored["days"], missing)

    def to_json(self) -> dict[str, Any]:
        """Return the window as a report stores it, in `about`."""
        missing = [str(day) for day in self.missing] or None
        return {"start": iso(self.start), "end": iso(self.end), "days": self.days, "missing": missing}

    def overlap(self, other: "Window") -> float:
        """Return the fraction of the shorter window that both windows cover, from 0 to 1.

        If either has no dates, the result is 1, because they may cover the same time.
        """
        if not (self.start and self.end and other.start and other.end):
            return 1
        shared = min(self.end, other.end) - max(self.start, other.start)
        shorter = min(self.end - self.start, other.end - other.start)
        return max(0, shared / shorter) if shorter else float(shared == shorter)

    def whole_days(self) -> list[date]:
        if not (self.start and self.end):
            return []
        return sorted(set(Span(self.start, self.end).whole_days()).difference(self.missing))

    def __str__(self) -> str:
        length = counted_days(self.days)
        length += f", and {len(self.missing):,} missing" if self.missing else ""
        if self.start and self.end:
            return f"{self.start:%Y-%m-%d %H:%M} to {self.end:%Y-%m-%d %H:%M} UTC ({length})"
        return f"{length}, dates unknown" if length else "unknown"


def joined(spans: Iterable[Span]) -> list[Span]:
    """Merge the spans that overlap or touch, and return the result in order of time."""
    found: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        earlier = found.pop() if found and span.start <= found[-1].end else span
        found.append(Span(earlier.start, max(earlier.end, span.end)))
    return found


def is_weekend(day: date) -> bool:
    return day.weekday() in (calendar.SATURDAY, calendar.SUNDAY)


def last_hour(moment: datetime) -> datetime:
    return moment.replace(minute=0, second=0, microsecond=0)


def micros(time: datetime | timedelta) -> int:
    """A length in microseconds, or a time in microseconds since 1970."""
    return (time - EPOCH if isinstance(time, datetime) else time) // INSTANT


def time_of_day(moment: datetime) -> timedelta:
    return moment - last_midnight(moment)


def last_midnight(moment: datetime) -> datetime:
    return datetime.combine(moment, time.min)


def day_span(day: date) -> Span:
    start = datetime.combine(day, time.min)
    return Span(start, start + DAY)


def consecutive(days: Iterable[date]) -> list[tuple[date, date]]:
    """Group days into ranges of consecutive days, and return the (first, last) day of each range."""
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


def from_iso(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text).replace(tzinfo=None) if text else None
