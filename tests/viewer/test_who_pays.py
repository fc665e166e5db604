"""Who pays for shared tables?"""

import csv
from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.allocation_oracle import random_warehouse
from tests.analysis.test_allocation import JOBS, OWNERS
from tests.viewer.cost_pages import region


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    path = tmp_path_factory.mktemp("owners") / "owners.toml"
    path.write_text(OWNERS)
    return path


def flows(report):
    bands = region(report, "Who pays").locator(".flow-band")
    bands.first.wait_for(state="attached")
    found = (text.split(": ") for text in bands.all_text_contents())
    return {
        tuple(pair.split(" → ")): float(cost.split()[0].strip("<").replace(",", "")) for pair, cost in found
    }


def test_owners_their_flows_and_the_file_for_finance(open_report, build_page, config):
    report = open_report(build_page(JOBS, config=config), "#view=cost")
    card = region(report, "Who pays")
    expect(card.get_by_role("row", name="=finance").get_by_role("cell")).to_have_text(
        ["7.00", "11.00", "14.00", "22.00"]
    )
    card.get_by_role("button", name="=finance, 11.00 CRU/day: 7.00 from =finance, 4.00 from platform").press(
        "Enter"
    )
    expect(card.get_by_role("button", name="Show all flows")).to_be_visible()
    expect(card.get_by_role("button", name="=finance, 11.00")).to_be_focused()
    assert flows(report) == {("=finance", "=finance"): 7, ("platform", "=finance"): 4}
    with report.page.expect_download() as download:
        card.get_by_role("button", name="Download for finance").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    paid = {row["Owner"]: row["Allocated cost for the window (USD, estimated)"] for row in rows}
    assert paid == {
        "'=finance": "22",
        "platform": "10",
        "(no owner)": "14",
        "(unattributed)": "14",
        "Total": "60",
    }


def test_the_panel_says_where_the_cost_comes_from(open_report, build_page, config):
    report = open_report(build_page(JOBS), "#table=db.fin.revenue")
    section = report.panel.locator(".panel-allocation")
    expect(section.locator(".allocation-line")).to_have_text(
        ["Its queries5 · 45%", "Its part of its own DML cost2 · 18%"]
    )
    expect(section.get_by_role("option")).to_have_text("orders db.raw4 · 36%")

    report = open_report(
        build_page(JOBS, config=config, exclude="db.raw.*"), "#view=cost&table=db.fin.revenue"
    )
    expect(report.panel.locator(".allocation-line").last).to_have_text(
        "From or through tables not selected4 · 36%"
    )
    assert flows(report)["(not selected)", "=finance"] == 4


@pytest.mark.parametrize(("seed", "schemas"), [(1, 4), (2, 5), (3, 60)])
def test_flows_agree_with_the_oracle(open_report, build_page, seed, schemas):
    jobs, by_source = random_warehouse(seed, tables=max(30, schemas), schemas=schemas)
    expected = Counter()
    for pair, cost in by_source.items():
        expected[tuple(name.rpartition(".")[0] for name in pair)] += float(cost)
    page = build_page(jobs)
    found = flows(open_report(page, "#view=cost"))
    assert sum(found.values()) == pytest.approx(expected.total(), abs=0.5)
    assert len({builder for builder, _ in found}) <= 9
    for shown in (found, flows(open_report(page, "#view=cost&payer=db.s1"))):
        named = {pair: cost for pair, cost in shown.items() if "Other schemas" not in pair}
        assert named
        assert named == pytest.approx({pair: expected[pair] for pair in named}, abs=0.011)
