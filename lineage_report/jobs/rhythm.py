"""Learns when a table is usually written, and tells whether it has missed a write. See docs/health.md.

Times are seconds since 1970 in UTC. The scheduler's time zone is unknown, so no rule depends on one.
"""

from bisect import bisect_right
from calendar import monthrange
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import count, pairwise
from math import ceil
from operator import sub
from statistics import median, median_low
from typing import NamedTuple

from lineage_report.window import EPOCH

HOUR = 3600
DAY = 24 * HOUR
WEEK = 7 * DAY
FEWEST_RUNS = 4
# Only the latest runs are used, so that a changed schedule is learnt.
_MOST_RUNS = 60
# Writes that follow each other this closely are steps of one run, if the table has at most one run a day.
RUN_LENGTH = 3 * HOUR
# How far a run may start from its usual time of day. One hour of this is for daylight saving.
_WANDER = 2.5 * HOUR
# How long after its due time a write may still come. A source may list a job only once it has ended.
GRACE = 3 * HOUR
# The same for a table that is written around the clock.
SHORTEST_GRACE = 1.5 * HOUR
# More working days than this without a run are no holiday, whatever other tables did.
_LONGEST_HOLIDAY = 3
_UTC_OFFSETS = range(-12 * HOUR, 15 * HOUR, HOUR)
_FIRST_SATURDAY = 2 * DAY

Interval = tuple[float, float]


class Writes(NamedTuple):
    """A table's writes in one part of a day. The times of those between the first and last are unknown."""

    first: float
    last: float
    jobs: float


class Coverage(NamedTuple):
    """The time for which a source has jobs. In the `holes`, jobs may have run that it lacks."""

    start: float
    end: float
    holes: Sequence[Interval] = ()

    def lacks(self, start: float, end: float) -> bool:
        return any(first < end and start < last for first, last in self.holes)


class Rhythm(NamedTuple):
    # It completes "usually ...", as in "daily" or "every 6 hours".
    name: str
    # The times of the writes that should follow the last one, each with whether it may fall on a weekend off.
    due: Iterator[tuple[float, bool]]
    grace: float


class Verdict(NamedTuple):
    rhythm: str
    # When the missed write was due. None if none was missed.
    missed: float | None
    # False if a write is absent, but may lie in a hole or may not have been due.
    is_sure: bool


def judge(
    writes: Sequence[Writes],
    last_write: float,
    coverage: Coverage,
    is_holiday: Callable[[float], bool] | None = None,
) -> Verdict | None:
    """Return whether a write is overdue, or None if the table has no rhythm. `writes` is in order of time."""
    if sum(each.jobs for each in writes) < FEWEST_RUNS:
        return None
    rhythm = _by_calendar(writes, last_write, coverage) or _within_days(writes, last_write, coverage)
    if not rhythm:
        return None
    is_sure = True
    # The first write that was due on each holiday.
    holidays: list[float] = []
    for due, may_be_off in rhythm.due:
        if due + rhythm.grace > coverage.end:
            break
        is_sure = False
        if may_be_off or coverage.lacks(due - HOUR, due + HOUR):
            continue
        if not holidays or due - holidays[-1] >= DAY:
            holidays.append(due)
        if not (is_holiday and len(holidays) <= _LONGEST_HOLIDAY and is_holiday(due)):
            return Verdict(rhythm.name, due, True)
    return Verdict(rhythm.name, None, is_sure)


def takes_weekends_off(writes: Sequence[Writes]) -> bool:
    """Whether the writes span a week, and in some time zone none of the recent ones is on a weekend."""
    times = [time for each in writes if each.last > writes[-1].last - 4 * WEEK for time in each[:2]]
    return writes[-1].last - writes[0].first >= WEEK - _WANDER and bool(_zones_with_free_weekends(times))


