import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { t } from "../core/text.js";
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
  const button = h(
    "button",
    { class: "bar-button", type: "button" },
    icon("filter"),
    h("span", { class: "bar-label" }, t("filter.filter")),
    count,
  );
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
    button.title = describeFilters(app) || t("filter.filterHint");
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
    schema !== null && (schema || t("filter.withoutSchema")),
    owner !== null && (owner ? t("filter.ownedBy", { owner }) : t("filter.withoutOwner")),
    kind && kindLabel(kind),
    min && t("filter.costFilter", { min: String(min), unit: figureUnit("own_cost", model.about) }),
  ];
  return count ? t("filter.only", { filters: parts.filter(Boolean).join(t("filter.listSeparator")) }) : "";
}
