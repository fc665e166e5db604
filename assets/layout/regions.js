// Lays out nested regions from their sizes alone, so that the cards inside can be placed later.

import { measureGraph } from "./layers.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Rect */
/** @typedef {{from: number, to: number, weight: number}} Link Between two parts. The weight counts edges. */

/**
 * @typedef {object} RegionFacts
 * @property {string} title
 * @property {number} count Of cards, with those of its parts.
 * @property {Region | null} parent
 * @property {number} depth 0 for the whole map.
 * @property {Region[]} parts Empty if it holds cards.
 * @property {Int32Array} cards Empty if it has parts.
 * @property {Link[]} links The flows to draw between its parts, heaviest first.
 * @property {Flow[]} flows Those links, once they are routed.
 * @property {import("./layout.js").Layout} [layout] Its cards' layout, if that was made first.
 */

/** @typedef {RegionFacts & Rect} Region */

/**
 * @typedef {object} Flow
 * @property {Region} from
 * @property {Region} to
 * @property {number} weight
 * @property {number} share Of the heaviest flow beside it.
 * @property {number[][]} points It passes through each of these level.
 */

/** The room around a region's cards, and above them for its title. */
export const PADDING = 32;
export const HEADING = 64;

const ASPECT = 1.7;
const WIDEST_ASPECT = 2.8;
const PART_ASPECT = 1.4;
const MOST_LAYERS = 7;
const LEAST_GAP = 48;
const LEAST_FLOW_GAP = 150;
const MOST_DETOURS = 10;
/** The room that a top-level region keeps for its title when the whole map is in view, as shares of the map's side. */
const TITLE_WIDTH_SHARE = 0.11;
const TITLE_HEIGHT_SHARE = 0.036;

/**
 * Gives every region its rectangle and its flows. Parts stand in columns, in the order of the flow between them.
 * @param {Region} root
 * @param {{cardWidth: number, cardHeight: number, columnGap: number, rowGap: number}} sizes
 */
export function layoutRegions(root, { cardWidth, cardHeight, columnGap, rowGap }) {
  const [across, down] = [cardWidth + columnGap, cardHeight + rowGap];
  /** @type {Map<Region, number>} */
  const areas = new Map();
  /** @type {Map<Region, Region[][]>} */
  const columnsOf = new Map();

  /** @type {(region: Region) => number} */
  const estimateArea = (region) => {
    const { parts, layout, count } = region;
    const inner = layout ? layout.width * layout.height : count * across * down;
    const area = parts.length
      ? 1.15 * parts.reduce((sum, part) => sum + estimateArea(part), 0)
      : (Math.sqrt(inner) + HEADING + LEAST_GAP) ** 2;
    areas.set(region, area);
    return area;
  };
  /** @param {Region} region */
  const areaOf = (region) => areas.get(region) ?? 0;

  let mostLayers = MOST_LAYERS;
  /**
   * Sizes a region near a wanted shape, and places its parts relative to its corner.
   * @type {(region: Region, width: number, height: number) => void}
   */
  const arrange = (region, width, height) => {
    if (!region.parts.length) {
      const columns = Math.max(1, Math.min(region.count, Math.round((width - LEAST_GAP) / across)));
      region.width = (region.layout?.width ?? columns * across - columnGap) + 2 * PADDING;
      region.height =
        (region.layout?.height ?? Math.ceil(region.count / columns) * down - rowGap) + HEADING + PADDING;
      return;
    }
    const side = Math.sqrt(areaOf(region));
    const columns = intoColumns(region, areaOf, height, mostLayers);
    columnsOf.set(region, columns);
    const rowSpace = Math.max(LEAST_GAP, (0.05 * side) / Math.sqrt(region.parts.length));
    const flowSpace = Math.max(LEAST_FLOW_GAP, (0.5 * side) / (columns.length + 1));
    const columnSpace = region.links.length ? flowSpace : rowSpace;
    const padding = region.parent ? Math.max(PADDING, 0.02 * side) : 0;
    const leastHeading = region.depth === 1 ? TITLE_HEIGHT_SHARE * Math.sqrt(areaOf(root)) : 0;
    const heading = region.parent ? Math.max(HEADING, 0.075 * side, leastHeading) : 0;
    const leastWidth = region.parent ? 0 : TITLE_WIDTH_SHARE * side;
    const lanes = region.links.length && columns.length > 2 ? Math.max(LEAST_GAP, 0.05 * side) : 0;
    let x = padding;
    const heights = columns.map((column) => {
      const area = column.reduce((sum, part) => sum + areaOf(part), 0);
      const largest = column.reduce((most, part) => Math.max(most, areaOf(part)), 0);
      const wanted = Math.max(area / height, 0.6 * Math.sqrt(largest));
      for (const part of column) arrange(part, wanted, areaOf(part) / wanted);
      const widest = column.reduce((most, part) => Math.max(most, part.width), leastWidth);
      let y = 0;
      for (const part of column) {
        Object.assign(part, { x, y, width: widest });
        y += part.height + rowSpace;
      }
      x += widest + columnSpace;
      return y - rowSpace;
    });
    const tallest = heights.reduce((a, b) => Math.max(a, b));
    columns.forEach((column, at) => {
      const slack = region.links.length ? (tallest - heights[at]) / 2 : 0;
      for (const part of column) part.y += heading + lanes + slack;
    });
    region.width = x - columnSpace + padding + (region.links.length ? LEAST_GAP : 0);
    region.height = heading + tallest + 2 * lanes + padding;
  };

  const height = Math.sqrt(estimateArea(root) / ASPECT);
  // A long chain of regions would make a thin strip, so neighbouring layers then share a column.
  do arrange(root, height * ASPECT, height);
  while (root.width > WIDEST_ASPECT * root.height && --mostLayers >= 2);
  const queue = [root];
  for (const region of queue) {
    for (const part of region.parts) {
      part.x += region.x;
      part.y += region.y;
      queue.push(part);
    }
    const columns = columnsOf.get(region);
    if (columns)
      region.flows = routeFlows(region, columns, Math.max(LEAST_GAP, 0.05 * Math.sqrt(areaOf(region))));
  }
}

