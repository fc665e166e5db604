import { fill, h } from "../core/dom.js";

const GAP = 8;

/** A floating note beside a box, kept inside the element that it is put in. */
export class Tooltip {
  element = h("div", { class: "tooltip floating", role: "tooltip", hidden: true });

  /**
   * @param {Node} content
   * @param {import("./scene.js").Box} anchor In pixels, within `room`.
   * @param {{width: number, height: number}} room
   */
  show(content, anchor, room) {
    fill(this.element, content).hidden = false;
    const { offsetWidth: width, offsetHeight: height } = this.element;
    const left = Math.max(0, Math.min(anchor.left, room.width - width - GAP));
    const below = anchor.bottom + GAP;
    const top = below + height < room.height ? below : Math.max(0, anchor.top - GAP - height);
    this.element.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
  }

  hide() {
    this.element.hidden = true;
  }
}
