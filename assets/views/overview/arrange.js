import { measureGraph } from "../../layout/layers.js";
import { layoutGraph } from "../../layout/layout.js";
import { fitted, MARGIN } from "../../stage/camera.js";
import { CARD_LAYOUT } from "../../stage/scene.js";
import { countFlows, strongLinks } from "./flows.js";
import { membersOf } from "./grouping.js";

/** @typedef {import("./warehouse.js").Area} Area */
/** @typedef {import("./warehouse.js").Member} Member */
/** @typedef {import("./warehouse.js").Warehouse} Warehouse */
/** @typedef {import("./flows.js").Neighbour} Neighbour */
/** @typedef {ReturnType<typeof arrange>} Arrangement */

export const SIZES = { cardHeight: CARD_LAYOUT.cardHeight, areaHeight: 72, previewRow: 21 };
export const PREVIEW_PADDING = 12;
/** How many members to try to show at once. */
const PAGE_SIZES = [32, 18, 12, 10, 8];
const PREVIEWS = [14, 8, 5, 3];
const CARD_WIDTHS = { least: 140, usual: 176, most: 216 };
/** A neighbour with less of its side's edges than this joins the others. */
const MINOR = 0.02;
const NEIGHBOURS_PER_SIDE = 5;
const COMFORTABLE_SCALE = 0.72;
/** Kept free under the cards for the one that leads to more. */
export const MORE_ROOM = 64;

/**
 * Lays out as many of an area's members as can be read at once, with their neighbours on either side.
 * @param {Warehouse} warehouse
 * @param {Area[]} trail Ends with the area.
 * @param {{skip: number, pinned: number}} page `pinned` is a table that must be in view, or -1.
 * @param {import("../../stage/camera.js").Camera} room
 */
export function arrange(warehouse, trail, { skip, pinned }, room) {
  const members = membersOf(warehouse, trail[trail.length - 1]);
  const left = members.length - skip;
  /** @param {number} size */
  const attempt = (size) => {
    const shown = members.slice(skip, skip + size);
    const pinning = pinned >= 0 && !shown.includes(pinned);
    const next = skip + shown.length;
    const rest = members.slice(next).filter((member) => member !== pinned);
    if (pinning) shown.push(pinned);
    const picture = connect(warehouse, trail, shown);
    return { ...picture, members, skip, next, rest, ...place(picture, 0, rest.length, room) };
  };
  const sizes = [...new Set(PAGE_SIZES.map((size) => Math.min(size, left)))];
  // The largest size is only for an area that it shows completely. It is too crowded for one page of several.
  if (left > PAGE_SIZES[0]) sizes.shift();
  let best = attempt(sizes[0]);
  for (const size of sizes.slice(1)) {
    if (best.scale >= COMFORTABLE_SCALE) break;
    const fewer = attempt(size);
    if (fewer.scale > best.scale) best = fewer;
  }
  if (typeof members[0] === "number") return best;
  for (const preview of PREVIEWS.slice(best.shown.length > 4 ? 1 : 0)) {
    const taller = place(best, preview, best.rest.length, room);
    if (taller.scale >= Math.min(best.scale, 0.9)) return { ...best, ...taller };
  }
  return best;
}

/**
 * Cards are the members in view, and then `context`, each of which is one neighbour or all the lesser ones.
 * @param {Warehouse} warehouse
 * @param {Area[]} trail
 * @param {Member[]} shown
 */
function connect(warehouse, trail, shown) {
  const { links, neighbours } = countFlows(warehouse, trail, shown);
  /** @type {Neighbour[][]} */
  const context = [];
  // At the top, the schemas out of view would only add a tangle of edges around those in view.
  const framed = trail.length > 1 || trail[0].tables;
  for (const side of framed ? ["upstream", "downstream"] : []) {
    const all = neighbours.filter((neighbour) => neighbour.side === side);
    const least = MINOR * all.reduce((sum, { weight }) => sum + weight, 0);
    const lesser = all.splice(
      Math.min(NEIGHBOURS_PER_SIDE - 1, all.filter(({ weight }) => weight >= least).length),
    );
    context.push(...all.map((neighbour) => [neighbour]), ...(lesser.length ? [lesser] : []));
  }
  context.forEach((merged, index) => {
    const outside = shown.length + index;
    shown.forEach((_, card) => {
      const weight = merged.reduce((sum, { edges }) => sum + (edges.get(card) ?? 0), 0);
      const [from, to] = merged[0].side === "upstream" ? [outside, card] : [card, outside];
      if (weight) links.push({ from, to, weight });
    });
  });
  const drawn = strongLinks(links, shown.length + context.length);
  const rows = shown.map((member) =>
    typeof member === "number" || !member.size ? 0 : (member.schemas ?? member.tables ?? []).length,
  );
  return { shown, context, neighbours, links, drawn, rows };
}

