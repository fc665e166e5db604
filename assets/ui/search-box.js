import { h } from "../core/dom.js";
import { formatCount, plural } from "../core/format.js";
import { icon } from "../core/icons.js";
import { findTables } from "../model/search.js";
import { tableRow } from "./table-row.js";
import { VirtualList } from "./virtual-list.js";

/**
 * Finds tables by name. With nothing typed it lists them all, so each can be reached by keyboard.
 * @param {import("../app.js").App} app
 */
export function searchBox(app) {
  const { model } = app;
  /** @type {number[]} */
  let matches = [];
  const count = h("span", { class: "search-count number", role: "status" });
  const input = h("input", {
    role: "combobox",
    placeholder: "Find a table",
    "aria-label": "Find a table",
    "aria-autocomplete": "list",
    autocomplete: "off",
    spellcheck: "false",
    oninput: search,
    onfocus: search,
    onblur: () => setOpen(false),
    onkeydown,
  });
  const list = new VirtualList({
    label: "Matching tables",
    controller: input,
    row: (index) => tableRow(model, matches[index], model.costLabel(matches[index])),
    onPick(index) {
      app.select(matches[index]);
      app.focusView();
    },
  });
  // Pressing on the list must not take the focus from the field, which would close it.
  const results = h(
    "div",
    { class: "search-results floating", onmousedown: (e) => e.preventDefault() },
    list.element,
  );
  input.setAttribute("aria-controls", list.element.id);
  setOpen(false);

  /** @param {boolean} open */
  function setOpen(open) {
    results.hidden = !open;
    input.setAttribute("aria-expanded", String(open));
  }

  function search() {
    matches = findTables(model, input.value);
    const found = matches.length ? plural(matches.length, "match", "matches") : "No matches";
    count.textContent = input.value.trim() && found;
    setOpen(matches.length > 0);
    list.reset(matches.length);
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    // Enter and the arrows belong to the input method while Chinese text is being composed.
    if (event.isComposing) return;
    if (event.key === "Escape") {
      // An open list takes the key for itself; otherwise it goes on to clear the selection too.
      if (!results.hidden) event.preventDefault();
      input.value = count.textContent = "";
      app.focusView();
    } else if (event.key === "Enter" && matches.length > 1) {
      const step = results.hidden ? (event.shiftKey ? -1 : 1) : 0;
      list.active = (list.active + step + matches.length) % matches.length;
      setOpen(false);
      count.textContent = `${formatCount(list.active + 1)} of ${formatCount(matches.length)}`;
      app.select(matches[list.active]);
    } else if (/^(Enter|Arrow(Up|Down)|Page)/.test(event.key) && matches.length) {
      setOpen(true);
      list.handleKey(event);
    }
  }

  app.shortcuts.push({
    keys: ["/", "mod+k"],
    label: "Find a table",
    run() {
      input.focus();
      input.select();
    },
  });
  const hint = h("kbd", { "aria-hidden": "true" }, "/");
  return h("div", { class: "search", role: "search" }, icon("search"), input, count, hint, results);
}
