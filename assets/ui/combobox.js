import { h } from "../core/dom.js";
import { t } from "../core/text.js";
import { VirtualList } from "./virtual-list.js";

/**
 * @typedef {object} Results
 * @property {number} count
 * @property {boolean} close They are near misses.
 * @property {(index: number) => import("../core/dom.js").Child[]} row
 * @property {(index: number) => void} pick
 * @property {string} [pending] Says what is still being searched.
 */

const LIST_WIDTH = 480;
const SCREEN_MARGIN = 8;

/** A text field over a list of results. The list floats above the page, so no container can clip it. */
export class Combobox {
  /** @type {Results | null} */
  results = null;
  #find;
  #summary = h("span", { role: "status" });
  #wholeName = h("p", { class: "results-name", "aria-hidden": "true", hidden: true });

  /**
   * @param {{label: string, placeholder?: string, find: (query: string) => Results}} options
   */
  constructor({ label, placeholder = label, find }) {
    this.#find = find;
    /** @type {HTMLInputElement} */
    this.input = h("input", {
      role: "combobox",
      placeholder,
      "aria-label": label,
      "aria-autocomplete": "list",
      "aria-expanded": "false",
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      oninput: (event) => this.search(this.input.value, event.isComposing),
      oncompositionend: () => this.search(this.input.value),
      onblur: () => this.setOpen(false),
      onkeydown: (event) => this.#onKey(event),
    });
    this.list = new VirtualList({
      label: t("search.matchList"),
      rowHeight: matchMedia("(pointer: coarse)").matches ? 40 : 28,
      controller: this.input,
      // Measuring waits for the next frame, so that it forces no layout during a keystroke.
      onPoint: (row) => requestAnimationFrame(() => this.#showWholeName(row)),
      row: (index) => this.results?.row(index) ?? [],
      onPick: (index) => {
        this.setOpen(false);
        this.results?.pick(index);
      },
    });
    this.input.setAttribute("aria-controls", this.list.element.id);
    const hints = h(
      "span",
      { "aria-hidden": "true" },
      h("kbd", {}, "↑↓"),
      t("search.hintMove"),
      h("kbd", {}, "↵"),
      t("search.hintChoose"),
    );
    this.popup = h(
      "div",
      // Pressing on the list must not take the focus from the field, which would close it.
      { class: "results floating", popover: "manual", onmousedown: (event) => event.preventDefault() },
      this.list.element,
      this.#wholeName,
      h("div", { class: "results-foot" }, this.#summary, hints),
    );
  }

  get isOpen() {
    return this.popup.matches(":popover-open");
  }

  /** @param {boolean} open */
  setOpen(open) {
    this.input.ariaExpanded = String(open);
    if (open === this.isOpen) return;
    if (open) {
      const field = (this.input.parentElement ?? this.input).getBoundingClientRect();
      const width = Math.min(LIST_WIDTH, innerWidth - 2 * SCREEN_MARGIN);
      const start = field.left + width < innerWidth ? field.left : field.right - width;
      const left = Math.max(SCREEN_MARGIN, start);
      this.popup.style.cssText = `top:${field.bottom + 6}px;left:${left}px;width:${width}px`;
    }
    this.popup.togglePopover(open);
  }

  /**
   * @param {string} query
   * @param {boolean} [composing] Pinyin on its way to a character matches nothing, and must not empty the list.
   */
  search(query, composing = false) {
    const results = this.#find(query);
    if (composing && (!results.count || results.close)) return;
    this.results = results;
    const { count, close, pending } = results;
    const found = count
      ? t(close ? "search.closeMatches" : "search.matches", { count })
      : t("search.noMatches");
    this.#summary.textContent = pending ? t("search.matchesSoFar", { found, pending }) : found;
    this.list.element.hidden = !count;
    this.setOpen(true);
    this.list.reset(count);
  }

  /**
   * Spells out a name under the list if its row cuts it short.
   * @param {HTMLElement | undefined} row
   */
  #showWholeName(row) {
    const name = row?.querySelector(".row-name");
    const isCut = name && name.scrollWidth > name.clientWidth;
    this.#wholeName.textContent = isCut ? name.getAttribute("title") : "";
    this.#wholeName.hidden = !this.#wholeName.textContent;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (belongsToInputMethod(event) || event.defaultPrevented) return;
    if (event.key === "Escape" && this.isOpen) {
      event.preventDefault();
      this.setOpen(false);
    } else if (/^(Enter|Arrow(Up|Down)|Page)/.test(event.key) && this.results?.count) {
      if (this.isOpen) this.list.handleKey(event);
      else if (event.key !== "Enter") this.setOpen(true);
    }
  }
}

/**
 * Safari ends a composition before it sends the Enter that confirmed it, with the key code 229.
 * @param {KeyboardEvent} event
 */
export function belongsToInputMethod(event) {
  return event.isComposing || event.keyCode === 229;
}

/**
 * A combobox that holds one chosen value, and goes back to it when it is left without a new choice.
 * @param {object} options
 * @param {string} options.label
 * @param {string} [options.placeholder]
 * @param {(query: string) => Results} options.find
 * @param {() => string} options.text The chosen value.
 */
export function choiceField({ text, ...options }) {
  const box = new Combobox(options);
  const { input } = box;
  const refresh = () => {
    input.value = input.title = text();
    // The end of a long name says the most.
    if (input.value) input.scrollLeft = input.scrollWidth;
  };
  const browse = () => {
    input.select();
    box.search("");
  };
  input.addEventListener("focus", browse);
  input.addEventListener("click", () => box.isOpen || browse());
  input.addEventListener("blur", refresh);
  refresh();
  return { parts: [input, box.popup], refresh };
}
