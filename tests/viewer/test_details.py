"""Descriptions, links, types, storage paths and other units."""

import json
import re

import pytest
from playwright.sync_api import expect

from lineage_report.page_format import DATA_PREFIX
from lineage_report.report.html import render_page
from tests.viewer.sql_pages import click_edge, sql_page

SQL = """CREATE TABLE raw.orders (id INT);
COPY raw.orders FROM 's3://my.bucket/a.b/c.csv';
INSERT INTO core.sales SELECT id, id + 1 AS later FROM raw.orders;
"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    path = sql_page(tmp_path_factory.mktemp("details"), {"a.sql": SQL})
    data = json.loads(re.search(rf"^{DATA_PREFIX}(.*);$", path.read_text(), re.MULTILINE)[1])
    parts = data["parts"]
    # These two are always at the end of the file, and not in the line that is read here.
    del parts["steps"], parts["digests"]
    assert parts["graph"]["names"] == ["core.sales", "raw.orders", "s3://my.bucket/a.b/c.csv"]
    data["about"] |= {"unit": "seconds", "sources": [{"kind": "dbt", "label": "target"}] * 2}
    parts["figures"]["dml_share"] = [12, None, None]
    parts["details"] = {
        "descriptions": ["One row for each <b>sale</b>", "Orders", None],
        "links": ["https://docs.example/sales", "javascript:void(0)", None],
        "edge_sources": [[1], [0]],
    }
    parts["sql"] |= {"texts": [None] * 2, "links": ["https://jobs.example/1"] * 2}
    count = len(parts["columns"]["names"])
    parts["columns"] |= {"types": ["bigint"] * count, "descriptions": ["The key"] * count}
    path.write_text(render_page(data), encoding="utf-8")
    return path


def test_the_panel_shows_a_description_as_text_and_a_link(open_report, page):
    report = open_report(page, "#view=map&table=core.sales")
    expect(report.panel).to_contain_text("One row for each <b>sale</b>")
    expect(report.panel.locator("a[rel=noreferrer]")).to_have_attribute("href", "https://docs.example/sales")
    assert report.figures()["Own cost"] == "12 s/day"


def test_another_scheme_is_no_link_and_a_null_cost_is_unknown(open_report, page):
    report = open_report(page, "#view=map&table=raw.orders")
    expect(report.panel.locator(".panel-description")).to_have_text("Orders")
    assert report.figures()["Own cost"] == "unknown"


def test_an_edge_names_its_source_and_links_to_its_run(open_report, page):
    dialog = click_edge(open_report(page, "#view=map"), "orders", "sales")
    expect(dialog).to_contain_text("From target (dbt)")
    expect(dialog.get_by_role("link")).to_have_attribute("href", "https://jobs.example/1")
    expect(dialog).not_to_contain_text("left out")


def test_a_path_is_split_at_its_bucket(open_report, page):
    drawn = {label["text"] for label in open_report(page, "#view=map").labels()}
    assert drawn >= {"a.b/c.csv", "s3://my.bucket"}


def test_columns_show_types_and_say_inferred_once(open_report, page):
    report = open_report(page, "#view=columns&table=core.sales")
    expect(report.panel.get_by_role("option").first).to_contain_text("id bigintThe key")
    expect(report.panel.locator(".tag")).to_have_text(["all inferred"])
    drawn = [label["text"] for label in report.labels()]
    assert (drawn.count("inferred"), drawn.count("bigint")) == (1, 3)
