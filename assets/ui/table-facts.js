import { h } from "../core/dom.js";
import { formatMoney } from "../core/format.js";
import { formatNumber } from "../core/numbers.js";
import { t } from "../core/text.js";
import { definitionOf, FIGURES, figureUnit } from "../model/figures.js";

/** @typedef {import("../model/model.js").Model} Model */

/** @type {Record<string, string>} */
const KIND_LABELS = {
  table: t("cost.table"),
  view: t("kind.view"),
  volume: t("kind.volume"),
  dashboard: t("kind.dashboard"),
  kafka: t("kind.kafka"),
  path: t("kind.path"),
};

/** @param {string} kind */
export function kindLabel(kind) {
  return KIND_LABELS[kind] ?? kind.charAt(0).toUpperCase() + kind.slice(1).replaceAll("_", " ");
}

/**
 * "Table · layer 3 of 8", or only the kind until a large graph has been measured.
 * @param {Model} model
 * @param {number} table
 */
export function kindAndLayer(model, table) {
  const kind = kindLabel(model.kindOf(table));
  if (!model.shapeIfQuick) return kind;
  const { layer, layerCount } = model.shape;
  return t("panel.layer", { kind, layer: layer[table] + 1, total: layerCount });
}

/**
 * The figures that are known for a table, or null when none is. An own cost that others have shows as unknown.
 * @param {Model} model
 * @param {number} table
 * @param {string[]} [keys]
 */
export function figureList(model, table, keys = Object.keys(FIGURES)) {
  const rows = keys.flatMap((key) => {
    const { label, isCost } = FIGURES[key];
    const value = model.figure(key, table);
    const term = h("dt", { title: t("panel.definition", { definition: definitionOf(key, model) }) }, label);
    if (value === null) {
      const title = t("panel.unknownWhy");
      return key === "own_cost" && model.figures.own_cost
        ? [term, h("dd", { class: "muted", title }, t("panel.unknown"))]
        : [];
    }
    const money = isCost && value > 0 && formatMoney(value, model.about);
    const parts = [
      formatNumber(value),
      ` ${figureUnit(key, model.about)}`,
      ...(money ? [money, t("panel.estimated")] : []),
    ];
    return [term, h("dd", { class: "number" }, ...parts.map((part) => h("span", {}, part)))];
  });
  return rows.length ? h("dl", { class: "figures" }, rows) : null;
}

/**
 * @param {Model} model
 * @param {number} table
 */
export function tableTooltip(model, table) {
  return h(
    "div",
    {},
    h("strong", {}, model.names[table]),
    h("span", { class: "muted" }, kindAndLayer(model, table)),
    figureList(model, table),
  );
}
