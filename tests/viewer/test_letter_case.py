"""Groups of tables ignore the letter case in which the SQL wrote their names."""

import pytest
from playwright.sync_api import expect

from tests.viewer.sql_pages import sql_page

SQL = """
INSERT INTO DW.Mart.a SELECT id FROM DW.RAW.one;
INSERT INTO DW.Mart.b SELECT id FROM dw.raw.two;
INSERT INTO DW.Mart.c SELECT id FROM DW.ODS_X.three;
INSERT INTO DW.Mart.d SELECT id FROM DW.ods_y.four;
"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return sql_page(tmp_path_factory.mktemp("case"), {"load.sql": SQL})


def test_a_database_schema_or_prefix_has_one_spelling(open_report, page):
    report = open_report(page, "#view=schemas")
    titles = report.page.get_by_role("listbox", name="Schemas by").get_by_role("option").locator("b")
    expect(titles).to_have_count(4)
    assert set(titles.all_text_contents()) == {"Mart", "raw", "ods_x", "ods_y"}


@pytest.mark.parametrize(("schema", "count"), [("dw.raw", 2), ("dw.Mart", 4), ("dw.mart", 4)])
def test_the_filter_keeps_every_spelling_of_a_schema(open_report, page, schema, count):
    report = open_report(page, f"#view=schemas&schema={schema}")
    tables = report.page.get_by_role("listbox", name="Tables by").get_by_role("option")
    expect(tables).to_have_count(count)
