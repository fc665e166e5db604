import { fill, h } from "../core/dom.js";
import { splitName } from "../core/format.js";
import { icon, iconButton } from "../core/icons.js";
import { t, tParts } from "../core/text.js";
import { rankNames } from "../model/search.js";

/** The keys in the URL that name a table. */
const TABLE_KEYS = ["table", "focus", "of", "from", "to"];
const MOST_NAMES = 3;
/** No real name is longer, and each part of a name costs a search. */
const MOST_PARTS = 8;

/**
 * The strip under the top bar that says when the link names a table that the report does not have, and offers near names.
 * @param {import("../app.js").App} app
 */
export function missingTableBar({ model, store }) {
  const element = h("div", { class: "missing-table", role: "alert" });

  function update() {
    // Changes lists tables that are gone, and explains them itself.
    const names = store.get("view") === "changes" ? [] : TABLE_KEYS.map((key) => store.get(key));
    const name = names.find((linked) => linked && model.indexOf(linked) < 0);
    element.hidden = !name;
    if (!name) return void fill(element);
    /** @param {string | null} other */
    const replaceWith = (other) =>
      Object.fromEntries([
        ...TABLE_KEYS.filter((key) => store.get(key) === name).map((key) => [key, other]),
        ["at", null],
      ]);
    const links = nearNames(model, name).map((near) => h("a", { href: store.link(replaceWith(near)) }, near));
    fill(
      element,
      icon("info"),
      h(
        "p",
        {},
        h("span", {}, tParts("missing.table", { name: h("b", {}, name) })),
        links.length > 0 && h("span", {}, t("missing.near")),
        links,
      ),
      iconButton("close", t("dialog.close"), () => store.set(replaceWith(null))),
    );
  }

  // Moving the camera changes only `at`, and must not announce the alert again.
  store.subscribe((changed) => [...changed].some((key) => key !== "at") && update());
  update();
  return element;
}

/**
 * Tables with nearly this name, then with its last part in another schema, then with less and less of that part.
 * @param {import("../model/model.js").Model} model
 * @param {string} name
 */
function nearNames(model, name) {
  const words = splitName(name).short.split("_").slice(0, MOST_PARTS);
  const beginnings = words.map((_, dropped) => words.slice(0, words.length - dropped).join("_"));
  for (const query of new Set([name, ...beginnings].filter(Boolean))) {
    const { items } = rankNames(model.foldedNames, query, model.figures.own_cost);
    if (items.length) return Array.from(items.subarray(0, MOST_NAMES), (table) => model.names[table]);
  }
  return [];
}
