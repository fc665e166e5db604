"""A published site's index: its two languages, and the links between it and the reports."""

import re
import shutil
from string import Formatter

import pytest
from playwright.sync_api import expect

from lineage_report import load
from lineage_report.publish.index_text import CHINESE, ENGLISH
from lineage_report.publish.runs import read_record
from lineage_report.publish.settings import Settings
from lineage_report.publish.site import Site
from lineage_report.resources import TEMPLATES

JOB = "每晚 run"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Two runs. The second adds a table and an edge, and has a table whose job failed."""
    folder = tmp_path_factory.mktemp("published")
    jobs = "input_objects,output_objects,cru,status,start_time\ns.a,s.b,1200,SUCCEED,2026-03-04 12:00:00\n"
    for more in ("", "s.b,s.c,600,FAILED,2026-03-04 13:00:00\n"):
        (folder / "jobs.csv").write_text(jobs + more)
        Site(Settings(to=str(folder / "site"), name=JOB)).publish(load(folder / "jobs.csv", days=1))
    return folder / "site"


@pytest.fixture
def visit(browser):
    contexts, errors = [], []

    def open_(path, locale="en-US"):
        contexts.append(browser.new_context(locale=locale))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        return page

    yield open_
    for context in contexts:
        context.close()
    assert errors == []


def newest(site):
    return max((site / JOB).glob("2*.html"))


def test_no_key_or_placeholder_is_missing(site):
    def placeholders(catalog):
        return {
            key: {part[1] for part in Formatter().parse(text)} - {None, "s"} for key, text in catalog.items()
        }

    assert placeholders(CHINESE) == placeholders(ENGLISH)
    template = (TEMPLATES / "index.html.j2").read_text(encoding="utf-8")
    used = re.findall(r'(?:text\(|attribute\("[\w-]+", )"(\w+)"', template)
    run = read_record(newest(site).read_bytes())
    assert used and {*used, *run.changes, *run.health} <= ENGLISH.keys()


def test_the_browser_chooses_the_language_and_the_switch_changes_it(visit, site):
    page = visit(site / "index.html", "zh-CN")
    expect(page).to_have_title("血缘报告")
    expect(page.locator("tbody tr").first).to_contain_text(
        re.compile(r"截至 2026年3月\d日.*\+1 张表", re.DOTALL)
    )
    page.get_by_role("button", name="English").click()
    expect(page).to_have_title("Lineage reports")
    expect(page.locator("tbody tr").last).to_contain_text(re.compile(r"Mar 2026.*1,200\.00 CRU", re.DOTALL))


def test_the_index_and_the_latest_run_link_to_each_other(visit, site):
    page = visit(site / "index.html")
    page.get_by_role("link", name="Open latest").click()
    expect(page).to_have_url(re.compile(re.escape(newest(site).name)))
    page.get_by_role("link", name="All runs").click()
    expect(page).to_have_title("Lineage reports")


@pytest.mark.parametrize(
    ("chip", "shown"), [("+1 edge", "Edges"), ("+1 table", "Tables"), ("1 failing", "Health")]
)
def test_a_chip_opens_its_view(visit, site, chip, shown):
    page = visit(site / "index.html")
    page.get_by_role("link", name=chip).click()
    expect(page.locator("[aria-current], [aria-selected=true]").filter(has_text=shown)).to_be_visible()


def test_a_report_off_the_site_has_no_link_to_an_index(open_report, site, shop, tmp_path):
    for path in (shop, shutil.copyfile(newest(site), tmp_path / "saved.html")):
        expect(open_report(path).page.get_by_role("link", name="All runs")).to_have_count(0)
