import { h } from "../../core/dom.js";
import { formatCompact, formatCount } from "../../core/format.js";
import { t } from "../../core/text.js";
import { indexes } from "../../layout/adjacency.js";
import { figureUnit } from "../../model/figures.js";
import { tableFilter } from "../../model/filter.js";
import { largestFew } from "../../model/ranking.js";
import { tablePicker } from "../../ui/table-picker.js";
import { tableRow } from "../../ui/table-row.js";
import { VirtualList } from "../../ui/virtual-list.js";
import { filterNote } from "./actions.js";

const EACH = 6;

/**
 * What a view shows until it has a table: a picker, and the tables most worth a look.
 * @param {import("../../app.js").App} app
 * @param {string} question
 * @param {(table: number) => void} onPick
 */
export function startingPoints(app, question, onPick) {
  const { model } = app;
  const passing = tableFilter(app);
  const tables = indexes(model.graph.count);
  const offered = passing ? tables.filter((table) => passing[table]) : tables;
  /** @type {(title: string, unit: string, values: ArrayLike<number | null>, format: (value: number) => string) => HTMLElement | null} */
  const group = (title, unit, values, format) => {
    const best = largestFew(offered, values, EACH);
    if (!best.length) return null;
    const list = new VirtualList({
      label: title,
      count: best.length,
      row: (index) => tableRow(model, best[index], format(values[best[index]] ?? 0)),
      onPick: (index) => onPick(best[index]),
    });
    return h("section", {}, h("h3", {}, title, h("span", { class: "muted" }, unit)), list.element);
  };
  /** @type {(title: string, key: string) => HTMLElement | null} */
  const byFigure = (title, key) => {
    const values = model.figures[key];
    return values ? group(title, figureUnit(key, model.about), values, formatCompact) : null;
  };
  /** @type {(title: string, side: import("../../model/model.js").Side) => HTMLElement | null} */
  const byDegree = (title, side) => {
    const { start } = model.adjacency(side);
    const degrees = start.slice(1);
    for (let table = 0; table < degrees.length; table++) degrees[table] -= start[table];
    return group(title, t("lineage.unitTables"), degrees, formatCount);
  };
  const groups = [
    byFigure(t("lineage.mostExpensive"), "own_cost"),
    byFigure(t("lineage.mostQueried"), "query_job_cnt"),
    byDegree(t("lineage.feedsMost"), "downstream"),
    byDegree(t("lineage.mostInputs"), "upstream"),
  ];
  return h(
    "div",
    { class: "starting-points" },
    h("h2", {}, question),
    tablePicker(app, { label: t("lineage.chooseTable"), onPick }),
    filterNote(app),
    h("div", { class: "starting-groups" }, groups),
  );
}
