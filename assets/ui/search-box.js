import { h } from "../core/dom.js";
import { formatCount } from "../core/format.js";
import { icon } from "../core/icons.js";
import { t } from "../core/text.js";
import { columnSearch } from "./column-results.js";
import { belongsToInputMethod, Combobox } from "./combobox.js";
import { joinResults, tableResults } from "./results.js";
import { textSearch } from "./text-results.js";

/**
 * Finds things by name. With nothing typed it lists them all, so each can be reached by keyboard.
 * @param {import("../app.js").App} app
 */
export function searchBox(app) {
  const position = h("span", { class: "search-count number", role: "status" });
  /** @type {import("./combobox.js").Results | undefined} */
  let found;
  const label = t(app.model.hasPart("columns") ? "search.findTableOrColumn" : "search.findTable");
  /**
   * Each kind of thing that the search finds, in the order of the list.
   * @type {((query: string) => import("./combobox.js").Results)[]}
   */
  const finders = [
    (query) => tableResults(app.model, query, (table) => app.goTo(table)),
    columnSearch(app, searchAgain),
    textSearch(app, searchAgain),
  ];
  const box = new Combobox({
    label,
    find(query) {
      position.textContent = "";
      found = joinResults(finders.map((find) => find(query)));
      return {
        ...found,
        pick(index) {
          found?.pick(index);
          app.focusView();
        },
      };
    },
  });
  const { input, list } = box;
  input.addEventListener("focus", () => box.search(input.value));
  input.addEventListener("click", () => box.isOpen || box.search(input.value));
  input.addEventListener("blur", () => position.replaceChildren());

  /** Adds the results that were found after a pause, and keeps the place in the list. */
  function searchAgain() {
    if (!box.isOpen) return;
    const { active } = list;
    box.search(input.value);
    list.activate(active);
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (belongsToInputMethod(event)) return;
    const count = box.results?.count ?? 0;
    if (event.key === "Escape") {
      // An open list takes the key for itself; otherwise it goes on to clear the selection too.
      if (box.isOpen) event.preventDefault();
      input.value = "";
      app.focusView();
    } else if (event.key.startsWith("Arrow") && !box.isOpen && position.textContent) {
      // After Enter the user is looking at the match, so the arrow keys belong to the view.
      event.preventDefault();
      app.focusView();
      document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", { key: event.key, bubbles: true }));
    } else if (event.key === "Enter" && count > 1) {
      // The field keeps the focus, so that Enter can go on to the next match.
      event.preventDefault();
      const step = box.isOpen ? 0 : event.shiftKey ? -1 : 1;
      list.active = (list.active + step + count) % count;
      box.setOpen(false);
      found?.pick(list.active);
      position.textContent = t("search.matchPosition", { position: formatCount(list.active + 1), count });
    }
  }

  app.shortcuts.unshift({
    keys: ["/", "mod+k"],
    label,
    run() {
      input.focus();
      input.select();
    },
  });
  const hint = h("kbd", { "aria-hidden": "true" }, "/");
  const element = h("label", { class: "field" }, icon("search"), input, position, hint);
  element.addEventListener("keydown", onKey, { capture: true });
  return h("div", { class: "search", role: "search" }, element, box.popup);
}
