import { fill, h } from "../../core/dom.js";
import { t } from "../../core/text.js";
import { token } from "../../core/theme.js";
import { buildAdjacency } from "../../layout/adjacency.js";
import { colouring } from "../../model/colouring.js";
import { FIGURES, figureUnit } from "../../model/figures.js";
import { tableFilter } from "../../model/filter.js";
import { neighbours, twoWayEdges } from "../../model/walk.js";
import { paintCard } from "../../paint/cards.js";
import { edgeOpener } from "../../sql/edge-dialog.js";
import { centredOn, filled, fitted, MARGIN, READABLE_SCALE } from "../../stage/camera.js";
import { runLayout } from "../../stage/run-layout.js";
import { CARD_LAYOUT, createScene, DASHED, FAILING, PLAIN, SELECTED, TWO_WAY } from "../../stage/scene.js";
import { Stage } from "../../stage/stage.js";
import {
  changeLegend,
  declaredLegend,
  failingLegend,
  legendItem,
  scaleLegend,
  statusBar,
} from "../../ui/status-bar.js";
import { tableTooltip } from "../../ui/table-facts.js";
import { cameraShowingCards, cameraToLink } from "../camera-link.js";
import { lineageHighlight, markEdges, newCards, tableCard } from "../table-scene.js";
import { wrapToFit } from "./wrap-layout.js";

/** @typedef {import("../../layout/adjacency.js").Graph} Graph */

/** The wider gap has room for a handle. */
const SIZES = { ...CARD_LAYOUT, columnGap: 68 };
const CROPPED_SCALE = 0.75;
/** About the room that the status bar will take, once it is drawn. */
const FOOTER_HEIGHT = 32;
/** So narrow that no column is ever wrapped. */
const TALL = 0.001;

/** A few of the report's tables on a stage, with its status bar. Cards keep their cost colours. */
export class Picture {
  /** @type {number[]} The table on each card. */
  tables = [];
  /** @type {{graph: Graph, layout: import("../../stage/scene.js").Layout} | null} */
  #placed = null;
  #layingOut = new AbortController();
  /** @type {number[]} */
  #subjects = [];
  #app;
  #footer = h("div");

