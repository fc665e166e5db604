import { token } from "../core/theme.js";
import { visibleBox } from "../stage/camera.js";
import { cardsIn, PLAIN, SELECTED } from "../stage/scene.js";
import { paintCard } from "./cards.js";
import { paintChangeTag } from "./changes.js";
import { paintEdges } from "./edges.js";
import { labelShapes, overlap, placeLabels } from "./labels.js";
import { Raster } from "./raster.js";
import { CARD_SCALE, pointedShapes, regionShapes, selectionShapes, stubShapes } from "./regions.js";
import { paintShapes } from "./shapes.js";

/**
 * All that decides a picture.
 * @typedef {object} Frame
 * @property {import("../stage/scene.js").Scene} scene
 * @property {import("../stage/scene.js").Highlight | null} highlight
 * @property {import("../stage/camera.js").Camera} camera
 * @property {number} hovered A card, or -1.
 * @property {import("../stage/scene.js").Row} [hoveredRow]
 * @property {number} [hoveredEdge]
 * @property {boolean} [inFlight] The camera is only flying through this scale, too fast for small text to be read.
 */

// Without a GPU, these are about what fits in a frame. Ink is pixels of edge.
const MOST_VECTOR_CARDS = 900;
const VECTOR_INK = 90_000;
const RESTING_VECTOR_INK = 400_000;
const MOST_CHANGE_TAGS = 600;
const RASTER_INK = 250_000;
const REFINING_RASTER_INK = 900_000;

