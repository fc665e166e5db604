import { token } from "../../core/theme.js";
import { COST_LEVELS } from "../../model/cost-scale.js";
import { levelTokens } from "../../model/levels.js";
import { paintBox, paintCard, paintIcon } from "../../paint/cards.js";
import { paintText } from "../../paint/text.js";
import { DOWNSTREAM, UPSTREAM } from "../../stage/scene.js";
import { PREVIEW_PADDING, SIZES } from "./arrange.js";

/**
 * What the card of a schema or a group shows besides its title and subtitle.
 * @typedef {object} AreaFace
 * @property {string} amount
 * @property {string} briefAmount For a narrow card.
 * @property {string} share
 * @property {string} [brief] The subtitle for a narrow card.
 * @property {number} bar From 0 to 1.
 * @property {{member: import("./warehouse.js").Member, title: string, figure: string}[]} preview
 */

/** @typedef {import("../../stage/scene.js").Card & {area?: AreaFace | null, outside?: boolean}} Face */

/** Below this scale there is no room for a face, and the usual card takes over. */
const FACE_SCALE = 0.55;

/**
 * The member that a card lists this far below its top, if any.
 * @param {Face} face
 * @param {number} depth
 */
export function previewAt({ area }, depth) {
  return area?.preview[Math.floor((depth - SIZES.areaHeight - PREVIEW_PADDING / 2) / SIZES.previewRow)]
    ?.member;
}

/**
 * @param {Face[]} faces
 * @returns {import("../../paint/cards.js").CardPainter}
 */
export function facePainter(faces) {
  return (context, frame, card, rect) => {
    const face = faces[card];
    const { scale } = frame.camera;
    if (scale < FACE_SCALE || (face.area === undefined && !face.outside))
      return paintCard(context, frame, card, rect);
    const [left, right] = [rect.x + 11 * scale, rect.x + rect.width - 11 * scale];
    /** @type {(text: string, y: number, size: number, weight: number, colour: string, from?: number, to?: number) => number} */
    const write = (text, y, size, weight, colour, from = left, to = right) =>
      paintText(context, text, from, rect.y + y * scale, to - from, {
        size: Math.max(10, size * scale),
        weight,
        colour,
      });
    /** @type {(text: string, y: number, size: number, colour: string) => number} Returns where the room before it ends. */
    const writeAtEnd = (text, y, size, colour) => {
      const style = { size: Math.max(10, size * scale), weight: 400, colour };
      return (
        right - 6 * scale - paintText(context, text, right, rect.y + y * scale, rect.width, style, "right")
      );
    };
    const hovered = card === frame.hovered;

    if (face.outside) {
      const tone = frame.highlight?.cards[card];
      const lit = tone === UPSTREAM ? "upstream" : tone === DOWNSTREAM ? "downstream" : null;
      context.setLineDash(hovered ? [] : [4, 3]);
      paintBox(context, rect, 6 * scale, lit ? `${lit}-fill` : "canvas", hovered ? "text" : (lit ?? "edge"));
      context.setLineDash([]);
      write(face.title, 14, 12.5, 500, "text");
      write(face.subtitle ?? "", 31, 11, 400, "muted");
      return;
    }

    const level = frame.scene.levels[card];
    const border = hovered ? "text" : levelTokens(level).border;
    paintBox(context, rect, 8 * scale, levelTokens(level).fill, border);
    if (face.area?.preview.length) {
      const top = Math.round(SIZES.areaHeight * scale);
      context.fillStyle = token("surface");
      context.beginPath();
      context.roundRect(rect.x + 1, rect.y + top, rect.width - 2, rect.height - top - 1, [
        0,
        0,
        7 * scale,
        7 * scale,
      ]);
      context.fill();
      context.fillStyle = token("line");
      context.fillRect(rect.x + 1, rect.y + top, rect.width - 2, 1);
    }
    const marked = face.icon && face.icon !== "table";
    if (marked) paintIcon(context, face.icon ?? "", left - 1, rect.y + 8 * scale, 14 * scale, "text");
    write(face.title, 15, 13.5, 600, "text", marked ? left + 17 * scale : left);
    write(
      (rect.width < 142 && face.area?.brief) || (face.subtitle ?? ""),
      32,
      11,
      400,
      "muted",
      left,
      right + 6 * scale,
    );
    if (!face.area) return;
    const { amount, briefAmount, share, bar, preview } = face.area;
    const narrow = rect.width < 124;
    write(narrow ? briefAmount : amount, 50, 13, 600, "text", left, writeAtEnd(share, 50, 11.5, "muted"));
    for (const [part, colour] of /** @type {const} */ ([
      [1, "line"],
      [bar, level > COST_LEVELS ? levelTokens(level).mark : "cost-4"],
    ])) {
      if (!part) continue;
      context.fillStyle = token(colour === "line" && level > 2 ? "surface" : colour);
      context.beginPath();
      context.roundRect(left, rect.y + 61 * scale, Math.max(3, (right - left) * part), 4 * scale, 2 * scale);
      context.fill();
    }
    preview.forEach(({ title, figure }, row) => {
      const y = SIZES.areaHeight + PREVIEW_PADDING / 2 + (row + 0.5) * SIZES.previewRow;
      write(title, y, 11.5, 400, "text", left, writeAtEnd(figure, y, 11, "muted"));
    });
  };
}
