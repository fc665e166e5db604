import { fill, h } from "../core/dom.js";
import { splitName } from "../core/format.js";
import { icon } from "../core/icons.js";
import { t } from "../core/text.js";
import { openColumns } from "../model/columns.js";
import { openSteps } from "../model/steps.js";
import { describeHop } from "../model/trace.js";
import { actionButton } from "../ui/buttons.js";
import { showWideDialog } from "../ui/dialog.js";
import { loading } from "../ui/notice.js";
import { pagedList } from "../ui/paged-list.js";
import { NO_DIALOG } from "./dialog-links.js";
import { edgeSql } from "./edge-dialog.js";
import { goToLines, linesHolding } from "./marked-lines.js";
import { statementBlock } from "./statement.js";
import { expressionBlock, stepList, transformTag } from "./step-list.js";

/** @typedef {import("../app.js").App} App */
/** @typedef {import("../model/columns.js").Columns} Columns */
/** @typedef {import("../model/steps.js").Step} Step */

/**
 * How one column feeds another: the steps, beside every statement on the way.
 * @param {App} app
 * @param {number} upstream A table.
 * @param {number} table
 * @param {string[]} link The two columns' names, and "indirect" for an indirect use.
 */
export function showHop(app, upstream, table, link) {
  const body = h("div", {}, loading(t("step.opening")));
  const dialog = showWideDialog(t("hop.title"), body);
  Promise.all([openColumns(app.model), openSteps(app.model)]).then(async ([columns, steps]) => {
    const { model } = app;
    const [from, to] = [columns.find(upstream, link[0]), columns.find(table, link[1] ?? "")];
    const indirect = link[2] === "indirect";
    const edge = from < 0 || to < 0 ? undefined : columns.edgeBetween(from, to, indirect);
    const implied = edge === undefined && upstream === table && to >= 0 && columns.isRows(from);
    if (edge === undefined && !implied) {
      const ends = {
        from: `${model.names[upstream]}.${link[0]}`,
        to: `${model.names[table]}.${link[1] ?? ""}`,
      };
      return fill(body, h("p", { class: "muted" }, t("edge.noneBetween", ends)));
    }
    const heading = h(
      "p",
      { class: "hop-ends" },
      traceButton(app, columns, from),
      icon("downstream"),
      h("span", { class: "spoken" }, t("edge.feeds")),
      traceButton(app, columns, to),
      indirect && h("span", { class: "tag indirect" }, t("hop.indirect")),
      edge !== undefined && steps.transforms(edge).map(transformTag),
    );
    const derivations = edge === undefined ? [] : await steps.derivations([edge], from);
    if (derivations.length) {
      dialog.classList.add("widest");
      const tables = { upstream: model.names[upstream], downstream: model.names[table] };
      /** @param {number} at */
      const block = (at) =>
        h(
          "div",
          { class: "derivation" },
          derivations.length > 1 &&
            h("h3", {}, t("hop.statement", { number: at + 1, count: derivations.length })),
          stepsBesideSql(derivations[at], tables, (column) => columns.shortName(model, column)),
        );
      return fill(body, heading, pagedList([...derivations.keys()], block));
    }
    const expression = edge === undefined ? "" : columns.expression(edge);
    const tableEdge = model.edgeBetween(upstream, table);
    return fill(
      body,
      heading,
      h(
        "div",
        { class: "hop-detail" },
        expressionBlock(expression) || describeHop({ expression, implied, indirect }),
      ),
      tableEdge >= 0 && edgeSql(model, tableEdge),
    );
  });
  return dialog;
}

/**
 * @param {import("../model/steps.js").Derivation} derivation
 * @param {{upstream: string, downstream: string}} tables
 * @param {(column: number) => string} nameOf
 */
function stepsBesideSql({ steps, statements, resultLines }, tables, nameOf) {
  /** @param {Step} step */
  const rangesOf = ({ textLines, statement, expression }) =>
    textLines ? [textLines] : linesHolding(statement.text ?? "", expression ?? "");
  const blocks = new Map(
    statements.map((statement) => {
      const ranges = steps.filter((step) => step.statement === statement).flatMap(rangesOf);
      if (statement === statements.at(-1)) ranges.push(...resultLines);
      return [statement, statementBlock(statement, tables, ranges)];
    }),
  );
  /** @param {Step} step */
  const show = (step) => {
    const block = blocks.get(step.statement);
    const run = block?.querySelector(`[data-line="${rangesOf(step)[0]?.[0]}"]`);
    if (run instanceof HTMLElement) goToLines(run);
    else block?.focus();
  };
  return [stepList(steps, nameOf, show), h("div", { class: "blocks" }, [...blocks.values()])];
}

/**
 * @param {App} app
 * @param {Columns} columns
 * @param {number} column
 */
function traceButton(app, columns, column) {
  const table = columns.tableOf[column];
  const { qualifier } = splitName(app.model.names[table]);
  const name = columns.shortName(app.model, column);
  const trace = () => {
    app.trace(table, columns.names[column], NO_DIALOG);
    app.focusView();
  };
  const label = h("span", {}, h("span", { class: "muted" }, qualifier), name);
  return actionButton(label, trace, { "aria-label": t("hop.trace", { name }), title: t("hop.traceIt") });
}
