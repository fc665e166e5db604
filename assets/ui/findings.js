import { h } from "../core/dom.js";
import { withoutDatabase } from "../core/format.js";
import { icon } from "../core/icons.js";
import { localized, t } from "../core/text.js";

/** @typedef {import("../model/data.js").Finding} Finding */

/**
 * Each kind of finding's icon, and the view that explains it.
 * @type {Record<Finding["kind"], {symbol: string, state: Record<string, string>}>}
 */
const KINDS = {
  health: { symbol: "warning", state: { view: "health" } },
  rises: { symbol: "rise", state: { view: "savings", list: "rises" } },
  unread: { symbol: "pause", state: { view: "savings", list: "unread" } },
  overbuilt: { symbol: "pause", state: { view: "savings", list: "overbuilt" } },
  breakages: { symbol: "warning", state: { view: "changes" } },
  changes: { symbol: "twoWay", state: { view: "changes" } },
  cost_moves: { symbol: "twoWay", state: { view: "changes", list: "costs" } },
};

/**
 * The strip above the first screen's graph, or null when there is nothing to say. It is one row at any width,
 * so the graph stays in place when the panel opens.
 * @param {import("../app.js").App} app
 */
export function findingsStrip(app) {
  const findings = app.model.about.findings ?? [];
  if (!findings.length) return null;
  return h(
    "nav",
    { class: "findings", "aria-label": t("findings.label") },
    findings.map((finding) => findingLink(app, finding)),
  );
}

/**
 * @param {import("../app.js").App} app
 * @param {Finding} finding
 */
function findingLink(app, finding) {
  const { kind, table, column } = finding;
  const [title, summary, detail] = [finding.title, finding.summary, finding.detail].map(localized);
  const { symbol, state } = KINDS[kind];
  const suffix = column ? `.${column}` : "";
  const sentence = table ? `${table}${suffix} ${detail}` : detail;
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    // Filters are cleared too, since they could hide the table that the finding names.
    app.store.set({ ...Object.fromEntries(app.store.keys().map((key) => [key, null])), ...state });
    app.focusView();
  };
  const props = {
    class: `finding finding-${kind}`,
    href: `#${new URLSearchParams(state)}`,
    title: t("findings.tooltip", { title, summary, sentence }),
    onclick,
    // A browser leaves a link where it is if any part of it shows.
    onfocus: () =>
      link.matches(":focus-visible") && link.scrollIntoView({ block: "nearest", inline: "nearest" }),
  };
  /** @type {HTMLElement} */
  const link = h(
    "a",
    props,
    icon(symbol),
    h("span", { class: "finding-summary" }, h("b", {}, title), ` ${summary} `),
    h(
      "span",
      { class: "finding-detail" },
      table && [h("b", {}, withoutDatabase(table) + suffix), " "],
      h("span", {}, detail),
    ),
  );
  return link;
}
