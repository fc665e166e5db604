"""The command and the empty viewer, on the same cells."""

import pytest

from lineage_report import LineageError, load
from tests.saved_values import LISTS, NUMBERS, cost_file, relation_file
from tests.viewer.catalogs import serve_modules


@pytest.mark.parametrize(("separator", "costs", "unused", "expected"), NUMBERS)
def test_numbers_in_the_command(tmp_path, separator, costs, unused, expected):
    path = tmp_path / "cost.csv"
    path.write_text(cost_file(separator, costs, unused), "utf-8")
    if isinstance(expected, str):
        with pytest.raises(LineageError, match=expected):
            load(path)
    else:
        assert load(path).tables.dml_cru[0] == pytest.approx(expected)


@pytest.mark.parametrize(("cell", "names"), LISTS)
def test_lists_in_the_command(tmp_path, cell, names):
    path = tmp_path / "relation.csv"
    path.write_text(relation_file(cell), "utf-8")
    assert list(load(path).tables.table_name) == [*names, "s.t"]


@pytest.fixture
def read_in_browser(browser):
    """Runs the viewer's own modules, to compare exact values and not rounded ones."""
    page = browser.new_page()
    serve_modules(page)
    script = """async (text) => {
        const { dataFromCsv } = await import("/model/from-csv.js");
        try { return dataFromCsv([{ label: "file", text }]).parts; } catch (error) { return error.message; }
    }"""
    yield lambda text: page.evaluate(script, text)
    page.close()


def test_numbers_and_lists_in_the_viewer(read_in_browser):
    for *case, expected in NUMBERS:
        read = read_in_browser(cost_file(*case))
        if isinstance(expected, str):
            assert expected in read, case
        else:
            assert isinstance(read, dict), (case, read)
            assert read["figures"]["dml_cru"][0] == expected, case
    for cell, names in LISTS:
        assert read_in_browser(relation_file(cell))["graph"]["names"] == [*names, "s.t"]
