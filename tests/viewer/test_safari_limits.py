"""Limits that only Safari has, imitated or measured in Chromium, since Safari cannot run on Linux."""

from tests.viewer.driver import wait_until

# What Safari does after 100 changes to the URL in a short time.
LIMIT_HISTORY = """
for (const name of ["pushState", "replaceState"]) {
  const original = history[name].bind(history);
  history[name] = (...given) => {
    if (window.limited) throw new DOMException("Attempt to use history too often", "SecurityError");
    original(...given);
  };
}
"""


def test_the_page_works_while_changes_to_the_url_are_refused(open_report, shop):
    report = open_report(shop, "#view=map", before=LIMIT_HISTORY)
    report.page.evaluate("window.limited = true")
    report.search.fill("catalog")
    report.search.press("Enter")
    report.panel.get_by_role("listbox", name="Upstream").wait_for()
    assert report.listed("Upstream")[0] == "shop.raw.prices"
    assert report.state("table") is None
    report.page.evaluate("window.limited = false")
    wait_until(report.page, "location.hash.includes('table=shop.core.catalog')")


def test_fields_on_a_phone_are_large_enough_not_to_zoom_the_page(open_report, shop):
    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
    fields = open_report(shop, "#view=cost", **phone).page.locator("input, select")
    assert set(fields.evaluate_all("(all) => all.map((e) => getComputedStyle(e).fontSize)")) == {"16px"}
