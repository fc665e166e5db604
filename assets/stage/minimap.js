import { contextOf, h } from "../core/dom.js";
import { t } from "../core/text.js";
import { Raster } from "../paint/raster.js";
import { fitted, visibleBox } from "./camera.js";

/** @typedef {import("./camera.js").Camera} Camera */

const SIZE = { width: 168, height: 92 };
const SMALLEST_FRAME = 6;

/** The whole scene in small, with a frame around what is in view. Click or drag to go there. */
export class Minimap {
  #canvas = h("canvas");
  #frame = h("div", { class: "minimap-frame" });
  #raster = new Raster();
  /** @type {Camera} */
  #camera = { scale: 1, left: 0, top: 0, ...SIZE };
  element = h(
    "div",
    { class: "minimap", role: "img", "aria-label": t("stage.minimap") },
    this.#canvas,
    this.#frame,
  );

  /** @param {(x: number, y: number) => void} goTo Takes a point of the scene. */
  constructor(goTo) {
    Object.assign(this.#canvas, SIZE);
    /** @param {PointerEvent} event */
    const follow = ({ offsetX, offsetY }) => {
      const { left, top, scale } = this.#camera;
      goTo((offsetX - left) / scale, (offsetY - top) / scale);
    };
    this.#canvas.addEventListener("pointerdown", (event) => {
      this.#canvas.setPointerCapture(event.pointerId);
      follow(event);
    });
    this.#canvas.addEventListener("pointermove", (event) => {
      if (this.#canvas.hasPointerCapture(event.pointerId)) follow(event);
    });
  }

  /**
   * @param {import("./scene.js").Scene} scene
   * @param {import("./scene.js").Highlight | null} highlight
   */
  paint(scene, highlight) {
    this.#camera = fitted(this.#camera, scene.layout, 6);
    this.#raster.begin({ scene, highlight, camera: this.#camera, hovered: -1 });
    this.#raster.show(contextOf(this.#canvas), "surface");
  }

  /** @param {Camera} camera The stage's. */
  follow(camera) {
    const box = visibleBox(camera);
    const { scale, left, top } = this.#camera;
    const [x, width] = span(box.left * scale + left, box.right * scale + left, SIZE.width);
    const [y, height] = span(box.top * scale + top, box.bottom * scale + top, SIZE.height);
    this.#frame.style.cssText = `left:${x}px;top:${y}px;width:${width}px;height:${height}px`;
  }
}

/**
 * The start and length of a frame's side, kept visible.
 * @param {number} start
 * @param {number} end
 * @param {number} room
 */
function span(start, end, room) {
  const [low, high] = [Math.max(start, 0), Math.min(end, room)];
  const length = Math.max(high - low, SMALLEST_FRAME);
  return [Math.max(0, Math.min((low + high - length) / 2, room - length)), length];
}
