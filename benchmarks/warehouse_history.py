"""A seeded job history whose right figures are known, and its form as Snowflake's views."""

import csv
import json
import random
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

START, DAYS = datetime(2026, 12, 1), 2
END = START + timedelta(days=DAYS)
USER, LITERAL = "PRIVATE_PERSON", "private-literal"
# What each view is built on.
VIEWS = {"v_one": "behind_one", "v_inner": "behind_nested", "v_outer": "v_inner", "v_two": "behind_two"}


def full(name: str) -> str:
    return f"@d.s.{name[1:]}" if name.startswith("@") else f"d.s.{name}"


@dataclass
class Job:
    sql: str
    kind: str
    # What the warehouse lists. `scans` is the same as `reads` unless a view is read.
    reads: str = ""
    writes: str = ""
    scans: str = ""
    # The right answer: the table that pays for the job, and the tables that the job feeds it from.
    charged: str = ""
    upstream: str = ""
    seconds: float = 2
    queued: float = 0
    # The time of the jobs that run inside this one.
    inner_seconds: float = 0
    failed: bool = False


def _insert(table: str, sources: str, **more: Any) -> Job:
    selects = (f"select id from {name} where note <> '{LITERAL}'" for name in sources.split())
    sql = f"insert into {table} (id) {' union all '.join(selects)}"
    return replace(Job(sql, "INSERT", sources, table, charged=table, upstream=sources), **more)


def _dbt_model(model: str, source: str, temporary: str) -> list[Job]:
    working = f"{model}__dbt_tmp"
    create = f"create or replace {temporary} table d.s.{working} as (select id from d.s.{source})"
    return [
        Job(create, "CREATE_TABLE_AS_SELECT", source, working, charged=model, upstream=source),
        Job(
            f"insert into d.s.{model} (id) (select id from d.s.{working})",
            "INSERT",
            working,
            model,
            "",
            model,
        ),
    ]


def sessions(number: int) -> list[list[Job]]:
    """One session of each kind. `number` is part of the names of the plain tables."""
    fill = "create temporary table work as select id from staged"
    refresh = "alter dynamic table /* D.S.DYNAMIC = */ identifier(7) refresh at 1"
    return [
        [_insert(f"plain_{number}", f"raw_{number}", seconds=10, queued=6)],
        [_insert("from_view", "v_one", scans="behind_one")],
        [_insert("from_nested", "v_outer", scans="behind_nested")],
        [_insert("from_views", "v_one v_two", scans="behind_one behind_two")],
        [
            Job(fill, "CREATE_TABLE_AS_SELECT", "staged", "work", charged="from_work", upstream="staged"),
            _insert("from_work", "work", upstream=""),
        ],
        _dbt_model("model_a", "source_a", "temporary") + _dbt_model("model_b", "source_b", "transient"),
        [Job("call nightly()", "CALL", seconds=100, inner_seconds=99), _insert("called", "arg", seconds=99)],
        [
            Job("insert into one select 1; select 2", "MULTI_STATEMENT", seconds=6, inner_seconds=4),
            _insert("one", "before_one"),
            Job("select id from one", "SELECT", "one"),
        ],
        [Job(refresh, "REFRESH_DYNAMIC_TABLE_AT_REFRESH_VERSION", charged="dynamic")],
        [Job("copy into loaded from @landing", "COPY", "@landing", "loaded", "", "loaded", "@landing")],
        [Job("insert into mistyped select id from missing", "INSERT", failed=True)],
    ]


@dataclass
class Expected:
    """The right figures, added up in plain Python as the jobs are made."""

    jobs: int = 0
    # By the table that pays, or "" for none.
    credits: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    edges: set[tuple[str, str]] = field(default_factory=set)
    billed: float = 0


def timed_jobs(count: int, choose: random.Random, tables: int) -> Iterator[tuple[int, datetime, Job]]:
    """Yield at least `count` jobs, each with its session and its start."""
    kinds = [sessions(number) for number in range(tables)]
    made = session = 0
    while made < count:
        for jobs in choose.choice(kinds):
            session += 1
            start = START + timedelta(seconds=choose.randrange(DAYS * 86_400 - 200))
            for job in jobs:
                yield session, start, job
                start += timedelta(seconds=0.5 if job.inner_seconds else job.seconds)
            made += len(jobs)


SNOWFLAKE_COLUMNS = {
    "query_history": "query_id start_time query_text query_type database_name schema_name session_id "
    "user_name execution_status total_elapsed_time queued_overload_time",
    "access_history": "query_id query_start_time direct_objects_accessed base_objects_accessed "
    "objects_modified",
    "query_attribution_history": "query_id start_time credits_attributed_compute "
    "credits_used_query_acceleration",
    "query_metering_history": "query_id query_start_time query_metering_hour credits_used_compute",
    "warehouse_metering_history": "start_time warehouse_name credits_used_compute credits_used",
}


def snowflake_objects(names: str, object_id: int = 1) -> list[dict[str, Any]]:
    return [
        {
            "objectDomain": "Stage" if name[0] == "@" else "View" if name in VIEWS else "Table",
            "objectId": object_id,
            "objectName": full(name.lstrip("@")).upper(),
        }
        for name in names.split()
    ]


def write_snowflake(folder: Path, count: int, *, seed: int = 1, tables: int = 3) -> Expected:
    """Write VIEW.csv for each view in SNOWFLAKE_COLUMNS."""
    choose, expected = random.Random(seed), Expected()
    hours = {START + timedelta(hours=hour): 0.25 for hour in range(DAYS * 24)}
    with ExitStack() as stack:
        files = (
            stack.enter_context((folder / f"{view}.csv").open("w", newline="")) for view in SNOWFLAKE_COLUMNS
        )
        writers = [csv.writer(file).writerow for file in files]
        for write, columns in zip(writers, SNOWFLAKE_COLUMNS.values(), strict=True):
            write(columns.upper().split())
        query, access, attribution, adaptive, metering = writers
        for number, (session, start, job) in enumerate(timed_jobs(count, choose, tables)):
            ids, hour = (f"q{number}", f"{start}Z"), start.replace(minute=0, second=0, microsecond=0)
            sql, status = job.sql.replace(LITERAL, f"{LITERAL} {number}"), "FAIL" if job.failed else "SUCCESS"
            times = (int(job.seconds * 1000), int(job.queued * 1000))
            # The view sometimes repeats a query.
            for _ in range(2 if number % 17 == 0 else 1):
                query((*ids, sql, job.kind, "D", "S", session, USER, status, *times))
            if job.reads:
                lists = (job.reads, job.scans or job.reads, job.writes)
                access((*ids, *(json.dumps(snowflake_objects(names, number)) for names in lists)))
            credits = 0 if job.inner_seconds else choose.randrange(1, 9) / 8
            acceleration = 0.5 if credits and number % 7 == 1 else 0
            if credits and number % 7 == 0:
                for part in (hour, hour + timedelta(hours=1)):
                    adaptive((*ids, f"{part}Z", credits / 2))
            elif credits:
                attribution((*ids, credits, acceleration or None))
            hours[hour] += credits
            table = job.charged and full(job.charged)
            expected.jobs += 1
            expected.billed += acceleration
            expected.credits[table] += credits + acceleration
            expected.seconds[table] += job.seconds - job.queued - job.inner_seconds
            expected.edges.update((full(name), table) for name in job.upstream.split())
        for hour, credits in hours.items():
            metering((f"{hour}Z", "MAIN", credits, credits + 1))
        expected.billed += sum(hours.values())
    return expected
