"""Where does this column come from, and what does it feed?"""

import csv
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.viewer.driver import wait_until
from tests.viewer.sql_pages import SHOP, sql_page

AMOUNT = "#view=columns&table=core.sales&column=amount"
# Notes which of the parts that can be heavy are read.
WATCH_PARTS = """
window.opened = new Set();
Object.defineProperty(window, "LINEAGE_DATA", { configurable: true, set(data) {
  for (const name of ["columns", "sql", "gaps"]) data.parts[name] = new Proxy(data.parts[name], {
    get(part, key) { opened.add(name); return part[key]; },
  });
  Object.defineProperty(window, "LINEAGE_DATA", { value: data });
} });
"""


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    return sql_page(tmp_path_factory.mktemp("sales"), SHOP)


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """A table of 500 columns, which 60 tables copy where its first column says so."""
    columns = ", ".join(f"c{n} INT" for n in range(500))
    copies = "".join(f"CREATE TABLE w.copy{n} AS SELECT * FROM w.hub WHERE c0 > 0;" for n in range(60))
    return sql_page(tmp_path_factory.mktemp("wide"), {"all.sql": f"CREATE TABLE w.hub ({columns}); {copies}"})


def drawn(report):
    return {label["text"] for label in report.labels()}


def button(report, name):
    return report.page.get_by_role("button", name=name)


def saved(report, name):
    with report.page.expect_download() as download:
        button(report, name).click()
    return download.value.path().read_text("utf-8")


def hops(report):
    rows = csv.DictReader(saved(report, "Download CSV").splitlines())
    return {
        (f"{r['upstream']}.{r['upstream_column']}", f"{r['table_name']}.{r['column_name']}", r["kind"])
        for r in rows
    }


def test_the_panel_opens_into_columns_and_enter_traces_one(open_report, sales):
    report = open_report(sales, "#table=core.sales")
    report.panel.get_by_role("button", name="Columns").click()
    columns = report.panel.get_by_role("listbox", name="Columns")
    expect(columns.locator("b")).to_have_text(["id", "amount"])
    columns.press("ArrowDown")
    columns.press("Enter")
    expect(report.page.get_by_role("grid")).to_contain_text("o.price * o.quantity")
    assert [report.state(key) for key in ("view", "table", "column")] == ["columns", "core.sales", "amount"]
    expect(columns).to_be_focused()


def test_a_trace_holds_just_its_columns_coloured_by_side(open_report, sales):
    report = open_report(sales, AMOUNT)
    assert drawn(report) >= {"price", "quantity", "o.price * o.quantity", "total", "headline", "inferred"}
    assert not drawn(report) & {"id", "status", "rates"}
    assert report.fill_of("price") == report.token("upstream-fill")
    assert report.fill_of("total") == report.token("downstream-fill")
    assert hops(report) == {
        ("raw.orders.price", "core.sales.amount", "direct"),
        ("raw.orders.quantity", "core.sales.amount", "direct"),
        ("core.sales.amount", "mart.revenue.total", "direct"),
        ("mart.revenue.total", "mart.board.headline", "direct"),
    }


def test_a_heading_opens_its_table_and_a_row_traces_its_column(open_report, sales):
    report = open_report(sales, AMOUNT)
    report.click("orders")
    assert (report.state("table"), report.state("column")) == ("raw.orders", None)
    assert drawn(report) >= {"id", "status", "amount"} and "total" not in drawn(report)
    report.click("price")
    assert report.state("column") == "price"
    assert "headline" in drawn(report) and "quantity" not in drawn(report)
    report.page.go_back()
    assert "status" in drawn(report)


def test_what_chooses_a_tables_rows_bears_on_all_its_columns(open_report, sales):
    report = open_report(sales, "#view=columns&table=raw.orders&column=STATUS")
    expect(report.page.get_by_text("No direct lineage")).to_be_visible()
    report.page.get_by_role("switch", name="Indirect uses").click()
    assert drawn(report) >= {"(rows)", "id", "amount", "total", "headline"}
    assert {hop[:2] for hop in hops(report) if hop[2] == "indirect"} == {
        ("raw.orders.status", "core.sales."),
        ("core.sales.", "core.sales.id"),
        ("core.sales.", "core.sales.amount"),
    }
    assert "status" in drawn(open_report(sales, "#view=columns&table=mart.board&column=headline&indirect=1"))


