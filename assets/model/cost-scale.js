/** Steps of the scale. Level 0 is no cost, or none known; levels 1 to 5 have the tokens `--cost-N`. */
export const COST_LEVELS = 5;

// Costs have a long tail, so the darker steps hold ever fewer tables.
const QUANTILES = [0.4, 0.7, 0.87, 0.96];
const MOST_SAMPLED = 5000;

/**
 * @typedef {object} CostScale
 * @property {number[]} bounds Where each level after the first begins, rising.
 * @property {(value: number | null) => number} levelOf
 */

/**
 * A scale from the spread of these values, or null when none is above zero.
 * @param {ArrayLike<number | null>} values
 * @returns {CostScale | null}
 */
export function costScale(values) {
  const positive = new Float64Array(values.length);
  let count = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i] ?? 0;
    if (value > 0) positive[count++] = value;
  }
  if (!count) return null;
  const stride = Math.ceil(count / MOST_SAMPLED);
  const sorted = Float64Array.from(
    { length: Math.ceil(count / stride) },
    (_, i) => positive[i * stride],
  ).sort();
  const cuts = QUANTILES.map((share) => Number(sorted[Math.floor(share * sorted.length)].toPrecision(2)));
  const bounds = [...new Set(cuts)].filter((bound) => bound > sorted[0]);
  return {
    bounds,
    levelOf(value) {
      if (!value || value < 0) return 0;
      let level = 1;
      while (level <= bounds.length && value >= bounds[level - 1]) level++;
      return level;
    },
  };
}
