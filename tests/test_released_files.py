"""Files that the released version wrote still open whole. released/make.py says how they were made."""

import re
import tarfile
from pathlib import Path

import pytest

from lineage_report import load
from lineage_report.page_format import BuiltReport

FIRST, SECOND = ([f"{night}/jobs.csv", f"{night}/etl.sql"] for night in ("first", "second"))


@pytest.fixture(autouse=True)
def released_files(tmp_path):
    with tarfile.open(Path(__file__).with_name("released") / "files.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")


def assert_includes(new, old):
    """Later versions may add fields."""
    if isinstance(old, dict):
        for key in old:
            assert_includes(new[key], old[key])
    else:
        assert new == old


def runs():
    return sorted(Path("site/nightly").glob("2*.html"))


def linked_runs():
    links = re.findall(
        r'href="(?:\./)?(nightly/2[^"#]*)', Path("site/index.html").read_text(encoding="utf-8")
    )
    return sorted({Path("site", link) for link in links})


@pytest.mark.parametrize("source", ["report.html", "export", "metadata.json"])
def test_a_source_gives_the_exports_that_the_release_gave(source, read_csv):
    load(source).export("new")
    expected = list(Path("reopened", source).iterdir())
    assert len(expected) == 5
    for file in expected:
        for new, old in zip(read_csv(Path("new", file.name)), read_csv(file), strict=True):
            if source == "metadata.json" and old.get("expression") == "price * ?":
                # This source holds the view's SQL as it was written, and a small factor is no longer hidden.
                old["expression"] = "price * 2"
            assert_includes(new, old)


@pytest.mark.parametrize("report", ["report.html", "site/nightly/latest.html"])
def test_a_report_keeps_its_figures_columns_sql_and_gaps(report):
    lineage = load(report)
    assert list(lineage.tables.cumulative_cost) == [3.5, 3, 0, 3, 0]
    assert (lineage.edge_count, len(lineage.columns), list(lineage.gaps.line)) == (3, 4, [3])
    old, new = BuiltReport(Path(report)), BuiltReport(lineage.write_html("new.html"))
    for part in ("graph", "figures", "activity", "daily", "rankings", "columns", "sql", "gaps"):
        assert_includes(new.part(part), old.part(part))
    for key in ("scope", "window", "unit", "jobs", "cost", "sql"):
        assert_includes(new.about[key], old.about[key])


def test_a_new_report_of_the_same_input_shows_no_change():
    changes = load(*SECOND).compare("report.html")
    assert changes.both_have_columns
    assert [name for name, found in changes.lists.items() if found] == ["old"]


def test_a_new_report_of_other_input_shows_what_changed():
    changes = load(*FIRST).compare("report.html").lists
    assert changes["tables_added"] == ["shop.ads.old"]
    assert [each["table"] for each in changes["tables_removed"]] == ["shop.ads.top"]
    assert changes["total_move"] == {"before": 3.5, "after": 3}


def test_a_site_takes_a_new_run_compares_it_and_is_pruned(run):
    publish = ("publish", *FIRST, "--to", "site", "--name", "nightly")
    released = {path: path.read_bytes() for path in runs()}
    run(*publish)
    *earlier, newest = runs()
    assert {path: path.read_bytes() for path in earlier} == released
    assert linked_runs() == [*released, newest]
    assert Path("site/nightly/latest.html").read_bytes() == newest.read_bytes()
    changes = BuiltReport(newest).about["changes"]
    assert_includes(changes, {"tables_added": 1, "tables_removed": 1, "cost_before": 3.5})

    run(*publish, "--keep", 3)
    assert runs()[:2] == [earlier[1], newest]
    assert linked_runs() == runs()
