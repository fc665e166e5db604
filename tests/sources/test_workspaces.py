"""Exports of different workspaces each keep their own window."""

import pytest

from lineage_report import LineageError, load

COLUMNS = ("job_id", "start_time", "cru", "input_objects", "output_objects", "job_text")


def hourly(table, days, **more):
    sql = f"insert into {table} select x from raw"
    return [
        ("raw", table, 1, {"start_time": f"2026-12-{day:02} {hour:02}:00:00", "job_text": sql, **more})
        for day in days
        for hour in range(24)
    ]


def daily_costs(*files):
    lineage = load(*files, days=7)
    assert lineage.about["sql"]["gaps"] == 0
    return lineage.tables.set_index("table_name").dml_cru.drop("raw").to_dict()


def test_the_workspace_is_known_from_the_names(history):
    long = history(hourly("a.s.t", range(1, 8)), "a.csv", COLUMNS)
    short = history(hourly("b.s.t", range(5, 8)), "b.csv", COLUMNS)
    copy = short.with_name("copy.csv")
    copy.write_bytes(short.read_bytes())
    assert daily_costs(long, short, copy) == pytest.approx({"a.s.t": 24, "b.s.t": 24})
    with pytest.raises(LineageError, match=r"a.csv and b.csv are of different workspaces"):
        load(long, short, history=long.with_name("history.duckdb"))


@pytest.mark.parametrize(("workspace", "cost"), [("b", 24), ("a", 24 * 3 / 7)])
def test_the_workspace_is_known_from_its_column(history, workspace, cost):
    columns = (*COLUMNS, "workspace_name")
    long = history(hourly("s.t", range(1, 8), workspace_name="a"), "a.csv", columns)
    short = history(hourly("s.u", range(5, 8), workspace_name=workspace), "b.csv", columns)
    assert daily_costs(long, short) == pytest.approx({"s.t": 24, "s.u": cost})


def test_files_that_follow_one_another_stay_one_history(history):
    first = history(hourly("a.s.t", range(1, 5)), "a.csv", COLUMNS)
    second = history(hourly("b.s.t", range(5, 8)), "b.csv", COLUMNS)
    assert daily_costs(first, second) == pytest.approx({"a.s.t": 24 * 4 / 7, "b.s.t": 24 * 3 / 7})


def test_parts_of_one_export_stay_one_history(history):
    first = history(hourly("a.s.t", range(1, 8)) + hourly("b.s.u", [7]), "a.csv", COLUMNS)
    second = history(hourly("b.s.t", range(5, 8)), "b.csv", COLUMNS)
    assert daily_costs(first, second)["b.s.t"] == pytest.approx(24 * 3 / 7)
