"""Saving a graph as SVG or PNG, and copying it as Mermaid or a link."""

import re
import struct
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

SVG = "{http://www.w3.org/2000/svg}"
REFUSE_CLIPBOARD = "navigator.clipboard.writeText = () => Promise.reject(new Error('refused'));"
HOSTILE = ["<script>x</script>", 'a"]-->b["c', "`**x**`", "#quot;&amp;", "%%{init}%%", "__x__", "订单"]


def choose(report, label):
    report.page.get_by_role("button", name="Export").click()
    report.page.get_by_role("button", name=label).click()


def save(report, kind):
    with report.page.expect_download() as download:
        choose(report, f"Save as {kind}")
    return download.value.path().read_bytes()


def texts(picture):
    return [text.text for text in ElementTree.fromstring(picture).iter(f"{SVG}text")]


def mermaid(report):
    choose(report, "Copy as Mermaid")
    text = report.page.get_by_role("dialog").get_by_role("textbox").input_value()
    report.page.keyboard.press("Escape")
    return text


def titles(diagram):
    nodes = re.findall(r'^  (n\d+)\["(.*?)<br>', diagram, re.MULTILINE)
    return {node: re.sub(r"#(\d+);", lambda code: chr(int(code[1])), title) for node, title in nodes}


@pytest.fixture(scope="module")
def hub(build_page):
    return build_page([("big.dim.hub", f"big.mart.child_{n:04}", 1 + n % 7) for n in range(2500)])


def test_pictures_hold_the_graph_its_highlight_and_its_window(open_report, shop):
    report = open_report(shop, "#table=shop.core.orders")
    picture = save(report, "SVG")
    assert {"orders", "island", "shop.mart", "60 CRU"} <= set(texts(picture))
    assert "1 day to 4 Mar 2026" in texts(picture)[-1]
    root = ElementTree.fromstring(picture)
    assert [rect.get("fill") for rect in root.iter(f"{SVG}rect")].count(report.token("upstream-fill")) == 4
    png = save(report, "PNG")
    assert struct.unpack(">II", png[16:24]) == (2 * int(root.get("width")), 2 * int(root.get("height")))


def test_mermaid_has_every_edge_and_marks_the_lineage(open_report, shop):
    diagram = mermaid(open_report(shop, "#table=shop.core.orders", before=REFUSE_CLIPBOARD))
    names = titles(diagram)
    edges = {(names[a], names[b]) for a, b in re.findall(r"(n\d+) --> (n\d+)", diagram)}
    assert (len(names), len(edges)) == (9, 8)
    assert {("orders", "revenue"), ("revenue", "targets"), ("targets", "revenue")} <= edges
    assert diagram.count(":::upstream") == 4


def test_hostile_names_stay_text(open_report, build_page):
    page = build_page([("", f"db.{name}", 1) for name in [*HOSTILE, "bell\x07", "$$x$$ fa:fa-a \\n"]])
    report = open_report(page, before=REFUSE_CLIPBOARD)
    picture = save(report, "SVG")
    assert {*HOSTILE, "bell\ufffd"} <= set(texts(picture))
    assert save(report, "PNG").startswith(b"\x89PNG")
    diagram = mermaid(report)
    assert set(HOSTILE) <= set(titles(diagram).values())
    assert "$\u2060$x$\u2060$ fa:\u2060fa-a \\\u2060n" in titles(diagram).values()
    for line in diagram.splitlines()[1:]:
        assert re.fullmatch(r'  n\d+\["([^\W_]|[ -]|#\d+;|<br>)+"\]', line)


def test_a_huge_map_gives_regions_far_out_and_names_close_up(open_report, hub):
    report = open_report(hub, "#view=map")
    far_out = texts(save(report, "SVG"))
    assert {"mart", "dim"} <= set(far_out) and len(far_out) < 500
    expect(report.page.locator(".toast")).to_contain_text("Zoom in")
    report.page.keyboard.type("/child_0042\n")
    close_up = texts(save(report, "SVG"))
    assert "child_0042" in close_up and len(close_up) < 1000


def test_mermaid_stays_within_its_limits_around_the_selection(open_report, hub):
    diagram = mermaid(open_report(hub, "#view=map&table=big.mart.child_2400", before=REFUSE_CLIPBOARD))
    assert list(titles(diagram).values())[:2] == ["child_2400", "hub"]
    assert diagram.count("-->") == 500 and len(diagram) < 50_000
    assert "501 of 2501 cards" in diagram


def test_a_part_of_the_lineage_says_what_it_leaves_out(open_report, hub):
    report = open_report(hub, "#view=focus&table=big.dim.hub", before=REFUSE_CLIPBOARD)
    note = "Partial lineage: shows 0 of 0 upstream and 10 of 2,500 downstream tables."
    assert {note, "+2.49k"} <= set(texts(save(report, "SVG")))
    assert "10 of 2,500 downstream tables" in mermaid(report)


def test_some_of_the_paths_say_so_and_all_of_them_do_not(open_report, build_page):
    middle = [f"w.s.m{n}" for n in range(40)]
    page = build_page([*(("w.s.a", name, 1) for name in middle), (",".join(middle), "w.s.z", 1)])
    report = open_report(page, "#view=paths&from=w.s.a&to=w.s.z")
    assert "Showing 24 of 42 tables and 22 of the paths, shortest first." in texts(save(report, "SVG"))
    report.page.get_by_role("button", name="Show more").click()
    expect(report.page.locator(".counts")).to_contain_text("42 tables")
    assert not any("Showing" in text for text in texts(save(report, "SVG")))


@pytest.mark.parametrize("view", ["map", "focus"])
def test_a_picture_cuts_no_name(open_report, build_page, view):
    schema, name = "warehouse.finance_reporting_restated", "customer_lifetime_value_by_region_and_channel_v2"
    page = build_page([("db.s.a", f"{schema}.{name}", 1)])
    drawn = texts(save(open_report(page, f"#view={view}&table={schema}.{name}"), "SVG"))
    assert {schema, name} <= set(drawn)
    assert not any("…" in text for text in drawn)


def test_the_link_reaches_the_clipboard(open_report, shop):
    report = open_report(shop, "#table=shop.core.orders", permissions=["clipboard-read", "clipboard-write"])
    choose(report, "Copy link")
    expect(report.page.locator(".toast")).to_have_text("Copied the link.")
    assert report.page.evaluate("navigator.clipboard.readText()") == report.page.url


def test_a_picture_says_when_it_draws_a_sample_of_the_edges(open_report, build_page):
    inputs, outputs = (",".join(f"db.dense.{side}{n}" for n in range(150)) for side in "ab")
    others = [("", f"db.other.t{n}", 1) for n in range(400)]
    report = open_report(build_page([(inputs, outputs, 1), *others]), "#view=map")
    assert "Only a sample of the edges is drawn: 11,250 of 22,500." in texts(save(report, "SVG"))
