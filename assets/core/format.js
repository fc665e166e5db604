import { locale } from "./language.js";
import { formatDecimals, formatNumber, roundKeepingSum, sum } from "./numbers.js";
import { t } from "./text.js";

/** @typedef {import("../model/data.js").About} About */

const PATH_ROOT = /^(?:(?:[^/]*:)?\/+|@)[^/]*/;

/** @type {Intl.DateTimeFormat | undefined} */
let dates;

/**
 * A whole number, with its thousands grouped.
 * @param {number} value
 */
export function formatCount(value) {
  return formatDecimals(value, 0);
}

/**
 * A total and its parts, all with the decimals that give the total about four digits, and rounded so that the
 * parts add up to the total: [69.4374, 1.1573, 0] gives "70.59" and ["69.43", "1.16", "0"].
 * @param {number[]} parts
 */
export function formatSum(parts) {
  const total = sum(parts);
  const digits = total ? Math.min(12, Math.max(0, 3 - Math.floor(Math.log10(Math.abs(total))))) : 0;
  const scale = 10 ** digits;
  const units = roundKeepingSum(parts.map((part) => part * scale));
  return {
    total: formatDecimals(sum(units) / scale, digits),
    parts: units.map((unit, index) => (parts[index] ? formatDecimals(unit / scale, digits) : "0")),
  };
}

/**
 * "a, b and c", or "a, b or c".
 * @param {Iterable<string>} items
 * @param {"conjunction" | "disjunction"} [type]
 */
export function formatList(items, type = "conjunction") {
  return new Intl.ListFormat(locale, { type }).format(items);
}

/**
 * A figure in at most six characters, for a card.
 * @param {number} value
 */
export function formatCompact(value) {
  if (value > 0 && value < 0.01) return "<0.01";
  if (value < 1) return String(Number(value.toFixed(2)));
  const rounded = Number(value.toPrecision(3));
  const power = Math.min(4, Math.floor(Math.log10(rounded) / 3));
  return Number((rounded / 1000 ** power).toPrecision(3)) + ["", "k", "M", "B", "T"][power];
}

/**
 * Short facts in a row, with the language's comma. Empty ones are left out.
 * @param {(string | number | false | null | undefined)[]} clauses
 */
export function joinClauses(clauses) {
  return clauses.filter(Boolean).join(t("format.comma"));
}

/**
 * What a cost comes to in money, or null when the report has no price.
 * @param {number} cost
 * @param {About} about
 */
export function formatMoney(cost, { price }) {
  if (!price) return null;
  const amount = cost * price.amount;
  const digits = amount >= 0.1 && amount < 100 ? amount.toFixed(2) : formatNumber(roundLarge(amount));
  return `≈ ${digits} ${price.currency}`;
}

/** @param {number} amount */
function roundLarge(amount) {
  return amount >= 100 ? Math.round(amount) : amount;
}

/**
 * "3 Dec 2026", in UTC.
 * @param {string} time
 */
export function formatDate(time) {
  dates ??= new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeZone: "UTC" });
  return dates.format(new Date(time));
}

/**
 * "3 Dec 2026, 14:05 UTC".
 * @param {string} time
 */
export function formatTime(time) {
  return t("format.time", { date: formatDate(time), clock: new Date(time).toISOString().slice(11, 16) });
}

/**
 * "7 days to 3 Dec 2026", or as much of that as is known.
 * @param {About} about
 */
export function formatWindow({ window, sql, jobs, unit }) {
  if (!window?.days) return sql && !jobs && !unit ? t("format.declared") : t("format.windowUnknown");
  const count = Number(window.days.toFixed(1));
  return window.end
    ? t("format.daysTo", { count, end: formatDate(window.end) })
    : t("format.days", { count });
}

/**
 * A full name as the table's own name and what qualifies it. A storage path is qualified by its bucket or its
 * first folder, and a name with no schema by its system. `qualifier` is all that stands before `short`.
 * @param {string} name
 */
