import { t } from "../core/text.js";
import { ROWS } from "./columns.js";

/** @typedef {import("./columns.js").Columns} Columns */
/** @typedef {import("./model.js").Side} Side */

/**
 * One step of a trace, in the direction that data flows.
 * @typedef {object} Hop
 * @property {number} from
 * @property {number} to
 * @property {Side} side
 * @property {number} steps How many edges from the start its far end is, going this way.
 * @property {boolean} indirect
 * @property {boolean} implied It is no edge, but a table's rows bearing on one of its own columns.
 * @property {number} edge -1 if it is implied.
 * @property {string | null} expression
 */

/**
 * Every hop up and down from some columns, nearest first on each side.
 * @param {Columns} columns
 * @param {number[]} origins
 * @param {{indirect: boolean, mostSteps: number}} options
 */
export function traceColumns(columns, origins, options) {
  return [
    ...traceSide(columns, origins, "upstream", options),
    ...traceSide(columns, origins, "downstream", options),
  ];
}

/**
 * The columns that some hops reach on each side. For a whole trace, these are the rows of `impact`.
 * @param {Hop[]} hops
 * @param {number[]} origins
 */
export function reachedColumns(hops, origins) {
  /** @type {Record<Side, Set<number>>} */
  const reached = { upstream: new Set(), downstream: new Set() };
  for (const { side, from, to } of hops) reached[side].add(side === "upstream" ? from : to);
  for (const side of Object.values(reached)) for (const origin of origins) side.delete(origin);
  return reached;
}

/**
 * @param {Columns} columns
 * @param {number[]} origins
 * @param {Side} side
 * @param {{indirect: boolean, mostSteps: number}} options
 * @returns {Generator<Hop>}
 */
function* traceSide(columns, origins, side, { indirect, mostSteps }) {
  const { start, target, edge } = columns.adjacency(side);
  const up = side === "upstream";
  const seen = new Uint8Array(columns.names.length);
  /** @type {Map<number, number>} */
  const rowsOf = new Map();
  /** @type {(column: number, list: number[]) => void} */
  const reach = (column, list) => {
    if (!seen[column]) list.push(column);
    seen[column] = 1;
  };
  /** What chooses a table's rows bears on all of its columns. @param {number} column */
  const impliedBy = (column) => {
    const table = columns.tableOf[column];
    if (!indirect || columns.isRows(column) === up) return [];
    if (!up) return columns.of(table);
    const rows = rowsOf.get(table) ?? columns.find(table, ROWS);
    rowsOf.set(table, rows);
    return rows >= 0 && start[rows + 1] > start[rows] ? [rows] : [];
  };
  /** @type {(near: number, far: number) => {from: number, to: number, side: Side}} */
  const between = (near, far) => ({ from: up ? far : near, to: up ? near : far, side });

  let level = [...origins];
  for (const origin of origins) seen[origin] = 1;
  for (let steps = 0; level.length && steps < mostSteps; steps++) {
    // An implied hop stays in its table, so it adds no step. The loop takes in what it appends.
    for (const near of level) {
      for (const far of impliedBy(near)) {
        if (steps || origins.length === 1) {
          yield { ...between(near, far), steps, indirect: true, implied: true, edge: -1, expression: "" };
        }
        reach(far, level);
      }
    }
    /** @type {number[]} */
    const next = [];
    for (const near of level) {
      for (let at = start[near]; at < start[near + 1]; at++) {
        const isIndirect = columns.indirect[edge[at]] === 1;
        if (isIndirect && !indirect) continue;
        const expression = columns.expression(edge[at]);
        yield {
          ...between(near, target[at]),
          steps: steps + 1,
          indirect: isIndirect,
          implied: false,
          edge: edge[at],
          expression,
        };
        reach(target[at], next);
      }
    }
    level = next;
  }
}

/**
 * A hop's expression, or what stands in for one.
 * @param {Pick<Hop, "expression" | "implied" | "indirect">} hop
 */
export function describeHop({ expression, implied, indirect }) {
  if (implied) return t("hop.implied");
  if (expression === null) return t("hop.noExpression");
  return expression || (indirect ? t("hop.affectsRows") : t("hop.copied"));
}
