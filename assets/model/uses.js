// Statements that depend on a table or a column without an edge to show it: readers, exposures and gaps.

import { ROWS } from "./columns.js";

/** @typedef {import("./model.js").Model} Model */
/** @typedef {"read" | "write" | "exposure" | "gap"} UseKind */

/**
 * One statement's use of one table.
 * @typedef {object} Use
 * @property {UseKind} kind
 * @property {number | null} table Null for a gap that could hide a use of any table.
 * @property {string[]} columns Those that it names.
 * @property {string} source
 * @property {number | null} line
 * @property {string | null} routine
 * @property {string | null} reason
 */

/** @typedef {(table: number, column: string, kind: UseKind) => boolean} UseTest */

export const EVERY_COLUMN = "*";

/**
 * The uses that pass a test, certain ones first, and then the gaps that could hide a use of any table.
 * @param {Model} model
 * @param {UseTest} passes
 * @returns {Promise<Use[]>}
 */
export async function findUses(model, passes) {
  /** @type {import("./data.js").UsesPart | null} */
  const part = await model.part("uses");
  if (!part) return [];
  /** @type {Map<string, Use>} */
  const found = new Map();
  part.statements.forEach((statement, row) => {
    const [table, column, kind] = [part.tables[row], part.columns[row], part.kinds[row]];
    if (table !== null && !passes(table, column, kind)) return;
    const key = `${statement} ${table} ${kind}`;
    const use = found.get(key) ?? {
      kind,
      table,
      columns: [],
      source: part.sources[statement],
      line: part.lines[statement],
      routine: part.routines[statement],
      reason: part.reasons[statement],
    };
    found.set(key, use);
    if (column !== ROWS && kind === "read") use.columns.push(column);
  });
  const uses = [...found.values()];
  /** @param {Use} use */
  const location = ({ source, line }) => `${line} ${source}`;
  const named = new Set(uses.filter(({ kind, table }) => kind === "gap" && table !== null).map(location));
  /** @param {Use} use */
  const rank = (use) => (use.table === null ? 2 : Number(!isCertain(use)));
  return uses
    .filter((use) => use.table !== null || !named.has(location(use)))
    .sort((a, b) => rank(a) - rank(b));
}

/** @param {Use} use */
export function isCertain({ kind }) {
  return kind === "read" || kind === "write";
}

/**
 * What `impact` lists for a table. An exposure is left out, as it is already listed as a table downstream.
 * @param {number} origin
 * @param {Iterable<number>} downstream
 * @returns {UseTest}
 */
export function usesOfTables(origin, downstream) {
  const reached = new Set([origin, ...downstream]);
  return (table, column, kind) => {
    if (kind === "write") return table === origin;
    return reached.has(table) && (kind === "gap" || (kind === "read" && column === ROWS));
  };
}

/**
 * What `impact` lists for a column: the uses of it and of what it feeds, and the gaps on both sides.
 * @param {import("./columns.js").Columns} columns
 * @param {number} origin
 * @param {Record<import("./model.js").Side, Set<number>>} reached
 * @returns {UseTest}
 */
export function usesOfColumns(columns, origin, { upstream, downstream }) {
  const fed = [origin, ...downstream];
  const names = new Set(fed.map((at) => `${columns.tableOf[at]} ${columns.names[at].toLowerCase()}`));
  const [below, above] = [fed, [...upstream]].map((side) => new Set(side.map((at) => columns.tableOf[at])));
  return (table, column, kind) => {
    if (column === EVERY_COLUMN) return below.has(table) || (kind === "gap" && above.has(table));
    return kind === "read" && names.has(`${table} ${column.toLowerCase()}`);
  };
}
