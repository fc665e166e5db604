import { fill, h } from "../../core/dom.js";
import { formatCount } from "../../core/format.js";
import { t } from "../../core/text.js";
import { PER_EXPANSION } from "./neighbourhood.js";

/** @typedef {ReturnType<typeof import("./neighbourhood.js").neighbourhood>["handles"][number]} Handle */

/** Below this scale, handles would cover the cards. */
const SMALLEST_SCALE = 0.45;

const LABEL_KEYS = /** @type {const} */ ({
  upstream: { all: "lineage.showUp", some: "lineage.showSomeUp", collapse: "lineage.collapseUp" },
  downstream: { all: "lineage.showDown", some: "lineage.showSomeDown", collapse: "lineage.collapseDown" },
});

/** The "+37" buttons beside cards. They are real buttons over the canvas, so that Tab reaches them. */
export class Handles {
  element = h("div", { class: "handles", role: "group", "aria-label": t("lineage.expand") });
  /** @type {Handle[]} */
  #handles = [];
  /** @type {HTMLElement[]} */
  #buttons = [];

  /**
   * @param {Handle[]} handles
   * @param {string[]} names
   * @param {{press: (handle: Handle) => void, reveal: (card: number) => void}} on
   */
  show(handles, names, on) {
    const focused = this.#handles[this.#buttons.findIndex((button) => button.matches(":focus"))];
    this.#handles = handles;
    this.#buttons = handles.map((handle) => {
      const { table, side, hidden, card } = handle;
      const keys = LABEL_KEYS[side];
      const key = !hidden ? keys.collapse : hidden > PER_EXPANSION ? keys.some : keys.all;
      const label = t(key, { some: PER_EXPANSION, count: hidden, name: names[table] });
      const props = {
        class: `handle number ${side}`,
        type: "button",
        title: label,
        "aria-label": label,
        onclick: () => on.press(handle),
        onfocus: (/** @type {any} */ { target }) => target.matches(":focus-visible") && on.reveal(card),
      };
      return h("button", props, hidden ? `+${formatCount(hidden)}` : "−");
    });
    fill(this.element, this.#buttons);
    const same = handles.findIndex(({ table, side }) => table === focused?.table && side === focused.side);
    this.#buttons[same]?.focus({ preventScroll: true });
  }

  /**
   * @param {import("../../stage/scene.js").Scene} scene
   * @param {import("../../stage/camera.js").Camera} camera
   */
  follow({ layout, cardWidth, cardHeight }, { scale, left, top }) {
    this.element.hidden = scale < SMALLEST_SCALE;
    if (this.element.hidden) return;
    this.#handles.forEach(({ card, side }, index) => {
      const x = (layout.x[card] + (side === "downstream" ? cardWidth : 0)) * scale + left;
      const y = (layout.y[card] + cardHeight / 2) * scale + top;
      this.#buttons[index].style.transform = `translate(${Math.round(x)}px,${Math.round(y)}px)`;
    });
  }
}