/**
 * One or more columns for each layer of the flow. A part stands near those that feed it.
 * @param {Region} region
 * @param {(region: Region) => number} areaOf
 * @param {number} height
 * @param {number} mostLayers
 */
function intoColumns({ parts, links }, areaOf, height, mostLayers) {
  const ends = (/** @type {"from" | "to"} */ end) => Int32Array.from(links, (link) => link[end]);
  const { layer, layerCount } = measureGraph({ count: parts.length, from: ends("from"), to: ends("to") });
  const count = Math.min(layerCount, mostLayers);
  /** @type {number[][]} */
  const layers = Array.from({ length: count }, () => []);
  for (let at = 0; at < parts.length; at++) layers[Math.floor((layer[at] * count) / layerCount)].push(at);
  const level = new Float64Array(parts.length).fill(0.5);
  /** @type {Region[][]} */
  const columns = [];
  for (const members of layers) {
    for (const at of members) level[at] = level[links.find(({ to }) => to === at)?.from ?? at];
    members.sort((a, b) => level[a] - level[b]);
    const area = members.reduce((sum, at) => sum + areaOf(parts[at]), 0);
    const wanted = area / (height * Math.sqrt((PART_ASPECT * area) / members.length));
    const split = Math.max(1, Math.min(members.length, Math.round(wanted)));
    const first = columns.length;
    let before = 0;
    for (const at of members) {
      const place = (split * (before + areaOf(parts[at]) / 2)) / area;
      columns[first + Math.floor(place)] ??= [];
      columns[first + Math.floor(place)].push(parts[at]);
      level[at] = place % 1;
      before += areaOf(parts[at]);
    }
  }
  return columns.filter(Boolean);
}

/**
 * Joins the facing sides of two parts. A flow that skips columns goes around them, above or below.
 * @param {Region} region
 * @param {Region[][]} columns
 * @param {number} margin The free room above and below the columns.
 * @returns {Flow[]}
 */
function routeFlows({ parts, links }, columns, margin) {
  const columnOf = new Map(columns.flatMap((column, at) => column.map((part) => [part, at])));
  const middle = (/** @type {Rect} */ rect) => rect.y + rect.height / 2;
  /** @type {Map<string, {region: Region, point: number[], toward: number}[]>} */
  const sides = new Map();
  /** @type {(at: number, right: boolean, toward: number) => number[]} */
  const port = (at, right, toward) => {
    const region = parts[at];
    const point = [region.x + (right ? region.width : 0), 0];
    sides.set(`${at} ${right}`, [...(sides.get(`${at} ${right}`) ?? []), { region, point, toward }]);
    return point;
  };
  const detours = [0, 0];
  const flows = links.flatMap((link) => {
    const [from, to] = [parts[link.from], parts[link.to]];
    const [a, b] = [columnOf.get(from) ?? 0, columnOf.get(to) ?? 0];
    const skipped = columns.slice(Math.min(a, b) + 1, Math.max(a, b));
    /** @type {number[][]} */
    let via = [];
    if (a === b) via = [[from.x + from.width + LEAST_GAP, (middle(from) + middle(to)) / 2]];
    else if (skipped.length) {
      if (detours[0] + detours[1] >= MOST_DETOURS) return [];
      const top = Math.min(...skipped.map(([first]) => first.y));
      const bottom = Math.max(
        ...skipped.map((column) => column[column.length - 1]).map((r) => r.y + r.height),
      );
      const lean = (middle(from) + middle(to) - top - bottom) / (bottom - top);
      const below = Math.abs(lean) < 0.2 ? detours[1] < detours[0] : lean > 0;
      const offset = margin * (0.25 + 0.22 * (detours[Number(below)]++ % 4));
      const [first, last] = [skipped[0][0], skipped[skipped.length - 1][0]];
      via = [first.x, last.x + last.width].map((x) => [x, below ? bottom + offset : top - offset]);
      if (a > b) via.reverse();
    }
    const start = port(link.from, a <= b, via[0]?.[1] ?? middle(to));
    const end = port(link.to, a >= b, via[0]?.[1] ?? middle(from));
    return [
      { from, to, weight: link.weight, share: link.weight / links[0].weight, points: [start, ...via, end] },
    ];
  });
  // Flows leave a side in the order of where they go, so that they do not cross there.
  for (const ports of sides.values()) {
    ports.sort((a, b) => a.toward - b.toward);
    ports.forEach(({ region, point }, at) => {
      point[1] = region.y + (region.height * (at + 1)) / (ports.length + 1);
    });
  }
  return flows;
}
