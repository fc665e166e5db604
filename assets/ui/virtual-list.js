import { fill, h } from "../core/dom.js";

/**
 * @typedef {object} ListOptions
 * @property {string} label
 * @property {(index: number) => import("../core/dom.js").Child[]} row
 * @property {(index: number) => void} onPick
 * @property {number} [count]
 * @property {number} [rowHeight]
 * @property {HTMLElement} [controller] The element that holds the focus, when the list does not.
 */

const SPARE_ROWS = 4;
let lists = 0;

/** A list box of any length that builds only the rows in view. CSS sets its greatest height. */
export class VirtualList {
  /** The row that Enter picks. */
  active = 0;
  #count = 0;
  #options;
  #rowHeight;
  #content = h("div", { role: "presentation" });
  /** @type {Map<number, HTMLElement>} */
  #rows = new Map();

  /** @param {ListOptions} options */
  constructor(options) {
    this.#options = options;
    this.#rowHeight = options.rowHeight ?? 28;
    this.element = h(
      "div",
      {
        id: `list-${++lists}`,
        class: "virtual-list",
        role: "listbox",
        tabindex: options.controller ? -1 : 0,
        "aria-label": options.label,
        onscroll: () => this.#render(),
        onkeydown: (event) => this.handleKey(event),
      },
      this.#content,
    );
    this.reset(options.count ?? 0);
  }

  /**
   * Starts again from the top, with new rows.
   * @param {number} count
   */
  reset(count) {
    this.#count = count;
    this.active = 0;
    this.#rows.clear();
    this.#content.style.height = `${count * this.#rowHeight}px`;
    if (this.element.isConnected) this.element.scrollTop = 0;
    this.#render();
  }

  /** Builds the rows in view again. */
  refresh() {
    this.#rows.clear();
    this.#render();
  }

  /** @param {number} index */
  activate(index) {
    this.active = Math.max(0, Math.min(index, this.#count - 1));
    const top = this.active * this.#rowHeight;
    const { scrollTop, clientHeight } = this.element;
    this.element.scrollTop = Math.min(top, Math.max(scrollTop, top + this.#rowHeight - clientHeight));
    this.#render();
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

  #render() {
    const top = this.element.isConnected ? this.element.scrollTop : 0;
    const first = Math.max(0, Math.floor(top / this.#rowHeight) - SPARE_ROWS);
    // No list is taller than the screen, and asking the list itself would force a layout.
    const last = Math.min(this.#count, first + Math.ceil(screen.height / this.#rowHeight) + 2 * SPARE_ROWS);
    const rows = new Map();
    for (let index = first; index < last; index++) {
      const row = this.#rows.get(index) ?? this.#buildRow(index);
      row.setAttribute("aria-selected", String(index === this.active));
      rows.set(index, row);
    }
    this.#rows = rows;
    fill(this.#content, [...rows.values()]);
    const focused = this.#options.controller ?? this.element;
    focused.setAttribute("aria-activedescendant", rows.get(this.active)?.id ?? "");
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
    };
    return h("div", props, this.#options.row(index));
  }
}
