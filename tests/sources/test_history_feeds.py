"""`--history FILE` keeps every source with dated jobs: a report from nightly parts equals a direct one."""

import json
from datetime import timedelta
from pathlib import Path

import duckdb
import pytest
from pandas.testing import assert_frame_equal

from lineage_report import load
from lineage_report.errors import LineageError
from tests.schedules import FIRST_DAY
from tests.sources.test_databricks import TABLES
from tests.standins.unity_catalog import WINDOW, download

FILE = Path("days.duckdb")


def statements(day):
    """(time, session, SQL). The last day has a statement of its own."""
    texts = [
        f"create temporary table work as select id, total from orders where note = 'hush{day}'",
        "insert into daily (id, total) select id, total * 2 from work",
        "select total from daily",
        *["create view recent as select id from daily"] * (day == 2),
    ]
    return [(FIRST_DAY + timedelta(days=day, hours=23, minutes=n), day, sql) for n, sql in enumerate(texts)]


def postgres_log(days):
    lines = (
        f"{time}.000 UTC [{100 + session}] ann@shop LOG:  duration: 2000.0 ms  statement: {sql}\n"
        for day in days
        for time, session, sql in statements(day)
    )
    return "".join(lines)


def statement_file(days):
    rows = (f'{time},{session},2,ann,"{sql}"\n' for day in days for time, session, sql in statements(day))
    return "start_time,session_id,cost,user_name,query_text\n" + "".join(rows)


def events(days):
    def dataset(name, **facets):
        return {"namespace": "postgres://db:5432", "name": f"shop.public.{name}", "facets": facets}

    def event(day, job, source, target, job_facets, **facets):
        return {
            "eventType": "COMPLETE",
            "eventTime": f"{FIRST_DAY + timedelta(days=day, hours=23):%Y-%m-%dT%H:%M:%SZ}",
            "producer": "test",
            "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json",
            "run": {"runId": f"{job}-{day}"},
            "job": {"namespace": "n", "name": job, "facets": job_facets},
            "inputs": [dataset(source)],
            "outputs": [dataset(target, **facets)],
        }

    stated = {"fields": {"id": {"inputFields": [dataset("daily") | {"field": "id"}]}}}
    found = []
    for day in days:
        sql = f"insert into shop.public.daily (id) select id from shop.public.orders where note = 'hush{day}'"
        found.append(event(day, "load", "orders", "daily", {"sql": {"query": sql}}))
        schema = {"fields": [{"name": "id", "type": "int"}]}
        found += [event(day, "copy", "daily", "recent", {}, columnLineage=stated, schema=schema)] * (day == 2)
    return "".join(json.dumps(each) + "\n" for each in found)


def assert_same(found, expected):
    for frame in ("tables", "relations", "columns"):
        assert_frame_equal(getattr(found, frame), getattr(expected, frame))


def stored_text():
    with duckdb.connect(FILE, read_only=True) as database:
        return str([database.table(name).fetchall() for (name,) in database.sql("show tables").fetchall()])


@pytest.mark.parametrize(
    ("name", "write"), [("pg.log", postgres_log), ("runs.csv", statement_file), ("events.jsonl", events)]
)
def test_nightly_parts_add_up_to_the_whole(name, write):
    for days in ([0], [1], [1, 2]):
        Path(name).write_text(write(days))
        nightly = load(name, history=FILE, days=3, with_users=True, keep_literals=True)
    Path(name).write_text(write(range(3)))
    whole = load(name, days=3)
    assert whole.edge_count == 2 and len(whole.columns) >= 2
    assert_same(nightly, whole)
    assert_same(load(history=FILE, days=3), whole)
    first_days = {"days": 2, "until": FIRST_DAY + timedelta(days=2)}
    assert_same(load(history=FILE, **first_days), load(name, **first_days))
    assert load(history=FILE, **first_days).edge_count == 1
    assert "hush" not in stored_text() and "'ann'" not in stored_text() and '"ann"' not in stored_text()


def test_databricks(tmp_path, monkeypatch):
    monkeypatch.setenv("DATABRICKS_HOST", "https://workspace.invalid/")
    files = [download(table, tmp_path / f"{table}.csv") for table in TABLES]
    direct = load(*files, **WINDOW)
    assert_same(load(*files, history=FILE, **WINDOW), direct)
    stored = load(history=FILE, **WINDOW)
    assert_same(stored, direct)
    assert stored.about["cost"] == direct.about["cost"]
    assert "https://workspace.invalid/jobs/12/runs/900" in stored.to_html()


def test_events_beside_a_job_history_are_read_and_not_stored(history):
    Path("events.jsonl").write_text(events([0]))
    jobs = history([("s.a", "s.b", 1)])
    assert load(jobs, "events.jsonl", history=FILE).edge_count == 2
    assert load("events.jsonl", history=FILE).edge_count == 2
    assert load(history=FILE).edge_count == 1


def log_line(hours, session, sql, seconds=2):
    """A statement that ended so many hours after the first midnight."""
    time = FIRST_DAY + timedelta(hours=hours)
    return f"{time}.000 UTC [{session}] ann@shop LOG:  duration: {seconds * 1000}.0 ms  statement: {sql}\n"


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (0, 1, 0, 1)])
def test_a_statement_that_runs_while_the_log_is_rotated(order):
    hourly = [log_line(hour + 0.5, 1, "select total from daily") for hour in range(48)]
    long = log_line(24.25, 2, "insert into daily (total) select total from orders", seconds=7200)
    logs = [Path("monday.log"), Path("tuesday.log")]
    logs[0].write_text("".join(hourly[:24]))
    logs[1].write_text("".join([long, *hourly[24:]]))
    for number in order:
        load(logs[number], history=FILE, days=2)
    whole = load(*logs, days=2)
    assert whole.edge_count == 1
    assert_same(load(history=FILE, days=2), whole)


