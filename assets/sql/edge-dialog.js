import { fill, h } from "../core/dom.js";
import { joinClauses } from "../core/format.js";
import { icon } from "../core/icons.js";
import { localized, t } from "../core/text.js";
import { statementsOfEdge, statementsOnTheWay } from "../model/steps.js";
import { showWideDialog } from "../ui/dialog.js";
import { loading } from "../ui/notice.js";
import { pagedList } from "../ui/paged-list.js";
import { tableRow } from "../ui/table-row.js";
import { VirtualList } from "../ui/virtual-list.js";
import { edgeLink } from "./dialog-links.js";
import { statementBlock } from "./statement.js";

/** @typedef {import("../model/model.js").Model} Model */

/** @param {Model} model */
export function explainsEdges(model) {
  return model.hasPart("sql") || (model.hasPart("details") && (model.about.sources?.length ?? 0) > 1);
}

/**
 * What a stage of tables does when an edge is clicked, if the report has any SQL or tells its sources apart.
 * @param {import("../app.js").App} app
 * @param {() => {tables: ArrayLike<number>, graph: {from: Int32Array, to: Int32Array}} | null} shown
 */
export function edgeOpener({ model, store }, shown) {
  if (!explainsEdges(model)) return undefined;
  return (/** @type {number} */ edge) => {
    const now = shown();
    if (now) store.set(edgeLink(model, now.tables[now.graph.from[edge]], now.tables[now.graph.to[edge]]));
  };
}

/**
 * The SQL that makes one table feed another. One line stands for both ways of a two-way pair, so both show.
 * @param {Model} model
 * @param {number} from
 * @param {number} to
 */
export function showEdgeSql(model, from, to) {
  const edges = [model.edgeBetween(from, to), model.edgeBetween(to, from)];
  const sections = edges.flatMap((edge) => (edge < 0 ? [] : [edgeSql(model, edge)]));
  return showWideDialog(t("edge.title"), ...sections);
}

/**
 * A table's edges in a list, beside the SQL of the one chosen.
 * @param {Model} model
 * @param {number} table
 */
export function showTableSql(model, table) {
  const edges = /** @type {const} */ (["upstream", "downstream"]).flatMap((side) => {
    const { start, target, edge } = model.adjacency(side);
    return Array.from(target.subarray(start[table], start[table + 1]), (other, at) => ({
      side,
      other,
      edge: edge[start[table] + at],
    }));
  });
  const shown = h("div", {}, edgeSql(model, edges[0].edge));
  /** @type {VirtualList} */
  const list = new VirtualList({
    label: t("edge.list"),
    count: edges.length,
    row: (index) =>
      tableRow(model, edges[index].other, edges[index].side === "upstream" ? t("edge.in") : t("edge.out")),
    onPick(index) {
      list.activate(index);
      fill(shown, edgeSql(model, edges[index].edge));
    },
  });
  const dialog = showWideDialog(
    t("edge.around", { table: model.names[table] }),
    h("div", { class: "edge-browser" }, list.element, shown),
  );
  list.element.focus();
  return dialog;
}

/**
 * @param {Model} model
 * @param {number} edge
 */
export function edgeSql(model, edge) {
  const tables = {
    upstream: model.names[model.graph.from[edge]],
    downstream: model.names[model.graph.to[edge]],
  };
  const body = h("div", {}, loading(t("edge.opening")));
  /** @type {Promise<[import("../model/data.js").SqlPart | null, import("../model/data.js").StepsPart | null]>} */
  const parts = Promise.all([model.part("sql"), model.part("steps")]);
  parts.then(([part, steps]) => {
    const statements = statementsOfEdge(model, part, edge);
    if (!part || !statements.length) {
      const why = t("edge.noStatement");
      return fill(body, h("p", { class: "muted" }, why));
    }
    /** @param {number} at */
    const block = (at) =>
      h(
        "div",
        { class: "blocks" },
        statementsOnTheWay(part, steps, at).map((statement) => statementBlock(statement, tables)),
      );
    return fill(body, pagedList(statements, block));
  });
  return h(
    "div",
    { class: "edge-sql" },
    h(
      "h3",
      {},
      h("mark", { class: "upstream" }, tables.upstream),
      icon("downstream"),
      h("span", { class: "spoken" }, t("edge.feeds")),
      h("mark", { class: "downstream" }, tables.downstream),
      model.declared.has(edge) && h("span", { class: "tag indirect" }, t("edge.declared")),
      model.failing.has(edge) && h("span", { class: "tag indirect" }, t("edge.failing")),
    ),
    edgeSources(model, edge),
    body,
  );
}

/**
 * @param {Model} model
 * @param {number} edge
 */
function edgeSources(model, edge) {
  const element = h("p", { class: "edge-sources muted", hidden: true });
  model.part("details").then((/** @type {import("../model/data.js").DetailsPart | null} */ details) => {
    const sources = (details?.edge_sources?.[edge] ?? []).flatMap((at) => model.about.sources?.[at] ?? []);
    element.textContent = t("edge.sources", {
      sources: joinClauses(sources.map(({ kind, label }) => `${localized(label)} (${localized(kind)})`)),
    });
    element.hidden = !sources.length;
  });
  return element;
}
