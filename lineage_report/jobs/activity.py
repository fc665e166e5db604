"""Counts a job history's jobs by hour, to find where it begins and ends, and where jobs are missing."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import accumulate, pairwise
from math import ceil
from statistics import median_high, median_low
from typing import NamedTuple

from lineage_report.store import Store
from lineage_report.window import (
    DAY,
    HOUR,
    INSTANT,
    LACKING_SHARE,
    WEEK,
    Span,
    day_span,
    is_weekend,
    joined,
    last_hour,
)

# A scheduled job may start this much earlier or later than usual.
WANDER = timedelta(minutes=15)
_STRAY_DISTANCE = 2 * WEEK
_MOST_STRAY_JOBS = 1000
# A history that has jobs in this many hours of a usual day is taken to run around the clock.
_BUSY_HOURS = 20


class Hour(NamedTuple):
    """The jobs that started in one hour. In history files of format 1, it stands for a whole day."""

    first_job: datetime
    last_job: datetime
    jobs: float
    cost: float | None


class Activity:
    def __init__(self, hours: Iterable[Hour], covered: Iterable[Span] = ()) -> None:
        """Take the jobs of each hour, and the spans of time that a history file has collected (`covered`).

        Other sources leave `covered` empty.
        """
        self.all_hours = sorted(hours, key=lambda hour: hour.first_job)
        self.hours, self.strays = _without_strays(self.all_hours)
        self._covered = joined(covered)
        self._firsts = [hour.first_job for hour in self.hours]
        priced = any(hour.cost for hour in self.hours)
        amounts = ((hour.cost or 0) if priced else hour.jobs for hour in self.hours)
        self._spent = list(accumulate(amounts, initial=0.0))
        self._started = list(accumulate((hour.jobs for hour in self.hours), initial=0.0))

    @property
    def oldest(self) -> datetime:
        return self.hours[0].first_job

    @property
    def newest(self) -> datetime:
        return self.hours[-1].last_job

    @property
    def start(self) -> datetime:
        """When the history begins. A history file may know that it covers some time before its oldest job."""
        if self._covered and not any(stray.first_job < self.oldest for stray in self.strays):
            return min(self._covered[0].start, self.oldest)
        return self.oldest

    def hours_in(self, span: Span) -> list[Hour]:
        return self.hours[bisect_left(self._firsts, span.start) : bisect_left(self._firsts, span.end)]

    def jobs_in(self, span: Span) -> float:
        return self._until(self._started, span.end) - self._until(self._started, span.start)

    def holes(self, end: datetime) -> list[Span]:
        """The times before `end` for which jobs are missing, as opposed to those in which none ran."""
        busy = [Span(hour.first_job, hour.last_job + INSTANT) for hour in self.hours]
        whole = Span(self.start, end + WANDER)
        pauses = (pause for pause in whole.without(busy) if pause.days >= 1)
        holes = [pause for pause in pauses if self._is_unusual(pause) and not self._is_free_weekend(pause)]
        uncollected = whole.without(self._covered) if self._covered else []
        # A warehouse with no weekend jobs has no weekend exports, so those weekends are not holes. A single
        # such weekend still is one, since its export may have been forgotten.
        weekends = [span for span in uncollected if self._is_free_weekend(span)]
        return joined(holes + [span for span in uncollected if len(weekends) < 2 or span not in weekends])

    def is_incomplete(self, day: Span, holes: list[Span], end: datetime) -> bool:
        """Return whether the history is missing a part of this day that matters, judging by other days.

        A part matters if other days spend over 5% of their cost in the same hours.
        """
        if day.start < self.start:
            missing = Span(day.start, max(day.start, last_hour(self.start)))
            # A window of one day has no other days to compare with, so the days after it are used.
            others = Span(day.end, end if end > day.end else max(day.end, self.newest + INSTANT))
            later = [DAY * number for number in range(1, ceil(others.days) + 1)]
            cost = self._cost_in(others)
            missing_cost = {by.days: self._cost_in(missing.moved(by)) for by in later}
            # The day is complete if those hours have costs only on other weekdays, and not on its own.
            same_weekday = [spent for days, spent in missing_cost.items() if days % 7 == 0]
            if sum(missing_cost.values()) > LACKING_SHARE * cost and (any(same_weekday) or not same_weekday):
                return True
        if not (parts := _missing_parts(day, holes)):
            return False
        same_weekday_others, alike = self._comparable_days(day, holes)
        if not self.jobs_in(day):
            return self._lacks_usual_jobs(day, parts, same_weekday_others or alike)
        return all(self._lacks_usual_jobs(day, parts, days) for days in (same_weekday_others or alike, alike))

    def _lacks_usual_jobs(self, day: Span, missing: list[Span], others: list[timedelta]) -> bool:
        """Return whether the other days suggest that jobs ran in the `missing` parts of this day.

        They do if about three in four of them have more jobs than this day, and spend over 5% of their cost
        at those times of day. `others` has the time from this day to each of them.
        """
        agreeing = sum(
            self.jobs_in(day.moved(by)) > self.jobs_in(day)
            and sum(self._cost_in(part.moved(by)) for part in missing)
            > LACKING_SHARE * self._cost_in(day.moved(by))
            for by in others
        )
        return agreeing > 0 and agreeing >= 3 * len(others) // 4

    def covers_a_whole_day(self, span: Span) -> bool:
        holes = self.holes(span.end) if self.hours else []
        days = (day_span(day) for day in reversed(span.whole_days()))
        return bool(self.hours) and any(
            day.end > self.start and day.without(holes) and not self.is_incomplete(day, holes, span.end)
            for day in days
        )

    def may_lack_jobs(self, span: Span, holes: list[Span]) -> bool:
        """Return whether other days usually have jobs at the times of day that are missing from this span."""
        parts = _missing_parts(span, holes)
        others = self._comparable_days(Span(span.end - DAY, span.end), holes)[1] if parts else []
        jobs = [sum(self.jobs_in(part.moved(by)) for part in parts) for by in others]
        return bool(jobs) and median_low(jobs) > 0

    def _comparable_days(self, day: Span, holes: list[Span]) -> tuple[list[timedelta], list[timedelta]]:
        """Return the days to compare this day with, each as an offset from it, in two lists.

        The first list has the days on the same weekday. The second has the days of the same kind (weekend or
        working day), or days of any kind if there are none.
        """
        distances = range((self.oldest - day.start).days, (self.newest - day.start).days + 1)
        others = [
            number
            for number in distances
            if number
            and (self.jobs_in(other := day.moved(DAY * number)) or not any(h.within(other) for h in holes))
        ]
        middle = day.start + DAY / 2
        alike = [number for number in others if is_weekend(middle + DAY * number) == is_weekend(middle)]
        return [DAY * each for each in others if each % 7 == 0], [DAY * each for each in alike or others]

    def _is_unusual(self, pause: Span) -> bool:
        """Return whether a pause in the jobs is unusual for this history, which suggests missing data.

        For example, an empty Tuesday is unusual if at least half of the other Tuesdays have jobs.
        """
        empty = set(pause.whole_days())
        # If jobs run only every other day, or once a month, a pause of that length is normal.
        if empty and len(empty) < self._usual_days_apart:
            return False
        weekdays = {day.weekday() for day in empty}
        for weekday in weekdays:
            others = [day in self._busy_days for day in self._days[weekday] if day not in empty]
            if (others and 2 * sum(others) >= len(others)) or (not others and self._runs_around_the_clock):
                return True
        # An export that lacks one day of another time zone leaves no UTC day empty.
        return not empty and self._runs_around_the_clock

    def _is_free_weekend(self, hole: Span) -> bool:
        days = hole.whole_days()
        return bool(days) and all(map(is_weekend, days)) and not any(map(is_weekend, self._busy_days))

    @cached_property
    def _busy_days(self) -> set[date]:
        return {hour.first_job.date() for hour in self.hours}

    @cached_property
    def _usual_days_apart(self) -> int:
        return median_low([(later - day).days for day, later in pairwise(sorted(self._busy_days))] or [1])

    @cached_property
    def _days(self) -> list[list[date]]:
        """The dates that the history spans, in seven lists: all Mondays, all Tuesdays and so on."""
        days = Span(day_span(self.oldest.date()).start, day_span(self.newest.date()).end).whole_days()
        return [[day for day in days if day.weekday() == weekday] for weekday in range(7)]

    @cached_property
    def _runs_around_the_clock(self) -> bool:
        return _runs_around_the_clock(self.hours)

    def _cost_in(self, span: Span) -> float:
        return self._until(self._spent, span.end) - self._until(self._spent, span.start)

    def _until(self, totals: list[float], moment: datetime) -> float:
        """Return the value at `moment` of a running total of jobs or cost.

        An hour's jobs are assumed to be spread evenly between its first job and its last.
        """
        count = bisect_right(self._firsts, moment - INSTANT)
        if not count or (hour := self.hours[count - 1]).last_job < moment:
            return totals[count]
        done = (moment - hour.first_job) / (hour.last_job - hour.first_job)
        return totals[count - 1] + done * (totals[count] - totals[count - 1])


def _runs_around_the_clock(hours: list[Hour]) -> bool:
    busy: dict[date, int] = {}
    for hour in hours:
        day = hour.first_job.date()
        busy[day] = busy.get(day, 0) + 1 + (hour.last_job - hour.first_job) // HOUR
    return median_high(busy.values()) >= _BUSY_HOURS


def read_activity(store: Store, rows: str) -> Activity:
    """Read a feed's activity from a FROM clause with the fields of `Hour`. An hour may have several rows."""
    hours = store.db.execute(f"""
        select min(first_job), max(last_job), sum(jobs), sum(cost) from {rows}
        where first_job is not null group by date_trunc('hour', first_job)
    """)
    return Activity(map(Hour._make, hours.fetchall()))


