import { measureGraph } from "../layout/layers.js";
import { NO_OWNER } from "../model/owners.js";
import { runLayout } from "../stage/run-layout.js";
import { CARD_LAYOUT } from "../stage/scene.js";

const PADDING = 24;
const HEADING = 44;
const GAP = 48;
const ASPECT = 1.8;

/**
 * Lays out each owner's tables in a frame of their own. Edges between frames go direct.
 * @param {import("../model/model.js").Model} model
 * @param {Int32Array} tables The table on each card.
 * @param {{count: number, from: Int32Array, to: Int32Array}} graph
 * @param {AbortSignal} [signal]
 */
export async function layoutByOwner({ owners }, tables, graph, signal) {
  const { count, from, to } = graph;
  /** @type {Map<string | null, {cards: number[], edges: number[]}>} */
  const groups = new Map();
  const local = new Int32Array(count);
  tables.forEach((table, card) => {
    const group = groups.get(owners.of(table)) ?? { cards: [], edges: [] };
    groups.set(owners.of(table), group);
    local[card] = group.cards.push(card) - 1;
  });
  from.forEach((card, edge) => {
    const owner = owners.of(tables[card]);
    if (owner === owners.of(tables[to[edge]])) groups.get(owner)?.edges.push(edge);
  });
  const blocks = [];
  for (const [owner, { cards, edges }] of groups) {
    const ends = (/** @type {Int32Array} */ end) => Int32Array.from(edges, (edge) => local[end[edge]]);
    const layout = await runLayout(
      { count: cards.length, from: ends(from), to: ends(to) },
      CARD_LAYOUT,
      signal,
    );
    const [width, height] = [layout.width + 2 * PADDING, layout.height + HEADING + PADDING];
    blocks.push({ cards, edges, layout, frame: { title: owner ?? NO_OWNER, x: 0, y: 0, width, height } });
  }
  const frames = blocks.map(({ frame }) => frame);
  const size = packInRows(frames);

  const [x, y] = [new Float32Array(count), new Float32Array(count)];
  /** @type {Float32Array[]} */
  const routes = new Array(from.length);
  for (const { cards, edges, layout, frame } of blocks) {
    const corner = [frame.x + PADDING, frame.y + HEADING];
    cards.forEach((card, at) => {
      x[card] = layout.x[at] + corner[0];
      y[card] = layout.y[at] + corner[1];
    });
    const points = layout.routePoints.map((value, at) => value + corner[at % 2]);
    edges.forEach((edge, at) => {
      routes[edge] = points.subarray(2 * layout.routeStart[at], 2 * layout.routeStart[at + 1]);
    });
  }
  const routeStart = new Int32Array(from.length + 1);
  for (let edge = 0; edge < from.length; edge++)
    routeStart[edge + 1] = routeStart[edge] + (routes[edge]?.length ?? 0) / 2;
  const routePoints = new Float32Array(2 * routeStart[from.length]);
  for (const { edges } of blocks)
    for (const edge of edges) routePoints.set(routes[edge], 2 * routeStart[edge]);
  return { ...measureGraph(graph), ...size, x, y, routeStart, routePoints, frames };
}

/**
 * Moves the frames into rows, tallest first, and returns the size of the whole.
 * @param {import("../stage/scene.js").GroupFrame[]} frames
 */
function packInRows(frames) {
  const area = frames.reduce((sum, { width, height }) => sum + (width + GAP) * (height + GAP), 0);
  const widest = frames.reduce((most, { width }) => Math.max(most, width), Math.sqrt(area * ASPECT) * 1.2);
  let [x, y, width, height] = [0, 0, 0, 0];
  for (const frame of [...frames].sort((a, b) => b.height - a.height)) {
    if (x + frame.width > widest) [x, y] = [0, height + GAP];
    Object.assign(frame, { x, y });
    [width, height] = [Math.max(width, x + frame.width), Math.max(height, y + frame.height)];
    x += frame.width + GAP;
  }
  return { width, height };
}
