// Which labels the map shows. Each label has one scale from which it shows: the least at which it is clear, for good,
// of every more important label. So labels never collide, panning changes none, and zooming in only adds more.

import { formatCompact, formatCount } from "../../core/format.js";
import { TITLE_SCALE } from "../../paint/cards.js";
import { fitText } from "../../paint/text.js";
import { fitted, visibleBox } from "../../stage/camera.js";

/** @typedef {import("../../layout/regions.js").Region} Region */

/**
 * @typedef {object} Label
 * @property {string} text
 * @property {string} [brief] Replaces the text where that has no room.
 * @property {string} [note] Follows the text, where there is room.
 * @property {number} size Of its text, in pixels.
 * @property {number} x The point of the scene that it is pinned to.
 * @property {number} y
 * @property {number} left From that point, in pixels.
 * @property {number} top
 * @property {number} width
 * @property {number} height
 * @property {number} leastScale
 * @property {number} [card] The card that it names.
 * @property {Region} [region] The region that it names.
 */

const LAPTOP = { scale: 1, left: 0, top: 0, width: 1300, height: 700 };
/** How many tables may be labelled across the borders of their regions. */
const LANDMARKS = 64;
/** This many of them come before the titles of the smaller regions. */
const FIRST_LANDMARKS = 7;
/** In a graph this small, every table may be. */
const FEW_CARDS = 300;
/** In square pixels, the room that a region needs for each table that it labels. */
const ROOM_PER_LABEL = 9000;
const ROOM_PER_LANDMARK = 30_000;
const LONGEST_NAME = 17;
/** In pixels. A longer title shows from this width, cut short. */
const LEAST_TITLE_WIDTH = 52;
const LEAST_HEIGHT_FOR_LARGE_TITLE = 36;
const SMALLEST_LABELLED = 34;
const CLEARANCE = 3;

/**
 * @param {import("../../stage/scene.js").SceneSpec} scene
 * @param {(cards: Int32Array | null, most: number) => ArrayLike<number>} mostImportant Of these cards, or of all.
 * @returns {import("../../stage/scene.js").Labels}
 */
export function mapLabels(scene, mostImportant) {
  const { regions, layout } = scene;
  const whole = { x: 0, y: 0, width: layout.width, height: layout.height };
  const farScale = fitted(LAPTOP, layout).scale;
  /** @type {Label[]} Those that any other label may run into. */
  const major = [];
  /** @type {Map<Region, Label>} */
  const titles = new Map();
  /** @type {Map<Region, {ranked: ArrayLike<number>, labels: Label[]}>} */
  const local = new Map();

  /** @type {(card: number, bounds?: import("../../layout/regions.js").Rect) => Label} */
  const cardLabel = (card, bounds = whole) => {
    regions?.place(regions.regionOf(card));
    const { text, width: ems } = fitText(scene.card(card).title, LONGEST_NAME, 500);
    const [x, y] = [layout.x[card] + scene.cardWidth / 2, layout.y[card] + scene.cardHeight / 2];
    const [width, height] = [Math.ceil(ems * 11) + 22, 18];
    // Shifted by where the card is in its bounds, a label covers the card and yet stays inside them.
    const [left, top] = [
      (-width * (x - bounds.x)) / bounds.width,
      (-height * (y - bounds.y)) / bounds.height,
    ];
    return { text, size: 11, x, y, left, top, width, height, leastScale: 0, card };
  };

  /** @type {(region: Region) => Label} */
  const titleOf = (region) => {
    let label = titles.get(region);
    if (!label) {
      label = regionLabel(region, farScale);
      for (let above = region.parent; above?.parent; above = above.parent) giveWay(label, [titleOf(above)]);
      giveWay(label, major);
      titles.set(region, label);
    }
    return label;
  };

  const few = scene.graph.count <= FEW_CARDS;
  const landmarks = Array.from(mostImportant(null, few ? FEW_CARDS : LANDMARKS));
  /** @type {(first: number, end: number) => void} */
  const addLandmarks = (first, end) => {
    for (let rank = first; rank < Math.min(end, landmarks.length); rank++) {
      let bounds = regions?.regionOf(landmarks[rank]);
      while (bounds?.parent?.parent) bounds = bounds.parent;
      const label = cardLabel(landmarks[rank], bounds);
      const room = rank * (few ? ROOM_PER_LABEL / 4 : ROOM_PER_LANDMARK);
      label.leastScale = Math.sqrt(room / (whole.width * whole.height));
      major.push(giveWay(label, major));
    }
  };
  /**
   * Ranks the titles that show from far out here. The others give way to all major labels, once they are in view.
   * @param {Region[]} candidates
   */
  const addTitles = (candidates) => {
    const early = candidates.filter(
      (region) => region.width * farScale > SMALLEST_LABELLED || candidates.length < 30,
    );
    for (const title of early.map(titleOf)) major.push(title);
  };
  const largest = regions?.root.parts ?? [];
  addTitles(regions && !largest.length ? [regions.root] : largest);
  for (const flow of regions?.root.flows ?? []) major.push(giveWay(flowLabel(flow), major));
  addLandmarks(0, FIRST_LANDMARKS);
  addTitles(largest.flatMap(({ parts }) => parts));
  addLandmarks(FIRST_LANDMARKS, Infinity);

  /** @type {(region: Region, scale: number) => Label[]} */
  const cardLabelsIn = (region, scale) => {
    const area = region.width * region.height;
    const wanted = Math.floor((area * scale ** 2) / ROOM_PER_LABEL);
    if (!wanted || region.parts.length) return [];
    const known = local.get(region) ?? {
      ranked: Array.from(mostImportant(region.cards, region.count)).filter(
        (card) => !landmarks.includes(card),
      ),
      labels: /** @type {Label[]} */ ([]),
    };
    local.set(region, known);
    const { ranked, labels } = known;
    while (labels.length < Math.min(wanted, ranked.length)) {
      const label = cardLabel(ranked[labels.length], region);
      const roomy = Math.sqrt(((labels.length + 1) * ROOM_PER_LABEL) / area);
      label.leastScale = Math.max(roomy, label.width / region.width, label.height / region.height);
      for (let above = region; above.parent; above = above.parent) giveWay(label, [titleOf(above)]);
      labels.push(giveWay(giveWay(label, major), labels));
    }
    return labels;
  };

  return {
    of: cardLabel,
    shown(camera) {
      const { scale } = camera;
      const found = major.filter(
        (label) => !label.region && (scale < TITLE_SCALE || label.card === undefined),
      );
      for (const region of regions?.within(visibleBox(camera)) ?? []) {
        // Thousands of regions may be in view, and most are too small for any label.
        if (region.depth > 1 && region.width * scale < SMALLEST_LABELLED) continue;
        if (region.parent || !region.parts.length) found.push(titleOf(region));
        if (scale < TITLE_SCALE) found.push(...cardLabelsIn(region, scale));
      }
      return found.filter((label) => label.leastScale <= scale);
    },
  };
}

