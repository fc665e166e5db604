"""`--history FILE`: the days it keeps, and that a report from it equals a direct one."""

import json
import random
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import duckdb
import pytest
from filelock import FileLock
from pandas.testing import assert_frame_equal

from lineage_report import LineageError, load
from lineage_report.archive import file as kept_file
from lineage_report.archive import update
from lineage_report.report.page_data import page_data
from lineage_report.store import Store
from tests.conftest import HISTORY_COLUMNS
from tests.sources.test_spark import spark  # noqa: F401
from tests.standins.clickzetta_site import Site

KEPT = Path("kept.duckdb")
COLUMNS = [*HISTORY_COLUMNS, "job_text", "job_creator"]
SELECTS = (
    "select id, sum(v) * 8675309 as v from {0} where k = 'hush{1}' group by 1 order by 2 desc limit 5",
    "/* hush\n{1} */ select id, cast(v as decimal(10, 2)) as v -- hush\nfrom {0} where d > date '2026-01-01'",
    "select * from (select id, k, v from {0}) pivot (sum(v) for k in ('north', 'hush' as south, 7))",
    "select id, named_struct('n', v, 't', 'hush') s, m['hush'] e, d - interval 3 days as d from {0}",
    "select * from {0}",
    "select id, v from identifier('{0}')",
)


def midnight(day):
    return datetime(2026, 3, 1) + timedelta(days=day - 1)


def job(time, source="a.b.raw", target="a.b.clean", cru=1, **more):
    return {"start_time": time, "input_objects": source, "output_objects": target, "cru": cru, **more}


def daily(first, last, **more):
    """A job in the last hour of each day from `first` to the one before `last`."""
    return [job(midnight(day + 1) - timedelta(minutes=30), **more) for day in range(first, last)]


def random_jobs(seed):
    rng = random.Random(seed)
    jobs = [job(midnight(1)), *daily(1, 10)]
    for number, minute in enumerate(rng.sample(range(1, 9 * 1440 - 30, 2), 70)):
        source, target = (f"a.b.t{each}" for each in sorted(rng.sample(range(9), 2)))
        text = f"create or replace table {target} as {rng.choice(SELECTS).format(source, number)}"
        jobs.append(
            job(
                midnight(1) + timedelta(minutes=minute),
                source,
                rng.choice([target, target, target, "", f"{target}__delta__1"]),
                rng.randrange(1, 64) / 8,
                status=rng.choice(["SUCCEED"] * 4 + ["FAILED"]),
                job_text=text,
            )
        )
    return [each | {"job_id": f"j{number}"} for number, each in enumerate(jobs)]


def parts(lineage):
    return page_data(lineage._store, lineage._analysis, lineage.about)["parts"]


def assert_same(found, expected):
    assert found.window == expected.window
    assert found.about["jobs"] == expected.about["jobs"]
    for frame in ("tables", "relations", "columns"):
        left, right = (
            getattr(each, frame).drop(columns="place", errors="ignore") for each in (found, expected)
        )
        assert_frame_equal(left, right)
    assert sorted(found.gaps.reason) == sorted(expected.gaps.reason)
    left, right = parts(found), parts(expected)
    assert (left["daily"], left["rankings"]) == (right["daily"], right["rankings"])


def stored_text():
    with duckdb.connect(KEPT, read_only=True) as database:
        return str([database.table(name).fetchall() for (name,) in database.sql("show tables").fetchall()])


@pytest.mark.parametrize("seed", range(2))
def test_any_nights_add_up_to_a_direct_build(history, seed):
    jobs, rng = random_jobs(seed), random.Random(seed)
    for night in (*sorted(rng.sample(range(4, 10), 2)), 10, 10):
        seen = [each for each in jobs if each["start_time"] <= midnight(night) + timedelta(hours=7)]
        nightly = load(history(seen, f"export{night}.csv", COLUMNS), history=KEPT, days=9)
    whole = history(jobs, "whole.csv", COLUMNS)
    assert_same(nightly, load(whole, days=9))
    assert len(nightly.columns) > 10
    window = {"days": rng.randrange(2, 5), "until": midnight(rng.randrange(6, 10))}
    assert_same(load(history=KEPT, **window), load(whole, **window))


