import { h } from "../core/dom.js";
import { forEachUnit, formatAligned, perDay } from "../core/format.js";
import { t } from "../core/text.js";

/** @template Item @typedef {import("./data-grid.js").Column<Item>} Column */

/**
 * A column of figures. With `most`, each has a bar, which is full at that value.
 * @template Item
 * @param {Omit<Column<Item>, "cell">} heading
 * @param {(item: Item) => number | null} read
 * @param {number} [most]
 * @returns {Column<Item>}
 */
export function figureColumn(heading, read, most) {
  /** @param {Item} item */
  const cell = (item) => {
    const value = read(item);
    if (value === null) return h("span", { class: "muted", title: t("cost.cannotTell") }, "–");
    const figure = h("span", { class: !value && "muted" }, formatAligned(value));
    return most ? [h("i", { class: "grid-bar", style: `--part:${value / most}` }), figure] : figure;
  };
  return { ...heading, wide: Boolean(most), cell };
}

/**
 * A cost as money: one column, or none when the report has no price.
 * @template Item
 * @param {import("../model/data.js").About} about
 * @param {(item: Item) => number | null} read
 * @returns {Column<Item>[]}
 */
export function moneyColumns(about, read) {
  const { price } = about;
  if (!price) return [];
  const definition = t("cost.estimateAt", { ...price, each: forEachUnit(about) });
  return [
    figureColumn(
      { key: "money", label: t("cost.estimate"), unit: perDay(price.currency), definition, spare: 1 },
      (item) => {
        const cost = read(item);
        return cost === null ? null : cost * price.amount;
      },
    ),
  ];
}
