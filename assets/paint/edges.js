import { token } from "../core/theme.js";
import { CHANGE_LOOKS } from "../model/changes.js";
import { visibleBox } from "../stage/camera.js";
import { changeOf, dashesOf, edgeTouches, FAILING, portOf, TWO_WAY } from "../stage/scene.js";
import { paintBadge } from "./changes.js";
import { traceEdge } from "./route.js";
import { TONE_TOKENS } from "./tones.js";

/** @typedef {import("./scene-painter.js").Frame} Frame */

/** Up to this many edges, a picture is calm enough for bold lines and for edges that only pass through. */
const FEW_EDGES = 260;
// By how many of an edge's ends are in view.
const CALM_OPACITY = [0.3, 0.85, 1];
const CROWDED_OPACITY = [0.15, 0.35, 0.9];
const CROWDED_ROW_OPACITY = [0.05, 0.06, 0.9];
const INK_PER_CURVE = 40;
const ARROW_SCALE = 0.45;

/**
 * Paints the edges in view, most important first, until `ink` pixels are spent. Says whether all fitted.
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {number[]} cards Those in view.
 * @param {number} ink
 */
export function paintEdges(context, frame, cards, ink) {
  const { scene, camera, highlight, hovered, hoveredRow } = frame;
  const { from, to } = scene.graph;
  const { ranked, endsInView, crowded } = rankEdges(frame, cards);
  let count = 0;
  for (let left = ink; count < ranked.length && left > 0; count++) left -= inkOf(frame, ranked[count]);

  /** @type {Parameters<typeof traceEdge>[3]} */
  const curve = (x0, y0, x1, y1, reach, reachIn = reach) => {
    context.moveTo(x0, y0);
    context.bezierCurveTo(x0 + reach, y0, x1 - reachIn, y1, x1, y1);
  };
  const arrowed = new Set();
  const badged = [];
  for (const edge of ranked.slice(0, count).reverse()) {
    const tone = highlight?.edges[edge] ?? 0;
    const onRow = hoveredRow && scene.edgeRows?.[edge].includes(hoveredRow);
    const pointed = onRow || edge === frame.hoveredEdge;
    const touched = pointed || (!hoveredRow && (from[edge] === hovered || to[edge] === hovered));
    const mutual = scene.edgeMarks[edge] & TWO_WAY;
    const change = changeOf(scene.edgeMarks[edge]);
    const failing = scene.edgeMarks[edge] & FAILING;
    const faded = highlight && (!tone || hoveredRow) && !touched;
    const colour = token(
      tone
        ? TONE_TOKENS[tone]
        : (change ?? (failing ? "danger" : mutual ? "two-way" : touched ? "text" : "edge")),
    );
    const strength = tone || mutual || change || failing ? 1 : 0.7;
    const nearness =
      crowded && scene.edgeRows
        ? CROWDED_ROW_OPACITY[endsInView(edge)]
        : (crowded && !tone ? CROWDED_OPACITY : CALM_OPACITY)[endsInView(edge)];
    context.globalAlpha = touched ? 1 : strength * nearness * (faded ? 0.3 : 1);
    context.strokeStyle = colour;
    // A line one device pixel wide takes a much faster path through the browser's rasterizer.
    const usual = crowded ? 1 / devicePixelRatio : tone || mutual || change || failing ? 1.5 : 1;
    context.lineWidth = pointed ? 2.5 : (scene.edgeWidths?.[edge] ?? usual);
    context.setLineDash(dashesOf(scene.edgeMarks[edge]));
    context.beginPath();
    traceEdge(scene, edge, camera, curve);
    context.stroke();
    if (camera.scale < ARROW_SCALE) continue;
    if ((mutual || change || failing) && !faded) badged.push(edge);
    const arrow = `${to[edge]} ${portOf(scene, edge, 1)}${colour}`;
    if (arrowed.has(arrow)) continue;
    arrowed.add(arrow);
    context.globalAlpha = faded ? 0.3 : 1;
    context.fillStyle = colour;
    paintArrow(context, frame, edge);
  }
  context.setLineDash([]);
  context.globalAlpha = 1;
  for (const edge of badged) paintEdgeBadge(context, frame, edge);
  return count === ranked.length;
}

