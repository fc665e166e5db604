"""Write job_history.csv.gz: 30 days of an invented retail warehouse, the same on every run.

Each statement in sql/ is one recurring job. The comment above it sets the fields of `Task`.
"""

import csv
import gzip
import io
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from string import Template

HERE = Path(__file__).parent
WORKSPACE = "retail"
START = datetime(2026, 11, 1)
END = START + timedelta(days=30)
SPIKE_START = END - timedelta(days=3)
FAILURE_RATE = 0.008
ERRORS = {"FAILED": "Worker ran out of memory", "CANCELLED": "Cancelled after waiting for a lock"}

NAME = r"(?:erp|raw|clean|core|mart|ml|report|information_schema)\.\w+"
OBJECT = re.compile(rf"(?:(INTO|TABLE)|FROM|JOIN|USING) (VOLUME )?({NAME})")


@dataclass(frozen=True)
class Task:
    """A statement and its schedule."""

    sql: str
    every: timedelta
    at: timedelta  # the first run, from START
    cru: float  # the usual cost of a run
    by: str  # the role account that runs it
    spike: float  # multiplies the cost from SPIKE_START on
    compact: float  # the cost of compacting its table, every other day
    chance: float  # below 1 for a query that someone runs on some days, at any office hour
    dynamic: bool  # a dynamic table: defined once a week, and otherwise refreshed
    last: str  # "fails" or "missing", for a task whose last run is a problem


@dataclass(frozen=True)
class Job:
    """One row of the history."""

    start: datetime
    creator: str
    cru: float
    inputs: list[str]
    outputs: list[str]
    text: str
    status: str = "SUCCEED"
    type: str = "SQL_JOB"


def read_tasks() -> Iterator[Task]:
    for path in sorted(HERE.glob("sql/*.sql")):
        for header, sql in re.findall(r"^-- (.+?)\n(.+?);$", path.read_text("utf-8"), re.M | re.S):
            settings = dict(pair.split("=") for pair in header.split())
            hour, minute = map(int, settings["at"].split(":"))
            yield Task(
                sql=sql,
                every=timedelta(hours=int(settings["every"].removesuffix("h"))),
                at=timedelta(hours=hour, minutes=minute),
                cru=float(settings["cru"]),
                by=settings.get("by", "scheduler"),
                spike=float(settings.get("spike", 1)),
                compact=float(settings.get("compact", 0)),
                chance=float(settings.get("chance", 1)),
                dynamic="dynamic" in settings,
                last=settings.get("last", ""),
            )


def start_times(task: Task, rng: random.Random) -> Iterator[datetime]:
    # The newest job starts in the last hour of a day, so a window of N days holds N whole days.
    for run in range((END - START - task.at) // task.every + 1):
        due = START + task.at + run * task.every
        if due >= END:
            break
        if task.chance == 1:
            yield due
        elif task.chance < 1 and rng.random() < task.chance:
            yield due + timedelta(seconds=rng.randrange(9 * 3600))


def objects(task: Task, rng: random.Random) -> tuple[list[str], list[str]]:
    """The inputs and outputs of one run, as the warehouse spells them."""
    inputs: list[str] = []
    outputs: list[str] = []
    run_hash = f"{rng.getrandbits(128):032x}"
    for written, volume, name in OBJECT.findall(task.sql):
        catalog = "system_meta_warehouse" if name.startswith("information_schema.") else WORKSPACE
        (outputs if written else inputs).append(f"{catalog}.{name}" + (f"_t_{run_hash}" if volume else ""))
    if "read_kafka" in task.sql:
        inputs.append(f"{outputs[0]}_$kafka$_{run_hash}")
    if task.dynamic:
        outputs.append(f"{outputs[0]}__delta__{run_hash[:4]}")
    return list(dict.fromkeys(inputs)), outputs


def job_text(task: Task, start: datetime, rng: random.Random) -> str:
    def days_ago(days: int) -> str:
        return f"{start - timedelta(days=days):%Y-%m-%d}"

    # The cause of the spike: a job that used to read one day starts to read thirty.
    since = days_ago(30 if start >= SPIKE_START else 1)
    return Template(task.sql).safe_substitute(
        day=days_ago(1), week_ago=days_ago(7), month_ago=days_ago(30), since=since, number=rng.randint(3, 40)
    )


def run_task(task: Task) -> Iterator[Job]:
    # A seed for each task keeps the other tasks' rows as they are when one is edited.
    rng = random.Random(task.sql)
    defined = datetime.min
    for start in start_times(task, rng):
        inputs, outputs = objects(task, rng)
        text = job_text(task, start, rng)
        if task.dynamic and start - defined < timedelta(days=7):
            text = f"REFRESH DYNAMIC TABLE {outputs[0].removeprefix(WORKSPACE + '.')}"
        else:
            defined = start
        weekend = 1.12 if start.weekday() >= 5 else 1
        cru = task.cru * weekend * rng.uniform(0.92, 1.08) * (task.spike if start >= SPIKE_START else 1)
        if task.last and start + task.every >= END:
            if task.last == "fails":
                yield Job(start, task.by, cru, inputs, outputs, text, "FAILED")
            return
        if outputs and rng.random() < FAILURE_RATE:
            status = rng.choice(["FAILED", "FAILED", "CANCELLED"])
            yield Job(start, task.by, cru * rng.uniform(0.2, 0.7), inputs, outputs, text, status)
            start += timedelta(minutes=3)
        yield Job(start, task.by, cru, inputs, outputs, text)
        if task.compact and start.day % 2 == 0 and start.hour < 6:
            table = outputs[:1]
            cru = task.compact * rng.uniform(0.8, 1.2)
            yield Job(start + timedelta(hours=5), "system", cru, table, table, "", type="COMPACTION_JOB")


def history_row(number: int, job: Job) -> dict[str, object]:
    seconds = 1 + round(job.cru * 90)
    return {
        "job_id": f"{job.start:%Y%m%d}{number:05d}",
        "workspace_name": WORKSPACE,
        "job_creator": job.creator,
        "job_type": job.type,
        "status": job.status,
        "start_time": job.start,
        "end_time": job.start + timedelta(seconds=seconds),
        "execution_time": seconds,
        "cru": f"{job.cru:.4f}",
        "input_objects": ",".join(job.inputs),
        "output_objects": ",".join(job.outputs),
        "error_message": ERRORS.get(job.status, ""),
        "job_text": job.text,
    }


def history_csv() -> bytes:
    jobs = sorted((job for task in read_tasks() for job in run_task(task)), key=lambda job: job.start)
    rows = [history_row(number, job) for number, job in enumerate(jobs, 1)]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


if __name__ == "__main__":
    with gzip.GzipFile(HERE / "job_history.csv.gz", "wb", mtime=0) as file:
        file.write(history_csv())
