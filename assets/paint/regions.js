// The shapes of a map's regions and flows, and of its cards while they are too small to read.

import { neighbours } from "../model/walk.js";
import { visibleBox } from "../stage/camera.js";
import { cardBox, SELECTED } from "../stage/scene.js";
import { BLOCK_TOKENS, blockOf } from "./tones.js";

/** @typedef {import("./scene-painter.js").Frame} Frame */
/** @typedef {import("./shapes.js").Shape} Shape */
/** @typedef {import("../layout/regions.js").Region} Region */
/** @typedef {import("../stage/camera.js").Camera} Camera */
/** @typedef {import("../views/map/region-map.js").RegionMap} RegionMap */

/** Further out, a region is one tile of colour. From here, each of its cards is a block. */
export const BLOCK_SCALE = 0.06;
/** From here, cards and their edges are drawn as in any other graph, and can be clicked. */
export const CARD_SCALE = 0.24;
/** Faint enough for a title to meet WCAG AA on every colour, in both themes. */
const TILE_OPACITY = 0.38;
const WIDEST_FLOW = 16;
/** In pixels. The flows inside a narrower region would be a scribble. */
const LEAST_WIDTH_FOR_FLOWS = 320;
const MOST_POINTED_FLOWS = 24;

/** @type {WeakMap<Uint8Array, Map<Region, number>>} */
const tileBlocks = new WeakMap();

/**
 * A region's index in BLOCK_TOKENS: that of its level or, with a highlight, the one that matters most.
 * @param {Pick<Frame, "scene" | "highlight">} frame
 * @param {Region} region
 */
export function tileOf({ scene: { levels, regionLevel }, highlight }, region) {
  const key = highlight?.cards ?? levels;
  const known = tileBlocks.get(key) ?? new Map();
  tileBlocks.set(key, known);
  if (!known.has(region)) {
    const lit = () =>
      region.cards.reduce((most, card) => Math.max(most, blockOf(levels, highlight, card)), 0);
    known.set(region, highlight ? lit() : 1 + (regionLevel?.(region.cards) ?? 0));
  }
  return known.get(region);
}

/**
 * The theme token of a region's background.
 * @param {Region} region
 */
export function regionFill({ parts, depth }) {
  if (!parts.length) return "surface";
  return depth % 2 ? "hover" : "canvas";
}

/**
 * All that lies under the cards: regions, flows and, far out, the blocks that stand for cards.
 * @param {Frame} frame
 * @param {RegionMap} regions
 * @returns {Shape[]}
 */
export function regionShapes(frame, regions) {
  const { camera, highlight } = frame;
  const { scale } = camera;
  const inView = regions.within(visibleBox(camera));
  /** @type {Shape[]} */
  const shapes = [];
  for (const region of inView) {
    const { x, y, width, height } = regionRect(region, camera);
    if (region.parts.length && !region.parent) continue;
    if (region.parts.length || scale >= BLOCK_SCALE)
      shapes.push({ x, y, width, height, fill: regionFill(region), stroke: "line-strong" });
    else {
      const block = tileOf(frame, region);
      shapes.push({
        x,
        y,
        width,
        height,
        fill: BLOCK_TOKENS[block],
        opacity: highlight ? 0.7 : TILE_OPACITY,
      });
    }
  }
  for (const { flows, width } of [regions.root, ...inView.slice(1)]) {
    if (flows !== regions.root.flows && width * scale < LEAST_WIDTH_FOR_FLOWS) continue;
    const widest = Math.max(
      3,
      Math.min(WIDEST_FLOW, (width * scale) / (5 * Math.max(12, flows.length)), 2 * (flows[0]?.weight ?? 0)),
    );
    for (const { points, share } of flows)
      shapes.push(...arrow(points, camera, 1 + (widest - 1) * share ** 0.7, "edge", highlight ? 0.2 : 0.5));
  }
  if (scale < BLOCK_SCALE || scale >= CARD_SCALE) return shapes;
  return shapes.concat(...blockShapes(frame, regions, inView));
}

/**
 * Grouped by colour, which is much faster to paint.
 * @param {Frame} frame
 * @param {RegionMap} regions
 * @param {Region[]} inView
 */
function blockShapes({ scene, highlight, camera }, regions, inView) {
  const { scale, left, top } = camera;
  const width = Math.round(scene.cardWidth * scale);
  const height = Math.max(2, Math.floor(scene.cardHeight * scale));
  /** @type {Shape[][]} */
  const byColour = BLOCK_TOKENS.map(() => []);
  for (const region of inView) {
    regions.place(region);
    for (const card of region.cards) {
      const x = Math.round(scene.layout.x[card] * scale + left);
      const y = Math.round(scene.layout.y[card] * scale + top);
      if (x > camera.width || y > camera.height || x + width < 0 || y + height < 0) continue;
      const block = blockOf(scene.levels, highlight, card);
      byColour[block].push({ x, y, width, height, fill: BLOCK_TOKENS[block] });
    }
  }
  return byColour;
}

