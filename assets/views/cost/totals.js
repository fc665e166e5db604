import { h } from "../../core/dom.js";
import { forEachUnit, formatMoney, formatNumber, plural } from "../../core/format.js";
import { costUnit, formatFixed, formatPercent, moneyPerDay, sum, theseDays } from "./parts.js";

/** @typedef {import("../../model/model.js").Model} Model */

/** What the history's cost is split into, by the keys of `about.cost` and of the `daily` part. */
export const COST_PARTS = [
  {
    key: "dml",
    label: "DML",
    definition: "Production jobs that wrote the tables in this report, each counted once",
    unknown: "The sources hold no DML cost",
  },
  {
    key: "query",
    label: "Queries",
    definition: "Queries that read the tables in this report, each counted once",
    unknown: "With no shares in the cost file, a sum would count a query once for each table",
  },
  {
    key: "unattributed",
    label: "Unattributed",
    definition: "Jobs left with no table, such as those that touch only scratch",
    unknown: "The cost file lists only tables. A job history gives the rest",
  },
  {
    key: "not_selected",
    label: "Not selected",
    definition: "Tables that --select or --exclude left out",
    unknown: "The sources cannot tell",
  },
];

/**
 * The history's cost per day, as a sum of its parts.
 * @param {Model} model
 */
export function totals(model) {
  const { about } = model;
  const cost = about.cost ?? costOfTables(model);
  const parts = COST_PARTS.filter(({ key }) => key !== "not_selected" || about.selected);
  const known = parts.filter(({ key }) => cost[key] != null);
  const values = known.map(({ key }) => Number(cost[key]));
  const total = cost.total ?? sum(values);
  const decimals = decimalsThatAddUp(values, total);
  const complete = known.length === parts.length;

  /**
   * @param {{key: string, label: string, definition: string}} term
   * @param {number | null} value
   * @param {string | null} remark
   */
  const term = ({ key, label, definition }, value, remark) =>
    h(
      "div",
      { class: `term ${key}` },
      h("dt", { title: definition }, key !== "total" && h("i", { class: `swatch part-${key}` }), label),
      value === null
        ? h("dd", { class: "term-figure unknown" }, "Not known")
        : h(
            "dd",
            { class: "term-figure number" },
            about.partial_costs?.includes(key) && "at least ",
            h("b", {}, formatFixed(value, decimals)),
            ` ${costUnit(about)}`,
          ),
      remark && h("dd", {}, remark),
    );

  const whole = complete
    ? { key: "total", label: "Total", definition: "Cost of every job in the window, divided by its days" }
    : { key: "total", label: "Known cost", definition: "The parts that the sources can total" };
  const terms = parts.map((part) => {
    const value = cost[part.key] ?? null;
    if (value === null) return term(part, null, part.unknown);
    return term(
      part,
      value,
      [formatPercent(value, total), moneyPerDay(value, about)].filter(Boolean).join(" · "),
    );
  });
  const bar = known.map(({ key }) =>
    cost[key] ? h("i", { class: `part-${key}`, style: `flex-grow:${(1000 * cost[key]) / total}` }) : null,
  );
  return h(
    "section",
    { class: "sheet-card totals", "aria-label": "Totals" },
    h("dl", {}, term(whole, total, moneyPerDay(total, about)), terms),
    h("div", { class: "totals-bar", "aria-hidden": "true" }, bar),
    h("p", { class: "sheet-note" }, footnote(about, total, Boolean(model.figures.dml_share))),
  );
}

/**
 * Injected data may carry no totals.
 * @param {Model} model
 * @returns {Record<string, number | null>}
 */
function costOfTables({ figures }) {
  const dml = figures.dml_share ?? figures.dml_cru;
  return { dml: dml ? sum(dml) : null, query: figures.query_share ? sum(figures.query_share) : null };
}

/**
 * The fewest decimals at which the parts, as printed, add up to the total and none of them vanishes.
 * @param {number[]} parts
 * @param {number} total
 */
function decimalsThatAddUp(parts, total) {
  const fewest = total >= 10_000 ? 0 : 2;
  const fitting = [0, 1, 2, 3, 4].find((more) => {
    /** @param {number} value */
    const digits = (value) => Number(value.toFixed(fewest + more).replace(".", ""));
    return sum(parts.map(digits)) === digits(total) && parts.every((part) => !part || digits(part));
  });
  return fewest + (fitting ?? 0);
}

/**
 * @param {import("../../model/data.js").About} about
 * @param {number} total
 * @param {boolean} hasShares
 */
function footnote(about, total, hasShares) {
  const { window, price, unit } = about;
  const overall = window?.days ? total * window.days : null;
  const money = overall !== null && price ? ` (${formatMoney(overall, about)})` : "";
  return [
    overall !== null && `${formatNumber(overall)} ${unit}${money} in ${theseDays(about)}.`,
    hasShares
      ? "Each job counts once."
      : "A job that wrote several tables counts for each. Build from a job history for exact totals.",
    about.jobs?.unpriced &&
      `The cost of ${plural(about.jobs.unpriced, "job")} is not known, and is left out.`,
    price && `Money is an estimate, at ${price.amount} ${price.currency} ${forEachUnit(about)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
