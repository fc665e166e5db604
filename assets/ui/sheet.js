// The parts of a view that scrolls as a document, such as Cost, Sources or Changes.

import { h } from "../core/dom.js";

/** @typedef {import("../core/dom.js").Child} Child */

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
export function emptyState(what, why) {
  return h("div", { class: "absent" }, h("b", {}, what), h("p", {}, why));
}

/**
 * A link to another state of the page, which follows the rest of the state.
 * @param {import("../app.js").App} app
 * @param {import("../core/store.js").Patch} patch
 * @param {...(Child | Child[])} children
 */
export function stateLink({ store }, patch, ...children) {
  const link = h("a", { class: "sheet-link", href: store.link(patch) }, ...children);
  store.subscribe(() => {
    link.href = store.link(patch);
  });
  return link;
}

/** @param {string} text */
export function lead(text) {
  return h("p", { class: "sheet-lead" }, text);
}

/**
 * The rows of a `dl`. A term with no value is left out.
 * @param {(Child | Child[])[][]} facts Each is a term and its value.
 */
export function termRows(facts) {
  return facts.flatMap(([term, value]) => (value ? [h("dt", {}, term), h("dd", {}, value)] : []));
}
