import { fill, h } from "../../core/dom.js";
import { costUnit, splitName } from "../../core/format.js";
import { sum } from "../../core/numbers.js";
import { t } from "../../core/text.js";
import { coloursByOwner } from "../../model/colouring.js";
import { levelTokens, ownerLevel } from "../../model/levels.js";
import { groupsByOwner, NO_OWNER, ownerRuns } from "../../model/owners.js";
import { tablesBy } from "../../model/ranking.js";
import { schemaRuns, shownSchema, tablesIn } from "../../model/schemas.js";
import { card, emptyState } from "../../ui/sheet.js";
import { GROUPINGS } from "./groupings.js";
import { tiles } from "./treemap-tiles.js";

/** @typedef {{name: string, cost: number, isPartial: boolean, count: number}} Schema */
/** @typedef {import("./treemap-tiles.js").Item} Item */

/** @param {number} count */
const otherTables = (count) => t("cost.treemap.otherTables", { count });

const MOST_TILES = 400;
/** A tile with less of the map than this would be all border. */
const LEAST_PART = 0.0003;

/**
 * Own cost by schema or by owner. Choosing one filters the list, and opens it into its tables.
 * @param {import("../../app.js").App} app
 */
export function treemap(app) {
  const { model, store } = app;
  const { about, names } = model;
  const costs = model.figures.own_cost ?? [];
  /** The filter that a tile sets. */
  const grouping = () => (groupsByOwner(app) ? "owner" : "schema");
  const regroup = h("button", {
    class: "sheet-link",
    type: "button",
    hidden: !model.owners.names.length,
    onclick: () => store.set({ group: groupsByOwner(app) ? null : "owner" }),
  });
  /** @param {string | null} owner */
  const colourOf = (owner) => levelTokens(ownerLevel(model, owner)).mark;
  const heading = h("span", { class: "muted clipped" });
  const back = h("button", {
    class: "sheet-link",
    type: "button",
    onclick: () => store.set({ [grouping()]: null }),
  });
  const map = h("div", {
    class: "treemap",
    role: "group",
    "aria-label": t("cost.treemap.label"),
    tabindex: -1,
  });
  const note = h("p", { class: "sheet-note" });
  const element = card(GROUPINGS.schema.title, [heading, back, regroup], map, note);

  /** @param {Schema} schema */
  const schemaItem = ({ name, cost, isPartial }) => ({
    isPartial,
    label: splitName(name).short || t("cost.treemap.noSchema"),
    name: name || t("cost.treemap.noSchema"),
    cost,
    family: name.match(/^(.*\.)?[^._]+_/)?.[0],
    pick: () => store.set({ schema: name }),
  });
  /** @param {Schema} owner */
  const ownerItem = ({ name, cost, isPartial }) => ({
    isPartial,
    label: name || NO_OWNER,
    name: name || NO_OWNER,
    cost,
    colour: colourOf(name),
    pick: () => store.set({ owner: name }),
  });
  /** @param {number} table */
  const tableItem = (table) => ({
    label: splitName(names[table]).short,
    name: names[table],
    cost: costs[table] ?? 0,
    colour: coloursByOwner(app) ? colourOf(model.owners.of(table)) : undefined,
    pick: () => app.select(table),
  });

  /** @param {string} chosen */
  function mostExpensiveOf(chosen) {
    const member = groupsByOwner(app) ? null : tablesIn(model, chosen);
    const ranked = tablesBy(model, "own_cost", true).filter((table) =>
      member ? member[table] : (model.owners.of(table) ?? "") === chosen,
    );
    return [...ranked.subarray(0, MOST_TILES)];
  }

  /** @type {string | null | undefined} */
  let drawn;

  function update() {
    const by = grouping();
    const wanted = JSON.stringify([by, store.get(by), coloursByOwner(app)]);
    if (drawn === wanted) return;
    drawn = wanted;
    const schemas = model.once(`cost of each ${by}`, () =>
      schemasByCost((by === "owner" ? ownerRuns : schemaRuns)(model), costs),
    );
    element.querySelector("h2, h3")?.replaceChildren(GROUPINGS[by].title);
    back.textContent = GROUPINGS[by].all;
    regroup.textContent = GROUPINGS[by === "owner" ? "schema" : "owner"].button;
    const chosen = store.get(by) ?? (schemas[1]?.cost ? null : schemas[0].name);
    const shown = chosen && by === "schema" ? shownSchema(model, chosen) : chosen;
    const open = schemas.find(({ name }) => name === shown);
    const [nameOthers, count, total, largest] =
      chosen === null
        ? [
            GROUPINGS[by].others,
            schemas.length,
            sum(costs),
            schemas.slice(0, MOST_TILES).map((each) => (by === "owner" ? ownerItem(each) : schemaItem(each))),
          ]
        : [otherTables, open?.count ?? 0, open?.cost ?? 0, mostExpensiveOf(chosen).map(tableItem)];
    /** @type {Item[]} */
    const items = largest.filter(({ cost }) => cost > LEAST_PART * total);
    const others = nameOthers(count - items.length);
    const rest = total - sum(items.map(({ cost }) => cost));
    if (rest > total * 1e-9) items.push({ label: others, name: others, cost: rest });
    const hint = chosen === null ? t("cost.treemap.chooseGroup") : t("cost.treemap.chooseTable");
    note.textContent = total ? hint : "";

    const hadFocus = element.contains(document.activeElement);
    heading.textContent = chosen ? `${chosen}, ${costUnit(about)}` : costUnit(about);
    back.hidden = store.get(by) === null;
    fill(
      map,
      total ? tiles(items, total, about) : emptyState(t("cost.treemap.empty"), t("cost.treemap.emptyWhy")),
    );
    if (hadFocus) map.focus({ preventScroll: true });
  }

  return { element, update };
}

/**
 * @param {import("../../model/schemas.js").Run[]} runs
 * @param {(number | null)[]} costs
 */
function schemasByCost(runs, costs) {
  /** @type {Map<string, Schema>} */
  const schemas = new Map();
  for (const { schema: name, first, end } of runs) {
    const schema = schemas.get(name) ?? { name, cost: 0, count: 0, isPartial: false };
    schemas.set(name, schema);
    schema.count += end - first;
    const own = costs.slice(first, end);
    schema.cost += sum(own);
    schema.isPartial ||= own.includes(null);
  }
  return [...schemas.values()].sort((a, b) => b.cost - a.cost);
}
