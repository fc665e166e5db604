import { degreeOf } from "./adjacency.js";

/** @typedef {import("./grid.js").Grid} Grid */

/** Pairs of links that one pass may compare, per link: dense columns would take cubic time. */
const COMPARISONS_PER_LINK = 100;

/**
 * Counts crossings in a grid whose links all join adjacent columns, with a Fenwick tree.
 * @param {Grid} grid
 * @param {Int32Array} row Each cell's row in its column.
 */
export function countCrossings({ columnCount, start, cells, right }, row) {
  const tree = new Int32Array(cells.length + 1);
  let crossings = 0;
  for (let c = 0; c + 1 < columnCount; c++) {
    const size = start[c + 2] - start[c + 1];
    tree.fill(0, 0, size + 1);
    for (let i = start[c]; i < start[c + 1]; i++) {
      const first = right.start[cells[i]];
      const end = right.start[cells[i] + 1];
      for (let k = first; k < end; k++) {
        for (let t = size - row[right.target[k]] - 1; t > 0; t -= t & -t) crossings += tree[t];
      }
      for (let k = first; k < end; k++) {
        for (let t = size - row[right.target[k]]; t <= size; t += t & -t) tree[t]++;
      }
    }
  }
  return crossings;
}

/**
 * Lets each cell rise past its neighbours while that removes crossings.
 * @param {Grid} grid
 * @param {Int32Array} row Kept up to date.
 * @param {boolean} swapTies Also swap at no gain, which escapes plateaus.
 * @param {Float32Array} [pinned] Two cells that both have a number here are never swapped.
 */
export function transposeCells({ columnCount, start, cells, left, right }, row, swapTies, pinned) {
  for (let c = 0; c < columnCount; c++) {
    let budget = 0;
    for (let i = start[c] + 1; i < start[c + 1]; i++) {
      const degree = degreeOf(left, cells[i]) + degreeOf(right, cells[i]);
      budget += COMPARISONS_PER_LINK * degree;
      for (let j = i; j > start[c] && budget > 0; j--) {
        const upper = cells[j - 1];
        const lower = cells[j];
        if (pinned && !Number.isNaN(pinned[upper] + pinned[lower])) break;
        budget -= degree * (degreeOf(left, upper) + degreeOf(right, upper));
        const gain = swapGain(left, row, upper, lower) + swapGain(right, row, upper, lower);
        if (gain < 0 || (gain === 0 && !swapTies)) break;
        cells[j - 1] = lower;
        cells[j] = upper;
        row[lower]--;
        row[upper]++;
        if (gain === 0) break;
      }
    }
  }
}

/**
 * How many fewer crossings one side has once two adjacent cells are swapped.
 * @param {import("./adjacency.js").Adjacency} side
 * @param {Int32Array} row
 * @param {number} upper
 * @param {number} lower
 */
function swapGain({ start, target }, row, upper, lower) {
  let gain = 0;
  for (let a = start[upper]; a < start[upper + 1]; a++) {
    for (let b = start[lower]; b < start[lower + 1]; b++) gain += Math.sign(row[target[a]] - row[target[b]]);
  }
  return gain;
}
