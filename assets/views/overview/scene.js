import { h } from "../../core/dom.js";
import { formatCompact, formatMoney, lowerBound } from "../../core/format.js";
import { t } from "../../core/text.js";
import { COST_LEVELS } from "../../model/cost-scale.js";
import { FIGURES, formatFigure } from "../../model/figures.js";
import { ownerLevel } from "../../model/levels.js";
import { createScene, DOWNSTREAM, SELECTED, TWO_WAY, UPSTREAM } from "../../stage/scene.js";
import { tableTooltip } from "../../ui/table-facts.js";
import { tableCard } from "../table-scene.js";
import { graphOf, MORE_ROOM, SIZES } from "./arrange.js";
import { facePainter } from "./paint.js";
import {
  contentsOf,
  costIsUnknown,
  costOf,
  MEMBER_TEXT,
  neighbourTitle,
  nounOf,
  shareOf,
  titleOf,
} from "./wording.js";

/** @typedef {import("./warehouse.js").Area} Area */
/** @typedef {import("./warehouse.js").Warehouse} Warehouse */
/** @typedef {import("./arrange.js").Arrangement} Arrangement */
/** @typedef {import("./paint.js").Face} Face */

const WIDEST_LINK = 9;
const NAMED_LINKS = 4;

/**
 * Cards are the members in view, their neighbours, and last the one that leads to more, if any.
 * @param {Warehouse} warehouse
 * @param {Area} open
 * @param {Arrangement} arrangement
 */
export function overviewScene(warehouse, open, arrangement) {
  const { model, colours, sizeOf } = warehouse;
  const { members, shown, context, drawn, rest, preview } = arrangement;
  const largest = sizeOf(members[0]) || 1;
  /** @type {Face[]} */
  const faces = [
    ...shown.map((member) =>
      typeof member === "number"
        ? tableCard(model, member, colours())
        : areaFace(warehouse, member, largest, preview),
    ),
    ...context.map((merged) => ({
      title: neighbourTitle(warehouse, open, merged),
      subtitle: t(merged[0].side === "upstream" ? "map.edgesIn" : "map.edgesOut", {
        count: merged.reduce((sum, { weight }) => sum + weight, 0),
      }),
      outside: true,
    })),
  ];
  let { layout, heights } = arrangement;
  if (rest.length) {
    faces.push({
      title: t("map.more", { count: rest.length }),
      subtitle: t(MEMBER_TEXT[nounOf(rest)].next),
      outside: true,
    });
    const lowest = shown.reduce(
      (/** @type {number} */ low, _, card) => (layout.y[card] > layout.y[low] ? card : low),
      0,
    );
    const x = Float32Array.of(...layout.x, layout.x[lowest]);
    const y = Float32Array.of(...layout.y, layout.height + MORE_ROOM - SIZES.cardHeight);
    layout = { ...layout, x, y, height: layout.height + MORE_ROOM };
    heights = Float32Array.of(...heights, SIZES.cardHeight);
  }
  const levels = new Uint8Array(faces.length);
  shown.forEach((member, card) => {
    if (typeof member === "number") levels[card] = colours().levels[member];
    else if (warehouse.coloursByOwner) levels[card] = ownerLevel(model, mainOwner(model, member));
    else if (warehouse.hasCost) levels[card] = Math.ceil((COST_LEVELS * member.size) / largest);
  });
  const heaviest = Math.max(drawn[0]?.weight ?? 0, 12);
  return createScene({
    ...SIZES,
    cardWidth: arrangement.cardWidth,
    graph: graphOf(drawn, faces.length),
    layout,
    heights,
    levels,
    edgeWidths: Float32Array.from(
      drawn,
      ({ weight }) => 1 + (context.length ? 0.5 : 1) * (WIDEST_LINK - 1) * ((weight - 1) / heaviest) ** 0.7,
    ),
    edgeMarks: Uint8Array.from(drawn, (link) =>
      drawn.some(({ from, to }) => from === link.to && to === link.from) ? TWO_WAY : 0,
    ),
    card: (card) => faces[card],
    paintCard: facePainter(faces),
    tooltip(card) {
      const member = shown[card];
      if (member === undefined) return null;
      if (typeof member === "number") return tableTooltip(model, member);
      return areaTooltip(warehouse, member, linksInWords(warehouse, open, arrangement, card, NAMED_LINKS));
    },
  });
}

/**
 * @param {Warehouse} warehouse
 * @param {Area} area
 * @param {number} largest The size of a full bar.
 * @param {number} preview
 * @returns {Face}
 */
