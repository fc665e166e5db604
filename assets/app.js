import { h } from "./core/dom.js";
import { listenForKeys } from "./core/keys.js";
import { Store } from "./core/store.js";
import { toggleTheme } from "./core/theme.js";
import { detailsPanel } from "./panel/panel.js";
import { ZOOM_STEP } from "./stage/stage.js";
import { coverage } from "./ui/coverage.js";
import { searchBox } from "./ui/search-box.js";
import { tabs } from "./ui/tabs.js";
import { sampleBadge, topBar } from "./ui/top-bar.js";
import { cameraToLink } from "./views/camera-link.js";
import { VIEWS } from "./views/index.js";

/** @typedef {import("./views/index.js").View} View */

/** A report with up to this many tables opens on all of them. */
const WHOLE_GRAPH = 100;

/** What every view and panel is given: the model, the store, and the few actions that they share. */
export class App {
  #running = new AbortController();
  store = new Store(this.#running.signal);
  /** @type {View | null} */
  view = null;
  /** @type {Map<string, View>} */
  #views = new Map();
  #workspace = h("main", { class: "workspace" });

  /** @type {import("./core/keys.js").Shortcut[]} */
  shortcuts = [
    { keys: ["escape"], label: "Clear the selection", run: () => this.select(-1) },
    { keys: ["f"], label: "Fit the whole graph", run: () => this.view?.stage?.fit() },
    { keys: ["+", "="], label: "Zoom in", run: () => this.view?.stage?.zoomBy(ZOOM_STEP) },
    { keys: ["-"], label: "Zoom out", run: () => this.view?.stage?.zoomBy(1 / ZOOM_STEP) },
    { keys: ["t"], label: "Switch theme", run: toggleTheme },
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
  start(show, extraTool) {
    const { about } = this.model;
    const tools = [extraTool, ...coverage(about), searchBox(this)];
    this.#workspace.append(...detailsPanel(this));
    show(topBar([sampleBadge(about), tabs(this, VIEWS)], tools), this.#workspace);
    listenForKeys(this.shortcuts, this.#running.signal);
    // Subscribed after the panel, so that a view sees the room that the panel leaves it.
    this.store.subscribe((changed) => this.#updateView(changed));
    return this.#updateView(null);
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
    if (table >= 0) this.store.set({ table: this.model.names[table], at: null, ...patch });
    else if (this.store.get("table") !== null) {
      const stage = this.view?.stage;
      this.store.set({ table: null, at: stage?.scene ? cameraToLink(stage.camera) : null, ...patch });
    }
  }

  /**
   * Selects a table in a view that can show it: this one, unless it shows only schemas or no tables.
   * @param {number} table
   */
  goTo(table) {
    this.select(table, ["schemas", "sources"].includes(this.viewId) ? { view: "focus" } : {});
  }

  focusView() {
    (this.view?.stage?.canvas ?? this.view?.element)?.focus();
  }

  get #entry() {
    const fallback =
      this.model.graph.count <= WHOLE_GRAPH ? "map" : this.store.get("table") ? "focus" : "schemas";
    const [entry] = [this.store.get("view"), fallback, "map"].flatMap((id) =>
      VIEWS.filter((view) => view.id === id),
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
