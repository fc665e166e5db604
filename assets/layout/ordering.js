import { degreeOf } from "./adjacency.js";
import { clusterLevels } from "./clusters.js";
import { countCrossings, transposeCells } from "./crossings.js";
import { affordablePasses, recordLevels, sortColumn } from "./grid.js";

/** @typedef {import("./grid.js").Grid} Grid */

const SWEEP_BUDGET = 50_000;
const SWEEPS_PER_ATTEMPT = 4;
const FEWEST_CARDS_TO_CLUSTER = 400;

/**
 * Sorts each column so that linked cells lie level. Links may span any number of columns.
 * @param {Grid} grid
 * @param {Float32Array} [pinned] Cells with a number here stay in that order.
 */
export function gatherRelatives(grid, pinned) {
  // Sweeps alone untangle a forest, which has fewer links than cards.
  const tangled = grid.cardCount >= FEWEST_CARDS_TO_CLUSTER && grid.left.target.length > grid.cardCount;
  const clustered = tangled && clusterLevels(grid);
  if (clustered) {
    for (let c = 0; c < grid.columnCount; c++) arrangeColumn(grid, c, clustered, pinned);
    return;
  }
  const level = new Float64Array(grid.cells.length);
  seedByWalk(grid, level, false, pinned);
  for (let i = 0; i < SWEEPS_PER_ATTEMPT; i++) sweepColumns(grid, level, i % 2 === 1, pinned);
}

/**
 * Orders a grid whose links all join adjacent columns, keeping the best of several attempts.
 * @param {Grid} grid
 * @param {Float64Array} level Where the first attempt starts each cell, between 0 and 1.
 * @param {Float32Array} [pinned] Cells with a number here stay in that order.
 */
export function reduceCrossings(grid, level, pinned) {
  const { cells, start, column } = grid;
  const row = new Int32Array(cells.length);
  const best = cells.slice();
  let fewest = Infinity;
  const recordRows = () => {
    for (let i = 0; i < cells.length; i++) row[cells[i]] = i - start[column[cells[i]]];
  };
  const keepIfBest = () => {
    const crossings = countCrossings(grid, row);
    if (crossings >= fewest) return;
    fewest = crossings;
    best.set(cells);
  };
  const attempts = pinned ? 1 : affordablePasses(grid, SWEEP_BUDGET / SWEEPS_PER_ATTEMPT, 1, 3);
  for (let attempt = 0; attempt < attempts && fewest; attempt++) {
    if (attempt) seedByWalk(grid, level, attempt === 2, pinned);
    else for (let c = 0; c < grid.columnCount; c++) arrangeColumn(grid, c, level, pinned);
    recordRows();
    keepIfBest();
    for (let i = 0; i < SWEEPS_PER_ATTEMPT && fewest; i++) {
      sweepColumns(grid, level, (i + attempt) % 2 === 0, pinned);
      recordRows();
      transposeCells(grid, row, false, pinned);
      for (let c = 0; c < grid.columnCount; c++) recordLevels(grid, c, level);
      keepIfBest();
    }
  }
  cells.set(best);
  recordRows();
  for (let i = 0; i < SWEEPS_PER_ATTEMPT && fewest; i++) {
    transposeCells(grid, row, i % 3 === 0, pinned);
    keepIfBest();
  }
  cells.set(best);
}

/**
 * Orders columns as a depth-first walk meets their cells, which draws a tree without crossings.
 * @param {Grid} grid
 * @param {Float64Array} level
 * @param {boolean} leftwards
 * @param {Float32Array} [pinned]
 */
function seedByWalk(grid, level, leftwards, pinned) {
  const count = grid.cells.length;
  const { start, target } = leftwards ? grid.left : grid.right;
  const behind = leftwards ? grid.right : grid.left;
  const stack = new Int32Array(target.length + 1);
  let visits = 0;
  level.fill(0);
  for (let root = 0; root < count; root++) {
    if (degreeOf(behind, root)) continue;
    stack[0] = root;
    for (let size = 1; size > 0; ) {
      const cell = stack[--size];
      if (level[cell]) continue;
      level[cell] = ++visits / count;
      for (let i = start[cell + 1] - 1; i >= start[cell]; i--) stack[size++] = target[i];
    }
  }
  for (let c = 0; c < grid.columnCount; c++) arrangeColumn(grid, c, level, pinned);
}

/**
 * Moves each cell to the barycentre of its links into the columns already swept.
 * @param {Grid} grid
 * @param {Float64Array} level
 * @param {boolean} rightwards
 * @param {Float32Array} [pinned]
 */
function sweepColumns(grid, level, rightwards, pinned) {
  const { columnCount, start, cells } = grid;
  const swept = rightwards ? grid.left : grid.right;
  for (let step = 0; step < columnCount; step++) {
    const c = rightwards ? step : columnCount - 1 - step;
    if (start[c + 1] - start[c] < 2) continue;
    let above = 0;
    for (let i = start[c]; i < start[c + 1]; i++) {
      const cell = cells[i];
      const degree = degreeOf(swept, cell);
      let sum = 0;
      for (let k = swept.start[cell]; k < swept.start[cell + 1]; k++) sum += level[swept.target[k]];
      // A cell with no link on this side follows the one above it.
      if (degree) above = sum / degree;
      level[cell] = above;
    }
    arrangeColumn(grid, c, level, pinned);
  }
}

/**
 * Sorts a column by level, puts its pinned cells back in order, and spreads its levels evenly.
 * @param {Grid} grid
 * @param {number} c
 * @param {Float64Array} level
 * @param {Float32Array} [pinned]
 */
function arrangeColumn(grid, c, level, pinned) {
  sortColumn(grid, c, level);
  if (pinned) {
    const stack = grid.cells.subarray(grid.start[c], grid.start[c + 1]);
    /** @param {number} cell */
    const isPinned = (cell) => Number.isFinite(pinned[cell]);
    const inOrder = stack.filter(isPinned).sort((a, b) => pinned[a] - pinned[b]);
    for (let i = 0, next = 0; i < stack.length; i++) if (isPinned(stack[i])) stack[i] = inOrder[next++];
  }
  recordLevels(grid, c, level);
}