def _by_calendar(writes: Sequence[Writes], last_write: float, coverage: Coverage) -> Rhythm | None:
    """The rhythm of a table that has at most one run a day, at a steady time of day."""
    times = [time for each in writes for time in (each.first, each.last)]
    starts = [times[0], *(later for time, later in pairwise(times) if later - time > RUN_LENGTH)]
    starts = starts[-_MOST_RUNS:]
    if not FEWEST_RUNS <= len(starts) <= 1.25 * ((starts[-1] - starts[0]) / DAY + 1.25):
        return None
    # A few runs by hand do not undo a schedule.
    least_on_time = max(FEWEST_RUNS, ceil(0.8 * len(starts)))
    if not _may_share_a_time_of_day(starts, least_on_time):
        return None
    # The first and last of a day's hourly writes are far apart, but there is no pause between them.
    without_pause = sum(
        RUN_LENGTH < each.last - each.first <= RUN_LENGTH * (each.jobs - 1)
        for each in writes
        if each.last >= starts[0]
    )
    if without_pause >= len(starts) / 2:
        return None
    # The usual time of day is sought on two clocks, as a time near midnight falls at both ends of one.
    usual = min(
        (median((start + turn) % DAY for start in starts) - turn for turn in (0, DAY / 2)),
        key=lambda time: sum(abs(_from_usual(start, time)) for start in starts),
    )
    on_time = [start for start in starts if abs(_from_usual(start, usual)) <= _WANDER]
    if len(on_time) < least_on_time:
        return None
    delays = [_from_usual(start, usual) for start in on_time]
    spread = max(delays) - min(delays)
    days = sorted({round((start - usual) / DAY) for start in on_time})
    # A few runs at random times can lie close together by chance.
    if len(days) < FEWEST_RUNS or (len(days) < 2 * FEWEST_RUNS and spread > _WANDER):
        return None

    def is_lacked(day: int) -> bool:
        return coverage.lacks(day * DAY + usual - HOUR, day * DAY + usual + HOUR)

    lacked = {day for day in range(days[0], days[-1]) if is_lacked(day)} if coverage.holes else set()
    found = _monthly(days, lacked) or _every_few_days(days, lacked) or _by_weekday(days, lacked, usual)
    if not found:
        return None
    name, later_days = found
    due = ((day * DAY + usual, may_be_off) for day, may_be_off in later_days)
    # A write that comes some hours early stands for the one that was due.
    return Rhythm(name, (each for each in due if each[0] > last_write + DAY / 4), GRACE + spread)


def _may_share_a_time_of_day(starts: list[float], needed: int) -> bool:
    """Quickly rule out the many tables whose runs are spread over the day."""
    times = sorted([start % DAY for start in starts])
    ends = times[needed - 1 :] + [time + DAY for time in times[: needed - 1]]
    return bool(min(map(sub, ends, times)) <= 2 * _WANDER)


def _from_usual(time: float, usual: float) -> float:
    return (time - usual + DAY / 2) % DAY - DAY / 2


# A rhythm's name, and the days after the last run on which one is due, as in `Rhythm.due`.
_Days = tuple[str, Iterator[tuple[int, bool]]]


def _gaps(days: list[int], lacked: set[int]) -> list[int]:
    """The days from each run to the next, without the longer gaps in which a hole may hide a run."""
    shortest = min(later - day for day, later in pairwise(days))
    return [
        later - day
        for day, later in pairwise(days)
        if later - day < 1.5 * shortest or lacked.isdisjoint(range(day + 1, later))
    ]


