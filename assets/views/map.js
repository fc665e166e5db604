import { h } from "../core/dom.js";
import { formatCount, plural } from "../core/format.js";
import { colouring } from "../model/colouring.js";
import { FILTER_KEYS, NO_FILTERS, tableFilter } from "../model/filter.js";
import { groupsByOwner } from "../model/owners.js";
import { edgeOpener } from "../sql/edge-dialog.js";
import { fitted, visibleBox } from "../stage/camera.js";
import { cardsIn, createScene } from "../stage/scene.js";
import { Stage } from "../stage/stage.js";
import { describeFilters } from "../ui/filter-menu.js";
import { findingsStrip } from "../ui/findings.js";
import { notice } from "../ui/notice.js";
import { statusBar, tableLegend } from "../ui/status-bar.js";
import { tableTooltip } from "../ui/table-facts.js";
import { cameraFromLink, cameraToLink } from "./camera-link.js";
import { placeTables, SMALL_GRAPH } from "./map-layout.js";
import { lineageHighlight, markEdges, newCards, tableCard } from "./table-scene.js";

/** @typedef {import("./map-layout.js").Placed} Placed */

/** Down to this scale a card still has room for most names, though not for its second line. */
const NAMES_SCALE = 0.45;

/**
 * Every table and edge at once, or all that pass the filters.
 * @param {import("../app.js").App} app
 * @returns {import("./index.js").View}
 */
export function mapView(app) {
  const { model, store } = app;
  const stage = new Stage({
    label: `Lineage graph of ${plural(model.graph.count, "table")}. Press / to find a table and list its lineage.`,
    onTap: (card) => app.select(placed?.tables[card] ?? -1, { at: cameraToLink(stage.camera) }),
    onEdge: edgeOpener(app, () => placed),
    onMoved: (camera) => store.set({ at: cameraToLink(camera) }, { replace: true }),
  });
  // A small report opens on the map, and a larger one on the overview.
  const findings = model.graph.count <= SMALL_GRAPH ? findingsStrip(app) : null;
  const element = h("div", { class: "view" }, findings, stage.element);
  /** @type {Placed | null} */
  let placed = null;
  /** @type {{filters: string, cardOf: Int32Array | null, done: Promise<Placed | null>} | null} */
  let request = null;
  /** @type {import("../model/colouring.js").Colouring | null} */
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
    const { count, cardOf, done } = placeTables(model, keep, layingOut.signal, groupsByOwner(app));
    stage.wait(`Laying out ${plural(count, "table")}…`);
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
    if (!next) return null;
    const { tables, sizes, graph, layout, edgeMarks } = next;
    return createScene({
      ...sizes,
      graph,
      layout,
      edgeMarks: markEdges(model, graph, tables, edgeMarks()),
      changed: newCards(model, tables),
      levels:
        graph === model.graph
          ? chosen.levels
          : new Uint8Array(tables.length).map((_, card) => chosen.levels[tables[card]]),
      card: (card) => tableCard(model, tables[card], chosen),
      tooltip: (card) => tableTooltip(model, tables[card]),
    });
  }

  /** @param {Set<string> | null} changed */
  async function update(changed) {
    const mine = requestLayout();
    // Worked out while a worker is busy with the layout.
    colouring(app);
    void model.twoWay;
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
    const linked = outdated ? null : cameraFromLink(link, stage.camera);
    // A link may come from an earlier build of the report, whose layout was different.
    if (linked && (!fresh || cardsIn(scene, visibleBox(linked), 1).length)) {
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
 * @param {import("../app.js").App} app
 * @param {Placed} placed
 */
function mapStatus(app, { graph, layout }) {
  /** @type {[number, string][]} */
  const counts = [
    [graph.count, "table"],
    [graph.from.length, "edge"],
    [layout.layerCount, "layer"],
    [layout.componentCount, "subgraph"],
  ];
  const bar = statusBar(counts, tableLegend(app.model, colouring(app)));
  if (describeFilters(app))
    bar.querySelector(".counts b")?.after(` of ${formatCount(app.model.graph.count)}`);
  return bar;
}

/** @param {import("../app.js").App} app */
function nothingPasses(app) {
  const onclick = () => app.store.set(NO_FILTERS);
  const clear = h("button", { class: "filter-clear", type: "button", onclick }, "Show all tables");
  return notice("No table passes the filters", `${describeFilters(app)}.`, clear);
}

/**
 * Where a small graph opens when the screen cannot show all of it: on its dearest table that has lineage, or
 * else on the best connected.
 * @param {import("../model/model.js").Model} model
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
