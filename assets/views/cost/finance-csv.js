import { roundKeepingSum, sum } from "../../core/numbers.js";

/** @typedef {import("../../model/allocation.js").CostGroup} CostGroup */

/**
 * The sum of all rows, as one more row.
 * @param {CostGroup[]} rows
 * @returns {CostGroup}
 */
export function totalRow(rows) {
  /** @param {Exclude<keyof CostGroup, "name" | "kind">} key */
  const total = (key) => (rows.some((row) => row[key] !== null) ? sum(rows.map((row) => row[key])) : null);
  return {
    name: "Total",
    kind: "rest",
    tables: total("tables"),
    own_cost: total("own_cost"),
    allocated_cost: total("allocated_cost"),
    tables_of_unknown_cost: total("tables_of_unknown_cost"),
  };
}

/**
 * The costs by group as rows for a spreadsheet: headings, a row for each group, and the total.
 * @param {string} heading Of the first column.
 * @param {CostGroup[]} groups
 * @param {import("../../model/data.js").About} about
 * @returns {(string | number | null)[][]}
 */
export function financeRows(heading, groups, { unit, price, window }) {
  const rows = [...groups, totalRow(groups)];
  const spans = [{ span: "per day", days: 1 }];
  if (window?.days) spans.push({ span: "for the window", days: window.days });
  const measures = [{ label: unit ?? "unit not known", rate: 1, decimals: 6 }];
  if (price) measures.push({ label: `${price.currency}, estimated`, rate: price.amount, decimals: 2 });

  /** @type {(string | number | null)[][]} */
  const columns = [
    [heading, ...rows.map((row) => row.name)],
    ["Tables", ...rows.map((row) => row.tables)],
  ];
  for (const { label, rate, decimals } of measures) {
    for (const { span, days } of spans) {
      for (const key of /** @type {const} */ (["own_cost", "allocated_cost"])) {
        const costs = groups.map(({ [key]: cost }) => (cost === null ? null : cost * days * rate));
        const title = `${key === "own_cost" ? "Own" : "Allocated"} cost ${span} (${label})`;
        columns.push([title, ...roundedWithTotal(costs, decimals)]);
      }
    }
  }
  /** @param {string | null | undefined} time */
  const plainTime = (time) => time?.slice(0, 16).replace("T", " ") ?? null;
  columns.push(
    ["Window start (UTC)", ...rows.map(() => plainTime(window?.start))],
    ["Window end (UTC)", ...rows.map(() => plainTime(window?.end))],
    ["Days counted", ...rows.map(() => window?.days ?? null)],
  );
  if (rows.some((row) => row.tables_of_unknown_cost)) {
    columns.push([
      "Tables left out as their cost is unknown",
      ...rows.map((row) => row.tables_of_unknown_cost),
    ]);
  }
  return columns[0].map((_, line) => columns.map((column) => column[line]));
}

/**
 * Rounds the values so that they add up to their rounded total exactly, and appends that total.
 * @param {(number | null)[]} values
 * @param {number} decimals
 */
function roundedWithTotal(values, decimals) {
  const scale = 10 ** decimals;
  const units = roundKeepingSum(values.map((value) => (value ?? 0) * scale));
  const rounded = values.map((value, index) => (value === null ? null : units[index] / scale));
  return [...rounded, values.some((value) => value !== null) ? sum(units) / scale : null];
}
