import { contextOf, h } from "../core/dom.js";
import { iconButton } from "../core/icons.js";
import { t } from "../core/text.js";
import { onThemeChange } from "../core/theme.js";
import { ScenePainter } from "../paint/scene-painter.js";
import {
  between,
  bounded,
  centredOn,
  centreOf,
  clearOf,
  filled,
  fitted,
  including,
  MAX_SCALE,
  onScreen,
  overlaps,
  READABLE_SCALE,
  showsAll,
  visibleBox,
  zoomed,
} from "./camera.js";
import { edgeAt } from "./edge-at.js";
import { listenForGestures } from "./gestures.js";
import { Minimap } from "./minimap.js";
import { cardBox, cardsIn, nearestCard, rowAt, SELECTED } from "./scene.js";
import { Tooltip } from "./tooltip.js";

/** @typedef {import("./camera.js").Camera} Camera */
/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {import("./scene.js").Highlight} Highlight */

/**
 * @typedef {object} StageOptions
 * @property {string} label What a screen reader calls the canvas.
 * @property {(card: number, point: {x: number, y: number}) => void} onTap The card is -1 on the background.
 *   The point is in the scene's units.
 * @property {(edge: number) => void} [onEdge] Makes edges something to click.
 * @property {(camera: Camera) => void} [onMoved] Called once the camera rests after the user moved it.
 * @property {(scene: Scene, camera: Camera) => void} [onPainted] Lets elements over the canvas keep pace.
 */

export const ZOOM_STEP = 1.5;
const OPENING_SCALE = 0.9;
const FLIGHT_MS = 220;
const REST_MS = 140;
const HIT_SLOP = 3;

const mayAnimate = () => !matchMedia("(prefers-reduced-motion: reduce)").matches;
/** @param {number} progress */
const eased = (progress) => 1 - (1 - progress) ** 3;

/** A canvas that shows any scene, with a camera, hit-testing, a minimap and a tooltip. */
export class Stage {
  /** @type {Scene | null} */
  scene = null;
  /** @type {Highlight | null} */
  highlight = null;
  /**
   * Where the camera is, or where it is flying to.
   * @type {Camera}
   */
  camera = { scale: 1, left: 0, top: 0, width: 0, height: 0 };

  #options;
  #painter = new ScenePainter();
  #tooltip = new Tooltip();
  #minimap = new Minimap((x, y) => this.#jumpTo(x, y));
  #corner;
  #status = h("div", { class: "stage-status", role: "status" });
  /** @type {{start: Camera, time: number} | null} */
  #flight = null;
  /** @type {{x: Float32Array, y: Float32Array, time: number} | null} */
  #glide = null;
  #hovered = -1;
  #hoveredEdge = -1;
  /** @type {import("./scene.js").Row | undefined} */
  #hoveredRow;
  /** @type {HTMLElement | null} */
  #fullViewWatcher = null;
  #frameRequest = 0;
  #restTimer = 0;
  #stale = false;
  #steered = false;
  /** The selected card, or -1. */
  #selected = -1;
  #selectionIsNew = false;
  #windowWidth = 0;

