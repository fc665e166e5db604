import { traceEdge } from "../paint/route.js";
import { visibleBox } from "./camera.js";
import { cardsIn, edgeTouches } from "./scene.js";

const REACH = 5;
/** Further out, edges are too close together to aim at. */
const LEAST_SCALE = 0.3;
/** With more edges than this, those with neither end in view may not be drawn. */
const ALWAYS_DRAWN = 260;
const PIECES = 16;

/**
 * The edge nearest to a point of the viewport, or -1 if none is within reach.
 * @param {import("./scene.js").Scene} scene
 * @param {import("./camera.js").Camera} camera
 * @param {number} x
 * @param {number} y
 */
export function edgeAt(scene, camera, x, y) {
  const { scale, left, top } = camera;
  if (scale < LEAST_SCALE) return -1;
  const { from, to } = scene.graph;
  const box = {
    left: (x - REACH - left) / scale,
    right: (x + REACH - left) / scale,
    top: (y - REACH - top) / scale,
    bottom: (y + REACH - top) / scale,
  };
  const inView = from.length > ALWAYS_DRAWN && new Set(cardsIn(scene, visibleBox(camera)));
  let [nearest, least] = [-1, REACH];
  for (let edge = 0; edge < from.length; edge++) {
    if (!edgeTouches(scene.edgeBoxes, edge, box)) continue;
    if (inView && !inView.has(from[edge]) && !inView.has(to[edge])) continue;
    traceEdge(scene, edge, camera, (x0, y0, x1, y1, reach, reachIn = reach) => {
      let [ax, ay] = [x0, y0];
      for (let piece = 1; piece <= PIECES; piece++) {
        const bx = cubic(x0, x0 + reach, x1 - reachIn, x1, piece / PIECES);
        const by = cubic(y0, y0, y1, y1, piece / PIECES);
        const [dx, dy] = [bx - ax, by - ay];
        const along = Math.max(0, Math.min(1, ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1)));
        const distance = Math.hypot(ax + along * dx - x, ay + along * dy - y);
        if (distance < least) [nearest, least] = [edge, distance];
        [ax, ay] = [bx, by];
      }
    });
  }
  return nearest;
}

/** @type {(a: number, b: number, c: number, d: number, t: number) => number} */
const cubic = (a, b, c, d, t) => (1 - t) ** 3 * a + 3 * (1 - t) * t * ((1 - t) * b + t * c) + t ** 3 * d;