  /**
   * @param {import("../../app.js").App} app
   * @param {string} label
   * @param {Pick<import("../../stage/stage.js").StageOptions, "onPainted"> & {onTap?: (table: number) => boolean}} [hooks]
   *   `onTap` says whether it dealt with the tap.
   */
  constructor(app, label, { onPainted, onTap } = {}) {
    this.#app = app;
    this.stage = new Stage({
      label,
      onPainted,
      onEdge: edgeOpener(app, () => this.#placed && { tables: this.tables, graph: this.#placed.graph }),
      onTap: (card) => {
        const table = this.tables[card] ?? -1;
        if (!onTap?.(table)) app.select(table, { at: this.link });
      },
      onMoved: () => app.store.set({ at: this.link }, { replace: true }),
    });
    this.element = h("div", { class: "view picture" }, this.stage.element, this.#footer);
    this.stage.watchFullView(this.element);
  }

  get link() {
    return cameraToLink(this.stage.camera);
  }

  /** Drops a layout that is under way. */
  cancel() {
    this.#layingOut.abort();
    this.#layingOut = new AbortController();
  }

  /**
   * Lays tables out, for `paint` to show. False when a later call or another view overtook it.
   * @param {number[]} tables
   * @param {object} options
   * @param {Int32Array} [options.layers]
   * @param {Float32Array} [options.order]
   * @param {(from: number, to: number) => boolean} [options.keeps] Which of the edges among them to draw.
   * @param {boolean} [options.wraps] A layout too long to read at once may continue on further rows.
   */
  async place(tables, { keeps, wraps, ...fixed }) {
    this.cancel();
    const { signal } = this.#layingOut;
    const graph = edgesAmong(this.#app.model, tables, keeps);
    if (!this.stage.scene) this.stage.wait(t("stage.layingOut"));
    try {
      const aspect = fixed.layers ? TALL : SIZES.aspect;
      const layout = await runLayout(graph, { ...SIZES, ...fixed, aspect }, signal);
      if (signal.aborted || !this.element.isConnected) return false;
      const { clientWidth: width, clientHeight } = this.stage.element;
      const height = clientHeight - (this.#footer.firstChild ? 0 : FOOTER_HEIGHT);
      this.tables = tables;
      this.#placed = { graph, layout: wraps ? wrapToFit(layout, graph, SIZES, { width, height }) : layout };
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    return !signal.aborted;
  }

  /**
   * Follows the selection, the colouring and the filters.
   * @param {number[]} subjects The tables that the picture is about. They are ringed.
   * @param {Pick<import("../../stage/scene.js").SceneSpec, "caption" | "leftOut" | "undrawn">} forExport
   */
  paint(subjects, forExport) {
    if (!this.#placed) return;
    this.#subjects = subjects;
    const { model, selected } = this.#app;
    const { tables } = this;
    const { graph, layout } = this.#placed;
    const colours = colouring(this.#app);
    const passing = tableFilter(this.#app);
    const lit = tables.includes(selected) ? selected : subjects[0];
    const highlight = lineageHighlight(model, lit, graph, tables);
    tables.forEach((table, card) => {
      if (passing && !passing[table] && table !== lit && !subjects.includes(table))
        highlight.cards[card] = PLAIN;
    });
    const { count, from, to } = graph;
    const twoWay = twoWayEdges(buildAdjacency(count, to, from), buildAdjacency(count, from, to));
    const edgeMarks = markEdges(model, graph, tables, twoWay);
    const changed = newCards(model, tables);
    const legend = t("lineage.figureWithUnit", {
      figure: FIGURES[colours.key].label,
      unit: figureUnit(colours.key, model.about),
    });
    fill(
      this.#footer,
      statusBar(
        [
          [count, "table"],
          [from.length, "edge"],
        ],
        [
          passing && h("span", {}, t("filter.filteredFaded")),
          legendItem("upstream", t("lineage.upstream"), "upstream"),
          legendItem("downstream", t("lineage.downstream"), "downstream"),
          twoWay.includes(TWO_WAY) && legendItem("twoWay", t("lineage.twoWay"), "two-way"),
          edgeMarks.some((mark) => mark & DASHED) && declaredLegend(),
          edgeMarks.some((mark) => mark & FAILING) && failingLegend(),
          ...changeLegend(changed, edgeMarks),
          colours.scale && scaleLegend(legend, colours.scale),
        ],
      ),
    );
    const scene = createScene({
      ...SIZES,
      ...forExport,
      graph,
      layout,
      edgeMarks,
      changed,
      levels: Uint8Array.from(tables, (table) => colours.levels[table]),
      card: (card) => tableCard(model, tables[card], colours),
      tooltip: (card) => tableTooltip(model, tables[card]),
      paintCard(context, frame, card, rect) {
        const tone = highlight.cards[card];
        const isSubject = subjects.includes(tables[card]);
        if (isSubject) paintRing(context, rect, frame.camera.scale, "accent", true);
        paintCard(context, tone === PLAIN ? frame : { ...frame, highlight: null }, card, rect);
        if (isSubject || tone === SELECTED)
          paintRing(context, rect, frame.camera.scale, isSubject ? "accent" : "text");
      },
    });
    this.stage.setScene(scene, highlight);
  }

  /**
   * Goes to the camera in the URL, if it shows anything, and otherwise opens on the first card.
   * @param {boolean} fly
   */
  followLink(fly) {
    const { stage } = this;
    const link = this.#app.store.get("at");
    const linked = cameraShowingCards(link, stage);
    if (!linked) this.open(fly);
    else if (link !== this.link) stage.moveTo(linked, fly);
  }

  /**
   * Shows everything if it can be read that way, and otherwise the part that holds the subjects.
   * @param {boolean} fly
   */
  open(fly) {
    if (!this.#placed) return;
    const { layout } = this.#placed;
    const { camera } = this.stage;
    const roomy = fitted(camera, layout, 48);
    // With a narrower margin, two steps each way still fit an upright tablet.
    const whole = roomy.scale >= READABLE_SCALE ? roomy : fitted(camera, layout, 30);
    const cards = this.#subjects.map((table) => this.tables.indexOf(table));
    const [xs, ys] = [layout.x, layout.y].map((axis) => cards.map((card) => axis[card]));
    const [left, top] = [Math.min(...xs), Math.min(...ys)];
    const width = Math.max(...xs) + SIZES.cardWidth - left;
    const height = Math.max(...ys) + SIZES.cardHeight - top;
    const scale = Math.min(CROPPED_SCALE, fitted(camera, { width, height }).scale);
    const centred = centredOn(camera, left + width / 2, top + height / 2, scale);
    const around = filled(centred, layout, cards.length > 1 ? MARGIN : 48);
    this.stage.moveTo(whole.scale >= READABLE_SCALE ? whole : around, fly);
  }
}

/**
 * @param {import("../../model/model.js").Model} model
 * @param {number[]} tables
 * @param {(from: number, to: number) => boolean} [keeps]
 * @returns {Graph}
 */
function edgesAmong(model, tables, keeps) {
  const cards = new Map(tables.map((table, card) => [table, card]));
  const edges = tables.flatMap((table, card) =>
    Array.from(
      neighbours(model.adjacency("downstream"), table).filter(
        (next) => cards.has(next) && (keeps?.(table, next) ?? true),
      ),
      (next) => [card, cards.get(next) ?? 0],
    ).sort((a, b) => a[1] - b[1]),
  );
  const [from, to] = [0, 1].map((end) => Int32Array.from(edges, (edge) => edge[end]));
  return { count: tables.length, from, to };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {import("../../paint/cards.js").Rect} rect
 * @param {number} scale
 * @param {string} colour A theme token.
 */
function paintRing(context, { x, y, width, height }, scale, colour, halo = false) {
  context.beginPath();
  context.roundRect(x, y, width, height, 6 * scale);
  context.strokeStyle = token(colour);
  context.lineWidth = halo ? 12 * Math.min(scale, 1) : 2;
  context.globalAlpha = halo ? 0.2 : 1;
  context.stroke();
  context.globalAlpha = 1;
}
