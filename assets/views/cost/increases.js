import { h } from "../../core/dom.js";
import { costUnit, formatPercent, sentences } from "../../core/format.js";
import { sum } from "../../core/numbers.js";
import { t } from "../../core/text.js";
import { figureColumn, moneyColumns } from "../../ui/figure-columns.js";
import { groupGrid } from "../../ui/group-grid.js";
import { card, emptyState } from "../../ui/sheet.js";
import { whyNoTrend } from "./trend.js";
import { describeMoves } from "./wording.js";

/** @typedef {import("../../ui/group-grid.js").GroupRow} Row */
/** @typedef {import("./wording.js").Move} Move */

/**
 * The tables whose cost rose. They are not among the actions: an increase is not a saving, and it may be part
 * of the cost that an action already counts.
 * @param {import("../../app.js").App} app
 * @param {{days: number, tables: {table: number, before: number, after: number}[], total?: Move, unattributed?: Move} | null} rises
 * @returns {import("./savings-view.js").SavingsList}
 */
export function increaseList(app, rises) {
  const { about } = app.model;
  const label = t("cost.rises.title");
  /** @type {(what: string, why: string) => () => import("../../ui/group-grid.js").Part} */
  const empty = (what, why) => () => ({ element: card(label, null, emptyState(what, why)), update() {} });
  if (!rises)
    return { label, isKnown: false, create: empty(t("cost.savings.cannotTell"), whyNoTrend(about)) };
  const { days, tables, total, unattributed } = rises;
  const overall = describeMoves({ total, unattributed }, about);
  const none = t("cost.rises.none");
  if (!tables.length && !overall)
    return { label, isKnown: true, create: empty(t("cost.nothingFound"), none) };

  const growth = tables.map(({ before, after }) => after - before);
  const span = t("cost.rises.span", { count: days });
  const unit = costUnit(about);

  function create() {
    /** @param {Row} row */
    const increase = ({ group }) => growth[group];
    /** @type {(key: "before" | "after", label: string, definition: string) => import("../../ui/figure-columns.js").Column<Row>} */
    const level = (key, label, definition) =>
      figureColumn(
        { key, label, definition, unit, spare: 1 },
        (/** @type {Row} */ row) => tables[row.group][key],
      );
    const grid = groupGrid(app, {
      label,
      heading: t("cost.table"),
      key: "branch",
      groups: tables.map(({ table }) => [table]),
      columns: [
        figureColumn(
          {
            key: "cost",
            label: t("cost.rises.increase"),
            definition: t("cost.rises.increaseDefinition"),
            unit,
          },
          increase,
          growth[0],
        ),
        ...moneyColumns(about, increase),
        level("before", t("cost.before"), t("cost.rises.beforeDefinition", { span })),
        level("after", t("cost.rises.latest"), t("cost.rises.latestDefinition", { span })),
        {
          key: "change",
          label: t("cost.rises.change"),
          definition: t("cost.rises.changeDefinition"),
          cell: ({ group }) =>
            tables[group].before
              ? `+${formatPercent(growth[group], tables[group].before)}`
              : t("cost.rises.new"),
        },
      ],
    });
    const meaning = sentences(t("cost.rises.meaning", { span }), days % 7 && t("cost.rises.weekly"));
    const lead = h("p", { class: "sheet-lead" }, overall && h("b", {}, `${overall} `), meaning);
    return { element: card(label, null, lead, grid.element), update: grid.update };
  }

  const cost =
    sum(growth) + (unattributed ? unattributed.after - unattributed.before : 0) ||
    (total ? total.after - total.before : 0);
  const remarks = [
    tables.length > 0 && t("cost.rises.largest", { count: tables.length }),
    unattributed && t("cost.rises.unattributed"),
    !tables.length && !unattributed && t("cost.rises.inTotal"),
  ];
  return {
    label,
    isKnown: true,
    total: { cost, sign: "+", remarks },
    create: tables.length ? create : empty(none, overall),
  };
}
