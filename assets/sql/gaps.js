import { afterPaint, fill, h } from "../core/dom.js";
import { costUnit } from "../core/format.js";
import { formatNumber } from "../core/numbers.js";
import { localized, t } from "../core/text.js";
import { showWideDialog } from "../ui/dialog.js";
import { loading } from "../ui/notice.js";
import { pagedList } from "../ui/paged-list.js";
import { card, lead } from "../ui/sheet.js";
import { statementBlock } from "./statement.js";

/** @typedef {import("../app.js").App} App */
/** @typedef {import("../model/data.js").GapsPart} GapsPart */

const MEANING = t("gaps.meaning");
const MOST_TABLES = 5;

/**
 * @param {App} app
 * @param {GapsPart} part
 * @param {number[]} gaps
 */
function gapList({ model, store }, part, gaps) {
  /** @param {number} table */
  const link = (table) => {
    const name = model.names[table];
    const href = store.link({ view: "focus", focus: name, table: name, at: null, column: null });
    const onclick = (/** @type {any} */ event) => event.target.closest("dialog")?.close();
    return h("a", { class: "sheet-link", href, onclick }, name);
  };
  /** @param {number} gap */
  const block = (gap) => {
    const [cost, tables] = [part.costs?.[gap] ?? null, part.tables[gap]];
    const others = tables.length > MOST_TABLES && t("gaps.others", { count: tables.length - MOST_TABLES });
    return h(
      "div",
      { class: "gap" },
      h(
        "h3",
        {},
        h("span", {}, localized(part.reasons[gap])),
        cost !== null && h("span", { class: "number" }, `${formatNumber(cost)} ${costUnit(model.about)}`),
      ),
      tables.length > 0 &&
        h("p", { class: "muted" }, t("script.writes"), tables.slice(0, MOST_TABLES).map(link), others),
      statementBlock({
        source: part.sources[gap],
        line: part.lines[gap],
        text: part.texts[gap],
        user: part.users?.[gap],
      }),
    );
  };
  return pagedList(gaps, block, 10);
}

/**
 * The section of Sources that lists every gap.
 * @param {App} app
 */
export function gapsSection(app) {
  const { about } = app.model;
  if (!about.sql) return null;

  if (!app.model.hasPart("gaps")) return { element: card(t("gaps.title"), null, lead(t("gaps.none"))) };
  const body = h("div", {}, loading(t("gaps.opening")));
  app.model
    .part("gaps")
    .then((/** @type {GapsPart} */ part) => fill(body, gapList(app, part, [...part.reasons.keys()])));
  const count = h(
    "span",
    { class: "muted" },
    t(about.unit ? "gaps.countByCost" : "gaps.count", { count: about.sql.gaps }),
  );
  return { element: card(t("gaps.title"), count, lead(MEANING), body) };
}

/**
 * A button that appears if the statements that write a table have gaps, and lists them.
 * @param {App} app
 * @param {number} table
 */
export function gapBadge(app, table) {
  const { model } = app;
  if (!model.hasPart("gaps")) return null;
  const badge = h("button", { class: "badge gap-badge", type: "button", hidden: true, title: MEANING });
  const open = async () => {
    /** @type {GapsPart} */
    const part = await model.part("gaps");
    const gaps = [...part.tables.keys()].filter((gap) => part.tables[gap].includes(table));
    badge.hidden = !gaps.length;
    badge.textContent = t("gaps.badge", { count: gaps.length });
    const title = t("gaps.ofTable", { table: model.names[table] });
    badge.onclick = () => showWideDialog(title, lead(MEANING), gapList(app, part, gaps));
  };
  // The panel is painted first.
  afterPaint().then(open);
  return badge;
}
