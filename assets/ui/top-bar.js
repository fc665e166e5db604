import { h } from "../core/dom.js";
import { icon, iconButton } from "../core/icons.js";
import { toggleTheme } from "../core/theme.js";

/** @typedef {import("../core/dom.js").Child} Child */

/**
 * @param {Child[]} [left] After the title.
 * @param {Child[]} [right] Before the theme button.
 */
export function topBar(left = [], right = []) {
  return h(
    "header",
    { class: "top-bar" },
    h("h1", {}, icon("logo"), "Table lineage"),
    left,
    h("div", { class: "top-bar-tools" }, right, iconButton("theme", "Switch theme", toggleTheme, "T")),
  );
}

/** @param {import("../model/data.js").About} about */
export function sampleBadge({ sample }) {
  return sample && h("span", { class: "badge", title: "A made-up retail warehouse" }, "Sample data");
}
