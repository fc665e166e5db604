import { h } from "../core/dom.js";
import { formatCompact, formatCount } from "../core/format.js";
import { icon } from "../core/icons.js";
import { t, tParts } from "../core/text.js";
import { CHANGE_LOOKS } from "../model/changes.js";
import { FIGURES, figureUnit } from "../model/figures.js";
import { changeOf } from "../stage/scene.js";
import { ownerLegend } from "./owners.js";
import { kindLabel } from "./table-facts.js";

/** @typedef {import("../model/model.js").Model} Model */

/** @type {Record<string, string>} The text for each kind of thing that is counted. */
const COUNTED = {
  table: "count.tables",
  edge: "count.edges",
  layer: "count.layers",
  subgraph: "count.subgraphs",

  hop: "count.hops",
};

/**
 * The strip under a graph: counts at the left, the legend at the right.
 * @param {[number, string][]} counts Each with what it counts: a key of COUNTED.
 * @param {import("../core/dom.js").Child[]} legend
 */
export function statusBar(counts, legend) {
  const items = counts.map(([count, noun]) =>
    h("span", {}, tParts(COUNTED[noun], { count, number: h("b", { class: "number" }, formatCount(count)) })),
  );
  return h(
    "div",
    { class: "status-bar", role: "group", "aria-label": t("legend.label") },
    h("div", { class: "counts" }, items),
    h("div", { class: "legend" }, legend),
  );
}

/**
 * What the colours and icons of table cards mean. It lists only what this report has.
 * @param {Model} model
 * @param {{key: string, scale: import("../model/cost-scale.js").CostScale | null, byOwner?: boolean}} colours
 */
export function tableLegend(model, { key, scale, byOwner }) {
  return [
    legendItem("upstream", t("legend.upstream"), "upstream"),
    legendItem("downstream", t("legend.downstream"), "downstream"),
    model.twoWay.includes(1) && legendItem("twoWay", t("legend.twoWay"), "two-way"),
    model.declared.size > 0 && declaredLegend(),
    model.failing.size > 0 && failingLegend(),
    Boolean(model.changes?.tables_added.length || model.changes?.edges_added.length) && changeItem("added"),
    ...model.kindsPresent
      .filter((kind) => kind !== "table")
      .map((kind) => legendItem(kind, kindLabel(kind), "text")),
    ...(byOwner ? ownerLegend(model) : []),
    !byOwner &&
      scale &&
      scaleLegend(
        `${FIGURES[key].label}${FIGURES[key].isCost ? ", " : ""}${figureUnit(key, model.about)}`,
        scale,
      ),
  ];
}

/** @param {import("../model/changes.js").Change} change */
function changeItem(change) {
  return legendItem(
    CHANGE_LOOKS[change].icon,
    t("legend.change", { change: CHANGE_LOOKS[change].word }),
    change,
  );
}

/**
 * The marks of change that a scene has.
 * @param {Map<number, import("../model/changes.js").Change>} changed
 * @param {Uint8Array} edgeMarks
 */
export function changeLegend(changed, edgeMarks) {
  const shown = new Set([...changed.values(), ...Array.from(edgeMarks, changeOf)]);
  return /** @type {const} */ (["added", "removed"]).filter((change) => shown.has(change)).map(changeItem);
}

export function failingLegend() {
  return legendItem("failing", t("legend.failing"), "danger");
}

export function declaredLegend() {
  return legendItem("dashed", t("legend.declared"), "muted");
}

/**
 * @param {string} iconName
 * @param {string} label
 * @param {string} colour A theme token.
 */
export function legendItem(iconName, label, colour) {
  return h("span", { class: colour }, h("span", { style: `color:var(--${colour})` }, icon(iconName)), label);
}

/**
 * @param {string} label
 * @param {import("../model/cost-scale.js").CostScale} scale
 */
export function scaleLegend(label, { bounds }) {
  const steps = [0, ...bounds].flatMap((bound, step) => [
    h("span", { class: "number" }, formatCompact(bound)),
    h("span", { class: "swatch", style: `background:var(--cost-${step + 1})` }),
  ]);
  return h("span", { class: "scale" }, h("span", {}, label), steps);
}
