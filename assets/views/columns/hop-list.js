import { h } from "../../core/dom.js";
import { downloadCsv } from "../../core/download.js";
import { formatCount, splitName, withoutDatabase } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { t } from "../../core/text.js";
import { describeHop } from "../../model/trace.js";
import { hopLink } from "../../sql/dialog-links.js";
import { highlighted } from "../../sql/highlight.js";
import { transformTag } from "../../sql/step-list.js";
import { DataGrid } from "../../ui/data-grid.js";

/** @typedef {import("../../model/trace.js").Hop} Hop */
/** @typedef {import("../../model/columns.js").Columns} Columns */
/** @typedef {import("../../model/steps.js").Steps} Steps */
/** @typedef {import("../../app.js").App} App */

const LONGEST_CELL = 300;

/** @param {Hop} hop */
const kindOf = (hop) => (hop.indirect ? "indirect" : "direct");

export function inferredTag(label = t("trace.inferred")) {
  const title = t("trace.inferredMeans");
  return h("span", { class: "tag", title }, label);
}

/**
 * Every hop of a trace, whether or not the canvas has room for it.
 * @param {App} app
 * @param {Columns} columns
 * @param {Steps} steps
 * @returns {DataGrid<Hop>}
 */
export function hopGrid(app, columns, steps) {
  /** @param {number} column */
  const name = (column) => {
    const table = app.model.names[columns.tableOf[column]];
    const qualifier = table.includes("/") ? splitName(table).short : withoutDatabase(table);
    const parts = [h("b", {}, columns.label(column)), " ", h("span", {}, qualifier)];
    const title = `${table}.${columns.label(column)}${columns.inferred.has(column) ? ` (${t("trace.inferred")})` : ""}`;
    return h("span", { class: "row-name clipped", title }, parts);
  };
  return new DataGrid({
    label: t("hop.list"),
    columns: [
      {
        key: "steps",
        label: t("hop.heading"),
        cell: ({ side, steps }) =>
          h(
            "span",
            { class: `hop-side ${side}` },
            icon(side),
            h(
              "span",
              { class: "spoken" },
              side === "upstream" ? t("hop.upstream") : t("hop.downstream"),
              " ",
            ),
            formatCount(steps),
          ),
      },
      { key: "from", label: t("hop.from"), cell: (hop) => name(hop.from) },
      { key: "to", label: t("hop.to"), cell: (hop) => name(hop.to) },
      {
        key: "expression",
        label: t("hop.expression"),
        cell: (hop) => [
          hop.indirect && h("span", { class: "tag indirect" }, t("hop.indirect")),
          ...steps.transforms(hop.edge).map(transformTag),
          h(
            "span",
            { class: "clipped muted", title: describeHop(hop) },
            hop.expression
              ? highlighted(hop.expression.slice(0, LONGEST_CELL))
              : steps.transforms(hop.edge).length && hop.expression === ""
                ? ""
                : describeHop(hop),
          ),
        ],
      },
    ],
    rowProps: () => ({}),
    onPick: (hop) => app.store.set(hopLink(app.model, columns, hop)),
  });
}

/**
 * @param {import("../../model/model.js").Model} model
 * @param {Columns} columns
 * @param {Hop[]} hops
 * @param {string} name
 */
export function saveHops(model, columns, hops, name) {
  /** @param {number} column */
  const cells = (column) => [model.names[columns.tableOf[column]], columns.names[column]];
  const heading = "table_name column_name upstream upstream_column kind expression side steps inferred";
  downloadCsv(`columns-${name}.csv`, [
    heading.split(" "),
    ...hops.map((hop) => [
      ...cells(hop.to),
      ...cells(hop.from),
      kindOf(hop),
      hop.expression,
      hop.side,
      hop.steps,
      columns.inferred.has(hop.to),
    ]),
  ]);
}
