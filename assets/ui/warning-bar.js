import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { localized, t } from "../core/text.js";

/**
 * The strip under the top bar that says when most of the SQL could not be read.
 * @param {import("../app.js").App} app
 * @returns {HTMLElement[]} Empty when there is nothing to say.
 */
export function warningBar(app) {
  const warning = app.model.about.sql?.warning;
  if (!warning) return [];
  const onclick = () => app.store.set(app.switchTo("sources"));
  const more = h("button", { type: "button", onclick }, t("gaps.see"));
  return [
    h("div", { class: "warning-bar", role: "note" }, icon("info"), h("span", {}, localized(warning)), more),
  ];
}
