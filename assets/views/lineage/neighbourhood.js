// Which tables Focus shows, and in which column.

import { largestFirst } from "../../model/ranking.js";
import { neighbours } from "../../model/walk.js";

/** @typedef {import("../../model/model.js").Model} Model */
/** @typedef {import("../../model/model.js").Side} Side */
/** @typedef {{table: number, side: Side}} Expansion */

/** @type {Side[]} */
export const SIDES = ["upstream", "downstream"];
/** As many cards as a laptop shows in one readable column. */
const PER_STEP = 10;
/** Past the first step, so that no one table takes the whole column. */
const PER_TABLE = 4;
export const PER_EXPANSION = 12;

/**
 * The tables around a centre: the most expensive few at each step, and then those that were asked for.
 * @param {Model} model
 * @param {number} centre
 * @param {object} choice
 * @param {Record<Side, number>} choice.depths
 * @param {Expansion[]} choice.expansions In the order in which they were made.
 * @param {ArrayLike<number | null> | null | undefined} choice.rankBy The figure that ranks the tables.
 * @param {Uint8Array | null} choice.passing Tables that pass the filters come first.
 */
export function neighbourhood(model, centre, { depths, expansions, rankBy, passing }) {
  /** @type {Map<number, Side | null>} The side that each table is drawn on. */
  const shown = new Map([[centre, null]]);
  /** @param {Int32Array} tables */
  const ranked = (tables) => largestFirst(largestFirst(tables, rankBy), passing);
  /** @type {(table: number, side: Side) => Int32Array} */
  const hidden = (table, side) => neighbours(model.adjacency(side), table).filter((next) => !shown.has(next));

  const frontier = { upstream: [centre], downstream: [centre] };
  for (let step = 1; step <= Math.max(depths.upstream, depths.downstream); step++) {
    for (const side of SIDES) {
      if (step > depths[side]) continue;
      const each = Math.max(PER_TABLE, Math.ceil(PER_STEP / frontier[side].length));
      const offered = frontier[side].flatMap((table) => [...ranked(hidden(table, side)).subarray(0, each)]);
      frontier[side] = [...ranked(Int32Array.from(new Set(offered))).subarray(0, PER_STEP)];
      for (const table of frontier[side]) shown.set(table, side);
    }
  }
  for (const { table, side } of expansions) {
    if (!shown.has(table)) continue;
    for (const next of ranked(hidden(table, side)).subarray(0, PER_EXPANSION)) shown.set(next, side);
  }

  const tables = [...shown.keys()];
  const handles = tables.flatMap((table, card) =>
    SIDES.filter((side) => (shown.get(table) ?? side) === side)
      .map((side) => ({ table, card, side, hidden: hidden(table, side).length }))
      .filter(({ side, hidden }) => hidden || expansions.some((e) => e.table === table && e.side === side)),
  );
  /** @param {Side} side */
  const on = (side) => tables.filter((table) => shown.get(table) === side);
  const [before, after] = SIDES.map((side) => stepsOut(model, centre, on(side), side));
  const layers = Int32Array.from(tables, (table) => after.get(table) ?? -(before.get(table) ?? 0));
  return { tables, layers, handles, frontier };
}

/**
 * The longest way from the centre to each table of one side, so that edges run left to right.
 * A cycle is entered at the table that was found first.
 * @param {Model} model
 * @param {number} centre
 * @param {number[]} tables In the order found.
 * @param {Side} side
 */
function stepsOut(model, centre, tables, side) {
  const waiting = new Map(tables.map((table) => [table, 0]));
  const outward = new Map(
    [centre, ...tables].map((table) => [
      table,
      neighbours(model.adjacency(side), table).filter((next) => waiting.has(next)),
    ]),
  );
  for (const nexts of outward.values())
    for (const next of nexts) waiting.set(next, (waiting.get(next) ?? 0) + 1);
  const steps = new Map([[centre, 0]]);
  for (const ready = [centre]; waiting.size; ) {
    const table = ready.pop() ?? [...waiting.keys()][0];
    waiting.delete(table);
    for (const next of outward.get(table) ?? []) {
      const unmet = waiting.get(next);
      if (unmet === undefined) continue;
      steps.set(next, Math.max(steps.get(next) ?? 0, (steps.get(table) ?? 0) + 1));
      waiting.set(next, unmet - 1);
      if (unmet === 1) ready.push(next);
    }
  }
  return steps;
}