  /** @param {StageOptions} options */
  constructor(options) {
    this.#options = options;
    this.canvas = h("canvas", {
      class: "stage-canvas",
      tabindex: 0,
      role: "img",
      "aria-label": options.label,
    });
    const buttons = h(
      "div",
      { role: "group", "aria-label": t("stage.zoom") },
      iconButton("plus", t("stage.zoomIn"), () => this.zoomBy(ZOOM_STEP), "+"),
      iconButton("minus", t("stage.zoomOut"), () => this.zoomBy(1 / ZOOM_STEP), "−"),
      iconButton("fit", t("stage.fit"), () => this.fit(), "F"),
    );
    this.#corner = h("div", { class: "stage-corner" }, buttons, this.#minimap.element);
    this.element = h(
      "div",
      { class: "stage" },
      this.canvas,
      this.#corner,
      this.#tooltip.element,
      this.#status,
    );

    listenForGestures(this.canvas, {
      pan: (dx, dy) =>
        this.#steer({ ...this.camera, left: this.camera.left + dx, top: this.camera.top + dy }),
      zoom: (factor, x, y) => this.#steer(this.#zoomedBy(factor, x, y)),
      tap: (x, y) => {
        const { card, edge } = this.#pointedAt(x, y);
        if (edge >= 0) options.onEdge?.(edge);
        else options.onTap(card, this.#toScene(x, y));
      },
      hover: (x, y) => {
        const { card, row, edge } = this.#pointedAt(x, y);
        this.#hover(card, row, edge);
      },
      leave: () => this.#hover(-1),
    });
    // Resizing clears a canvas, so it is painted again at once.
    new ResizeObserver(() => this.#measure() && this.#paint()).observe(this.element);
    onThemeChange(() => this.setHighlight(this.highlight));
  }

  /**
   * Gives an element the class `in-full-view` while the whole scene shows.
   * @param {HTMLElement} element
   */
  watchFullView(element) {
    this.#fullViewWatcher = element;
  }

  /**
   * Covers the stage with a message, until the next scene.
   * @param {string} message
   */
  wait(message) {
    this.#status.textContent = message;
  }

  /**
   * Shows a scene and leaves the camera where it is. The stage must be in the document.
   * @param {Scene} scene
   * @param {Highlight | null} [highlight]
   */
  setScene(scene, highlight = null) {
    this.#hover(-1);
    // Measured first, since a change of size is judged against the scene that the camera was showing.
    this.#measure();
    if (scene.layout !== this.scene?.layout) [this.#glide, this.#selected] = [null, -1];
    this.scene = scene;
    this.wait("");
    this.setHighlight(highlight);
  }

  /**
   * Slides the cards to their places from these, so that the eye can follow a new layout.
   * @param {Float32Array} x
   * @param {Float32Array} y
   */
  glideFrom(x, y) {
    if (mayAnimate()) this.#glide = { x, y, time: performance.now() };
  }

  /** @param {Highlight | null} highlight */
  setHighlight(highlight) {
    this.highlight = highlight;
    this.#measure();
    const selected = highlight?.cards.indexOf(SELECTED) ?? -1;
    this.#selectionIsNew ||= selected !== this.#selected;
    this.#selected = selected;
    if (this.scene) this.#minimap.paint(this.scene, highlight);
    this.#invalidate();
  }

  /**
   * Shows the whole scene if its text can be read that way, and otherwise the part around a card.
   * @param {number} card
   */
  open(card, fly = false) {
    if (!this.scene) return;
    const whole = fitted(this.camera, this.scene.layout);
    this.moveTo(whole.scale >= READABLE_SCALE ? whole : this.#aroundCard(card, OPENING_SCALE), fly);
  }

  /**
   * Shows the part around a card, at a readable scale.
   * @param {number} card
   */
  goTo(card, fly = true) {
    const { scale } = this.camera;
    this.moveTo(this.#aroundCard(card, scale < READABLE_SCALE ? OPENING_SCALE : scale), fly);
  }

  /**
   * Pans only as far as it takes to show a card, clear of the controls.
   * @param {number} card
   */
  keepInView(card, fly = true) {
    if (!this.scene) return;
    const box = cardBox(this.scene, card);
    const next = this.#uncovered(including(this.camera, box), box);
    if (next.left !== this.camera.left || next.top !== this.camera.top) this.moveTo(next, fly);
  }

  fit() {
    if (this.scene) this.#steer(fitted(this.camera, this.scene.layout), true);
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.#steer(this.#zoomedBy(factor, this.camera.width / 2, this.camera.height / 2), true);
  }

  /** @param {Camera} camera */
  moveTo(camera, fly = false) {
    const flies = fly && mayAnimate();
    this.#flight = flies ? { start: this.#shownCamera(), time: performance.now() } : null;
    this.camera = camera;
    this.#steered = false;
    this.#hover(-1);
    this.#invalidate();
  }

  /**
   * A move that the user made.
   * @param {Camera} camera
   */
  #steer(camera, fly = false) {
    this.moveTo(this.scene ? bounded(camera, this.scene.layout) : camera, fly);
    this.#steered = true;
  }

  /**
   * Goes to a point of the scene, or as near to it as there is something to see.
   * @param {number} x
   * @param {number} y
   */
  #jumpTo(x, y) {
    const { scene } = this;
    if (!scene) return;
    const camera = filled(centredOn(this.camera, x, y), scene.layout);
    const card =
      scene.regions || cardsIn(scene, visibleBox(camera), 1).length
        ? -1
        : nearestCard(scene, ...centreOf(camera));
    this.#steer(card < 0 ? camera : including(camera, cardBox(scene, card)));
  }

  /**
   * The nearest camera at which no control covers a box of the scene.
   * @param {Camera} camera
   * @param {import("./scene.js").Box} box
   */
  #uncovered(camera, box) {
    // Twice, because the first move can bring back a minimap that hides while the whole scene shows.
    const moved = clearOf(camera, box, this.#overlaysAt(camera));
    return moved === camera ? camera : clearOf(moved, box, this.#overlaysAt(moved));
  }

  /**
   * The boxes of the controls that would lie over the canvas at a camera.
   * @param {Camera} camera
   */
  #overlaysAt(camera) {
    this.#markFullView(camera);
    const origin = this.element.getBoundingClientRect();
    return [...this.#corner.children]
      .filter((control) => getComputedStyle(control).visibility === "visible")
      .map((control) => control.getBoundingClientRect())
      .filter(({ width }) => width)
      .map((box) => onScreen({ ...camera, scale: 1, left: -origin.left, top: -origin.top }, box));
  }

  /** @param {Camera} camera */
  #markFullView(camera) {
    if (this.scene)
      this.#fullViewWatcher?.classList.toggle("in-full-view", showsAll(camera, this.scene.layout));
  }

  /**
   * Whichever view selected the card and placed the camera, no control is left on top of it.
   * @param {Scene} scene
   */
  #uncoverSelection(scene) {
    this.#selectionIsNew = false;
    if (this.#selected < 0 || this.#steered) return;
    const next = this.#uncovered(this.camera, cardBox(scene, this.#selected));
    if (next !== this.camera) this.moveTo(next, true);
  }

  /**
   * After the window was turned or resized, shows what was in view before.
   * @param {Scene} scene
   * @param {Camera} before
   */
  #refit(scene, before) {
    const { layout } = scene;
    const centred = filled(centredOn(this.camera, ...centreOf(before)), layout);
    this.#steer(showsAll(before, layout) ? fitted(this.camera, layout) : centred);
    const box = this.#selected >= 0 && cardBox(scene, this.#selected);
    if (box && overlaps(box, visibleBox(before)))
      this.#steer(this.#uncovered(including(this.camera, box), box));
  }

  /**
   * @param {number} card
   * @param {number} scale
   */
  #aroundCard(card, scale) {
    if (!this.scene) return this.camera;
    const { left, top, right, bottom } = cardBox(this.scene, card);
    return filled(centredOn(this.camera, (left + right) / 2, (top + bottom) / 2, scale), this.scene.layout);
  }

  /**
   * @param {number} factor
   * @param {number} x
   * @param {number} y
   */
  #zoomedBy(factor, x, y) {
    const least = this.scene ? fitted(this.camera, this.scene.layout).scale / 2 : 1;
    return zoomed(this.camera, Math.max(least, Math.min(this.camera.scale * factor, MAX_SCALE)), x, y);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #toScene(x, y) {
    const { left, top, scale } = this.#shownCamera();
    return { x: (x - left) / scale, y: (y - top) / scale };
  }

