"""The page shows inherited tags apart from own ones, with their paths, and lists where a tag has reached."""

from pathlib import Path

from playwright.sync_api import expect

from lineage_report import load
from tests.test_inherited_tags import CONFIG, SHOP, write


def test_a_column_shows_its_path_and_a_tag_everywhere_that_it_has_reached(open_report):
    Path("edges.csv").write_text("table_name,upstream\nbi.copy,s3://out/crm\n")
    path = load(write(), "edges.csv", exclude="core.*").write_html("report.html").absolute()
    report = open_report(path, "#view=columns&table=s3://out/crm&column=email")
    expect(report.panel.locator(".traced-tags .tag-path")).to_have_text(
        "raw.people.email → tables that are left out → s3://out/crm.email"
    )
    report.panel.locator(".panel-tags").get_by_role("button", name="inherits pii").click()
    dialog = report.page.get_by_role("dialog")
    for title, name in (
        ("Tagged", "raw.people.email"),
        ("Reached in paths", "s3://out/crm.email"),
        ("May have reached", "bi.copy"),
        ("Masked", "mart.safe.hashed"),
    ):
        expect(dialog.get_by_role("region", name=title)).to_contain_text(name)
    dialog.get_by_role("button", name="mart.safe.hashed").click()
    expect(report.panel.locator(".traced-tags")).to_contain_text("The tag stops at this column")


def test_the_changes_list_a_tag_that_reaches_a_new_table_as_text(open_report):
    config = CONFIG.replace("pii", '"<img src=x>"')
    old = load(write(config=config))
    new = load(write(SHOP.replace("SELECT id FROM", "SELECT id, email FROM"), config))
    new.compare(old)
    page = open_report(new.write_html("report.html").absolute(), "#view=changes").page
    expect(page.get_by_role("region", name="Tags that reach a new table").locator(".tag-row")).to_have_text(
        "<img src=x>core.filteredIn email, from raw.people"
    )