export function splitName(name) {
  let cut = name.lastIndexOf(".", name.length - 2);
  const root = name.includes("/") && PATH_ROOT.exec(name);
  if (root) cut = root[0].length < name.length - 1 ? root[0].length : -1;
  else if (cut < 0) cut = name.lastIndexOf(":", name.length - 2);
  return {
    schema: name.slice(0, Math.max(cut, 0)),
    qualifier: name.slice(0, cut + 1),
    short: name.slice(cut + 1),
  };
}

/**
 * A statement's source without its folders.
 * @param {string} source
 */
export function fileName(source) {
  return source.slice(source.lastIndexOf("/") + 1) || source;
}

/**
 * "12.4 CRU" or "12.4 s", for a card or a row.
 * @param {number} cost
 * @param {About} about
 */
export function formatCost(cost, about) {
  return `${formatCompact(cost)} ${unitSymbol(about)}`.trim();
}

/**
 * The unit where room is short.
 * @param {About} about
 */
export function unitSymbol({ unit }) {
  return unit === "seconds" ? "s" : (unit ?? "");
}

/**
 * "for each CRU", "for each second".
 * @param {About} about
 */
export function forEachUnit({ unit }) {
  return t("format.forEach", { unit: unit?.replace(/(?<=[a-z])s$/, "") });
}

/**
 * A paragraph of those sentences that apply. A Chinese full stop needs no space after it.
 * @param {...(string | number | false | null | undefined)} all
 */
export function sentences(...all) {
  return all.filter(Boolean).join(" ").replaceAll("。 ", "。");
}

/** @param {About} about */
export function costUnit(about) {
  return perDay(unitSymbol(about));
}

/** @param {string} amount An amount or a unit. With "", the result is "/day". */
export function perDay(amount) {
  return t("cost.perDay", { amount });
}

/**
 * "3 Dec", or "3 Dec, 14:05", from a formatted date or time.
 * @param {string} text
 */
export function withoutYear(text) {
  return text.replace(/ \d{4}| UTC|^\d{4}年/g, "");
}

/**
 * A figure for a column: always two decimals, so that digits line up. A small one never rounds to zero.
 * @param {number} value
 */
export function formatAligned(value) {
  return value > 0 && value < 0.005 ? "<0.01" : formatDecimals(value, 2);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatPercent(part, whole) {
  if (!part || !whole) return "0%";
  const percent = (100 * part) / whole;
  return percent < 0.05 ? "<0.1%" : `${formatDecimals(percent, percent >= 99.95 ? 0 : 1)}%`;
}

/**
 * "≈ 12.40 USD/day", or null with no price.
 * @param {number} cost
 * @param {About} about
 */
export function moneyPerDay(cost, about) {
  return about.price ? perDay(`${formatMoney(cost, about)}`) : null;
}

/**
 * "these 7 days".
 * @param {About} about
 */
export function theseDays({ window }) {
  if (!window?.days) return t("cost.thisWindow");
  return t("cost.theseDays", { count: Number(window.days.toFixed(1)) });
}

/**
 * "12.4 · 31%", for a narrow list.
 * @param {number} cost
 * @param {number} total
 */
export function formatShare(cost, total) {
  return `${formatCompact(cost)} · ${Math.round((100 * cost) / total) || "<1"}%`;
}

/**
 * A table's name with its schema, but without its database.
 * @param {string} name
 */
export function withoutDatabase(name) {
  return name.includes("/") ? name : name.slice(splitName(splitName(name).schema).qualifier.length);
}

/**
 * Marks a sum that leaves out unknown costs as a lower bound: "≥ 12.4 CRU".
 * @param {unknown} isPartial
 * @param {string} figure
 */
export function lowerBound(isPartial, figure) {
  return isPartial ? `≥ ${figure}` : figure;
}
