import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { figureUnit } from "../model/figures.js";
import { readFilters } from "../model/filter.js";
import { dropDown } from "./dialog.js";
import { filterBar } from "./filter-bar.js";
import { kindLabel } from "./table-facts.js";

/** @typedef {import("../app.js").App} App */

/**
 * The filters and the colour, for views that are graphs. Other views place a `filterBar` themselves.
 * @param {App} app
 */
export function filterMenu(app) {
  const count = h("span", { class: "filter-count number" });
  const button = h("button", { class: "bar-button", type: "button" }, icon("filter"), "Filter", count);
  const menu = h("div", {
    id: "filters",
    class: "filter-menu",
    onbeforetoggle: () => menu.firstChild ?? menu.append(filterBar(app, { colour: true })),
  });
  const update = () => {
    const active = readFilters(app.store).count;
    button.hidden = !app.view?.stage || Boolean(app.view.unfiltered);
    if (button.hidden && menu.matches(":popover-open")) menu.hidePopover();
    button.classList.toggle("set", active > 0);
    button.title = describeFilters(app) || "Filter and colour the graph";
    count.textContent = active ? String(active) : "";
  };
  return { parts: dropDown(button, menu), update };
}

/**
 * "Only shop.core, own cost ≥ 5 CRU/day", or "" with no filter.
 * @param {App} app
 */
export function describeFilters({ model, store }) {
  const { schema, kind, min, owner, count } = readFilters(store);
  const parts = [
    schema !== null && (schema || "tables with no schema"),
    owner !== null && (owner ? `tables of ${owner}` : "tables with no owner"),
    kind && kindLabel(kind),
    min && `own cost ≥ ${min} ${figureUnit("own_cost", model.about)}`,
  ];
  return count ? `Only ${parts.filter(Boolean).join(", ")}` : "";
}
