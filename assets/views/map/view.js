import { afterPaint, fill, h } from "../../core/dom.js";
import { formatCount } from "../../core/format.js";
import { t, tParts } from "../../core/text.js";
import { measureGraph } from "../../layout/layers.js";
import { colouring } from "../../model/colouring.js";
import { FILTER_KEYS, NO_FILTERS, tableFilter } from "../../model/filter.js";
import { groupsByOwner } from "../../model/owners.js";
import { edgeOpener } from "../../sql/edge-dialog.js";
import { fitted } from "../../stage/camera.js";
import { runMeasure } from "../../stage/run-layout.js";
import { Stage } from "../../stage/stage.js";
import { describeFilters } from "../../ui/filter-menu.js";
import { findingsStrip } from "../../ui/findings.js";
import { notice } from "../../ui/notice.js";
import { statusBar, tableLegend } from "../../ui/status-bar.js";
import { cameraFromLink, cameraShowingCards, cameraToLink } from "../camera-link.js";
import { lineageHighlight } from "../table-scene.js";
import { placeTables, SMALL_GRAPH } from "./layout.js";
import { regionControls } from "./region-controls.js";
import { mapScene } from "./scene.js";

/** @typedef {import("./layout.js").Placed} Placed */

/** Down to this scale a card still has room for most names, though not for its second line. */
const NAMES_SCALE = 0.45;
/** Up to this many tables, the counts and the legend take no time to find. */
const QUICK_STATUS = 5000;

/**
 * Every table and edge at once, or all that pass the filters.
 * @param {import("../../app.js").App} app
 * @returns {import("../index.js").View}
 */
export function mapView(app) {
  const { model, store } = app;
  const stage = new Stage({
    label: t("map.canvas", { count: model.graph.count }),
    onTap(card, point) {
      if (card >= 0 || !controls.zoomAt(point))
        app.select(placed?.tables[card] ?? -1, { at: cameraToLink(stage.camera) });
    },
    onPainted: (scene, camera) => controls.follow(scene, camera),
    onEdge: edgeOpener(app, () => placed),
    onMoved: (camera) => store.set({ at: cameraToLink(camera) }, { replace: true }),
  });
  const controls = regionControls(stage, (camera) => store.set({ at: cameraToLink(camera) }));
  // A small report opens on the map, and a larger one on the overview.
  const findings = model.graph.count <= SMALL_GRAPH ? findingsStrip(app) : null;
  const element = h("div", { class: "view" }, findings, stage.element);
  /** @type {Placed | null} */
  let placed = null;
  /** @type {{filters: string, cardOf: Int32Array | null, done: Promise<Placed | null>} | null} */
  let request = null;
  /** @type {import("../../model/colouring.js").Colouring | null} */
  let colours = null;
  /** @type {HTMLElement | null} */
  let footer = null;
  let layingOut = new AbortController();

  /** Starts a layout if the filters changed, or if they hide the selected table, which always shows. */
  function requestLayout() {
    const filters = JSON.stringify([...FILTER_KEYS, "group"].map((key) => store.get(key)));
    const table = app.selected;
    if (request?.filters === filters && request.cardOf?.[table] !== -1) return request;
    const keep = tableFilter(app)?.slice() ?? null;
    if (keep && table >= 0) keep[table] = 1;
    layingOut.abort();
    layingOut = new AbortController();
    const { count, cardOf, done } = placeTables(app, keep, layingOut.signal);
    stage.wait(t("map.layingOut", { count }));
    request = { filters, cardOf, done };
    return request;
  }

  /** @param {Placed | null} next */
  function buildScene(next) {
    const chosen = colouring(app);
    [placed, colours] = [next, chosen];
    footer?.remove();
    footer = next ? mapStatus(app, next) : nothingPasses(app);
    stage.element.hidden = !next;
    element.append(footer);
    return next && mapScene(model, next, chosen);
  }

  /** @param {Set<string> | null} changed */
  async function update(changed) {
    const mine = requestLayout();
    const next = await mine.done;
    if (mine !== request || !element.isConnected) return;
    const fresh = !changed || next !== placed || !footer;
    const rebuilt = fresh || colours !== colouring(app);
    const scene = rebuilt ? buildScene(next) : stage.scene;
    if (!next || !scene) return;
    const table = app.selected;
    const card = next.tables.indexOf(table);
    const selecting = fresh || changed.has("table");
    if (selecting || rebuilt) {
      stage.setScene(scene, card < 0 ? null : lineageHighlight(model, table, next.graph, next.tables));
    } else stage.wait("");

    const link = store.get("at");
    // A camera that stayed in the URL while the filters changed belongs to the layout before.
    const outdated = fresh && changed && !changed.has("at");
    const linked = outdated
      ? null
      : fresh
        ? cameraShowingCards(link, stage)
        : cameraFromLink(link, stage.camera);
    if (linked) {
      if (link !== cameraToLink(stage.camera)) stage.moveTo(linked, !fresh);
      if (selecting && card >= 0) stage.keepInView(card, !fresh);
    } else if (!fresh && selecting && card >= 0) stage.goTo(card);
    else if (selecting || changed.has("at")) {
      const whole = fitted(stage.camera, scene.layout);
      const showsWhole = next.tables.length > SMALL_GRAPH || groupsByOwner(app) || whole.scale >= NAMES_SCALE;
      if (card < 0 && showsWhole) stage.moveTo(whole, !fresh);
      else stage.open(card < 0 ? landmark(model, next.tables) : card, !fresh);
      if (outdated) store.set({ at: link && cameraToLink(stage.camera) }, { replace: true });
    }
  }

  return { element, stage, update };
}

