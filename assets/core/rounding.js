/**
 * Rounds the parts of a sum so that, as printed, they add up to the rounded total. The parts that rounding down
 * would shrink most are rounded up (the largest remainder method), so none moves by a whole last digit.
 * @param {number[]} parts
 * @param {number} total
 */
export function roundedSum(parts, total) {
  // A total below 1 keeps three significant digits.
  const small = total > 0 && total < 1 ? Math.min(8, 2 - Math.floor(Math.log10(total))) : 2;
  const decimals = total >= 10_000 ? 0 : small;
  const scale = 10 ** decimals;
  const units = parts.map((part) => Math.floor(part * scale));
  const remainder = (/** @type {number} */ index) => parts[index] * scale - units[index];
  const missing = Math.round(total * scale) - units.reduce((sum, each) => sum + each, 0);
  const order = [...parts.keys()]
    .filter((index) => remainder(index) > 0)
    .sort((a, b) => remainder(b) - remainder(a));
  for (const index of order.slice(0, Math.max(0, missing))) units[index] += 1;
  return { decimals, total: Math.round(total * scale) / scale, parts: units.map((each) => each / scale) };
}