function areaFace(warehouse, area, largest, preview) {
  const { hasCost } = warehouse;
  const [cost, share] = [costOf(warehouse, area), shareOf(warehouse, area)];
  const card = { title: titleOf(warehouse, area), subtitle: contentsOf(area), icon: area.kind };
  // What costs nothing needs no bar, and takes less room.
  if (!area.size) return { ...card, subtitle: contentsOf({ ...area, schemas: undefined }), area: null };

  return {
    ...card,
    figure: cost ? `${cost} · ${share}` : share,
    area: {
      amount: hasCost ? t("map.costPerDay", { cost }) : share,
      briefAmount: hasCost ? cost : share,
      share: hasCost ? share : t("map.ofAllTables"),
      bar: area.size / largest,
      preview: largestIn(warehouse, area, preview),
      brief: area.schemas && contentsOf({ ...area, schemas: undefined }),
    },
  };
}

/**
 * The schemas or tables that add most to an area's figure, found without sorting them all.
 * @param {Warehouse} warehouse
 * @param {Area} area
 * @param {number} most
 */
function largestIn(warehouse, area, most) {
  /** @type {{member: import("./warehouse.js").Member, size: number}[]} */
  const top = [];
  const { costs, hasCost, sizeOf } = warehouse;
  for (const member of most ? (area.schemas ?? area.tables ?? []) : []) {
    const size = hasCost && typeof member === "number" ? (costs?.[member] ?? 0) : sizeOf(member);
    if (top.length === most && size <= top[most - 1].size) continue;
    top.push({ member, size });
    top.sort((a, b) => b.size - a.size).splice(most);
  }
  return top.map(({ member, size }) => {
    const isPartial = typeof member === "number" ? costs?.[member] === null : member.isPartial;
    const isKnown = (hasCost || area.schemas) && !costIsUnknown({ size, isPartial });
    return {
      member,
      title: titleOf(warehouse, member),
      figure: isKnown ? lowerBound(isPartial, formatCompact(size)) : "",
    };
  });
}

/**
 * What feeds a card and what it feeds, the faint links too: "Fed by raw (12 edges), clean (1 edge)".
 * @param {Warehouse} warehouse
 * @param {Area} open
 * @param {Arrangement} arrangement
 * @param {number} card
 */
export function linksInWords(warehouse, open, { shown, links, neighbours }, card, most = Infinity) {
  return /** @type {const} */ ([
    ["map.fedByList", "upstream", "to", "from"],
    ["map.feedsList", "downstream", "from", "to"],
  ]).flatMap(([key, side, near, far]) => {
    const ends = [
      ...links
        .filter((link) => link[near] === card && link[far] < shown.length)
        .map((link) => ({ title: titleOf(warehouse, shown[link[far]]), weight: link.weight })),
      ...neighbours
        .filter((neighbour) => neighbour.side === side && neighbour.edges.has(card))
        .map((one) => ({ title: neighbourTitle(warehouse, open, [one]), weight: one.edges.get(card) ?? 0 })),
    ].sort((a, b) => b.weight - a.weight);
    const named = ends
      .slice(0, most)
      .map(({ title, weight }) => t("map.withEdges", { name: title, count: weight }));
    if (ends.length > most) named.push(t("map.andMore", { count: ends.length - most }));
    return named.length ? [t(key, { list: named.join(t("map.listSeparator")) })] : [];
  });
}

/**
 * @param {Warehouse} warehouse
 * @param {Area} area
 * @param {string[]} links
 */
function areaTooltip(warehouse, area, links) {
  const { summed, hasCost, model } = warehouse;
  const money = formatMoney(area.size, model.about);
  const cost = t(money ? "map.costWithMoney" : "map.costShare", {
    figure: FIGURES[summed].label,
    cost: lowerBound(area.isPartial, formatFigure(summed, area.size, model.about)),
    money,
    share: shareOf(warehouse, area),
  });
  return h(
    "div",
    { class: "overview-tip" },
    h("strong", {}, area.id || titleOf(warehouse, area)),
    h("span", { class: "muted" }, contentsOf(area)),
    hasCost && !costIsUnknown(area) && h("p", {}, cost),
    links.map((sentence) => h("p", { class: "muted" }, sentence)),
  );
}

/**
 * Lights a table's lineage among the tables in view, and the neighbours that it touches directly.
 * @param {import("../../stage/scene.js").Highlight} lit The tables'.
 * @param {Arrangement} arrangement
 */
export function lightNeighbours(lit, { shown, context }) {
  const selected = lit.cards.indexOf(SELECTED);
  context.forEach((merged, index) => {
    if (!merged.some(({ edges }) => edges.has(selected))) return;
    lit.cards[shown.length + index] = merged[0].side === "upstream" ? UPSTREAM : DOWNSTREAM;
  });
  return lit;
}

/**
 * The owner of more than half of an area's tables, or null.
 * @param {import("../../model/model.js").Model} model
 * @param {Area} area
 */
function mainOwner({ owners }, area) {
  const counts = new Int32Array(owners.names.length + 1);
  for (const { tables = [] } of area.schemas ?? [area])
    for (const table of tables) counts[owners.tables[table] + 1]++;
  return owners.names[counts.findIndex((count) => count > area.count / 2) - 1] ?? null;
}
