"""Moving around the graph, small and large."""

import pytest
from playwright.sync_api import expect


def spread(report):
    return report.label("orders")["x"] - report.label("clicks")["x"]


@pytest.fixture(scope="module")
def large(build_page):
    """A hub with 3,000 children, too large to read when fitted."""
    children = [("big.dim.hub", f"big.mart.child_{n:04}", 1 + n % 7) for n in range(3000)]
    return build_page([*children, ("big.mart.child_1500", "big.mart.costliest", 900)])


def test_the_wheel_zooms_around_the_pointer_and_f_fits(open_report, shop):
    report = open_report(shop)
    point, before = report.point("orders"), spread(report)
    report.page.mouse.move(*point)
    report.page.mouse.wheel(0, -200)
    assert spread(report) > 1.3 * before
    assert report.point("orders") == pytest.approx(point, abs=8)
    report.page.keyboard.press("f")
    assert report.point("orders") == point


def test_buttons_and_keys_zoom(open_report, shop):
    report = open_report(shop)
    before = spread(report)
    report.page.get_by_role("button", name="Zoom in").click()
    assert spread(report) == pytest.approx(1.5 * before, abs=2)
    report.page.get_by_role("button", name="Zoom out").click()
    assert spread(report) == pytest.approx(before, abs=2)
    report.page.keyboard.press("-")
    assert spread(report) < before
    report.page.get_by_role("button", name="Fit").click()
    assert spread(report) == before


def test_a_drag_pans_without_selecting_and_the_link_keeps_the_place(open_report, shop):
    report = open_report(shop)
    x, y = report.point("orders")
    report.page.mouse.move(x, y)
    report.page.mouse.down()
    report.page.mouse.move(x + 120, y - 70, steps=4)
    report.page.mouse.up()
    report.page.keyboard.press("ArrowRight")
    assert report.point("orders") == pytest.approx((x + 40, y - 70), abs=1)
    expect(report.panel).to_be_hidden()
    report.page.evaluate("async () => { while (!location.hash) await new Promise(requestAnimationFrame); }")
    again = open_report(shop, f"#at={report.state('at')}")
    assert again.point("orders") == pytest.approx(report.point("orders"), abs=2)


def test_fingers_pinch_and_tap(open_report, shop):
    report = open_report(shop, has_touch=True)
    before = spread(report)
    x, y = report.point("clicks")
    touch = report.page.context.new_cdp_session(report.page)
    for kind, gap in (("touchStart", 50), ("touchMove", 75), ("touchMove", 100)):
        points = [{"x": x - gap, "y": y}, {"x": x + gap, "y": y}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert spread(report) == pytest.approx(2 * before, rel=0.03)
    expect(report.panel).to_be_hidden()
    report.page.touchscreen.tap(*report.point("orders"))
    assert report.state("table") == "shop.core.orders"


def test_the_minimap_follows_a_click_and_a_drag(open_report, large):
    report = open_report(large, "#view=map&table=big.mart.costliest")
    box = report.page.get_by_role("img", name="Minimap").bounding_box()
    report.page.mouse.move(box["x"] + 60, box["y"] + 30)
    report.page.mouse.down()
    seen = [{label["text"] for label in report.labels() if "child" in label["text"]}]
    report.page.mouse.move(box["x"] + 110, box["y"] + 60, steps=2)
    seen.append({label["text"] for label in report.labels() if "child" in label["text"]})
    assert all(seen) and not seen[0] & seen[1]
    frame = report.page.locator(".minimap-frame").bounding_box()
    assert frame["x"] + frame["width"] / 2 == pytest.approx(box["x"] + 110, abs=2)


def test_a_large_map_opens_fitted_and_search_comes_back_from_far_out(open_report, large):
    report = open_report(large, "#view=map", reduced_motion="no-preference")
    assert report.in_view("costliest") and not report.in_view("child_0042")
    frame, minimap = (report.page.locator(f".minimap{part}").bounding_box() for part in ("-frame", ""))
    assert frame["width"] > 0.9 * minimap["width"] and frame["height"] > 0.9 * minimap["height"]
    report.page.keyboard.type("/child_0042\n")
    report.page.wait_for_timeout(250)  # The flight is timed by the clock, however slow the frames are.
    assert report.in_view("child_0042")


def test_far_out_a_selection_still_shows_and_long_lists_stay_short(open_report, large):
    report = open_report(large, "#view=map&table=big.dim.hub")
    report.page.keyboard.press("f")
    assert report.in_view("hub")
    lit = report.canvas.evaluate(
        """(canvas, colour) => {
          const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
          const view = new DataView(data.buffer);
          let count = 0;
          for (let at = 0; at < data.length; at += 4) count += view.getUint32(at) >>> 8 === colour;
          return count;
        }""",
        int(report.token("downstream")[1:], 16),
    )
    assert lit > 3000
    expect(report.panel).to_contain_text("3,001 tables, 3,000 direct")
    assert len(report.listed("Downstream")) < 60
    report.panel.get_by_role("listbox", name="Downstream").press("End")
    assert report.listed("Downstream")[-1] == "big.mart.costliest"
