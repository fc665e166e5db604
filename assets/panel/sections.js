import { fill, h } from "../core/dom.js";
import { formatShare, splitName, theseDays } from "../core/format.js";
import { icon } from "../core/icons.js";
import { t } from "../core/text.js";
import { figureUnit } from "../model/figures.js";
import { largestFew } from "../model/ranking.js";
import { usesSection } from "../sql/uses.js";
import { outsideLink } from "../ui/link.js";
import { markdown } from "../ui/markdown.js";
import { figureList } from "../ui/table-facts.js";
import { tableRow } from "../ui/table-row.js";
import { VirtualList } from "../ui/virtual-list.js";
import { activityList, dailyCost } from "./activity.js";
import { allocationSection } from "./allocation.js";
import { changeSection } from "./changes.js";
import { healthSection } from "./health.js";

/** @typedef {(app: import("../app.js").App, table: number) => HTMLElement | null} Section */

const HEADLINE = ["own_cost", "cumulative_cost", "saving"];
const DETAIL = ["dml_cru", "query_cru", "dml_job_cnt", "query_job_cnt"];
/** Figures this large do not fit side by side, so each gets a line of its own. */
const TOO_WIDE = 1e6;
const MOST_EXPENSIVE = 3;
const ROW_HEIGHT = 24;
const LINE_HEIGHT = 15;
const LETTERS_IN_A_LINE = 32;
const MOST_LINES = 8;
const MOST_NAMES_MEASURED = 500;

/**
 * A list of tables. If their names are long, its rows are tall enough to wrap them.
 * @param {import("../app.js").App} app
 * @param {string} label
 * @param {Int32Array | number[]} tables
 * @param {(table: number) => string} note
 */
function tableList(app, label, tables, note) {
  const widths = Array.from(tables.slice(0, MOST_NAMES_MEASURED), (table) => {
    const { short } = splitName(app.model.names[table]);
    // A Chinese character is as wide as two letters.
    return short.length + (short.match(/[\u2e80-\uffef]/g)?.length ?? 0);
  });
  const lines = Math.min(Math.ceil(Math.max(1, ...widths) / LETTERS_IN_A_LINE), MOST_LINES);
  const { element } = new VirtualList({
    label,
    count: tables.length,
    // Wrapped names get one more line, for the schema.
    rowHeight: ROW_HEIGHT + (lines > 1 ? lines * LINE_HEIGHT : 0),
    row: (index) => tableRow(app.model, tables[index], note(tables[index])),
    onPick: (index) => app.select(tables[index]),
  });
  element.classList.toggle("long-names", lines > 1);
  return element;
}

/**
 * What the sources say of a table, and where it can be opened.
 * @param {import("../model/model.js").Model} model
 * @param {number} table
 */
export function description(model, table) {
  if (!model.hasPart("details")) return null;
  const element = h("div", { class: "panel-description", hidden: true });
  model.part("details").then((/** @type {import("../model/data.js").DetailsPart} */ details) => {
    const text = details.descriptions?.[table];
    fill(element, text && markdown(text), outsideLink(details.links?.[table]));
    element.hidden = !element.firstChild;
  });
  return element;
}

/** @type {Section} */
const costSection = ({ model }, table) => {
  const headline = figureList(model, table, HEADLINE);
  const detail = figureList(model, table, DETAIL);
  if ([...HEADLINE, ...DETAIL].every((key) => (model.figure(key, table) ?? 0) < TOO_WIDE)) {
    headline?.classList.add("headline");
    detail?.classList.add("paired");
  }
  return h(
    "section",
    { class: "panel-cost" },
    headline ?? h("p", { class: "muted" }, t("panel.noCost")),
    model.figure("unread", table) === 1 && unreadNote(model.about),
    failingNotes(model, table),
    dailyCost(model, table),
    detail,
    activityList(model, table),
  );
};

/**
 * @param {import("../model/model.js").Model} model
 * @param {number} table
 */
function failingNotes({ failing, graph: { from, to }, names }, table) {
  /** @type {(here: Int32Array, there: Int32Array, describe: (tables: string) => string) => HTMLElement | null} */
  const note = (here, there, describe) => {
    const others = [...failing].filter((edge) => here[edge] === table).map((edge) => names[there[edge]]);
    if (!others.length) return null;
    const which = others.length === 1 ? others[0] : t("cost.tables", { count: others.length });
    return h("p", { class: "panel-failing", title: others.join("\n") }, describe(which));
  };
  return [
    note(to, from, (tables) => t("panel.failingFrom", { tables })),
    note(from, to, (tables) => t("panel.failingTo", { tables })),
  ];
}

/** @param {import("../model/data.js").About} about */
function unreadNote(about) {
  const title = t("panel.unreadHint");
  return h("p", { class: "panel-unread", title }, t("panel.unread", { days: theseDays(about) }));
}

/**
 * The upstream tables that add most to the cumulative cost.
 * @type {Section}
 */
const expensiveSection = (app, table) => {
  const { model } = app;
  const shares = model.dmlShares;
  const total = model.figure("cumulative_cost", table);
  if (!shares || !total) return null;
  const tables = largestFew(model.reach(table, "upstream").tables, shares, MOST_EXPENSIVE);
  if (!tables.length) return null;
  const list = tableList(app, t("panel.expensiveList"), tables, (other) =>
    formatShare(shares[other] ?? 0, total),
  );
  const note = h(
    "span",
    { class: "muted", title: t("panel.expensiveDefinition") },
    t("panel.expensiveUnit", { unit: figureUnit("dml_cru", model.about) }),
  );
  return h("section", { class: "panel-expensive" }, h("h3", {}, t("panel.expensive"), " ", note), list);
};

/**
 * Every table on one side, nearest first.
 * @param {"upstream" | "downstream"} side
 * @param {string} title
 * @param {string} none What to say when there is none.
 * @returns {Section}
 */
const reachSection = (side, title, none) => (app, table) => {
  const { tables, distance, direct } = app.model.reach(table, side);
  /** @param {number} other */
  const directLabel = (other) => {
    const [from, to] = side === "upstream" ? [other, table] : [table, other];
    return app.model.failing.size && app.model.failing.has(app.model.edgeBetween(from, to))
      ? t("panel.failing")
      : t("panel.direct");
  };
  const list = tableList(app, t("panel.sideTables", { side: title }), tables, (other) =>
    distance[other] === 1 ? directLabel(other) : t("panel.distance", { count: distance[other] }),
  );
  const counts = t("panel.reach", { count: tables.length, direct });
  return h(
    "section",
    { class: side },
    h("h3", {}, icon(side), `${title} `, tables.length > 0 && h("span", { class: "muted number" }, counts)),
    tables.length ? list : h("p", { class: "muted" }, none),
  );
};

/**
 * The panel's sections, from the top.
 * @type {Section[]}
 */
export const SECTIONS = [
  healthSection,
  changeSection,
  costSection,
  expensiveSection,
  reachSection("upstream", t("cost.upstream"), t("panel.noUpstream")),
  reachSection("downstream", t("cost.downstream"), t("panel.noDownstream")),
  (app, table) => allocationSection(app, table, tableList),
  ({ model }, table) => usesSection(model, (used) => used === table, { withAnyTable: false }),
];
