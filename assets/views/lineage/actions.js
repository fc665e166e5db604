import { h } from "../../core/dom.js";
import { t } from "../../core/text.js";
import { NO_FILTERS } from "../../model/filter.js";
import { describeFilters } from "../../ui/filter-menu.js";

/** @typedef {import("../../app.js").App} App */

/**
 * @param {import("../../core/dom.js").Child} label
 * @param {() => void} onclick
 * @param {import("../../core/dom.js").Props} [props]
 */
export function actionButton(label, onclick, props) {
  return h("button", { class: "action", type: "button", onclick, ...props }, label);
}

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
  const clear = () => {
    app.store.set(NO_FILTERS);
    app.focusView();
  };
  return (
    filters &&
    h("p", { class: "filter-note" }, h("span", {}, filters), actionButton(t("stage.clearTheFilters"), clear))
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
    actionButton(t("stage.focus"), () => focusOn(app, table), { title: t("stage.focusHint") }),
    actionButton(t("stage.impact"), () => showImpact(app, table), {
      title: t("stage.impactHint"),
    }),
    actionButton(t("stage.pathTo"), () => app.select(table, { ...app.switchTo("paths"), from: name }), {
      title: t("stage.pathHint"),
    }),
  );
}
