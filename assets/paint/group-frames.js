import { token } from "../core/theme.js";
import { paintText } from "./text.js";

/**
 * Draws the outline and the title of each group of cards that is in view.
 * @param {CanvasRenderingContext2D} context
 * @param {import("./scene-painter.js").Frame} frame
 */
export function paintGroupFrames(context, { scene, camera }) {
  const { scale, left, top } = camera;
  for (const group of scene.layout.frames ?? []) {
    const [x, y] = [group.x * scale + left, group.y * scale + top];
    const [width, height] = [group.width * scale, group.height * scale];
    if (x > camera.width || y > camera.height || x + width < 0 || y + height < 0) continue;
    context.strokeStyle = token("line-strong");
    context.lineWidth = 1;
    context.beginPath();
    context.roundRect(x, y, width, height, 12 * scale);
    context.stroke();
    const style = { size: Math.max(12, 16 * scale), weight: 600, colour: "text" };
    if (width > 40)
      paintText(context, group.title, x + 24 * scale, y + 22 * scale, width - 30 * scale, style);
  }
}
