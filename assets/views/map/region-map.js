import { adjacencyOn } from "../../layout/adjacency.js";
import { measureGraph } from "../../layout/layers.js";
import { layoutGraph } from "../../layout/layout.js";
import { HEADING, layoutRegions, PADDING } from "../../layout/regions.js";
import { neighbours } from "../../model/walk.js";
import { CARD_LAYOUT, measureEdge, SELECTED } from "../../stage/scene.js";
import { linkRegions } from "./region-tree.js";

/** @typedef {import("../../layout/regions.js").Region} Region */
/** @typedef {import("../../stage/scene.js").Box} Box */
/** @typedef {import("../../stage/scene.js").Scene} Scene */

/** Up to this many cards, each region gets a layered layout at once. Past it, they fill a grid when first seen. */
const MOST_LAYERED = 600;
/** Of one card's edges to other regions. More would only paint a solid fan. */
const MOST_OUTSIDE_EDGES = 400;

/**
 * A map of regions whose cards are placed on demand. A region's rectangle is fixed first and its cards' places
 * depend on nothing else, so nothing moves later. Until then a card's place, like the box of an edge that is not to
 * be drawn, is NaN, which no search for what is in view can match.
 */
export class RegionMap {
  /** @type {Set<Region>} */
  #placed = new Set();
  /** @type {Set<Region>} */
  #withEdges = new Set();
  /** @type {number[]} The edges between regions that are drawn now. */
  #outsideEdges = [];
  /** @type {Partial<Record<"upstream" | "downstream", import("../../layout/adjacency.js").Adjacency>>} */
  #adjacency = {};
  /** @type {Map<Region, ReturnType<RegionMap["flowsOf"]>>} */
  #flows = new Map();
  /** @type {Region | null} The one under the pointer. */
  pointed = null;

