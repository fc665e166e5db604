"""Ranking, typos and input methods."""

import random

import pytest
from playwright.sync_api import expect

from lineage_report import load

COSTS = {
    "db.orders.lines": 90,
    "db.core.reorders": 80,
    "db.core.bad_orders": 70,
    "db.core.orders_daily": 60,
    "db.cheap.orders": 1,
    "db.core.orders": 2,
    "db.core.customer_value": 3,
    "db.core.sales_2024": 3,
    "数仓.明细.订单明细表": 4,
}


@pytest.fixture(scope="module")
def names(build_page):
    return build_page([("", name, cost) for name, cost in COSTS.items()])


def listed(report):
    return report.page.locator(".results:popover-open .row-name").evaluate_all("(r) => r.map((e) => e.title)")


def found(report, query):
    report.search.fill(query)
    return listed(report)


def test_better_places_rank_first_and_cost_breaks_ties(open_report, names):
    report = open_report(names)
    assert found(report, "Orders") == list(COSTS)[5::-1]
    assert report.page.locator(".results mark").all_text_contents() == ["orders"] * 6
    expect(report.page.get_by_role("search")).to_contain_text("6 matches")
    assert found(report, "daily core") == ["db.core.orders_daily"]


def test_near_misses_are_found_and_called_so(open_report, names):
    report = open_report(names)
    full_width = "".join(chr(ord(letter) + 0xFEE0) for letter in "value")
    for query in ("custoemr", "cstomer_valeu", "customervalue", "customer-value", full_width):
        assert found(report, query) == ["db.core.customer_value"], query
    expect(report.page.get_by_role("search")).to_contain_text("1 close match")
    assert found(report, "订单名细") == ["数仓.明细.订单明细表"]
    assert found(report, "sales_2025") == []


def test_any_one_typo_is_forgiven(open_report, names):
    report, chance, word = open_report(names), random.Random(3), "customer"
    for _ in range(20):
        at = chance.randrange(len(word) - 1)
        first, second = word[at : at + 2]
        typo = chance.choice([second + first, second, "z" + second, first + "z" + second])
        assert found(report, word[:at] + typo + word[at + 2 :]) == ["db.core.customer_value"]


def test_an_input_method_keeps_its_keys_and_the_list(open_report, names):
    report = open_report(names)
    report.search.click()
    session = report.page.context.new_cdp_session(report.page)
    session.send("Input.imeSetComposition", {"text": "dingdan", "selectionStart": 7, "selectionEnd": 7})
    report.search.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    assert (report.state("table"), len(listed(report))) == (None, len(COSTS))
    session.send("Input.insertText", {"text": "订单"})
    assert listed(report) == ["数仓.明细.订单明细表"]
    report.page.keyboard.press("Enter")
    assert report.state("table") == "数仓.明细.订单明细表"


def test_a_table_is_found_by_its_dbt_model(open_report, tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "dbt_project.yml").write_text("name: shop")
    (tmp_path / "models/stg_orders.sql").write_text("{{ config(alias='purchases') }} select 1 as id")
    (tmp_path / "models/stg_users.sql").write_text("{{ config(alias='stg_users_all') }} select 1 as id")
    load(tmp_path).write_html(tmp_path / "page.html")
    report = open_report(tmp_path / "page.html")
    report.search.fill("stg_")
    # Files are listed only once the typing pauses.
    expect(report.page.get_by_role("search").get_by_role("status").last).to_have_text("4 matches")
    assert listed(report) == [
        "shop.stg_users_all",
        "stg_orders",
        "models/stg_orders.sql",
        "models/stg_users.sql",
    ]
    report.page.locator(".results:popover-open .row-name").nth(1).click()
    expect(report.page.get_by_role("heading", name="purchases")).to_be_visible()