def _monthly(days: list[int], lacked: set[int]) -> _Days | None:
    gaps = _gaps(days, lacked)
    if sum(26 <= gap <= 35 for gap in gaps) < max(2, 0.8 * len(gaps)) or (
        len(gaps) > 4 and len(set(gaps)) == 1
    ):
        return None
    # The scheduler's date may be a day before or after the date in UTC. The last day of a month is the day
    # before a first.
    shifts = {}
    for shift in (-1, 0, 1, 2):
        dates = [EPOCH.date() + timedelta(days=day + shift) for day in days]
        number = max(each.day for each in dates)
        if all(each == _in_month(each, 0, number) for each in dates):
            shifts[shift] = dates[-1], number
    if not shifts:
        # Such as the first Monday, or the first working day.
        longest = 35 if all(gap % 7 == 0 for gap in gaps) else max(34, median_low(gaps))
        return "monthly", ((day, False) for day in count(days[-1] + longest, 31))
    due = (
        max((_in_month(last, months, number) - last).days for last, number in shifts.values())
        for months in count(1)
    )
    return "monthly", ((days[-1] + wait, False) for wait in due)


def _in_month(start: date, months_later: int, day: int) -> date:
    year, month = divmod(start.year * 12 + start.month - 1 + months_later, 12)
    return date(year, month + 1, min(day, monthrange(year, month + 1)[1]))


def _every_few_days(days: list[int], lacked: set[int]) -> _Days | None:
    gaps = _gaps(days, lacked)
    step = median_low(gaps)
    if step == 1 or gaps.count(step) < max(2, 0.8 * len(gaps)):
        return None
    name = "weekly" if step == 7 else f"every {step} days"
    return name, ((day, False) for day in count(days[-1] + step, step))


def _by_weekday(days: list[int], lacked: set[int], usual: float) -> _Days | None:
    ran = Counter(day % 7 for day in days)
    seen = Counter(day % 7 for day in set(range(days[0], days[-1] + 1)).difference(lacked).union(days))
    working = {weekday for weekday in seen if ran[weekday] > seen[weekday] / 2}
    exceptions = sum(seen[each] - ran[each] if each in working else ran[each] for each in seen)
    if not working or exceptions > len(days) // 8:
        return None
    offsets = _zones_with_free_weekends(day * DAY + usual for day in days)
    # Days off that were seen only once are believed only if they can be a weekend.
    if any(seen[off] < 2 and not _may_be_weekend(off * DAY + usual, offsets) for off in set(seen) - working):
        return None
    if len(working) == len(seen):
        name = "daily"
    elif offsets and len(seen) - len(working) <= 2:
        name = "on weekdays"
    else:
        name = "weekly" if len(working) == 1 else f"{len(working)} days a week"
    return name, (
        (day, day % 7 not in seen and _may_be_weekend(day * DAY + usual, offsets))
        for day in count(days[-1] + 1)
        if day % 7 in working or day % 7 not in seen
    )


