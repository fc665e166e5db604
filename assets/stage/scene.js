// A scene is what the stage draws: cards and edges, placed. It knows nothing of tables.

/**
 * What one card shows.
 * @typedef {object} Card
 * @property {string} title
 * @property {string} [subtitle]
 * @property {string} [figure]
 * @property {string} [icon] A name in core/icons.js.
 * @property {import("../model/health.js").Status | null} [status] It is marked beside the title.
 */

/**
 * One line in a card, which edges can start and end at.
 * @typedef {object} Row
 * @property {string} title
 * @property {string} note At its right.
 * @property {string} detail Code, on a second line.
 * @property {string} colour The title's theme token.
 * @property {number} tone
 * @property {number} top From the top of its card.
 * @property {number} height
 */

/**
 * @typedef {object} Layout
 * @property {Float32Array} x The left of each card.
 * @property {Float32Array} y The top of each card.
 * @property {number} width
 * @property {number} height
 * @property {Int32Array} routeStart Where each edge's waypoints start in `routePoints`, counted in points.
 * @property {Float32Array} routePoints
 */

/** @typedef {import("../views/map/labels.js").Label} Label */
/** @typedef {{shown: (camera: import("./camera.js").Camera) => Label[], of: (card: number) => Label}} Labels */

/**
 * @typedef {object} SceneSpec
 * @property {{count: number, from: Int32Array, to: Int32Array}} graph
 * @property {Layout} layout
 * @property {number} cardWidth
 * @property {number} cardHeight
 * @property {Float32Array} [heights] For cards that differ in height.
 * @property {(card: number) => Card} card Asked only of cards in view.
 * @property {Uint8Array} [levels] Each card's step on the cost scale.
 * @property {Uint8Array} [edgeMarks] TWO_WAY, DASHED, ADDED, REMOVED and FAILING, for each edge.
 * @property {Map<number, import("../model/changes.js").Change>} [changed] The cards that came or went.
 * @property {Row[][]} [rows] Each card's.
 * @property {[Row, Row][]} [edgeRows] The rows that each edge joins.
 * @property {string} [caption] What an export says that it is of.
 * @property {string} [leftOut] What the scene omits, as a sentence for an export.
 * @property {{card: number, side: "upstream" | "downstream", hidden: number}[]} [undrawn] How many neighbours
 *   of a card the scene omits.
 * @property {Float32Array} [edgeWidths] In pixels, for weighted edges.
 * @property {(card: number, row?: Row) => Node | null} [tooltip]
 * @property {import("../paint/cards.js").CardPainter} [paintCard] In place of the usual card.
 * @property {import("../views/map/region-map.js").RegionMap} [regions] It places cards once they are in view.
 * @property {(cards: Int32Array) => number} [regionLevel] The step on the cost scale of a region with these cards.
 * @property {Labels} [labels] What can be read where cards are too small.
 * @property {Float32Array} [edgeBoxes] Given by a scene that measures its edges when it needs them.
 */

/** @typedef {ReturnType<typeof createScene>} Scene */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/**
 * A tone for each card and edge. While there is a highlight, whatever is PLAIN fades.
 * @typedef {{cards: Uint8Array, edges: Uint8Array}} Highlight
 */

export const PLAIN = 0;
export const UPSTREAM = 1;
export const DOWNSTREAM = 2;
export const BOTH = UPSTREAM | DOWNSTREAM;
export const SELECTED = 4;

export const TWO_WAY = 1;
export const DASHED = 2;
export const ADDED = 4;
export const REMOVED = 8;
export const FAILING = 16;
const DASHES = [5, 4];
const DOTS = [2, 3];

/** @param {number} marks An edge's. */
export function dashesOf(marks) {
  return marks & FAILING ? DOTS : marks & (DASHED | REMOVED) ? DASHES : [];
}

/** @param {number} marks An edge's. */
export function changeOf(marks) {
  return marks & ADDED ? "added" : marks & REMOVED ? "removed" : null;
}

/** The height of a row's first line. */
export const ROW_LINE = 24;

/** The sizes that the usual card is designed for, as layout options. */
export const CARD_LAYOUT = { cardWidth: 188, cardHeight: 44, columnGap: 56, rowGap: 12, aspect: 1.7 };

/** How far an edge that runs backwards swings out past its ends. */
export const BACKWARD_REACH = 48;

/**
 * Adds what culling needs. Scanning these packed arrays takes under a millisecond at 100,000 cards, and
 * unlike a grid or a tree it does not suffer from edges that span the whole scene.
 * @param {SceneSpec} spec
 */
