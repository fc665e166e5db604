"""A link to a table that the report does not have."""

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize(
    ("view", "key", "name"),
    [
        ("map", "table", "shop.core.odrers"),
        ("focus", "focus", "shop.staging.orders"),
        ("impact", "of", "shop.core.orders_v2"),
        ("paths", "from", "old.orders_backup"),
    ],
)
def test_the_page_says_so_and_offers_near_names(open_report, shop, view, key, name):
    report = open_report(shop, f"#view={view}&{key}={name}")
    bar = report.page.locator(".missing-table")
    expect(bar).to_contain_text(f"This report has no table named {name}.")
    bar.get_by_role("link", name="shop.core.orders").click()
    expect(bar).to_be_hidden()
    assert (report.state("view"), report.state(key)) == (view, "shop.core.orders")


def test_a_name_like_no_other_gets_no_offer_and_can_be_dismissed(open_report, shop):
    report = open_report(shop, "#view=focus&focus=<b>zzzzqq")
    bar = report.page.locator(".missing-table")
    expect(bar).to_contain_text("<b>zzzzqq")
    expect(bar.get_by_role("link")).to_have_count(0)
    bar.get_by_role("button", name="Close").click()
    expect(bar).to_be_hidden()
