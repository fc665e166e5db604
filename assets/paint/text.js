import { contextOf, h } from "../core/dom.js";
import { token } from "../core/theme.js";

const ruler = contextOf(h("canvas"));

/**
 * Character widths at a size of 1, by weight. Summing them spares a measureText for each label in each frame.
 * @type {Record<number, Map<string, number>>}
 */
const widths = {};

/** @typedef {{size: number, weight: number, colour: string}} TextStyle The colour is a theme token. */

/**
 * Writes one line, cut with an ellipsis to fit, and returns its width.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} x Its left end, or its right end if `align` says so.
 * @param {number} y Its middle.
 * @param {number} room
 * @param {TextStyle} style
 * @param {"left" | "right"} [align]
 */
export function paintText(context, text, x, y, room, { size, weight, colour }, align = "left") {
  // Few distinct sizes keep the browser's glyph cache warm during a zoom.
  const pixels = Math.round(size * 2) / 2;
  const line = fitText(text, room / pixels, weight);
  context.font = `${weight} ${pixels}px ${token("font")}`;
  context.fillStyle = token(colour);
  context.textAlign = align;
  context.fillText(line.text, x, Math.round(y + pixels * 0.36), Math.max(room, 1));
  return line.width * pixels;
}

/**
 * Cuts from the middle, because tables often differ only in how their names end.
 * @param {string} text
 * @param {number} room In ems.
 * @param {number} weight
 */
export function fitText(text, room, weight) {
  let width = 0;
  for (const character of text) width += widthOf(character, weight);
  if (width <= room) return { text, width };
  const characters = Array.from(text);
  let [head, tail] = ["", ""];
  width = widthOf("…", weight);
  for (let taken = 0, first = 0, last = characters.length - 1; first <= last; taken++) {
    const fromEnd = taken % 3 === 2;
    const character = characters[fromEnd ? last-- : first++];
    if (width + widthOf(character, weight) > room) break;
    width += widthOf(character, weight);
    if (fromEnd) tail = character + tail;
    else head += character;
  }
  return { text: `${head}…${tail}`, width };
}

/**
 * @param {string} character
 * @param {number} weight
 */
function widthOf(character, weight) {
  widths[weight] ??= new Map();
  let width = widths[weight].get(character);
  if (width === undefined) {
    // Firefox picks fonts by language, and a canvas outside the page would follow the system's.
    ruler.canvas.lang = document.documentElement.lang;
    ruler.font = `${weight} 12px ${token("font")}`;
    width = ruler.measureText(character).width / 12;
    widths[weight].set(character, width);
  }
  return width;
}

/**
 * Cuts code from its end. In a monospaced font, a Chinese character is about as wide as two letters.
 * @param {string} text
 * @param {number} room In ems.
 */
export function fitCode(text, room) {
  let [kept, width] = ["", 0];
  for (const character of text) {
    width += character > "\u2e80" ? 1 : 0.6;
    if (width > room) return `${Array.from(kept).slice(0, -1).join("")}…`;
    kept += character;
  }
  return kept;
}
