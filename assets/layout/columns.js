import { degreeOf } from "./adjacency.js";
import { recordLevels } from "./grid.js";

/**
 * A block is a subgraph laid out by itself. Columns are numbered across all blocks:
 * block b has those from blockStart[b] up to blockStart[b + 1].
 * @typedef {{ column: Int32Array, columnCount: number, blockStart: Int32Array }} Columns
 */

/** A layer of up to this many cards is never wrapped. */
const READABLE_ROWS = 24;

/**
 * One column for each layer of each block.
 * @param {Int32Array} layer
 * @param {Int32Array} block
 * @param {number} blockCount
 * @returns {Columns}
 */
export function layerColumns(layer, block, blockCount) {
  const blockStart = new Int32Array(blockCount + 1);
  for (let v = 0; v < layer.length; v++) {
    blockStart[block[v] + 1] = Math.max(blockStart[block[v] + 1], layer[v] + 1);
  }
  for (let b = 0; b < blockCount; b++) blockStart[b + 1] += blockStart[b];
  const column = new Int32Array(layer.length);
  for (let v = 0; v < layer.length; v++) column[v] = blockStart[block[v]] + layer[v];
  return { column, columnCount: blockStart[blockCount], blockStart };
}

/**
 * Deals each tall layer out over several columns, row by row, so neighbours stay near.
 * @param {import("./grid.js").Grid} grid Ordered, with one column for each layer.
 * @param {Int32Array} layerStart Each block's first layer.
 * @param {import("./layout.js").Metrics} metrics
 * @param {number} aspect The shape that the cards alone should make.
 * @returns {Columns & { level: Float64Array }} `level` is how far down its layer each card is.
 */
export function wrapTallLayers(grid, layerStart, { heights, rowGap, pitch }, aspect) {
  const { cardCount, start, cells } = grid;
  const layerHeight = new Float64Array(grid.columnCount);
  for (let v = 0; v < cardCount; v++) layerHeight[grid.column[v]] += heights[v] + rowGap;
  const totalHeight = layerHeight.reduce((a, b) => a + b, 0);
  const idealHeight = Math.sqrt((totalHeight * pitch) / aspect);
  const column = new Int32Array(cardCount);
  const level = new Float64Array(cardCount);
  const blockStart = new Int32Array(layerStart.length);
  /** @param {number} v */
  const lean = (v) => degreeOf(grid.right, v) - degreeOf(grid.left, v);
  let columnCount = 0;
  for (let b = 0; b + 1 < layerStart.length; b++) {
    let limit = 0;
    for (let c = layerStart[b]; c < layerStart[b + 1]; c++) {
      const size = start[c + 1] - start[c];
      let parts = 1;
      if (size > READABLE_ROWS) {
        limit ||= heightLimit(
          layerHeight.subarray(layerStart[b], layerStart[b + 1]),
          idealHeight,
          pitch / aspect,
        );
        parts = Math.min(size, Math.ceil(layerHeight[c] / limit));
      }
      recordLevels(grid, c, level);
      for (let i = start[c]; i < start[c + 1]; i += parts) {
        const end = Math.min(i + parts, start[c + 1]);
        // Within a row, each card goes to the side where most of its edges are.
        if (parts > 1) cells.subarray(i, end).sort((u, v) => lean(u) - lean(v));
        for (let k = i; k < end; k++) column[cells[k]] = columnCount + k - i;
      }
      columnCount += parts;
    }
    blockStart[b + 1] = columnCount;
  }
  return { column, columnCount, blockStart, level };
}

/**
 * The column height at which a block shows largest on the screen.
 * @param {Float64Array} layerHeight
 * @param {number} idealHeight That of a solid rectangle of all cards.
 * @param {number} columnWorth The height that takes as much of the screen as one column's width.
 */
function heightLimit(layerHeight, idealHeight, columnWorth) {
  // A block this long is folded into bands, which tall columns would not fit.
  if (layerHeight.length * columnWorth > 4 * idealHeight) return idealHeight;
  let limit = idealHeight;
  while (limit < 2 * idealHeight) {
    const columns = layerHeight.reduce((sum, height) => sum + Math.ceil(height / limit), 0);
    if (columns * columnWorth <= limit) break;
    limit *= 1.04;
  }
  return limit;
}
