import { fill, h } from "../core/dom.js";
import { formatMoney, formatShare } from "../core/format.js";
import { t } from "../core/text.js";
import { allocationOf, queryCostKept, untraced } from "../model/allocation.js";
import { definitionOf, formatFigure } from "../model/figures.js";
import { largestFew } from "../model/ranking.js";

/** @typedef {import("../app.js").App} App */

const MOST_SOURCES = 5;

/**
 * A table's allocated cost, and where it comes from: the table itself, and the largest upstream tables.
 * @param {App} app
 * @param {number} table
 * @param {(app: App, label: string, tables: number[], note: (table: number) => string) => HTMLElement} tableList
 */
export function allocationSection(app, table, tableList) {
  const { model } = app;
  if (!model.figures.allocated_cost || !model.hasPart("allocation")) return null;
  const total = model.figure("allocated_cost", table);
  const figure = total === null ? t("panel.unknown") : formatFigure("allocated_cost", total, model.about);
  const amounts = [figure, total && formatMoney(total, model.about)].filter(Boolean).join(" · ");
  const title = t("panel.definition", { definition: definitionOf("allocated_cost", model) });
  const body = h("div");
  const heading = h(
    "h3",
    { title },
    t("panel.allocated"),
    " ",
    h("span", { class: "muted number" }, amounts),
  );

  /** @param {import("../model/allocation.js").Splits} splits */
  function sources(splits) {
    /** @param {string} text */
    const sentence = (text) => h("p", { class: "muted" }, text);
    if (total === null) return sentence(t("panel.unpriced"));
    if (!splits.keepers[table]) return sentence(t("panel.passesOn"));
    if (!total) return null;
    /** @param {number} cost */
    const share = (cost) => formatShare(cost, total);
    /** @type {(label: string, cost: number) => HTMLElement | false} */
    const line = (label, cost) =>
      cost > 0 && h("p", { class: "allocation-line" }, label, h("span", { class: "number" }, share(cost)));

    const costs = allocationOf(model, splits).sourcesOf((other) => other === table);
    const [built, queries] = [costs[table], queryCostKept(model, table)];
    costs[table] = 0;
    const upstream = [];
    for (let other = 0; other < costs.length; other++) if (costs[other] > 0) upstream.push(other);
    const largest = largestFew(upstream, costs, MOST_SOURCES);
    /** @param {number[]} tables */
    const costOf = (tables) => tables.reduce((sum, other) => sum + costs[other], 0);
    const smaller = upstream.filter((other) => !largest.includes(other));
    const hidden = model.about.selected ? untraced(total, built + queries + costOf(upstream)) : 0;
    return [
      line(t("panel.itsQueries"), queries),
      line(t("panel.itsDml"), built),
      largest.length > 0 &&
        tableList(app, t("panel.allocatedSources"), largest, (other) => share(costs[other])),
      line(t("panel.moreTables", { count: smaller.length }), costOf(smaller)),
      line(t("panel.notSelected"), hidden),
    ];
  }

  model
    .part("allocation")
    .then((/** @type {import("../model/allocation.js").AllocationPart} */ { splits }) => {
      if (splits && app.selected === table) fill(body, sources(splits));
    });
  return h("section", { class: "panel-allocation" }, heading, body);
}
