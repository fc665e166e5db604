/** @typedef {{x: number, y: number, width: number, height: number}} Tile */

/**
 * Divides a rectangle into near-square tiles with areas in the ratio of the values (Bruls, Huizing, van Wijk).
 * @param {number[]} values Above zero, and best in falling order.
 * @param {number} width
 * @param {number} height
 */
export function squarify(values, width, height) {
  const scale = (width * height) / values.reduce((total, value) => total + value, 0);
  const areas = values.map((value) => value * scale);
  /** @type {Tile[]} */
  const tiles = [];
  let [x, y] = [0, 0];
  while (tiles.length < areas.length) {
    const upright = width - x >= height - y;
    const side = upright ? height - y : width - x;
    const strip = [areas[tiles.length]];
    for (const area of areas.slice(tiles.length + 1)) {
      if (worstRatio([...strip, area], side) > worstRatio(strip, side)) break;
      strip.push(area);
    }
    const depth = depthOf(strip, side);
    let along = 0;
    for (const area of strip) {
      const length = area / depth;
      tiles.push(
        upright
          ? { x, y: y + along, width: depth, height: length }
          : { x: x + along, y, width: length, height: depth },
      );
      along += length;
    }
    if (upright) x += depth;
    else y += depth;
  }
  return tiles;
}

/**
 * @param {number[]} strip
 * @param {number} side
 */
function depthOf(strip, side) {
  return strip.reduce((total, area) => total + area, 0) / side;
}

/**
 * @param {number[]} strip
 * @param {number} side
 */
function worstRatio(strip, side) {
  const square = depthOf(strip, side) ** 2;
  return Math.max(Math.max(...strip) / square, square / Math.min(...strip));
}
