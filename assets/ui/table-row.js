import { h } from "../core/dom.js";
import { splitName } from "../core/format.js";
import { icon } from "../core/icons.js";

/**
 * A full name for a heading, with its schema dimmed.
 * @param {string} name
 */
export function dimmedName(name) {
  const { qualifier, short } = splitName(name);
  return [qualifier && h("span", { class: "muted" }, qualifier), short];
}

/**
 * A table as the content of a list's row: its kind, its name, and a note at the right.
 * @param {import("../model/model.js").Model} model
 * @param {number} table
 * @param {string | null} [note]
 */
export function tableRow(model, table, note) {
  const name = model.names[table];
  const { schema, short } = splitName(name);
  return [
    icon(model.kindOf(table)),
    h("span", { class: "row-name clipped", title: name }, h("b", {}, short), " ", h("span", {}, schema)),
    note && h("span", { class: "row-note number" }, note),
  ];
}
