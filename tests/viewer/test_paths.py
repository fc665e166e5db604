"""How does A reach B?"""

from playwright.sync_api import expect


def test_two_picks_show_only_the_tables_between(open_report, shop):
    report = open_report(shop, "#table=shop.raw.prices")
    report.panel.get_by_role("button", name="Path to").click()
    expect(report.page.get_by_role("combobox", name="To table")).to_be_focused()
    report.page.keyboard.type("revenue\n")
    expect(report.page.get_by_role("main")).to_contain_text("1 path through 3 tables")
    shown = {label["text"] for label in report.labels()}
    assert shown >= {"prices", "orders", "revenue"}
    assert not shown & {"catalog", "clicks", "targets"}
    report.page.go_back()
    expect(report.page.get_by_role("combobox", name="To table")).to_have_value("")


def test_it_says_when_data_flows_the_other_way_or_not_at_all(open_report, shop):
    report = open_report(shop, "#view=paths&from=shop.mart.revenue&to=shop.raw.prices")
    report.page.get_by_role("button", name="Show those paths").click()
    assert report.state("from") == "shop.raw.prices"
    assert report.in_view("orders")
    report = open_report(shop, "#view=paths&from=shop.mart.revenue&to=shop.misc.island")
    expect(report.page.get_by_role("main")).to_contain_text("Neither table reaches the other")


def test_thousands_of_paths_are_counted_and_a_readable_few_drawn(open_report, build_page):
    layers = [["w.s.start"], *([f"w.s.t{step}_{n}" for n in range(20)] for step in range(3)), ["w.s.end"]]
    jobs = [(",".join(layers[step]), name, 1) for step in range(4) for name in layers[step + 1]]
    report = open_report(build_page(jobs), "#view=paths&from=w.s.start&to=w.s.end")
    expect(report.page.get_by_role("main")).to_contain_text("8,000 paths through 62 tables. Showing 24")
    expect(report.page.get_by_role("main")).to_contain_text("24 of 62 tables and 20 of the paths")
    assert report.in_view("start") and report.in_view("end")
    assert min(label["size"] for label in report.labels()) >= 10
    for _ in range(2):
        report.page.get_by_role("button", name="Show more").click()
    expect(report.page.locator(".counts")).to_have_text("62 tables840 edges")


def test_paths_through_a_cycle_are_not_counted(open_report, build_page):
    jobs = [(f"w.s.{a}", f"w.s.{b}", 1) for a, b in ("ab", "bc", "cb", "cd", "da")]
    report = open_report(build_page(jobs), "#view=paths&from=w.s.a&to=w.s.d")
    expect(report.page.get_by_role("main")).to_contain_text("Paths with a cycle, through 4 tables")
    expect(report.page.get_by_role("main")).to_contain_text("Shortest, 3 steps")
