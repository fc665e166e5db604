import { buildAdjacency, groupByKey } from "./adjacency.js";

/**
 * Cells stacked in columns, joined by links that run left to right. The first cells
 * are the cards; the rest are places where a lane passes through a column.
 * @typedef {object} Grid
 * @property {number} cardCount
 * @property {number} columnCount
 * @property {Int32Array} column Each cell's column.
 * @property {Int32Array} start Column c is cells[start[c]] up to cells[start[c + 1]].
 * @property {Int32Array} cells Column after column, each from top to bottom.
 * @property {import("./adjacency.js").Adjacency} left
 * @property {import("./adjacency.js").Adjacency} right
 */

/**
 * @param {number} cardCount
 * @param {Int32Array} column
 * @param {number} columnCount
 * @param {{ from: Int32Array, to: Int32Array }} links In either direction. Those inside a column are dropped.
 * @returns {Grid}
 */
export function buildGrid(cardCount, column, columnCount, { from, to }) {
  const leftEnd = new Int32Array(from.length);
  const rightEnd = new Int32Array(from.length);
  let linkCount = 0;
  for (let e = 0; e < from.length; e++) {
    const span = column[to[e]] - column[from[e]];
    if (!span) continue;
    leftEnd[linkCount] = span > 0 ? from[e] : to[e];
    rightEnd[linkCount++] = span > 0 ? to[e] : from[e];
  }
  const { start, members } = groupByKey(column, columnCount);
  return {
    cardCount,
    columnCount,
    column,
    start,
    cells: members,
    left: buildAdjacency(column.length, rightEnd.subarray(0, linkCount), leftEnd),
    right: buildAdjacency(column.length, leftEnd.subarray(0, linkCount), rightEnd),
  };
}

/**
 * Stacks each column's cells as they come in `order`, which holds them all.
 * @param {Grid} grid
 * @param {Int32Array} order
 */
export function stackInOrder({ start, cells, column }, order) {
  const next = start.slice();
  for (let i = 0; i < order.length; i++) cells[next[column[order[i]]]++] = order[i];
}

const INSERTION_SORT_LIMIT = 24;
const KEY_STEPS = 2 ** 28;

/**
 * Sorts one column by keys between 0 and 1. Ties keep their order.
 * @param {Grid} grid
 * @param {number} c
 * @param {Float64Array} key By cell.
 */
export function sortColumn({ start, cells }, c, key) {
  const first = start[c];
  const size = start[c + 1] - first;
  if (size <= INSERTION_SORT_LIMIT) {
    for (let i = first + 1; i < first + size; i++) {
      const cell = cells[i];
      let j = i;
      for (; j > first && key[cells[j - 1]] > key[cell]; j--) cells[j] = cells[j - 1];
      cells[j] = cell;
    }
    return;
  }
  // Key and row share one number, because a sort without a comparator is far faster.
  const before = cells.slice(first, first + size);
  const packed = new Float64Array(size);
  for (let i = 0; i < size; i++) packed[i] = Math.floor(key[before[i]] * KEY_STEPS) * size + i;
  packed.sort();
  for (let i = 0; i < size; i++) cells[first + i] = before[packed[i] - Math.floor(packed[i] / size) * size];
}

/**
 * Writes how far down its column each cell is, between 0 and 1.
 * @param {Grid} grid
 * @param {number} c
 * @param {Float64Array} level By cell.
 */
export function recordLevels({ start, cells }, c, level) {
  const size = start[c + 1] - start[c];
  for (let i = 0; i < size; i++) level[cells[start[c] + i]] = (i + 0.5) / size;
}

/**
 * How many passes over the grid a budget of cell and link visits pays for.
 * @param {Grid} grid
 * @param {number} budget
 * @param {number} fewest
 * @param {number} most
 */
export function affordablePasses(grid, budget, fewest, most) {
  const passes = Math.floor(budget / (1 + grid.cells.length + grid.left.target.length));
  return Math.max(fewest, Math.min(most, passes));
}
