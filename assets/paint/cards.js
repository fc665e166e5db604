import { iconPath } from "../core/icons.js";
import { token } from "../core/theme.js";
import { STATUS_LOOKS } from "../model/health.js";
import { levelTokens } from "../model/levels.js";
import { READABLE_SCALE } from "../stage/camera.js";
import { BOTH, DOWNSTREAM, PLAIN, SELECTED, UPSTREAM } from "../stage/scene.js";
import { fitText, paintText } from "./text.js";
import { BLOCK_TOKENS, blockOf } from "./tones.js";

/** @typedef {import("./scene-painter.js").Frame} Frame */
/** @typedef {{x: number, y: number, width: number, height: number}} Rect In the viewport's pixels. */
/** @typedef {(context: CanvasRenderingContext2D, frame: Frame, card: number, rect: Rect) => void} CardPainter */

/** Below this scale a card is a block of colour. Up to READABLE_SCALE it shows only its title. */
export const TITLE_SCALE = 0.39;
/** In ems. Text is drawn at a rounded size, which may be a little wider. */
const SLACK = 0.2;
/** In ems. With less, every card drops its unit, so that they stay alike. */
const ROOM_FOR_UNIT = 8.5;

/** @type {Record<number, {fill: string, border: string}>} */
const TONE_LOOKS = {
  [PLAIN]: { fill: "canvas", border: "line" },
  [UPSTREAM]: { fill: "upstream-fill", border: "upstream" },
  [DOWNSTREAM]: { fill: "downstream-fill", border: "downstream" },
  [BOTH]: { fill: "upstream-fill", border: "downstream" },
  [SELECTED]: { fill: "surface", border: "text" },
};

/** @type {Map<string, Path2D>} */
const iconShapes = new Map();

/** @type {CardPainter} */
export const paintCard = (context, frame, card, rect) => {
  const { scene, highlight, camera } = frame;
  const { x, y, width } = rect;
  const { scale } = camera;
  if (scale < (frame.inFlight ? READABLE_SCALE : TITLE_SCALE)) {
    context.fillStyle = token(BLOCK_TOKENS[blockOf(scene.levels, highlight, card)]);
    context.fillRect(x, y, width, rect.height);
    return;
  }
  const level = scene.levels[card];
  const tone = highlight?.cards[card];
  const look = cardLook(level, tone);
  const border = card === frame.hovered ? "text" : look.border;
  paintBox(context, rect, 6 * scale, look.fill, border, tone === SELECTED ? 2 : 1);

  const { title, subtitle, figure, icon, status } = scene.card(card);
  const colour = tone === PLAIN ? "muted" : "text";
  const height = Math.round(scene.cardHeight * scale);
  const titleStyle = { size: Math.max(11, 12.5 * scale), weight: tone === PLAIN ? 400 : 500, colour };
  /** @type {(left: number, right: number, middle: number) => void} */
  const paintTitle = (left, right, middle) => {
    const free = status
      ? right - left - fitText(title, Infinity, titleStyle.weight).width * titleStyle.size
      : 0;
    const taken = status ? paintStatus(context, status, right, middle, free) : 0;
    paintText(context, title, left, middle, right - left - taken, titleStyle);
  };
  if (scale < READABLE_SCALE) {
    paintTitle(x + 4, x + width - 4, y + height / 2);
    return;
  }
  if (level && tone === undefined) {
    context.fillStyle = token(levelTokens(level).mark);
    context.beginPath();
    context.roundRect(x, y, Math.max(3, Math.round(4 * scale)), rect.height, [6 * scale, 0, 0, 6 * scale]);
    context.fill();
  }
  const padding = 9 * scale;
  const iconSize = Math.max(11, Math.round(13 * scale));
  const [upper, lower] = [y + height * 0.31, y + height * 0.71];
  const small = { size: Math.max(10, 11 * scale), weight: 400, colour: "muted" };
  const [left, right] = [x + padding + 2 * scale, x + width - padding + scale];
  paintTitle(left, right, upper);
  const start = icon ? left + iconSize + 3 * scale : left;
  let end = right;
  if (figure) {
    end -= paintText(
      context,
      besideSchema(figure, subtitle ?? "", (right - start - 5 * scale) / small.size),
      end,
      lower,
      width,
      { ...small, colour: level ? colour : "muted" },
      "right",
    );
    end -= 5 * scale;
  }
  if (icon)
    paintIcon(context, icon, left - 1, lower - iconSize / 2, iconSize, icon === "table" ? "muted" : colour);
  if (subtitle) {
    const text = shortened(subtitle, (end - start) / small.size);
    paintText(context, text, start, lower, end - start, small);
  }
};

