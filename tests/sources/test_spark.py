"""Real local Spark gives what DuckDB gives, for the Spark source and for other warehouses' query text."""

import csv
import json
import random
import socket
import sys
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest
from pandas.testing import assert_frame_equal
from typer.testing import CliRunner

from lineage_report import load
from lineage_report.cli import app
from lineage_report.errors import LineageError, UsageError
from lineage_report.sources import clickzetta
from tests import parts
from tests.conftest import HISTORY_COLUMNS
from tests.servers import free_port
from tests.standins import unity_catalog
from tests.standins.unity_catalog import WINDOW

pytestmark = pytest.mark.xdist_group("spark")

HASH = "a9f5be53aeacae016431332a528d11bd"
NAMES = [
    *(f"shop.dw.t{number}" for number in range(12)),
    *(" Shop.DW.T1 ", "dw.t2", "shop.dw.订单", "system_meta_warehouse.information_schema.tables"),
    *(f"shop.raw.events_$kafka$_{HASH}", f"shop.raw.drop_t_{HASH}", f"shop.dw.t2__delta__{HASH}"),
]
FIGURES = ["table_name", "dml_cru", "dml_job_cnt", "query_cru", "query_job_cnt", "dml_share", "query_share"]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    parts.JAVA.find()
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(free_port()),
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.sql.session.timeZone": "Asia/Shanghai",
        # Planning and compiling take far longer than running, on this little data.
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.codegen.factoryMode": "NO_CODEGEN",
        "spark.sql.constraintPropagation.enabled": "false",
    }
    session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def jobs(history):
    rng = random.Random(5)
    end = datetime(2026, 3, 2)
    rows = [
        {
            "start_time": end - timedelta(hours=rng.randrange(-2, 30)),
            "input_objects": ",".join(rng.sample(NAMES, rng.randrange(4))),
            "output_objects": ",".join(rng.sample(NAMES, rng.randrange(3))),
            "cru": rng.randrange(1, 400) / 8,
            "status": rng.choices(["SUCCEED", "FAILED"], [8, 1])[0],
            "job_type": rng.choices(["SQL_JOB", "COMPACTION_JOB"], [9, 1])[0],
        }
        for _ in range(200)
    ]
    text = "insert into shop.dw.t1\nselect id as key from shop.dw.t0 where note = 'a, \"b\"'"
    rows.append(("shop.dw.t0", "shop.dw.t1", 1, {"start_time": end - timedelta(hours=1), "job_text": text}))
    return history(rows, columns=[*HISTORY_COLUMNS, "job_text"])


def in_utc(spark):
    """A session, and a function that runs SQL there. Spark keeps the name `system` for itself."""
    session = spark.newSession()
    session.conf.set("spark.sql.session.timeZone", "UTC")

    def run(sql):
        result = session.sql(sql.replace("from system.", "from "))
        return result.columns, result.selectExpr(*(f"string({name})" for name in result.columns)).collect()

    return session, run


def create(session, name, frame):
    session.sql(f"create database if not exists {name.partition('.')[0]}")
    frame.write.saveAsTable(name, mode="overwrite")


def assert_same(found, expected):
    assert len(expected.relations) and len(expected.columns)
    for frame in ("tables", "relations", "columns"):
        assert_frame_equal(getattr(found, frame), getattr(expected, frame))


def assert_same_by_hand(run, engine, folder, expected):
    for name in ("table_relation", "table_cost"):
        printed = CliRunner().invoke(app, ["query", name, "--engine", engine, "--until", WINDOW["until"]])
        columns, rows = run(printed.stdout)
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *rows])
    found = load(folder / "table_relation.csv", folder / "table_cost.csv")
    tables = expected.tables[expected.tables.kind != "dashboard"].reset_index()
    assert_frame_equal(found.tables[FIGURES], tables[FIGURES], atol=1e-5)
    assert len(found.relations) == (~expected.relations.table_name.str.startswith("dashboard:")).sum()


def test_files_on_a_master(spark, jobs):
    options = {"timezone": "Asia/Tokyo", "database": "shop", **WINDOW}
    assert_same(load(f"spark://local?path={jobs}", **options), load(jobs, **options))
    assert spark.conf.get("spark.sql.session.timeZone") == "Asia/Shanghai"