/**
 * A title in a region's top left corner. It is cut to the region's width when it is drawn.
 * @param {Region} region
 * @param {number} farScale At which the whole map is in view.
 * @returns {Label}
 */
function regionLabel(region, farScale) {
  const { title: text, x, y } = region;
  const ems = fitText(text, Infinity, 600).width;
  const isRoomy =
    region.height * farScale >= LEAST_HEIGHT_FOR_LARGE_TITLE && region.width * farScale >= ems * 13 + 11;
  const [size, height] = region.depth <= 1 && isRoomy ? [13, 19] : [10.5, 13];
  const note = formatCount(region.count);
  const textWidth = ems * size + 11;
  const width = textWidth + fitText(note, Infinity, 400).width * 11 + 8;
  const brief = withoutParent(region);
  const briefWidth = fitText(brief, Infinity, 600).width * size + 7;
  const least = Math.min(briefWidth, region.depth <= 1 ? 30 : LEAST_TITLE_WIDTH);
  const leastScale = Math.max(Math.max(20, least) / region.width, (height - 3) / region.height);
  return { text, brief, note, size, x, y, left: 0, top: 0, width, height, leastScale, region };
}

/**
 * A region's title without the start that its parent's title shows: "…sales" for `ods_sales` in `ods_*`.
 * @param {Region} region
 */
function withoutParent({ title, parent }) {
  const prefix = parent?.title.replace(/\*$/, "") ?? "";
  const ending = prefix && title.startsWith(prefix) && title.slice(prefix.length).replace(/^[./]/, "");
  return ending ? `…${ending}` : title;
}

/**
 * The number of edges in a flow, halfway along it.
 * @param {import("../../layout/regions.js").Flow} flow
 * @returns {Label}
 */
function flowLabel({ points, weight }) {
  const [a, b] = [points[(points.length - 1) >> 1], points[points.length >> 1]];
  const text = formatCompact(weight);
  const width = Math.ceil(fitText(text, Infinity, 400).width * 10) + 10;
  const [x, y] = [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
  const leastScale = width / Math.max(Math.abs(a[0] - b[0]), 100);
  return { text, size: 10, x, y, left: -width / 2, top: -7, width, height: 14, leastScale };
}

/**
 * Raises a label's least scale until it is clear of each of the others, wherever both show.
 * @param {Label} label
 * @param {Label[]} others
 */
function giveWay(label, others) {
  for (const other of others) {
    const across = clearFrom(other.x - label.x, label.left, label.width, other.left, other.width);
    const down = clearFrom(other.y - label.y, label.top, label.height, other.top, other.height);
    const clear = Math.min(across, down);
    if (clear > other.leastScale && clear > label.leastScale) label.leastScale = clear;
  }
  return label;
}

/**
 * The scale from which two labels stay apart along one axis. Their points are `distance` apart in the scene.
 * @type {(distance: number, start: number, length: number, otherStart: number, otherLength: number) => number}
 */
const clearFrom = (distance, start, length, otherStart, otherLength) =>
  (CLEARANCE + (distance > 0 ? start + length - otherStart : otherStart + otherLength - start)) /
  Math.abs(distance);
