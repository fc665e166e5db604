import { h } from "../core/dom.js";
import { t } from "../core/text.js";
import { levelTokens, ownerLevel } from "../model/levels.js";
import { NO_OWNER, OWNER_COLOURS } from "../model/owners.js";

/** @typedef {import("../model/model.js").Model} Model */

/**
 * An owner's name after a dot of its colour.
 * @param {Model} model
 * @param {string | null} name
 * @param {string} [text]
 */
export function ownerLabel(model, name, text = name ?? NO_OWNER) {
  const style = `background:var(--${levelTokens(ownerLevel(model, name)).mark})`;
  return h(
    "span",
    { class: "owner-label", title: text },
    h("i", { style }),
    h("span", { class: "clipped" }, text),
  );
}

/** @param {Model} model */
export function ownerLegend(model) {
  const { bySize, unownedCount } = model.owners;
  return [
    ...bySize.slice(0, OWNER_COLOURS).map(({ name }) => ownerLabel(model, name)),
    bySize.length > OWNER_COLOURS && ownerLabel(model, bySize[OWNER_COLOURS].name, t("owner.others")),
    unownedCount > 0 && ownerLabel(model, null),
  ];
}

/**
 * The panel's line for a table's owner, which links to the list of that owner's tables.
 * @param {import("../app.js").App} app
 * @param {number} table
 */
export function tableOwner({ model, store }, table) {
  if (!model.owners.names.length) return null;
  const name = model.owners.of(table);
  const href = store.link({ view: model.figures.own_cost ? "cost" : "map", owner: name ?? "", at: null });
  const link = h("a", { href }, ownerLabel(model, name));
  return h(
    "p",
    { class: "panel-owner" },
    name !== null && h("span", { class: "muted" }, t("owner.label")),
    link,
  );
}