/** Paints a frame within a fixed budget: shapes and text when few cards are in view, pixels when many are. */
export class ScenePainter {
  #raster = new Raster();
  /** @type {Frame | null} */
  #frame = null;
  /** @type {number[] | null} */
  #vectorCards = null;
  #complete = true;
  /** @type {import("./labels.js").PlacedLabel[]} */
  #labels = [];

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Frame} frame
   */
  paint(context, frame) {
    const last = this.#frame;
    const onlyHover =
      last?.scene === frame.scene && last.camera === frame.camera && last.highlight === frame.highlight;
    const { scene, camera } = frame;
    this.#frame = frame;
    this.#labels = placeLabels(frame);
    if (scene.regions && camera.scale < CARD_SCALE) {
      this.#complete = true;
      return paintFarRegions(context, frame, scene.regions, this.#labels);
    }
    const most = scene.regions ? Infinity : MOST_VECTOR_CARDS;
    const cards = cardsIn(scene, visibleBox(camera), most + 1);
    this.#vectorCards = cards.length <= most ? cards : null;
    if (this.#vectorCards) {
      this.#complete = paintVectors(
        context,
        frame,
        cards,
        this.#labels,
        onlyHover ? RESTING_VECTOR_INK : VECTOR_INK,
      );
      return;
    }
    if (!onlyHover) this.#raster.begin(frame);
    this.#paintRaster(context, frame, onlyHover ? 0 : RASTER_INK);
  }

  /**
   * The card whose label is at a point of the viewport. Otherwise -1 where cards are too small to be clicked, and
   * null where they can be.
   * @param {number} x
   * @param {number} y
   */
  cardAt(x, y) {
    const card = this.#labels.findLast((label) => overlap(label, { x, y, width: 1, height: 1 }))?.label.card;
    return card ?? (this.#frame?.scene.regions && this.#frame.camera.scale < CARD_SCALE ? -1 : null);
  }

  /**
   * Adds edges that the last frame had no time for, and says whether more remain.
   * @param {CanvasRenderingContext2D} context
   */
  refine(context) {
    if (this.#complete || !this.#frame) return false;
    if (this.#vectorCards) {
      paintVectors(context, this.#frame, this.#vectorCards, this.#labels, RESTING_VECTOR_INK);
      this.#complete = true;
    } else this.#paintRaster(context, this.#frame, REFINING_RASTER_INK);
    return !this.#complete;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Frame} frame
   * @param {number} ink
   */
  #paintRaster(context, frame, ink) {
    this.#complete = this.#raster.addEdges(ink);
    size(context, frame.camera, 1);
    this.#raster.show(context, "canvas");
    paintChangeTags(context, frame);
    paintMarkers(context, frame);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {import("../stage/camera.js").Camera} camera
 */
function clear(context, camera) {
  size(context, camera, devicePixelRatio);
  context.fillStyle = token("canvas");
  context.fillRect(0, 0, camera.width, camera.height);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {import("./regions.js").RegionMap} regions
 * @param {import("./labels.js").PlacedLabel[]} labels
 */
function paintFarRegions(context, frame, regions, labels) {
  clear(context, frame.camera);
  paintShapes(context, regionShapes(frame, regions));
  paintShapes(context, [...selectionShapes(frame, regions), ...pointedShapes(frame, regions)]);
  paintChangeTags(context, frame);
  paintShapes(context, labelShapes(frame, labels));
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {number[]} cards Those in view.
 * @param {import("./labels.js").PlacedLabel[]} labels
 * @param {number} ink
 */
function paintVectors(context, frame, cards, labels, ink) {
  const { scene, camera, highlight } = frame;
  const { regions } = scene;
  clear(context, camera);
  if (regions) {
    regions.reveal(frame, visibleBox(camera));
    paintShapes(context, [...regionShapes(frame, regions), ...stubShapes(frame, regions, cards)]);
  }
  const paint = scene.paintCard ?? paintCard;
  /** @param {boolean} faded */
  const paintCards = (faded) => {
    for (const card of cards) {
      if ((highlight?.cards[card] === PLAIN) === faded) paint(context, frame, card, screenRect(frame, card));
    }
  };
  // A lit edge that went behind a faded card would seem to end there.
  paintCards(true);
  const complete = paintEdges(context, frame, cards, ink);
  paintCards(false);
  if (regions) paintShapes(context, pointedShapes(frame, regions));
  paintChangeTags(context, frame);
  paintMarkers(context, frame);
  paintShapes(context, labelShapes(frame, labels));
  return complete;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 */
function paintChangeTags(context, frame) {
  const { scale, width, height } = frame.camera;
  let left = MOST_CHANGE_TAGS;
  for (const [card, change] of frame.scene.changed ?? []) {
    frame.scene.regions?.place(frame.scene.regions.regionOf(card));
    const rect = screenRect(frame, card);
    if (rect.x > width || rect.y > height || rect.x + rect.width < 0 || rect.y + rect.height < 0) continue;
    paintChangeTag(context, rect, scale, change);
    if (!--left) return;
  }
}

/**
 * Rings the selected and the hovered card when they are too small to stand out.
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 */
function paintMarkers(context, frame) {
  if (frame.scene.cardHeight * frame.camera.scale > 10) return;
  context.strokeStyle = token("text");
  context.lineWidth = 1.5;
  for (const card of [frame.highlight?.cards.indexOf(SELECTED) ?? -1, frame.hovered]) {
    if (card < 0) continue;
    const { x, y, width, height } = screenRect(frame, card);
    context.beginPath();
    context.roundRect(x - 4, y - 4, width + 8, height + 8, 5);
    context.stroke();
  }
}

/**
 * On whole pixels, so that borders are crisp.
 * @param {Frame} frame
 * @param {number} card
 */
function screenRect({ scene, camera: { scale, left, top } }, card) {
  return {
    x: Math.round(scene.layout.x[card] * scale + left),
    y: Math.round(scene.layout.y[card] * scale + top),
    width: Math.max(1, Math.round(scene.cardWidth * scale)),
    height: Math.max(1, Math.round(scene.heights[card] * scale)),
  };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {{width: number, height: number}} viewport
 * @param {number} density Canvas pixels for each CSS pixel.
 */
function size(context, viewport, density) {
  const { canvas } = context;
  const [width, height] = [Math.round(viewport.width * density), Math.round(viewport.height * density)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.setTransform(density, 0, 0, density, 0, 0);
}
