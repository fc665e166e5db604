import { indexes } from "../../layout/adjacency.js";
import { levelsOf } from "../../model/cost-scale.js";
import { LEVEL_COUNT } from "../../model/levels.js";
import { largestFew, largestFirst } from "../../model/ranking.js";
import { createScene } from "../../stage/scene.js";
import { tableTooltip } from "../../ui/table-facts.js";
import { edgeCounts } from "../overview/warehouse.js";
import { newCards, tableCard } from "../table-scene.js";
import { mapLabels } from "./labels.js";

/**
 * @param {import("../../model/model.js").Model} model
 * @param {import("./layout.js").Placed} placed
 * @param {import("../../model/colouring.js").Colouring} colours
 */
export function mapScene(model, { tables, sizes, graph, layout, edgeMarks, regions }, colours) {
  const whole = graph === model.graph;
  // Tables are ranked by the figure that colours them or, with none, by their edges.
  const figures = (colours.scale && model.figures[colours.key]) || edgeCounts(model.graph);
  const values = whole ? figures : Array.from(tables, (table) => figures[table]);
  const levels = whole ? colours.levels : Uint8Array.from(tables, (table) => colours.levels[table]);
  /** @type {import("../../stage/scene.js").SceneSpec} */
  const spec = {
    ...sizes,
    graph,
    layout,
    edgeMarks,
    regions,
    edgeBoxes: regions?.edgeBoxes,
    changed: newCards(model, tables),
    levels,
    regionLevel(cards) {
      if (colours.byOwner) return mostCommonLevel(cards, levels);
      let sum = 0;
      for (let at = 0; at < cards.length; at++) sum += values[cards[at]] ?? 0;
      return colours.scale ? levelsOf(colours.scale, [sum / cards.length], 1)[0] : 0;
    },
    card: (card) => tableCard(model, tables[card], colours),
    tooltip: (card) => tableTooltip(model, tables[card]),
  };
  /** @type {Parameters<typeof mapLabels>[1]} */
  const mostImportant = (cards, most) => {
    const among = cards ?? indexes(graph.count);
    return among.length <= most ? largestFirst(among, values) : largestFew(among, values, most);
  };
  return createScene({ ...spec, labels: mapLabels(spec, mostImportant) });
}

/**
 * @param {Int32Array} cards
 * @param {Uint8Array} levels
 */
function mostCommonLevel(cards, levels) {
  const counts = new Int32Array(LEVEL_COUNT);
  for (const card of cards) counts[levels[card]]++;
  return counts.indexOf(Math.max(...counts));
}
