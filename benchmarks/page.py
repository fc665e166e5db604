"""Time each view of the page in headless Chromium with no GPU, beside an empty page."""

import argparse
import gzip
import json
import random
import statistics
import tempfile
from base64 import b64encode
from pathlib import Path
from typing import Any
from urllib.parse import quote

from playwright.sync_api import Browser, Page, Playwright, sync_playwright

from benchmarks.build import measure
from benchmarks.shapes import SHAPES
from dev import installed_browser
from lineage_report import load
from lineage_report.page_format import FORMAT, BuiltReport
from lineage_report.report.html import render_page

COLUMN_EDGES = 1_000_000
COLUMNS_PER_TABLE = 20

EMPTY_PAGE = """<!doctype html><p>Empty</p>
<script>requestAnimationFrame(() => performance.mark("lineage:ready"))</script>"""
READY = """() => new Promise((resolve) => new PerformanceObserver((list) => {
  for (const mark of list.getEntriesByName("lineage:ready")) resolve(mark.startTime);
}).observe({ type: "mark", buffered: true }))"""
# From each input to the end of the frame after its handlers, and whatever they awaited at once.
WATCH_INPUT = """() => {
  window.latencies = [];
  for (const type of ["pointerup", "keydown"]) addEventListener(type, ({ timeStamp }) => setTimeout(() =>
    requestAnimationFrame(() => setTimeout(() => latencies.push(performance.now() - timeStamp)))), true);
}"""
ZOOM = """async (canvas) => {
  const { x, y, width, height } = canvas.getBoundingClientRect();
  const frames = [];
  let last = await new Promise(requestAnimationFrame);
  for (let step = 0; step < 90; step++) {
    const place = { clientX: x + width / 2, clientY: y + height / 2, bubbles: true, cancelable: true };
    canvas.dispatchEvent(new WheelEvent("wheel", { ...place, deltaY: step < 45 ? -40 : 40 }));
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return frames;
}"""


def launch(playwright: Playwright) -> Browser:
    return playwright.chromium.launch(executable_path=installed_browser(), args=["--disable-gpu"])


def view_links(hub: str) -> dict[str, str]:
    views = {view: f"view={view}" for view in ("map", "cost", "savings", "sources", "health")}
    of_hub = {"focus": f"table={quote(hub)}", "impact": f"view=impact&of={quote(hub)}"}
    return {"opening": "", "Chinese": "lang=zh", **of_hub, **views}


def open_page(browser: Browser, url: str) -> tuple[Page, float]:
    page = browser.new_page(viewport={"width": 1440, "height": 860}, locale="en-US")
    page.goto(url, wait_until="commit")
    return page, page.evaluate(READY)


def time_to_ready(browser: Browser, url: str, repeat: int) -> float:
    times = []
    for _ in range(repeat):
        page, ready = open_page(browser, url)
        page.close()
        times.append(ready)
    return statistics.median(times)


def zoom_frames(page: Page) -> str:
    canvas = page.locator(".stage-canvas:visible")
    if not canvas.count():
        return ""
    frames = canvas.evaluate(ZOOM)
    return f"{statistics.median(frames):.0f} / {statistics.quantiles(frames, n=20)[-1]:.0f}"


def input_latencies(page: Page, table: str) -> tuple[list[float], list[float]]:
    """Milliseconds of typing a search and going to its match, and then of clicks across the view."""
    page.evaluate(WATCH_INPUT)
    for key in ["/", *table.rpartition(".")[2][:9], "Enter", "Escape"]:
        page.keyboard.press(key)
        page.wait_for_timeout(120)
    keys = page.evaluate("latencies.splice(0)")
    for x, y in [(500, 420), (720, 430), (620, 640), (420, 700), (860, 330)]:
        page.mouse.click(x, y)
        page.wait_for_timeout(300)
    return keys, page.evaluate("latencies")


def tab_latencies(page: Page) -> dict[str, float]:
    """Milliseconds of the first click on each tab."""
    page.evaluate(WATCH_INPUT)
    times = {}
    for tab in reversed(page.locator(".tabs > *:visible").all()):
        tab.click()
        page.wait_for_timeout(1500)
        times[tab.inner_text()] = page.evaluate("latencies.pop()")
    return times


def median_and_worst(times: list[float]) -> str:
    return f"{statistics.median(times):.0f} / {max(times):.0f}"


