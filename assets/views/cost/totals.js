import { h } from "../../core/dom.js";
import {
  costUnit,
  forEachUnit,
  formatMoney,
  formatPercent,
  formatSum,
  moneyPerDay,
  sentences,
  theseDays,
} from "../../core/format.js";
import { sum } from "../../core/numbers.js";
import { t } from "../../core/text.js";

/** @typedef {import("../../model/model.js").Model} Model */

/** What the history's cost is split into, by the keys of `about.cost` and of the `daily` part. */
export const COST_PARTS = [
  {
    key: "dml",
    label: "DML",
    definition: t("cost.totals.dmlDefinition"),
    unknown: t("cost.totals.dmlUnknown"),
  },
  {
    key: "query",
    label: t("cost.totals.queries"),
    definition: t("cost.totals.queriesDefinition"),
    unknown: t("cost.totals.queriesUnknown"),
  },
  {
    key: "unattributed",
    label: t("cost.unattributed"),
    definition: t("cost.totals.unattributedDefinition"),
    unknown: t("cost.totals.unattributedUnknown"),
  },
  {
    key: "not_selected",
    label: t("cost.notSelected"),
    definition: t("cost.totals.notSelectedDefinition"),
    unknown: t("cost.cannotTell"),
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
  // The last part is whatever the total holds beyond the known parts.
  const rounded = formatSum([...values, Math.max(total - sum(values), 0)]);
  /** @type {Record<string, string>} */
  const figures = { total: rounded.total };
  known.forEach(({ key }, index) => {
    const figure = rounded.parts[index];
    // A small part reads "<0.01", and never "0.00".
    figures[key] = values[index] > 0 && !/[1-9]/.test(figure) ? `<${figure.replace(/0$/, "1")}` : figure;
  });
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
        ? h("dd", { class: "term-figure unknown" }, t("cost.notKnown"))
        : h(
            "dd",
            { class: "term-figure number" },
            about.partial_costs?.includes(key) && t("cost.totals.atLeast"),
            h("b", {}, figures[key]),
            ` ${costUnit(about)}`,
          ),
      remark && h("dd", {}, remark),
    );

  const whole = complete
    ? { key: "total", label: t("cost.total"), definition: t("cost.totals.totalDefinition") }
    : { key: "total", label: t("cost.totals.known"), definition: t("cost.totals.knownDefinition") };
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
    { class: "sheet-card totals", "aria-label": t("cost.totals.title") },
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
function costOfTables({ figures, dmlShares: dml }) {
  return { dml: dml ? sum(dml) : null, query: figures.query_share ? sum(figures.query_share) : null };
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
  return sentences(
    overall !== null && t("cost.totals.overall", { cost: overall, unit, money, days: theseDays(about) }),
    hasShares ? t("cost.totals.once") : t("cost.totals.notOnce"),
    about.jobs?.unpriced && t("cost.totals.unpriced", { count: about.jobs.unpriced }),
    price &&
      t("cost.totals.price", {
        amount: String(price.amount),
        currency: price.currency,
        each: forEachUnit(about),
      }),
  );
}