def test_a_temporary_table_that_outlives_its_log():
    hourly = [log_line(hour + 0.5, 1, "select total from daily") for hour in range(48)]
    filled = log_line(23.75, 2, "create temp table work as select total from orders where note = 'hush'")
    used = log_line(24.25, 2, "insert into daily (total) select total from work")
    logs = [Path("monday.log"), Path("tuesday.log")]
    for log, lines in zip(logs, ([*hourly[:24], filled], [used, *hourly[24:]]), strict=True):
        log.write_text("".join(lines))
        nightly = load(log, history=FILE, days=2, keep_literals=True)
    whole = load(*logs, days=2)
    assert_frame_equal(nightly.relations, whole.relations)
    assert_frame_equal(nightly.columns, whole.columns)
    # The first night is stored before any statement reads the temporary table, so its cost has no table.
    assert (nightly.tables.dml_cru.sum(), whole.tables.dml_cru.sum()) == (1, 2)
    assert len(nightly.tables) == 2 and "hush" not in stored_text()


def test_another_server_is_refused_within_the_stored_hours():
    Path("pg.log").write_text(postgres_log(range(3)))
    load("pg.log", history=FILE, days=3)
    before = FILE.read_bytes()
    Path("other.log").write_text(log_line(30, 1, "insert into leads (id) select id from calls"))
    with pytest.raises(LineageError, match="another warehouse"):
        load("other.log", history=FILE, days=3)
    assert FILE.read_bytes() == before


def test_events_of_two_producers_on_the_same_days():
    Path("airflow.jsonl").write_text(events([0, 1]))
    Path("spark.jsonl").write_text(events([0, 1]).replace("load", "other").replace("daily", "weekly"))
    load("airflow.jsonl", history=FILE)
    both = load("spark.jsonl", history=FILE)
    assert both.edge_count == 2
    assert_same(both, load("airflow.jsonl", "spark.jsonl"))


@pytest.mark.parametrize("first", ["inputs", "outputs"])
def test_a_run_whose_tables_are_split_over_two_nights_keeps_its_edge(first):
    whole = json.loads(events([0])) | {"job": {"namespace": "n", "name": "load"}}
    second = "outputs" if first == "inputs" else "inputs"
    ended = f"{FIRST_DAY + timedelta(hours=25):%Y-%m-%dT%H:%M:%SZ}"
    Path("one.jsonl").write_text(json.dumps(whole | {"eventType": "START", second: []}))
    Path("two.jsonl").write_text(json.dumps(whole | {"eventTime": ended, first: []}))
    load("one.jsonl", history=FILE)
    nightly = load("two.jsonl", history=FILE)
    assert nightly.relations.to_numpy().tolist() == [["shop.public.daily", "shop.public.orders"]]
    assert_same(nightly, load("one.jsonl", "two.jsonl"))
    assert_same(load("two.jsonl", history=FILE), nightly)


def test_a_run_that_has_not_ended_stores_no_user_name():
    start = json.loads(events([0])) | {"eventType": "START"}
    start["inputs"] = [{"namespace": "file", "name": "/home/etl_owner/orders"}]
    Path("one.jsonl").write_text(json.dumps(start))
    load("one.jsonl", history=FILE)
    with duckdb.connect(FILE) as db:
        stored = str(db.execute("from open_runs").fetchall())
    assert "orders" in stored and "etl_owner" not in stored


def test_overlapping_databricks_exports_count_each_charge_once():
    files = []
    for hours in (range(38), range(30, 72)):
        times = {hour: FIRST_DAY + timedelta(hours=hour) for hour in hours}
        lineage, usage = Path(f"lineage{hours.start}.csv"), Path(f"usage{hours.start}.csv")
        lineage.write_text(
            "event_id,source_table_full_name,target_table_full_name,entity_type,entity_run_id,event_time\n"
            + "".join(f"e{n},c.s.a,c.s.b,JOB,r{n},{time}\n" for n, time in times.items() if n % 8 == 1)
        )
        usage.write_text(
            "record_id,usage_quantity,job_run_id,usage_start_time\n"
            + "".join(f"u{n},1,r{n},{time}\n" for n, time in times.items())
        )
        files += [lineage, usage]
        nightly = load(lineage, usage, history=FILE, days=3)
    whole = load(*files, days=3, until=FIRST_DAY + timedelta(days=3))
    assert nightly.about["cost"] == whole.about["cost"] and whole.about["cost"]["total"] == 24


def test_older_events_do_not_bring_back_older_columns():
    Path("new.jsonl").write_text(events([2]).replace('"name": "id"', '"name": "renamed"'))
    Path("old.jsonl").write_text(
        events([2]).replace(f"{FIRST_DAY + timedelta(days=2):%F}", f"{FIRST_DAY:%F}")
    )
    load("new.jsonl", history=FILE)
    load("old.jsonl", history=FILE)
    assert "renamed" in stored_text()


def test_a_damaged_line_is_a_gap_on_each_day_of_its_log():
    lines = [log_line(hour + 0.5, 1, "select total from daily") for hour in range(48)]
    Path("pg.log").write_text("".join([*lines[:40], "\x01 damaged\n", *lines[40:]]))
    assert len(load("pg.log", history=FILE, days=1).gaps) == len(load("pg.log", days=1).gaps) == 1
