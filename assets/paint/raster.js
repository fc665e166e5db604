import { token } from "../core/theme.js";
import { groupByKey } from "../layout/adjacency.js";
import { visibleBox } from "../stage/camera.js";
import { edgeTouches } from "../stage/scene.js";
import { tileOf } from "./regions.js";
import { traceEdge } from "./route.js";
import { BLOCK_TOKENS, blockOf, TONE_TOKENS } from "./tones.js";

/** @typedef {import("./scene-painter.js").Frame} Frame */

// A pixel is one byte: SHADES of coverage for plain, upstream and downstream edges, and then card colours.
const SHADES = 78;
const FIRST_BLOCK = 3 * SHADES;
/** A highlight hides plain edges, so faded cards borrow a byte of theirs and lit edges pass over them. */
const FADED = SHADES - 1;
const INK_PER_EDGE = 40;
/** Past this much ink in one picture, further edges would only thicken a fog. */
const MOST_INK = 12_000_000;

/** @type {WeakMap<Float32Array, Int32Array>} */
const edgeOrders = new WeakMap();

/** Draws a scene by writing pixels, which is many times faster than canvas paths for thousands of shapes. */
export class Raster {
  #pixels = new Uint8Array(0);
  #image = new ImageData(1, 1);
  /** @type {Frame | null} */
  #frame = null;
  #nextEdge = 0;
  #spent = 0;

  /**
   * Starts a picture, with its cards, or with its regions if it has them.
   * @param {Frame} frame
   */
  begin(frame) {
    const { scene, highlight } = frame;
    const { width, height, scale, left, top } = frame.camera;
    if (this.#image.width !== width || this.#image.height !== height) {
      this.#image = new ImageData(width, height);
      this.#pixels = new Uint8Array(width * height);
    } else this.#pixels.fill(0);
    this.#frame = frame;
    this.#nextEdge = this.#spent = 0;

    const pixels = this.#pixels;
    const { heights, levels } = scene;
    const { x, y } = scene.layout;
    /** @type {(sceneX: number, sceneY: number, sceneWidth: number, sceneHeight: number, block: number) => void} */
    const fillBlock = (sceneX, sceneY, sceneWidth, sceneHeight, block) => {
      const x0 = Math.floor(sceneX * scale + left + 0.5);
      const y0 = Math.floor(sceneY * scale + top + 0.5);
      const x1 = Math.min(width, x0 + Math.max(1, Math.round(sceneWidth * scale)));
      const y1 = Math.min(height, y0 + Math.max(1, Math.floor(sceneHeight * scale)));
      const colour = block ? FIRST_BLOCK + block : FADED;
      for (let row = Math.max(0, y0); row < y1; row++) {
        const end = row * width + x1;
        for (let at = row * width + Math.max(0, x0); at < end; at++)
          if (pixels[at] < colour) pixels[at] = colour;
      }
    };
    if (scene.regions) {
      for (const leaf of scene.regions.leaves)
        fillBlock(leaf.x, leaf.y, leaf.width, leaf.height, tileOf(frame, leaf));
      return;
    }
    for (let card = 0; card < x.length; card++)
      fillBlock(x[card], y[card], scene.cardWidth, heights[card], blockOf(levels, highlight, card));
  }

