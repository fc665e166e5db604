// The regions of the map: the overview's groups and schemas, and the edges between them.

import { splitName } from "../../core/format.js";
import { strongLinks } from "../overview/flows.js";
import { partsOf } from "../overview/grouping.js";
import { titleOf } from "../overview/wording.js";

/** @typedef {import("../../layout/regions.js").Region} Region */
/** @typedef {import("../../layout/regions.js").Link} Link */

/** A larger schema is cut into ranges of names, so that each can be placed within a frame. */
const MOST_CARDS = 600;
const RANGE_CARDS = 300;
/** Between the parts of one region. More would hide each other. */
const MOST_FLOWS = 36;
const NO_CARDS = new Int32Array(0);

/**
 * @param {import("../overview/warehouse.js").Warehouse} warehouse
 * @param {Int32Array | null} cardOf Each table's card. With null, card N is table N.
 */
export function regionTree(warehouse, cardOf) {
  /** @type {Region[]} Those that hold cards. */
  const leaves = [];
  /** @type {(title: string, count: number, parent: Region | null) => Region} */
  const create = (title, count, parent) => ({
    title,
    count,
    parent,
    depth: parent ? parent.depth + 1 : 0,
    parts: [],
    cards: NO_CARDS,
    links: [],
    flows: [],
    x: 0,
    y: 0,
    width: 0,
    height: 0,
  });
  /** @type {(region: Region, tables: number[]) => Region} */
  const fill = (region, tables) => {
    region.cards = new Int32Array(cardOf ? tables.map((table) => cardOf[table]) : tables);
    leaves.push(region);
    return region;
  };
  /** @param {number} table */
  const short = (table) => splitName(warehouse.model.names[table]).short;
  /** @type {(area: import("../overview/warehouse.js").Area, parent: Region | null) => Region} */
  const build = (area, parent) => {
    const region = create(titleOf(warehouse, area), area.count, parent);
    const { tables } = area;
    if (!tables) region.parts = partsOf(area).map((part) => build(part, region));
    else if (tables.length <= MOST_CARDS) fill(region, tables);
    else {
      const size = Math.ceil(tables.length / Math.ceil(tables.length / RANGE_CARDS));
      for (let first = 0; first < tables.length; first += size) {
        const range = tables.slice(first, first + size);
        const title = `${short(range[0])} – ${short(range[range.length - 1])}`;
        region.parts.push(fill(create(title, range.length, region), range));
      }
    }
    return region;
  };
  return { root: build(warehouse.root, null), leaves };
}

/**
 * Gives each region the strongest links between its parts. An edge counts in the smallest region that has both ends.
 * @param {Region[]} leaves
 * @param {Int32Array} leafOf By card.
 * @param {import("../../layout/adjacency.js").Graph} graph
 */
export function linkRegions(leaves, leafOf, { from, to }) {
  /** @type {Map<Region, {places: Map<Region, number>, weights: Map<number, number>}>} */
  const tallies = new Map();
  countPairs(leafOf, from, to, leaves.length).forEach((weight, pair) => {
    let source = leaves[Math.floor(pair / leaves.length)];
    let target = leaves[pair % leaves.length];
    while (source.parent !== target.parent) {
      if (source.depth >= target.depth) source = source.parent ?? source;
      else target = target.parent ?? target;
    }
    const { parent } = source;
    if (!parent) return;
    let tally = tallies.get(parent);
    if (!tally) {
      tally = { places: new Map(parent.parts.map((part, at) => [part, at])), weights: new Map() };
      tallies.set(parent, tally);
    }
    const key = (tally.places.get(source) ?? 0) * parent.parts.length + (tally.places.get(target) ?? 0);
    tally.weights.set(key, (tally.weights.get(key) ?? 0) + weight);
  });
  for (const [region, { weights }] of tallies) {
    const count = region.parts.length;
    const links = Array.from(weights, ([key, weight]) => ({
      from: Math.floor(key / count),
      to: key % count,
      weight,
    }));
    region.links = strongLinks(links, count).slice(0, MOST_FLOWS);
  }
}

/** @type {(leafOf: Int32Array, from: Int32Array, to: Int32Array, count: number) => Map<number, number>} */
function countPairs(leafOf, from, to, count) {
  const pairs = new Map();
  for (let edge = 0; edge < from.length; edge++) {
    const source = leafOf[from[edge]];
    const target = leafOf[to[edge]];
    if (source === target) continue;
    const pair = source * count + target;
    pairs.set(pair, (pairs.get(pair) ?? 0) + 1);
  }
  return pairs;
}
