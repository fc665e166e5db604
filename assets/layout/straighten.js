/** @typedef {import("./grid.js").Grid} Grid */

/** Heights that differ by less than this count as equal. */
const LEVEL = 0.01;

/**
 * Removes the small jogs that relaxation leaves, moving cells only into free space.
 * @param {Grid} grid
 * @param {import("./coordinates.js").Stacks} stacks
 * @param {Float64Array} middle
 * @param {number} reach The furthest that one cell moves to line up with another.
 */
export function straightenLinks(grid, { stacked, slack }, middle, reach) {
  const { cardCount, start, cells, column, left, right } = grid;
  const count = cells.length;
  const entry = new Int32Array(count);
  for (let i = 0; i < count; i++) entry[cells[i]] = i;
  /** @type {(cell: number) => number} */
  const least = (cell) => {
    const i = entry[cell];
    return stacked[i] + (i > start[column[cell]] ? middle[cells[i - 1]] - stacked[i - 1] : 0);
  };
  /** @type {(cell: number) => number} */
  const most = (cell) => {
    const i = entry[cell];
    const c = column[cell];
    return stacked[i] + (i + 1 < start[c + 1] ? middle[cells[i + 1]] - stacked[i + 1] : slack[c]);
  };
  /** @type {(cell: number) => boolean} */
  const continuesLane = (cell) =>
    column[cell] === column[cell - 1] + 1 &&
    left.target.subarray(left.start[cell], left.start[cell + 1]).includes(cell - 1);

  for (let pass = 0; pass < 3; pass++) {
    const side = pass % 2 ? right : left;
    // A lane moves as one, for as long a stretch as has a free height in common.
    for (let first = cardCount, end = first; first < count; first = end) {
      let low = least(first);
      let high = most(first);
      for (end = first + 1; end < count && continuesLane(end); end++) {
        if (least(end) > high || most(end) < low) break;
        low = Math.max(low, least(end));
        high = Math.min(high, most(end));
      }
      const y = Math.max(low, Math.min(high, middle[(first + end - 1) >> 1]));
      middle.fill(nearestLevel(side, middle, pass % 2 ? end - 1 : first, y, low, high, reach), first, end);
    }
    for (let i = 0; i < count; i++) {
      const cell = cells[pass % 2 ? count - 1 - i : i];
      if (cell < cardCount)
        middle[cell] = nearestLevel(side, middle, cell, middle[cell], least(cell), most(cell), reach);
    }
  }
  // Cells that touch can only move together.
  for (let first = 0, end = 0; first < count; first = end) {
    const top = cells[first];
    for (end = first + 1; end < start[column[top] + 1]; end++) {
      if (middle[cells[end]] - least(cells[end]) > LEVEL) break;
    }
    const bottom = cells[end - 1];
    const shift = commonJog(left, middle, cells, first, end, reach / 3);
    if (middle[top] + shift < least(top) || middle[bottom] + shift > most(bottom)) continue;
    for (let i = first; i < end; i++) middle[cells[i]] += shift;
  }
}

/**
 * The small rise that most links of cells[first] up to cells[end] share, or else 0.
 * @param {import("./adjacency.js").Adjacency} side
 * @param {Float64Array} middle
 * @param {Int32Array} cells
 * @param {number} first
 * @param {number} end
 * @param {number} largest
 */
function commonJog({ start, target }, middle, cells, first, end, largest) {
  let jog = 0;
  let lead = 0;
  for (let i = first; i < end; i++) {
    for (let k = start[cells[i]]; k < start[cells[i] + 1]; k++) {
      const rise = middle[target[k]] - middle[cells[i]];
      if (Math.abs(rise) > largest) continue;
      if (!lead) jog = rise;
      lead += Math.abs(rise - jog) < LEVEL ? 1 : -1;
    }
  }
  return lead ? jog : 0;
}

/**
 * The y nearest to `current` that makes one of a cell's links straight, or else `current`.
 * @param {import("./adjacency.js").Adjacency} side
 * @param {Float64Array} middle
 * @param {number} cell
 * @param {number} current
 * @param {number} low
 * @param {number} high
 * @param {number} reach
 */
function nearestLevel({ start, target }, middle, cell, current, low, high, reach) {
  let level = current;
  let nearest = reach;
  for (let k = start[cell]; k < start[cell + 1]; k++) {
    const wanted = middle[target[k]];
    if (wanted < low || wanted > high || Math.abs(wanted - current) >= nearest) continue;
    nearest = Math.abs(wanted - current);
    level = wanted;
  }
  return level;
}