  /**
   * Adds edges, shortest first, until `ink` pixels are spent. Says whether the picture is complete.
   * @param {number} ink
   */
  addEdges(ink) {
    if (!this.#frame) return true;
    const { scene, camera, highlight } = this.#frame;
    const order = edgeOrder(scene.edgeBoxes);
    const box = visibleBox(camera);
    const limit = this.#spent + ink;
    // The more edges there are, the less each may darken the picture.
    const weight = Math.max(4, Math.min(70, 110_000 / order.length));
    const litWeight = Math.max(12, Math.min(SHADES, 60_000 / (highlight ? litCount(highlight.edges) : 1)));
    let base = 0;
    let shade = 0;
    /** @type {Parameters<typeof traceEdge>[3]} */
    const curve = (x0, y0, x1, y1, reach) => this.#curve(x0, y0, x1, y1, reach, base, shade);
    while (this.#nextEdge < order.length && this.#spent < limit) {
      const edge = order[this.#nextEdge++];
      const tone = highlight ? highlight.edges[edge] : 0;
      if ((highlight && !tone) || !edgeTouches(scene.edgeBoxes, edge, box)) continue;
      base = (tone === 3 ? 1 : tone) * SHADES;
      const length = lengthOf(scene.edgeBoxes, edge) * camera.scale;
      shade = (tone ? litWeight : weight) * Math.max(tone ? 0.6 : 0.3, Math.min(1, 160 / length));
      this.#spent += INK_PER_EDGE;
      traceEdge(scene, edge, camera, curve);
    }
    return this.#nextEdge >= order.length || this.#spent > MOST_INK;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {string} background A theme token.
   */
  show(context, background) {
    const colours = paletteOn(background).slice();
    if (this.#frame?.highlight) colours[FADED] = colours[FIRST_BLOCK];
    const pixels = this.#pixels;
    const out = new Uint32Array(this.#image.data.buffer);
    translate(pixels, colours, out);
    context.putImageData(this.#image, 0, 0);
  }

  /** @type {(x0: number, y0: number, x1: number, y1: number, reach: number, base: number, shade: number) => void} */
  #curve(x0, y0, x1, y1, reach, base, shade) {
    const pieces = Math.min(12, 1 + Math.floor(Math.sqrt(Math.min(Math.abs(x1 - x0), Math.abs(y1 - y0)))));
    let x = x0;
    let y = y0;
    for (let piece = 1; piece <= pieces; piece++) {
      const t = piece / pieces;
      const ease = t * t * (3 - 2 * t);
      const nextX = x0 + (x1 - x0) * ease + 3 * reach * t * (1 - t) * (1 - 2 * t);
      const nextY = y0 + (y1 - y0) * ease;
      const { width, height } = this.#image;
      if (Math.abs(nextX - x) >= Math.abs(nextY - y)) {
        this.#line(x, y, nextX, nextY, width, height, 1, width, base, shade);
      } else this.#line(y, x, nextY, nextX, height, width, width, 1, base, shade);
      x = nextX;
      y = nextY;
    }
  }

  /**
   * An anti-aliased line, stepping along its longer axis u and shared between two pixels of the other, v.
   * @param {number} u0
   * @param {number} v0
   * @param {number} u1
   * @param {number} v1
   * @param {number} uSize
   * @param {number} vSize
   * @param {number} uStride
   * @param {number} vStride
   * @param {number} base The first byte value of this line's colour.
   * @param {number} shade How much one line darkens a pixel.
   */
  #line(u0, v0, u1, v1, uSize, vSize, uStride, vStride, base, shade) {
    if (Math.max(v0, v1) < 0 || Math.min(v0, v1) >= vSize) return;
    const pixels = this.#pixels;
    const first = Math.max(0, Math.ceil(Math.min(u0, u1)));
    const last = Math.min(uSize, Math.ceil(Math.max(u0, u1)));
    const slope = (v1 - v0) / (u1 - u0);
    for (let u = first, v = v0 + (first - u0) * slope - 0.5; u < last; u++, v += slope) {
      if (v < 0 || v >= vSize - 1) continue;
      const whole = v | 0;
      const share = ((v - whole) * shade + 0.5) | 0;
      const at = u * uStride + whole * vStride;
      darken(pixels, at, base, ((shade + 0.5) | 0) - share);
      darken(pixels, at + vStride, base, share);
    }
    this.#spent += Math.max(0, last - first);
  }
}

/** @type {(pixels: Uint8Array, at: number, base: number, amount: number) => void} */
const darken = (pixels, at, base, amount) => {
  const pixel = pixels[at];
  if (pixel < base + SHADES) pixels[at] = Math.min(Math.max(pixel, base) + amount, base + SHADES - 1);
};

/** @type {(boxes: Float32Array, edge: number) => number} */
const lengthOf = (boxes, edge) =>
  boxes[edge * 4 + 2] - boxes[edge * 4] + boxes[edge * 4 + 3] - boxes[edge * 4 + 1];

/** @type {(pixels: Uint8Array, colours: Uint32Array, out: Uint32Array) => void} */
const translate = (pixels, colours, out) => {
  // Four at a time, since reading bytes one by one is half the cost.
  const words = new Int32Array(pixels.buffer, 0, pixels.length >> 2);
  for (let word = 0, at = 0; word < words.length; word++, at += 4) {
    const four = words[word];
    out[at] = colours[four & 255];
    out[at + 1] = colours[(four >> 8) & 255];
    out[at + 2] = colours[(four >> 16) & 255];
    out[at + 3] = colours[four >>> 24];
  }
  for (let at = words.length * 4; at < pixels.length; at++) out[at] = colours[pixels[at]];
};

/** @param {Uint8Array} tones */
function litCount(tones) {
  let count = 0;
  for (let edge = 0; edge < tones.length; edge++) if (tones[edge]) count++;
  return count;
}

/**
 * Edges from short to long, to within a doubling.
 * @param {Float32Array} boxes
 */
function edgeOrder(boxes) {
  let order = edgeOrders.get(boxes);
  if (!order) {
    const sizes = new Int32Array(boxes.length / 4);
    for (let edge = 0; edge < sizes.length; edge++) sizes[edge] = 32 - Math.clz32(lengthOf(boxes, edge));
    order = groupByKey(sizes, 33).members;
    edgeOrders.set(boxes, order);
  }
  return order;
}

/** @type {Map<string, Uint32Array>} */
const palettes = new Map();

/** @param {string} background */
function paletteOn(background) {
  // Each theme has its own backgrounds.
  const key = background + token(background);
  const colours = palettes.get(key) ?? palette(background);
  palettes.set(key, colours);
  return colours;
}

/**
 * The RGBA value of each byte.
 * @param {string} background
 */
function palette(background) {
  /** @param {string} name */
  const channels = (name) => [1, 3, 5].map((at) => Number.parseInt(token(name).slice(at, at + 2), 16));
  const paper = channels(background);
  const bytes = new Uint8ClampedArray(256 * 4).fill(255);
  TONE_TOKENS.slice(0, 3).forEach((name, tone) => {
    const colour = channels(name);
    for (let shade = 0; shade < SHADES; shade++) {
      // Even the densest edges stay paler than cards.
      const opacity = (tone ? 0.7 : 0.36) * (shade / SHADES) ** 0.7;
      for (let channel = 0; channel < 3; channel++) {
        bytes[(tone * SHADES + shade) * 4 + channel] =
          paper[channel] + (colour[channel] - paper[channel]) * opacity;
      }
    }
  });
  for (const [block, name] of BLOCK_TOKENS.entries()) bytes.set(channels(name), (FIRST_BLOCK + block) * 4);
  return new Uint32Array(bytes.buffer);
}
