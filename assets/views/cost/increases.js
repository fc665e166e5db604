import { h } from "../../core/dom.js";
import { t } from "../../core/text.js";
import { figureColumn, moneyColumns } from "./columns.js";
import { groupGrid } from "./group-grid.js";
import { absent, card, costUnit, describeMoves, formatPercent, sentences, sum } from "./parts.js";
import { whyNoTrend } from "./trend.js";

/** @typedef {import("./group-grid.js").GroupRow} Row */
/** @typedef {import("./parts.js").Move} Move */

/**
 * The tables whose cost rose. They are not among the actions: an increase is not a saving, and it may be part
 * of the cost that an action already counts.
 * @param {import("../../app.js").App} app
 * @param {{days: number, tables: {table: number, before: number, after: number}[], total?: Move, unattributed?: Move} | null} rises
 * @returns {import("./savings-view.js").SavingsList}
 */
export function increaseList(app, rises) {
  const { about } = app.model;
  const label = t("money.rises.title");
  /** @type {(what: string, why: string) => () => import("./group-grid.js").Part} */
  const empty = (what, why) => () => ({ element: card(label, null, absent(what, why)), update() {} });
  if (!rises)
    return { label, isKnown: false, create: empty(t("money.savings.cannotTell"), whyNoTrend(about)) };
  const { days, tables, total, unattributed } = rises;
  const overall = describeMoves({ total, unattributed }, about);
  const none = t("money.rises.none");
  if (!tables.length && !overall)
    return { label, isKnown: true, create: empty(t("money.nothingFound"), none) };

  const growth = tables.map(({ before, after }) => after - before);
  const span = t("money.rises.span", { count: days });
  const unit = costUnit(about);

  function create() {
    /** @param {Row} row */
    const increase = ({ group }) => growth[group];
    /** @type {(key: "before" | "after", label: string, definition: string) => import("./columns.js").Column<Row>} */
    const level = (key, label, definition) =>
      figureColumn(
        { key, label, definition, unit, spare: 1 },
        (/** @type {Row} */ row) => tables[row.group][key],
      );
    const grid = groupGrid(app, {
      label,
      heading: t("money.table"),
      key: "branch",
      groups: tables.map(({ table }) => [table]),
      columns: [
        figureColumn(
          {
            key: "cost",
            label: t("money.rises.increase"),
            definition: t("money.rises.increaseDefinition"),
            unit,
          },
          increase,
          growth[0],
        ),
        ...moneyColumns(about, increase),
        level("before", t("money.before"), t("money.rises.beforeDefinition", { span })),
        level("after", t("money.rises.latest"), t("money.rises.latestDefinition", { span })),
        {
          key: "change",
          label: t("money.rises.change"),
          definition: t("money.rises.changeDefinition"),
          cell: ({ group }) =>
            tables[group].before
              ? `+${formatPercent(growth[group], tables[group].before)}`
              : t("money.rises.new"),
        },
      ],
    });
    const meaning = sentences(t("money.rises.meaning", { span }), days % 7 && t("money.rises.weekly"));
    const lead = h("p", { class: "sheet-lead" }, overall && h("b", {}, `${overall} `), meaning);
    return { element: card(label, null, lead, grid.element), update: grid.update };
  }

  const cost =
    sum(growth) + (unattributed ? unattributed.after - unattributed.before : 0) ||
    (total ? total.after - total.before : 0);
  const remarks = [
    tables.length > 0 && t("money.rises.largest", { count: tables.length }),
    unattributed && t("money.rises.unattributed"),
    !tables.length && !unattributed && t("money.rises.inTotal"),
  ];
  return {
    label,
    isKnown: true,
    total: { cost, sign: "+", remarks },
    create: tables.length ? create : empty(none, overall),
  };
}
