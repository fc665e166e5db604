import { BACKWARD_REACH } from "../stage/scene.js";

/**
 * Calls `curve` with each cubic of an edge, in the viewport's pixels. Its control points are
 * (x0 + reach, y0) and (x1 - reach, y1), so it leaves and arrives level.
 * @param {import("../stage/scene.js").Scene} scene
 * @param {number} edge
 * @param {{scale: number, left: number, top: number}} camera
 * @param {(x0: number, y0: number, x1: number, y1: number, reach: number) => void} curve
 */
export function traceEdge(scene, edge, { scale, left, top }, curve) {
  const { x, y, routeStart, routePoints } = scene.layout;
  const from = scene.graph.from[edge];
  const to = scene.graph.to[edge];
  const first = routeStart[edge];
  const last = routeStart[edge + 1];
  let x0 = (x[from] + scene.cardWidth) * scale + left;
  let y0 = (y[from] + scene.heights[from] / 2) * scale + top;
  for (let point = first; point <= last; point++) {
    const x1 = (point < last ? routePoints[point * 2] : x[to]) * scale + left;
    const y1 = (point < last ? routePoints[point * 2 + 1] : y[to] + scene.heights[to] / 2) * scale + top;
    const doublesBack = x1 < x0 && first === last;
    curve(x0, y0, x1, y1, doublesBack ? 2 * BACKWARD_REACH * scale : (x1 - x0) / 2);
    x0 = x1;
    y0 = y1;
  }
}
