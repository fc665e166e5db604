// The regions, flows and labels of a map, in an exported picture.

import { svg } from "../core/dom.js";
import { token } from "../core/theme.js";
import { labelShapes, placeLabels } from "../paint/labels.js";
import { CARD_SCALE, regionShapes, stubShapes } from "../paint/regions.js";

/**
 * @param {import("./svg.js").Shown} shown Its scene has regions.
 * @param {import("../paint/regions.js").RegionMap} regions
 * @param {import("../stage/scene.js").Box} box The part of the scene to draw.
 * @param {{scale: number, stretch: number, margin: number, cards: number[]}} picture `stretch` widens it.
 * @param {(shape: import("../paint/shapes.js").TextShape) => Node} drawText
 * @returns {{under: Node, over: Node}} What lies under the cards, and over them.
 */
export function drawMap({ scene, highlight }, regions, box, { scale, stretch, margin, cards }, drawText) {
  const [width, height] = [(box.right - box.left) * scale, (box.bottom - box.top) * scale];
  const camera = { scale, left: -box.left * scale, top: -box.top * scale, width, height };
  const frame = { scene, highlight, camera, hovered: -1 };
  /** @param {import("../paint/shapes.js").Shape} shape */
  const draw = (shape) => {
    if ("text" in shape) return drawText(shape);
    const look = {
      fill: shape.fill ? token(shape.fill) : "none",
      stroke: shape.stroke ? token(shape.stroke) : false,
      "stroke-width": shape.thickness ?? false,
      opacity: shape.opacity ?? false,
    };
    if ("path" in shape) return svg("path", { d: shape.path, ...look });
    return svg("rect", {
      x: shape.x,
      y: shape.y,
      width: shape.width,
      height: shape.height,
      rx: shape.radius ?? false,
      ...look,
    });
  };
  const ground = regionShapes(frame, regions).concat(
    scale >= CARD_SCALE ? stubShapes(frame, regions, cards) : [],
  );
  const labels = placeLabels(frame).map((label) => ({ ...label, x: label.x * stretch }));
  // A nested picture cuts off what reaches past the part that is drawn.
  const cropped = { x: margin, y: margin, width: width * stretch + 1, height: height + 1 };
  return {
    under: svg("svg", cropped, svg("g", { transform: `scale(${stretch} 1)` }, ground.map(draw))),
    over: svg("g", { transform: `translate(${margin} ${margin})` }, labelShapes(frame, labels).map(draw)),
  };
}
