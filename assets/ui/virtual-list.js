import { h } from "../core/dom.js";
import { RowWindow } from "./row-window.js";

/**
 * @typedef {object} ListOptions
 * @property {string} label
 * @property {(index: number) => import("../core/dom.js").Child[]} row
 * @property {(index: number) => void} onPick
 * @property {(row: HTMLElement | undefined) => void} [onPoint] Is given the active row, or the one under the pointer.
 * @property {number} [count]
 * @property {number} [rowHeight]
 * @property {HTMLElement} [controller] The element that holds the focus, when the list does not.
 */

let lists = 0;

/** A list box of any length that builds only the rows in view. CSS sets its greatest height. */
export class VirtualList {
  /** The row that Enter picks. */
  active = 0;
  #count = 0;
  #options;
  #rowHeight;
  #window;

  /** @param {ListOptions} options */
  constructor(options) {
    this.#options = options;
    this.#rowHeight = options.rowHeight ?? 28;
    const content = h("div", { role: "presentation" });
    this.element = h(
      "div",
      {
        id: `list-${++lists}`,
        class: "virtual-list",
        role: "listbox",
        tabindex: options.controller ? -1 : 0,
        "aria-label": options.label,
        onkeydown: (event) => this.handleKey(event),
      },
      content,
    );
    this.#window = new RowWindow({
      scroller: this.element,
      content,
      rowHeight: this.#rowHeight,
      build: (index) => this.#buildRow(index),
      onRendered: () => this.#markActive(),
    });
    this.reset(options.count ?? 0);
  }

  /**
   * Starts again from the top, with new rows.
   * @param {number} count
   */
  reset(count) {
    this.#count = count;
    this.active = 0;
    this.#window.clear(count);
    this.#window.toStart();
  }

  /** Builds the rows in view again. */
  refresh() {
    this.#window.clear();
    this.#window.render();
  }

  /** @param {number} index */
  activate(index) {
    this.active = Math.max(0, Math.min(index, this.#count - 1));
    this.#window.reveal(this.active, this.element.clientHeight);
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    const page = Math.floor(this.element.clientHeight / this.#rowHeight);
    const all = this.#count;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: all, Home: -all }[
      event.key
    ];
    if (step !== undefined) this.activate(this.active + step);
    else if (event.key === "Enter" && this.#count) this.#options.onPick(this.active);
    else return;
    event.preventDefault();
  }

  #markActive() {
    const { rows } = this.#window;
    for (const [index, row] of rows) row.ariaSelected = String(index === this.active);
    const focused = this.#options.controller ?? this.element;
    focused.setAttribute("aria-activedescendant", rows.get(this.active)?.id ?? "");
    this.#options.onPoint?.(rows.get(this.active));
  }

  /** @param {number} index */
  #buildRow(index) {
    const props = {
      id: `${this.element.id}-${index}`,
      class: "virtual-row",
      role: "option",
      style: `top:${index * this.#rowHeight}px;height:${this.#rowHeight}px`,
      "aria-posinset": index + 1,
      "aria-setsize": this.#count,
      onclick: () => this.#options.onPick(index),
      onmouseenter: (/** @type {any} */ event) => this.#options.onPoint?.(event.target),
    };
    return h("div", props, this.#options.row(index));
  }
}
