import { h } from "../core/dom.js";
import { plural } from "../core/format.js";
import { visibleBox } from "../stage/camera.js";
import { runLayout } from "../stage/run-layout.js";
import { CARD_LAYOUT, cardsIn, createScene } from "../stage/scene.js";
import { Stage } from "../stage/stage.js";
import { statusBar, tableLegend } from "../ui/status-bar.js";
import { tableTooltip } from "../ui/table-facts.js";
import { cameraFromLink, cameraToLink } from "./camera-link.js";
import { lineageHighlight, tableCard } from "./table-scene.js";

/**
 * Every table and edge at once.
 * @param {import("../app.js").App} app
 * @returns {import("./index.js").View}
 */
export function mapView(app) {
  const { model, store } = app;
  const { graph } = model;
  const stage = new Stage({
    label: `Lineage graph of ${plural(graph.count, "table")}. Press / to find a table and list its lineage.`,
    onTap: (card) => app.select(card, { at: cameraToLink(stage.camera) }),
    onMoved: (camera) => store.set({ at: cameraToLink(camera) }, { replace: true }),
  });
  stage.wait(`Laying out ${plural(graph.count, "table")}…`);
  const element = h("div", { class: "view" }, stage.element);
  const shown = runLayout(graph, CARD_LAYOUT).then((layout) => {
    // The layout has measured the graph, which spares the model doing so.
    const { layerCount, componentCount } = model.once("shape", () => layout);
    /** @type {[number, string][]} */
    const counts = [
      [graph.count, "table"],
      [graph.from.length, "edge"],
      [layerCount, "layer"],
      [componentCount, "subgraph"],
    ];
    element.append(statusBar(counts, tableLegend(model)));
    return createScene({
      ...CARD_LAYOUT,
      graph,
      layout,
      levels: model.costLevels,
      edgeMarks: model.twoWay,
      card: (table) => tableCard(model, table),
      tooltip: (table) => tableTooltip(model, table),
    });
  });

  /** @param {Set<string> | null} changed */
  async function update(changed) {
    const scene = await shown;
    const table = app.selected;
    const selecting = !changed || changed.has("table");
    if (selecting) stage.setScene(scene, table < 0 ? null : lineageHighlight(model, table, graph));

    const link = store.get("at");
    const linked = cameraFromLink(link, stage.camera);
    // A link may come from an earlier build of the report, whose layout was different.
    if (linked && (changed || cardsIn(scene, visibleBox(linked), 1).length)) {
      if (link !== cameraToLink(stage.camera)) stage.moveTo(linked, changed !== null);
      if (selecting && table >= 0) stage.keepInView(table, changed !== null);
    } else if (changed && table >= 0) stage.goTo(table);
    else if (selecting || changed?.has("at"))
      stage.open(table < 0 ? landmark(model) : table, changed !== null);
  }

  return { element, stage, update };
}

/**
 * Where a large graph opens: on its dearest table that has lineage, or else on the best connected.
 * @param {import("../model/model.js").Model} model
 */
function landmark(model) {
  let [best, bestCost, bestDegree] = [0, -1, 0];
  for (let table = 0; table < model.graph.count; table++) {
    const degree = model.degree(table, "upstream") + model.degree(table, "downstream");
    const cost = degree ? (model.figure("dml_cru", table) ?? 0) : -1;
    if (cost > bestCost || (cost === bestCost && degree > bestDegree))
      [best, bestCost, bestDegree] = [table, cost, degree];
  }
  return best;
}