def test_clickzetta_is_asked_only_for_new_days_and_the_margin(tmp_path, monkeypatch):
    site, jobs, url = Site(tmp_path, monkeypatch), random_jobs(7), "clickzetta://?via=connector"
    site.write_history(jobs)
    load(url, history=KEPT, days=6, until=midnight(7))
    jobs.append(job(midnight(7) - timedelta(hours=1), "a.b.late", job_id="late"))
    site.write_history(jobs)
    expected = load(url, days=8, until=midnight(9))
    site.write_history([each for each in jobs if each["start_time"] > midnight(3)])
    asked = len(site.calls())
    assert_same(load(url, history=KEPT, days=8, until=midnight(9) + timedelta(hours=5)), expected)
    fetches = [call for call in site.calls()[asked:] if "job_groups" in call["sql"]]
    assert min(re.findall(r"2026-03-\d\d", json.dumps(fetches))) == "2026-03-05"
    for other in ("clickzetta://finance?via=connector", f"{url}&scope=instance", site.history):
        with pytest.raises(LineageError, match="Use the same source"):
            load(other, history=KEPT)


def test_missing_days_show_and_dilute_nothing(history):
    load(history(daily(1, 3, cru=2), "one.csv"), history=KEPT, days=7)
    lineage = load(history(daily(6, 8, cru=4), "two.csv"), history=KEPT, days=7)
    assert lineage.about["window"]["missing"] == ["2026-03-03", "2026-03-04", "2026-03-05"]
    assert (lineage.window.days, lineage.about["cost"]["total"]) == (4, 3)
    assert re.search("2026-03-03 to 2026-03-05.* 4 of 7 days", lineage.about["notes"][0])
    assert parts(lineage)["daily"]["days"] == ["2026-03-01", "2026-03-02", "2026-03-06", "2026-03-07"]
    with pytest.raises(LineageError, match="holds no whole day of 2026-03-04"):
        load(history=KEPT, until="2026-03-05")


def test_a_poorer_export_takes_nothing_away(history):
    jobs = daily(1, 4, job_text="insert into a.b.clean select x from a.b.raw")
    first = load(history(jobs, columns=COLUMNS), history=KEPT, days=3)
    assert_same(load(history(jobs), history=KEPT, days=3), first)
    assert load(history=KEPT).about["sql"]["column_edges"] == 1
    unpriced = history(daily(1, 7), "unpriced.csv", ["start_time", "input_objects", "output_objects"])
    with pytest.raises(LineageError, match="keeps jobs with costs"):
        load(unpriced, history=KEPT)
    load(unpriced, history="other.duckdb")
    with pytest.raises(LineageError, match="keeps jobs without costs"):
        load(history(daily(1, 9)), history="other.duckdb")


def test_a_job_dated_in_the_future_closes_no_day(history, monkeypatch):
    monkeypatch.setattr(update, "now", lambda: midnight(3) + timedelta(hours=9))
    early, late = (job(midnight(3) + timedelta(hours=hours)) for hours in (1, 20))
    load(history([*daily(1, 3), early, job(midnight(20))]), history=KEPT, days=19)
    monkeypatch.setattr(update, "now", lambda: midnight(7))
    path = history([*daily(1, 7), early, late])
    assert_same(load(path, history=KEPT, days=6), load(path, days=6))


def test_a_warehouses_sql_keeps_its_own_dialect(tmp_path, monkeypatch):
    jobs = daily(1, 4, job_text="insert into a.b.clean select `x y` as x from a.b.raw")
    Site(tmp_path, monkeypatch).write_history(jobs)
    url, options = "clickzetta://?via=connector", {"days": 2, "until": midnight(4), "dialect": "postgres"}
    found = load(url, history=KEPT, **options)
    assert list(found.columns.upstream_column) == ["x y"]
    assert_same(found, load(url, **options))


