"""Exports of the system tables, and the live source's refusals. Its queries run in test_spark.py."""

import re
import sys
from datetime import date

import duckdb
import pytest

from lineage_report import load
from lineage_report.errors import LineageError
from tests.standins.unity_catalog import TOKEN, WINDOW, connector, download

TABLES = ("access.table_lineage", "access.column_lineage", "query.history", "billing.usage")


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.delenv("DATABRICKS_SERVER_HOSTNAME", raising=False)
    monkeypatch.setenv("DATABRICKS_HOST", "https://workspace.invalid/")
    return [download(table, tmp_path / f"{table}.csv") for table in TABLES]


def edges(lineage):
    pairs = lineage.relations[["upstream", "table_name"]].itertuples(index=False)
    return {tuple(name.removeprefix("main.s.") for name in pair) for pair in pairs}


def test_edges_are_the_recorded_pairs(files):
    lineage = load(*files, **WINDOW)
    (home,) = (source for source, target in edges(lineage) if target == "n")
    assert home.startswith("dbfs:/users/~") and "someone" not in home
    assert edges(lineage) == {
        *[("a", "x"), ("b", "y"), ("c", "y"), ("x", "z"), ("a", "v"), (home, "n"), ("a", "never")],
        *[("x", "s3://lake/out%2c1.csv"), ("z", "dashboard:d1")],
    }
    kinds = dict(zip(lineage.tables.table_name, lineage.tables.kind, strict=True))
    assert [kinds[name] for name in ("main.s.v", "dashboard:d1", home)] == ["view", "dashboard", "path"]
    columns = lineage.columns[["upstream", "upstream_column", "table_name", "column_name"]]
    assert columns.to_numpy().tolist() == [["main.s.a", "id", "main.s.x", "a_id"]]


def test_dbus_are_divided_and_add_up(files, tmp_path):
    again = [download(table, tmp_path / f"again-{table}.csv") for table in TABLES]
    lineage = load(*files, *again, **WINDOW)
    tables = lineage.tables.set_index("table_name")
    shares = {"x": 2, "z": 6, "never": 1}
    assert {name: tables.dml_share[f"main.s.{name}"] for name in shares} == pytest.approx(shares)
    # One of its two jobs ran on all-purpose compute, whose cost is not known.
    assert tables.dml_share.isna()["main.s.y"]
    assert tables.query_share["main.s.z"] == pytest.approx(2)
    assert (lineage._analysis.cost.total, lineage._analysis.cost.unattributed) == pytest.approx((25, 8))
    assert lineage._store.sources[0].jobs.total == 8
    assert any("estimate" in note for note in lineage._store.notes)


def test_billing_with_retyped_words_and_spaces_gives_the_same_costs(files):
    clean, text = load(*files, **WINDOW), files[3].read_text()
    for unit in ("DBU.", "\uff24\uff22\uff35", "dbu\u00a0"):
        text = text.replace(",DBU,", f",{unit},", 1)
    files[3].write_text(text.replace('"": ', '"":\u00a0'), encoding="utf-8")
    retyped = load(*files, **WINDOW)
    assert retyped.about["cost"] == clean.about["cost"] and retyped.tables.equals(clean.tables)


@pytest.mark.parametrize("index", [0, 3])
def test_ids_that_were_saved_as_decimals_still_join(files, index):
    clean = load(*files, **WINDOW)
    saved, count = re.subn(r'(?<=[,"])(77|90\d|12|34)(?=[,"])', r"\1.0", files[index].read_text())
    files[index].write_text(saved)
    assert count
    assert load(*files, **WINDOW).tables.equals(clean.tables)


@pytest.mark.parametrize("index", [0, 3])
@pytest.mark.parametrize("rounded", ["9.01E+15", "1e+16", "9007199254740994.0"])
def test_rounded_ids_are_refused(files, index, rounded):
    files[index].write_text(re.sub(r"\b900\b", rounded, files[index].read_text()))
    with pytest.raises(LineageError, match="is an id that was rounded"):
        load(*files, **WINDOW)


def test_each_edge_links_to_its_run(files):
    lineage = load(*files, **WINDOW)
    links = lineage._store.db.execute(
        "select upstream, link from statement_edges join statements using (statement) "
        "where table_name = 'main.s.y'"
    )
    assert dict(links.fetchall()) == {
        "main.s.b": "https://workspace.invalid/jobs/12/runs/900?o=77",
        "main.s.c": "https://workspace.invalid/editor/notebooks/34?o=77",
    }


@pytest.mark.parametrize("chosen", [(0,), (1,), (0, 2)])
def test_cost_is_absent_without_billing(files, chosen):
    lineage = load(*(files[index] for index in chosen))
    assert ("a", "x") in edges(lineage)
    assert lineage.tables.dml_cru.isna().all()


def test_two_columns_are_enough(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("Source_Table_Full_Name;Target_Table_Full_Name\nmain.s.a;main.s.x\nmain.s.b;main.s.y\n")
    assert edges(load(path)) == {("a", "x"), ("b", "y")}


def test_structs_in_parquet(files, tmp_path):
    duckdb.execute(f"""
        copy (select * replace (from_json(usage_metadata, '{{"warehouse_id":"text","job_run_id":"text"}}')
              as usage_metadata) from '{files[3]}') to '{tmp_path / "usage.parquet"}'
    """)
    assert load(*files[:3], tmp_path / "usage.parquet", **WINDOW).tables.equals(load(*files, **WINDOW).tables)


def test_a_default_database_leaves_paths_alone(files):
    assert ("x", "s3://lake/out%2c1.csv") in edges(load(files[0], database="main", schema="s"))


def test_billing_alone_is_refused(files):
    with pytest.raises(LineageError, match="table_lineage"):
        load(files[3])


@pytest.mark.parametrize(
    ("token", "message"),
    [("", "no usable DATABRICKS_TOKEN"), ("dapi-wrong", "Cannot log in"), (TOKEN, "SELECT on system.access")],
)
def test_refusals_name_the_cause(monkeypatch, token, message):
    def refuse(sql):
        raise RuntimeError("[INSUFFICIENT_PERMISSIONS] Insufficient privileges")

    monkeypatch.setitem(sys.modules, "databricks.sql", connector(refuse))
    for name, value in {"HOST": "workspace.invalid", "HTTP_PATH": "/sql/w1", "TOKEN": token}.items():
        monkeypatch.setenv(f"DATABRICKS_{name}", value)
    with pytest.raises(LineageError, match=message) as failure:
        load("databricks://")
    assert "dapi" not in str(failure.value)


@pytest.mark.parametrize("most_days", [400, 100])
def test_an_idle_window_is_never_scanned_without_dates(monkeypatch, most_days):
    spans = []

    def answer(sql):
        if re.search(r"system\.(access\.\w+_lineage|query|billing)", sql) and "current_date()" not in sql:
            first, last = map(date.fromisoformat, re.search(r"date '(.+?)' and date '(.+?)'", sql).groups())
            spans.append((last - first).days - 4)
            if spans[-1] > most_days:
                raise RuntimeError("System Table query returned too much data.")
        return [], []

    monkeypatch.setitem(sys.modules, "databricks.sql", connector(answer))
    for name, value in {"HOST": "workspace.invalid", "HTTP_PATH": "/sql/w1", "TOKEN": TOKEN}.items():
        monkeypatch.setenv(f"DATABRICKS_{name}", value)
    assert load("databricks://", days=7).tables.empty
    assert 395 <= max(spans) <= 400
