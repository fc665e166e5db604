import { h } from "../../core/dom.js";
import { onScreen, READABLE_SCALE } from "../../stage/camera.js";
import { cardBox } from "../../stage/scene.js";

const HEIGHT = 22;

/** Names the two ends of a path over the canvas, while their cards are too small to read. */
export class EndLabels {
  #labels = [0, 1].map(() => h("span", { class: "end-label clipped" }));
  element = h("div", { "aria-hidden": "true", hidden: true }, this.#labels);
  /** @type {number[]} */
  #cards = [];

  /** @param {{card: number, text: string}[]} ends */
  show(ends) {
    this.#cards = ends.map(({ card }) => card);
    for (const [end, { text }] of ends.entries()) this.#labels[end].textContent = text;
  }

  /**
   * @param {import("../../stage/scene.js").Scene} scene
   * @param {import("../../stage/camera.js").Camera} camera
   */
  follow(scene, camera) {
    this.element.hidden = camera.scale >= READABLE_SCALE;
    if (this.element.hidden) return;
    this.#cards.forEach((card, end) => {
      const box = onScreen(camera, cardBox(scene, card));
      const label = this.#labels[end];
      label.hidden = box.right < 0 || box.left > camera.width;
      // The first goes above its card and the second below, so that they never cover each other.
      const top = end ? box.bottom + 2 : box.top - HEIGHT - 2;
      const left = Math.max(2, Math.min(box.left, camera.width - label.offsetWidth - 2));
      label.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
    });
  }
}
