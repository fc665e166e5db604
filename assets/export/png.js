import { contextOf, h } from "../core/dom.js";
import { t } from "../core/text.js";

// Safari on a tablet refuses a larger canvas.
const MOST_PIXELS = 16_000_000;
const LONGEST_SIDE = 16_000;
const SHARP = 2;

/**
 * Pixels for each unit of a picture this size.
 * @param {number} width
 * @param {number} height
 */
export function pngDensity(width, height) {
  return Math.min(SHARP, Math.sqrt(MOST_PIXELS / (width * height)), LONGEST_SIDE / Math.max(width, height));
}

/**
 * @param {{file: Blob, width: number, height: number}} picture An SVG.
 * @returns {Promise<Blob>}
 */
export async function toPng({ file, width, height }) {
  const image = h("img", { src: URL.createObjectURL(file) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const density = pngDensity(width, height);
  const canvas = h("canvas", { width: Math.floor(width * density), height: Math.floor(height * density) });
  contextOf(canvas).drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve, reject) =>
    canvas.toBlob((png) => (png ? resolve(png) : reject(new Error(t("export.pngTooLarge"))))),
  );
}
