import { fill, h } from "../core/dom.js";
import { splitName } from "../core/format.js";
import { t, tParts } from "../core/text.js";
import { openSteps } from "../model/steps.js";
import { hopLink } from "../sql/dialog-links.js";
import { expressionBlock, stepList, transformTag } from "../sql/step-list.js";
import { actionButton } from "../ui/buttons.js";
import { pagedList } from "../ui/paged-list.js";

const FIRST_INPUTS = 8;
const FIRST_STATEMENTS = 5;

/**
 * How the traced column is computed: the steps of each statement that fills it, and the columns that it comes from.
 * @param {import("../app.js").App} app
 * @param {import("../model/columns.js").Columns} columns
 * @param {number} column
 */
export function computedSection({ model, store }, columns, column) {
  const name = columns.label(column);
  const element = h("div", {
    class: "computed-column",
    role: "group",
    "aria-label": t("panel.howComputed", { name }),
  });
  const edges = columns.edgesInto(column).filter((edge) => !columns.indirect[edge]);
  /** @param {number} input */
  const nameOf = (input) => columns.shortName(model, input);
  /** @param {number} input */
  const label = (input) => {
    const table = h("span", { class: "muted" }, `${splitName(model.names[columns.tableOf[input]]).short}.`);
    return h("span", {}, table, h("wbr"), columns.label(input));
  };
  /** @param {number} edge */
  const open = (edge) =>
    store.set(hopLink(model, columns, { from: columns.from[edge], to: column, indirect: false }));
  openSteps(model).then(async (steps) => {
    const derivations = await steps.derivations(edges);
    /** @param {number} edge */
    const input = (edge) =>
      h(
        "div",
        { class: "computed-input" },
        actionButton(label(columns.from[edge]), () => open(edge), {
          class: "step-location",
          "aria-label": nameOf(columns.from[edge]),
          title: t("panel.showSqlOf", { name: model.names[columns.tableOf[columns.from[edge]]] }),
        }),
        steps.transforms(edge).map(transformTag),
      );
    /** @param {number} at */
    const derivation = (at) =>
      h(
        "div",
        {},
        h(
          "h4",
          {},
          derivations.length > 1
            ? t("panel.statementSteps", {
                number: at + 1,
                total: derivations.length,
                count: derivations[at].steps.length,
              })
            : t("panel.steps", { count: derivations[at].steps.length }),
        ),
        stepList(derivations[at].steps, nameOf, (step) => open(step.edge)),
      );
    // A report without steps still has the last expression of each edge.
    const expressions = derivations.length ? [] : [...new Set(edges.map((edge) => columns.expression(edge)))];
    fill(
      element,
      h(
        "h3",
        {},
        h("span", {}, tParts("panel.howComputed", { name: h("code", {}, name) })),
        h("span", { class: "muted" }, columns.type(column)),
      ),
      derivations.length > 0 && pagedList([...derivations.keys()], derivation, FIRST_STATEMENTS),
      expressions.map(expressionBlock),
      edges.length
        ? [
            h("h4", {}, t("panel.upstreamColumns", { count: edges.length })),
            pagedList(edges, input, FIRST_INPUTS),
          ]
        : h("p", { class: "muted" }, t("panel.noInputs")),
    );
  });
  return element;
}