def test_sql_that_is_not_stored_is_a_gap_that_says_so(history):
    text = r"insert into a.b.clean select x from a.b.raw where y = 'hush\'s'"
    gaps = load(history(daily(1, 3, job_text=text), columns=COLUMNS), history=KEPT).gaps
    assert "not in the history file" in gaps.reason.item() and gaps.statement.isna().all()
    assert "hush" not in stored_text()


def test_a_stored_job_without_sql_is_held_to_the_limit_on_edges(history, monkeypatch):
    text = r"insert into a.b.clean select x from a.b.raw where y = 'hush\'s'"
    load(history(daily(1, 3, job_text=text), columns=COLUMNS), history=KEPT)
    monkeypatch.setattr("lineage_report.jobs.steps.MAX_EDGES_OF_A_JOB", 0)
    with pytest.raises(LineageError, match="inputs times its outputs make 1 edges"):
        load(history=KEPT)


def test_the_memory_limit_allows_for_a_text_for_each_statement_and_day(history, monkeypatch):
    limits, run = [], Store.with_memory_limit
    monkeypatch.setattr(Store, "with_memory_limit", lambda *given: limits.append(given[2]) or run(*given))
    monkeypatch.setattr("lineage_report.jobs.export._BYTES_PER_TEXT", 10**6)
    text = "insert into b select x from a"
    jobs = [
        ("a", "b", 1, {"start_time": f"2026-12-0{day} 01:00:00", "job_text": text}) for day in range(1, 6)
    ]
    load(history(jobs * 2, columns=COLUMNS), history=KEPT)
    scan, statements = limits
    assert statements - scan == 5


def test_a_skipped_night_is_caught_up(history):
    load(history(daily(1, 3)), history=KEPT)
    load(history(daily(1, 9)), history=KEPT)
    assert load(history=KEPT, days=7).window.missing == ()


def test_nothing_private_is_stored_unless_asked(history):
    secret = job(midnight(4), job_text="insert into a.b.clean select f(password => 'hunter2') from a.b.raw")
    path = history(
        [each | {"job_creator": "etl_owner"} for each in (*random_jobs(1), secret)], columns=COLUMNS
    )
    load(path, history=KEPT, days=9)
    assert not re.search("hush|8675309|hunter2|etl_owner", stored_text())
    assert "no literal is shown" in str(load(history=KEPT, days=9, keep_literals=True).about["notes"])
    KEPT.unlink()
    asked = load(path, history=KEPT, days=9, keep_literals=True, with_users=True)
    assert set(re.findall("hush|hunter2|etl_owner", stored_text())) == {"hush", "etl_owner"}
    assert set(re.findall("hush|etl_owner", str(parts(asked)))) == {"hush", "etl_owner"}
    assert not re.search("hush|etl_owner", str(parts(load(history=KEPT, days=9))))


def test_naming_rules_are_recorded(history):
    path = history(daily(1, 3, source="b.raw"))
    load(path, history=KEPT, database="shop")
    assert list(load(history=KEPT).relations.upstream) == ["shop.b.raw"]
    for sources, rules in (([path], {}), ([], {"database": "other"})):
        with pytest.raises(LineageError, match=r"other naming rules \(database = 'shop'\)"):
            load(*sources, history=KEPT, **rules)


@pytest.mark.parametrize("kind", ["newer", "database", "view", "text", "cut"])
def test_other_files_are_refused_untouched(history, kind):
    path = history(daily(1, 3))
    load(path, history=KEPT)
    with duckdb.connect(KEPT) as database:
        changes = {"database": "drop table {}", "view": "drop table edges; create view edges as from {}"}
        change = changes.get(kind, "update {} set format = 3")
        database.execute(change.format("lineage_report_history"))
    before = {"text": b"a,b\n", "cut": KEPT.read_bytes()[:5000]}.get(kind, KEPT.read_bytes())
    KEPT.write_bytes(before)
    cause = {"newer": "newer release", "cut": "Cannot read"}.get(kind, "not a history file")
    with pytest.raises(LineageError, match=cause):
        load(path, history=KEPT, days=2)
    assert KEPT.read_bytes() == before


