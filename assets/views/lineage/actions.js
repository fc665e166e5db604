import { h } from "../../core/dom.js";
import { t } from "../../core/text.js";
import { NO_FILTERS } from "../../model/filter.js";
import { actionButton, vanishingButton } from "../../ui/buttons.js";
import { describeFilters } from "../../ui/filter-menu.js";

/** @typedef {import("../../app.js").App} App */

/**
 * @param {App} app
 * @param {number} table
 */
export function focusOn(app, table) {
  const view = app.viewId === "focus" ? { view: "focus", more: null } : app.switchTo("focus");
  app.select(table, { ...view, focus: app.model.names[table] });
}

/**
 * Opens everything downstream of a table. Filters left over from another view would hide part of the answer.
 * @param {App} app
 * @param {number} table
 */
export function showImpact(app, table) {
  app.select(table, { ...app.switchTo("impact"), ...NO_FILTERS, of: app.model.names[table] });
}

/**
 * Says which filters narrow a list, if any do, and offers to clear them.
 * @param {App} app
 */
export function filterNote(app) {
  const filters = describeFilters(app);
  return (
    filters &&
    h(
      "p",
      { class: "filter-note" },
      h("span", {}, filters),
      vanishingButton(app, t("filter.clearTheFilters"), () => app.store.set(NO_FILTERS)),
    )
  );
}

/**
 * The three questions to ask of a table.
 * @param {App} app
 * @param {number} table
 */
export function tableActions(app, table) {
  const name = app.model.names[table];
  return h(
    "div",
    { class: "table-actions" },
    actionButton(t("lineage.focus"), () => focusOn(app, table), { title: t("lineage.focusHint") }),
    actionButton(t("lineage.impact"), () => showImpact(app, table), {
      title: t("lineage.impactHint"),
    }),
    actionButton(t("lineage.pathTo"), () => app.select(table, { ...app.switchTo("paths"), from: name }), {
      title: t("lineage.pathHint"),
    }),
  );
}