def _zones_with_free_weekends(times: Iterable[float]) -> list[int]:
    """The UTC offsets in which none of the times falls on a Saturday or Sunday, give or take two hours."""
    hours = {(time - _FIRST_SATURDAY) % WEEK // HOUR for time in times}
    return [
        offset for offset in _UTC_OFFSETS if not any(2 <= (hour + offset / HOUR) % 168 < 46 for hour in hours)
    ]


def _may_be_weekend(time: float, offsets: list[int]) -> bool:
    return any((time + offset - _FIRST_SATURDAY + 2 * HOUR) % WEEK < 52 * HOUR for offset in offsets)


def _within_days(writes: Sequence[Writes], last_write: float, coverage: Coverage) -> Rhythm | None:
    """The rhythm of a table that is written several times a day."""
    writes = [each for each in writes if each.last > last_write - 3 * WEEK - DAY]
    step = _steady_step(writes, coverage)
    if not (step or _has_alike_days(writes)):
        return None
    lasts = [each.last for each in writes]

    def wait_after(time: float) -> float:
        """The longest that it can have taken from a write at about this time to the next."""
        after = time + (step / 2 if step else SHORTEST_GRACE)
        following = writes[min(bisect_right(lasts, after), len(writes) - 1)]
        if following.first > after:
            return 0 if coverage.lacks(time, following.first) else following.first - time
        return step or following.last - time

    def waits(period: int) -> list[float]:
        times = (last_write - period * number for number in range(1, 4))
        return [wait for time in times if time >= writes[0].first and (wait := wait_after(time))]

    # The pause after the same time on earlier weeks, or else days, shows nights and weekends off.
    usual = waits(WEEK) or [wait for wait in waits(DAY) if wait <= DAY]
    wait = max(step or 0, median(usual) if step else max(usual)) if usual else step or DAY
    offsets = _zones_with_free_weekends(time for each in writes for time in (each.first, each.last))

    def was_written(start: float, end: float) -> bool:
        index = bisect_right(lasts, start)
        return index < len(writes) and writes[index].first < end

    def may_be_off(time: float) -> bool:
        then = last_write - (last_write - time) % WEEK
        # A write in the hours after it shows that this was no Friday's end, moved by daylight saving.
        worked = was_written(then - HOUR / 2, then + HOUR / 2) and was_written(
            then + 1.25 * HOUR, then + GRACE
        )
        return not worked and _may_be_weekend(time, offsets)

    due = ((time, may_be_off(time)) for time in count(last_write + wait, max(step or DAY, HOUR)))
    if not step:
        return Rhythm("several times a day", due, GRACE)
    return Rhythm(_every(step), due, min(GRACE, max(SHORTEST_GRACE, HOUR + step / 2)))


def _steady_step(writes: Sequence[Writes], coverage: Coverage) -> float | None:
    """The time between the writes of a table that is written at even steps around the clock."""
    between = [
        later.first - each.last
        for each, later in pairwise(writes)
        if not coverage.lacks(each.last, later.first)
    ]
    # Longer pauses are days off.
    between = [gap for gap in between if gap < 20 * HOUR]
    inside = [(each.last - each.first, each.jobs - 1) for each in writes if each.jobs > 1]
    steps = len(between) + sum(jobs for _, jobs in inside)
    if steps < FEWEST_RUNS - 1:
        return None
    step = (sum(between) + sum(length for length, _ in inside)) / steps
    gaps = between + [length / jobs for length, jobs in inside]
    if not step or sum(abs(gap - step) > 0.35 * step for gap in gaps) > len(gaps) // 10:
        return None
    # Schedulers use steps that divide a day, which random times seldom match.
    if step > HOUR / 2 and abs(DAY / step / round(DAY / step) - 1) > 0.1:
        return None
    # Otherwise they may be one long script, or someone's afternoon of work.
    lasted = writes[-1].last - writes[0].first
    from_the_start = writes[0].first - coverage.start <= 1.5 * step and lasted >= 2.5 * HOUR
    return step if from_the_start or (lasted >= DAY and steps >= 2 * FEWEST_RUNS) else None


def _has_alike_days(writes: Sequence[Writes]) -> bool:
    """Whether most days have the same number of writes, and the first at about the same time."""
    jobs: dict[float, float] = defaultdict(float)
    firsts: dict[float, float] = {}
    for each in writes:
        jobs[each.first // DAY] += each.jobs
        firsts.setdefault(each.first // DAY, each.first % DAY)
    # The first and the last day may be cut short.
    days = list(jobs)[1:-1]
    if len(days) < FEWEST_RUNS - 1:
        return False
    usual, first = median_low(jobs[day] for day in days), median_low(firsts[day] for day in days)
    alike = sum(
        abs(jobs[day] - usual) <= usual / 10 and abs(firsts[day] - first) <= 1.5 * HOUR for day in days
    )
    return usual > 1 and alike >= max(FEWEST_RUNS - 1, 0.6 * len(days))


def _every(step: float) -> str:
    if step < 0.9 * HOUR:
        return f"every {round(step / 60)} minutes" if step >= 90 else "every minute"
    hours = round(2 * step / HOUR) / 2
    return "hourly" if hours == 1 else f"every {hours:g} hours"
