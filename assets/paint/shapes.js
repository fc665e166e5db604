// Simple shapes in the viewport's pixels, which the canvas and an exported picture both draw. Colours are theme tokens.

import { token } from "../core/theme.js";
import { paintText } from "./text.js";

/** @typedef {import("./cards.js").Rect} Rect */
/** @typedef {{fill?: string, stroke?: string, thickness?: number, opacity?: number}} Look */
/** @typedef {Look & Rect & {radius?: number}} BoxShape */
/** @typedef {Look & {path: string}} PathShape */
/** @typedef {{text: string, x: number, y: number, room: number, style: import("./text.js").TextStyle}} TextShape */
/** @typedef {BoxShape | PathShape | TextShape} Shape */

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Shape[]} shapes
 */
export function paintShapes(context, shapes) {
  // Setting a style parses it, which would take longer than filling a small box.
  let [fill, opacity] = ["", 1];
  for (const shape of shapes) {
    const wanted = ("opacity" in shape && shape.opacity) || 1;
    if (wanted !== opacity) context.globalAlpha = opacity = wanted;
    if ("text" in shape) {
      paintText(context, shape.text, shape.x, shape.y, shape.room, shape.style);
      fill = "";
      continue;
    }
    if (shape.fill && shape.fill !== fill) {
      fill = shape.fill;
      context.fillStyle = token(fill);
    }
    if (shape.stroke) {
      context.strokeStyle = token(shape.stroke);
      context.lineWidth = shape.thickness ?? 1;
    }
    if ("path" in shape) {
      const path = new Path2D(shape.path);
      if (shape.fill) context.fill(path);
      if (shape.stroke) context.stroke(path);
    } else if (shape.radius) {
      context.beginPath();
      context.roundRect(shape.x + 0.5, shape.y + 0.5, shape.width - 1, shape.height - 1, shape.radius);
      if (shape.fill) context.fill();
      if (shape.stroke) context.stroke();
    } else {
      if (shape.fill) context.fillRect(shape.x, shape.y, shape.width, shape.height);
      if (shape.stroke) context.strokeRect(shape.x + 0.5, shape.y + 0.5, shape.width - 1, shape.height - 1);
    }
  }
  context.globalAlpha = 1;
}
