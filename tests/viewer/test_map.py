"""The map of a large graph: regions, flows and labels."""

import itertools
import random

import pytest
from playwright.sync_api import expect

from lineage_report import load
from lineage_report.page_format import BuiltReport

LAYERS = ("raw", "clean", "mart")
# The box of each label's text, as the browser measures it.
WATCH_BOXES = """
const write = proto.fillText;
proto.fillText = function (text, x, y, room) {
  write.call(this, text, x, y, room);
  if (isStage(this)) labels.at(-1).width = Math.min(this.measureText(text).width, room);
};
"""


@pytest.fixture(scope="module")
def warehouse(build_page):
    """Three layers of eight schemas with 150 tables each. Each table reads one of the layer before."""
    chance = random.Random(1)
    jobs = [
        (f"lake.{before}_{schema}.{before}{schema}_{n}", f"lake.{layer}_{schema}.{layer}{schema}_{n}", cost)
        for before, layer in itertools.pairwise(LAYERS)
        for schema, n in itertools.product(range(8), range(150))
        for cost in [chance.paretovariate(2)]
    ]
    return build_page([*jobs, ("lake.clean_3.clean3_0", "lake.mart_3.costly", 900)])


def names(report):
    return {label["text"] for label in report.labels()}


def test_far_out_it_names_regions_flows_and_top_tables_and_a_label_selects(open_report, warehouse):
    report = open_report(warehouse, "#view=map")
    assert {"raw_*", "clean_*", "mart_*", "1.2k", "costly"} <= names(report)
    assert report.label("raw_*")["x"] < report.label("clean_*")["x"] < report.label("mart_*")["x"]
    report.click("costly")
    assert report.state("table") == "lake.mart_3.costly"


def test_a_click_or_enter_zooms_to_a_region_and_the_trail_leads_back(open_report, warehouse):
    report = open_report(warehouse, "#view=map")
    far_out = names(report)
    report.click("raw_2")
    assert report.in_view("raw2_7") and report.state("table") is None
    trail = report.page.get_by_role("navigation", name="Place on the map")
    expect(trail).to_contain_text("raw_2")
    trail.get_by_role("button", name="All schemas").click()
    assert names(report) == far_out
    report.page.keyboard.press("Enter")
    report.page.keyboard.press("Enter")
    assert names(report) != far_out


def test_labels_never_collide_and_zooming_in_takes_none_away(open_report, warehouse):
    report = open_report(warehouse, "#view=map", before=WATCH_BOXES)
    box = report.canvas.bounding_box()
    middle, before = (box["width"] / 2, box["height"] / 2), []
    for _ in range(4):
        labels = report.labels()
        for a, b in itertools.combinations(labels, 2):
            apart = a["x"] + a["width"] <= b["x"] or b["x"] + b["width"] <= a["x"]
            assert apart or abs(a["y"] - b["y"]) >= 10, (a, b)
        assert set(before) <= {label["text"] for label in labels}
        before = [
            label["text"]
            for label in labels
            if abs(label["x"] - middle[0]) < 350 and abs(label["y"] - middle[1]) < 180
        ]
        assert before
        report.page.keyboard.press("+")


def test_a_table_has_the_same_place_however_it_is_reached(open_report, warehouse):
    report = open_report(warehouse, "#view=map")
    report.click("raw_2")
    place = report.point("raw2_7")
    again = open_report(warehouse, f"#view=map&at={report.state('at')}")
    assert again.point("raw2_7") == pytest.approx(place, abs=1)


def test_a_dbt_project_is_grouped_by_folder_and_a_hidden_table_shows_none(open_report, tmp_path):
    files = {
        "dbt_project.yml": "{name: shop, profile: shop}",
        "models/staging/stripe/payments.sql": "select 1 as id",
        "models/marts/revenue.sql": "select id from {{ ref('payments') }}",
        "models/takeover/plan.sql": "select id from {{ ref('revenue') }}",
    }
    for name, text in files.items():
        (tmp_path / "shop" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "shop" / name).write_text(text, encoding="utf-8")
    path = load(tmp_path / "shop", exclude=["*.plan"]).write_html(tmp_path / "report.html")
    folders = {"names": ["models/marts", "models/staging/stripe"], "tables": [1, 0]}
    assert BuiltReport(path).part("graph")["folders"] == folders
    assert BuiltReport(load(path).write_html(tmp_path / "again.html")).part("graph")["folders"] == folders
    report = open_report(path, "#view=schemas")
    assert {"staging/stripe", "marts"} <= names(report)
    report.click("marts")
    assert report.in_view("revenue")
    assert "marts" not in names(open_report(path, "#view=schemas&group=schema"))


def test_a_tile_too_narrow_for_its_name_shows_what_follows_the_groups_prefix(open_report, build_page):
    layers = ("unprocessed", "intermediate", "presentation")
    jobs = [
        (f"lake.{before}_{schema}.t{n}", f"lake.{layer}_{schema}.t{n}", 1)
        for before, layer in itertools.pairwise(layers)
        for schema, n in itertools.product(range(60), range(10))
    ]
    report = open_report(build_page(jobs), "#view=map")
    assert {f"…{schema}" for schema in range(60)} <= names(report)
    report.click("…7")
    assert any(report.in_view(f"{layer}_7") for layer in layers)
