// What the cost views are built of.

import { h } from "../../core/dom.js";
import { formatMoney, unitSymbol } from "../../core/format.js";
import { formatDecimals } from "../../core/numbers.js";
import { t } from "../../core/text.js";

/** @typedef {import("../../core/dom.js").Child} Child */
/** @typedef {import("../../model/data.js").About} About */

export const NEEDS_BUILD = t("money.needsBuild");

/** @typedef {import("../../model/changes.js").Move | null} Move */

/**
 * The moves of the total and of the unattributed cost as sentences. Empty when there is neither.
 * @param {{total?: Move, unattributed?: Move}} moves
 * @param {import("../../model/data.js").About} about
 */
export function describeMoves({ total, unattributed }, about) {
  /** @param {NonNullable<Move>} move */
  const values = ({ before, after }) => ({ before, after, unit: costUnit(about) });
  return sentences(
    total && t("money.totalMoved", values(total)),
    unattributed && t("money.unattributedMoved", values(unattributed)),
  );
}

/**
 * A paragraph of those sentences that apply. A Chinese full stop needs no space after it.
 * @param {...(string | number | false | null | undefined)} all
 */
export function sentences(...all) {
  return all.filter(Boolean).join(" ").replaceAll("。 ", "。");
}

/**
 * A view that scrolls as a document.
 * @param {string} name
 * @param {...(Child | Child[])} children
 */
export function sheet(name, ...children) {
  return h("div", { class: "view sheet" }, h("div", { class: `sheet-body ${name}` }, ...children));
}

/**
 * @param {string} title
 * @param {Child | Child[]} aside Beside the title.
 * @param {...(Child | Child[])} children
 */
export function card(title, aside, ...children) {
  const header = h("header", {}, h("h2", {}, title), aside);
  return h("section", { class: "sheet-card", "aria-label": title }, header, ...children);
}

/**
 * Stands in for figures that the sources cannot give.
 * @param {string} what
 * @param {string} why And what would fill it.
 */
export function absent(what, why) {
  return h("div", { class: "absent" }, h("b", {}, what), h("p", {}, why));
}

/**
 * A link to another state of the page, which follows the rest of the state.
 * @param {import("../../app.js").App} app
 * @param {import("../../core/store.js").Patch} patch
 * @param {...(Child | Child[])} children
 */
export function stateLink({ store }, patch, ...children) {
  const link = h("a", { class: "sheet-link", href: store.link(patch) }, ...children);
  store.subscribe(() => {
    link.href = store.link(patch);
  });
  return link;
}

/** @param {About} about */
export function costUnit(about) {
  return perDay(unitSymbol(about));
}

/** @param {string} amount An amount or a unit. With "", the result is "/day". */
export function perDay(amount) {
  return t("money.perDay", { amount });
}

/**
 * "3 Dec", or "3 Dec, 14:05", from a formatted date or time.
 * @param {string} text
 */
export function withoutYear(text) {
  return text.replace(/ \d{4}| UTC|^\d{4}年/g, "");
}

/**
 * A figure for a column: always two decimals, so that digits line up. A small one never rounds to zero.
 * @param {number} value
 */
export function formatAligned(value) {
  return value > 0 && value < 0.005 ? "<0.01" : formatDecimals(value, 2);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatPercent(part, whole) {
  if (!part || !whole) return "0%";
  const percent = (100 * part) / whole;
  return percent < 0.05 ? "<0.1%" : `${formatDecimals(percent, percent >= 99.95 ? 0 : 1)}%`;
}

/**
 * "≈ 12.40 USD/day", or null with no price.
 * @param {number} cost
 * @param {About} about
 */
export function moneyPerDay(cost, about) {
  return about.price ? perDay(`${formatMoney(cost, about)}`) : null;
}

/**
 * "these 7 days".
 * @param {About} about
 */
export function theseDays({ window }) {
  if (!window?.days) return t("money.thisWindow");
  return t("money.theseDays", { count: Number(window.days.toFixed(1)) });
}

/** @param {ArrayLike<number | null>} values */
export function sum(values) {
  let total = 0;
  for (let at = 0; at < values.length; at++) total += values[at] ?? 0;
  return total;
}