def test_a_hop_opens_by_keyboard_on_its_sql_and_leads_on(open_report, sales):
    report = open_report(sales, AMOUNT)
    report.page.get_by_role("grid").press("Enter")
    expect(report.page.get_by_role("dialog").locator("pre")).to_contain_text("CREATE TABLE core.sales")
    button(report, "Trace orders.price").click()
    assert (report.state("table"), report.state("column")) == ("raw.orders", "price")


def test_exports_hold_the_rows_and_dash_indirect_uses(open_report, sales):
    no_clipboard = "navigator.clipboard.writeText = () => Promise.reject();"
    report = open_report(sales, AMOUNT + "&indirect=1", before=no_clipboard)
    report.page.keyboard.press("e")
    picture = ElementTree.fromstring(saved(report, "Save as SVG"))
    assert {"price", "status", "o.price * o.quantity"} <= set(picture.itertext())
    assert picture[0].text.startswith("Column lineage of core.sales.amount")
    assert len(picture.findall(".//*[@stroke-dasharray]")) == 1
    report.page.keyboard.press("e")
    button(report, "Copy as Mermaid").click()
    text = report.page.get_by_role("dialog").get_by_role("textbox").input_value()
    assert (text.count(" --> "), text.count(" -.-> ")) == (4, 1)
    assert "price · INT<br>raw.orders" in text


def test_search_finds_columns_by_their_own_name_and_their_tables(open_report, sales):
    report = open_report(sales)
    options = report.page.get_by_role("listbox", name="Matches").get_by_role("option")
    report.search.fill("quant")
    expect(options).to_have_text(["quantity raw.orderscolumn"])
    report.search.fill("rates.id")
    expect(options).to_have_text(["id raw.ratescolumn"])
    report.search.press("Enter")
    assert [report.state(key) for key in ("view", "table", "column")] == ["columns", "raw.rates", "id"]


def test_heavy_parts_wait_until_they_are_needed(open_report, sales):
    report = open_report(sales, before=WATCH_PARTS)
    report.search.focus()
    report.page.wait_for_timeout(600)
    assert report.page.evaluate("[...opened]") == []
    report.search.press("Escape")
    report.click("sales")
    wait_until(report.page, "opened.size")
    assert report.page.evaluate("[...opened]") == ["gaps"]


def test_a_trace_of_thousands_stays_readable_and_the_list_is_whole(open_report, wide):
    report = open_report(wide, "#view=columns&table=w.hub&column=c0&indirect=1")
    expect(report.page.get_by_text("The nearest 25 of 61 tables")).to_be_visible()
    assert report.in_view("c0") and report.in_view("+493 more columns")
    assert min(label["size"] for label in report.labels()) >= 9
    assert len(hops(report)) == 60 * 502
    button(report, "Draw more tables").click()
    expect(report.page.get_by_text("The nearest 49 of 61 tables")).to_be_visible()


def test_a_wide_table_folds_its_rows_and_the_panel_filters_them(open_report, wide):
    report = open_report(wide, "#view=columns&table=w.copy0")
    assert report.in_view("c0")
    report.click("+492 more columns")
    assert "+492 more columns" not in drawn(report) and report.state("open") == "w.hub"
    report.panel.get_by_label("Filter the columns").fill("C499")
    report.panel.get_by_role("listbox", name="Columns").get_by_role("option").click()
    assert report.in_view("c499")


def test_it_says_why_there_is_nothing_to_trace(open_report, sales, shop):
    for page, link, reason in [
        (shop, "", "its sources hold none"),
        (sales, "&table=core.sales&column=nope", "knows no column nope"),
        (sales, "&table=outside.unknown", "Its columns are unknown"),
    ]:
        expect(open_report(page, f"#view=columns{link}").page.locator(".notice")).to_contain_text(reason)
