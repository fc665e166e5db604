import { unitSymbol } from "../core/format.js";
import { formatNumber } from "../core/numbers.js";
import { t } from "../core/text.js";

/** @typedef {import("./data.js").About} About */

/**
 * Every figure that the page shows for a table, by its key in the data. All are per day.
 * @type {Record<string, {label: string, isCost: boolean, definition: string}>}
 */
export const FIGURES = {
  own_cost: {
    label: t("figure.own"),
    isCost: true,
    definition: t("figure.ownMeans"),
  },
  dml_cru: {
    label: t("figure.dml"),
    isCost: true,
    definition: t("figure.dmlMeans"),
  },
  dml_job_cnt: { label: t("figure.dmlJobs"), isCost: false, definition: t("figure.dmlJobsMeans") },
  cumulative_cost: {
    label: t("figure.cumulative"),
    isCost: true,
    definition: t("figure.cumulativeMeans"),
  },
  saving: {
    label: t("figure.savings"),
    isCost: true,
    definition: t("figure.savingsMeans"),
  },
  allocated_cost: {
    label: t("figure.allocated"),
    isCost: true,
    definition: t("figure.allocatedMeans"),
  },
  query_cru: { label: t("figure.query"), isCost: true, definition: t("figure.queryMeans") },
  query_job_cnt: { label: t("figure.queries"), isCost: false, definition: t("figure.queriesMeans") },
};

/**
 * What a figure means in this report.
 * @param {string} key
 * @param {import("./model.js").Model} model
 */
export function definitionOf(key, model) {
  return key === "own_cost" && !model.countsQueries ? t("figure.ownWithoutQueries") : FIGURES[key].definition;
}

/**
 * "CRU/day" for a cost, "/day" for a count.
 * @param {string} key
 * @param {About} about
 */
export function figureUnit(key, about) {
  return t("figure.perDay", { unit: FIGURES[key].isCost ? unitSymbol(about) : "" });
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
