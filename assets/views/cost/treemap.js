import { fill, h } from "../../core/dom.js";
import { formatNumber, plural, splitName } from "../../core/format.js";
import { tablesBy } from "./order.js";
import { absent, card, costUnit, formatPercent, moneyPerDay, sum } from "./parts.js";
import { squarify } from "./squarify.js";

/** @typedef {{name: string, cost: number, tables: number[]}} Schema */
/** @typedef {{label: string, name: string, cost: number, pick?: () => void}} Item */

const MOST_TILES = 20;
/** A tile with less of the map than this would be too small to touch. */
const LEAST_PART = 0.012;
/** Tiles are laid out in this shape and stretched to the map's wider one, which leaves room for names. */
const ASPECT = 1.4;

/**
 * Own cost by schema. Choosing one filters the list, and opens it into its tables.
 * @param {import("../../app.js").App} app
 */
export function treemap(app) {
  const { model, store } = app;
  const { about, names } = model;
  const costs = model.figures.own_cost ?? [];
  const schemas = schemasByCost(names, costs);
  const heading = h("span", { class: "muted clipped" });
  const back = h(
    "button",
    { class: "sheet-link", type: "button", onclick: () => store.set({ schema: null }) },
    "All schemas",
  );
  const map = h("div", {
    class: "treemap",
    role: "group",
    "aria-label": "Treemap of own cost",
    tabindex: -1,
  });
  const note = h("p", { class: "sheet-note" });
  const element = card("Cost by schema", [heading, back], map, note);

  /** @param {Schema} schema */
  const schemaItem = ({ name, cost }) => ({
    label: splitName(name).short || "No schema",
    name: name || "No schema",
    cost,
    pick: () => store.set({ schema: name }),
  });
  /** @param {number} table */
  const tableItem = (table) => ({
    label: splitName(names[table]).short,
    name: names[table],
    cost: costs[table] ?? 0,
    pick: () => app.select(table),
  });

  /** @param {number[]} tables */
  function dearestOf(tables) {
    const member = new Uint8Array(names.length);
    for (const table of tables) member[table] = 1;
    const ranked = tablesBy(model, "own_cost", true).filter((table) => member[table]);
    return [...ranked.subarray(0, MOST_TILES)];
  }

  function update() {
    const chosen = store.get("schema") ?? (schemas[1]?.cost ? null : schemas[0].name);
    const tables = schemas.find(({ name }) => name === chosen)?.tables ?? [];
    const [noun, count, total, dearest] =
      chosen === null
        ? ["schema", schemas.length, sum(costs), schemas.slice(0, MOST_TILES).map(schemaItem)]
        : [
            "table",
            tables.length,
            sum(tables.map((table) => costs[table])),
            dearestOf(tables).map(tableItem),
          ];
    const least = LEAST_PART * sum(dearest.map(({ cost }) => cost));
    /** @type {Item[]} */
    const items = dearest.filter(({ cost }) => cost > least);
    const shown = sum(items.map(({ cost }) => cost));
    const others = plural(count - items.length, `other ${noun}`);
    const rest = total - shown;
    const hint = chosen === null ? "Choose one to list its tables." : "Choose one for its details.";
    const fits = rest > least && rest <= shown;
    note.textContent =
      !fits && rest > total * 1e-9
        ? `${hint} Not drawn: ${others} (${formatPercent(rest, total)}).`
        : total
          ? hint
          : "";
    if (fits) items.push({ label: others, name: others, cost: rest });

    const hadFocus = element.contains(document.activeElement);
    heading.textContent = chosen ? `${chosen}, ${costUnit(about)}` : costUnit(about);
    back.hidden = store.get("schema") === null;
    fill(map, total ? tiles(items, total, about) : absent("Nothing to draw", "No table here has a cost."));
    if (hadFocus) map.focus({ preventScroll: true });
  }

  return { element, update };
}

/**
 * @param {Item[]} items
 * @param {number} total
 * @param {import("../../model/data.js").About} about
 */
function tiles(items, total, about) {
  const values = items.map(({ cost }) => cost);
  return squarify(values, 100 * ASPECT, 100).map(({ x, y, width, height }, index) => {
    const { label, name, cost, pick } = items[index];
    const percent = formatPercent(cost, total);
    const facts = [`${formatNumber(cost)} ${costUnit(about)}`, percent, moneyPerDay(cost, about)];
    const title = `${name}: ${facts.filter(Boolean).join(", ")}`;
    const place = `left:${x / ASPECT}%;top:${y}%;width:${width / ASPECT}%;height:${height}%`;
    // Schemas of different databases often share a name.
    const ambiguous = items.some((other, at) => at !== index && other.label === label);
    const props = { class: "tile", title, style: `${place};--part:${cost / values[0]}` };
    return h(
      pick ? "button" : "div",
      pick ? { ...props, type: "button", onclick: pick } : props,
      h("b", { class: "clipped" }, ambiguous ? name : label),
      " ",
      h("span", { class: "number" }, formatNumber(cost), h("span", {}, ` · ${percent}`)),
    );
  });
}

/**
 * @param {string[]} names
 * @param {(number | null)[]} costs
 */
function schemasByCost(names, costs) {
  /** @type {Map<string, Schema>} */
  const schemas = new Map();
  /** @type {Schema | undefined} */
  let schema;
  for (let table = 0; table < names.length; table++) {
    const name = splitName(names[table]).schema;
    if (name !== schema?.name) {
      schema = schemas.get(name) ?? { name, cost: 0, tables: [] };
      schemas.set(name, schema);
    }
    schema.cost += costs[table] ?? 0;
    schema.tables.push(table);
  }
  return [...schemas.values()].sort((a, b) => b.cost - a.cost);
}