/**
 * @param {import("./flows.js").Link[]} links
 * @param {number} count
 */
export function graphOf(links, count) {
  return {
    count,
    from: Int32Array.from(links, ({ from }) => from),
    to: Int32Array.from(links, ({ to }) => to),
  };
}

/**
 * @param {ReturnType<typeof connect>} picture
 * @param {number} preview How many of its most expensive members an area's card lists.
 * @param {number} more How many members are left for the next page.
 * @param {import("../../stage/camera.js").Camera} room
 */
function place({ shown, context, drawn, rows }, preview, more, room) {
  const graph = graphOf(drawn, shown.length + context.length);
  const heights = new Float32Array(graph.count).fill(SIZES.cardHeight);
  rows.forEach((count, card) => {
    const listed = Math.min(count, preview);
    if (count) heights[card] = SIZES.areaHeight + (listed && listed * SIZES.previewRow + PREVIEW_PADDING);
  });
  const inner = drawn.filter(({ from, to }) => Math.max(from, to) < shown.length);
  const { layer, layerCount } = measureGraph(graphOf(inner, shown.length));
  const layers = Int32Array.of(
    ...layer,
    ...context.map(([{ side }]) => (side === "upstream" ? -1 : layerCount)),
  );
  const columns = Math.max(...layers) - Math.min(...layers) + 1;
  // Each card keeps its rank in its column, so the most expensive are at the top.
  const order = Float32Array.from(layers, (_, card) => card);
  const options = {
    ...SIZES,
    ...spacing(room.width - 2 * MARGIN, columns),
    heights,
    order: context.length ? order : undefined,
    rowGap: preview ? 26 : 10,
  };
  /** @param {{aspect: number, layers?: Int32Array, columnGap?: number, cardWidth?: number}} shape */
  const tried = (shape) => {
    const layout = layoutGraph(graph, { ...options, ...shape });
    const { scale } = fitted(room, { width: layout.width, height: layout.height + (more && MORE_ROOM) });
    return { layout, heights, preview, scale, cardWidth: shape.cardWidth ?? options.cardWidth };
  };
  // So narrow a shape never wraps a layer, which would send edges between its cards.
  const straight = tried({ layers, aspect: 0.01 });
  if (layerCount === 1) for (const side of [-1, 1]) spread(straight.layout, layers, side);
  if (context.length || straight.scale >= 0.8) return straight;
  const packed = tried({ aspect: room.width / room.height, columnGap: 44, cardWidth: CARD_WIDTHS.usual });
  return packed.scale > straight.scale ? packed : straight;
}

/**
 * Spaces a column of neighbours out evenly, so that their fans of links can be told apart.
 * @param {import("../../layout/layout.js").Layout} layout
 * @param {Int32Array} layers
 * @param {number} layer
 */
function spread({ y, height }, layers, layer) {
  const cards = [...layers.keys()].filter((card) => layers[card] === layer);
  cards.forEach((card, rank) => {
    y[card] = ((rank + 0.5) * height) / cards.length - SIZES.cardHeight / 2;
  });
}

/**
 * Cards and gaps widen to use spare room, and narrow before the text gets too small.
 * @param {number} width
 * @param {number} columns
 */
function spacing(width, columns) {
  const { least, usual, most } = CARD_WIDTHS;
  const pitch = width / columns;
  if (pitch > usual + 44) {
    const cardWidth = Math.min(most, Math.max(usual, pitch * 0.62));
    return { cardWidth, columnGap: Math.min(190, pitch - cardWidth) };
  }
  const squeezed = Math.min(usual + 44, pitch / COMFORTABLE_SCALE);
  return {
    cardWidth: Math.max(least, Math.min(usual, squeezed - 30)),
    columnGap: Math.max(30, squeezed - usual),
  };
}
