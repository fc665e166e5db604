import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { choiceField } from "./combobox.js";
import { tableResults } from "./results.js";

/**
 * A combobox for choosing a table.
 * @param {import("../app.js").App} app
 * @param {object} options
 * @param {string} options.label
 * @param {number | string | null} [options.value] The table chosen at first, or its name.
 * @param {(table: number) => void} options.onPick
 * @returns {HTMLElement & {setValue: (table: number) => void}} `setValue` does not call `onPick`.
 */
export function tablePicker({ model }, { label, value, onPick }) {
  let chosen = typeof value === "string" ? model.indexOf(value) : (value ?? -1);
  /** @param {number} table */
  const setValue = (table) => {
    chosen = table;
    field.refresh();
  };
  const field = choiceField({
    label,
    text: () => model.names[chosen] ?? "",
    find: (query) =>
      tableResults(model, query, (table) => {
        setValue(table);
        onPick(table);
      }),
  });
  return Object.assign(h("div", { class: "field table-picker" }, icon("search"), field.parts), { setValue });
}
