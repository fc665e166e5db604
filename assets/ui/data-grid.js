import { assign, h } from "../core/dom.js";
import { RowWindow } from "./row-window.js";

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} key
 * @property {string} label
 * @property {(item: Item) => import("../core/dom.js").Child | import("../core/dom.js").Child[]} cell
 * @property {string} [unit]
 * @property {string} [definition]
 * @property {boolean} [wide] Has room for a bar beside its figure.
 * @property {1 | 2 | 3} [spare] Gives way in a narrow grid, the highest first, unless the grid is sorted by it.
 */

/**
 * @template Item
 * @typedef {object} GridOptions
 * @property {string} label
 * @property {Column<Item>[]} columns The first takes the spare width, and the others hold figures.
 * @property {(item: Item) => void} onPick
 * @property {(item: Item) => import("../core/dom.js").Props} rowProps Such as `aria-selected`.
 * @property {(key: string) => void} [onSort] Makes the headings buttons.
 * @property {number} [rowHeight] In pixels.
 * @property {boolean} [tree] Rows may open into others.
 */

const ROW_HEIGHT = 32;
let grids = 0;

/**
 * A table of any length that builds only the rows in view. Its owner orders the items, and CSS sets its height.
 * @template Item
 */
export class DataGrid {
  #options;
  /** @type {ArrayLike<Item>} */
  #items = [];
  #active = 0;
  #sortKey = "";
  #window;
  #headings;

  /** @param {GridOptions<Item>} options */
  constructor(options) {
    this.#options = options;
    this.#headings = options.columns.map((column) => this.#heading(column));
    const body = h("div", { class: "grid-body", role: "rowgroup" });
    this.element = h(
      "div",
      {
        id: `grid-${++grids}`,
        class: "data-grid",
        role: options.tree ? "treegrid" : "grid",
        tabindex: 0,
        style: `--row:${this.#rowHeight}px`,
        "aria-label": options.label,
        onkeydown: (event) => this.#handleKey(event),
      },
      h("div", { class: "grid-head", role: "row", "aria-rowindex": 1 }, this.#headings),
      body,
    );
    this.#window = new RowWindow({
      scroller: this.element,
      content: body,
      rowHeight: this.#rowHeight,
      build: (index) => this.#buildRow(index),
      onRendered: () => this.#markActive(),
    });
  }

  /**
   * Shows new items from the top or, given `around`, keeps its place as far as that row stays in view.
   * @param {ArrayLike<Item>} items
   * @param {number} [around]
   */
  show(items, around) {
    this.#items = items;
    this.element.setAttribute("aria-rowcount", String(items.length + 1));
    this.#window.clear(items.length);
    if (around !== undefined) return this.#activate(around);
    this.#active = 0;
    this.#window.toStart();
  }

  /** Asks `rowProps` again for the rows in view. */
  refresh() {
    for (const [index, row] of this.#window.rows) assign(row, this.#options.rowProps(this.#items[index]));
    this.#markActive();
  }

  /**
   * Marks the column that the next items are sorted by.
   * @param {string} key
   * @param {boolean} descending
   */
  markSorted(key, descending) {
    this.#sortKey = key;
    this.#options.columns.forEach((column, index) => {
      const direction = descending ? "descending" : "ascending";
      this.#headings[index].ariaSort = column.key === key ? direction : null;
      this.#headings[index].className = this.#classOf(column);
    });
  }

  /** @param {Column<Item>} column */
  #classOf({ key, wide, spare }) {
    const state = key === this.#sortKey ? "sorted" : spare ? `spare-${spare}` : "";
    return `grid-cell ${wide ? "wide" : ""} ${state}`;
  }

  /** @param {Column<Item>} column */
  #heading(column) {
    const { onSort } = this.#options;
    const words = [h("span", {}, column.label), " ", column.unit && h("small", {}, column.unit)];
    return h(
      "div",
      { class: this.#classOf(column), role: "columnheader", title: column.definition },
      onSort
        ? h("button", { type: "button", onclick: () => onSort(column.key) }, words)
        : h("div", {}, words),
    );
  }

  get #rowHeight() {
    return this.#options.rowHeight ?? ROW_HEIGHT;
  }

  get #pageHeight() {
    return this.element.clientHeight - this.#headings[0].offsetHeight;
  }

  /** @param {KeyboardEvent} event */
  #handleKey(event) {
    const all = this.#items.length;
    if (event.target !== this.element || !all) return;
    const page = Math.floor(this.#pageHeight / this.#rowHeight);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: all, Home: -all };
    const step = steps[/** @type {keyof typeof steps} */ (event.key)];
    const toggle = { true: "ArrowLeft", false: "ArrowRight" }[
      `${this.#window.rows.get(this.#active)?.ariaExpanded}`
    ];
    if (step !== undefined) this.#activate(this.#active + step);
    else if (["Enter", " ", toggle].includes(event.key)) this.#options.onPick(this.#items[this.#active]);
    else return;
    event.preventDefault();
  }

  /** @param {number} index */
  #activate(index) {
    this.#active = Math.max(0, Math.min(index, this.#items.length - 1));
    this.#window.reveal(this.#active, this.#pageHeight);
  }

  #markActive() {
    const { rows } = this.#window;
    for (const [index, row] of rows) row.classList.toggle("active", index === this.#active);
    this.element.setAttribute("aria-activedescendant", rows.get(this.#active)?.id ?? "");
  }

  /** @param {number} index */
  #buildRow(index) {
    const { columns, onPick, rowProps } = this.#options;
    const item = this.#items[index];
    const props = {
      id: `${this.element.id}-${index}`,
      class: "grid-row",
      role: "row",
      style: `top:${index * this.#rowHeight}px`,
      "aria-rowindex": index + 2,
      onclick: () => {
        this.#active = index;
        onPick(item);
      },
      ...rowProps(item),
    };
    const cells = columns.map((column) =>
      h("div", { class: this.#classOf(column), role: "gridcell" }, column.cell(item)),
    );
    return h("div", props, cells);
  }
}
