// The overview in words: the trail above the canvas, the list beside it and the counts under it.

import { h } from "../../core/dom.js";
import { icon } from "../../core/icons.js";
import { t } from "../../core/text.js";
import { definitionOf, FIGURES, figureUnit } from "../../model/figures.js";
import { ownerLegend } from "../../ui/owners.js";
import { scaleLegend, statusBar } from "../../ui/status-bar.js";
import { VirtualList } from "../../ui/virtual-list.js";
import { linksInWords } from "./scene.js";
import { contentsOf, costIsUnknown, costOf, MEMBER_TEXT, nounOf, shareOf, titleOf } from "./wording.js";

/** @typedef {import("./warehouse.js").Area} Area */
/** @typedef {import("./warehouse.js").Warehouse} Warehouse */
/** @typedef {import("./arrange.js").Arrangement} Arrangement */

/**
 * The state that opens an area.
 * @param {Area} area
 */
export function opening({ id }, skip = 0) {
  return {
    view: "schemas",
    in: id === "*" ? null : id,
    skip: skip ? String(skip) : null,
    table: null,
    at: null,
  };
}

/**
 * @param {import("../../core/store.js").Store} store
 * @param {Warehouse} warehouse
 * @param {Area[]} trail
 * @param {Arrangement} arrangement
 */
export function trailBar(store, warehouse, trail, { members, skip, next }) {
  const open = trail[trail.length - 1];
  /** @type {(label: string, patch: import("../../core/store.js").Patch) => HTMLElement} */
  const link = (label, patch) => h("a", { href: store.link(patch) }, label);
  const steps = trail.slice(0, -1).map((area) => link(titleOf(warehouse, area), opening(area)));
  const cost = costOf(warehouse, open);
  const facts = [
    contentsOf(open),
    cost && t("map.costPerDay", { cost }),
    open.size < warehouse.total * 0.9995 &&
      !costIsUnknown(open) &&
      t(cost ? "map.shareOfCost" : "map.shareOfTables", { share: shareOf(warehouse, open) }),
    warehouse.filtered && t("map.filtered"),
  ];
  const range = t("map.range", { first: skip + 1, last: next, count: members.length });
  return [
    h(
      "nav",
      { "aria-label": t("map.breadcrumb") },
      steps,
      h("h2", { "aria-current": "location" }, titleOf(warehouse, open)),
    ),
    h("p", { class: "muted", role: "status" }, facts.filter(Boolean).join(" · ")),
    h(
      "div",
      { class: "overview-pages" },
      next - skip < members.length && h("span", { class: "muted number" }, range),
      skip > 0 && link(t("map.first"), opening(open)),
      next < members.length && link(t("map.next"), opening(open, next)),
      open.tables &&
        !open.isFolder &&
        warehouse.hasCost &&
        link(t("map.listAll"), {
          view: "cost",
          [open.byOwner ? "owner" : "schema"]: open.id,
          table: null,
          at: null,
        }),
    ),
  ];
}

/**
 * Every member of the open area, and then its neighbours.
 * @param {Warehouse} warehouse
 * @param {Area} open
 * @param {Arrangement} arrangement
 * @param {(member: import("./warehouse.js").Member) => void} pick
 */
