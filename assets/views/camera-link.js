// The camera's place in the URL: `at=X_Y_SCALE`, the scene's point at the top left of the stage.

import { MAX_SCALE, visibleBox } from "../stage/camera.js";
import { cardsIn } from "../stage/scene.js";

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

/**
 * The link's camera, or null if it shows no card. A link may come from an earlier build, with another layout.
 * @param {string | null} link
 * @param {import("../stage/stage.js").Stage} stage
 */
export function cameraShowingCards(link, { scene, camera }) {
  const linked = cameraFromLink(link, camera);
  if (!linked || !scene) return null;
  const box = visibleBox(linked);
  return (scene.regions?.within(box) ?? cardsIn(scene, box, 1)).length ? linked : null;
}
