from datetime import date, datetime

from lineage_report import load
from lineage_report.window import Window


def at(*times):
    return [("a.src", f"a.t{index}", 1, {"start_time": time}) for index, time in enumerate(times)]


def written(lineage):
    return set(lineage.relations.table_name)


def test_the_window_includes_its_end_and_not_its_start(history):
    path = history(
        at("2026-11-29 00:00:00", "2026-11-29 00:00:01", "2026-12-01 00:00:00", "2026-12-01 00:00:01")
    )
    assert written(load(path, days=2, until="2026-12-01")) == {"a.t1", "a.t2"}


def test_it_is_one_day_ending_at_the_newest_job_by_default(history):
    lineage = load(history(at("2026-11-30 05:00", "2026-12-01 06:00", "2026-11-30 07:00")))
    assert lineage.window == Window(datetime(2026, 11, 30, 6), datetime(2026, 12, 1, 6), 1)
    assert written(lineage) == {"a.t1", "a.t2"}


def test_the_newest_job_is_found_in_the_middle_of_a_large_file(history):
    old = [("a.src", "a.old", 1, {"start_time": "2026-11-01 00:00:00", "job_id": "x" * 200})] * 25_000
    lineage = load(history([*old, ("a.src", "a.new", 1), *old]))
    assert written(lineage) == {"a.new"}


def test_a_short_history_shortens_the_window(history):
    lineage = load(history(at("2026-11-28 12:00", "2026-12-01 00:00")), days=7)
    assert lineage.window == Window(datetime(2026, 11, 28, 12), datetime(2026, 12, 1), 2.5)


def test_an_idle_start_does_not_shorten_the_window(history):
    assert load(history(at("2026-10-01 00:00", "2026-12-01 00:00")), days=7).window.days == 7


def test_the_timezone_applies_to_files_and_until(history):
    path = history(at("2026-12-01 08:00:00", "2026-12-01 08:00:01"))
    lineage = load(path, until="2026-12-01 08:00", timezone="Asia/Shanghai")
    assert (lineage.window.end, written(lineage)) == (datetime(2026, 12, 1), {"a.t0"})


def test_an_empty_window_says_what_the_history_covers(history, run):
    result = run("build", history(at("2026-11-01 10:00", "2026-11-05 11:00")), "--until", "2026-12-01")
    assert (
        "No jobs in the window. The history covers 2026-11-01T10:00:00Z to 2026-11-05T11:00:00Z"
        in result.stderr
    )


def test_jobs_without_a_time_are_counted_as_left_out(history):
    lineage = load(history(at("2026-12-01 00:00", "")))
    assert (lineage.about["jobs"]["total"], lineage.about["jobs"]["undated"]) == (1, 1)


def test_whole_days_leave_out_the_partial_ones():
    assert Window(datetime(2026, 1, 1, 5), datetime(2026, 1, 3, 5), 2).whole_days() == [date(2026, 1, 2)]
    assert len(Window(datetime(2026, 1, 1), datetime(2026, 1, 3), 2).whole_days()) == 2
