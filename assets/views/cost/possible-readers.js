import { h } from "../../core/dom.js";
import { t } from "../../core/text.js";
import { statementsOfEdge } from "../../model/steps.js";
import { statementRow, usesSection } from "../../sql/uses.js";
import { pagedList } from "../../ui/paged-list.js";

/** @typedef {import("../../model/model.js").Model} Model */

/**
 * What may read the tables that a list offers, though the history shows no such read.
 * @param {Model} model
 * @param {number[]} unread Tables to stop. Any use but a write could be a reader.
 * @param {number[]} overbuilt Tables to run less often. They are known to be read, so only gaps matter.
 */
export function possibleReaders(model, unread, overbuilt) {
  const [toStop, offered] = [new Set(unread), new Set([...unread, ...overbuilt])];
  /** @type {import("../../model/uses.js").UseTest} */
  const mayRead = (table, _, kind) =>
    toStop.has(table) ? kind !== "write" : offered.has(table) && kind === "gap";
  return [usesSection(model, mayRead, { title: t("cost.savings.mayRead") }), declaredReaders(model, offered)];
}

/**
 * @param {Model} model
 * @param {Set<number>} offered
 */
function declaredReaders(model, offered) {
  const { from, to } = model.graph;
  const edges = [...model.declared].filter((edge) => offered.has(from[edge]));
  if (!edges.length) return null;
  const title = t("cost.savings.declared");
  const count = h("span", { class: "muted number" }, t("cost.edges", { count: edges.length }));
  const element = h(
    "section",
    { class: "uses", "aria-label": title, tabindex: 0 },
    h("h3", {}, `${title} `, count),
  );
  model.part("sql").then((/** @type {import("../../model/data.js").SqlPart | null} */ part) => {
    /** @param {number} edge */
    const row = (edge) => {
      const [at] = statementsOfEdge(model, part, edge);
      const [read, written] = [model.names[from[edge]], model.names[to[edge]]];
      const statement = { source: part?.sources[at] ?? written, line: part?.lines[at] ?? null };
      return statementRow(
        t("cost.savings.use"),
        false,
        statement,
        t("cost.savings.readsToBuild", { read, written }),
      );
    };
    element.append(pagedList(edges, row));
  });
  return element;
}
