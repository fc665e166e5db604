import { degreeOf } from "./adjacency.js";
import { clusterLevels } from "./clusters.js";
import { countCrossings, transposeSlots } from "./crossings.js";
import { affordablePasses, recordLevels, sortColumn } from "./grid.js";

/** @typedef {import("./grid.js").Grid} Grid */

const SWEEP_BUDGET = 50_000;
const SWEEPS_PER_ATTEMPT = 4;
const FEWEST_CARDS_TO_CLUSTER = 400;

/**
 * Sorts each column so that linked slots lie level. Links may span any number of columns.
 * @param {Grid} grid
 * @param {Float32Array} [pinned] Slots with a number here stay in that order.
 */
export function gatherRelatives(grid, pinned) {
  // Sweeps alone untangle a forest, which has fewer links than cards.
  const tangled = grid.cardCount >= FEWEST_CARDS_TO_CLUSTER && grid.left.target.length > grid.cardCount;
  const clustered = tangled && clusterLevels(grid);
  if (clustered) {
    for (let c = 0; c < grid.columnCount; c++) arrangeColumn(grid, c, clustered, pinned);
    return;
  }
  const level = new Float64Array(grid.slots.length);
  seedByWalk(grid, level, false, pinned);
  for (let i = 0; i < SWEEPS_PER_ATTEMPT; i++) sweepColumns(grid, level, i % 2 === 1, pinned);
}

/**
 * Orders a grid whose links all join adjacent columns, keeping the best of several attempts.
 * @param {Grid} grid
 * @param {Float64Array} level Where the first attempt starts each slot, between 0 and 1.
 * @param {Float32Array} [pinned] Slots with a number here stay in that order.
 */
export function reduceCrossings(grid, level, pinned) {
  const { slots, start, column } = grid;
  const row = new Int32Array(slots.length);
  const best = slots.slice();
  let fewest = Infinity;
  const recordRows = () => {
    for (let i = 0; i < slots.length; i++) row[slots[i]] = i - start[column[slots[i]]];
  };
  const keepIfBest = () => {
    const crossings = countCrossings(grid, row);
    if (crossings >= fewest) return;
    fewest = crossings;
    best.set(slots);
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
      transposeSlots(grid, row, false, pinned);
      for (let c = 0; c < grid.columnCount; c++) recordLevels(grid, c, level);
      keepIfBest();
    }
  }
  slots.set(best);
  recordRows();
  for (let i = 0; i < SWEEPS_PER_ATTEMPT && fewest; i++) {
    transposeSlots(grid, row, i % 3 === 0, pinned);
    keepIfBest();
  }
  slots.set(best);
}

/**
 * Orders columns as a depth-first walk meets their slots, which draws a tree without crossings.
 * @param {Grid} grid
 * @param {Float64Array} level
 * @param {boolean} leftwards
 * @param {Float32Array} [pinned]
 */
function seedByWalk(grid, level, leftwards, pinned) {
  const count = grid.slots.length;
  const { start, target } = leftwards ? grid.left : grid.right;
  const behind = leftwards ? grid.right : grid.left;
  const stack = new Int32Array(target.length + 1);
  let visits = 0;
  level.fill(0);
  for (let root = 0; root < count; root++) {
    if (degreeOf(behind, root)) continue;
    stack[0] = root;
    for (let size = 1; size > 0; ) {
      const slot = stack[--size];
      if (level[slot]) continue;
      level[slot] = ++visits / count;
      for (let i = start[slot + 1] - 1; i >= start[slot]; i--) stack[size++] = target[i];
    }
  }
  for (let c = 0; c < grid.columnCount; c++) arrangeColumn(grid, c, level, pinned);
}

/**
 * Moves each slot to the barycentre of its links into the columns already swept.
 * @param {Grid} grid
 * @param {Float64Array} level
 * @param {boolean} rightwards
 * @param {Float32Array} [pinned]
 */
function sweepColumns(grid, level, rightwards, pinned) {
  const { columnCount, start, slots } = grid;
  const swept = rightwards ? grid.left : grid.right;
  for (let step = 0; step < columnCount; step++) {
    const c = rightwards ? step : columnCount - 1 - step;
    if (start[c + 1] - start[c] < 2) continue;
    let above = 0;
    for (let i = start[c]; i < start[c + 1]; i++) {
      const slot = slots[i];
      const degree = degreeOf(swept, slot);
      let sum = 0;
      for (let k = swept.start[slot]; k < swept.start[slot + 1]; k++) sum += level[swept.target[k]];
      // A slot with no link on this side follows the one above it.
      if (degree) above = sum / degree;
      level[slot] = above;
    }
    arrangeColumn(grid, c, level, pinned);
  }
}

/**
 * Sorts a column by level, puts its pinned slots back in order, and spreads its levels evenly.
 * @param {Grid} grid
 * @param {number} c
 * @param {Float64Array} level
 * @param {Float32Array} [pinned]
 */
function arrangeColumn(grid, c, level, pinned) {
  sortColumn(grid, c, level);
  if (pinned) {
    const stack = grid.slots.subarray(grid.start[c], grid.start[c + 1]);
    /** @param {number} slot */
    const isPinned = (slot) => Number.isFinite(pinned[slot]);
    const inOrder = stack.filter(isPinned).sort((a, b) => pinned[a] - pinned[b]);
    for (let i = 0, next = 0; i < stack.length; i++) if (isPinned(stack[i])) stack[i] = inOrder[next++];
  }
  recordLevels(grid, c, level);
}
