"""A seeded history of BigQuery jobs, and the figures that it must give, worked out in plain Python."""

import random
from collections import Counter
from datetime import datetime, timedelta

import pytest

PROJECT = "acme-prod"
START = datetime(2026, 12, 1)
DAYS = 4
LITERAL, USER = "secret-literal", "someone@example.com"
VIEWS = {"d.inner_v": "d.base", "d.outer_v": "d.inner_v", "d.other_v": "d.side"}
_RESULTS = f"_{'a' * 40}"
_SCRIPT = f"_script{'b' * 40}"


def table(name):
    return dict(zip(("project_id", "dataset_id", "table_id"), (PROJECT, *name.split(".")), strict=True))


def catalog():
    return [
        {"table_catalog": PROJECT, "table_schema": "d", "table_name": name[2:], "table_type": "VIEW"}
        | {"ddl": f"CREATE VIEW `{PROJECT}.{name}` AS SELECT id FROM `{PROJECT}.{base}`"}
        for name, base in VIEWS.items()
    ]


def job(sql, kind=None, to=None, scans=(), **more):
    """A row of JOBS. `reads` and `writes` are for the oracle, and by default are the tables that it lists."""
    row = {"query": sql, "statement_type": kind, "job_type": "QUERY", "state": "DONE", "project_id": PROJECT}
    row |= {"destination_table": to and table(to), "referenced_tables": [table(name) for name in scans]}
    row |= {"user_email": USER, "creation_time": START, "job_id": "job"}
    return row | {"reads": scans, "writes": [to] if to else []} | more


def _tasks(number, day, model):
    """The tasks that the project runs. Each is a list of jobs, in order."""
    where, shard = f"where id <> '{LITERAL}-{number}'", f"{day:%Y%m%d}"

    def insert(to, source, scans, **more):
        return job(f"insert into {to} select id from {source} {where}", "INSERT", to, scans, **more)

    def select(source, scans, **more):
        sql = f"select id from {source} {where}"
        return job(sql, "SELECT", f"{_RESULTS}.anon{number}", scans, writes=[], **more)

    def through_temporary_table(to, source, **link):
        temporary, sql = f"{_SCRIPT}.t{number}", f"create temp table t as select id from {source} {where}"
        return [
            job(sql, "CREATE_TABLE_AS_SELECT", temporary, [source], writes=[to], **link),
            insert(to, "t", [temporary], reads=[], **link),
        ]

    script = through_temporary_table("d.scripted", "d.base", parent_job_id=f"script{number}")
    session = through_temporary_table("d.in_session", "d.side", session_info={"session_id": f"s{number}"})
    build = f"create or replace table d.model__dbt_tmp as select id from d.base {where}"
    two_views = "d.outer_v join d.other_v using (id)"
    return [
        [insert(f"m.t{model}", f"m.t{model // 2}", [f"m.t{model // 2}"])],
        [insert("d.of_view", "d.inner_v", ["d.base"], reads=["d.inner_v"])],
        [insert("d.of_nested", "d.outer_v", ["d.base"], reads=["d.outer_v"])],
        [insert("d.of_two", two_views, ["d.base", "d.side"], reads=["d.outer_v", "d.other_v"])],
        [job(f"insert into short select id from side {where}", "INSERT", "d.short", ["d.side"])],
        [job(f"select id from d.base {where}", "SELECT", "d.saved", ["d.base"])],
        [job("begin select 1; end", "SCRIPT"), *script],
        session,
        [
            job(build, "CREATE_TABLE_AS_SELECT", "d.model__dbt_tmp", ["d.base"], writes=["d.model"]),
            insert("d.model", "d.model__dbt_tmp", ["d.model__dbt_tmp"], reads=[]),
        ],
        [select("d.short", ["d.short"]), select("d.short", [], reads=["d.short"], cache_hit=True)],
        [
            insert("d.flaky", "d.base", ["d.base"]),
            insert("d.flaky", "d.base", [], reads=["d.base"], error_result={"reason": "invalidQuery"}),
            insert("d.flaky", "d.base", [], reads=["d.base"], error_result={"reason": "stopped"}),
        ],
        [job(None, to=f"d.events_{shard}", job_type="LOAD", writes=["d.events_*"])],
        [job(None, to=f"d.daily${shard}", job_type="LOAD", writes=["d.daily"])],
        [job(None, to="_landing.raw", job_type="LOAD")],
        [job(None, to="d.copied", job_type="COPY")],
        [job(None, scans=["d.saved"], job_type="EXTRACT")],
        [select("`d.events_*`", ["d.events_*"])],
        [job(f"CALL BQ.REFRESH_MATERIALIZED_VIEW('{PROJECT}.d.mv')", scans=["d.base"], writes=["d.mv"])],
        [job("CALL BQ.REFRESH_MATERIALIZED_VIEW('d.mv2')", scans=["d.side"], writes=["d.mv2"])],
        # Row-level security hides the bytes.
        [insert("d.guarded", "d.side", ["d.side"], total_bytes_billed=None)],
    ]


