// Moving by regions: a click or Enter zooms into one, and a trail of buttons says where the view is and leads back out.

import { fill, h } from "../../core/dom.js";
import { t } from "../../core/text.js";
import { CARD_SCALE } from "../../paint/regions.js";
import { centredOn, centreOf, fitted, visibleBox } from "../../stage/camera.js";

/** @typedef {import("../../layout/regions.js").Region} Region */
/** @typedef {import("../../stage/camera.js").Camera} Camera */

/** A region is worth zooming to if that enlarges it by at least this factor. */
const LEAST_ZOOM = 1.3;
/** In pixels. A narrower region has no title, so the one around it is the target. */
const LEAST_TARGET = 44;

/**
 * @param {Camera} camera
 * @param {Region} region
 */
function showing(camera, region) {
  const { scale } = fitted(camera, region, 40);
  return centredOn(camera, region.x + region.width / 2, region.y + region.height / 2, scale);
}

/** @type {(regions: Region[], x: number, y: number) => Region | undefined} */
function nearestOf(regions, x, y) {
  /** @param {Region} region */
  const distance = (region) => Math.hypot(region.x + region.width / 2 - x, region.y + region.height / 2 - y);
  return regions.reduce((best, region) => (distance(region) < distance(best) ? region : best), regions[0]);
}

/**
 * @param {import("../../stage/stage.js").Stage} stage
 * @param {(camera: Camera) => void} go Moves the camera, as a step that Back undoes.
 */
export function regionControls(stage, go) {
  const trail = h("nav", { class: "map-trail", "aria-label": t("map.location") });
  stage.element.append(trail);
  /** @type {unknown[]} What the trail was last filled from. */
  let listed = [];

  /**
   * The region that a click on a point of the scene zooms to, if any.
   * @param {{x: number, y: number}} point
   */
  function targetAt(point) {
    const { camera, scene } = stage;
    const closer = (scene?.regions?.at(point) ?? []).filter(
      (region) => region.parent && showing(camera, region).scale > LEAST_ZOOM * camera.scale,
    );
    // On a title, the region that it names.
    const titled = closer.find(({ y }) => (point.y - y) * camera.scale < 22);
    return titled ?? closer.findLast(({ width }) => width * camera.scale >= LEAST_TARGET) ?? closer[0];
  }

  /**
   * Zooms in at a point of the scene, and says whether there was a region to zoom to.
   * @param {{x: number, y: number}} point
   */
  function zoomAt(point) {
    const { camera, scene } = stage;
    const target = targetAt(point);
    if (target) go(showing(camera, target));
    else if (camera.scale < CARD_SCALE && scene?.regions?.at(point).at(-1)?.cards.length)
      go(centredOn(camera, point.x, point.y, 2 * CARD_SCALE));
    else return false;
    pointAt(null);
    return true;
  }

  /** @param {Region | null} region */
  function pointAt(region) {
    const regions = stage.scene?.regions;
    stage.canvas.classList.toggle("over-region", Boolean(region));
    if (!regions || regions.pointed === region) return;
    regions.pointed = region;
    stage.setHighlight(stage.highlight);
  }

  stage.canvas.addEventListener("pointermove", ({ offsetX, offsetY, buttons }) => {
    const { left, top, scale } = stage.camera;
    const busy = buttons || stage.canvas.classList.contains("over-card");
    pointAt((!busy && targetAt({ x: (offsetX - left) / scale, y: (offsetY - top) / scale })) || null);
  });
  for (const type of ["pointerleave", "wheel"])
    stage.canvas.addEventListener(type, () => pointAt(null), { passive: true });
  stage.canvas.addEventListener("keydown", ({ key }) => {
    if (key !== "Enter") return;
    const [x, y] = centreOf(stage.camera);
    // The middle of the view may lie between regions.
    const nearest = nearestOf(stage.scene?.regions?.at({ x, y }).at(-1)?.parts ?? [], x, y);
    if (nearest) go(showing(stage.camera, nearest));
    else zoomAt({ x, y });
  });

  /**
   * Lists the regions that fill the view, whose own titles may be out of sight.
   * @param {import("../../stage/scene.js").Scene} scene
   * @param {Camera} camera
   */
  function follow({ regions }, camera) {
    const [x, y] = centreOf(camera);
    const here = regions
      ? [regions.root, ...regions.at({ x, y }).slice(1)].filter(
          (region) => showing(camera, region).scale < LEAST_ZOOM * camera.scale,
        )
      : [];
    const zoomedIn = regions && camera.scale > LEAST_ZOOM * fitted(camera, regions.root).scale;
    const next = zoomedIn ? here : [];
    // Between regions there is nothing to see, so the trail ends in a way to the nearest.
    const lost = regions && !regions.within(visibleBox(camera)).some(({ cards }) => cards.length);
    const nearest = lost && nearestOf(regions.leaves, x, y);
    if (nearest) next.push(nearest);
    const key = [...next, Boolean(nearest)];
    if (key.length === listed.length && key.every((part, at) => part === listed[at])) return;
    listed = key;
    /** @param {Region} region */
    const button = (region) => {
      const onclick = () => {
        go(region.parent ? showing(stage.camera, region) : fitted(stage.camera, region));
        stage.canvas.focus();
      };
      return h(
        "button",
        { type: "button", class: "clipped", onclick },
        region === nearest ? t("map.goTo", { name: region.title }) : region.title,
      );
    };
    fill(trail, next.map(button));
  }

  return { zoomAt, follow };
}
