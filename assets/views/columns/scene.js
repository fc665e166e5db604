import { h } from "../../core/dom.js";
import { t } from "../../core/text.js";
import { measureGraph } from "../../layout/layers.js";
import { describeHop } from "../../model/trace.js";
import { paintRowCard } from "../../paint/row-card.js";
import { highlighted } from "../../sql/highlight.js";
import { runLayout } from "../../stage/run-layout.js";
import { BOTH, createScene, ROW_LINE, SELECTED } from "../../stage/scene.js";
import { tableCard } from "../table-scene.js";
import { HEADING } from "./cards.js";

/** The aspect is so narrow that no column of cards is ever wrapped. */
const SIZES = { cardWidth: 196, cardHeight: HEADING, columnGap: 48, rowGap: 16, aspect: 0.001 };
const FEW_LAYERS = 3;
const ROOMY = { ...SIZES, cardWidth: 240, columnGap: 130 };
/** Cards widen for long names, up to this. */
const WIDEST_CARD = 320;
const LETTER_WIDTH = 7;
const CARD_PADDING = 24;
const MOST_BOLD_LINKS = 40;
const MOST_IN_TOOLTIP = 3;

/**
 * Places the tables of a trace. The links between two tables share one route, and part at its ends.
 * @param {import("../../model/model.js").Model} model
 * @param {import("./cards.js").TraceCards} cards
 * @param {string} caption
 */
export async function traceScene(model, { tables, readers, rows, inferred, heights, links }, caption) {
  const count = rows.length;
  const keys = [...new Set(links.flatMap(({ from, to }) => (from === to ? [] : [from * count + to])))];
  const pairs = new Map(keys.map((key, pair) => [key, pair]));
  const between = {
    count,
    from: Int32Array.from(keys, (key) => Math.floor(key / count)),
    to: Int32Array.from(keys, (key) => key % count),
  };
  const { layer, layerCount } = measureGraph(between);
  /** @param {number} card */
  const heading = (card) => {
    const reader = readers[card - tables.length];
    if (!reader)
      return { ...tableCard(model, tables[card]), figure: inferred[card] ? t("trace.inferred") : "" };
    const [subtitle, icon] = reader.isDashboard ? ["dbt exposure", "dashboard"] : [reader.source, "path"];
    return { title: reader.name, subtitle, icon, figure: "" };
  };
  const usual = layerCount <= FEW_LAYERS ? ROOMY : SIZES;
  const longest = rows.reduce(
    (most, held, card) =>
      held.reduce(
        (length, row) => Math.max(length, row.title.length + (row.note?.length ?? 0)),
        Math.max(most, heading(card).title.length),
      ),
    0,
  );
  const needed = Math.min(WIDEST_CARD, longest * LETTER_WIDTH + CARD_PADDING);
  const sizes = { ...usual, cardWidth: Math.max(usual.cardWidth, needed) };
  const placed = await runLayout(between, { ...sizes, heights, layers: layer });
  const routeStart = new Int32Array(links.length + 1);
  /** @type {number[]} */
  const points = [];
  links.forEach(({ from, to, ends }, link) => {
    const pair = pairs.get(from * count + to);
    const [first, end] = pair === undefined ? [0, 0] : placed.routeStart.subarray(pair, pair + 2);
    const route = placed.routePoints.slice(2 * first, 2 * end);
    if (route.length && placed.x[to] <= placed.x[from]) {
      // A route that doubles back turns beside each card, and must do so level with the row.
      [from, to].forEach((card, side) => {
        const last = route.length - 1;
        for (const at of side ? [last, last - 2] : [1, 3]) {
          const beside = Math.abs(route[at] - placed.y[card] - heights[card] / 2) < heights[card] / 4;
          if (beside) route[at] = placed.y[card] + ends[side].top + ROW_LINE / 2;
        }
      });
    }
    points.push(...route);
    routeStart[link + 1] = points.length / 2;
  });
  const scene = createScene({
    ...sizes,
    caption,
    heights,
    rows,
    graph: {
      count,
      from: Int32Array.from(links, ({ from }) => from),
      to: Int32Array.from(links, ({ to }) => to),
    },
    layout: { ...placed, routeStart, routePoints: Float32Array.from(points) },
    edgeWidths: links.length > MOST_BOLD_LINKS ? new Float32Array(links.length).fill(1) : undefined,
    edgeRows: links.map(({ ends }) => ends),
    edgeMarks: Uint8Array.from(links, ({ mark }) => mark),
    card: heading,
    paintCard: paintRowCard,
    tooltip: (card, row) =>
      card >= tables.length
        ? readerTooltip(readers[card - tables.length])
        : rowTooltip(
            model.names[tables[card]],
            rows[card].find((other) => other === row),
          ),
  });
  const tones = rows.map((held, card) =>
    card ? held.reduce((sum, { tone }) => sum | tone, 0) & BOTH : SELECTED,
  );
  return {
    scene,
    highlight: { cards: Uint8Array.from(tones), edges: Uint8Array.from(links, ({ tone }) => tone) },
  };
}

/** @param {import("./readers.js").Reader} reader */
function readerTooltip({ name, source, isDashboard }) {
  const remark = isDashboard ? t("reader.exposure") : t("reader.query");
  return h("div", {}, h("strong", {}, name), h("span", { class: "muted" }, source), h("p", {}, remark));
}

/**
 * @param {string} table
 * @param {import("./cards.js").ColumnRow} [row]
 */
function rowTooltip(table, row) {
  if (!row || row.column < 0) {
    const action = row ? t("trace.clickRest") : t("trace.clickTable");
    return h("div", {}, h("strong", {}, table), h("span", { class: "muted" }, action));
  }
  const hops = [...new Map(row.hops.map((hop) => [describeHop(hop), hop])).values()];
  const more = hops.length - MOST_IN_TOOLTIP;
  return h(
    "div",
    {},
    h("strong", {}, row.title),
    h("span", { class: "muted" }, table),
    row.facts.map((fact) => fact && h("p", {}, fact)),
    hops
      .slice(0, MOST_IN_TOOLTIP)
      .map((hop) =>
        h("p", { class: "tooltip-code" }, hop.expression ? highlighted(hop.expression) : describeHop(hop)),
      ),
    more > 0 && h("p", { class: "muted" }, t("trace.moreInList", { count: more })),
  );
}
