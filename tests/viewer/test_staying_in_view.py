"""The graph and the selection stay in sight: under controls, after a search, and on small screens."""

import pytest
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
TABLET = {"viewport": {"width": 1180, "height": 820}, "has_touch": True}


@pytest.fixture(scope="module")
def chain(build_page):
    return build_page([(f"w.s.step_{n:03}", f"w.s.step_{n + 1:03}", 1) for n in range(400)])


def drag(report, start, end):
    report.page.mouse.move(*start)
    report.page.mouse.down()
    report.page.mouse.move(*end, steps=3)
    report.page.mouse.up()


def names_in_view(report):
    box = report.canvas.bounding_box()
    return [
        label["text"]
        for label in report.labels()
        if label["text"].startswith("step_")
        and 0 < label["x"] < box["width"]
        and 0 < label["y"] < box["height"]
    ]


@pytest.mark.parametrize("view", ["map", "focus"])
def test_a_selected_card_comes_out_from_under_the_controls(open_report, shop, view):
    report = open_report(shop, f"#view={view}&table=shop.core.orders")
    corner = report.page.locator(".stage-corner").bounding_box()
    drag(report, report.point("prices"), (corner["x"] - 40, corner["y"] + corner["height"] - 50))
    report.click("prices")
    assert report.state("table") == "shop.raw.prices"
    x, y = report.point("prices")
    top = "([x, y]) => document.elementFromPoint(x, y).className"
    for point in ([x, y], [x + 150, y], [x + 150, y + 22]):
        assert "stage-canvas" in report.page.evaluate(top, point)


@pytest.mark.parametrize("query", ["orders", "raw"], ids=["one match", "several"])
def test_the_arrow_keys_pan_after_a_search(open_report, shop, query):
    report = open_report(shop)
    report.page.keyboard.type(f"/{query}\n")
    x, y = report.point("orders")
    report.page.keyboard.press("ArrowDown")
    report.page.keyboard.press("ArrowLeft")
    assert report.point("orders") == pytest.approx((x + 80, y - 80), abs=1)


def test_dragging_past_the_edge_of_the_minimap_keeps_cards_in_view(open_report, chain):
    report = open_report(chain, "#view=map&table=w.s.step_200")
    box = report.page.get_by_role("img", name="Minimap").bounding_box()
    for end in ((5, 5), (1595, 795), (5, 795)):
        drag(report, (box["x"] + 80, box["y"] + 46), end)
        assert names_in_view(report)


def test_turning_a_tablet_refits_the_graph(open_report, shop):
    report = open_report(shop, "#view=focus&focus=shop.core.orders", **TABLET)
    report.page.set_viewport_size({"width": 820, "height": 1180})
    assert all(report.in_view(name) for name in ("clicks", "orders", "targets"))
    assert report.point("orders")[1] > 500


def test_turning_a_tablet_keeps_the_selection_in_view(open_report, chain):
    report = open_report(chain, "#view=map&table=w.s.step_200", **TABLET)
    for width, height in ((820, 1180), (1180, 820)):
        report.page.set_viewport_size({"width": width, "height": height})
        assert report.in_view("step_200")


def test_a_long_path_wraps_so_that_both_ends_can_be_read(open_report, chain):
    report = open_report(chain, "#view=paths&from=w.s.step_000&to=w.s.step_030")
    assert len(names_in_view(report)) == 31
    assert report.label("step_030")["size"] >= 10


def test_the_ends_of_a_path_too_long_to_read_are_labelled(open_report, chain):
    report = open_report(chain, "#view=paths&from=w.s.step_000&to=w.s.step_400", **PHONE)
    for text in ("From step_000", "To step_400"):
        expect(report.page.get_by_text(text)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("view", ["map", "focus", "cost", "sources"])
def test_a_phone_shows_the_current_tab_and_every_control_of_the_bars(open_report, shop, view):
    page = open_report(shop, f"#view={view}&table=shop.core.orders", **PHONE).page
    expect(page.locator(".tabs [aria-current]")).to_be_in_viewport(ratio=0.99)
    for control in page.locator(":is(.top-bar, .lineage-bar) :is(button, input):visible").all():
        expect(control).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("link", ["#view=focus", "#view=impact", "#view=cost"])
def test_a_phone_has_room_for_whole_names(open_report, build_page, link):
    built = build_page([("shop.core.daily_store_sales", "shop.report.weekly_kpis_by_store", 1)])
    page = open_report(built, f"{link}&table=shop.core.daily_store_sales", **PHONE).page
    names = page.locator(".view :is(.lineage-bar h2, .row-name, .row-name b)")
    expect(names.first).to_be_attached()
    cut = "(all) => all.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.textContent)"
    assert names.evaluate_all(cut) == []
