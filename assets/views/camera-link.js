// The camera's place in the URL: `at=X_Y_SCALE`, the scene's point at the top left of the stage.

import { MAX_SCALE } from "../stage/camera.js";

/** @typedef {import("../stage/camera.js").Camera} Camera */

/** @param {Camera} camera */
export function cameraToLink({ left, top, scale }) {
  return [Math.round(-left / scale), Math.round(-top / scale), Number(scale.toPrecision(4))].join("_");
}

/**
 * Null when the link holds no camera that makes sense.
 * @param {string | null} link
 * @param {Camera} camera Gives the viewport.
 * @returns {Camera | null}
 */
export function cameraFromLink(link, camera) {
  const [x, y, scale] = (link ?? "").split("_").map(Number);
  if (!Number.isFinite(x + y) || !(scale > 0 && scale <= MAX_SCALE)) return null;
  return { ...camera, scale, left: -x * scale, top: -y * scale };
}
