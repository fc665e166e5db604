// The SQL dialogs are part of the URL, so that a link opens one and Back closes it.

/** `sql` is a table, `edge` two tables, and `hop` two of their columns. Names are separated by line breaks. */
export const NO_DIALOG = { sql: null, edge: null, hop: null };

/** @param {string} key */
export function isDialogKey(key) {
  return Object.hasOwn(NO_DIALOG, key);
}

/**
 * @param {import("../model/model.js").Model} model
 * @param {number} from
 * @param {number} to
 */
export function edgeLink(model, from, to) {
  return { ...NO_DIALOG, edge: `${model.names[from]}\n${model.names[to]}` };
}

/**
 * @param {import("../model/model.js").Model} model
 * @param {import("../model/columns.js").Columns} columns
 * @param {{from: number, to: number, indirect: boolean}} hop
 */
export function hopLink(model, columns, { from, to, indirect }) {
  const hop = [columns.names[from], columns.names[to], ...(indirect ? ["indirect"] : [])].join("\n");
  return { ...edgeLink(model, columns.tableOf[from], columns.tableOf[to]), hop };
}
