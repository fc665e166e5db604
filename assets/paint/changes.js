import { token } from "../core/theme.js";
import { CHANGE_LOOKS } from "../model/changes.js";
import { READABLE_SCALE } from "../stage/camera.js";
import { paintBox, paintIcon } from "./cards.js";
import { fitText, paintText } from "./text.js";

/** @typedef {import("./cards.js").Rect} Rect */

/**
 * A round sign, centred on a point.
 * @param {CanvasRenderingContext2D} context
 * @param {number[]} point
 * @param {string} icon
 * @param {string} colour A theme token.
 */
export function paintBadge(context, [x, y], icon, colour, radius = 9) {
  const box = { x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius };
  paintBox(context, box, radius, "surface", colour);
  const size = Math.round((radius * 2) / 3);
  paintIcon(context, icon, x - size, y - size, 2 * size, colour);
}

/**
 * Tags a card's corner with a word or, where that could not be read, a sign.
 * @param {CanvasRenderingContext2D} context
 * @param {Rect} rect
 * @param {number} scale
 * @param {import("../model/changes.js").Change} change
 */
export function paintChangeTag(context, { x, y, width }, scale, change) {
  const { word, icon } = CHANGE_LOOKS[change];
  if (scale < READABLE_SCALE) return paintBadge(context, [x + width, y], icon, change, 6);
  const room = Math.ceil(fitText(word, Infinity, 600).width * 10) + 12;
  const left = x + width - room - 5;
  paintBox(context, { x: left, y: y - 10, width: room, height: 14 }, 7, change, change);
  paintText(context, word, left + 6, y - 3, room, { size: 10, weight: 600, colour: "surface" });
}

/**
 * A table that is gone: a dashed outline, with its name struck out.
 * @param {CanvasRenderingContext2D} context
 * @param {Rect} rect
 * @param {number} scale
 * @param {import("../stage/scene.js").Card} card
 */
export function paintGhost(context, rect, scale, { title, subtitle }) {
  context.setLineDash([4, 3]);
  paintBox(context, rect, 6 * scale, "canvas", "removed");
  context.setLineDash([]);
  if (rect.height < 17) return;
  const twoLines = scale >= READABLE_SCALE && subtitle;
  const [left, room] = [rect.x + 11 * scale, rect.width - 20 * scale];
  const y = rect.y + rect.height * (twoLines ? 0.31 : 0.5);
  const style = { size: Math.max(11, 12.5 * scale), weight: 500, colour: "muted" };
  const width = paintText(context, title, left, y, room, style);
  context.fillStyle = token("muted");
  context.fillRect(left, Math.round(y), width, 1);
  const small = { ...style, size: Math.max(10, 11 * scale), weight: 400 };
  if (twoLines) paintText(context, subtitle, left, rect.y + rect.height * 0.71, room, small);
}
