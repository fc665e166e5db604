import { fill, h } from "../../core/dom.js";
import { costUnit, moneyPerDay } from "../../core/format.js";
import { formatNumber } from "../../core/numbers.js";
import { t } from "../../core/text.js";
import { sheet, stateLink } from "../../ui/sheet.js";
import { actionList } from "./actions.js";
import { increaseList } from "./increases.js";

/** @typedef {import("../../app.js").App} App */
/** @typedef {import("../../ui/group-grid.js").Part} Part */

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
  const headlines = h("nav", { class: "headlines", "aria-label": t("cost.savings.findings") });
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
  if (!isKnown) return link(plain(t("cost.notKnown")), t("cost.cannotTell"));
  if (!total) return link(plain(t("cost.none")), t("cost.nothingFound"));
  const { cost, sign, remarks } = total;
  if (cost === null) return link(plain(t("cost.savings.costNotKnown")), ...remarks);
  const figure = h(
    "span",
    { class: "term-figure number" },
    h("b", {}, sign, formatNumber(cost)),
    ` ${costUnit(about)}`,
  );
  return link(figure, ...remarks, moneyPerDay(cost, about));
}
