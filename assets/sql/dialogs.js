import { h } from "../core/dom.js";
import { t } from "../core/text.js";
import { showDialog } from "../ui/dialog.js";
import { isDialogKey, NO_DIALOG } from "./dialog-links.js";
import { showEdgeSql, showTableSql } from "./edge-dialog.js";
import { showHop } from "./hop-dialog.js";

/** @typedef {import("../app.js").App} App */

/**
 * Keeps open the SQL dialog that the URL names, and no other.
 * @param {App} app
 */
export function followDialogLinks(app) {
  const { store } = app;
  /** @type {HTMLDialogElement | null} */
  let current = null;
  const update = () => {
    current?.close();
    current?.remove();
    const dialog = linkedDialog(app);
    current = dialog;
    // The `close` event comes a moment later, by when the user may have asked for the same dialog again.
    dialog?.addEventListener("cancel", () => store.set(NO_DIALOG));
    dialog?.addEventListener("close", () => current === dialog && store.set(NO_DIALOG));
  };
  store.subscribe((changed) => [...changed].some(isDialogKey) && update());
  update();
}

/** @param {App} app */
function linkedDialog(app) {
  const { model, store } = app;
  const [table, edge, hop] = ["sql", "edge", "hop"].map((key) => store.get(key));
  if (table !== null) {
    const index = model.indexOf(table);
    const hasEdges = index >= 0 && model.degree(index, "upstream") + model.degree(index, "downstream") > 0;
    return hasEdges ? showTableSql(model, index) : notFound(t("edge.noneOf", { table }));
  }
  if (edge === null) return null;
  const names = edge.split("\n");
  const [from, to = -1] = names.map((name) => model.indexOf(name));
  if (from >= 0 && to >= 0) {
    if (hop !== null && model.hasPart("columns")) return showHop(app, from, to, hop.split("\n"));
    if (model.edgeBetween(from, to) >= 0) return showEdgeSql(model, from, to);
  }
  return notFound(t("edge.noneBetween", { from: names[0], to: names[1] ?? "?" }));
}

/** @param {string} message */
function notFound(message) {
  return showDialog(t("edge.noneTitle"), h("p", { class: "muted" }, message));
}
