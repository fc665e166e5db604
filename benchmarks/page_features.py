"""The page step of `python -m benchmarks`: milliseconds to open each view, and to answer each action."""

import statistics
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from playwright.sync_api import Browser, sync_playwright

from benchmarks.page import EMPTY_PAGE, input_latencies, launch, open_page, time_to_ready, view_links
from lineage_report.page_format import BuiltReport

# From a click, or from typing a text, to the end of the first frame that shows the answer.
ACT = """async (target, [answer, typed]) => {
  const started = performance.now();
  if (typed) Object.assign(target, { value: typed }).dispatchEvent(new InputEvent("input"));
  else target.click();
  do {
    await new Promise(requestAnimationFrame);
    if (performance.now() - started > 30000) throw new Error(`${answer} did not appear`);
  } while (!document.querySelector(answer));
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - started;
}"""


class Action(NamedTuple):
    link: str
    # CSS selectors of what to click or type in, and of what then appears.
    target: str
    answer: str
    typed: str = ""


def time_action(browser: Browser, report: Path, action: Action) -> float:
    page, _ = open_page(browser, f"{report.as_uri()}#{action.link}")
    page.wait_for_timeout(1000)
    milliseconds: float = page.locator(action.target).first.evaluate(ACT, [action.answer, action.typed])
    page.close()
    return milliseconds


def time_all(
    browser: Browser, report: Path, links: dict[str, str], actions: dict[str, Action]
) -> dict[str, float]:
    opened = {name: time_to_ready(browser, f"{report.as_uri()}#{link}", 1) for name, link in links.items()}
    return opened | {name: time_action(browser, report, action) for name, action in actions.items()}


def time_table_features(browser: Browser, report: Path, hub: str) -> dict[str, float]:
    """Time a report of a job history that has owners and was built with `--compare`."""
    links = view_links(hub) | {
        "changes": "view=changes",
        "overview by owner": "group=owner",
        "map by owner": "view=map&group=owner&colour=owner",
    }
    actions = {
        "a finding": Action("", ".finding", ".sheet-card"),
        "who pays": Action("", ".tabs [href*='view=cost']", ".flow-diagram"),
        "one payer": Action("view=cost", ".pays-table button", ".pays-table [aria-pressed=true]"),
    }
    times = time_all(browser, report, links, actions)
    page, _ = open_page(browser, f"{report.as_uri()}#{links['focus']}")
    keys, clicks = input_latencies(page, hub)
    page.close()
    return times | {"a key": statistics.median(keys), "a click": statistics.median(clicks)}


def time_column_features(browser: Browser, report: Path) -> dict[str, float]:
    """Time a report that has SQL and tags, at the table that feeds the most others."""
    built = BuiltReport(report)
    columns = built.columns()
    tagged = {columns[column][0] for column in built.part("tag_flow")["inherited"]["columns"]}
    hub = statistics.mode(built.names[up] for up, _ in built.edges() if built.names[up] in tagged)
    table = f"table={quote(hub)}"
    trace = f"view=columns&{table}&column=value_0"
    links = {"columns": f"view=columns&{table}", "a trace": f"{trace}&indirect=1"}
    actions = {
        "column steps": Action(links["columns"], ".panel-column-list .virtual-row >> nth=2", ".steps"),
        "a step's SQL": Action(trace, ".steps .step-location", "dialog .statement"),
        "a tag's reach": Action(table, ".panel-tags button", "dialog .tag-row"),
        # This includes the 200 ms for which the page waits for the typing to pause.
        "column search": Action("", ".search input", ".results [title$='.value_0']", "value_0"),
    }
    return time_all(browser, report, links, actions)


def time_features(report: Path, hub: str, sql_report: Path) -> dict[str, float]:
    empty = report.with_name("empty.html")
    empty.write_text(EMPTY_PAGE, encoding="utf-8")
    with sync_playwright() as playwright:
        browser = launch(playwright)
        return {
            "an empty page": time_to_ready(browser, empty.as_uri(), 3),
            **time_table_features(browser, report, hub),
            **time_column_features(browser, sql_report),
        }
