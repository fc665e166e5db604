"""The choice of language, and the page in Chinese."""

import re

import pytest

from lineage_report import load
from tests.viewer.catalogs import PLACEHOLDER, entries
from tests.viewer.driver import READY, wait_until

BLOCK_STORAGE = """Object.defineProperty(window, "localStorage", {
  get() { throw new DOMException("Blocked", "SecurityError"); } });"""

# Every text, label and tooltip, apart from SQL and the descriptions that the warehouse's users wrote.
PAGE_TEXTS = """() => {
  const texts = [document.title, ...labels.map((label) => label.text)];
  for (const element of document.body.querySelectorAll("*")) {
    if (element.closest("script, style, noscript, code, kbd")) continue;
    if (element.closest(".markdown, .column-description, .language-button")) continue;
    for (const node of element.childNodes) if (node.nodeType === Node.TEXT_NODE) texts.push(node.data);
    // A column's tooltip repeats its description.
    if (element.querySelector(":scope > .column-description, :scope > * > .column-description")) continue;
    for (const name of ["title", "aria-label", "placeholder"]) texts.push(element.getAttribute(name) ?? "");
  }
  return texts;
}"""
# Identifiers, paths, options and anything in capitals are not English prose.
CODE = re.compile(r"[\w*~-]*(?:[._/=:@…][\w*~-]+)+…?|--[\w-]+|\b[A-Z][A-Z\d]+\b|\w*…\w*|\bEsc\b", re.ASCII)
WORD = re.compile(r"[A-Za-z]{3,}")

TABLE = "retail.core.sales"
LINKS = [
    "view=sources",
    "view=health",
    *(f"view={view}&table={TABLE}" for view in ["map", "focus", "impact", "columns"]),
    "view=map&group=owner&colour=owner",
    f"view=focus&sql={TABLE}",
    "view=map&table=retail.core.sales_v2",
]


@pytest.fixture(scope="module")
def lineage():
    return load(sample=True, days=7)


@pytest.fixture(scope="module")
def sample(lineage, tmp_path_factory):
    return lineage.write_html(tmp_path_factory.mktemp("language") / "report.html")


@pytest.fixture(scope="module")
def english_in(lineage):
    """Finds texts with an English word, other than the sample's names and the terms that Chinese keeps."""
    chinese = " ".join(PLACEHOLDER.sub("", text) for *_, texts in entries("zh") for text in texts)
    kept = set(WORD.findall(CODE.sub("", chinese)))
    names = [
        *lineage.tables["table_name"],
        *lineage.tables["owner"].dropna(),
        *lineage.tables["tags"].dropna(),
    ]
    names += [*lineage.columns["column_name"], *lineage.columns["upstream_column"]]
    names.append("pii")  # The sample's tag on columns.
    kept |= set(WORD.findall(" ".join(map(str, names))))
    return lambda texts: {text for text in texts if set(WORD.findall(CODE.sub("", text))) - kept}


def switch(report, name):
    with report.page.expect_event("load"):
        report.page.get_by_role("button", name=name, exact=True).click()
    report.page.evaluate(READY)


def language_of(report):
    return report.page.locator("html").get_attribute("lang")


@pytest.mark.parametrize(
    ("languages", "tag"),
    [(["zh-CN"], "zh-CN"), (["fr", "zh", "en"], "zh-CN"), (["en", "zh"], "en"), (["de"], "en")],
)
def test_the_browsers_first_known_language_is_used(open_report, shop, languages, tag):
    before = f"Object.defineProperty(navigator, 'languages', {{ value: {languages} }});"
    assert language_of(open_report(shop, before=before)) == tag


@pytest.mark.parametrize("before", ["", BLOCK_STORAGE], ids=["storage", "storage blocked"])
def test_the_switch_keeps_the_view_and_lasts(open_report, shop, before):
    report = open_report(shop, "#view=map&table=shop.core.orders", before=before)
    switch(report, "中文")
    assert (language_of(report), report.page.title()) == ("zh-CN", "表血缘")
    assert report.state("table") == "shop.core.orders"
    assert "2026年3月" in report.page.locator(".coverage-button").text_content()
    report.page.locator(".tabs a[href*='view=sources']").click()
    report.page.reload()
    report.page.evaluate(READY)
    assert language_of(report) == "zh-CN"
    switch(report, "English")
    assert (language_of(report), report.state("view")) == ("en", "sources")


def test_no_view_of_the_sample_has_english_text_in_chinese(open_report, sample, lineage, english_in):
    report = open_report(sample, locale="zh-CN")
    edge = lineage.columns.query("table_name == @TABLE and kind == 'direct'").iloc[0]
    trace = f"view=columns&table={TABLE}&column={edge.column_name}&indirect=1"
    hop = f"{trace}&edge={edge.upstream}%0A{TABLE}&hop={edge.upstream_column}%0A{edge.column_name}"
    tabs = report.page.locator(".tabs a").evaluate_all("(tabs) => tabs.map((tab) => tab.hash.slice(1))")
    found = set()
    for link in dict.fromkeys([*tabs, *LINKS, trace, hop, f"view=paths&from={edge.upstream}&to={TABLE}"]):
        report.page.evaluate("(link) => { location.hash = link; }", link)
        report.labels()
        wait_until(report.page, "!document.querySelector('.loading')")
        report.labels()
        found |= english_in(report.page.evaluate(PAGE_TEXTS))
    assert not found, "\n".join(map(repr, sorted(found)))


def test_the_check_for_english_finds_it(open_report, sample, english_in):
    texts = open_report(sample, "#view=health").page.evaluate(PAGE_TEXTS)
    assert "Root causes" in english_in(texts)
