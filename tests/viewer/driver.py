"""Drives a report as a user does, and reads the canvas as a user sees it."""

import time
from urllib.parse import parse_qs, urlsplit

# Notes where each label lands, from the last time that the stage was cleared.
WATCH_CANVAS = """
window.labels = [];
const proto = CanvasRenderingContext2D.prototype;
const { fillText, fillRect, putImageData } = proto;
const isStage = (context) => context.canvas.matches(".stage-canvas");
const cleared = () => { labels = []; };
proto.fillText = function (text, x, y, ...rest) {
  if (isStage(this)) labels.push({ text, x, y, size: parseFloat(this.font.match(/[\\d.]+px/)) });
  fillText.call(this, text, x, y, ...rest);
};
proto.fillRect = function (x, y, width, height) {
  if (isStage(this) && width === this.canvas.clientWidth) cleared();
  fillRect.call(this, x, y, width, height);
};
proto.putImageData = function (...rest) {
  if (isStage(this)) cleared();
  putImageData.apply(this, rest);
};
"""

READY = """() => new Promise((resolve) => new PerformanceObserver((list) => {
  if (list.getEntriesByName("lineage:ready").length) resolve();
}).observe({ type: "mark", buffered: true }))"""

FRAMES = "async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame); }"


def wait_until(page, expression, arg=None, timeout=30_000):
    """Returns the value of a JavaScript expression or function once it is truthy. `timeout` is in ms.

    Use this in place of Playwright's `wait_for_function`, which calls eval in the page, where the security
    policy refuses it.
    """
    deadline = time.monotonic() + timeout / 1000
    while not (value := page.evaluate(expression, arg)):
        assert time.monotonic() < deadline, f"Still false after {timeout} ms: {expression}"
        page.wait_for_timeout(20)
    return value


class Report:
    def __init__(self, page):
        self.page = page
        self.canvas = page.locator(".stage-canvas")
        self.panel = page.get_by_role("complementary")
        self.search = page.get_by_role("search").get_by_role("combobox")

    def labels(self):
        self.page.evaluate(FRAMES)
        return self.page.evaluate("labels")

    def label(self, text):
        return next(label for label in self.labels() if label["text"] == text)

    def point(self, text):
        """A point of the page on the card with this title."""
        label, box = self.label(text), self.canvas.bounding_box()
        return box["x"] + label["x"] + 10, box["y"] + label["y"] - 3

    def in_view(self, text):
        labels, box = self.labels(), self.canvas.bounding_box()
        return any(
            label["text"] == text and 0 < label["x"] < box["width"] and 0 < label["y"] < box["height"]
            for label in labels
        )

    def click(self, text):
        self.page.mouse.click(*self.point(text))

    def fill_of(self, text):
        """The colour of a card, just above its title."""
        label = self.label(text)
        return self.canvas.evaluate(
            """(canvas, [x, y]) => "#" + [...canvas.getContext("2d").getImageData(x, y, 1, 1).data]
                 .slice(0, 3).map((value) => value.toString(16).padStart(2, "0")).join("")""",
            [label["x"] + 100, label["y"] - 4],
        )

    def token(self, name):
        return self.page.evaluate("(n) => getComputedStyle(document.body).getPropertyValue('--' + n)", name)

    def state(self, key):
        return parse_qs(urlsplit(self.page.evaluate("location.href")).fragment).get(key, [None])[0]

    def listed(self, side):
        names = self.panel.get_by_role("listbox", name=side).locator(".row-name")
        return names.evaluate_all("(rows) => rows.map((row) => row.title)")

    def figures(self, within=None):
        terms = (within or self.panel).locator(".figures dt")
        return dict(terms.evaluate_all("(all) => all.map((t) => [t.textContent, t.nextSibling.textContent])"))

    def counts(self):
        return self.page.locator(".counts > span").all_text_contents()
