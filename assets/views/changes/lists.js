// The lists of the Changes view, each as rows of one shape.

import { costUnit, formatCount } from "../../core/format.js";
import { formatNumber } from "../../core/numbers.js";
import { t } from "../../core/text.js";
import { describeMoves } from "../cost/wording.js";

/**
 * @typedef {object} Row
 * @property {string} table
 * @property {string} name The table's, or its column's.
 * @property {string} [upstream] In full, for an edge.
 * @property {import("../../model/changes.js").Change} [change]
 * @property {string} [kind]
 * @property {string | null} [column]
 * @property {string[]} [downstream]
 * @property {number} [downstream_count]
 * @property {number | null} [before]
 * @property {number | null} [after]
 * @property {boolean} [inner] It lies downstream of the open removal.
 */

/**
 * @typedef {object} List
 * @property {string} id The value of `list` in the URL.
 * @property {string} title
 * @property {Row[] | null} rows Null when the two reports cannot be compared in this.
 * @property {string} figure
 * @property {string} remark
 * @property {string} [overall] What moved beyond the rows.
 */

/** @type {(table: string, column?: string | null) => string} */
const fullName = (table, column) => (column === undefined ? table : `${table}.${column || "(rows)"}`);

/** @param {Row} row */
export const keyOf = ({ upstream, name, kind }) => [upstream, name, kind].filter(Boolean).join(">");

/** @param {Row} row */
export const moveOf = ({ before, after }) => (after ?? 0) - (before ?? 0);

/** @param {number} value */
export const formatSigned = (value, format = formatNumber) =>
  `${value > 0 ? "+" : value < 0 ? "−" : ""}${format(Math.abs(value))}`;

/** @typedef {Omit<Row, "name"> & {upstream_column?: string | null}} Item */

/**
 * Removals come first, those that reach furthest at the top.
 * @param {string} id
 * @param {string} title
 * @param {Item[] | null} added
 * @param {Item[] | null} removed
 * @returns {List}
 */
function addedAndRemoved(id, title, added, removed) {
  if (!added || !removed) return notCompared(id, title);
  /** @type {(items: Item[], change: Row["change"]) => Row[]} */
  const rowsOf = (items, change) =>
    items.map((item) => ({
      ...item,
      change,
      name: fullName(item.table, item.column),
      upstream: item.upstream && fullName(item.upstream, item.upstream_column),
    }));
  const gone = rowsOf(removed, "removed").sort(
    (a, b) => (b.downstream_count ?? 0) - (a.downstream_count ?? 0),
  );
  const rows = gone.concat(rowsOf(added, "added"));
  const [came, went] = [added, removed].map(({ length }) => formatCount(length));
  const figure = [added.length && `+${came}`, removed.length && `−${went}`].filter(Boolean).join(" ");
  return { id, title, rows, figure, remark: t("changes.addedAndRemoved", { came, went }) };
}

/** @type {(id: string, title: string) => List} */
const notCompared = (id, title) => ({ id, title, rows: null, figure: "", remark: t("cost.cannotTell") });

/**
 * @param {import("../../model/changes.js").ChangesPart} changes
 * @param {import("../../model/data.js").About} about
 * @returns {List}
 */
function costMoves({ cost_moves: moves, total_move: total, unattributed_move: unattributed }, about) {
  const [id, title] = ["costs", t("changes.costs")];
  if (!moves) return notCompared(id, title);
  const rows = moves.map((move) => ({ ...move, name: move.table }));
  const [before, after] = [about.changes?.cost_before, about.cost?.total];
  const overall = describeMoves({ total, unattributed }, about);
  if (before == null || after == null || about.partial_costs?.includes("total"))
    return {
      overall,
      id,
      title,
      rows,
      figure: rows.length ? t("cost.tables", { count: rows.length }) : "",
      remark: t("changes.inOwnCost"),
    };
  const figure = rows.length || overall ? formatSigned(total ? after - before : 0) : "";
  const remark = t("changes.inAll", { before, after, unit: costUnit(about) });
  return { id, title, rows, figure, remark, overall };
}

/**
 * @param {import("../../model/changes.js").ChangesPart} changes
 * @param {import("../../model/data.js").About} about
 */
export function listsOf(changes, about) {
  const added = changes.tables_added.map((table) => ({ table }));
  const hasCost = changes.cost_moves || about.cost?.total != null || about.changes?.cost_before != null;
  const columns = about.sql ? changes.column_edges_added : null;
  return [
    addedAndRemoved("tables", t("cost.tablesHeading"), added, changes.tables_removed),
    addedAndRemoved("edges", t("changes.edges"), changes.edges_added, changes.edges_removed),
    addedAndRemoved("columns", t("changes.columnEdges"), columns, changes.column_edges_removed),
    ...(hasCost ? [costMoves(changes, about)] : []),
  ];
}
