"""Filtering, colouring and grouping by owner."""

import pytest
from playwright.sync_api import expect

from lineage_report import load


@pytest.fixture(scope="module")
def owned(tmp_path_factory):
    lineage = load(sample=True)
    return lineage, lineage.write_html(tmp_path_factory.mktemp("owners") / "report.html")


def test_the_cost_view_lists_the_tables_with_no_owner(open_report, owned):
    lineage, path = owned
    count = len(lineage.costs(unowned=True))
    page = open_report(path, "#view=cost&group=owner").page
    expect(page.locator(".treemap")).to_contain_text("finance")
    page.get_by_role("button", name=f"{count} with no owner").click()
    expect(page.locator(".listing")).to_contain_text(f"{count} of {lineage.table_count}")
    assert "owner=" in page.url


def test_the_overview_and_the_map_follow_the_url(open_report, owned):
    page = open_report(owned[1], "#view=schemas&group=owner").page
    expect(page.locator(".overview-members")).to_contain_text("logistics")
    report = open_report(
        owned[1], "#view=map&group=owner&colour=owner&owner=finance&table=retail.core.ledger"
    )
    expect(report.panel.locator(".panel-owner")).to_contain_text("finance")
    expect(report.page.locator(".counts")).to_contain_text("5 of")
    expect(report.page.locator(".legend")).to_contain_text("No owner")
