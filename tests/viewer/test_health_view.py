"""The Health view, the panel's section and the marks on cards."""

import pytest
from playwright.sync_api import expect

from lineage_report import load


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return load(sample=True, days=7).write_html(tmp_path_factory.mktemp("health") / "page.html")


def test_the_view_leads_with_root_causes_and_opens_the_panel(open_report, sample):
    report = open_report(sample, "#view=health")
    rows = report.page.get_by_role("region", name="Root causes").locator("tbody tr")
    expect(rows).to_have_count(2)
    expect(rows.first).to_contain_text("last write 10 hours ago; usually every 6 hours")
    report.page.get_by_role("region", name="Held up").get_by_role("button", name="report.delivery").click()
    expect(report.panel).to_contain_text("Held up by retail.mart.carriers")


def test_cards_are_marked(open_report, sample):
    report = open_report(sample, "#view=focus&table=retail.mart.carriers")
    assert {"Failing", "Stale"} <= {label["text"] for label in report.labels()}
