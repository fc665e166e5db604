"""Failing, late and stale tables, from each kind of source to each output."""

import json
from collections import Counter
from datetime import datetime, timedelta

import duckdb
import pytest

from benchmarks.health import HISTORY_DAYS, measure
from lineage_report import load
from lineage_report.page_format import BuiltReport
from tests.standins.clickzetta_site import Site

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
# A Wednesday.
END = datetime(2026, 12, 2, 23, 30)
FAILED = {"status": "FAILED"}


def job(table, time, inputs="", **more):
    return (inputs, table, 1, {"start_time": f"{time:%Y-%m-%d %H:%M:%S}", **more})


def every(step, table, last, count, inputs=""):
    return [job(table, last - step * number, inputs) for number in range(count)]


def queries(days, end=END):
    return every(HOUR, "", end, 24 * days, "a.b.other")


def statuses(lineage):
    tables = lineage.tables.dropna(subset="status")
    return dict(zip(tables.table_name, tables.status, strict=True))


@pytest.fixture
def broken(history):
    """A failing table with two tables below it, and two weekly tables, one fed by the other, that stopped."""
    night = END - 20 * HOUR
    return history(
        [
            *queries(45),
            *every(DAY, "a.b.secret", night - DAY, 9),
            job("a.b.secret", night, **FAILED),
            *every(DAY, "a.b.middle", night + HOUR, 9, "a.b.secret"),
            *every(DAY, "a.b.end", night + 2 * HOUR, 9, "a.b.middle"),
            *every(DAY, "a.b.fine", night, 9),
            *every(7 * DAY, "a.b.weekly", night - 15 * DAY, 4),
            *every(7 * DAY, "a.b.weekly_sum", night - 15 * DAY + HOUR, 4, "a.b.weekly"),
        ]
    )


@pytest.mark.parametrize("kind", HISTORY_DAYS)
def test_generated_schedules_give_few_false_alarms_and_misses(kind, tmp_path):
    counts = Counter()
    for seed in (1, 2):
        counts.update(measure(kind, seed, 120, tmp_path))
    assert counts["running"] > 50
    assert counts["false alarms"] <= counts["running"] / 100
    assert counts["misses"] <= counts["stopped"] / 100


@pytest.mark.parametrize("archived", [False, True])
def test_root_causes_come_first_even_with_no_job_in_the_window(broken, tmp_path, archived):
    health = load(broken, history=tmp_path / "h.duckdb" if archived else None).health().fillna("")
    assert health[["table_name", "status", "root_cause", "holds_up", "held_up_by"]].values.tolist() == [
        ["a.b.secret", "failing", True, 2, ""],
        ["a.b.weekly", "late", True, 1, ""],
        ["a.b.weekly_sum", "late", False, 0, "a.b.weekly"],
        ["a.b.middle", "stale", False, 1, "a.b.secret"],
        ["a.b.end", "stale", False, 0, "a.b.secret"],
    ]
    assert list(health.evidence[:2]) == [
        "last job failed 20 hours ago; last write 44 hours ago; usually daily",
        "last write 15 days ago; usually weekly",
    ]


def test_a_retry_ends_a_failure_and_a_compaction_does_not(history):
    compaction = {"job_type": "COMPACTION_JOB"}
    jobs = [
        *queries(12),
        job("a.b.retried", END - 5 * HOUR, **FAILED),
        job("a.b.retried", END - 4 * HOUR),
        job("a.b.failed", END - 6 * HOUR),
        job("a.b.failed", END - 5 * HOUR, **FAILED),
        job("a.b.failed", END - 4 * HOUR, **compaction),
        job("a.b.written", END - 5 * HOUR),
        job("a.b.written", END - 4 * HOUR, **compaction, **FAILED),
        *every(DAY, "a.b.stopped", END - 2.5 * DAY, 8),
        job("a.b.stopped", END - HOUR, **compaction),
    ]
    expected = {"a.b.retried": "ok", "a.b.failed": "failing", "a.b.written": "ok", "a.b.stopped": "late"}
    assert statuses(load(history(jobs))) == expected


def test_a_cut_or_a_missing_day_makes_nothing_late(history):
    jobs = queries(40) + every(7 * DAY, "a.b.weekly", END - 2.5 * DAY, 5) + every(DAY, "a.b.t", END - HOUR, 9)
    path = history([each for each in jobs if not each[3]["start_time"].startswith("2026-11-30")])
    assert statuses(load(path)) == {"a.b.t": "ok"}
    assert load(path, until="2026-12-09", days=14).health().empty


