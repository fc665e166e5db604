import { h } from "../core/dom.js";
import { t } from "../core/text.js";
import { columnFinder } from "../model/column-search.js";
import { openColumns } from "../model/columns.js";
import { marksOf } from "../model/text-search.js";
import { markedName, NO_RESULTS, resultRow, TYPING_PAUSE_MS } from "./results.js";

/** @typedef {import("./combobox.js").Results} Results */

/** Up to this many columns, a search of them fits in a keystroke. */
const QUICKLY_SEARCHED = 30_000;

/**
 * Finds columns for the search box. They are opened, and many are searched, only once the typing pauses, so
 * that tables are found as fast as ever.
 * @param {import("../app.js").App} app
 * @param {() => void} onFound Asks for the same query again.
 * @returns {(query: string) => Results}
 */
export function columnSearch(app, onFound) {
  const { model } = app;
  /** @type {import("../model/columns.js").Columns | null} */
  let columns = null;
  let last = { query: "", results: NO_RESULTS };
  let timer = 0;

  /** @type {(opened: import("../model/columns.js").Columns, query: string) => Results} */
  const search = (opened, query) => {
    const { items, words } = model.once("columnFinder", () => columnFinder(model, opened))(query);
    /** @param {number} index */
    const at = (index) => ({ table: opened.tableOf[items[index]], name: opened.names[items[index]] });
    return {
      count: items.length,
      close: false,
      row(index) {
        const { table, name } = at(index);
        const full = `${model.names[table]}.${name}`;
        const label = markedName(full, marksOf(full, words, { last: true }), {
          schema: model.names[table],
          short: name,
        });
        return [...resultRow("column", label, ""), h("span", { class: "row-note" }, t("result.column"))];
      },
      pick: (index) => app.trace(at(index).table, at(index).name),
    };
  };

  return (query) => {
    clearTimeout(timer);
    if (!query.trim() || !model.hasPart("columns")) return NO_RESULTS;
    if (query === last.query) return last.results;
    if (columns && columns.names.length <= QUICKLY_SEARCHED) return search(columns, query);
    timer = setTimeout(async () => {
      columns = await openColumns(model);
      last = { query, results: search(columns, query) };
      onFound();
    }, TYPING_PAUSE_MS);
    return { ...NO_RESULTS, pending: t("result.inColumns") };
  };
}
