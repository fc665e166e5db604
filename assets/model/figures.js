import { formatNumber, unitSymbol } from "../core/format.js";

/** @typedef {import("./data.js").About} About */

/**
 * Every figure that the page shows for a table, by its key in the data. All are per day.
 * @type {Record<string, {label: string, isCost: boolean, definition: string}>}
 */
export const FIGURES = {
  own_cost: {
    label: "Own cost",
    isCost: true,
    definition: "The table's share of the jobs that wrote it and of the queries that read it",
  },
  dml_cru: {
    label: "DML cost",
    isCost: true,
    definition: "Cost of the production jobs that wrote the table",
  },
  dml_job_cnt: { label: "DML jobs", isCost: false, definition: "Production jobs that wrote the table" },
  cumulative_cost: {
    label: "Cumulative cost",
    isCost: true,
    definition: "The table's share of production cost, and that of every table upstream of it, each once",
  },
  saving: {
    label: "Saving",
    isCost: true,
    definition:
      "An estimate of what stopping the table frees: its DML share, and that of tables that serve only it",
  },
  allocated_cost: {
    label: "Allocated cost",
    isCost: true,
    definition:
      "What the table's readers really pay: its queries, and its part of building it and its sources",
  },
  query_cru: { label: "Query cost", isCost: true, definition: "Cost of the queries that read the table" },
  query_job_cnt: { label: "Queries", isCost: false, definition: "Queries that read the table" },
};

/**
 * What a figure means in this report.
 * @param {string} key
 * @param {import("./model.js").Model} model
 */
export function definitionOf(key, model) {
  return key === "own_cost" && !model.countsQueries
    ? "Cost of the jobs that wrote the table, without queries, which the sources do not split by table"
    : FIGURES[key].definition;
}

/**
 * "CRU/day" for a cost, "/day" for a count.
 * @param {string} key
 * @param {About} about
 */
export function figureUnit(key, about) {
  return `${FIGURES[key].isCost ? unitSymbol(about) : ""}/day`;
}

/**
 * "12.4 CRU/day".
 * @param {string} key
 * @param {number} value
 * @param {About} about
 */
export function formatFigure(key, value, about) {
  return `${formatNumber(value)} ${figureUnit(key, about)}`;
}