def _missing_parts(span: Span, holes: list[Span]) -> list[Span]:
    """Return the parts of a span for which jobs are missing.

    Each hole is first shortened by WANDER at both ends, since a job may start a little early or late.
    """
    inner = (Span(hole.start + WANDER, hole.end - WANDER) for hole in holes)
    return [part for hole in inner if (part := hole.within(span))]


def _without_strays(hours: list[Hour]) -> tuple[list[Hour], list[Hour]]:
    """Split the hours into the main history and the strays, and return both.

    Strays are a few jobs at either end that are dated far from all others, such as one with a wrong date.
    """
    if not hours:
        return [], []
    # If jobs run around the clock, a distance of a few days is enough to make a job a stray.
    far = 3 * DAY if _runs_around_the_clock(hours) else _STRAY_DISTANCE
    groups = [[hours[0]]]
    for earlier, hour in pairwise(hours):
        if hour.first_job - earlier.last_job >= far:
            groups.append([])
        groups[-1].append(hour)
    sizes = [sum(hour.jobs for hour in group) for group in groups]
    # Strays may number ten jobs, or 5% of the largest group if that is more, but never over half of it.
    few = min(max(10, max(sizes) / 20), max(sizes) / 2, _MOST_STRAY_JOBS)
    main = [index for index, size in enumerate(sizes) if size > few]
    strays = [hour for group in groups[: main[0]] + groups[main[-1] + 1 :] for hour in group]
    # If there are many isolated jobs, such as monthly ones, they are normal for this history.
    if sum(hour.jobs for hour in strays) > few:
        return hours, []
    return [hour for group in groups[main[0] : main[-1] + 1] for hour in group], strays
