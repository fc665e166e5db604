/** Packing is tried at several widths up to this many blocks. */
const FEW_BLOCKS = 300;
const WIDTH_FACTORS = [1, 0.8, 0.9, 1.1, 1.25];

/**
 * Packs blocks into a rectangle near the wanted shape, on one shared grid of columns.
 * @param {import("./folding.js").Bands} bands
 * @param {import("./layout.js").Metrics} metrics
 * @param {Float64Array} [previousTop] Blocks with a finite number here come first, in that order.
 * @returns {{ left: Int32Array, top: Float64Array }} `left` counts columns.
 */
export function packBlocks({ blockColumns, blockHeight }, { rowGap, pitch, aspect }, previousTop) {
  // Lone cards sit as close as those of one column; subgraphs stand apart.
  const spaced = blockHeight.map((height, b) => height + (blockColumns[b] > 1 ? 3 : 1) * rowGap);
  const area = spaced.map((height, b) => height * blockColumns[b]);
  const queue = blockColumns.map((_, b) => b);
  queue.sort((a, b) => (previousTop && previousTop[a] - previousTop[b]) || area[b] - area[a] || a - b);

  const widest = blockColumns.reduce((a, b) => Math.max(a, b), 1);
  const ideal = Math.sqrt((area.reduce((a, b) => a + b, 0) * aspect) / pitch);
  /** @param {number} factor */
  const packAt = (factor) => {
    const packed = dropBlocks(queue, blockColumns, spaced, Math.max(widest, Math.round(ideal * factor)));
    return { ...packed, screenWidth: Math.max(packed.columns * pitch, packed.height * aspect) };
  };
  const factors = queue.length > FEW_BLOCKS ? [1] : WIDTH_FACTORS;
  return factors.map(packAt).reduce((best, next) => (next.screenWidth < best.screenWidth ? next : best));
}

/**
 * Puts each block in turn at the highest free place on the skyline.
 * @param {Int32Array} queue
 * @param {Int32Array} blockColumns
 * @param {Float64Array} blockHeight
 * @param {number} width In columns.
 */
function dropBlocks(queue, blockColumns, blockHeight, width) {
  const skyline = new Float64Array(width);
  const left = new Int32Array(queue.length);
  const top = new Float64Array(queue.length);
  let columns = 0;
  let height = 0;
  for (const b of queue) {
    const span = blockColumns[b];
    let highest = Infinity;
    for (let c = 0; c + span <= width; c++) {
      let y = skyline[c];
      for (let k = 1; k < span && y < highest; k++) y = Math.max(y, skyline[c + k]);
      if (y >= highest) continue;
      highest = y;
      left[b] = c;
    }
    top[b] = highest;
    skyline.fill(highest + blockHeight[b], left[b], left[b] + span);
    columns = Math.max(columns, left[b] + span);
    height = Math.max(height, highest + blockHeight[b]);
  }
  return { left, top, columns, height };
}
