import { locale } from "./language.js";

/** @type {Map<string, Intl.NumberFormat>} */
const formats = new Map();

/**
 * A number in the page's language, with exactly `digits` decimals, or with up to that many if `fewest` is less.
 * @param {number} value
 * @param {number} digits
 */
export function formatDecimals(value, digits, fewest = digits) {
  const key = `${fewest}-${digits}`;
  let format = formats.get(key);
  if (!format) {
    format = new Intl.NumberFormat(locale, { minimumFractionDigits: fewest, maximumFractionDigits: digits });
    formats.set(key, format);
  }
  return format.format(value);
}

/**
 * A figure to three or four digits. A small one never rounds to zero.
 * @param {number} value
 * @returns {string}
 */
export function formatNumber(value) {
  if (value < 0) return `−${formatNumber(-value)}`;
  if (value >= 999.95 || Number.isInteger(value)) return formatDecimals(Math.abs(value), 0);
  if (value >= 0.1) return formatDecimals(Number(value.toFixed(value >= 100 ? 1 : 2)), 2, 0);
  const rounded = Number(value.toPrecision(2));
  return rounded >= 1e-6 ? formatDecimals(rounded, 7, 0) : String(rounded);
}

/** @param {ArrayLike<number | null>} values */
export function sum(values) {
  let total = 0;
  for (let at = 0; at < values.length; at++) total += values[at] ?? 0;
  return total;
}

/**
 * Rounds values to integers that add up to their rounded sum. Those with the largest remainders are rounded up.
 * @param {number[]} values
 */
export function roundKeepingSum(values) {
  const rounded = values.map(Math.floor);
  const remainders = values.map((value, index) => value - rounded[index]);
  const byRemainder = [...values.keys()].sort((a, b) => remainders[b] - remainders[a]);
  for (const index of byRemainder.slice(0, Math.round(sum(values)) - sum(rounded))) rounded[index]++;
  return rounded;
}

/**
 * A figure as the CSV files hold it.
 * @param {number | null} value
 */
export function sixDecimals(value) {
  return value === null ? null : Number(value.toFixed(6));
}
