import { degreeOf } from "./adjacency.js";

/** @typedef {import("./grid.js").Grid} Grid */

const MOST_RUNS = 768;
const SHORTEST_RUN = 4;
/** Links of a random order span a third of the height; clusters must do clearly better. */
const WORST_MEAN_SPAN = 0.2;

/**
 * Lines cards up so that business domains form horizontal bands. Barycentre sweeps blur
 * domains that share hubs, but a run of neighbouring indexes shares a schema, and so a domain.
 * @param {Grid} grid Cards only.
 * @returns {Float64Array | null} Levels between 0 and 1, or null if indexes say little about links.
 */
export function clusterLevels(grid) {
  const { cardCount, left, right } = grid;
  const runLength = Math.max(SHORTEST_RUN, Math.ceil(cardCount / MOST_RUNS));
  const runCount = Math.ceil(cardCount / runLength);
  const affinity = new Float32Array(runCount * runCount);
  const volume = new Float64Array(runCount).fill(1e-3);
  for (let v = 0; v < cardCount; v++) {
    const a = Math.floor(v / runLength);
    for (let k = right.start[v]; k < right.start[v + 1]; k++) {
      const b = Math.floor(right.target[k] / runLength);
      // A hub's links say little about who belongs together.
      const weight = 1 / Math.max(4, degreeOf(right, v), degreeOf(left, right.target[k]));
      affinity[a * runCount + b] += weight;
      affinity[b * runCount + a] += weight;
      volume[a] += weight;
      volume[b] += weight;
    }
  }
  const place = lineUp(affinity, volume);
  const level = new Float64Array(cardCount);
  for (let v = 0; v < cardCount; v++) {
    level[v] = (place[Math.floor(v / runLength)] + (v % runLength) / runLength) / runCount;
  }
  let span = 0;
  for (let v = 0; v < cardCount; v++) {
    for (let k = right.start[v]; k < right.start[v + 1]; k++)
      span += Math.abs(level[v] - level[right.target[k]]);
  }
  return span < WORST_MEAN_SPAN * right.target.length ? level : null;
}

/**
 * Merges the closest clusters until one is left, by the nearest-neighbour chain method.
 * @param {Float32Array} affinity A square matrix, overwritten.
 * @param {Float64Array} volume Overwritten.
 * @returns {Int32Array} Each item's place in a line where every cluster is contiguous.
 */
function lineUp(affinity, volume) {
  const count = volume.length;
  const alive = new Int32Array(count).map((_, i) => i);
  const last = alive.slice();
  const next = new Int32Array(count);
  const chain = new Int32Array(count + 1);
  let length = 0;
  for (let remaining = count; remaining > 1; ) {
    if (!length) chain[length++] = alive[0];
    const tip = chain[length - 1];
    const previous = length > 1 ? chain[length - 2] : -1;
    const nearest = closestTo(tip, previous, alive.subarray(0, remaining), affinity, volume);
    if (nearest !== previous && !chain.subarray(0, length).includes(nearest)) {
      chain[length++] = nearest;
      continue;
    }
    // Rounding can lead the chain back to an earlier link, so cut it wherever that is.
    length = chain.indexOf(nearest);
    const kept = Math.min(tip, nearest);
    const merged = Math.max(tip, nearest);
    alive[alive.indexOf(merged)] = alive[--remaining];
    for (let i = 0; i < remaining; i++) {
      affinity[kept * count + alive[i]] += affinity[merged * count + alive[i]];
      affinity[alive[i] * count + kept] = affinity[kept * count + alive[i]];
    }
    volume[kept] += volume[merged];
    next[last[kept]] = merged;
    last[kept] = last[merged];
  }
  const place = new Int32Array(count);
  for (let i = 0, item = 0; i < count; i++, item = next[item]) place[item] = i;
  return place;
}

/**
 * @param {number} cluster
 * @param {number} favourite Wins a tie, unless it is -1.
 * @param {Int32Array} candidates
 * @param {Float32Array} affinity
 * @param {Float64Array} volume
 */
function closestTo(cluster, favourite, candidates, affinity, volume) {
  const row = cluster * volume.length;
  let closest = favourite;
  let best = favourite < 0 ? -1 : affinity[row + favourite] / volume[favourite];
  for (let i = 0; i < candidates.length; i++) {
    const other = candidates[i];
    const closeness = affinity[row + other] / volume[other];
    if (closeness <= best || other === cluster) continue;
    best = closeness;
    closest = other;
  }
  return closest;
}
