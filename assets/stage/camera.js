/** @typedef {import("./scene.js").Box} Box */

/**
 * A scene's point (x, y) is at (x * scale + left, y * scale + top) in a viewport of `width` × `height`.
 * @typedef {{scale: number, left: number, top: number, width: number, height: number}} Camera
 */

/** The smallest scale at which a card shows two readable lines. */
export const READABLE_SCALE = 0.62;
export const MAX_SCALE = 2.5;
export const MARGIN = 24;

/**
 * @param {Camera} camera
 * @returns {Box}
 */
export function visibleBox({ scale, left, top, width, height }) {
  return {
    left: -left / scale,
    top: -top / scale,
    right: (width - left) / scale,
    bottom: (height - top) / scale,
  };
}

/**
 * @param {Camera} camera
 * @returns {[number, number]}
 */
export function centreOf({ scale, left, top, width, height }) {
  return [(width / 2 - left) / scale, (height / 2 - top) / scale];
}

/**
 * @param {Camera} camera
 * @param {number} x
 * @param {number} y
 * @returns {Camera}
 */
export function centredOn(camera, x, y, scale = camera.scale) {
  return { ...camera, scale, left: camera.width / 2 - x * scale, top: camera.height / 2 - y * scale };
}

/**
 * The camera that shows all of something this size, never enlarged.
 * @param {Camera} camera
 * @param {{width: number, height: number}} size
 */
export function fitted(camera, { width, height }, margin = MARGIN) {
  /** @param {number} room */
  const inner = (room) => Math.max(room - 2 * margin, 1);
  const scale = Math.min(inner(camera.width) / width, inner(camera.height) / height, 1);
  return centredOn(camera, width / 2, height / 2, scale);
}

/**
 * Changes the scale and keeps the viewport's point (x, y) still.
 * @param {Camera} camera
 * @param {number} scale
 * @param {number} x
 * @param {number} y
 * @returns {Camera}
 */
export function zoomed(camera, scale, x, y) {
  const ratio = scale / camera.scale;
  return { ...camera, scale, left: x - (x - camera.left) * ratio, top: y - (y - camera.top) * ratio };
}

/**
 * Moves as little as it takes to show a box.
 * @param {Camera} camera
 * @param {Box} box
 * @returns {Camera}
 */
export function including(camera, box) {
  const { scale, width, height } = camera;
  const left = Math.max(MARGIN - box.left * scale, Math.min(camera.left, width - MARGIN - box.right * scale));
  const top = Math.max(MARGIN - box.top * scale, Math.min(camera.top, height - MARGIN - box.bottom * scale));
  return { ...camera, left, top };
}

/**
 * Where a box of the scene is in the viewport.
 * @param {Camera} camera
 * @param {Box} box
 * @returns {Box}
 */
export function onScreen({ scale, left, top }, box) {
  return {
    left: box.left * scale + left,
    right: box.right * scale + left,
    top: box.top * scale + top,
    bottom: box.bottom * scale + top,
  };
}

/** @type {(a: Box, b: Box) => boolean} */
export const overlaps = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/**
 * Moves as little as it takes to bring a box out from under the controls that lie over the canvas.
 * It stays put if every such move would push the box out of view.
 * @param {Camera} camera
 * @param {Box} box
 * @param {Box[]} overlays In the viewport's pixels.
 * @returns {Camera}
 */
export function clearOf(camera, box, overlays) {
  const now = onScreen(camera, box);
  if (!overlays.some((overlay) => overlaps(now, overlay))) return camera;
  const gap = MARGIN / 2;
  const moves = overlays.flatMap((overlay) => [
    [overlay.left - gap - now.right, 0],
    [overlay.right + gap - now.left, 0],
    [0, overlay.top - gap - now.bottom],
    [0, overlay.bottom + gap - now.top],
  ]);
  for (const [dx, dy] of moves.sort((a, b) => Math.hypot(...a) - Math.hypot(...b))) {
    const moved = { ...camera, left: camera.left + dx, top: camera.top + dy };
    const next = onScreen(moved, box);
    const inView = dx
      ? next.left >= 0 && next.right <= camera.width
      : next.top >= 0 && next.bottom <= camera.height;
    if (inView && !overlays.some((overlay) => overlaps(next, overlay))) return moved;
  }
  return camera;
}

/**
 * Stops a move before something this size leaves the viewport altogether.
 * @param {Camera} camera
 * @param {{width: number, height: number}} size
 * @returns {Camera}
 */
export function bounded(camera, size) {
  /** @type {(offset: number, extent: number, room: number) => number} */
  const limit = (offset, extent, room) => {
    const kept = Math.min(extent, room / 4);
    return Math.max(kept - extent, Math.min(offset, room - kept));
  };
  return {
    ...camera,
    left: limit(camera.left, size.width * camera.scale, camera.width),
    top: limit(camera.top, size.height * camera.scale, camera.height),
  };
}

/**
 * Whether all of something this size is in view.
 * @param {Camera} camera
 * @param {{width: number, height: number}} size
 */
export function showsAll(camera, { width, height }) {
  const { left, top, right, bottom } = visibleBox(camera);
  return left <= 0 && top <= 0 && right >= width && bottom >= height;
}

/**
 * Slides so that no room is wasted past the edges of something this size.
 * @param {Camera} camera
 * @param {{width: number, height: number}} size
 * @returns {Camera}
 */
export function filled(camera, size, margin = MARGIN) {
  /** @type {(offset: number, extent: number, room: number) => number} */
  const slide = (offset, extent, room) =>
    extent + 2 * margin <= room
      ? (room - extent) / 2
      : Math.min(margin, Math.max(offset, room - margin - extent));
  return {
    ...camera,
    left: slide(camera.left, size.width * camera.scale, camera.width),
    top: slide(camera.top, size.height * camera.scale, camera.height),
  };
}

/**
 * A camera part of the way to another. The view's width changes evenly in log space, and its centre keeps
 * pace with the width, so that the target stays in sight during a deep zoom.
 * @param {Camera} start
 * @param {Camera} end
 * @param {number} progress From 0 to 1.
 */
export function between(start, end, progress) {
  const scale = start.scale * (end.scale / start.scale) ** progress;
  const zooms = Math.abs(end.scale / start.scale - 1) > 0.01;
  const share = zooms ? (1 / scale - 1 / start.scale) / (1 / end.scale - 1 / start.scale) : progress;
  const [[x0, y0], [x1, y1]] = [centreOf(start), centreOf(end)];
  return centredOn(end, x0 + (x1 - x0) * share, y0 + (y1 - y0) * share, scale);
}
