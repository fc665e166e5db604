// The cost that flows from the groups that build tables to the groups that consume them.

import { queryCostKept, untraced } from "./allocation.js";

/** @typedef {{from: number, to: number, cost: number}} Flow Each end is a row of the grouping, OTHERS or REST. */

/** Stands for the smaller groups, which share one place in the diagram. */
export const OTHERS = -1;
/** Stands for the tables that are not selected, or whose cost is unknown. */
export const REST = -2;
const MOST_ON_A_SIDE = 9;

/**
 * The flows among all groups or, if `chosen` is a row, those into and out of that group.
 * @param {import("./model.js").Model} model
 * @param {import("./allocation.js").Allocation} allocation
 * @param {import("./allocation.js").Grouping} grouping
 * @param {number} chosen
 * @returns {Flow[]}
 */
export function costFlows(model, allocation, { rows, row_of }, chosen) {
  const own = rows.map((row) => (row.tables ? (row.own_cost ?? 0) : 0));
  const allocated = rows.map((row) => (row.tables ? (row.allocated_cost ?? 0) : 0));
  const hasRest = rows.some((row) => row.kind === "rest");

  /**
   * Adds up traced DML cost by group. The queries of the tables that were traced stay in their own group.
   * @param {"sourcesOf" | "consumersOf"} trace
   * @param {(row: number) => boolean} isTraced
   */
  const byGroup = (trace, isTraced) => {
    const traced = rows.map((_, row) => isTraced(row));
    const costs = allocation[trace]((table) => traced[row_of[table]]);
    const sums = rows.map(() => 0);
    for (let table = 0; table < costs.length; table++) {
      sums[row_of[table]] += costs[table] + (traced[row_of[table]] ? queryCostKept(model, table) : 0);
    }
    return sums;
  };

  /** @type {Map<string, Flow>} */
  const flows = new Map();
  /** @type {(from: number, to: number, cost: number) => void} */
  const add = (from, to, cost) => {
    const key = `${from} ${to}`;
    if (cost > 0) flows.set(key, { from, to, cost: cost + (flows.get(key)?.cost ?? 0) });
  };
  /** @type {(total: number, traced: number) => number} */
  const rest = (total, traced) => (hasRest ? untraced(total, traced) : 0);

  if (chosen >= 0) {
    const sources = byGroup("sourcesOf", (row) => row === chosen);
    const consumers = byGroup("consumersOf", (row) => row === chosen);
    const [left, right] = [places(sources, chosen), places(consumers, chosen)];
    for (const row of rows.keys()) {
      add(left[row], chosen, sources[row]);
      if (row !== chosen) add(chosen, right[row], consumers[row]);
    }
    add(REST, chosen, rest(allocated[chosen], total(sources)));
    add(chosen, REST, rest(own[chosen], total(consumers)));
    return [...flows.values()];
  }
  const [left, right] = [places(own), places(allocated)];
  const sent = rows.map(() => 0);
  for (const place of new Set(right)) {
    const sources = byGroup("sourcesOf", (row) => right[row] === place);
    for (const row of rows.keys()) {
      add(left[row], place, sources[row]);
      sent[row] += sources[row];
    }
    add(REST, place, rest(total(allocated.filter((_, row) => right[row] === place)), total(sources)));
  }
  for (const row of rows.keys()) add(left[row], REST, rest(own[row], sent[row]));
  return [...flows.values()];
}

/**
 * Each row's place on one side of the diagram: its own if it is among the largest, and OTHERS if not.
 * @param {number[]} costs
 * @param {number} [chosen] A row that always has its own place.
 */
function places(costs, chosen) {
  const ranked = [...costs.keys()].filter((row) => costs[row] > 0).sort((a, b) => costs[b] - costs[a]);
  const shown = new Set(ranked.length > MOST_ON_A_SIDE ? ranked.slice(0, MOST_ON_A_SIDE - 1) : ranked);
  return costs.map((_, row) => (shown.has(row) || row === chosen ? row : OTHERS));
}

/** @param {number[]} costs */
function total(costs) {
  return costs.reduce((sum, cost) => sum + cost, 0);
}
