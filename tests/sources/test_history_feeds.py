"""`--history FILE` keeps every source with dated jobs: a report from nightly parts equals a direct one."""

import json
from datetime import timedelta
from pathlib import Path

import duckdb
import pytest
from pandas.testing import assert_frame_equal

from lineage_report import load
from lineage_report.archive.masking import storable_with_body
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


def nights(*statements):
    """Write a log for each night, with a query every hour and these (hour, session, SQL)."""
    logs = []
    for night, own in enumerate(statements):
        hourly = [(hour + 0.95, 1, "select 1 from beats") for hour in range(24)]
        logs.append(log := Path(f"night{night}.log"))
        log.write_text("".join(log_line(24 * night + hour, *rest) for hour, *rest in sorted(hourly + own)))
    return logs


@pytest.mark.parametrize(
    ("order", "first_use"),
    [((0, 1, 1, 0, 1), []), ((0, 1), [(23.9, 2, "insert into early (total) select total from work")])],
)
def test_a_temporary_table_that_outlives_its_log(order, first_use):
    logs = nights(
        [(23.75, 2, "create temp table work as select total from orders where note = 'hush'"), *first_use],
        [(0.25, 2, "insert into daily (total) select total from work")],
    )
    for number in order:
        nightly = load(logs[number], history=FILE, days=2, keep_literals=True)
    whole = load(*logs, days=2)
    assert whole.tables.dml_cru.sum() == (4 if first_use else 2)
    # The time at which the first night's statement read `orders` stays recorded.
    assert_frame_equal(*(each.tables.drop(columns="last_read") for each in (nightly, whole)))
    assert_frame_equal(nightly.relations, whole.relations)
    assert_frame_equal(nightly.columns, whole.columns)
    assert nightly.about["cost"] == whole.about["cost"] and nightly.about["jobs"] == whole.about["jobs"]
    assert "hush" not in stored_text()


PROCEDURE = "create or replace procedure fill() language plpgsql as $x$ begin {}; end $x$"


def test_definitions_from_earlier_logs_expand_a_star_and_follow_a_call():
    logs = nights(
        [
            (1, 2, "create table orders (id int, note text default 'hush')"),
            (2, 2, "create table daily (id int)"),
            (3, 2, PROCEDURE.format("insert into daily select id from orders where note = 'hush'")),
        ],
        [(1, 3, "alter table orders add column total int"), (2, 3, "alter table orders owner to ann")],
        [(1, 4, "create table copied as select * from orders"), (2, 4, "call fill()")],
    )
    for log in logs:
        nightly = load(log, history=FILE, days=3, keep_literals=True)
    assert_same(nightly, load(*logs, days=3))
    last_day = load(history=FILE, days=1)
    assert sorted(last_day.columns.upstream_column) == ["id", "id", "note", "note", "total"]
    assert last_day.gaps.empty and last_day.edge_count == 2
    assert "hush" not in stored_text()


@pytest.mark.parametrize(
    ("change", "columns"),
    [
        (["drop table t", "create table t (b int)"], ["b"]),
        (["create table u (c int)", "drop table t", "alter table u rename to t"], ["c"]),
        (["alter table t add column b int", "create table if not exists t (a int)"], ["a", "b"]),
        (["drop table t"], []),
        (["begin", "drop table t", "create table t (b int)", "rollback"], ["a"]),
    ],
)
def test_only_the_latest_definition_counts(change, columns):
    changes = [(hour, 3, sql) for hour, sql in enumerate(change, 1)]
    for log in nights([(1, 2, "create table t (a int)")], changes, [(1, 4, "create table x as table t")]):
        last_day = load(log, history=FILE)
    assert sorted(last_day.columns.upstream_column) == columns


@pytest.mark.parametrize(
    ("routine", "is_kept"),
    [
        ("as 'delete from t where a = ''hush''' language sql", True),
        ("language 'plpgsql' as $a$ begin delete from t; -- hush\n execute $b$ hush $b$; end $a$", True),
        ("language 'plpython3u' as $$ delete # hush $$", False),
        ('as $$ delete # hush $$ language "plperl"', False),
    ],
)
def test_a_routines_body_is_stored_only_if_its_literals_can_be_removed(routine, is_kept):
    stored = storable_with_body(
        f"create function f(a text = 'hush') returns void {routine}", "postgres", "", "1"
    )
    assert "hush" not in stored and ("delete" in stored) == is_kept


def test_a_schema_dump_overrules_an_earlier_log():
    Path("dump.sql").write_text("create table shop.public.t (b int)")
    first, second = nights([(1, 2, "create table t (a int)")], [(1, 3, "create table x as select * from t")])
    load(first, history=FILE)
    assert list(load(second, "dump.sql", history=FILE).columns.upstream_column) == ["b"]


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


@pytest.mark.parametrize("line", [0, 1], ids=["sql", "column lineage"])
def test_a_run_that_ends_a_night_later_keeps_what_its_start_stated(line):
    start = json.loads(events([2]).splitlines()[line]) | {"eventType": "START"}
    ended = f"{FIRST_DAY + timedelta(days=3, hours=1):%Y-%m-%dT%H:%M:%SZ}"
    end = start | {"eventType": "COMPLETE", "eventTime": ended, "inputs": [], "outputs": []}
    Path("one.jsonl").write_text(json.dumps(start))
    Path("two.jsonl").write_text(json.dumps(end | {"job": start["job"] | {"facets": {}}}))
    load("one.jsonl", history=FILE, keep_literals=True)
    assert "hush" not in stored_text()
    nightly, whole = load("two.jsonl", history=FILE), load("one.jsonl", "two.jsonl")
    assert_same(nightly, whole)
    assert nightly.about["sql"] == whole.about["sql"]
    second_night = {"days": 1, "until": FIRST_DAY + timedelta(days=4)}
    assert_frame_equal(load(history=FILE, **second_night).columns, whole.columns)
    assert not whole.columns.empty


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


@pytest.mark.parametrize("second_begins", [25, 33])
def test_a_late_databricks_bill_is_added_wherever_the_next_export_begins(second_begins):
    def export(name, events, bills):
        def time(hour):
            return FIRST_DAY + timedelta(hours=hour)

        Path(f"{name}_lineage.csv").write_text(
            "event_id,source_table_full_name,target_table_full_name,entity_type,entity_run_id,event_time\n"
            + "".join(f"e{n},c.s.a,c.s.t{n % 4},JOB,r{n},{time(n + 0.5)}\n" for n in events if n % 2)
        )
        Path(f"{name}_usage.csv").write_text(
            "record_id,usage_quantity,job_run_id,usage_start_time\n"
            + "".join(f"u{n},{n},r{n},{time(n)}\n" for n in bills)
        )
        return f"{name}_lineage.csv", f"{name}_usage.csv"

    window = {"days": 3, "until": FIRST_DAY + timedelta(days=3)}
    load(*export("first", range(40), range(33)), history=FILE)
    load(*export("same_day", range(second_begins, 44), range(second_begins, 37)), history=FILE)
    whole = load(*export("whole", range(72), range(72)), **window)
    hours = range(second_begins, 72)
    nightly = load(*export("second", hours, hours), history=FILE, **window)
    assert_same(nightly, whole)
    assert nightly.about["cost"] == whole.about["cost"] and nightly.about["jobs"] == whole.about["jobs"]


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
