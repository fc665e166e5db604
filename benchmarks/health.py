"""Measure false alarms and misses of the `late` status, on generated schedules with wandering starts."""

import argparse
import csv
import random
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from lineage_report import load

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
ZONES = ("UTC", "America/Los_Angeles", "Europe/Berlin", "Asia/Shanghai", "Australia/Sydney", "Asia/Kolkata")
# For each schedule, the least and the most days of history. "holiday" is weekdays without the last full day.
HISTORY_DAYS = {
    "hourly": (1, 10),
    "daily": (5, 40),
    "weekday": (7, 40),
    "weekly": (30, 120),
    "monthly": (130, 300),
    "irregular": (10, 90),
    "holiday": (15, 40),
}
# A stopped table has missed a run that was due at least this long ago.
OVERDUE = 6 * HOUR


def due_times(kind: str, start: datetime, end: datetime, rng: random.Random) -> Iterator[datetime]:
    """The times in UTC at which a scheduler in some zone would start one job."""
    zone, minute = ZoneInfo(rng.choice(ZONES)), timedelta(minutes=rng.randrange(24 * 60))
    if kind == "holiday":
        # One company has one calendar.
        zone = ZoneInfo(ZONES[end.day % len(ZONES)])
    weekday, day_of_month = rng.randrange(7), rng.choice([1, 1, 2, 15, 28, 31])
    if kind in ("hourly", "irregular"):
        mean, time = rng.choice([3 * HOUR, 12 * HOUR, DAY, 3 * DAY, 7 * DAY]), start + minute % HOUR
        while (time := time + (HOUR if kind == "hourly" else mean * rng.expovariate(1))) < end:
            yield time
        return
    first = start.replace(hour=0, minute=0) - DAY
    for day in (first + DAY * number for number in range((end - start).days + 3)):
        if {
            "daily": True,
            "weekday": day.weekday() < 5,
            "holiday": day.weekday() < 5 and day.date() != (end - DAY).date(),
            "weekly": day.weekday() == weekday,
            "monthly": day.day == day_of_month or (day_of_month == 31 and (day + DAY).day == 1),
        }[kind]:
            yield (day + minute).replace(tzinfo=zone).astimezone(UTC).replace(tzinfo=None)


def measure(kind: str, seed: int, tables: int, folder: Path) -> Counter[str]:
    """Load one history with the default window, and count its running and stopped tables by their status."""
    rng = random.Random(f"{kind} {seed}")
    end = datetime(2026, 1, 1) + timedelta(minutes=rng.randrange(365 * 24 * 60))
    start = end - DAY * rng.randint(*HISTORY_DAYS[kind])
    # Queries run around the clock, as in any busy warehouse.
    jobs = [(end - HOUR * number, "db.s.other", "") for number in range((end - start) // HOUR)]
    states = {}
    for number in range(tables):
        due = [time for time in due_times(kind, start, end, rng) if start <= time < end]
        stops = kind not in ("irregular", "holiday") and number % 2 == 1
        if stops:
            due = [time for time in due if time < end - OVERDUE][: -rng.choice([1, 1, 2, 3])]
        wander = timedelta(minutes=rng.choice([1, 5, 10] if kind == "hourly" else [1, 10, 30]))
        runs = [time for each in due if (time := each + wander * rng.uniform(-1, 1)) < end]
        if len(runs) >= 4:
            states[f"db.s.t{number}"] = "stopped" if stops else "running"
            jobs += [(time, "", f"db.s.t{number}") for time in runs]
    path = folder / "jobs.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("start_time", "input_objects", "output_objects", "cru")])
        csv.writer(file).writerows((f"{time:%Y-%m-%d %H:%M:%S}", *rest, 1) for time, *rest in jobs)
    lineage = load(path)
    late = {name for name, status, *_ in lineage.unhealthy().fetchall() if status == "late"}
    unknown = set(lineage.undecided())
    stopped = {name for name, state in states.items() if state == "stopped"}
    counts = Counter(states.values())
    counts["false alarms"] = len(late & states.keys() - stopped)
    counts["misses"] = len(stopped - late)
    counts["reported as unknown"] = len(stopped & unknown)
    counts["called ok"] = len(stopped & set(lineage.tables.query("status == 'ok'").table_name))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--histories", type=int, default=12, help="for each schedule")
    parser.add_argument("--tables", type=int, default=200, help="in each history")
    parser.add_argument("--only", choices=HISTORY_DAYS, nargs="+", default=list(HISTORY_DAYS))
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.histories)
    with TemporaryDirectory() as folder:
        for kind in arguments.only:
            counts: Counter[str] = Counter()
            for seed in seeds:
                counts.update(measure(kind, seed, arguments.tables, Path(folder)))
            print(
                f"{kind:<10} false alarms {counts['false alarms']} of {counts['running']}, "
                f"misses {counts['misses']} of {counts['stopped']} "
                f"({counts['reported as unknown']} reported as unknown, {counts['called ok']} called ok)",
                flush=True,
            )


if __name__ == "__main__":
    main()
