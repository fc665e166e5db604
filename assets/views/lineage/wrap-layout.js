// Wraps a long left-to-right layout onto several rows, as text wraps, so that both of its ends fit on the screen.

import { fitted, READABLE_SCALE } from "../../stage/camera.js";

/** @typedef {import("../../stage/scene.js").Layout} Layout */
/** @typedef {{cardWidth: number, cardHeight: number, columnGap: number}} Sizes */

/** The room between rows, where an edge runs back to the left. */
const ROW_GAP = 44;
/** The room at each side, where that edge turns. */
const SIDE_GAP = 30;
/** Edges that change rows together run side by side, so that each can be followed. */
const LANE_OFFSETS = [0, 5, 10, 15, 20];
/** Wrapping is harder to follow, so it must enlarge the cards at least this much. */
const LEAST_GAIN = 1.3;
const MOST_ROWS = 40;

/**
 * The layout as it is if it can be read in this room, and otherwise wrapped so that its cards are largest.
 * @param {Layout} layout
 * @param {{from: Int32Array, to: Int32Array}} graph
 * @param {Sizes} sizes
 * @param {{width: number, height: number}} room
 * @returns {Layout}
 */
export function wrapToFit(layout, graph, sizes, room) {
  /** @param {{width: number, height: number}} size */
  const scaleOf = (size) => fitted({ scale: 1, left: 0, top: 0, ...room }, size, 30).scale;
  if (scaleOf(layout) >= READABLE_SCALE) return layout;
  const columns = [...new Set(layout.x)].sort((a, b) => a - b);
  const lengths = Array.from({ length: MOST_ROWS - 1 }, (_, at) => Math.ceil(columns.length / (at + 2)));
  const [best] = [...new Set(lengths)]
    .map((length) =>
      splitIntoRows(
        layout,
        sizes,
        columns.filter((_, at) => at % length === 0),
      ),
    )
    .sort((a, b) => scaleOf(b) - scaleOf(a));
  return scaleOf(best) > LEAST_GAIN * scaleOf(layout) ? moveToRows(layout, graph, sizes, best) : layout;
}

/**
 * How far each row's cards move, and the size of the result.
 * @param {Layout} layout
 * @param {Sizes} sizes
 * @param {number[]} starts The left of each row's first column.
 */
function splitIntoRows({ x, y, routePoints }, { cardWidth, cardHeight, columnGap }, starts) {
  /** @param {number} left */
  const rowOf = (left) =>
    Math.max(
      0,
      starts.findLastIndex((start) => start - columnGap / 2 <= left),
    );
  const rows = starts.map((start) => ({ dx: SIDE_GAP - start, dy: 0, top: Infinity, bottom: -Infinity }));
  let width = 0;
  /** @type {(left: number, top: number, across: number, down: number) => void} */
  const include = (left, top, across, down) => {
    const row = rows[rowOf(left)];
    row.top = Math.min(row.top, top);
    row.bottom = Math.max(row.bottom, top + down);
    width = Math.max(width, left + row.dx + across + SIDE_GAP);
  };
  for (let card = 0; card < x.length; card++) include(x[card], y[card], cardWidth, cardHeight);
  for (let at = 0; at < routePoints.length; at += 2) include(routePoints[at], routePoints[at + 1], 0, 0);
  let height = -ROW_GAP;
  for (const row of rows) {
    row.dy = height + ROW_GAP - row.top;
    height = row.bottom + row.dy;
  }
  return { rows, rowOf, width, height };
}

/**
 * An edge that changes rows leaves at the right, runs back between the rows, and enters at the left.
 * @param {Layout} layout
 * @param {{from: Int32Array, to: Int32Array}} graph
 * @param {Sizes} sizes
 * @param {ReturnType<typeof splitIntoRows>} split
 * @returns {Layout}
 */
function moveToRows(layout, { from, to }, { cardHeight }, { rows, rowOf, width, height }) {
  const { x, y } = layout;
  /** @type {(left: number, top: number) => {row: number, x: number, y: number}} */
  const moved = (left, top) => {
    const row = rowOf(left);
    return { row, x: left + rows[row].dx, y: top + rows[row].dy };
  };
  /** @param {number} card */
  const port = (card) => moved(x[card], y[card] + cardHeight / 2);
  /** @type {number[]} */
  const points = [];
  const entered = rows.map(() => 0);
  const routeStart = new Int32Array(from.length + 1);
  for (let edge = 0; edge < from.length; edge++) {
    let last = port(from[edge]);
    const end = layout.routeStart[edge + 1];
    for (let at = layout.routeStart[edge]; at <= end; at++) {
      const next =
        at < end ? moved(layout.routePoints[2 * at], layout.routePoints[2 * at + 1]) : port(to[edge]);
      if (next.row !== last.row) {
        const { top, bottom, dy } = rows[next.row];
        const offset = LANE_OFFSETS[entered[next.row]++ % LANE_OFFSETS.length];
        const lane = dy + offset + (next.row > last.row ? top - ROW_GAP : bottom) + ROW_GAP / 3;
        points.push(width - offset, last.y, width - offset, lane, offset, lane, offset, next.y);
      }
      if (at < end) points.push(next.x, next.y);
      last = next;
    }
    routeStart[edge + 1] = points.length / 2;
  }
  return {
    x: x.map((left, card) => moved(left, y[card]).x),
    y: y.map((top, card) => moved(x[card], top).y),
    width,
    height,
    routeStart,
    routePoints: Float32Array.from(points),
  };
}
