// Which tables lie between two others.

import { gather, groupByKey } from "../../layout/adjacency.js";
import { largestFirst } from "../../model/ranking.js";
import { neighbours, walk } from "../../model/walk.js";

/** @typedef {import("../../model/model.js").Model} Model */
/** @typedef {NonNullable<ReturnType<typeof routesBetween>>} Routes */

/**
 * The ways from one table to another, or null when there is none.
 * @param {Model} model
 * @param {number} source
 * @param {number} target
 */
export function routesBetween(model, source, target) {
  const [down, up] = [model.adjacency("downstream"), model.adjacency("upstream")];
  const forward = walk(down, source, target);
  if (!forward.distance[target]) return null;
  const backward = walk(up, target, source);
  const inner = forward.tables.filter((table) => backward.distance[table]);

  /**
   * The tables on a shortest way from a table to one end, by way of those already shown where there is a choice.
   * @param {number} table
   * @param {import("../../model/walk.js").Reach} reach From that end.
   * @param {Set<number>} shown
   */
  function wayTo(table, { origin, distance }, shown) {
    const way = [];
    for (let at = table; distance[at] > 1; ) {
      const steps = distance[at] - 1;
      const nearer = neighbours(origin === source ? up : down, at).filter(
        (next) => distance[next] === steps && next !== source && next !== target,
      );
      if (nearer.some((next) => shown.has(next))) break;
      at = largestFirst(nearer, model.figures.own_cost)[0];
      way.push(at);
    }
    return way;
  }

  const shortest = [source, ...wayTo(source, backward, new Set()), target];
  return {
    source,
    target,
    shortest,
    tableCount: inner.length + 2,
    pathCount: countPaths(down, source, target, inner),
    /**
     * How many of the paths use only these tables, or null with a cycle among them.
     * @param {number[]} tables
     */
    pathsAmong(tables) {
      const between = Int32Array.from(tables).filter((table) => table !== source && table !== target);
      return countPaths(down, source, target, between);
    },
    /**
     * Whole paths, the shortest and then the most expensive first, until they hold about this many tables.
     * @param {number} most
     */
    tables(most) {
      const shown = new Set(shortest);
      const byCost = largestFirst(inner, model.figures.own_cost);
      const lengths = byCost.map((table) => forward.distance[table] + backward.distance[table]);
      for (const table of gather(byCost, groupByKey(lengths, 2 * inner.length + 1).members)) {
        if (shown.size >= most) break;
        if (shown.has(table)) continue;
        const way = [...wayTo(table, forward, shown), table, ...wayTo(table, backward, shown)];
        for (const step of way) shown.add(step);
      }
      return [...shown];
    },
  };
}

/**
 * Null when a cycle lies on the way, since the paths then have no number.
 * @param {import("../../layout/adjacency.js").Adjacency} down
 * @param {number} source
 * @param {number} target
 * @param {Int32Array} inner
 */
function countPaths({ start, target: ends }, source, target, inner) {
  const unmet = new Int32Array(start.length);
  const onWay = new Uint8Array(start.length);
  for (const table of [target, ...inner]) onWay[table] = 1;
  for (const table of [source, ...inner]) {
    for (let at = start[table]; at < start[table + 1]; at++) unmet[ends[at]]++;
  }
  const paths = new Float64Array(start.length);
  paths[source] = 1;
  const ready = [source];
  for (const table of ready) {
    if (table === target) return paths[target];
    for (let at = start[table]; at < start[table + 1]; at++) {
      const next = ends[at];
      paths[next] += paths[table];
      if (onWay[next] && !--unmet[next]) ready.push(next);
    }
  }
  return null;
}
