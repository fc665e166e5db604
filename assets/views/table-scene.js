import { splitName } from "../core/format.js";
import { tablesByName } from "../model/changes.js";
import { ADDED, BOTH, DASHED, DOWNSTREAM, FAILING, REMOVED, SELECTED, UPSTREAM } from "../stage/scene.js";

/** @typedef {import("../model/model.js").Model} Model */

/**
 * @param {Model} model
 * @param {number} table
 * @param {import("../model/colouring.js").Colouring} [colours] Chooses the figure.
 * @returns {import("../stage/scene.js").Card}
 */
export function tableCard(model, table, colours) {
  const { schema, short } = splitName(model.names[table]);
  const figure = colours?.label(table) ?? "";
  return {
    title: short,
    subtitle: schema,
    figure,
    icon: model.kindOf(table),
    status: model.health.statusOf(table),
  };
}

/**
 * Lights a table's whole upstream and downstream in a scene.
 * @param {Model} model
 * @param {number} table
 * @param {{count: number, from: Int32Array, to: Int32Array}} graph The scene's.
 * @param {ArrayLike<number>} [tables] The table on each card, or -1. Without it, card N is table N.
 * @returns {import("../stage/scene.js").Highlight}
 */
export function lineageHighlight(model, table, { count, from, to }, tables) {
  const up = model.reach(table, "upstream").distance;
  const down = model.reach(table, "downstream").distance;
  const cards = new Uint8Array(count);
  for (let card = 0; card < count; card++) {
    const shown = tables ? tables[card] : card;
    if (shown === table) cards[card] = SELECTED;
    else if (shown >= 0) cards[card] = (up[shown] ? UPSTREAM : 0) | (down[shown] ? DOWNSTREAM : 0);
  }
  const edges = new Uint8Array(from.length);
  for (let edge = 0; edge < from.length; edge++) {
    const source = cards[from[edge]];
    const target = cards[to[edge]];
    if (source === SELECTED) edges[edge] = DOWNSTREAM;
    else if (target === SELECTED) edges[edge] = UPSTREAM;
    else edges[edge] = source & target & BOTH;
  }
  return { cards, edges };
}

/**
 * A scene's edge marks, with those for new edges, failing edges and edges that only a script declares.
 * @param {Model} model
 * @param {{from: Int32Array, to: Int32Array}} graph The scene's.
 * @param {ArrayLike<number>} tables The table on each card.
 * @param {Uint8Array} marks
 */
export function markEdges(model, graph, tables, marks) {
  if (!model.declared.size && !model.failing.size && !model.changes?.edges_added.length) return marks;
  const { count, from, to } = model.graph;
  const byPair = model.once("edgeMarks", () => {
    const found = new Map([...model.declared].map((edge) => [from[edge] * count + to[edge], DASHED]));
    for (const edge of model.failing) found.set(from[edge] * count + to[edge], FAILING);
    for (const edge of model.changes?.edges_added ?? []) {
      const [upstream, table] = [edge.upstream, edge.table].map(
        (name) => tablesByName(model).get(name) ?? NaN,
      );
      const pair = upstream * count + table;
      found.set(pair, (found.get(pair) ?? 0) | ADDED);
    }
    return found;
  });
  return marks.map((mark, edge) =>
    mark & REMOVED
      ? mark
      : mark | (byPair.get(tables[graph.from[edge]] * count + tables[graph.to[edge]]) ?? 0),
  );
}

/**
 * The cards of a scene whose tables are new.
 * @param {Model} model
 * @param {ArrayLike<number>} tables The table on each card.
 */
export function newCards(model, tables) {
  /** @type {Map<number, import("../model/changes.js").Change>} */
  const changed = new Map();
  const added = model.once("addedNames", () => new Set(model.changes?.tables_added));
  for (let card = 0; added.size && card < tables.length; card++) {
    if (added.has(model.names[tables[card]])) changed.set(card, "added");
  }
  return changed;
}