/**
 * @param {import("../../app.js").App} app
 * @param {Placed} placed
 */
function mapStatus(app, { graph, measures, regions }) {
  const { model } = app;
  const bar = statusBar(
    [
      [graph.count, "table"],
      [graph.from.length, "edge"],
    ],
    [],
  );
  if (describeFilters(app)) {
    const shown = h("b", { class: "number" }, formatCount(graph.count));
    bar
      .querySelector(".counts > span")
      ?.replaceChildren(...tParts("map.tablesOf", { shown, count: model.graph.count }));
  }
  const addLegend = () => {
    const flows =
      regions?.root.flows.length &&
      h("span", { title: t("map.flowsMean") }, h("i", { class: "overview-weight" }), t("map.flows"));
    fill(
      /** @type {HTMLElement} */ (bar.lastElementChild),
      flows || null,
      tableLegend(model, colouring(app)),
    );
  };
  /** @param {import("../../layout/layers.js").Measures} shape */
  const addCounts = (shape) => {
    // This spares the model measuring the graph again.
    if (graph === model.graph) model.once("shape", () => shape);
    const more = statusBar(
      [
        [shape.layerCount, "layer"],
        [shape.componentCount, "subgraph"],
      ],
      [],
    );
    bar.firstElementChild?.append(...more.querySelectorAll(".counts > span"));
  };
  if (graph.count <= QUICK_STATUS) {
    addLegend();
    addCounts(measures ?? measureGraph(graph));
    return bar;
  }
  // Both take a walk through the whole graph, which the first picture should not wait for.
  afterPaint().then(async () => {
    addLegend();
    addCounts((graph === model.graph && model.shapeIfQuick) || (await runMeasure(graph)));
  });
  return bar;
}

/** @param {import("../../app.js").App} app */
function nothingPasses(app) {
  const onclick = () => app.store.set(NO_FILTERS);
  const clear = h("button", { class: "filter-clear", type: "button", onclick }, t("map.showAll"));
  return notice(t("map.nothingPasses"), t("map.filtersInForce", { filters: describeFilters(app) }), clear);
}

/**
 * Where a small graph opens when the screen cannot show all of it: on its most expensive table that has lineage, or
 * else on the best connected.
 * @param {import("../../model/model.js").Model} model
 * @param {Int32Array} tables
 */
function landmark(model, tables) {
  let [best, bestCost, bestDegree] = [0, -1, 0];
  tables.forEach((table, card) => {
    const degree = model.degree(table, "upstream") + model.degree(table, "downstream");
    const cost = degree ? (model.figure("own_cost", table) ?? 0) : -1;
    if (cost > bestCost || (cost === bestCost && degree > bestDegree))
      [best, bestCost, bestDegree] = [card, cost, degree];
  });
  return best;
}