export function createScene(spec) {
  const { count, from } = spec.graph;
  const scene = {
    ...spec,
    heights: spec.heights ?? new Float32Array(count).fill(spec.cardHeight),
    edgeBoxes: spec.edgeBoxes ?? new Float32Array(from.length * 4),
    levels: spec.levels ?? new Uint8Array(count),
    edgeMarks: spec.edgeMarks ?? new Uint8Array(from.length),
  };
  if (!spec.edgeBoxes) for (let edge = 0; edge < from.length; edge++) measureEdge(scene, edge);
  return scene;
}

/**
 * Notes the box that an edge stays within.
 * @param {SceneSpec & {heights: Float32Array, edgeBoxes: Float32Array}} scene
 * @param {number} edge
 * @returns {void}
 */
export function measureEdge({ graph, layout, cardWidth, heights, edgeBoxes }, edge) {
  const { x, y, routeStart, routePoints } = layout;
  const a = graph.from[edge];
  const b = graph.to[edge];
  let left = Math.min(x[a] + cardWidth, x[b] - BACKWARD_REACH);
  let right = Math.max(x[a] + cardWidth + BACKWARD_REACH, x[b]);
  let top = Math.min(y[a], y[b]);
  let bottom = Math.max(y[a] + heights[a], y[b] + heights[b]);
  for (let point = routeStart[edge]; point < routeStart[edge + 1]; point++) {
    left = Math.min(left, routePoints[point * 2]);
    right = Math.max(right, routePoints[point * 2]);
    top = Math.min(top, routePoints[point * 2 + 1]);
    bottom = Math.max(bottom, routePoints[point * 2 + 1]);
  }
  edgeBoxes[edge * 4] = left;
  edgeBoxes[edge * 4 + 1] = top;
  edgeBoxes[edge * 4 + 2] = right;
  edgeBoxes[edge * 4 + 3] = bottom;
}

/**
 * @param {Scene} scene
 * @param {number} card
 * @returns {Box}
 */
export function cardBox({ layout, cardWidth, heights, regions }, card) {
  regions?.place(regions.regionOf(card));
  const left = layout.x[card];
  const top = layout.y[card];
  return { left, top, right: left + cardWidth, bottom: top + heights[card] };
}

/**
 * The cards that touch a box, or the first `most` of them.
 * @param {Scene} scene
 * @param {Box} box
 */
export function cardsIn({ layout: { x, y }, cardWidth, heights, regions }, box, most = Infinity) {
  const { left, top, right, bottom } = box;
  /** @type {number[]} */
  const cards = [];
  /** @param {number} card */
  const touches = (card) =>
    x[card] <= right && x[card] + cardWidth >= left && y[card] <= bottom && y[card] + heights[card] >= top;
  if (regions) {
    for (const region of regions.within(box)) {
      regions.place(region);
      for (const card of region.cards) if (touches(card) && cards.push(card) >= most) return cards;
    }
  } else for (let card = 0; card < x.length; card++) if (touches(card) && cards.push(card) >= most) break;
  return cards;
}

/**
 * The card nearest to a point, or -1 in an empty scene.
 * @param {Scene} scene
 * @param {number} x
 * @param {number} y
 */
export function nearestCard({ layout }, x, y) {
  let [nearest, least] = [-1, Infinity];
  for (let card = 0; card < layout.x.length; card++) {
    const distance = (layout.x[card] - x) ** 2 + (layout.y[card] - y) ** 2;
    if (distance < least) [nearest, least] = [card, distance];
  }
  return nearest;
}

/**
 * Whether an edge may cross a box.
 * @param {Float32Array} boxes A scene's `edgeBoxes`.
 * @param {number} edge
 * @param {Box} box
 */
export function edgeTouches(boxes, edge, box) {
  const at = edge * 4;
  return (
    boxes[at] <= box.right &&
    boxes[at + 2] >= box.left &&
    boxes[at + 1] <= box.bottom &&
    boxes[at + 3] >= box.top
  );
}

/**
 * How far below the top of its card an edge starts (end 0) or ends (end 1).
 * @param {Scene} scene
 * @param {number} edge
 * @param {0 | 1} end
 */
export function portOf({ graph, heights, edgeRows }, edge, end) {
  return edgeRows ? edgeRows[edge][end].top + ROW_LINE / 2 : heights[(end ? graph.to : graph.from)[edge]] / 2;
}

/**
 * @param {Scene} scene
 * @param {number} card
 * @param {number} y In the scene's units.
 */
export function rowAt({ rows, layout }, card, y) {
  return rows?.[card]?.findLast((row) => row.top <= y - layout.y[card]);
}