export function sideLists(warehouse, open, arrangement, pick) {
  const { model, sizeOf, colours } = warehouse;
  const { members, shown } = arrangement;
  const noun = nounOf(members);
  const figure = figureShown(warehouse, open);
  const order = figure
    ? FIGURES[figure].label.replace(/^[A-Z][a-z]/, (start) => start.toLowerCase())
    : open.tables
      ? t("map.orderEdges")
      : t("map.orderSize");
  const heading = t(MEMBER_TEXT[noun].heading, { order });
  const largest = sizeOf(members[0]) || 1;
  /** @param {number} index */
  const row = (index) => {
    const member = members[index];
    const isTable = typeof member === "number";
    const card = shown.indexOf(member);
    const name = isTable ? model.names[member] : member.id;
    const note =
      isTable && !colours().scale ? t("map.edges", { count: sizeOf(member) }) : costOf(warehouse, member);
    return [
      h("b", { class: "clipped", title: name }, titleOf(warehouse, member)),
      h("span", { class: "number" }, !isTable && costIsUnknown(member) ? t("panel.unknown") : note),
      !isTable && h("small", { class: "clipped" }, contentsOf(member)),
      !isTable && h("small", { class: "number" }, shareOf(warehouse, member)),
      h("i", { style: `--part:${(100 * sizeOf(member)) / largest}%` }),
      card >= 0 &&
        h("span", { class: "spoken" }, linksInWords(warehouse, open, arrangement, card, 12).join(" ")),
    ];
  };
  const list = new VirtualList({
    label: heading,
    count: members.length,
    rowHeight: open.tables ? 34 : 52,
    row,
    onPick: (index) => pick(members[index]),
  });
  const unit = figure && h("span", { class: "muted", title: definitionOf(figure, model) }, t("map.perDay"));
  const parts = [h("section", { class: "overview-members" }, h("h3", {}, heading, unit), list.element)];
  for (const [side, label] of [
    ["upstream", t("map.fedBy")],
    ["downstream", t("map.feeds")],
  ]) {
    const neighbours = arrangement.neighbours.filter((one) => one.side === side && one.area !== open);
    if (!neighbours.length) continue;
    const { element } = new VirtualList({
      label,
      count: neighbours.length,
      rowHeight: 26,
      row: (index) => [
        h("span", { class: "row-name clipped" }, h("b", {}, titleOf(warehouse, neighbours[index].area))),
        h("span", { class: "row-note number" }, t("map.edges", { count: neighbours[index].weight })),
      ],
      onPick: (index) => pick(neighbours[index].area),
    });
    const scope =
      shown.length < members.length &&
      h("span", { class: "muted" }, t("map.forThoseInView", { count: shown.length }));
    parts.push(
      h("section", { class: `overview-neighbours ${side}` }, h("h3", {}, icon(side), label, scope), element),
    );
  }
  return { parts, list };
}

/**
 * @param {Warehouse} warehouse
 * @param {Area} open
 * @param {Arrangement} arrangement
 */
export function overviewStatus(warehouse, open, { shown, links, drawn, neighbours, context }) {
  const { colours, model } = warehouse;
  const scale = open.tables && colours().scale;
  const figure = figureShown(warehouse, open);
  const measure = figure
    ? t("map.measure", { figure: FIGURES[figure].label, unit: figureUnit(figure, model.about) })
    : t("map.numberOfTables");
  const bar = statusBar(
    [],
    [
      drawn.some(({ weight }) => weight > 1) &&
        h("span", {}, h("i", { class: "overview-weight" }), t("map.widerLinks")),
      warehouse.coloursByOwner
        ? h("span", { class: "legend" }, ownerLegend(model))
        : open.tables
          ? scale && scaleLegend(measure, scale)
          : h("span", {}, h("i", { class: "swatch", style: "background:var(--cost-4)" }), measure),
    ],
  );
  const faint = links.length - drawn.length;
  const leaving = context.length ? 0 : neighbours.reduce((sum, { weight }) => sum + weight, 0);
  /** @type {(key: string, count: number) => HTMLElement} */
  const counted = (key, count) => h("span", {}, t(key, { count }));
  // The card of the tables with no owner is not an owner.
  const cards = shown.filter((one) => typeof one === "number" || !one.byOwner || one.id).length;
  bar.firstElementChild?.append(
    counted(MEMBER_TEXT[nounOf(shown)].count, cards),
    counted("map.links", drawn.length),
    ...(faint ? [counted("map.faintLinks", faint)] : []),
    ...(leaving ? [counted(warehouse.byOwner ? "map.edgesToOwners" : "map.edgesToSchemas", leaving)] : []),
  );
  return bar;
}

/**
 * The key of the figure on the open area's cards, or null when they have none.
 * @param {Warehouse} warehouse
 * @param {Area} open
 */
function figureShown({ colours, hasCost, summed }, open) {
  if (open.tables) return colours().scale ? colours().key : null;
  return hasCost ? summed : null;
}
