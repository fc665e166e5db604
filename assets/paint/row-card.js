import { token } from "../core/theme.js";
import { BOTH, DOWNSTREAM, ROW_LINE, SELECTED, UPSTREAM } from "../stage/scene.js";
import { paintBox, paintCard, paintIcon, shortened } from "./cards.js";
import { fitCode, paintText } from "./text.js";

const NAMES_SCALE = 0.45;
/** Text has a least size, so below this scale a second line would run into the first. */
const DETAIL_SCALE = 0.65;

/**
 * The theme tokens of a row's fill and of its mark, by tone.
 * @type {Record<number, [string, string]>}
 */
export const ROW_LOOKS = {
  [UPSTREAM]: ["upstream-fill", "upstream"],
  [DOWNSTREAM]: ["downstream-fill", "downstream"],
  [BOTH]: ["upstream-fill", "downstream"],
  [SELECTED]: ["cost-fill-4", "accent"],
};

/**
 * A card with a heading and then its rows.
 * @type {import("./cards.js").CardPainter}
 */
export const paintRowCard = (context, frame, card, rect) => {
  const { scene, camera, highlight } = frame;
  const { scale } = camera;
  if (scale < NAMES_SCALE) return paintCard(context, frame, card, rect);
  const { x, y, width } = rect;
  const chosen = highlight?.cards[card] === SELECTED;
  paintBox(context, rect, 7 * scale, "surface", chosen ? "accent" : "line-strong", chosen ? 2 : 1);
  const { title, subtitle = "", icon = "table", figure } = scene.card(card);
  const [left, right] = [x + 11 * scale, x + width - 9 * scale];
  const small = { size: Math.max(9, 11 * scale), weight: 400, colour: "muted" };
  const name = { size: Math.max(10, 12.5 * scale), weight: 600, colour: "text" };
  paintText(context, title, left, y + 15 * scale, right - left, name);
  paintIcon(context, icon, left - 1, y + 25 * scale, 13 * scale, "muted");
  const [start, level] = [left + 16 * scale, y + 31.5 * scale];
  const end = figure ? right - paintText(context, figure, right, level, width, small, "right") - 4 : right;
  paintText(context, shortened(subtitle, (end - start) / small.size), start, level, end - start, small);

  const inset = chosen ? 2 : 1;
  context.save();
  context.beginPath();
  context.roundRect(x + inset, y + inset, width - 2 * inset, rect.height - 2 * inset, 6 * scale);
  context.clip();
  for (const row of scene.rows?.[card] ?? []) {
    const top = Math.round(y + row.top * scale);
    const height = Math.round(y + (row.top + row.height) * scale) - top;
    if (top > camera.height || top + height < 0) continue;
    const [fill, mark] = ROW_LOOKS[row.tone] ?? ["surface", "surface"];
    const hovered = row === frame.hoveredRow;
    /** @type {(colour: string, across: number, down: number) => void} */
    const band = (colour, across, down) => {
      context.fillStyle = token(colour);
      context.fillRect(x, top, across, down);
    };
    band(hovered ? "hover" : fill, width, height);
    band("line", width, 1);
    if (row.tone) band(mark, inset + 3 * scale, height);
    const middle = top + (ROW_LINE / 2 + 0.5) * scale;
    const taken = row.note
      ? paintText(context, row.note, right, middle, width, small, "right") + 6 * scale
      : 0;
    const style = { size: Math.max(10, 12 * scale), weight: row.tone === SELECTED ? 600 : 500 };
    paintText(context, row.title, left, middle, right - left - taken, { ...style, colour: row.colour });
    if (!row.detail || scale < DETAIL_SCALE) continue;
    const size = Math.max(9, Math.round(21 * scale) / 2);
    context.textAlign = "left";
    context.font = `${size}px ${token("mono")}`;
    context.fillStyle = token("muted");
    context.fillText(
      fitCode(row.detail, (right - left) / size),
      left,
      Math.round(middle + 19 * scale),
      right - left,
    );
  }
  context.restore();
};
