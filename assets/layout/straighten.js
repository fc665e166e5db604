/** @typedef {import("./grid.js").Grid} Grid */

/** Heights that differ by less than this count as equal. */
const LEVEL = 0.01;

/**
 * Removes the small jogs that relaxation leaves, moving slots only into free space.
 * @param {Grid} grid
 * @param {import("./coordinates.js").Stacks} stacks
 * @param {Float64Array} middle
 * @param {number} reach The furthest that one slot moves to line up with another.
 */
export function straightenLinks(grid, { stacked, slack }, middle, reach) {
  const { cardCount, start, slots, column, left, right } = grid;
  const count = slots.length;
  const entry = new Int32Array(count);
  for (let i = 0; i < count; i++) entry[slots[i]] = i;
  /** @type {(slot: number) => number} */
  const least = (slot) => {
    const i = entry[slot];
    return stacked[i] + (i > start[column[slot]] ? middle[slots[i - 1]] - stacked[i - 1] : 0);
  };
  /** @type {(slot: number) => number} */
  const most = (slot) => {
    const i = entry[slot];
    const c = column[slot];
    return stacked[i] + (i + 1 < start[c + 1] ? middle[slots[i + 1]] - stacked[i + 1] : slack[c]);
  };
  /** @type {(slot: number) => boolean} */
  const continuesLane = (slot) =>
    column[slot] === column[slot - 1] + 1 &&
    left.target.subarray(left.start[slot], left.start[slot + 1]).includes(slot - 1);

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
      const slot = slots[pass % 2 ? count - 1 - i : i];
      if (slot < cardCount)
        middle[slot] = nearestLevel(side, middle, slot, middle[slot], least(slot), most(slot), reach);
    }
  }
  // Slots that touch can only move together.
  for (let first = 0, end = 0; first < count; first = end) {
    const top = slots[first];
    for (end = first + 1; end < start[column[top] + 1]; end++) {
      if (middle[slots[end]] - least(slots[end]) > LEVEL) break;
    }
    const bottom = slots[end - 1];
    const shift = commonJog(left, middle, slots, first, end, reach / 3);
    if (middle[top] + shift < least(top) || middle[bottom] + shift > most(bottom)) continue;
    for (let i = first; i < end; i++) middle[slots[i]] += shift;
  }
}

/**
 * The small rise that most links of slots[first] up to slots[end] share, or else 0.
 * @param {import("./adjacency.js").Adjacency} side
 * @param {Float64Array} middle
 * @param {Int32Array} slots
 * @param {number} first
 * @param {number} end
 * @param {number} largest
 */
function commonJog({ start, target }, middle, slots, first, end, largest) {
  let jog = 0;
  let lead = 0;
  for (let i = first; i < end; i++) {
    for (let k = start[slots[i]]; k < start[slots[i] + 1]; k++) {
      const rise = middle[target[k]] - middle[slots[i]];
      if (Math.abs(rise) > largest) continue;
      if (!lead) jog = rise;
      lead += Math.abs(rise - jog) < LEVEL ? 1 : -1;
    }
  }
  return lead ? jog : 0;
}

/**
 * The y nearest to `current` that makes one of a slot's links straight, or else `current`.
 * @param {import("./adjacency.js").Adjacency} side
 * @param {Float64Array} middle
 * @param {number} slot
 * @param {number} current
 * @param {number} low
 * @param {number} high
 * @param {number} reach
 */
function nearestLevel({ start, target }, middle, slot, current, low, high, reach) {
  let level = current;
  let nearest = reach;
  for (let k = start[slot]; k < start[slot + 1]; k++) {
    const wanted = middle[target[k]];
    if (wanted < low || wanted > high || Math.abs(wanted - current) >= nearest) continue;
    nearest = Math.abs(wanted - current);
    level = wanted;
  }
  return level;
}
