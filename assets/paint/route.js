import { BACKWARD_REACH, portOf } from "../stage/scene.js";

const LOOP_REACH = 28;

/**
 * Calls `curve` with each cubic of an edge, in the viewport's pixels. Its control points are
 * (x0 + reach, y0) and (x1 - reachIn, y1), so it leaves and arrives level. `reachIn` is `reach` unless given.
 * @param {import("../stage/scene.js").Scene} scene
 * @param {number} edge
 * @param {{scale: number, left: number, top: number}} camera
 * @param {(x0: number, y0: number, x1: number, y1: number, reach: number, reachIn?: number) => void} curve
 */
export function traceEdge(scene, edge, { scale, left, top }, curve) {
  const { x, y, routeStart, routePoints } = scene.layout;
  const from = scene.graph.from[edge];
  const to = scene.graph.to[edge];
  const first = routeStart[edge];
  const last = routeStart[edge + 1];
  let x0 = (x[from] + scene.cardWidth) * scale + left;
  let y0 = (y[from] + portOf(scene, edge, 0)) * scale + top;
  const end = y[to] + portOf(scene, edge, 1);
  if (from === to && scene.edgeRows) {
    const side = x[to] * scale + left;
    return curve(side, y0, side, end * scale + top, -LOOP_REACH * scale, LOOP_REACH * scale);
  }
  for (let point = first; point <= last; point++) {
    const x1 = (point < last ? routePoints[point * 2] : x[to]) * scale + left;
    const y1 = (point < last ? routePoints[point * 2 + 1] : end) * scale + top;
    const doublesBack = x1 < x0 && first === last;
    curve(x0, y0, x1, y1, doublesBack ? 2 * BACKWARD_REACH * scale : (x1 - x0) / 2);
    x0 = x1;
    y0 = y1;
  }
}
