"""The security policy of a report, the empty viewer and the published index."""

from pathlib import Path

import pytest

from lineage_report.report.html import render_page

# Code that the driver runs is exempt from the policy until it returns, so the attempts wait for a timer.
RUN_TEXT_AS_CODE = """async () => {
  await new Promise((resolve) => setTimeout(resolve));
  return [() => eval("'ran'"), () => new Function("return 'ran'")()].map((attempt) => {
    try { return attempt(); } catch (error) { return error.name; }
  });
}"""


@pytest.fixture
def run_text_as_code(browser):
    def attempt(path):
        with browser.new_page() as page:
            page.goto(Path(path).resolve().as_uri())
            return page.evaluate(RUN_TEXT_AS_CODE)

    return attempt


def test_a_report_refuses_eval(run_text_as_code, shop):
    assert run_text_as_code(shop) == ["EvalError", "EvalError"]


def test_the_empty_viewer_refuses_eval(run_text_as_code):
    Path("viewer.html").write_text(render_page(None), "utf-8")
    assert run_text_as_code("viewer.html") == ["EvalError", "EvalError"]


def test_the_published_index_refuses_eval(run_text_as_code, run, history):
    run("publish", history([("d.s.a", "d.s.b", 2)]), "--to", "site")
    assert run_text_as_code("site/index.html") == ["EvalError", "EvalError"]


def test_the_same_attempts_succeed_on_a_page_with_no_policy(run_text_as_code):
    Path("plain.html").write_text("<!doctype html><p>No policy</p>", "utf-8")
    assert run_text_as_code("plain.html") == ["ran", "ran"]