@pytest.mark.parametrize("hours_east", [-8, 0, 13])
@pytest.mark.parametrize("hours", [[7], range(9, 18), range(24)])
def test_a_weekday_job_is_late_only_once_monday_has_passed(history, hours_east, hours):
    monday = datetime(2026, 11, 30) - hours_east * HOUR
    days = [monday - DAY * number for number in range(1, 22) if number % 7 not in (1, 2)]
    jobs = [job("a.b.t", day + hour * HOUR) for day in days for hour in hours]
    path = history(jobs + queries(26, monday + 3 * DAY))
    for now, late in ((monday - HOUR * 12, 0), (monday + HOUR * hours[0], 0), (monday + DAY, 1)):
        assert len(load(path, until=f"{now}").health()) == late


def test_an_edge_that_never_ran_makes_nothing_stale(broken, tmp_path):
    (tmp_path / "old.sql").write_text("insert into a.b.fine select x from a.b.secret")
    assert statuses(load(broken))["a.b.fine"] == "ok"
    assert "a.b.fine" not in statuses(load(broken, tmp_path / "old.sql"))


def test_a_report_keeps_health_and_a_selection_hides_the_cause(broken, tmp_path):
    whole = load(broken)
    page = whole.write_html(tmp_path / "whole.html")
    assert load(page).health().equals(whole.health())
    assert load(page).about["health"] == whole.about["health"]
    for source in (broken, page):
        part = load(source, exclude="a.b.secret")
        assert statuses(part).items() < statuses(whole).items()
        assert statuses(part)["a.b.end"] == "stale"
        report = BuiltReport(part.write_html(tmp_path / "part.html"))
        assert "secret" not in json.dumps(report.part("health")) + part.health().to_csv()


def test_a_later_write_in_another_source_ends_a_failure(broken, history, tmp_path):
    page = load(broken).write_html(tmp_path / "old.html")
    found = statuses(load(page, history([job("a.b.secret", END + DAY)], name="new.csv")))
    assert (found["a.b.secret"], found["a.b.weekly"]) == ("ok", "late")
    assert found.get("a.b.end") != "stale"


def test_a_history_file_without_the_times_of_failures_still_opens_and_grows(broken, history, tmp_path):
    path = tmp_path / "h.duckdb"
    expected = statuses(load(broken, history=path))
    with duckdb.connect(path) as db:
        db.execute("alter table costs drop first_write; alter table costs drop last_failure")
    assert statuses(load(history=path)) == expected
    newer = history([*queries(1, END + DAY), job("a.b.secret", END + 4 * HOUR)], name="new.csv")
    assert statuses(load(newer, history=path))["a.b.secret"] == "ok"


def test_openlineage_runs(tmp_path):
    def event(table, time, state="COMPLETE"):
        outputs = [{"namespace": "postgres://db:5432", "name": table}]
        run = {"run": {"runId": f"{table} {time}"}, "job": {"namespace": "n", "name": table}}
        return json.dumps(
            {"eventType": state, "eventTime": f"{time.isoformat()}Z", **run, "outputs": outputs}
        )

    events = [event("a.b.hourly", END - HOUR * number) for number in range(300)]
    events += [event("a.b.daily", END - DAY * number) for number in range(3, 12)]
    (tmp_path / "events.jsonl").write_text("\n".join([*events, event("a.b.bad", END, "FAIL")]))
    expected = {"a.b.hourly": "ok", "a.b.daily": "late", "a.b.bad": "failing"}
    assert statuses(load(tmp_path / "events.jsonl")) == expected


def test_a_log_of_statements(tmp_path):
    rows = [f"{END - HOUR * number},select 1 from a.b.other" for number in range(24 * 45)]
    rows += [f"{END - DAY * number},insert into a.b.t select x from a.b.s" for number in (16, 23, 30, 37)]
    (tmp_path / "log.csv").write_text("\n".join(["start_time,query_text", *rows]))
    assert statuses(load(tmp_path / "log.csv")) == {"a.b.t": "late"}


def test_the_command_and_the_export(broken, run, tmp_path):
    rows = json.loads(run("health", broken, "--exit-code", "--format", "json", status=1).stdout)
    assert [row["status"] for row in rows] == ["failing", "late", "late", "stale", "stale"]
    assert "No table is failing" in run("health", broken, "--exit-code", "--select", "a.b.fine").stdout
    (tmp_path / "a.sql").write_text("insert into a select x from b")
    assert "cannot tell" in run("health", tmp_path / "a.sql", "--exit-code", status=1).stderr
    load(broken).export(tmp_path / "out")
    assert "a.b.secret,table" in (text := (tmp_path / "out" / "tables.csv").read_text())
    assert ",failing," in text


