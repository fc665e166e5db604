// The steps that compute a column, as a numbered list. A step names its inputs by number, so a graph of any
// shape takes one entry for each step.

import { h } from "../core/dom.js";
import { fileName, joinClauses } from "../core/format.js";
import { localized, t } from "../core/text.js";
import { actionButton } from "../ui/buttons.js";
import { highlighted } from "./highlight.js";

/** @typedef {import("../model/steps.js").Step} Step */
/** @typedef {import("../model/steps.js").Transform} Transform */

/** A long list opens on this many steps at each end. */
const AT_EACH_END = 4;
const AT_A_TIME = 100;
const MOST_INPUTS = 6;
/** A longer expression may need to scroll, so it takes the keyboard. */
const SHORT_EXPRESSION = 160;

/** @type {Record<string, string>} The other kinds are shown as they are. */
const KINDS = {
  cte: "CTE",
  branch: t("step.branch"),
  subquery: t("step.subquery"),
  variable: t("step.variable"),
  "temporary table": t("step.temporary"),
};

/** @type {Record<Transform, string>} */
const MEANINGS = {
  copied: t("step.copiedMeans"),
  renamed: t("step.renamedMeans"),
  computed: t("step.computedMeans"),
  aggregated: t("step.aggregatedMeans"),
};

/** @type {Record<Transform, string>} */
export const TRANSFORM_WORDS = {
  copied: t("step.copied"),
  renamed: t("step.renamed"),
  computed: t("step.computed"),
  aggregated: t("step.aggregated"),
};

/** @param {Transform | null | undefined} transform */
export function transformTag(transform) {
  return (
    transform &&
    h("span", { class: `tag transform ${transform}`, title: MEANINGS[transform] }, TRANSFORM_WORDS[transform])
  );
}

/**
 * @param {Step[]} steps Each after its inputs.
 * @param {(column: number) => string} nameOf Names an upstream column.
 * @param {(step: Step) => void} onShow Shows a step in its statement.
 */
export function stepList(steps, nameOf, onShow) {
  const numbers = new Map(steps.map((step, at) => [step, at + 1]));
  /** @param {Step} step */
  const item = (step) => {
    const number = numbers.get(step) ?? 0;
    const inputs = [
      ...step.inputSteps.map((input) =>
        numbers.has(input)
          ? t("step.input", { number: numbers.get(input) })
          : [input.name, input.column].filter(Boolean).join("."),
      ),
      ...step.inputColumns.map(nameOf),
    ];
    const named = { inputs: joinClauses(inputs.slice(0, MOST_INPUTS)), count: inputs.length - MOST_INPUTS };
    return h(
      "li",
      {
        class: steps[number]?.inputSteps.includes(step) ? "step feeds-next" : "step",
        value: number,
        tabindex: -1,
      },
      h("span", { class: "step-number number" }, h("span", { class: "spoken" }, t("step.spoken")), number),
      h(
        "p",
        { class: "step-name" },
        h(
          "span",
          {},
          step.column && h("b", {}, step.column, " "),
          h("span", { class: "muted" }, placeOf(step)),
        ),
        transformTag(step.transform),
      ),
      expressionBlock(step.expression),
      h(
        "p",
        { class: "step-facts muted" },
        inputs.length > 0 && h("span", {}, t(named.count > 0 ? "step.fromMore" : "step.from", named)),
        actionButton(locationOf(step), () => onShow(step), {
          class: "step-location",
          title: t("step.showIn", { source: localized(step.statement.source) }),
        }),
      ),
    );
  };
  const props = { class: "steps", "aria-label": t("step.list") };
  if (steps.length <= 3 * AT_EACH_END) return h("ol", props, steps.map(item));
  const folded = steps.slice(AT_EACH_END, -AT_EACH_END);
  const label = () => t("step.more", { count: folded.length });
  const more = actionButton(label(), () => {
    const items = folded.splice(0, AT_A_TIME).map(item);
    fold.before(...items);
    items[0].focus();
    more.textContent = label();
    if (!folded.length) fold.remove();
  });
  const fold = h("li", { class: "step folded" }, more);
  return h("ol", props, steps.slice(0, AT_EACH_END).map(item), fold, steps.slice(-AT_EACH_END).map(item));
}

/** @param {string | null} expression */
export function expressionBlock(expression) {
  if (expression === null) return h("p", { class: "muted" }, t("step.noExpression"));
  const mayScroll = expression.length > SHORT_EXPRESSION || expression.includes("\n");
  return expression && h("div", { class: "step-code", tabindex: mayScroll && 0 }, highlighted(expression));
}

/** @param {Step} step */
function placeOf({ kind, name }) {
  if (kind === "select") return t("step.inResult");
  if (kind === "indirect") return t("step.indirect");
  return t(name ? "step.inNamed" : "step.inUnnamed", { kind: KINDS[kind] ?? kind, name });
}

/** @param {Step} step */
function locationOf({ statement, fileLines }) {
  const file = localized(fileName(statement.source));
  if (!fileLines) return file;
  const [first, last] = fileLines;
  return joinClauses([
    file,
    first === last ? t("sql.line", { line: first }) : t("sql.lines", { first, last }),
  ]);
}
