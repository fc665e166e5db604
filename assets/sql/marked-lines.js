import { h } from "../core/dom.js";
import { startsOf } from "../layout/adjacency.js";

/** How much SQL stays in view around a marked line. */
const CONTEXT_PIXELS = 60;

/**
 * Wraps each run of marked lines in an element, without changing the text.
 * @param {HTMLElement} code Highlighted SQL.
 * @param {[number, number][]} ranges First and last lines, from 1. With none, the lines that name the upstream table.
 * @returns {HTMLElement[]} The runs, in order.
 */
export function markLines(code, ranges) {
  /** @type {Node[][]} */
  const lines = [[]];
  for (const node of [...code.childNodes]) {
    for (const piece of (node.textContent ?? "").split(/(?<=\n)/)) {
      const copy = node.cloneNode();
      copy.textContent = piece;
      lines[lines.length - 1].push(copy);
      if (piece.endsWith("\n")) lines.push([]);
    }
  }
  const marked = lines.map(
    (nodes) => !ranges.length && nodes.some((node) => node instanceof Element && node.matches(".upstream")),
  );
  for (const [first, last] of ranges) marked.fill(true, first - 1, last);
  /** @type {HTMLElement[]} */
  const runs = [];
  if (lines.length === 1 && !ranges.length) return runs;
  const starts = new Set(ranges.map(([first]) => first));
  code.replaceChildren();
  lines.forEach((nodes, at) => {
    if (marked[at] && (!marked[at - 1] || starts.has(at + 1))) {
      runs.push(code.appendChild(h("span", { class: "marked-lines", role: "mark", "data-line": at + 1 })));
    }
    for (const node of nodes) (marked[at] ? runs[runs.length - 1] : code).append(node);
  });
  return runs;
}

/**
 * The lines of a statement that hold an expression word for word, for when the report does not give them.
 * @param {string} text
 * @param {string} expression
 * @returns {[number, number][]} One range, or none if it is not there exactly once.
 */
export function linesHolding(text, expression) {
  /** @param {string} sql */
  const words = (sql) =>
    (sql.toLowerCase().match(/[\p{L}\p{N}_]+|\S/gu) ?? []).map((word) => ` ${word}`).join("");
  const lines = text.split("\n").map(words);
  const [whole, wanted] = [`${lines.join("")} `, `${words(expression)} `];
  const start = whole.indexOf(wanted);
  if (!expression || start < 0 || start !== whole.lastIndexOf(wanted)) return [];
  const lineStarts = startsOf(lines.map((line) => line.length));
  /** @param {number} offset */
  const lineAt = (offset) => lineStarts.findIndex((next) => next > offset);
  return [[lineAt(start), lineAt(start + wanted.length - 2)]];
}

/**
 * Scrolls a statement to a run of its marked lines, and leaves the dialog where it is.
 * @param {HTMLElement} run
 */
export function scrollToLines(run) {
  const box = run.closest("pre");
  if (!box) return;
  const inView =
    run.offsetTop >= box.scrollTop &&
    run.offsetTop + run.offsetHeight + CONTEXT_PIXELS <= box.scrollTop + box.clientHeight;
  if (!inView) box.scrollTop = run.offsetTop - CONTEXT_PIXELS;
}

/**
 * Takes the reader, and the keyboard, to a run of marked lines.
 * @param {HTMLElement} run
 */
export function goToLines(run) {
  scrollToLines(run);
  run.tabIndex = -1;
  run.focus();
}
