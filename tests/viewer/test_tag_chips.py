"""Tags in the details panel."""

from playwright.sync_api import expect

from tests.tagged import load_tagged

TAGS = [
    ("raw.people", None, "area", "<b>sales</b>"),
    ("raw.people", None, "gold", None),
    *(("raw.people", "email", name, None) for name in ("contact", "masked", "pii")),
]


def test_a_table_and_its_columns_show_their_own_tags_as_text(open_report, tmp_path):
    page = load_tagged(TAGS).write_html(tmp_path / "report.html")
    panel = open_report(page, "#view=map&table=raw.people").panel
    expect(panel.locator(".panel-tags .tag")).to_have_text(
        ["area=<b>sales</b>", "gold", "holds contact", "holds masked", "holds pii"]
    )
    panel.get_by_role("button", name="Columns").first.click()
    expect(panel.locator(".column-tags .tag")).to_have_text(["contact", "masked", "+1"])
    chips = open_report(page, "#view=map&table=core.people").panel.locator(".panel-tags .tag")
    expect(chips).to_have_text(["inherits contact", "inherits masked", "inherits pii"])
