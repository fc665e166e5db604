"""Finding procedures, files and descriptions, and reading descriptions and long names."""

import pytest
from playwright.sync_api import expect

from tests.viewer.sql_pages import sql_page

LONG = "int_customer_orders_joined_to_payments_and_refunds_pivoted_by_payment_method_and_region_daily"
FILES = {
    "tables.sql": f"""
CREATE TABLE raw.orders (id INT, price INT);
CREATE TABLE raw.refunds (id INT);
CREATE TABLE core.{LONG} AS SELECT id FROM raw.orders;
COMMENT ON COLUMN raw.orders.price IS '含税的订单金额';
COMMENT ON TABLE raw.orders IS '**Every** order_line_id, before refunds. <img src=x onerror=alert(1)>

- `web`: see [the guide](https://example.com/guide)
- [run](javascript:alert(1)) ![chart](https://example.com/c.png) [us](mailto:data@example.com)';
""",
    "nightly.sql": """
CREATE PROCEDURE etl.load_refunds(t text) LANGUAGE plpgsql AS $$ BEGIN
  INSERT INTO core.sales (id) SELECT id FROM raw.orders;
  EXECUTE t;
END $$;
""",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return sql_page(tmp_path_factory.mktemp("texts"), FILES)


def test_names_rank_above_procedures_and_descriptions(open_report, shop):
    report = open_report(shop)
    report.search.fill("refunds")
    rows = report.page.locator(".results:popover-open .virtual-row")
    expect(rows).to_contain_text(["refunds raw", LONG, "load_refunds etl", "before refunds"])
    report.search.fill("订单")
    expect(rows).to_contain_text(["含税的订单金额"])
    report.search.press("Enter")
    assert (report.state("table"), report.state("column")) == ("raw.orders", "price")


def test_a_procedure_lists_its_tables_and_gaps_and_has_a_url(open_report, shop):
    report = open_report(shop)
    report.search.fill("load_ref")
    report.page.get_by_role("option", name="procedure").click()
    assert report.state("routine") == "etl.load_refunds"
    page = open_report(shop, "#routine=etl.load_refunds").page
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_label("Reads").get_by_role("link")).to_have_text(["raw.orders"])
    expect(dialog.get_by_label("Gaps")).to_contain_text("line 4")
    dialog.get_by_role("link", name="nightly.sql").click()
    expect(dialog.get_by_label("Procedures")).to_contain_text("etl.load_refunds")
    dialog.get_by_label("Writes").get_by_role("link", name="core.sales").click()
    expect(dialog).to_have_count(0)
    expect(page.get_by_role("complementary").get_by_role("heading", name="sales")).to_be_visible()
    page.go_back()
    expect(dialog).to_contain_text("nightly.sql")
    page.keyboard.press("Escape")
    page.wait_for_url(lambda url: "file=" not in url)


def test_a_table_that_is_left_out_is_in_no_entry(tmp_path):
    assert "raw.orders" not in sql_page(tmp_path, FILES, exclude=["raw.orders"]).read_text(encoding="utf-8")


def test_a_description_is_markdown_that_loads_nothing(open_report, shop):
    text = open_report(shop, "#table=raw.orders").panel.locator(".markdown")
    expect(text.locator("strong")).to_have_text("Every")
    expect(text.locator("li code")).to_have_text("web")
    expect(text).to_contain_text("order_line_id, before refunds. <img src=x")
    expect(text.locator("img")).to_have_count(0)
    assert text.locator("a").evaluate_all("(all) => all.map((a) => a.href)") == [
        "https://example.com/guide",
        "https://example.com/c.png",
        "mailto:data@example.com",
    ]


def test_a_long_name_can_be_read_whole(open_report, shop):
    report = open_report(shop, "#table=raw.orders")
    name = report.panel.get_by_title(f"core.{LONG}")
    assert name.evaluate("(e) => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight + 1")
    report.search.fill("pivoted")
    whole = report.page.locator(".results:popover-open .results-name")
    expect(whole).to_have_text(f"core.{LONG}")
    assert whole.evaluate("(e) => e.scrollWidth <= e.clientWidth")