def test_sources_without_days_are_refused(history):
    Path("runs.csv").write_text("query_text,cost\ninsert into a select * from b,2\n")
    for source in ("runs.csv", history(daily(1, 3), columns=["input_objects", "output_objects"])):
        with pytest.raises(LineageError, match="--history cannot keep"):
            load(source, history=KEPT)
    with pytest.raises(LineageError, match="no history file"):
        load(history=KEPT)
    assert not KEPT.exists()


def test_scans_and_outputs_leave_it_alone(history, run):
    history(daily(1, 3), "job/jobs.csv")
    Path("job/job.toml").write_text('sources = ["."]\nhistory = "kept.csv"')
    load(config="job/job.toml")
    lineage = load(config="job/job.toml")
    before = Path("job/kept.csv").read_bytes()
    with pytest.raises(LineageError, match="Choose another place"):
        lineage.write_html("job/kept.csv")
    run("build", "--empty", "--history", "job/kept.csv", "-o", "job/kept.csv", status=2)
    assert "1 edge" in run("build", "--history", "job/kept.csv").stderr
    assert Path("job/kept.csv").read_bytes() == before


@pytest.mark.parametrize(
    "command",
    [("build", "a.sql"), ("build", "--empty"), ("metadata", "duckdb:///a.db"), ("parse", "-f", "a.sql")],
)
def test_a_command_that_is_not_told_of_it_leaves_it_alone(history, run, command):
    load(history(daily(1, 3)), history=KEPT)
    Path("a.sql").write_text("select x from a")
    duckdb.connect("a.db").close()
    before = KEPT.read_bytes()
    assert "is a history file" in run(*command, "-o", KEPT, status=2).stderr
    assert KEPT.read_bytes() == before


def test_the_file_takes_the_place_of_a_configured_sample(history):
    expected = load(history(daily(1, 3)), history=KEPT, days=2)
    Path("pyproject.toml").write_text("[tool.lineage-report]\nsample = true")
    assert_same(load(history=KEPT, days=2), expected)
    assert load(sample=True, history="sample.duckdb").about["sample"]
    assert "sample data" in load(history="sample.duckdb").about["scope"]


def test_a_kill_while_writing_loses_nothing(history):
    load(history(daily(1, 5)), history=KEPT, days=4)
    before, path = KEPT.read_bytes(), history(random_jobs(2))
    command = [sys.executable, "-m", "lineage_report", "build", path, "--history", KEPT, "--days", "9"]
    draft = Path(f".{KEPT}.draft")
    with subprocess.Popen(command) as process:
        while process.poll() is None and not draft.exists():
            pass
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert KEPT.read_bytes() == before or load(history=KEPT, days=9).window.days == 9
    assert load(path, history=KEPT, days=9).window.days == 9
    assert not draft.exists()


def test_runs_at_the_same_time_take_turns(history, run, monkeypatch):
    paths = history(daily(1, 4), "one.csv"), history(daily(4, 7), "two.csv")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda path: run("build", path, "--history", KEPT, "--days", 6), paths))
    assert load(history=KEPT, days=6).window.days == 6
    monkeypatch.setattr(kept_file, "WAIT_SECONDS", 0.05)
    with FileLock(f".{KEPT}.lock"), pytest.raises(LineageError, match="Another run"):
        load(paths[0], history=KEPT)


@pytest.mark.xdist_group("spark")
def test_spark(spark, history):  # noqa: F811
    path = history(random_jobs(3), columns=COLUMNS)
    assert_same(
        load(f"spark://local?path={path}", history=KEPT, days=9, until=midnight(10)), load(path, days=9)
    )
