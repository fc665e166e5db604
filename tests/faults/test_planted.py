"""Markup, formulas and secrets in the fields that users control, looked for in every output."""

import csv
import json
import re
from pathlib import Path

import duckdb

from lineage_report import load
from lineage_report.page_format import BuiltReport
from tests.faults.planted import MARKUP, SECRET, plant


def assert_plain(text):
    assert SECRET not in text.lower()
    assert "\x1b" not in text


def test_the_page_the_site_and_the_log(run):
    said = run("publish", *plant(), "--to", "site").stderr
    assert_plain(said + Path("log/lineage-report.log").read_text("utf-8"))
    for page in Path("site").rglob("*.html"):
        text = page.read_text("utf-8")
        assert SECRET not in text and "<img src=x" not in text
        (policy,) = re.findall(r'Content-Security-Policy" content="([^"]*)', text)
        rules = {name: sources for name, *sources in map(str.split, policy.split(";"))}
        assert rules["default-src"] == rules["base-uri"] == rules["form-action"] == ["'none'"]
        local = r"'(none|unsafe-inline|sha256-.*)'|data:|blob:"
        assert all(re.fullmatch(local, source) for sources in rules.values() for source in sources)
    report = BuiltReport(Path("site/lineage/latest.html"))
    data = json.dumps([report.about, *map(report.part, report.parts)])
    assert "<img src=x" in data and "javascript:" not in data
    assert SECRET not in data


def test_exports(run):
    assert_plain(run("export", *plant(), "--out", "out", "--openlineage").stderr)
    for file in Path("out").iterdir():
        assert SECRET not in file.read_text("utf-8"), file
    cells = [
        cell
        for file in Path("out").glob("*.csv")
        for row in csv.reader(file.read_text("utf-8").splitlines(keepends=True))
        for cell in row
    ]
    assert any(cell.startswith("'=") for cell in cells)
    assert [cell for cell in cells if cell.startswith(tuple("=+-@\t\r"))] == []


def test_answers_and_changes(run, history):
    sources = plant()
    load(*sources).write_html("new.html")
    load(history([("a", "b", 1)], "old.csv")).write_html("old.html")
    for command in (("impact", "w.s.start", "new.html", "--format", "mermaid"), ("costs", "new.html")):
        said = run(*command)
        assert_plain(said.stdout + said.stderr)
        assert "mermaid" not in command or "<" not in said.stdout
    markdown = run("diff", "old.html", "new.html", "--format", "markdown").stdout
    assert_plain(markdown)
    assert "onerror" in markdown
    assert not re.search(r"(?<!\\)<img", re.sub(r"(`+).*?\1", "", markdown))


def test_the_history_file():
    load(plant()[0], history="kept.duckdb", days=2)
    with duckdb.connect("kept.duckdb", read_only=True) as kept:
        tables = [name for (name,) in kept.sql("show tables").fetchall()]
        rows = str([kept.table(name).fetchall() for name in tables])
    assert "onerror" in rows and SECRET not in rows


def test_error_text(run):
    assert_plain(run("build", f"{MARKUP}.csv", status=1).stderr)
    url = f"sqlite://me:{SECRET}@/missing.db?token={SECRET}"
    Path("lineage-report.toml").write_text(f"sources = [{json.dumps(url)}]")
    assert_plain(run("publish", "--to", "site", status=1).stderr)
    assert_plain(Path("log/lineage-report.log").read_text("utf-8"))
