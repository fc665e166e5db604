import { affordablePasses } from "./grid.js";
import { straightenLinks } from "./straighten.js";

/** @typedef {import("./grid.js").Grid} Grid */

/**
 * @typedef {object} Stacks
 * @property {Float64Array} stacked The middle of each entry of `grid.cells` when its column is packed tight.
 * @property {Float64Array} slack Each column's spare height.
 */

const RELAX_BUDGET = 100_000;
const FEWEST_PASSES = 2;
const LANE_GAP = 6;
/** How much taller than its fullest column a block may grow to straighten its edges. */
const HEADROOM = 1.3;
/** A block may grow to this many rows, or further while its width is what limits the zoom. */
const FREE_ROWS = 14;
/** Links between lane cells pull hardest, so long edges come out straight. */
const LANE_PULL = 4;

/**
 * The vertical middle of every cell, keeping each column's order.
 * @param {Grid} grid
 * @param {Int32Array} blockStart
 * @param {import("./layout.js").Metrics} metrics
 */
export function placeCells(grid, blockStart, metrics) {
  const { columnCount, cells, column } = grid;
  const { stacked, slack } = stackColumns(grid, blockStart, metrics);
  const middle = new Float64Array(cells.length);
  for (let i = 0; i < cells.length; i++) middle[cells[i]] = stacked[i] + slack[column[cells[i]]] / 2;

  const settle = columnSettler(grid, stacked, slack, middle);
  const passes = affordablePasses(grid, RELAX_BUDGET, FEWEST_PASSES, 12);
  for (let pass = 0; pass < passes; pass++) {
    // Early passes balance all links; later ones favour those that are nearly straight.
    const tolerance = 8 * metrics.cardHeight * 0.6 ** pass;
    for (let c = 0; c < columnCount; c++) settle(pass % 2 ? columnCount - 1 - c : c, tolerance);
  }
  if (passes > FEWEST_PASSES) straightenLinks(grid, { stacked, slack }, middle, metrics.cardHeight / 2);
  return middle;
}

/**
 * @param {Grid} grid
 * @param {Int32Array} blockStart
 * @param {import("./layout.js").Metrics} metrics
 * @returns {Stacks}
 */
function stackColumns({ cardCount, columnCount, start, cells }, blockStart, metrics) {
  const { heights, cardHeight, rowGap, pitch, aspect } = metrics;
  const stacked = new Float64Array(cells.length);
  const slack = new Float64Array(columnCount);
  for (let b = 0; b + 1 < blockStart.length; b++) {
    let tallest = 0;
    for (let c = blockStart[b]; c < blockStart[b + 1]; c++) {
      let bottom = 0;
      for (let i = start[c]; i < start[c + 1]; i++) {
        const isCard = cells[i] < cardCount;
        const height = isCard ? heights[cells[i]] : 0;
        if (i > start[c]) bottom += isCard || cells[i - 1] < cardCount ? rowGap : LANE_GAP;
        stacked[i] = bottom + height / 2;
        bottom += height;
      }
      slack[c] = -bottom;
      tallest = Math.max(tallest, bottom);
    }
    const width = (blockStart[b + 1] - blockStart[b] - 1) * pitch;
    const freeHeight = Math.max(FREE_ROWS * (cardHeight + rowGap), width / aspect);
    const room = tallest > freeHeight ? tallest : Math.min(tallest * HEADROOM + cardHeight, freeHeight);
    for (let c = blockStart[b]; c < blockStart[b + 1]; c++) slack[c] += room;
  }
  return { stacked, slack };
}

/**
 * Makes a function that moves one column's cells as near to their links as spacing allows.
 * That is an isotonic regression, solved by pooling adjacent cells that collide.
 * @param {Grid} grid
 * @param {Float64Array} stacked
 * @param {Float64Array} slack
 * @param {Float64Array} middle
 * @returns {(column: number, tolerance: number) => void}
 */
function columnSettler({ cardCount, start, cells, left, right }, stacked, slack, middle) {
  const poolFirst = new Int32Array(cells.length);
  const poolWeight = new Float64Array(cells.length);
  const poolShift = new Float64Array(cells.length);
  return (c, tolerance) => {
    let pools = 0;
    for (let i = start[c]; i < start[c + 1]; i++) {
      const cell = cells[i];
      let weight = 1e-9;
      let pull = 0;
      for (let s = 0; s < 2; s++) {
        const side = s ? right : left;
        for (let k = side.start[cell]; k < side.start[cell + 1]; k++) {
          const other = side.target[k];
          const distance = middle[other] - middle[cell];
          const strength =
            (cell >= cardCount && other >= cardCount ? LANE_PULL : 1) / (Math.abs(distance) + tolerance);
          weight += strength;
          pull += strength * distance;
        }
      }
      let shift = middle[cell] + pull / weight - stacked[i];
      let first = i;
      while (pools && poolShift[pools - 1] >= shift) {
        pools--;
        shift = (shift * weight + poolShift[pools] * poolWeight[pools]) / (weight + poolWeight[pools]);
        weight += poolWeight[pools];
        first = poolFirst[pools];
      }
      poolFirst[pools] = first;
      poolWeight[pools] = weight;
      poolShift[pools++] = shift;
    }
    for (let i = start[c + 1] - 1; i >= start[c]; i--) {
      if (i < poolFirst[pools - 1]) pools--;
      middle[cells[i]] = stacked[i] + Math.max(0, Math.min(slack[c], poolShift[pools - 1]));
    }
  };
}
