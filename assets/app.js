import { h } from "./core/dom.js";
import { listenForKeys } from "./core/keys.js";
import { Store } from "./core/store.js";
import { t } from "./core/text.js";
import { toggleTheme } from "./core/theme.js";
import { FILTER_KEYS } from "./model/filter.js";
import { detailsPanel } from "./panel/panel.js";
import { isDialogKey } from "./sql/dialog-links.js";
import { followDialogLinks } from "./sql/dialogs.js";
import { ZOOM_STEP } from "./stage/stage.js";
import { coverage } from "./ui/coverage.js";
import { exportMenu } from "./ui/export-menu.js";
import { filterMenu } from "./ui/filter-menu.js";
import { keyList } from "./ui/key-list.js";
import { missingTableBar } from "./ui/missing-table.js";
import { followScriptLinks } from "./ui/script-entry.js";
import { searchBox } from "./ui/search-box.js";
import { tabs } from "./ui/tabs.js";
import { topBar } from "./ui/top-bar.js";
import { warmUp } from "./ui/warm-up.js";
import { warningBar } from "./ui/warning-bar.js";
import { cameraToLink } from "./views/camera-link.js";
import { VIEWS } from "./views/index.js";
import { SMALL_GRAPH } from "./views/map/layout.js";

/** @typedef {import("./views/index.js").View} View */

/** The state that means the same in every view. */
const SHARED_KEYS = ["table", "colour", "group", ...FILTER_KEYS];

const NEW_TRACE = { column: null, tables: null, open: null };

/** What every view and panel is given: the model, the store, and the few actions that they share. */
export class App {
  #running = new AbortController();
  store = new Store(this.#running.signal);
  /** @type {View | null} */
  view = null;
  /** Whether the first view has been shown. */
  isOpen = false;
  /** @type {Map<string, View>} */
  #views = new Map();
  #workspace = h("main", { class: "workspace" });

  /** @type {import("./core/keys.js").Shortcut[]} */
  shortcuts = [
    { keys: ["escape"], label: t("shortcut.clear"), run: () => this.select(-1) },
    { keys: ["f"], label: t("shortcut.fit"), run: () => this.view?.stage?.fit() },
    { keys: ["+", "="], label: t("shortcut.zoomIn"), run: () => this.view?.stage?.zoomBy(ZOOM_STEP) },
    { keys: ["-"], label: t("shortcut.zoomOut"), run: () => this.view?.stage?.zoomBy(1 / ZOOM_STEP) },
    { keys: ["t"], label: t("shortcut.theme"), run: toggleTheme },
  ];

  /** @param {import("./model/model.js").Model} model */
  constructor(model) {
    this.model = model;
  }

  /**
   * Resolves when the first view has something to see.
   * @param {(...children: Node[]) => void} show Puts the page's parts in the document.
   * @param {Node | null} extraTool A control for the top bar.
   */
  async start(show, extraTool) {
    const { about } = this.model;
    const filters = filterMenu(this);
    const context = [extraTool, ...coverage(about, this), searchBox(this)];
    const tools = [...filters.parts, ...exportMenu(this), keyList(this)];
    this.#workspace.append(...detailsPanel(this));
    show(
      topBar({ about, tabs: tabs(this, this.#entries), context, tools }),
      ...warningBar(this),
      missingTableBar(this),
      this.#workspace,
    );
    listenForKeys(this.shortcuts, this.#running.signal);
    /** @param {Set<string> | null} changed */
    const update = (changed) => {
      if (changed && [...changed].every(isDialogKey)) return;
      const shown = this.#updateView(changed);
      filters.update();
      return shown;
    };
    // Subscribed after the panel, so that a view sees the room that the panel leaves it.
    this.store.subscribe(update);
    await update(null);
    this.isOpen = true;
    followDialogLinks(this);
    followScriptLinks(this);
    warmUp(this, this.#running.signal);
  }

  /** Lets go of the keys and the URL, before another report takes the page. */
  stop() {
    this.#running.abort();
  }

  get viewId() {
    return this.#entry.id;
  }

  /** The selected table, or -1. */
  get selected() {
    return this.model.indexOf(this.store.get("table") ?? "");
  }

  /**
   * Selects a table and goes to it. With -1, clears the selection and stays in place.
   * @param {number} table
   * @param {import("./core/store.js").Patch} [patch] More state to change in the same step.
   */
  select(table, patch) {
    // A large report's first view depends on the selection, and selecting must not change the view.
    const view = this.model.graph.count > SMALL_GRAPH ? this.viewId : this.store.get("view");
    if (table >= 0)
      this.store.set({
        view,
        table: this.model.names[table],
        at: null,
        ...(view === "columns" && NEW_TRACE),
        ...patch,
      });
    else if (this.store.get("table") !== null) {
      const stage = this.view?.stage;
      this.store.set({ view, table: null, at: stage?.scene ? cameraToLink(stage.camera) : null, ...patch });
    }
  }

  /**
   * Selects a table in a view that can show it: this one, unless it is about schemas or sources.
   * @param {number} table
   */
  goTo(table) {
    const leaves = ["schemas", "sources"].includes(this.viewId);
    const name = this.model.names[table];
    if (leaves) this.select(table, { ...this.switchTo("focus"), table: name, focus: name });
    else this.select(table, this.viewId === "impact" ? { of: name } : {});
  }

  /**
   * Traces a column or, with null, opens a table into its columns.
   * @param {number} table
   * @param {string | null} column
   * @param {import("./core/store.js").Patch} [patch] More state to change in the same step.
   */
  trace(table, column, patch) {
    const view = this.viewId === "columns" ? { view: "columns" } : this.switchTo("columns");
    this.select(table, { ...view, column, ...patch });
  }

  /**
   * The patch that opens a view afresh, with only the state that all views share.
   * @param {string} view
   * @returns {import("./core/store.js").Patch}
   */
  switchTo(view) {
    const own = this.store.keys().filter((key) => !SHARED_KEYS.includes(key));
    return { ...Object.fromEntries(own.map((key) => [key, null])), view };
  }

  focusView() {
    (this.view?.stage?.canvas ?? this.view?.element)?.focus();
  }

  get #entries() {
    return VIEWS.filter(({ applies }) => applies?.(this.model) ?? true);
  }

  get #entry() {
    const fallback =
      this.model.graph.count <= SMALL_GRAPH ? "map" : this.store.get("table") ? "focus" : "schemas";
    const [entry] = [this.store.get("view"), fallback, "map"].flatMap((id) =>
      this.#entries.filter((view) => view.id === id),
    );
    return entry;
  }

  /** @param {Set<string> | null} changed */
  #updateView(changed) {
    const { id, create } = this.#entry;
    const view = this.#views.get(id) ?? create(this);
    if (view === this.view) return view.update(changed);
    this.#views.set(id, view);
    this.view?.element.remove();
    this.view = view;
    view.element.tabIndex = -1;
    this.#workspace.prepend(view.element);
    return view.update(null);
  }
}
