"""`--history FILE` never stores or keeps a wrong day. With one job an hour of cost 1, a day costs 24."""

import gzip
from datetime import date, timedelta
from pathlib import Path

import pytest

from lineage_report import LineageError, load
from tests.schedules import FIRST_DAY, cost_of, hourly, job, nightly

FILE = Path("days.duckdb")
DAY = timedelta(days=1)
RELEASED = Path(__file__).parents[1] / "released" / "history.duckdb.gz"


def total(lineage):
    return lineage.window.days, lineage.about["cost"]["total"]


def test_days_that_an_export_lacks_are_missing_until_a_full_one_comes(history):
    jobs = hourly(12)
    lacking = load(history(jobs[: 24 * 3] + jobs[24 * 9 :]), history=FILE, days=12)
    assert total(lacking) == (6, 24)
    assert lacking.window.missing == tuple(date(2026, 3, day) for day in range(5, 11))
    assert total(load(history(jobs), history=FILE, days=12)) == (12, 24)


def test_a_stray_early_row_adds_no_days(history):
    lineage = load(history([job(FIRST_DAY - 26 * DAY), *hourly(4)]), history=FILE, days=30)
    assert total(lineage) == total(load(history=FILE, days=30)) == (4, 24)


@pytest.mark.parametrize(("jobs", "cost"), [(hourly(5), 24), (nightly(5), 10)])
def test_exports_of_exactly_one_day_add_up(history, jobs, cost):
    for night in range(5):
        day = (FIRST_DAY + night * DAY).date()
        export = history(each for each in jobs if each["start_time"].date() == day)
        assert total(load(export, history=FILE, days=30)) == (night + 1, cost)


def test_exports_of_the_last_24_hours_join_into_days(history):
    jobs = hourly(5)[3:]
    with pytest.raises(LineageError, match="holds no whole day"):
        load(history(jobs[:24]), history=FILE, days=30)
    for night in range(1, 4):
        export = history(jobs[24 * night - night % 2 : 24 * night + 24])
        assert total(load(export, history=FILE, days=30)) == (night, 24)


def test_one_scan_serves_a_night_unless_an_old_day_has_changed(history, caplog):
    def scans(jobs):
        caplog.clear()
        with caplog.at_level("INFO", "lineage_report"):
            lineage = load(history(jobs), history=FILE, days=9)
        return caplog.messages.count("Reading job_history.csv"), total(lineage)

    assert scans(hourly(8)) == (1, (8, 24))
    assert scans(hourly(9)) == (1, (9, 24))
    count, figures = scans([*hourly(9), job(FIRST_DAY + DAY, "a.late", 9)])
    assert count > 1 and figures == (9, 25)


def test_a_day_that_was_cut_short_waits_for_its_rest(history):
    jobs = hourly(5)
    assert total(load(history(jobs[: 24 * 4 + 12]), history=FILE, days=30)) == (4, 24)
    assert total(load(history(jobs[24 * 3 :]), history=FILE, days=30)) == (5, 24)


def test_an_export_with_fewer_jobs_replaces_nothing(history):
    load(history(hourly(4)), history=FILE, days=4)
    thinned = [each for each in hourly(4) if each["start_time"].hour != 12]
    lineage = load(history(thinned), history=FILE, days=4)
    assert total(lineage) == (4, 24)
    assert "has fewer jobs than days.duckdb" in lineage.about["notes"][0]


@pytest.mark.parametrize("days", [slice(0, 96), slice(48, 144), slice(96, 144)])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"input_objects": "b.source", "output_objects": "b.target"}, "another warehouse"),
        ({"input_objects": "", "output_objects": ""}, "list no objects"),
        ({"input_objects": ""}, "list no input_objects"),
        ({"output_objects": ""}, "list no output_objects"),
    ],
)
def test_an_export_of_other_jobs_is_refused(history, days, change, cause):
    load(history(hourly(4)), history=FILE, days=4)
    before = FILE.read_bytes()
    with pytest.raises(LineageError, match=cause):
        load(history(each | change for each in hourly(6)[days]), history=FILE, days=4)
    assert FILE.read_bytes() == before


def test_an_export_with_only_a_header_publishes_nothing(history, run):
    options = ("--history", FILE, "--to", "site", "--name", "n")
    run("publish", history(hourly(2)), *options)
    assert "has no job" in run("publish", history([]), *options, status=1).stderr
    assert len(list(Path("site/n").glob("2*.html"))) == 1


def test_a_failing_edge_is_kept_as_failing(history, read_csv):
    load(history(nightly(3, status="FAILED")), history=FILE, days=3)
    load(history=FILE, days=3).export("out")
    assert [row["evidence"] for row in read_csv("out/table_relation.csv")] == ["failed"]


@pytest.fixture
def released():
    """Format 1, with four days of the hourly job, and one job of cost 70 at the midnight that ends them."""
    FILE.write_bytes(gzip.decompress(RELEASED.read_bytes()))


def test_a_file_of_format_1_opens_whole_and_unchanged(released):
    before = FILE.read_bytes()
    lineage = load(history=FILE, days=4)
    assert total(lineage) == (4, 24 + 70 / 4)
    assert (lineage.edge_count, len(lineage.columns), lineage.window.end) == (2, 1, FIRST_DAY + 4 * DAY)
    assert FILE.read_bytes() == before


@pytest.mark.parametrize("first_day", [0, 2, 4])
def test_a_job_at_midnight_counts_once_across_old_and_new_days(released, history, first_day):
    jobs = [*hourly(7)[24 * first_day :], job(FIRST_DAY + 4 * DAY, "a.once", 70)]
    for _ in range(2):
        lineage = load(history(jobs), history=FILE, days=7)
        assert (cost_of(lineage, "a.hourly"), cost_of(lineage, "a.once")[0]) == ((24, 24), 10)
        assert len(lineage.columns) == 1
    assert cost_of(load(history=FILE, days=3), "a.once")[0] == pytest.approx(70 / 3)


def test_a_whole_export_is_stored_whatever_the_window(history):
    load(history(hourly(20)), history=FILE)
    assert total(load(history=FILE, days=20)) == (20, 24)


def test_the_middle_of_a_day_can_come_last(history):
    jobs = hourly(5)
    for part in (jobs[:80], jobs[90:], jobs[80:90]):
        lineage = load(history(part), history=FILE, days=5)
    assert total(lineage) == (5, 24)


def test_a_late_night_is_no_missing_day(history):
    jobs = nightly(6)
    jobs[4]["start_time"] += timedelta(hours=2)
    for each in jobs:
        lineage = load(history([each]), history=FILE, days=7)
    assert total(lineage) == (6, 10)


def test_a_weekend_that_was_never_collected_is_missing(history):
    jobs = hourly(8)
    load(history(jobs[24 * 3 : 24 * 5]), history=FILE)
    assert total(load(history(jobs[24 * 7 :]), history=FILE, days=7)) == (3, 24)


@pytest.mark.parametrize("blank", [{"input_objects": "", "output_objects": ""}, {"cru": ""}])
def test_an_export_that_is_blank_on_stored_days_is_refused(history, blank):
    load(history(hourly(4)), history=FILE)
    jobs = [each | blank for each in hourly(5)[48:96]] + hourly(5)[96:]
    with pytest.raises(LineageError, match="lack most of the tables or costs"):
        load(history(jobs), history=FILE)
