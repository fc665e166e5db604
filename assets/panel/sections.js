import { h } from "../core/dom.js";
import { formatCount, plural } from "../core/format.js";
import { icon } from "../core/icons.js";
import { figureList } from "../ui/table-facts.js";
import { tableRow } from "../ui/table-row.js";
import { VirtualList } from "../ui/virtual-list.js";

/** @typedef {(app: import("../app.js").App, table: number) => HTMLElement | null} Section */

/** @type {Section} */
const figuresSection = ({ model }, table) => {
  const figures = figureList(model, table);
  return figures && h("section", {}, figures);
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
  const list = new VirtualList({
    label: `${title} tables`,
    count: tables.length,
    row(index) {
      const steps = distance[tables[index]];
      return tableRow(app.model, tables[index], steps === 1 ? "direct" : plural(steps, "step"));
    },
    onPick: (index) => app.select(tables[index]),
  });
  const counts = `${plural(tables.length, "table")}, ${formatCount(direct)} direct`;
  return h(
    "section",
    { class: side },
    h("h3", {}, icon(side), `${title} `, tables.length > 0 && h("span", { class: "muted number" }, counts)),
    tables.length ? list.element : h("p", { class: "muted" }, none),
  );
};

/**
 * The panel's sections, from the top.
 * @type {Section[]}
 */
export const SECTIONS = [
  figuresSection,
  reachSection("upstream", "Upstream", "Nothing in this report feeds it."),
  reachSection("downstream", "Downstream", "It feeds nothing in this report."),
];