  /**
   * @param {number} screenX
   * @param {number} screenY
   */
  #cardAt(screenX, screenY) {
    const painted = this.#painter.cardAt(screenX, screenY);
    if (painted !== null) return painted;
    const { x, y } = this.#toScene(screenX, screenY);
    // Far out, a card is smaller than anyone can aim.
    for (const slop of [0, HIT_SLOP / this.camera.scale]) {
      const box = { left: x - slop, top: y - slop, right: x + slop, bottom: y + slop };
      const [card] = this.scene ? cardsIn(this.scene, box, 1) : [];
      if (card !== undefined) return card;
    }
    return -1;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #pointedAt(x, y) {
    const { scene } = this;
    const card = this.#cardAt(x, y);
    const edge = card < 0 && scene && this.#options.onEdge ? edgeAt(scene, this.#shownCamera(), x, y) : -1;
    return { card, edge, row: scene ? rowAt(scene, card, this.#toScene(x, y).y) : undefined };
  }

  /**
   * @param {number} card
   * @param {import("./scene.js").Row} [row]
   */
  #hover(card, row, edge = -1) {
    if (!this.scene || (card === this.#hovered && row === this.#hoveredRow && edge === this.#hoveredEdge))
      return;
    [this.#hovered, this.#hoveredRow, this.#hoveredEdge] = [card, row, edge];
    this.canvas.classList.toggle("over-card", card >= 0 || edge >= 0);
    this.canvas.title = edge >= 0 ? t("stage.showSql") : "";
    this.#invalidate();
    const content = card >= 0 && this.scene.tooltip?.(card, row);
    if (!content) return this.#tooltip.hide();
    const box = cardBox(this.scene, card);
    if (row) Object.assign(box, { top: box.top + row.top, bottom: box.top + row.top + row.height });
    this.#tooltip.show(content, onScreen(this.camera, box), this.camera);
  }

  /** Matches the canvas to its element, and says whether that changed it. */
  #measure() {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!width || !height || (width === this.camera.width && height === this.camera.height)) return false;
    const before = this.camera;
    this.camera = { ...before, width, height };
    // A panel that opens also changes the size, but then the cards must stay under the pointer.
    if (this.scene && before.width && innerWidth !== this.#windowWidth) this.#refit(this.scene, before);
    this.#windowWidth = innerWidth;
    this.canvas.style.cssText = `width:${width}px;height:${height}px`;
    this.#stale = true;
    return true;
  }

  #shownCamera() {
    const progress = this.#flight ? (performance.now() - this.#flight.time) / FLIGHT_MS : 1;
    if (!this.#flight || progress >= 1) return this.camera;
    return between(this.#flight.start, this.camera, eased(progress));
  }

  /** @param {Scene} scene */
  #shownScene(scene) {
    const progress = this.#glide ? (performance.now() - this.#glide.time) / FLIGHT_MS : 1;
    if (!this.#glide || progress >= 1) return scene;
    const [x, y] = /** @type {const} */ (["x", "y"]).map((axis) =>
      this.#glide?.[axis].map((start, card) => start + (scene.layout[axis][card] - start) * eased(progress)),
    );
    return { ...scene, layout: Object.assign({}, scene.layout, { x, y }) };
  }

  #invalidate() {
    this.#stale = true;
    this.#requestFrame();
  }

  #requestFrame() {
    this.#frameRequest ||= requestAnimationFrame(() => {
      this.#frameRequest = 0;
      this.#paint();
    });
  }

