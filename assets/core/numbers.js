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