/**
 * The hovered card's edges come first, then highlighted ones, then by how many of their ends are in view.
 * @param {Frame} frame
 * @param {number[]} cards
 */
function rankEdges({ scene, camera, highlight, hovered }, cards) {
  const { from, to, count } = scene.graph;
  const { x } = scene.layout;
  const box = visibleBox(camera);
  const inView = new Uint8Array(count);
  for (const card of cards) inView[card] = 1;
  /** @param {number} edge */
  const endsInView = (edge) => inView[from[edge]] + inView[to[edge]];
  /** @type {number[][]} */
  const [touched, litInside, litLeaving, inside, leaving, litPassing, passing] = [[], [], [], [], [], [], []];
  const lit = [litPassing, litLeaving, litInside];
  const plain = [passing, leaving, inside];
  for (let edge = 0; edge < from.length; edge++) {
    if (!edgeTouches(scene.edgeBoxes, edge, box)) continue;
    // One line stands for both directions of a two-way edge.
    const marks = scene.edgeMarks[edge];
    if (marks & TWO_WAY && !(marks & FAILING) && !changeOf(marks) && x[from[edge]] > x[to[edge]]) continue;
    const ends = endsInView(edge);
    const usual = highlight?.edges[edge] ? lit[ends] : plain[ends];
    const group = from[edge] === hovered || to[edge] === hovered ? touched : usual;
    if (ends || group.length <= FEW_EDGES) group.push(edge);
  }
  // A crowd of lines with neither end in sight says nothing.
  const few = [litPassing, passing].filter((group) => group.length <= FEW_EDGES);
  const ranked = touched.concat(litInside, litLeaving, inside, leaving, ...few);
  const mostlyLeaving = leaving.length > cards.length + 4 * inside.length;
  return { ranked, endsInView, crowded: ranked.length > FEW_EDGES || (mostlyLeaving && cards.length > 30) };
}

/**
 * About how many pixels of an edge are in view.
 * @param {Frame} frame
 * @param {number} edge
 */
function inkOf({ scene: { edgeBoxes }, camera }, edge) {
  const across = Math.min((edgeBoxes[edge * 4 + 2] - edgeBoxes[edge * 4]) * camera.scale, camera.width);
  const down = Math.min((edgeBoxes[edge * 4 + 3] - edgeBoxes[edge * 4 + 1]) * camera.scale, camera.height);
  return Math.max(across, down) * 0.6 + INK_PER_CURVE;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {number} edge
 */
function paintArrow(context, { scene, camera: { scale, left, top } }, edge) {
  const card = scene.graph.to[edge];
  const x = scene.layout.x[card] * scale + left;
  const y = (scene.layout.y[card] + portOf(scene, edge, 1)) * scale + top;
  const size = Math.max(4, 5.5 * scale);
  context.beginPath();
  context.moveTo(x, y);
  context.lineTo(x - size, y - size * 0.55);
  context.lineTo(x - size, y + size * 0.55);
  context.fill();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {number} edge
 */
function paintEdgeBadge(context, { scene, camera }, edge) {
  let middle = /** @type {number[] | null} */ (null);
  traceEdge(scene, edge, camera, (x0, y0, x1, y1) => {
    middle ??= [Math.round((x0 + x1) / 2), Math.round((y0 + y1) / 2)];
  });
  if (scene.edgeMarks[edge] & FAILING) return paintBadge(context, middle ?? [0, 0], "failing", "danger", 9);
  const change = changeOf(scene.edgeMarks[edge]);
  paintBadge(
    context,
    middle ?? [0, 0],
    change ? CHANGE_LOOKS[change].icon : "twoWay",
    change ?? "two-way",
    change ? 7 : 9,
  );
}