  /** Paints a quick frame if anything changed, and otherwise adds the detail that such a frame left out. */
  #paint() {
    const { scene, highlight } = this;
    if (!scene || !this.camera.width) return;
    const context = contextOf(this.canvas);
    if (!this.#stale) {
      // Through a timer, so that frames one after another do not keep other work waiting.
      if (this.element.isConnected && this.#painter.refine(context)) setTimeout(() => this.#requestFrame());
      return;
    }
    if (this.#selectionIsNew) this.#uncoverSelection(scene);
    const camera = this.#shownCamera();
    this.#stale = false;
    const shown = this.#shownScene(scene);
    const pointed = { hovered: this.#hovered, hoveredRow: this.#hoveredRow, hoveredEdge: this.#hoveredEdge };
    const inFlight = Math.abs(Math.log(camera.scale / this.camera.scale)) > Math.log(ZOOM_STEP);
    this.#painter.paint(context, { scene: shown, highlight, camera, inFlight, ...pointed });
    this.#markFullView(camera);
    this.#options.onPainted?.(shown, camera);
    this.#minimap.follow(camera);
    clearTimeout(this.#restTimer);
    if (camera === this.camera && shown === scene) this.#restTimer = setTimeout(() => this.#rest(), REST_MS);
    else this.#invalidate();
  }

  #rest() {
    if (this.#stale) return;
    this.#requestFrame();
    if (this.#steered && this.element.isConnected) this.#options.onMoved?.(this.camera);
    this.#steered = false;
  }
}
