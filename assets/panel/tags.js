import { fill, h } from "../core/dom.js";
import { openTags } from "../model/tags.js";

/** A column's row has a fixed height, so further tags are only counted. */
const MOST_IN_A_ROW = 2;

/**
 * @param {string} text
 * @param {string} [title]
 */
function chip(text, title = text) {
  return h("span", { class: "tag tag-chip clipped", title }, text);
}

/**
 * The chips for a table's own tags.
 * @param {import("../model/model.js").Model} model
 * @param {number} table
 */
export function tableTags(model, table) {
  if (!model.hasPart("tags")) return null;
  const element = h("div", { class: "panel-tags", role: "group", "aria-label": "Tags", hidden: true });
  openTags(model).then((tags) => {
    fill(element, ...tags.ofTable(table).map((tag) => chip(tag)));
    element.hidden = !element.firstChild;
  });
  return element;
}

/**
 * The chips for a column's tags, on one line.
 * @param {string[]} tags
 */
export function columnTags(tags) {
  const rest = tags.slice(MOST_IN_A_ROW);
  return h(
    "span",
    { class: "column-tags" },
    tags.slice(0, MOST_IN_A_ROW).map((tag) => chip(tag)),
    rest.length > 0 && h("span", { class: "tag", title: rest.join("\n") }, `+${rest.length}`),
  );
}
