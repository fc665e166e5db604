import { h } from "../core/dom.js";
import { icon, iconButton } from "../core/icons.js";
import { t } from "../core/text.js";
import { toggleTheme } from "../core/theme.js";
import { indexLink } from "./index-link.js";
import { languageButton } from "./language-button.js";

/** @typedef {import("../core/dom.js").Child} Child */

/**
 * One row on a laptop. On a narrow screen, the tabs and the tools take a second.
 * @param {object} [parts]
 * @param {import("../model/data.js").About} [parts.about]
 * @param {Child} [parts.tabs]
 * @param {Child[]} [parts.context] What the report covers, and the search.
 * @param {Child[]} [parts.tools] Before the theme button.
 */
export function topBar({ about, tabs, context = [], tools = [] } = {}) {
  return h(
    "header",
    { class: "top-bar" },
    h("h1", {}, icon("logo"), h("span", {}, t("bar.title"))),
    about?.sample && h("span", { class: "badge", title: t("bar.sampleHint") }, t("bar.sample")),
    indexLink(),
    tabs,
    h("div", { class: "top-bar-context" }, context),
    h(
      "div",
      { class: "top-bar-tools" },
      tools,
      languageButton(),
      iconButton("theme", t("bar.switchTheme"), toggleTheme, "T"),
    ),
  );
}
