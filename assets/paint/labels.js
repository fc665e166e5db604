import { HEADING } from "../layout/regions.js";
import { PLAIN, SELECTED } from "../stage/scene.js";
import { TITLE_SCALE } from "./cards.js";
import { BLOCK_SCALE, regionFill } from "./regions.js";
import { fitText } from "./text.js";
import { BLOCK_TOKENS, blockOf, TONE_TOKENS } from "./tones.js";

/** @typedef {import("./scene-painter.js").Frame} Frame */
/** @typedef {import("./cards.js").Rect} Rect */
/** @typedef {Rect & {label: import("../views/map/labels.js").Label, pinned?: boolean}} PlacedLabel In the viewport's pixels. */

/**
 * The labels in view. The selected card always has one, in place of any that it would cover.
 * @param {Frame} frame
 * @returns {PlacedLabel[]}
 */
export function placeLabels({ scene: { labels }, camera, highlight }) {
  if (!labels) return [];
  const { scale } = camera;
  /** @type {(label: PlacedLabel["label"]) => PlacedLabel} */
  const place = (label) => ({
    label,
    x: Math.round(label.x * scale + camera.left + label.left),
    y: Math.round(label.y * scale + camera.top + label.top),
    width: Math.min(label.width, (label.region?.width ?? Infinity) * scale),
    height: label.height,
  });
  const viewport = { x: 0, y: 0, width: camera.width, height: camera.height };
  const all = labels.shown(camera).map(place);
  // The title of a large region stays at the viewport's edge while any of the region is in view.
  const onTop = all.filter((one) => {
    const { region } = one.label;
    if (region?.depth !== 1 || !region.parts.length || (one.x >= 0 && one.y >= 0)) return false;
    one.x = Math.max(one.x, Math.min(0, one.x + region.width * scale - one.width));
    one.y = Math.max(one.y, Math.min(0, one.y + region.height * scale - one.height));
    one.pinned = true;
    return true;
  });
  const selected = highlight?.cards.indexOf(SELECTED) ?? -1;
  if (selected >= 0 && scale < TITLE_SCALE)
    onTop.push(all.find(({ label }) => label.card === selected) ?? place(labels.of(selected)));
  const clear = all.filter((one) => !onTop.some((other) => overlap(one, other)));
  return [...clear, ...onTop].filter((one) => overlap(one, viewport));
}

/** @type {(a: Rect, b: Rect) => boolean} */
export const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/**
 * @param {Frame} frame
 * @param {PlacedLabel[]} placed
 * @returns {import("./shapes.js").Shape[]}
 */
export function labelShapes({ scene, highlight, hovered, camera }, placed) {
  /** @type {(one: PlacedLabel) => import("./shapes.js").Shape[]} */
  const shapesOf = ({ label, x, y, width, height, pinned }) => {
    const { text, note = "", size, card, region } = label;
    // A title moves down into the room that a closer view gives it.
    const inset = region && !pinned ? Math.max(0, Math.min(3, (HEADING * camera.scale - height) / 2)) : 0;
    const middle = y + inset + height / 2;
    const box = { x, y, width, height };
    if (region) {
      const style = { size, weight: 600, colour: "text" };
      // A plain tile has nothing under its title but its colour, which a plate would hide.
      const isTile = !region.parts.length && camera.scale < BLOCK_SCALE && !highlight;
      // Far out, a title is taller than the room above the region's contents, so a plate hides what it covers.
      const plate = {
        x: x + 1,
        y: y + 1,
        width: Math.floor(width) - 2,
        height: Math.min(height, Math.floor(region.height * camera.scale) - 2),
        fill: regionFill(region),
      };
      const textWidth = fitText(text, Infinity, 600).width * size;
      const room = width - 7;
      const title = {
        text: textWidth <= room ? text : (label.brief ?? text),
        x: x + 5,
        y: middle,
        room,
        style,
      };
      const start = x + 11 + textWidth;
      const count = {
        text: note,
        x: start,
        y: middle,
        room: width,
        style: { size: 11, weight: 400, colour: isTile ? "text" : "muted" },
      };
      const tab = { ...box, fill: "surface", stroke: "line-strong" };

      return [...(isTile ? [] : [pinned ? tab : plate]), title, ...(width >= label.width ? [count] : [])];
    }
    if (card === undefined) {
      return [
        { ...box, radius: 7, fill: "canvas" },
        { text, x: x + 5, y: middle, room: width, style: { size, weight: 400, colour: "muted" } },
      ];
    }
    const tone = highlight?.cards[card];
    const stroke = card === hovered ? "text" : tone ? TONE_TOKENS[tone] : "line-strong";
    const mark = BLOCK_TOKENS[blockOf(scene.levels, highlight, card)];
    return [
      { ...box, radius: 4, fill: "surface", stroke, thickness: tone === SELECTED ? 2 : 1 },
      { x: x + 5, y: y + 6, width: 6, height: 6, fill: mark },
      {
        text,
        x: x + 15,
        y: middle,
        room: width - 16,
        style: { size, weight: 500, colour: tone === PLAIN ? "muted" : "text" },
      },
    ];
  };
  return placed.flatMap(shapesOf);
}
