import { h } from "../core/dom.js";
import { allocationOf } from "../model/allocation.js";
import { tablesByName } from "../model/changes.js";
import { colouring } from "../model/colouring.js";
import { tablesBy } from "../model/ranking.js";
import { schemaRuns } from "../model/schemas.js";
import { SECTIONS } from "../panel/sections.js";
import { neighbourhood } from "../views/lineage/neighbourhood.js";
import { tableResults } from "./results.js";

/** Long enough for input and a frame to get in between two steps. */
const PAUSE_MS = 20;

/**
 * Derives, a step at a time, what the first search, selection and change of view would otherwise wait for. It also
 * runs them once out of sight, which compiles their code and loads their fonts.
 * @param {import("../app.js").App} app
 * @param {AbortSignal} signal
 */
export async function warmUp(app, signal) {
  const { model } = app;
  const { to } = model.graph;
  const table = to[to.length >> 1] ?? 0;
  /** @param {string} query */
  const search = (query) => {
    const results = tableResults(model, query, () => {});
    if (results.count) layOutHidden(h("div", { class: "virtual-row" }, results.row(0)));
  };
  const depths = { upstream: 2, downstream: 2 };
  const steps = [
    () => model.foldedNames,
    () => search(""),
    () => search(model.names[table].slice(-1)),
    () => model.adjacency("upstream"),
    () => model.adjacency("downstream"),
    () => model.twoWay,
    () => colouring(app),
    () => schemaRuns(model),

    () => model.part("activity"),
    () => model.part("daily"),
    () => layOutHidden(h("div", { class: "panel" }, ...SECTIONS.map((section) => section(app, table)))),
    () =>
      neighbourhood(model, table, { depths, expansions: [], rankBy: model.figures.own_cost, passing: null }),
    () => tablesBy(model, "own_cost", true),
    () => model.part("rankings"),
    () => model.changes && tablesByName(model),
    () => model.part("allocation").then((part) => part?.splits && allocationOf(model, part.splits)),
  ];
  await new Promise(requestAnimationFrame);
  for (const step of steps) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (signal.aborted) return;
    await step();
  }
}

/**
 * It has left the document again before anything is painted.
 * @param {HTMLElement} element
 */
function layOutHidden(element) {
  element.style.position = "fixed";
  document.body.appendChild(element).getBoundingClientRect();
  element.remove();
}