@pytest.mark.parametrize("days", [1, 7, 30])
def test_the_sample_has_a_failing_and_a_late_table(days):
    health = load(sample=True, days=days).health()
    problems = health[health.status != "stale"]
    assert problems[["table_name", "status", "root_cause"]].values.tolist() == [
        ["retail.raw.clicks", "late", True],
        ["retail.mart.carriers", "failing", True],
    ]
    assert all(problems.holds_up > 0)


def test_an_hourly_table_that_stops_as_a_weekend_begins_is_not_ok(history, run):
    saturday = datetime(2026, 11, 28, 12)
    path = history(queries(2, saturday) + every(HOUR, "a.b.t", saturday - 9 * HOUR, 39))
    assert statuses(load(path)) == {}
    assert "unknown status: 1 (a.b.t)" in run("health", path).stderr


@pytest.mark.parametrize("hour", [1, 22])
def test_an_hourly_table_is_not_taken_for_a_daily_one_when_the_window_ends_near_midnight(history, hour):
    end = END.replace(hour=hour)
    health = load(history(queries(9, end) + every(HOUR, "a.b.t", end - 9 * HOUR, 200))).health()
    assert list(health.evidence) == ["last write 9 hours ago; usually hourly"]


def weekday_jobs(skipping, days_off=1, *, chained=False, outage=False):
    """Five tables on weekdays and a daily one. The first `skipping` have not run for `days_off` days."""
    jobs = queries(30) + every(DAY, "a.b.daily", END - (45 if outage else 21) * HOUR, 25)
    for number in range(5):
        times = (END - (20 - 2 * number) * HOUR - DAY * ago for ago in range(28))
        since = END - DAY * days_off if number < skipping else END
        inputs = f"a.b.t{number - 1}" if chained and number else ""
        jobs += [job(f"a.b.t{number}", time, inputs) for time in times if time.weekday() < 5 and time < since]
    return jobs


@pytest.mark.parametrize(
    ("jobs", "late"),
    [
        pytest.param(weekday_jobs(5), 0, id="a holiday"),
        pytest.param(weekday_jobs(4, 2), 0, id="two holidays"),
        pytest.param(weekday_jobs(3), 3, id="others ran"),
        pytest.param(weekday_jobs(5, 6), 5, id="too long"),
        pytest.param(weekday_jobs(5, chained=True), 5, id="one pipeline"),
        pytest.param(weekday_jobs(5, outage=True), 6, id="the scheduler is down"),
    ],
)
def test_a_day_that_the_weekday_tables_skip_together_is_a_holiday(history, jobs, late):
    lineage = load(history(jobs))
    assert [row[1] for row in lineage.unhealthy().fetchall()] == ["late"] * late
    assert bool(lineage.undecided()) == (not late)


def test_a_table_that_was_not_written_in_the_window_is_stale_behind_its_last_input(history):
    jobs = [*queries(45), job("a.b.bad", END - HOUR, **FAILED), job("", END - HOUR, "a.b.sum,a.b.moved")]
    jobs += every(7 * DAY, "a.b.sum", END - 3 * DAY, 5, "a.b.bad")
    jobs += every(7 * DAY, "a.b.moved", END - 10 * DAY, 4, "a.b.bad")
    jobs += [job("a.b.moved", END - 3 * DAY, "a.b.other")]
    assert statuses(load(history(jobs))) == {"a.b.bad": "failing", "a.b.sum": "stale", "a.b.moved": "ok"}


def test_only_health_reads_months_of_a_live_warehouse(tmp_path, monkeypatch, run):
    site = Site(tmp_path, monkeypatch)
    monthly = [job("shop.b.monthly", datetime(2026, month, 1, 3)) for month in (7, 8, 9, 10)]
    jobs = every(DAY / 2, "shop.b.busy", END, 400) + monthly + [job("shop.b.old", END - 170 * DAY, **FAILED)]
    site.write_history({"output_objects": table, **more} for _, table, _, more in jobs)
    source = ("clickzetta://?via=connector", "--until", "2026-12-02")
    (row,) = json.loads(run("health", *source, "--format", "json").stdout)
    assert (row["table_name"], row["evidence"]) == (
        "shop.b.monthly",
        "last write 61 days ago; usually monthly",
    )
    assert load(source[0], until=source[2]).health().empty
