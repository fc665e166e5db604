import { afterPaint } from "../../core/dom.js";
import { indexes } from "../../layout/adjacency.js";
import { groupsByOwner } from "../../model/owners.js";
import { runLayout } from "../../stage/run-layout.js";
import { CARD_LAYOUT } from "../../stage/scene.js";
import { groupTables } from "../overview/warehouse.js";
import { markEdges } from "../table-scene.js";
import { RegionMap } from "./region-map.js";
import { regionTree } from "./region-tree.js";

/**
 * @typedef {object} Placed
 * @property {Int32Array} tables The table on each card.
 * @property {import("../../layout/adjacency.js").Graph} graph
 * @property {typeof CARD_LAYOUT} sizes
 * @property {import("../../stage/scene.js").Layout} layout
 * @property {Uint8Array} edgeMarks
 * @property {RegionMap} [regions]
 * @property {import("../../layout/layers.js").Measures} [measures] Known at once only without regions.
 */

/** A graph of up to this many tables is meant to be read whole. */
export const SMALL_GRAPH = 100;
/** A larger graph is divided into regions. */
const MOST_LAYERED = 200;
/** The regions of up to this many tables are laid out without holding up input. */
const QUICKLY_PLACED = 5000;

// What a laptop shows at a readable scale. The real screen is not asked, so that a link fits every screen.
const LAPTOP = { width: 1700, height: 900 };
const TIGHT_LAYOUT = { ...CARD_LAYOUT, cardWidth: 168, columnGap: 42, rowGap: 8, aspect: 1.9 };

/**
 * Lays out some tables and the edges among them. `done` gives null when there are none.
 * @param {import("../../app.js").App} app
 * @param {Uint8Array | null} keep 1 for each table to place. Null places all.
 * @param {AbortSignal} signal Stops the layout, which then gives null too.
 * @returns {{count: number, cardOf: Int32Array | null, done: Promise<Placed | null>}}
 */
export function placeTables(app, keep, signal) {
  const { model } = app;
  const { tables, cardOf, graph, edges } = subgraph(model.graph, keep);
  const findMarks = () =>
    markEdges(
      model,
      graph,
      tables,
      edges ? Uint8Array.from(edges, (edge) => model.twoWay[edge]) : model.twoWay,
    );
  const place = async () => {
    if (!graph.count) return null;
    if (graph.count <= MOST_LAYERED && !groupsByOwner(app))
      return { tables, graph, edgeMarks: findMarks(), ...(await layered(graph, signal)) };
    // A click or a key gets its answer on the screen first. A page that is opening has none to give.
    if (graph.count > QUICKLY_PLACED && app.isOpen) {
      await afterPaint();
      signal.throwIfAborted();
    }
    const regions = new RegionMap(regionTree(groupTables(app, keep), cardOf), graph, findMarks);
    return {
      tables,
      graph,
      regions,
      sizes: CARD_LAYOUT,
      layout: regions.layout,
      edgeMarks: regions.edgeMarks,
    };
  };
  /** @param {unknown} error */
  const unlessStopped = (error) => (signal.aborted ? null : Promise.reject(error));
  return { count: graph.count, cardOf, done: place().catch(unlessStopped) };
}

/**
 * @param {import("../../layout/adjacency.js").Graph} whole
 * @param {Uint8Array | null} keep
 */
function subgraph(whole, keep) {
  const { count, from, to } = whole;
  if (!keep) return { tables: indexes(count), cardOf: null, graph: whole, edges: null };
  const tables = indexes(count).filter((table) => keep[table]);
  const cardOf = new Int32Array(count).fill(-1);
  for (let card = 0; card < tables.length; card++) cardOf[tables[card]] = card;
  const edges = indexes(from.length).filter((edge) => keep[from[edge]] && keep[to[edge]]);
  const graph = {
    count: tables.length,
    from: edges.map((edge) => cardOf[from[edge]]),
    to: edges.map((edge) => cardOf[to[edge]]),
  };
  return { tables, cardOf, graph, edges };
}

/**
 * A small graph that a laptop could not show whole is packed tighter.
 * @param {import("../../layout/adjacency.js").Graph} graph
 * @param {AbortSignal} signal
 */
async function layered(graph, signal) {
  const layout = await runLayout(graph, CARD_LAYOUT, signal);
  if (graph.count > SMALL_GRAPH || (layout.width <= LAPTOP.width && layout.height <= LAPTOP.height))
    return { sizes: CARD_LAYOUT, layout, measures: layout };
  return { sizes: TIGHT_LAYOUT, layout: await runLayout(graph, TIGHT_LAYOUT, signal), measures: layout };
}