  /**
   * @param {{root: Region, leaves: Region[]}} tree
   * @param {import("../../layout/adjacency.js").Graph} graph
   * @param {() => Uint8Array} findMarks The edges' marks. Asked for only once edges are drawn.
   */
  constructor({ root, leaves }, graph, findMarks) {
    this.root = root;
    this.leaves = leaves;
    this.graph = graph;
    this.findMarks = findMarks;
    const leafOf = new Int32Array(graph.count);
    leaves.forEach(({ cards }, leaf) => {
      for (let at = 0; at < cards.length; at++) leafOf[cards[at]] = leaf;
    });
    this.leafOf = leafOf;
    linkRegions(leaves, leafOf, graph);
    const layered = graph.count <= MOST_LAYERED ? leaves : [];
    for (const leaf of layered) leaf.layout = layoutGraph(this.#inside(leaf), CARD_LAYOUT);
    layoutRegions(root, CARD_LAYOUT);
    this.edgeBoxes = new Float32Array(4 * graph.from.length).fill(NaN);
    this.edgeMarks = new Uint8Array(graph.from.length);
    this.layout = {
      x: new Float32Array(graph.count).fill(NaN),
      y: new Float32Array(graph.count).fill(NaN),
      width: root.width,
      height: root.height,
      ...this.#routes(layered),
    };
  }

  /** @param {"upstream" | "downstream"} side */
  adjacency(side) {
    this.#adjacency[side] ??= adjacencyOn(side, this.graph);
    return this.#adjacency[side];
  }

  /** @param {number} card */
  regionOf(card) {
    return this.leaves[this.leafOf[card]];
  }

  /**
   * The regions that touch a box, each before its parts.
   * @param {Box} box
   */
  within({ left, top, right, bottom }) {
    /** @param {Region} region */
    const touches = ({ x, y, width, height }) =>
      x <= right && x + width >= left && y <= bottom && y + height >= top;
    const found = [this.root].filter(touches);
    for (const { parts } of found) for (const part of parts) if (touches(part)) found.push(part);
    return found;
  }

  /**
   * The regions that hold a point, largest first.
   * @param {{x: number, y: number}} point
   */
  at({ x, y }) {
    return this.within({ left: x, right: x, top: y, bottom: y });
  }

  /**
   * Places a region's cards, unless that is done.
   * @param {Region} region
   */
  place(region) {
    if (this.#placed.has(region) || region.parts.length) return;
    this.#placed.add(region);
    const { x, y } = region.layout ?? fillGrid(this.#inside(region), region);
    region.cards.forEach((card, at) => {
      this.layout.x[card] = region.x + PADDING + x[at];
      this.layout.y[card] = region.y + HEADING + y[at];
    });
  }

  /**
   * Readies the cards in a box and the edges to draw there: those inside a region, those of the selected and the
   * hovered card, and lit ones with both ends in the box. Flows stand for the rest.
   * @param {Pick<import("../../paint/scene-painter.js").Frame, "scene" | "highlight" | "hovered">} frame
   * @param {Box} box
   */
  reveal({ scene, highlight, hovered }, box) {
    const { from, to } = this.graph;
    const { leafOf, edgeBoxes } = this;
    if (!this.#withEdges.size) this.edgeMarks.set(this.findMarks());
    for (const edge of this.#outsideEdges) edgeBoxes.fill(NaN, 4 * edge, 4 * edge + 4);
    const regions = new Set(this.within(box));
    for (const region of regions) {
      this.place(region);
      if (this.#withEdges.has(region)) continue;
      this.#withEdges.add(region);
      for (const edge of this.#inside(region).edges) measureEdge(scene, edge);
    }
    /** @param {number} edge */
    const leaves = (edge) => leafOf[from[edge]] !== leafOf[to[edge]];
    const outside = [];
    for (const card of [highlight?.cards.indexOf(SELECTED) ?? -1, hovered]) {
      if (card < 0) continue;
      for (const side of /** @type {const} */ (["upstream", "downstream"]))
        outside.push(...this.#edgesOf(card, side).filter(leaves).subarray(0, MOST_OUTSIDE_EDGES));
    }
    for (const { cards } of highlight ? regions : []) {
      for (const card of cards) {
        if (!highlight?.cards[card]) continue;
        for (const edge of this.#edgesOf(card, "upstream"))
          if (highlight.edges[edge] && leaves(edge) && regions.has(this.regionOf(from[edge])))
            outside.push(edge);
      }
    }
    for (const edge of outside) {
      this.place(this.regionOf(from[edge]));
      this.place(this.regionOf(to[edge]));
      measureEdge(scene, edge);
    }
    this.#outsideEdges = outside;
  }

  /**
   * Whether a card has an edge with another region on one side.
   * @param {number} card
   * @param {"upstream" | "downstream"} side
   */
  reachesOutside(card, side) {
    return neighbours(this.adjacency(side), card).some((other) => this.leafOf[other] !== this.leafOf[card]);
  }

  /**
   * All that feeds a region and all that it feeds, as regions no deeper than it, heaviest first.
   * @param {Region} region
   * @returns {{other: Region, side: "upstream" | "downstream", weight: number}[]}
   */
  flowsOf(region) {
    const known = this.#flows.get(region);
    if (known) return known;
    const peers = this.leaves.map((leaf) => {
      let peer = leaf;
      while (peer.parent && peer.depth > region.depth) peer = peer.parent;
      return peer;
    });
    const inside = Uint8Array.from(peers, (peer) => Number(peer === region));
    const { from, to } = this.graph;
    const counts = { upstream: new Int32Array(peers.length), downstream: new Int32Array(peers.length) };
    for (let edge = 0; edge < from.length; edge++) {
      const source = this.leafOf[from[edge]];
      const target = this.leafOf[to[edge]];
      if (inside[source] < inside[target]) counts.upstream[source]++;
      else if (inside[source] > inside[target]) counts.downstream[target]++;
    }
    const flows = /** @type {const} */ (["upstream", "downstream"]).flatMap((side) => {
      /** @type {Map<Region, number>} */
      const weights = new Map();
      counts[side].forEach((count, leaf) => {
        if (count) weights.set(peers[leaf], (weights.get(peers[leaf]) ?? 0) + count);
      });
      return Array.from(weights, ([other, weight]) => ({ other, side, weight }));
    });
    this.#flows.set(region, flows);
    return flows.sort((a, b) => b.weight - a.weight);
  }

  /**
   * @param {number} card
   * @param {"upstream" | "downstream"} side
   */
  #edgesOf(card, side) {
    const { start, edge } = this.adjacency(side);
    return edge.subarray(start[card], start[card + 1]);
  }

  /**
   * The graph of a region's own cards, and its edges' indexes in the whole graph.
   * @param {Region} region
   */
  #inside({ cards }) {
    const { start, target, edge } = this.adjacency("upstream");
    /** @type {number[][]} */
    const [from, to, edges] = [[], [], []];
    cards.forEach((card, at) => {
      for (let k = start[card]; k < start[card + 1]; k++) {
        if (this.leafOf[target[k]] !== this.leafOf[card]) continue;
        from.push(cards.indexOf(target[k]));
        to.push(at);
        edges.push(edge[k]);
      }
    });
    return { count: cards.length, from: new Int32Array(from), to: new Int32Array(to), edges };
  }

  /**
   * The waypoints of the edges inside regions that have a layered layout.
   * @param {Region[]} regions
   */
  #routes(regions) {
    /** @type {number[][]} */
    const routes = [];
    for (const region of regions) {
      const { routeStart = [], routePoints = [] } = region.layout ?? {};
      const corner = [region.x + PADDING, region.y + HEADING];
      this.#inside(region).edges.forEach((edge, at) => {
        const points = routePoints.slice(2 * routeStart[at], 2 * routeStart[at + 1]);
        routes[edge] = Array.from(points, (value, axis) => value + corner[axis % 2]);
      });
    }
    const routeStart = new Int32Array(this.graph.from.length + 1);
    for (let edge = 0; routes.length && edge < this.graph.from.length; edge++)
      routeStart[edge + 1] = routeStart[edge] + (routes[edge]?.length ?? 0) / 2;
    return { routeStart, routePoints: new Float32Array(routes.flat()) };
  }
}

/**
 * Fills a region column by column, upstream cards first, with each card near the row of one that feeds it.
 * @param {import("../../layout/adjacency.js").Graph} graph
 * @param {Region} region
 */
function fillGrid(graph, { height }) {
  const { cardWidth, cardHeight, columnGap, rowGap } = CARD_LAYOUT;
  const rows = Math.round((height - HEADING - PADDING + rowGap) / (cardHeight + rowGap));
  const order = Array.from({ length: graph.count }, (_, card) => card);
  const feeder = order.slice();
  const [x, y] = [new Float32Array(graph.count), new Float32Array(graph.count)];
  if (graph.from.length) {
    const { layer, component } = measureGraph(graph);
    order.sort((a, b) => layer[a] - layer[b] || component[a] - component[b]);
    graph.to.forEach((card, edge) => {
      feeder[card] = graph.from[edge];
    });
  }
  for (let first = 0; first < order.length; first += rows) {
    const column = order.slice(first, first + rows).sort((a, b) => y[feeder[a]] - y[feeder[b]]);
    column.forEach((card, row) => {
      x[card] = (first / rows) * (cardWidth + columnGap);
      y[card] = row * (cardHeight + rowGap);
    });
  }
  return { x, y };
}