def time_report(browser: Browser, history: Path, folder: Path, empty: float, repeat: int) -> None:
    lineage = load(history, days=7)
    report = lineage.write_html(folder / "report.html")
    hub = lineage.relations.upstream.mode()[0]
    megabytes = report.stat().st_size / 1e6
    print(
        f"\n{history.name}: {lineage.table_count:,} tables, {lineage.edge_count:,} edges, {megabytes:.1f} MB"
    )
    row = "{:<10}{:>9}{:>9}{:>16}{:>16}{:>16}".format
    print(row("view", "ready ms", "× empty", "zoom med / p95", "key med / max", "click med / max"))
    for name, link in view_links(hub).items():
        url = f"{report.as_uri()}#{link}"
        ready = time_to_ready(browser, url, repeat)
        page, _ = open_page(browser, url)
        page.wait_for_timeout(1000)
        cells = zoom_frames(page), *map(median_and_worst, input_latencies(page, hub))
        print(row(name, f"{ready:.0f}", f"{ready / empty:.1f}", *cells), flush=True)
        page.close()
    page, _ = open_page(browser, report.as_uri())
    page.wait_for_timeout(1000)
    print("first click on a tab:", ", ".join(f"{tab} {ms:.0f}" for tab, ms in tab_latencies(page).items()))
    page.close()
    time_columns(browser, report, hub, repeat)


def column_part(graph: dict[str, Any]) -> dict[str, Any]:
    """COLUMN_EDGES seeded edges, spread evenly over the columns of the tables that have an upstream."""
    chance, width = random.Random(1), COLUMNS_PER_TABLE
    left, fed_columns = COLUMN_EDGES, width * sum(map(bool, graph["upstream_counts"]))
    counts: list[int] = []
    upstreams: list[int] = []
    sources = iter(graph["upstreams"])
    for degree in graph["upstream_counts"]:
        tables = [next(sources) for _ in range(degree)]
        for _ in range(width):
            counts.append(left // fed_columns if tables else 0)
            left, fed_columns = left - counts[-1], fed_columns - bool(tables)
            upstreams += [chance.choice(tables) * width + chance.randrange(width) for _ in range(counts[-1])]
    expressions = ["", *(f"SUM(field_{n % 500} * rate_{n})" for n in range(20_000))]
    return {
        "counts": [width] * len(graph["names"]),
        "names": [f"field_{n}" for _ in graph["names"] for n in chance.sample(range(500), width)],
        "inferred": [],
        "upstream_counts": counts,
        "upstreams": upstreams,
        "indirect": [int(chance.random() < 0.3) for _ in upstreams],
        "expression_ids": [chance.randrange(len(expressions)) * chance.randrange(2) for _ in upstreams],
        "expressions": expressions,
    }


def time_columns(browser: Browser, report: Path, hub: str, repeat: int) -> None:
    """The same report with and without a million column edges, opened in turn."""
    built = BuiltReport(report)
    data: dict[str, Any] = {"format": FORMAT, "about": built.about, "parts": built.parts}
    graph = built.part("graph")
    part = column_part(graph)
    text = json.dumps(part, separators=(",", ":"))
    data["parts"]["columns"] = b64encode(gzip.compress(text.encode(), compresslevel=4)).decode()
    heavy = report.with_name("columns.html")
    heavy.write_text(render_page(data), encoding="utf-8")
    print(f"With {len(part['upstreams']):,} column edges: {heavy.stat().st_size / 1e6:.1f} MB")
    for name, link in {"opening": "", "focus": f"table={quote(hub)}"}.items():
        urls = [f"{page.as_uri()}#{link}" for page in (report, heavy)]
        rounds = [[time_to_ready(browser, url, 1) for url in urls] for _ in range(repeat)]
        without, with_columns = map(statistics.median, zip(*rounds, strict=True))
        print(f"{name:<10}{with_columns:>9.0f} ms, {with_columns / without:.2f} × without (target 1.5)")
    column = part["names"][graph["names"].index(hub) * COLUMNS_PER_TABLE]
    link = f"view=columns&table={quote(hub)}&column={column}&indirect=1"
    print(f"{'a trace':<10}{time_to_ready(browser, f'{heavy.as_uri()}#{link}', repeat):>9.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.page", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="job histories; default: generated ones")
    parser.add_argument("--tables", type=int, nargs="+", default=[20_000, 100_000])
    parser.add_argument("--shape", choices=SHAPES, nargs="+", default=["warehouse"])
    parser.add_argument("--seed", default="1")
    parser.add_argument("--repeat", type=int, default=3, help="openings of each view; the median is shown")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        histories = list(options.files)
        for shape, tables in [] if histories else [(s, t) for s in options.shape for t in options.tables]:
            histories.append(folder / f"{shape}-{tables}.parquet")
            size = ["--tables", str(tables), "--jobs", str(tables * 25)]
            measure("benchmarks.history", str(histories[-1]), *size, "--shape", shape, "--seed", options.seed)
        browser = launch(playwright)
        (folder / "empty.html").write_text(EMPTY_PAGE, encoding="utf-8")
        empty = time_to_ready(browser, (folder / "empty.html").as_uri(), 7)
        print(f"Chromium {browser.version}; an empty page is ready in {empty:.0f} ms")
        for history in histories:
            time_report(browser, history, folder, empty, options.repeat)


if __name__ == "__main__":
    main()
