import gzip
import json
import random
from base64 import b64encode
from pathlib import Path

import pytest

from lineage_report import LineageError, load, page_format
from lineage_report.page_format import BuiltReport
from lineage_report.report import page_data
from lineage_report.report.html import render_page

PARTS = ("graph", "figures", "activity", "daily", "rankings", "columns", "sql", "gaps", "steps", "digests")


def random_sources(seed, history):
    rng = random.Random(seed)
    names = [f"db.{schema}.t{index}" for schema in "ab" for index in range(5)]
    jobs = [
        (
            ",".join(rng.sample([*names, "db.a.in_$kafka$_x"], rng.randint(0, 3))),
            ",".join(rng.sample(names, rng.choice([0, 1, 1, 2]))),
            round(rng.random() * 9, 3),
            {"start_time": f"2026-12-0{rng.randint(1, 8)} {rng.randint(10, 23)}:00:00"},
        )
        for _ in range(25)
    ]
    script = ["create view db.a.v as select x from db.a.t0", "insert into db.b.t1 select * from db.b.t9"]
    for _ in range(5):
        a, b, c = rng.sample(names, 3)
        script.append(f"insert into {a} select p.x + q.y as z, p.w from {b} p join {c} q on p.id = q.id")
    Path("etl.sql").write_text(";\n".join(script))
    return [[history(jobs), "etl.sql"], [history(jobs)], ["etl.sql"]][seed % 3]


def assert_same(original, folder=Path()):
    again = load(original.write_html("first.html"))
    first, second = BuiltReport(Path("first.html")), BuiltReport(again.write_html("second.html"))
    for part in PARTS:
        assert second.part(part) == first.part(part), part
    for key in first.about.keys() - {"built_at", "sources"}:
        assert second.about[key] == first.about[key], key
    for ours, theirs in zip(original.export(folder / "a"), again.export(folder / "b"), strict=True):
        assert ours.read_text() == theirs.read_text(), ours.name
    assert not original.compare("second.html").structure_differs
    assert not original.changes.lists["cost_moves"]
    return again


@pytest.mark.parametrize("seed", range(6))
def test_a_report_reads_back_as_it_was_built(seed, history, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(page_data, "HEAVY", 10)
    select = ["db.a.*", "db.b.t1"] if seed >= 3 else []
    original = load(*random_sources(seed, history), days=7, select=select)
    again = assert_same(original)
    if not select:
        columns = ["table_name", "distance"]
        assert again.impact("db.a.t0")[columns].equals(original.impact("db.a.t0")[columns])


def test_the_sample_stays_a_sample():
    assert assert_same(load(sample=True, days=7)).about["sample"]


def test_days_that_were_never_collected_stay_missing(history):
    for day in (1, 6):
        jobs = [("a.x", "a.y", day, {"start_time": f"2026-12-0{day + step} 00:00:00"}) for step in range(3)]
        load(history(jobs, f"{day}.csv"), days=2, history="kept.duckdb")
    original = load(history="kept.duckdb", days=7, until="2026-12-08")
    assert original.window.missing
    assert assert_same(original).window == original.window


def test_a_report_with_no_job_in_its_window(history):
    assert assert_same(load(history([("a.x", "a.y", 1)]), until="2020-01-01")).table_count == 0


def test_selecting_from_a_report_keeps_figures_and_hides_the_rest(history):
    Path("etl.sql").write_text(
        "insert into db.s.out select p.x + q.salary as z from db.s.src p, db.hr.payroll q"
    )
    jobs = history([("db.hr.payroll,db.s.src", "db.s.out", 1), ("", "db.hr.payroll", 4)])
    narrowed = load(load(jobs, "etl.sql").write_html("whole.html"), exclude="hr.*")
    assert narrowed.tables.set_index("table_name").cumulative_cost["db.s.out"] == 5
    assert narrowed.about["cost"]["not_selected"] == 4
    assert "payroll" not in narrowed.to_html()
    assert "salary" not in narrowed.to_html()


def test_a_selected_report_beside_another_source_claims_no_rollups(history):
    load(history([("a.x", "a.y", 1), ("a.y", "b.z", 2), ("b.z", "", 1)]), select="a.*").write_html("a.html")
    Path("more.sql").write_text("insert into c.w select id from a.y")
    both = load("a.html", "more.sql")
    assert both.tables.unread.isna().all()
    assert (both.about["cost"]["total"], both.about["cost"]["not_selected"]) == (4, 3)


def test_a_reports_columns_do_not_expand_a_star():
    Path("one.sql").write_text("insert into s.b select id from s.a")
    Path("two.sql").write_text("insert into s.c select * from s.a")
    both = load(load("one.sql").write_html("one.html"), "two.sql")
    assert "id" not in set(both.columns.query("table_name == 's.c'").column_name)


def test_a_glob_must_name_reports_and_a_folder_skips_them(history):
    history([("a.x", "a.y", 1)], "data/jobs.csv")
    load(history([("b.x", "b.y", 1)])).write_html("data/old.html")
    for source, table in (("data", "a.x"), ("data/*", "a.x"), ("data/*.html", "b.x")):
        assert list(load(source).relations.upstream) == [table]
    with pytest.raises(LineageError, match="one of the sources"):
        load("data/old.html").write_html("data/old.html")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda page: page.replace('{"format":1', '{"format":2'), "format 2.*Upgrade"),
        (lambda page: render_page(None), "--empty"),
        (lambda page: "<html><body>Hello</body></html>", "not a report"),
        (lambda page: page[:-200], "cut short"),
        (lambda page: page[: page.index('"parts":')], "cut short"),
        (lambda page: page.replace('"upstreams":[0]', '"upstreams":[7]'), "damaged"),
        (lambda page: page.replace('"upstream_counts":[0,1]', '"upstream_counts":[0,9999999999]'), "damaged"),
    ],
)
def test_a_page_that_cannot_be_read_says_why(spoil, message, history):
    Path("bad.html").write_text(spoil(load(history([("a.x", "a.y", 1)])).to_html()), encoding="utf-8")
    with pytest.raises(LineageError, match=message):
        load("bad.html")


def test_unpacking_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(page_format, "MAX_BYTES", 1_000_000)
    graph = b64encode(gzip.compress(b" " * 2_000_000)).decode()
    data = json.dumps({"format": 1, "about": {}, "parts": {"graph": graph}})
    Path("big.html").write_text(f"<script>\nwindow.LINEAGE_DATA = {data};\n</script></html>")
    with pytest.raises(LineageError, match="more than 1 MB"):
        load("big.html")
