"""Where does this table come from, and what does it feed?"""

import pytest
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def hub(build_page):
    """A line of four tables into a hub, whose child N costs N."""
    line = [(f"w.line.step{n + 1}", f"w.line.step{n}", 1) for n in range(1, 4)]
    children = [("w.core.hub", f"w.mart.child{n}", n) for n in range(1, 301)]
    return build_page([*line, ("w.line.step1", "w.core.hub", 1), *children])


def titled(report, prefix):
    """The cards whose title starts so, from the top."""
    labels = sorted(report.labels(), key=lambda label: label["y"])
    return [label["text"] for label in labels if label["text"].startswith(prefix)]


def button(report, name):
    return report.page.get_by_role("button", name=name)


def test_a_hub_opens_readable_on_its_costliest_children(open_report, hub):
    report = open_report(hub, "#table=w.core.hub")
    assert titled(report, "child") == [f"child{n}" for n in range(300, 290, -1)]
    assert sorted(titled(report, "step")) == ["step1", "step2"]
    assert report.in_view("step2")
    assert min(label["size"] for label in report.labels()) >= 10
    expect(button(report, "more downstream of w.core.hub")).to_have_text("+290")


def test_a_handle_expands_in_place_by_keyboard_and_back_undoes_it(open_report, hub):
    report = open_report(hub, "#table=w.core.hub")
    before = report.point("hub")
    handle = button(report, "more downstream of w.core.hub")
    handle.press("Enter")
    expect(handle).to_have_text("+278")
    expect(handle).to_be_focused()
    assert report.point("hub") == pytest.approx(before, abs=1)
    shown = titled(report, "child")
    assert shown == sorted(shown, reverse=True)

    linked = open_report(hub, "#" + report.page.url.split("#")[1])
    assert linked.counts() == report.counts() == ["25 tables", "24 edges"]
    report.page.go_back()
    expect(handle).to_have_text("+290")
    assert report.point("hub") == pytest.approx(before, abs=1)


def test_a_spent_handle_collapses(open_report, hub):
    report = open_report(hub, "#table=w.core.hub")
    button(report, "more upstream of w.line.step2").click()
    assert report.in_view("step3")
    button(report, "Collapse upstream of w.line.step2").click()
    assert "step3" not in titled(report, "step")


def test_each_side_has_its_own_depth(open_report, hub):
    report = open_report(hub, "#table=w.core.hub")
    expect(button(report, "More steps downstream")).to_be_disabled()
    for name in ("More steps upstream", "Fewer steps downstream") * 2:
        button(report, name).click()
    assert sorted(titled(report, "step")) == ["step1", "step2", "step3", "step4"]
    assert titled(report, "child") == []
    assert (report.state("up"), report.state("down")) == ("4", "0")


def test_a_click_keeps_the_picture_until_asked_to_refocus(open_report, hub):
    report = open_report(hub, "#table=w.core.hub")
    before = report.point("child300")
    report.click("step2")
    expect(report.panel.get_by_role("heading", level=2)).to_have_text("w.line.step2")
    assert report.point("child300") == before
    button(report, "Focus on step2").click()
    assert report.in_view("step4")
    report.page.go_back()
    assert report.point("child300") == pytest.approx(before, abs=1)
    report.page.keyboard.press("Escape")
    assert report.in_view("child300")


def test_with_no_table_it_offers_starting_points(open_report, hub):
    report = open_report(hub, "#view=focus")
    report.page.get_by_role("listbox", name="Feeds the most").get_by_role("option").first.click()
    assert report.state("focus") == "w.core.hub"
    assert report.in_view("child300")


def test_cards_follow_the_colouring_and_the_filters(open_report, shop):
    report = open_report(shop, "#view=focus&table=shop.core.orders&colour=cumulative_cost&schema=shop.mart")
    assert report.in_view("11 CRU")
    assert report.fill_of("clicks") == report.token("canvas") != report.fill_of("revenue")


def test_a_cycle_shows_each_table_once(open_report, build_page):
    ring = build_page([(f"w.s.ring{n}", f"w.s.ring{(n + 1) % 4}", 1) for n in range(4)])
    report = open_report(ring, "#view=focus&table=w.s.ring0&up=9&down=9")
    assert sorted(titled(report, "ring")) == ["ring0", "ring1", "ring2", "ring3"]
