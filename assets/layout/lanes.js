import { buildGrid } from "./grid.js";

/**
 * @typedef {object} Lanes
 * @property {import("./grid.js").Grid} grid Every link joins adjacent columns.
 * @property {Float64Array} level A first guess at how far down its column each cell is.
 * @property {Int32Array} cellOffset A long edge passes column c in cell cellOffset[edge] + c.
 */

const MOST_LANE_SLOTS = 60_000;

/**
 * Reserves room for long edges in the columns that they pass. Those of one source share a
 * lane; a source's only long edge shares with others like it that have the same target.
 * @param {import("./adjacency.js").Graph} graph
 * @param {import("./columns.js").Columns & { level: Float64Array }} columns
 * @returns {Lanes | null} Null if that takes too many cells.
 */
export function reserveLanes(graph, { column, columnCount, level }) {
  const { count, from, to } = graph;
  const { laneOf, reach } = shareLanes(graph, column);
  const cellCount = reach.reduce((sum, length) => sum + length, count);
  if (cellCount - count > MOST_LANE_SLOTS) return null;

  const cellColumn = new Int32Array(cellCount);
  const cellLevel = new Float64Array(cellCount);
  cellColumn.set(column);
  cellLevel.set(level);
  const linkFrom = new Int32Array(from.length + cellCount - count);
  const linkTo = new Int32Array(linkFrom.length);
  linkFrom.set(from);
  linkTo.set(to);
  const laneOffset = new Int32Array(reach.length);
  for (let lane = 0, next = count; lane < reach.length; lane++) {
    if (!reach[lane]) continue;
    const owner = lane >> 2;
    const leftwards = lane & 1;
    const first = leftwards ? column[owner] - reach[lane] : column[owner] + 1;
    laneOffset[lane] = next - first;
    next += reach[lane];
    for (let step = 1, previous = owner; step <= reach[lane]; step++) {
      const c = column[owner] + (leftwards ? -step : step);
      const cell = laneOffset[lane] + c;
      cellColumn[cell] = c;
      cellLevel[cell] = level[owner];
      linkFrom[from.length + cell - count] = previous;
      linkTo[from.length + cell - count] = cell;
      previous = cell;
    }
  }
  const cellOffset = new Int32Array(from.length);
  for (let e = 0; e < from.length; e++) {
    const lane = laneOf[e];
    if (lane < 0) continue;
    const guest = lane >> 2 === from[e] ? to[e] : from[e];
    cellOffset[e] = laneOffset[lane];
    linkFrom[e] = guest;
    linkTo[e] = cellOffset[e] + column[guest] + (lane & 1 ? 1 : -1);
  }
  const grid = buildGrid(count, cellColumn, columnCount, { from: linkFrom, to: linkTo });
  return { grid, level: cellLevel, cellOffset };
}

/**
 * Lane 4v + 2i + l belongs to node v; i is 1 if it flows into v, and l is 1 if it lies left of v.
 * @param {import("./adjacency.js").Graph} graph
 * @param {Int32Array} column
 * @returns {{ laneOf: Int32Array, reach: Int32Array }} Each edge's lane or -1, and each lane's length.
 */
function shareLanes({ count, from, to }, column) {
  /** @param {number} e */
  const passed = (e) => Math.abs(column[to[e]] - column[from[e]]) - 1;
  const longOutputs = new Int32Array(count);
  for (let e = 0; e < from.length; e++) if (passed(e) > 0) longOutputs[from[e]]++;
  const laneOf = new Int32Array(from.length).fill(-1);
  const reach = new Int32Array(4 * count);
  for (let e = 0; e < from.length; e++) {
    if (passed(e) <= 0) continue;
    const backwards = Number(column[to[e]] < column[from[e]]);
    const lane = longOutputs[from[e]] > 1 ? 4 * from[e] + backwards : 4 * to[e] + 3 - backwards;
    laneOf[e] = lane;
    reach[lane] = Math.max(reach[lane], passed(e));
  }
  return { laneOf, reach };
}
