"""The page under planted markup, and under seeded damage to its links and its CSV."""

import random
import re
from pathlib import Path
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

from lineage_report import load
from tests.faults.planted import SECRET, TABLE, plant
from tests.viewer.catalogs import serve_modules
from tests.viewer.driver import FRAMES
from tests.viewer.test_export import REFUSE_CLIPBOARD, mermaid, save

VIEWS = ["overview", "map", "focus", "impact", "paths", "columns", "cost", "savings", "sources", "changes"]
KEYS = ["at", "table", "schema", "indirect", "column", "more", "removal", "list", "in", "colour", "tables"]
KEYS += ["sort", "routes", "rank", "open", "of", "name", "min", "kind", "to", "skip", "order", "up", "down"]
VALUES = ["", "-1", "0", "1e999", "NaN", "1,2,0", "1e308,1e308,1e308", ",,", "__proto__", "constructor", "(["]
VALUES += ["%", "\0", "9" * 30, "retail.core", "retail.core.sales", "retail.report.kpis", "1.5"]


def visit(report, link):
    report.page.evaluate(f"async (link) => {{ location.hash = link; await ({FRAMES})(); }}", link)


def test_planted_text_stays_text(open_report, run):
    run("build", *plant(), "-o", "page.html")
    report = open_report(Path("page.html").resolve(), before=REFUSE_CLIPBOARD)
    for view in VIEWS:
        visit(report, f"view={view}&table={quote(TABLE)}")
        assert report.page.locator("img[src=x], a[href^=javascript]").count() == 0
    visit(report, "view=map")
    picture = save(report, "SVG")
    assert b"onerror" in picture and SECRET.encode() not in picture
    assert not [node for node in ElementTree.fromstring(picture).iter() if re.search("img|script", node.tag)]
    assert "<img" not in mermaid(report)
    assert report.page.evaluate("window.ran") is None


def test_any_link_shows_a_view(open_report, tmp_path):
    load(sample=True, days=7).write_html(tmp_path / "page.html")
    report, rng = open_report(tmp_path / "page.html"), random.Random(0)
    for view in VIEWS * 2:
        state = {"view": view, "table": "retail.core.sales"}
        state |= {key: rng.choice(VALUES) for key in rng.sample(KEYS, 6)}
        visit(report, urlencode(state, quote_via=quote))
        text = report.page.locator("body").inner_text()
        assert "Table lineage" in text and not re.search("undefined|cannot be shown|native code", text), state


def test_any_csv_gives_data_or_a_message(browser):
    rng = random.Random(0)
    heads = ["table_name,upstream\n", "dml_cru;table_name\r\n", "table_name\tdml_cru\twindow_start\n", ""]
    bits = [*'ab1,,;\t\n\n\r"" \0\ufeff', "__proto__", "1e999", "-1", "null", "'=", "table_name"]
    texts = [rng.choice(heads) + "".join(rng.choices(bits, k=rng.randrange(25))) for _ in range(3000)]
    with browser.new_page() as page:
        serve_modules(page)
        outcomes = page.evaluate(
            """async (texts) => {
            const { dataFromCsv } = await import("/model/from-csv.js");
            return texts.map((text) => {
              try {
                const { names, upstreams } = dataFromCsv([{ label: "FILE", text }]).parts.graph;
                return upstreams.every((table) => names[table]) ? "data" : text;
              } catch (error) {
                return error.message.startsWith("FILE") ? "message" : text;
              }
            });
            }""",
            texts,
        )
    assert set(outcomes) == {"data", "message"}
