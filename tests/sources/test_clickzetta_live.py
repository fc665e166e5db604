"""The commands, end to end, against a stand-in ClickZetta that executes the SQL it is sent."""

import random
import re
from datetime import UTC, datetime, timedelta

import pytest

from lineage_report.cli import app
from tests.standins.clickzetta_engine import PASSWORD
from tests.standins.clickzetta_site import Site

both_ways = pytest.mark.parametrize("via", ["cli", "connector"])
UNTIL = datetime(2026, 3, 9)
WINDOW = ("--days", "4", "--until", "2026-03-09")
HASH = "a9f5be53aeacae016431332a528d11bd"
NAMES = [
    *(f"shop.dw.t{number}" for number in range(30)),
    " Shop.DW.T1 ",
    "shop.dw.订单",
    'shop.dw.say "hi"',
    f"shop.raw.events_$kafka$_{HASH}",
    f"shop.raw.drop_t_{HASH}",
    f"shop.dw.t2__delta__{HASH}",
    "system_meta_warehouse.information_schema.tables",
]


def random_jobs(count, hours):
    rng = random.Random(7)
    for _ in range(count):
        yield {
            "start_time": UNTIL - timedelta(seconds=rng.randrange(-3600, hours * 3600)),
            "input_objects": ",".join(rng.sample(NAMES, rng.randrange(4))),
            "output_objects": ",".join(rng.sample(NAMES, rng.randrange(3))),
            "cru": rng.randrange(1, 4000) * 3 / 1000,
            "status": rng.choices(["SUCCEED", "FAILED", "CANCELLED"], [8, 1, 1])[0],
            "job_type": rng.choices(["SQL_JOB", "COMPACTION_JOB"], [9, 1])[0],
            "job_text": "select 'a private literal'",
        }


def tick(moment, **more):
    return {"start_time": moment, "input_objects": "shop.raw.clock", "output_objects": "shop.dw.ticks"} | more


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = Site(tmp_path, monkeypatch)
    # A tick on both ends of the window, and on every boundary that halving it can make.
    ticks = [tick(UNTIL - timedelta(hours=6 * step)) for step in range(-1, 21)]
    site.write_history([*random_jobs(400, hours=120), *ticks])
    return site


@pytest.fixture
def export(read_csv):
    """Exports in this process, which is quicker. Gives the edges, and the cells keyed by table and column."""

    def run_export(*arguments):
        app(["export", *arguments, "--out", "out"], standalone_mode=False)
        figures = {
            (row["table_name"], column): float(cell) if re.fullmatch(r"[\d.]+", cell) else cell
            for row in read_csv("out/table_cost.csv") + read_csv("out/tables.csv")
            for column, cell in row.items()
        }
        return {(row["upstream"], row["table_name"]) for row in read_csv("out/table_relation.csv")}, figures

    return run_export


def assert_same(actual, expected, tolerance=2e-6):
    assert actual[0] == expected[0]
    assert actual[1].keys() == expected[1].keys()
    for key, value in expected[1].items():
        assert actual[1][key] == pytest.approx(value, abs=tolerance), key


@both_ways
def test_live_equals_the_file(site, export, via):
    live = export(f"clickzetta://prod?via={via}", *WINDOW)
    assert_same(live, export("job_history.csv", *WINDOW))
    assert len(live[0]) > 100, "more than cz-cli returns by default"
    assert {"KAFKA.shop.raw.events", "VOLUME.shop.raw.drop"} <= {upstream for upstream, _ in live[0]}


@both_ways
def test_slices_after_timeouts_count_each_job_once(site, export, via):
    site.set(STANDIN_MAX_JOBS=130)
    live = export(f"clickzetta://prod?via={via}", *WINDOW)
    assert_same(live, export("job_history.csv", *WINDOW))
    assert live[1]["shop.dw.ticks", "dml_job_cnt"] == 4
    assert sum(call.get("error") == "JOB_TIMEOUT" for call in site.calls()) <= 6, "lengths are learned"