def test_repeated_ids(spark, history):
    """The cases share one history, because Spark takes many seconds to plan the search for repeats."""
    # A repeated id counts once, at its highest cost.
    runs = [("a", "03-01 22:00", 1), (" a", "03-01 22:00", 2), ("a", "03-01 23:30", 4)]
    runs += [("", "03-01 22:00", 8)] * 2
    jobs = [("r.a", "r.b", cru, {"job_id": id, "start_time": f"2026-{at}"}) for id, at, cru in runs]
    # Other jobs with one id all count. Their lists are saved as arrays.
    lists = ['["s.a","s.c"]', "[s.a, s.c]", "['s.a', 's.c']", "{s.a,s.c}"]
    jobs += [
        (each, "[s.b]", 1, {"job_id": "b", "start_time": f"2026-03-01 2{n}:00"})
        for n, each in enumerate(lists)
    ]
    # Of two copies with one cost, the fuller stays.
    copy = {"job_id": "c", "start_time": "2026-03-01 22:00"}
    jobs += [("t.a", "", 0, copy | {"status": ""}), ("t.a", "t.b", 0, copy)]
    path = history(jobs)
    found, expected = (load(source, **WINDOW) for source in (f"spark://local?path={path}", path))
    assert_frame_equal(found.tables, expected.tables)
    for lineage in (found, expected):
        assert (lineage.about["jobs"]["total"], lineage.about["cost"]["total"]) == (4 + 4 + 1, 22 + 4 + 0)
        assert sorted(lineage.tables.table_name) == ["r.a", "r.b", "s.a", "s.b", "s.c", "t.a", "t.b"]
        edges = sorted(lineage.relations.itertuples(index=False, name=None))
        assert edges == [("r.b", "r.a"), ("s.b", "s.a"), ("s.b", "s.c"), ("t.b", "t.a")]


def test_a_table_of_two_columns_through_connect(spark, history):
    spark.sql(
        "create view bare as select array('a.b.c', 'a.b.d') as Input_Objects, 'a.b.e' as Output_Objects"
    )
    found = load(f"sc://127.0.0.1:{spark.conf.get('spark.connect.grpc.binding.port')}?table=bare")
    expected = load(history([("a.b.c,a.b.d", "a.b.e", 1)], columns=["input_objects", "output_objects"]))
    assert_frame_equal(found.tables, expected.tables)
    assert sorted(found.relations.upstream) == ["a.b.c", "a.b.d"]


def test_clickzetta_text(spark, jobs, tmp_path, monkeypatch):
    session, run = in_utc(spark)
    frame = session.read.csv(str(jobs), header=True, multiLine=True, escape='"')
    types = {"start_time": frame.start_time.cast("timestamp"), "cru": frame.cru.cast("decimal(38,10)")}
    create(session, "information_schema.job_history", frame.withColumns(types))
    warehouse = SimpleNamespace(label="Spark", scope="", instance_wide=False, run=run, close=lambda: None)
    monkeypatch.setattr(clickzetta, "connect", lambda url: warehouse)
    expected = load(jobs, **WINDOW)
    assert_same(load("clickzetta://", **WINDOW), expected)
    assert_same_by_hand(run, "clickzetta", tmp_path, expected)


def test_databricks_text(spark, tmp_path, monkeypatch):
    session, run = in_utc(spark)
    for name, schema in unity_catalog.SCHEMAS.items():
        path = tmp_path / f"{name}.jsonl"
        path.write_text("\n".join(map(json.dumps, unity_catalog.ROWS[name])))
        create(session, name, session.read.json(str(path), schema, mode="FAILFAST"))
    monkeypatch.setitem(sys.modules, "databricks.sql", unity_catalog.connector(run))
    settings = {"HOST": "workspace.invalid", "HTTP_PATH": "/sql/w1", "TOKEN": unity_catalog.TOKEN}
    for name, value in settings.items():
        monkeypatch.setenv(f"DATABRICKS_{name}", value)
    expected = load(*(tmp_path / f"{name}.jsonl" for name in list(unity_catalog.SCHEMAS)[:4]), **WINDOW)
    assert_same(load("databricks://", **WINDOW), expected)
    assert_same_by_hand(run, "databricks", tmp_path, expected)


def test_a_missing_table_or_column_is_named(spark, history):
    with pytest.raises(LineageError, match="TABLE_OR_VIEW_NOT_FOUND"):
        load("spark://local?table=absent")
    with pytest.raises(LineageError, match="no output_objects column"):
        load(f"spark://local?path={history([('a', 'b', 1)], columns=['input_objects'])}")


@pytest.mark.parametrize("scheme", ["sc", "spark"])
def test_an_unreachable_cluster_fails(scheme):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        with pytest.raises(LineageError, match="Cannot reach Spark") as failure:
            load(f"{scheme}://127.0.0.1:{unlistening.getsockname()[1]}/;token=very-secret?table=t")
    assert "very-secret" not in str(failure.value)


@pytest.mark.parametrize("rest", ["", "?table=a&path=b", "?table=a&table=b", "?tabel=a", ":x?table=a"])
def test_a_bad_url_shows_the_form(rest):
    with pytest.raises(UsageError, match="table=NAME"):
        load(f"spark://local{rest}")
