import { indexes } from "../layout/adjacency.js";
import { runLayout } from "../stage/run-layout.js";
import { CARD_LAYOUT } from "../stage/scene.js";
import { layoutByOwner } from "./owner-layout.js";

/** @typedef {import("../model/model.js").Model} Model */
/** @typedef {Awaited<ReturnType<typeof place>>} Placed */

/** A graph of up to this many tables is meant to be read whole. */
export const SMALL_GRAPH = 100;

// What a laptop shows at a readable scale. The real screen is not asked, so that a link fits every screen.
const LAPTOP = { width: 1700, height: 900 };
const TIGHT_LAYOUT = { ...CARD_LAYOUT, cardWidth: 168, columnGap: 42, rowGap: 8, aspect: 1.9 };

/** @param {Model} model */
const everyTable = (model) => indexes(model.graph.count);

/**
 * Lays out the whole graph, once. It needs no figures.
 * @param {Model} model
 */
export function placeAll(model) {
  return model.once("map", async () => {
    const placed = await place(everyTable(model), model.graph, () => model.twoWay);
    // The layout has measured the graph, which spares the model doing so.
    model.once("shape", () => placed.layout);
    return placed;
  });
}

/**
 * Lays out some tables and the edges among them. `done` gives null when there are none.
 * @param {Model} model
 * @param {Uint8Array | null} chosen 1 for each table to place. Null places all, once.
 * @param {AbortSignal} signal Stops the layout of a part, which then gives null too.
 * @param {boolean} [byOwner]
 */
export function placeTables(model, chosen, signal, byOwner = false) {
  const keep = chosen ?? (byOwner ? new Uint8Array(model.graph.count).fill(1) : null);
  const { count, from, to } = model.graph;
  if (!keep) return { count, cardOf: null, done: placeAll(model) };
  const tables = everyTable(model).filter((table) => keep[table]);
  const cardOf = new Int32Array(count).fill(-1);
  for (let card = 0; card < tables.length; card++) cardOf[tables[card]] = card;
  const edges = from.map((_, edge) => edge).filter((edge) => keep[from[edge]] && keep[to[edge]]);
  const graph = {
    count: tables.length,
    from: edges.map((edge) => cardOf[from[edge]]),
    to: edges.map((edge) => cardOf[to[edge]]),
  };
  /** @param {unknown} error */
  const unlessStopped = (error) => (signal.aborted ? null : Promise.reject(error));
  const marks = () => Uint8Array.from(edges, (edge) => model.twoWay[edge]);
  const grouped = async () => {
    const layout = await layoutByOwner(model, tables, graph, signal);
    return { tables, graph, edgeMarks: marks, sizes: CARD_LAYOUT, layout };
  };
  const start = () => (byOwner ? grouped() : place(tables, graph, marks, signal));
  return {
    count: graph.count,
    cardOf,
    done: graph.count ? start().catch(unlessStopped) : Promise.resolve(null),
  };
}

/**
 * A small graph that a laptop could not show whole is packed tighter.
 * @param {Int32Array} tables The table on each card.
 * @param {{count: number, from: Int32Array, to: Int32Array}} graph
 * @param {() => Uint8Array} edgeMarks Asked for late, so as not to hold up the worker.
 * @param {AbortSignal} [signal]
 */
async function place(tables, graph, edgeMarks, signal) {
  const placed = {
    tables,
    graph,
    edgeMarks,
    sizes: CARD_LAYOUT,
    layout: await runLayout(graph, CARD_LAYOUT, signal),
  };
  const { width, height } = placed.layout;
  if (graph.count > SMALL_GRAPH || (width <= LAPTOP.width && height <= LAPTOP.height)) return placed;
  return { ...placed, sizes: TIGHT_LAYOUT, layout: await runLayout(graph, TIGHT_LAYOUT) };
}