@pytest.mark.parametrize(
    ("via", "fault", "words"),
    [
        ("cli", "timeout", "timed out"),
        ("connector", "timeout", "timed out"),
        ("cli", "cut", "incomplete"),
        ("connector", "login", "login to ClickZetta failed"),
    ],
)
def test_failure_leaves_the_last_report_whole(site, run, via, fault, words):
    report = site.folder / "table_lineage.html"
    report.write_text("the last report")
    site.set(STANDIN_FAULT=fault)
    message = run("build", f"clickzetta://prod?via={via}", *WINDOW, status=1).stderr
    assert words in message and PASSWORD not in message
    assert report.read_text() == "the last report"
    assert len(site.calls()) <= 15


def test_only_aggregates_come_back(site, export):
    site.write_history(tick(UNTIL - timedelta(minutes=minute)) for minute in range(1, 6001))
    _, figures = export("clickzetta://prod?via=connector", *WINDOW)
    assert figures["shop.dw.ticks", "dml_job_cnt"] == 1440
    assert sum(call["rows"] for call in site.calls()) < 200
    for call in site.calls():
        assert call["sql"].lower().startswith(("with", "select"))
        assert "job_id" not in call["columns"]
        assert "job_text" not in call["columns"] or call["rows"] <= 1


def test_cz_cli_is_the_default_source_and_the_last_hour_the_default_end(site, run):
    now = datetime.now(UTC).replace(tzinfo=None)
    site.write_history(tick(now - timedelta(hours=hours)) for hours in (2, 23, 26))
    summary = run("build").stderr
    assert "one workspace" in summary and "Jobs    2 " in summary
    assert "ticks" in (site.folder / "table_lineage.html").read_text("utf-8")
    assert "--profile" not in site.calls()[0]["argv"]


def test_instance_scope_sees_other_workspaces(site, export):
    site.write_history(
        [
            tick(UNTIL - timedelta(hours=1)),
            tick(UNTIL - timedelta(hours=1), workspace_name="finance", output_objects="finance.dw.books"),
        ]
    )
    assert len(export("clickzetta://prod?via=connector", *WINDOW)[0]) == 1
    assert len(export("clickzetta://prod?via=connector&scope=instance", *WINDOW)[0]) == 2


@pytest.mark.parametrize(("hours_ago", "days"), [([48, 3], 2), ([3, 2], 1), ([200, 3, 2], 4)])
def test_short_history_shortens_the_window_but_a_quiet_spell_does_not(site, export, hours_ago, days):
    site.write_history(tick(UNTIL - timedelta(hours=hours)) for hours in hours_ago)
    _, figures = export("clickzetta://prod?via=connector", *WINDOW)
    assert figures["shop.dw.ticks", "dml_cru"] == 2 / days


def test_empty_window_says_what_the_history_covers(site, run):
    site.write_history([tick("2026-01-05 20:00:00"), tick("2026-01-20 20:00:00")])
    summary = run("build", "clickzetta://prod", *WINDOW).stderr
    page = (site.folder / "table_lineage.html").read_text("utf-8")
    for text in (summary, page):
        assert "2026-01-05" in text and "2026-01-20" in text


@pytest.mark.parametrize(("form", "days"), [("csv", "4"), ("json", "4"), ("csv", "30")])
def test_queries_run_by_hand_build_the_same_graph(site, export, run, form, days):
    window = ("--days", days, "--until", "2026-03-09")
    for name in ("table_relation", "table_cost"):
        (site.folder / "query.sql").write_text(run("query", name, *window).stdout, "utf-8")
        # No hint for UTC: a person may well forget it.
        saved = site.cz_cli("sql", "-f", "query.sql", "--no-limit", "--format", form)
        assert saved.returncode == 0, saved.stdout
        (site.folder / f"{name}.{form}").write_text(saved.stdout, "utf-8")
    by_hand = export(f"table_relation.{form}", f"table_cost.{form}")
    edges, figures = export("job_history.csv", *window)
    # Saved totals have no runs in them, so every status is unknown.
    figures = {key: "" if key[1] == "status" else value for key, value in figures.items()}
    # Cumulative figures add up values that were saved with six decimals.
    assert_same(by_hand, (edges, figures), tolerance=1e-4)
