import { h } from "../core/dom.js";
import { localized, t, tParts } from "../core/text.js";
import { actionButton } from "../ui/buttons.js";
import { outsideLink } from "../ui/link.js";
import { highlighted } from "./highlight.js";
import { goToLines, markLines, scrollToLines } from "./marked-lines.js";

/** @type {Record<string, string>} */
const WHY_WITHHELD = {
  "not selected": t("sql.notSelected"),
  "not redactable": t("sql.notRedactable"),
  "not in source": t("sql.notInSource"),
  "not in history": t("sql.notInHistory"),
  "not in report": t("sql.notInReport"),
};

/**
 * @typedef {object} Statement
 * @property {string} source
 * @property {number | null} line
 * @property {string | null} text
 * @property {string | null} [routine]
 * @property {string | null} [link]
 * @property {string | null} [user]
 * @property {string | null} [withheld] Why there is no text. Older reports do not say.
 */

/**
 * A statement under its file and line, scrolled to its first marked line.
 * @param {Statement} statement
 * @param {Parameters<typeof highlighted>[1]} [tables]
 * @param {Parameters<typeof markLines>[1]} [ranges]
 */
export function statementBlock({ source, line, text, routine, link, user, withheld }, tables, ranges = []) {
  const linked = outsideLink(link, source || undefined);
  const details = [line && t("sql.line", { line }), user && t("sql.runBy", { user })].map((detail) =>
    detail ? t("format.comma") + detail : "",
  );
  const place = h("span", {}, linked ?? h("b", {}, localized(source)), details);
  const code = text ? highlighted(text, tables) : null;
  const runs = code && tables ? markLines(code, ranges) : [];
  let current = 0;
  const next = actionButton(
    t("sql.nextMark", { count: runs.length }),
    () => {
      current = (current + 1) % runs.length;
      goToLines(runs[current]);
      next.focus();
    },
    { class: "step-location" },
  );
  // By then it is in the document.
  if (runs.length) requestAnimationFrame(() => scrollToLines(runs[0]));
  const why = WHY_WITHHELD[withheld ?? ""] ?? (text === null && !link && t("sql.missing"));
  return h(
    "figure",
    { class: "statement", tabindex: -1 },
    h(
      "figcaption",
      {},
      place,
      routine && h("span", {}, tParts("sql.inRoutine", { routine: h("b", {}, routine) })),
      runs.length > 1 && next,
    ),
    code ? h("pre", { tabindex: 0 }, code) : why && h("p", { class: "muted" }, why),
  );
}