/**
 * Marks the end of a card's title with its status, in a word if there is room and otherwise in a letter.
 * Returns the width that the mark takes.
 * @param {CanvasRenderingContext2D} context
 * @param {import("../model/health.js").Status} status
 * @param {number} right
 * @param {number} y
 * @param {number} room What the title leaves free, in pixels.
 */
function paintStatus(context, status, right, y, room) {
  const { word, fill, border, text } = STATUS_LOOKS[status];
  /** @param {string} label */
  const widthOf = (label) => Math.ceil(fitText(label, Infinity, 600).width * 10) + 8;
  const label = widthOf(word) + 2 <= room ? word : word[0];
  const width = widthOf(label);
  // A little above the title, to stay clear of the figure below.
  paintBox(context, { x: right - width, y: Math.round(y) - 8, width, height: 13 }, 6, fill, border);
  paintText(context, label, right - width + 4, Math.round(y) - 2, width, {
    size: 10,
    weight: 600,
    colour: text,
  });
  return width + 2;
}

/**
 * A dotted name that does not fit loses its database before it loses any letters.
 * @param {string} name
 * @param {number} room In ems.
 */
export function shortened(name, room) {
  if (/\s/.test(name)) return name;
  const last = lastPart(name);
  const forms = last === name ? [] : [name, `…${last}`];
  return forms.find((form) => widthInEms(form) <= room - SLACK) ?? last;
}

/**
 * A figure loses its unit before the schema beside it loses any letters.
 * @param {string} figure
 * @param {string} schema
 * @param {number} room In ems, for both.
 */
function besideSchema(figure, schema, room) {
  const fits =
    room >= ROOM_FOR_UNIT && widthInEms(figure) + widthInEms(`…${lastPart(schema)}`) <= room - SLACK;
  return fits ? figure : figure.replace(/(?<=^<?[\d.]+[kMBT]?) .*/, "");
}

/** @param {string} schema */
const lastPart = (schema) => schema.replace(schema.includes("/") ? /^.*\/(?=.)/ : /^.*\.(?=.)/, "");

/** @param {string} text */
const widthInEms = (text) => fitText(text, Infinity, 400).width;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Rect} rect
 * @param {number} radius
 * @param {string} fill A theme token.
 * @param {string} border A theme token.
 */
export function paintBox(context, { x, y, width, height }, radius, fill, border, thickness = 1) {
  const inset = thickness / 2;
  context.beginPath();
  context.roundRect(x + inset, y + inset, width - thickness, height - thickness, radius);
  context.fillStyle = token(fill);
  context.fill();
  context.strokeStyle = token(border);
  context.lineWidth = thickness;
  context.stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 * @param {number} x
 * @param {number} y
 * @param {number} size
 * @param {string} colour A theme token.
 */
export function paintIcon(context, name, x, y, size, colour) {
  const shape = iconShapes.get(name) ?? new Path2D(iconPath(name));
  iconShapes.set(name, shape);
  context.save();
  context.transform(size / 16, 0, 0, size / 16, Math.round(x), Math.round(y));
  context.strokeStyle = token(colour);
  context.lineWidth = 1.15;
  context.lineJoin = "round";
  context.stroke(shape);
  context.restore();
}

/**
 * The theme tokens of a card's fill and border.
 * @param {number} level
 * @param {number | undefined} tone Undefined when nothing is highlighted.
 */
export function cardLook(level, tone) {
  return tone === undefined ? levelTokens(level) : TONE_LOOKS[tone];
}
