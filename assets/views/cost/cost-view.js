import { h } from "../../core/dom.js";
import { sheet } from "../../ui/sheet.js";
import { tableList } from "./table-list.js";
import { totals } from "./totals.js";
import { treemap } from "./treemap.js";
import { trend } from "./trend.js";
import { whoPays } from "./who-pays.js";

/**
 * Where the money goes: in all, by day, by owner, by schema and by table.
 * @param {import("../../app.js").App} app
 * @returns {import("../index.js").View}
 */
export function costView(app) {
  const [map, payers, list] = [treemap(app), whoPays(app), tableList(app)];
  const charts = h("div", { class: "charts" }, trend(app), map.element);
  return {
    element: sheet("cost-sheet", totals(app.model), charts, payers.element, list.element),
    update(changed) {
      map.update();
      payers.update(changed);
      list.update(changed);
    },
  };
}
