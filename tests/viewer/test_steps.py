"""How is this column computed?"""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from lineage_report import load
from tests.viewer.sql_pages import click_edge, sql_page

PADDING = "".join(f"    id + id AS pad{n},\n" for n in range(80))
DOUBLING = ",\n".join(
    f"c{n} AS (SELECT a.v + b.v AS v FROM c{n - 1} a JOIN c{n - 1} b ON a.v = b.v)" for n in range(1, 50)
)
LONG_NAME = "_".join(["a_very_long_column_name"] * 8)
FILES = {
    "0_tables.sql": """CREATE TABLE raw.orders (id INT, cents INT, quantity INT);
CREATE TABLE raw.refunds (id INT, cents INT);
CREATE TABLE mart.money (amount INT);""",
    "revenue.sql": """CREATE TABLE mart.revenue AS
WITH priced AS (
  SELECT id, cents * quantity AS gross FROM raw.orders
), copied AS (SELECT * FROM priced)
SELECT id AS order_id,
  SUM(gross) AS total
FROM copied GROUP BY id;""",
    "money.sql": """INSERT INTO mart.money
SELECT cents + id FROM raw.orders
UNION ALL
SELECT -cents FROM raw.refunds;
INSERT INTO mart.money SELECT ABS(cents) FROM raw.orders;""",
    "staged.sql": """CREATE TEMP TABLE staged AS
SELECT cents * quantity AS gross FROM raw.orders;
CREATE TABLE mart.staged_total AS
SELECT MAX(gross) AS largest FROM staged;""",
    "wide.sql": f"CREATE TABLE mart.wide AS SELECT\n{PADDING}    ABS(cents) AS {LONG_NAME}\nFROM raw.orders;",
    "deep.sql": f"CREATE TABLE mart.deep AS WITH c0 AS (SELECT ABS(id) AS v FROM raw.refunds),\n{DOUBLING}\n"
    "SELECT v + v AS v FROM c49;",
    "monthly.sql": "\nSELECT total FROM mart.revenue;",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return sql_page(tmp_path_factory.mktemp("steps"), FILES)


def trace(table, column):
    return f"#view=columns&table={table}&column={column}"


def open_hop(report, upstream):
    report.panel.get_by_role("button", name=upstream, exact=True).press("Enter")
    return report.page.get_by_role("dialog")


def test_the_panel_lists_the_steps_in_order_without_plain_copies(open_report, shop):
    steps = open_report(shop, trace("mart.revenue", "total")).panel.locator(".step")
    expect(steps.locator(".step-code")).to_have_text(["cents * quantity", "SUM(gross)"])
    expect(steps.locator(".transform")).to_have_text(["computed", "aggregated"])
    expect(steps.get_by_role("button")).to_contain_text(["revenue.sql, line 3", "revenue.sql, line 6"])
    expect(steps.first).to_contain_text("gross in CTE priced")
    expect(steps.last).to_contain_text("From step 1")


def test_each_hop_says_its_kind_in_words(open_report, shop):
    report = open_report(shop, "#view=columns&table=mart.revenue")
    expect(report.page.get_by_role("grid").locator(".transform")).to_have_text(
        ["renamed", "aggregated", "aggregated"]
    )
    assert {"renamed", "aggregated"} <= {label["text"].split(" · ")[-1] for label in report.labels()}


def test_every_statement_and_union_branch_shows(open_report, shop):
    panel = open_report(shop, trace("mart.money", "amount")).panel
    expect(panel.locator(".step-code")).to_have_text(["cents + id", "-cents", "ABS(cents)"])
    expect(panel.get_by_role("heading", name="Statement 2 of 2")).to_be_visible()


def test_a_graph_of_steps_takes_one_entry_for_each(open_report, shop):
    panel = open_report(shop, trace("mart.deep", "v")).panel
    expect(panel.locator(".step-code")).to_have_count(8)
    panel.get_by_role("button", name="Show 43 more steps").press("Enter")
    expect(panel.locator(".step-number")).to_have_text([f"Step {n}" for n in range(1, 52)])
    expect(panel.locator(".step").nth(4)).to_be_focused()


def test_a_dialog_has_the_statement_that_fills_a_temporary_table(open_report, shop):
    dialog = open_hop(open_report(shop, trace("mart.staged_total", "largest")), "orders.cents")
    expect(dialog.locator("pre")).to_contain_text(["TEMP TABLE staged", "CREATE TABLE mart.staged_total"])
    expect(dialog.locator(".marked-lines")).to_contain_text(["cents * quantity", "MAX(gross)"])
    dialog.get_by_role("button", name="staged.sql, line 4").press("Enter")
    expect(dialog.locator(".marked-lines").last).to_be_focused()
    dialog = open_report(shop, "#edge=raw.orders%0Amart.staged_total").page.get_by_role("dialog")
    expect(dialog.locator("pre")).to_contain_text(["FROM raw.orders", "FROM staged"])


def test_a_marked_line_is_scrolled_to_and_a_long_name_is_whole(open_report, shop):
    report = open_report(shop, trace("mart.wide", LONG_NAME))
    for name in report.page.locator(".trace-title"), report.panel.locator(".computed-column h3"):
        expect(name).to_contain_text(LONG_NAME)
        assert name.evaluate("(name) => name.scrollWidth <= name.clientWidth")
    marked = open_hop(report, "orders.cents").locator(".marked-lines")
    expect(marked).to_contain_text("ABS(cents)")
    expect(marked).to_be_in_viewport()


def test_an_indirect_use_opens_on_its_sql(open_report, shop):
    report = open_report(shop, "#edge=raw.orders%0Amart.revenue&hop=id%0A%0Aindirect")
    dialog = report.page.get_by_role("dialog")
    expect(dialog.locator(".tag.indirect")).to_be_visible()
    expect(dialog.locator(".marked-lines")).to_contain_text("GROUP BY id")
    dialog.get_by_role("button", name="Trace orders.id").click()
    expect(dialog).to_have_count(0)
    assert [report.state(key) for key in ("view", "table", "column")] == ["columns", "raw.orders", "id"]


def test_back_closes_a_dialog_and_its_link_opens_it(open_report, shop):
    report = open_report(shop, trace("mart.revenue", "total"))
    page, dialog = report.page, open_hop(report, "orders.cents")
    expect(dialog).to_contain_text("priced")
    link = "#" + page.url.partition("#")[2]
    page.go_back()
    expect(dialog).to_have_count(0)
    assert report.state("column") == "total"
    expect(report.panel.get_by_role("button", name="orders.cents", exact=True)).to_be_focused()
    page.go_forward()
    expect(dialog).to_contain_text("priced")
    page.keyboard.press("Escape")
    assert "edge=" not in page.url and report.state("table") == "mart.revenue"
    expect(open_report(shop, link).page.get_by_role("dialog")).to_contain_text("priced")


@pytest.mark.parametrize("link", ["#edge=nope", "#sql=nope", "#edge=raw.orders%0Amart.revenue&hop=a%0Ab"])
def test_a_link_to_a_missing_edge_says_so(open_report, shop, link):
    expect(open_report(shop, link).page.get_by_role("dialog")).to_contain_text("This report has no edge")


def test_withheld_sql_gives_its_reason(open_report, tmp_path):
    files = {"a.sql": "INSERT INTO s.b SELECT a.x FROM s.a JOIN s.secret ON a.x = secret.x"}
    dialog = click_edge(open_report(sql_page(tmp_path, files, exclude=["s.secret"])), "a", "b")
    expect(dialog).to_contain_text("--select or --exclude")
    expect(dialog).not_to_contain_text("secret")


def test_the_trace_goes_on_to_queries_and_dashboards(open_report, shop, tmp_path):
    labels = {label["text"] for label in open_report(shop, trace("raw.orders", "quantity")).labels()}
    assert {"monthly.sql", "Read at line 2"} <= labels
    (tmp_path / "models").mkdir()
    (tmp_path / "dbt_project.yml").write_text("name: shop\n")
    (tmp_path / "models/sales.sql").write_text("select cents from raw.orders")
    (tmp_path / "models/exposures.yml").write_text(
        "exposures:\n- name: weekly\n  type: dashboard\n  depends_on: [\"ref('sales')\"]\n"
    )
    page = load(tmp_path, dialect="postgres").write_html(tmp_path / "report.html")
    labels = {label["text"] for label in open_report(page, trace("raw.orders", "cents")).labels()}
    assert {"weekly", "dbt exposure", "May use it"} <= labels


def test_a_report_without_steps_shows_its_last_expression(open_report, shop):
    without_steps = """Object.defineProperty(window, "LINEAGE_DATA", { configurable: true, set(data) {
      delete data.parts.steps;
      Object.defineProperty(window, "LINEAGE_DATA", { value: data });
    } });"""
    report = open_report(shop, trace("mart.revenue", "total"), before=without_steps)
    expect(report.panel.locator(".step-code")).to_have_text("SUM(gross)")
    expect(report.page.locator(".transform")).to_have_count(0)
    expect(open_hop(report, "orders.cents").locator("pre")).to_contain_text("WITH priced")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_in_the_steps(open_report, shop, scheme):
    report = open_report(shop, trace("mart.deep", "v"), color_scheme=scheme)
    expect(report.panel.locator(".step").first).to_be_visible()
    assert Axe().run(report.page).response["violations"] == []
    expect(open_hop(report, "refunds.id").locator(".marked-lines").first).to_be_visible()
    assert Axe().run(report.page).response["violations"] == []