/**
 * A short line at each side of a card where it has edges with other regions.
 * @param {Frame} frame
 * @param {RegionMap} regions
 * @param {number[]} cards
 * @returns {Shape[]}
 */
export function stubShapes({ scene, camera: { scale, left, top } }, regions, cards) {
  const width = Math.round(14 * scale);
  return cards.flatMap((card) => {
    const x = Math.round(scene.layout.x[card] * scale + left);
    const y = Math.round((scene.layout.y[card] + scene.cardHeight / 2) * scale + top);
    const starts = [];
    if (regions.reachesOutside(card, "upstream")) starts.push(x - width);
    if (regions.reachesOutside(card, "downstream")) starts.push(x + Math.round(scene.cardWidth * scale));
    return starts.map((start) => ({ x: start, y, width, height: 1, fill: "edge" }));
  });
}

/**
 * Far out, where edges are not drawn, a sample of the selected card's.
 * @param {Frame} frame
 * @param {RegionMap} regions
 * @returns {Shape[]}
 */
export function selectionShapes({ scene, camera, highlight }, regions) {
  const selected = highlight?.cards.indexOf(SELECTED) ?? -1;
  if (selected < 0) return [];
  /** @param {number} card */
  const rectOf = (card) => {
    const { left, top } = cardBox(scene, card);
    return { x: left, y: top, width: scene.cardWidth, height: scene.cardHeight };
  };
  return /** @type {const} */ (["upstream", "downstream"]).flatMap((side) => {
    const others = neighbours(regions.adjacency(side), selected);
    const stride = Math.ceil(others.length / MOST_POINTED_FLOWS);
    const sample = Array.from(others.filter((_, at) => at % stride === 0));
    return sample.flatMap((other) =>
      arrow(between(rectOf(selected), rectOf(other), side), camera, 1, side, 0.85),
    );
  });
}

/**
 * The outline of the region under the pointer, and its heaviest flows.
 * @param {Frame} frame
 * @param {RegionMap} regions
 * @returns {Shape[]}
 */
export function pointedShapes({ camera }, regions) {
  const { pointed } = regions;
  if (!pointed) return [];
  const flows = camera.scale < CARD_SCALE ? regions.flowsOf(pointed).slice(0, MOST_POINTED_FLOWS) : [];
  return [
    ...flows.flatMap(({ other, side, weight }) => [
      { ...regionRect(other, camera), stroke: side },
      ...arrow(between(pointed, other, side), camera, 1 + 4 * (weight / flows[0].weight), side, 0.85),
    ]),
    { ...regionRect(pointed, camera), stroke: "text" },
  ];
}

/**
 * The ends of a flow between the facing sides of two rectangles. `other` is on the given side of `one`.
 * @type {(one: import("./cards.js").Rect, other: import("./cards.js").Rect, side: string) => number[][]}
 */
const between = (one, other, side) => {
  const [a, b] = side === "upstream" ? [other, one] : [one, other];
  return [
    [a.x + (b.x >= a.x ? a.width : 0), a.y + a.height / 2],
    [b.x + (b.x > a.x ? 0 : b.width), b.y + b.height / 2],
  ];
};

/**
 * On whole pixels, so that borders are crisp.
 * @param {import("./cards.js").Rect} region
 * @param {Camera} camera
 */
function regionRect(region, { scale, left, top }) {
  const [x, y] = [Math.round(region.x * scale + left), Math.round(region.y * scale + top)];
  return {
    x,
    y,
    width: Math.max(1, Math.floor(region.width * scale)),
    height: Math.max(1, Math.floor(region.height * scale)),
  };
}

/**
 * A curve through points of the scene, with a head at its end.
 * @param {number[][]} points
 * @param {Camera} camera
 * @param {number} thickness
 * @param {string} colour
 * @param {number} opacity
 * @returns {Shape[]}
 */
function arrow(points, { scale, left, top }, thickness, colour, opacity) {
  const shown = points.map(([x, y]) => [x * scale + left, y * scale + top]);
  const [before, end] = shown.slice(-2);
  const tip = end[0];
  const half = thickness / 2 + 3;
  end[0] -= (tip > before[0] ? 1 : -1) * Math.min(half + 2, Math.max(4, Math.abs(tip - before[0]) / 3));
  const curves = shown.slice(1).map(([x, y], at) => {
    const [lastX, lastY] = shown[at];
    const middle = (lastX + x) / 2;
    // A flow within one column turns back at its waypoint, so it passes that upright.
    if (shown.length === 3) return at ? `Q${lastX} ${y} ${x} ${y}` : `Q${x} ${lastY} ${x} ${y}`;
    return `C${middle} ${lastY} ${middle} ${y} ${x} ${y}`;
  });
  return [
    { path: `M${shown[0].join(" ")}${curves.join("")}`, stroke: colour, thickness, opacity },
    { path: `M${tip} ${end[1]}L${end[0]} ${end[1] - half}v${2 * half}z`, fill: colour, opacity },
  ];
}
