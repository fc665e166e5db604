import { h } from "../core/dom.js";
import { t } from "../core/text.js";
import { DataGrid } from "./data-grid.js";
import { tableRow } from "./table-row.js";

/**
 * A group, which goes by its first table, or one table of the open group.
 * @typedef {object} GroupRow
 * @property {number[]} tables
 * @property {number} group
 * @property {boolean} [inner]
 */

/** @typedef {{element: HTMLElement, update: (changed: Set<string> | null) => void}} Part */

const EXPLAINED_ROW_HEIGHT = 54;

/**
 * Groups of tables, of which one at a time opens into its members. A group of one is just its table.
 * @param {import("../app.js").App} app
 * @param {object} options
 * @param {string} options.label
 * @param {string} options.heading Of the first column.
 * @param {string} options.key The store's key for the open group.
 * @param {number[][]} options.groups
 * @param {import("./data-grid.js").Column<GroupRow>[]} options.columns
 * @param {boolean} [options.startOpen] Opens the first group that has members.
 * @param {(row: GroupRow) => {action: HTMLElement | null, evidence: string}} [options.explain] Gives each row
 *   a tag before its name, and a second line.
 * @returns {Part}
 */
export function groupGrid(app, { label, heading, key, groups, columns, startOpen, explain }) {
  const { model, store } = app;
  /** @type {GroupRow[]} */
  const closed = groups.map((tables, group) => ({ tables, group }));
  const tree = groups.some((tables) => tables.length > 1);
  const openAtFirst = startOpen ? groups.find((tables) => tables.length > 1) : undefined;
  // With no key in the URL that group is open, so closing it takes an empty one.
  const noneOpen = openAtFirst ? "" : null;
  let [open, selected] = [-1, -1];

  /** @param {GroupRow} row */
  const name = (row) => {
    const { tables, inner } = row;
    const marker = tree && h("i", { class: tables.length > 1 ? "twisty" : inner ? "indent" : "leaf" });
    const title = [
      ...tableRow(model, tables[0]),
      tables.length > 1 &&
        h("span", { class: "more number" }, t("cost.moreTables", { count: tables.length - 1 })),
    ];
    if (!explain) return [marker, ...title];
    const { action, evidence } = explain(row);
    return [marker, h("div", { class: "explained" }, action, h("div", {}, title), h("small", {}, evidence))];
  };
  const grid = new DataGrid({
    label,
    tree,
    rowHeight: explain && EXPLAINED_ROW_HEIGHT,
    columns: [{ key: "name", label: heading, cell: name }, ...columns],
    rowProps: ({ tables, group, inner }) => ({
      "aria-level": tree && (inner ? 2 : 1),
      "aria-expanded": tables.length > 1 && String(group === open),
      "aria-selected": String(tables.length === 1 && tables[0] === selected),
    }),
    onPick({ tables, group }) {
      if (tables.length === 1) app.select(tables[0]);
      else store.set({ [key]: group === open ? noneOpen : model.names[tables[0]] });
    },
  });

  /** @param {Set<string> | null} changed */
  function update(changed) {
    selected = app.selected;
    if (changed && !changed.has(key)) return grid.refresh();
    const named = store.get(key);
    const first = typeof named !== "string" ? (openAtFirst?.[0] ?? -1) : model.indexOf(named);
    const before = open;
    open = first < 0 ? -1 : groups.findIndex((tables) => tables.length > 1 && tables.includes(first));
    if (open < 0) return grid.show(closed, changed && before >= 0 ? before : undefined);
    const members = groups[open].map((table) => ({ tables: [table], group: open, inner: true }));
    grid.show(closed.slice(0, open + 1).concat(members, closed.slice(open + 1)), open);
  }

  return { element: grid.element, update };
}
