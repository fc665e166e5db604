import { h } from "../../core/dom.js";
import { formatCost, splitName } from "../../core/format.js";
import { t } from "../../core/text.js";
import { tablesByName } from "../../model/changes.js";
import { neighbours } from "../../model/walk.js";
import { paintCard } from "../../paint/cards.js";
import { paintGhost } from "../../paint/changes.js";
import { runLayout } from "../../stage/run-layout.js";
import { CARD_LAYOUT, createScene, DASHED, FAILING, REMOVED } from "../../stage/scene.js";
import { Stage } from "../../stage/stage.js";
import { changeLegend, declaredLegend, failingLegend, statusBar } from "../../ui/status-bar.js";
import { tableTooltip } from "../../ui/table-facts.js";
import { cameraShowingCards, cameraToLink } from "../camera-link.js";
import { markEdges, newCards, tableCard } from "../table-scene.js";
import { differencesAmong, keepDifference } from "./differences.js";

/** @typedef {import("../../model/changes.js").ChangesPart} ChangesPart */

const MOST_CHANGED = 300;
/** Unchanged neighbours are added only while the picture is this small. */
const MOST_WITH_NEIGHBOURS = 16;

/**
 * The tables that came or went and the ends of the edges that did, then what the removals fed.
 * @param {ChangesPart} changes
 */
function chooseNames(changes) {
  /** @param {import("../../model/changes.js").Edge} edge */
  const ends = ({ upstream, table }) => [upstream, table];
  const changed = new Set([
    ...changes.edges_removed.flatMap(ends),
    ...changes.tables_removed.map(({ table }) => table),
    ...changes.edges_added.flatMap(ends),
    ...changes.tables_added,
    ...[...(changes.columns_modified ?? []), ...(changes.tables_modified ?? [])].map(({ table }) => table),
  ]);
  const names = new Set([...changed].slice(0, MOST_CHANGED));
  for (const { downstream } of [...changes.tables_removed, ...changes.edges_removed]) {
    for (const name of downstream) if (names.size < MOST_WITH_NEIGHBOURS) names.add(name);
  }
  return { names: [...names], leftOut: Math.max(0, changed.size - MOST_CHANGED) };
}

/**
 * A graph of just the changes and their neighbours, or null when no table or edge came or went.
 * @param {import("../../app.js").App} app
 * @param {ChangesPart} changes
 */
export function changeGraph(app, changes) {
  const { model, store } = app;
  const { names, leftOut } = chooseNames(changes);
  if (!names.length) return null;
  const cardOf = new Map(names.map((name, card) => [name, card]));
  const tables = names.map((name) => tablesByName(model).get(name) ?? -1);
  const edges = [
    ...tables.flatMap((table, card) =>
      Array.from(table < 0 ? [] : neighbours(model.adjacency("downstream"), table), (next) => [
        card,
        cardOf.get(model.names[next]) ?? -1,
        0,
      ]),
    ),
    ...changes.edges_removed.map((edge) => [
      cardOf.get(edge.upstream) ?? -1,
      cardOf.get(edge.table) ?? -1,
      REMOVED,
    ]),
  ].filter(([from, to]) => from >= 0 && to >= 0);
  const [from, to, marks] = [0, 1, 2].map((field) => Int32Array.from(edges, (edge) => edge[field]));
  const graph = { count: names.length, from, to };
  const edgeMarks = markEdges(model, graph, tables, Uint8Array.from(marks));
  const changed = newCards(model, tables);
  tables.forEach((table, card) => {
    if (table < 0) changed.set(card, "removed");
  });

  const stage = new Stage({
    label: t("changes.graph"),
    onTap(card) {
      const at = cameraToLink(stage.camera);
      if (tables[card] === -1) store.set({ list: "tables", removal: names[card], at });
      else app.select(tables[card] ?? -1, { at });
    },
    onMoved: (camera) => store.set({ at: cameraToLink(camera) }, { replace: true }),
  });
  const differences = differencesAmong(names);
  /** @param {number} card */
  const describe = (card) => {
    const { schema, short } = splitName(names[card]);
    const splits = differences(names[card]);
    const labels = {
      title: keepDifference(short, splits.short),
      subtitle: keepDifference(schema, splits.schema),
    };
    if (tables[card] < 0) return labels;
    const cost = model.figure("own_cost", tables[card]);
    return {
      ...tableCard(model, tables[card]),
      ...labels,
      figure: cost ? formatCost(cost, model.about) : "",
    };
  };
  const placing = runLayout(graph, { ...CARD_LAYOUT, rowGap: 18 }).then((layout) =>
    createScene({
      ...CARD_LAYOUT,
      graph,
      layout,
      edgeMarks,
      changed,
      card: describe,
      tooltip: (card) =>
        tables[card] < 0
          ? h("p", {}, t("changes.wasRemoved", { name: names[card] }))
          : tableTooltip(model, tables[card]),
      paintCard(context, frame, card, rect) {
        if (tables[card] < 0) return paintGhost(context, rect, frame.camera.scale, describe(card));
        paintCard(context, tables[card] === selected ? { ...frame, hovered: card } : frame, card, rect);
      },
    }),
  );
  let selected = -1;

  /**
   * @param {Set<string> | null} keys Those that changed.
   * @param {string | undefined} removal The table of the open removal.
   */
  async function update(keys, removal) {
    const scene = await placing;
    selected = app.selected;
    stage.setScene(scene);
    const linked = cameraShowingCards(store.get("at"), stage);
    const subject = cardOf.get((keys?.has("table") ? null : removal) ?? model.names[selected]);
    if (linked) return stage.moveTo(linked);
    stage.open(subject ?? 0, Boolean(keys));
  }

  const legend = [
    leftOut > 0 && h("span", {}, t("changes.onlyInLists", { count: leftOut })),
    edgeMarks.some((mark) => mark & DASHED) && declaredLegend(),
    edgeMarks.some((mark) => mark & FAILING) && failingLegend(),
    ...changeLegend(changed, edgeMarks),
  ];
  const footer = statusBar(
    [
      [graph.count, "table"],
      [from.length, "edge"],
    ],
    legend,
  );
  return { stage, update, element: h("div", { class: "sheet-card changes-graph" }, stage.element, footer) };
}