def generate(size, seed=1, reserved=0.0, models=5):
    """Yield about `size` jobs over DAYS days. `reserved` is the share that runs under a reservation."""
    chance, made, number = random.Random(seed), 0, 0
    while made < size:
        day = START + timedelta(days=number % DAYS)
        for task in _tasks(number, day, chance.randint(1, models)):
            started = day + timedelta(seconds=chance.randrange(86_000))
            for step, row in enumerate(task):
                made += 1
                is_billed = row["job_type"] == "QUERY" and not row.get("cache_hit")
                row |= {"job_id": f"job{made}", "creation_time": started + timedelta(seconds=step)}
                row["total_slot_ms"] = chance.randrange(10**6, 10**8)
                row.setdefault("total_bytes_billed", chance.randrange(2**38, 2**41) * is_billed)
                if row["job_type"] != "QUERY":
                    row["reservation_id"] = "default-pipeline"
                elif chance.random() < reserved:
                    row["reservation_id"] = "admin:US.main"
                yield row
        number += 1


def _cost(row, unit):
    if unit == "slot hours":
        return row["total_slot_ms"] / 3_600_000
    is_free = row.get("error_result", {"reason": "stopped"})["reason"] != "stopped"
    return None if row["total_bytes_billed"] is None else row["total_bytes_billed"] / 2**40 * (not is_free)


def check(lineage, rows, unit="TiB billed", first_day=0, days=DAYS):
    """Assert that a report has the figures and the edges of the jobs in its window."""
    start = START + timedelta(days=first_day)
    figures, edges, unknown = Counter(), {(base, view) for view, base in VIEWS.items()}, set()
    for row in rows:
        if row["statement_type"] == "SCRIPT" or not 0 <= (row["creation_time"] - start).days < days:
            continue
        kind, cost = "dml" if row["writes"] else "query", _cost(row, unit)
        edges |= {(read, written) for read in row["reads"] for written in row["writes"]}
        for name in row["writes"] or row["reads"]:
            figures[name, f"{kind}_job_cnt"] += 1 / days
            figures[name, f"{kind}_cru"] += (cost or 0) / days
            if cost is None:
                unknown.add((name, f"{kind}_cru"))
    assert lineage.about["unit"] == unit
    assert edges_of(lineage) == edges, edges_of(lineage) ^ edges
    tables = lineage.tables.set_index("table_name")
    found = {
        (name.removeprefix(f"{PROJECT}."), column): value
        for column in ("dml_cru", "dml_job_cnt", "query_cru", "query_job_cnt")
        for name, value in tables[column].astype(float).items()
        if value != 0
    }
    expected = {key: value for key, value in figures.items() if value} | dict.fromkeys(unknown, float("nan"))
    wrong = {
        key: (found.get(key), expected.get(key))
        for key in found | expected
        if found.get(key, 0) != pytest.approx(expected.get(key, 0), abs=1e-4, nan_ok=True)
    }
    assert not wrong, f"found and expected: {wrong}"


def edges_of(lineage):
    pairs = lineage.relations[["upstream", "table_name"]].dropna().itertuples(index=False)
    return {tuple(name.removeprefix(f"{PROJECT}.") for name in pair) for pair in pairs if pair[0]}
