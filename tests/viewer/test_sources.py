"""Can I trust this page?"""

from playwright.sync_api import expect

from lineage_report import __version__, load
from tests.viewer.cost_pages import page_of, region, tab, viewer_page


def ledger(report, name):
    lines = region(report, name).get_by_role("row")
    return dict(lines.evaluate_all("(all) => all.map(({cells}) => [cells[0].innerText, cells[1].innerText])"))


def test_sources_window_and_all_that_was_left_out(open_report, tmp_path):
    report = open_report(page_of(tmp_path, exclude="shop.ml.*"))
    tab(report, "Sources")
    for fact in (
        "history.csv (job history)",
        "4 days: 1 Mar 2026, 00:00 UTC to 5 Mar 2026, 00:00 UTC",
        f"by lineage-report {__version__}",
        "--select or --exclude left tables out",
    ):
        expect(region(report, "What this report covers")).to_contain_text(fact)
    assert ledger(report, "Jobs") == {
        "In the window": "68",
        "Failed or cancelled": "4",
        "Compactions": "0",
        "With no table": "4",
        "With no cost": "0",
        "With no start time": "0",
    }
    assert ledger(report, "Cost accounted for") == {
        "The whole history": "43 CRU/day",
        "On these tables": "30 CRU/day",
        "Unattributed": "1 CRU/day",
        "Not selected": "12 CRU/day",
    }


def test_notes_and_cycles_that_lead_to_their_tables(open_report, tmp_path):
    report = open_report(page_of(tmp_path, days=30), "#view=sources")
    expect(region(report, "Notes")).to_contain_text("the window is shorter than asked for")
    region(report, "Cycles").get_by_role("row", name="revenue").click()
    region(report, "Cycles").get_by_role("row", name="targets").click()
    assert report.state("table") == "shop.mart.targets"


def test_plain_files_say_what_they_cannot_tell(open_report, tmp_path):
    report = open_report(viewer_page(tmp_path), "#view=sources")
    expect(region(report, "Jobs")).to_contain_text("do not list single jobs")
    expect(region(report, "Cost accounted for")).to_contain_text("is unknown")
    expect(region(report, "Cycles")).to_contain_text("Cycles need a build")


def test_the_first_screen_says_when_most_sql_was_not_read(open_report, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/job.rb").touch()
    (tmp_path / "in/bad.sql").write_text("select a from s {{ filter }} where;\n" * 3)
    load(tmp_path / "in").write_html(tmp_path / "empty.html")
    expect(open_report(tmp_path / "empty.html").page.locator(".notice")).to_contain_text("template tag")

    (tmp_path / "in/good.sql").write_text("insert into t (a) select a from s")
    load(tmp_path / "in").write_html(tmp_path / "some.html")
    report = open_report(tmp_path / "some.html")
    expect(report.page.get_by_role("note")).to_contain_text("3 of 4 SQL statements could not be read")
    report.page.get_by_role("button", name="See the gaps").click()
    expect(region(report, "Notes")).to_contain_text("1 .rb")
