import { fill, h } from "../../core/dom.js";
import { formatNumber } from "../../core/format.js";
import { t } from "../../core/text.js";
import { actionList } from "./actions.js";
import { increaseList } from "./increases.js";
import { costUnit, moneyPerDay, sheet, stateLink } from "./parts.js";

/** @typedef {import("../../app.js").App} App */
/** @typedef {import("./group-grid.js").Part} Part */

/**
 * @typedef {object} SavingsList
 * @property {string} label Of its headline.
 * @property {boolean} isKnown Whether the sources can fill it.
 * @property {{cost: number | null, sign?: string, remarks: unknown[]}} [total] Missing when nothing was found.
 * @property {() => Part} create
 */

/**
 * One ranked list of actions. With `list=rises`, the cost increases instead.
 * @param {App} app
 * @returns {import("../index.js").View}
 */
export function savingsView(app) {
  const headlines = h("nav", { class: "headlines", "aria-label": t("money.savings.findings") });
  const place = h("div", { class: "savings-list" });
  const ready = app.model.part("rankings").then((part) => {
    const lists = [actionList(app, part), increaseList(app, part?.rises)];
    fill(headlines, headline(app, null, lists[0]), headline(app, "rises", lists[1]));
    return lists;
  });
  let current = -1;
  /** @type {Part} */
  let shown;

  /** @param {Set<string> | null} changed */
  async function update(changed) {
    const lists = await ready;
    const chosen = app.store.get("list") === "rises" ? 1 : 0;
    if (chosen === current) return shown.update(changed);
    current = chosen;
    [...headlines.children].forEach((link, index) => {
      link.ariaCurrent = index === chosen ? "true" : null;
    });
    shown = lists[chosen].create();
    fill(place, shown.element);
    shown.update(null);
  }

  return { element: sheet("savings-sheet", headlines, place), update };
}

/**
 * @param {App} app
 * @param {string | null} list The value of `list` in the URL.
 * @param {SavingsList} content
 */
function headline(app, list, { label, isKnown, total }) {
  const { about } = app.model;
  /** @type {(figure: Node, ...remarks: unknown[]) => HTMLElement} */
  const link = (figure, ...remarks) =>
    stateLink(
      app,
      { list },
      h("span", {}, label),
      figure,
      h("small", {}, remarks.filter(Boolean).join(" · ")),
    );
  /** @param {string} words */
  const plain = (words) => h("span", { class: "term-figure unknown" }, words);
  if (!isKnown) return link(plain(t("money.notKnown")), t("money.cannotTell"));
  if (!total) return link(plain(t("money.none")), t("money.nothingFound"));
  const { cost, sign, remarks } = total;
  if (cost === null) return link(plain(t("money.savings.costNotKnown")), ...remarks);
  const figure = h(
    "span",
    { class: "term-figure number" },
    h("b", {}, sign, formatNumber(cost)),
    ` ${costUnit(about)}`,
  );
  return link(figure, ...remarks, moneyPerDay(cost, about));
}
