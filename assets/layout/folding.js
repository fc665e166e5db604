/**
 * Each block's columns, cut into bands that stack like lines of text. Positions are within the block.
 * @typedef {object} Bands
 * @property {Int32Array} place How many columns precede each column in its band.
 * @property {Float64Array} shift What to add to the y of each column's cells.
 * @property {Float64Array} gutter The y of the free strip under each column's band.
 * @property {Int32Array} blockColumns Each block's width, in columns.
 * @property {Float64Array} blockHeight
 */

/** A block of up to this many columns is never folded. */
const READABLE_COLUMNS = 16;
/** Nor is one that is less than this many times too wide. */
const TOLERATED_EXCESS = 2;
const WIDTH_FACTORS = [1, 0.85, 1.1, 1.2, 1.35, 1.5];

/**
 * @param {import("./grid.js").Grid} grid
 * @param {Int32Array} blockStart
 * @param {Float64Array} middle
 * @param {import("./layout.js").Metrics} metrics
 * @param {boolean} mayFold
 * @returns {Bands}
 */
export function foldLongBlocks(
  grid,
  blockStart,
  middle,
  { heights, cardHeight, rowGap, pitch, aspect },
  mayFold,
) {
  const { cardCount, columnCount, column } = grid;
  const bandGap = cardHeight / 2 + 2 * rowGap;
  const top = new Float64Array(columnCount).fill(Infinity);
  const bottom = new Float64Array(columnCount).fill(-Infinity);
  for (let cell = 0; cell < column.length; cell++) {
    const half = cell < cardCount ? heights[cell] / 2 : 0;
    top[column[cell]] = Math.min(top[column[cell]], middle[cell] - half);
    bottom[column[cell]] = Math.max(bottom[column[cell]], middle[cell] + half);
  }
  let area = 0;
  for (let c = 0; c < columnCount; c++) area += pitch * Math.max(0, bottom[c] - top[c] + bandGap);
  const idealColumns = Math.ceil(Math.sqrt(area * aspect) / pitch);
  const mostColumns = mayFold ? Math.max(READABLE_COLUMNS, TOLERATED_EXCESS * idealColumns) : Infinity;

  const place = new Int32Array(columnCount);
  const shift = new Float64Array(columnCount);
  const gutter = new Float64Array(columnCount);
  const blockColumns = new Int32Array(blockStart.length - 1);
  const blockHeight = new Float64Array(blockStart.length - 1);
  /**
   * Cuts block b into bands of the given number of columns.
   * @type {(b: number, width: number) => number} Returns the screen width that the block then needs.
   */
  const fold = (b, width) => {
    blockColumns[b] = width;
    let y = 0;
    for (let first = blockStart[b]; first < blockStart[b + 1]; first += blockColumns[b]) {
      const end = Math.min(first + blockColumns[b], blockStart[b + 1]);
      let bandTop = Infinity;
      let bandBottom = -Infinity;
      for (let c = first; c < end; c++) {
        bandTop = Math.min(bandTop, top[c]);
        bandBottom = Math.max(bandBottom, bottom[c]);
      }
      blockHeight[b] = y + bandBottom - bandTop;
      for (let c = first; c < end; c++) {
        place[c] = c - first;
        shift[c] = y - bandTop;
        gutter[c] = blockHeight[b] + bandGap / 2;
      }
      y = blockHeight[b] + bandGap;
    }
    return Math.max(width * pitch, blockHeight[b] * aspect);
  };
  for (let b = 0; b < blockColumns.length; b++) {
    const length = blockStart[b + 1] - blockStart[b];
    if (length <= mostColumns) {
      fold(b, length);
      continue;
    }
    // One tall column makes its whole band tall, so where the cuts fall matters.
    const widths = WIDTH_FACTORS.map((factor) => Math.ceil(idealColumns * factor));
    const needs = widths.map((width) => fold(b, width));
    fold(b, widths[needs.indexOf(Math.min(...needs))]);
  }
  return { place, shift, gutter, blockColumns, blockHeight };
}
