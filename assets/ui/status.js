import { h } from "../core/dom.js";
import { STATUS_LOOKS } from "../model/health.js";
import { dimmedName } from "./table-row.js";

/** @param {import("../model/health.js").Status | null} status */
export function statusBadge(status) {
  return status && h("span", { class: `status-badge status-${status}` }, STATUS_LOOKS[status].word);
}

/**
 * A table's name, which selects it.
 * @param {import("../app.js").App} app
 * @param {number} table
 */
export function tableButton(app, table) {
  const props = { class: "health-table-link", onclick: () => app.select(table) };
  return h("button", props, dimmedName(app.model.names[table]));
}
