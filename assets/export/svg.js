import { svg } from "../core/dom.js";
import { formatCompact, formatCount } from "../core/format.js";
import { iconPath } from "../core/icons.js";
import { t } from "../core/text.js";
import { token } from "../core/theme.js";
import { CHANGE_LOOKS } from "../model/changes.js";
import { levelTokens } from "../model/levels.js";
import { cardLook } from "../paint/cards.js";
import { CARD_SCALE } from "../paint/regions.js";
import { traceEdge } from "../paint/route.js";
import { ROW_LOOKS } from "../paint/row-card.js";
import { fitCode, fitText } from "../paint/text.js";
import { BLOCK_TOKENS, blockOf, TONE_TOKENS } from "../paint/tones.js";
import { visibleBox } from "../stage/camera.js";
import {
  cardsIn,
  changeOf,
  createScene,
  dashesOf,
  edgeTouches,
  FAILING,
  PLAIN,
  SELECTED,
  TWO_WAY,
} from "../stage/scene.js";
import { drawMap } from "./map.js";
import { pngDensity } from "./png.js";

/** @typedef {import("../stage/scene.js").Scene} Scene */
/** @typedef {import("../stage/scene.js").Highlight} Highlight */
/** @typedef {import("../stage/scene.js").Box} Box */
/** @typedef {{title: string, figure: string}} Row */
/** @typedef {{scene: Scene, highlight: Highlight | null, camera: import("../stage/camera.js").Camera}} Shown */

/**
 * @typedef {object} Picture
 * @property {Blob} file
 * @property {number} width
 * @property {number} height
 * @property {number} cards How many it holds.
 * @property {boolean} named False when the cards are only blocks of colour.
 */

const MOST_NAMED_CARDS = 2000;
const MOST_EDGES = 20_000;
const LEAST_READABLE_DENSITY = 0.6;
const BLOCKS_SIZE = 2000;
const MARGIN = 32;
const ROW_HEIGHT = 18;
const CAPTION_HEIGHT = 32;
const LEAST_WIDTH = 560;
const CAPTION_LINE = 18;
const ARROW_HEAD = "m-5-3l5 3l-5 3";
const UNMOVED = { scale: 1, left: 0, top: 0 };

/**
 * Draws the whole scene if a picture of it can be read, and otherwise the part in view.
 * @param {Shown} shown
 * @param {string} caption
 * @returns {Picture}
 */
export function drawPicture({ scene: onStage, highlight, camera }, caption) {
  const { count } = onStage.graph;
  const whole = { left: 0, top: 0, right: onStage.layout.width, bottom: onStage.layout.height };
  const part = readable(whole, count) ? whole : overlap(whole, visibleBox(camera));
  const cards = cardsIn(onStage, part);
  const named = readable(part, cards.length);
  const { regions } = onStage;
  const scale = named ? 1 : BLOCKS_SIZE / Math.max(part.right - part.left, part.bottom - part.top);
  // Far out, a map's regions stand for its cards and edges.
  const drawsCards = !regions || scale >= CARD_SCALE;
  if (drawsCards) regions?.reveal({ scene: onStage, highlight, hovered: -1 }, part);
  const stretch = named
    ? Math.max(1, ...cards.map((card) => widthForNames(onStage, card) / onStage.cardWidth))
    : 1;
  const scene = stretch > 1 ? stretched(onStage, stretch) : onStage;
  const box = { ...part, left: part.left * stretch, right: part.right * stretch };
  const cropped =
    cards.length < count ? t("export.pictureCropped", { shown: formatCount(cards.length), count }) : "";
  const edges = chooseEdges(scene, highlight, box, drawsCards ? cards : []);
  const sampled =
    edges.drawn.length < edges.count
      ? t("export.pictureSampled", { shown: formatCount(edges.drawn.length), count: edges.count })
      : "";
  const warnings = [scene.leftOut ?? "", cropped, sampled].filter(Boolean);
  const lines = [...warnings, caption];
  const [across, down] = [box.right - box.left, box.bottom - box.top];
  const content = Math.max(across * scale, ...lines.map((line) => textWidth(line, 11, 600)));
  const width = Math.max(Math.ceil(content) + 2 * MARGIN, LEAST_WIDTH);
  const footer = CAPTION_HEIGHT + warnings.length * CAPTION_LINE;
  const height = Math.ceil(down * scale) + 2 * MARGIN + footer;
  const transform = `translate(${MARGIN} ${MARGIN}) scale(${scale}) translate(${-box.left} ${-box.top})`;
  const map =
    regions &&
    drawMap(
      { scene: onStage, highlight, camera },
      regions,
      part,
      { scale, stretch, margin: MARGIN, cards },
      ({ text, x, y, room, style }) => drawText(text, x, y + 0.36 * style.size, room, style).element,
    );
  const root = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": token("font") },
    svg("title", {}, xmlText(caption)),
    svg("rect", { width, height, fill: token("canvas") }),
    map?.under,
    drawsCards &&
      svg(
        "g",
        { transform },
        svg("g", { fill: "none" }, drawEdges(scene, highlight, edges.drawn, named)),
        named
          ? cards.map((card) => drawCard(scene, highlight, card))
          : drawBlocks(scene, highlight, cards, scale),
        named && drawUndrawnCounts(scene, cards),
      ),
    map?.over,
    svg("rect", { y: height - footer, width, height: footer, fill: token("surface") }),
    lines.map((line, at) => {
      const style = at < warnings.length ? { weight: 600, colour: "text" } : {};
      return drawText(line, MARGIN, height - footer + 20 + at * CAPTION_LINE, Infinity, style).element;
    }),
  );
  const file = new Blob([new XMLSerializer().serializeToString(root)], { type: "image/svg+xml" });
  return { file, width, height, cards: cards.length, named };
}

/** @type {(text: string | undefined, size: number, weight?: number) => number} */
const textWidth = (text = "", size, weight = 400) => fitText(xmlText(text), Infinity, weight).width * size;

/**
 * How wide a card must be to cut none of its names, since a picture has no tooltips.
 * @param {Scene} scene
 * @param {number} card
 */
function widthForNames(scene, card) {
  /** @type {import("../stage/scene.js").Card & {area?: {preview: Row[]} | null}} */
  const { title, subtitle, figure, area } = scene.card(card);
  return Math.max(
    textWidth(title, 12.5, 500) + 20,
    textWidth(subtitle, 11) + textWidth(figure, 11) + 41,
    ...(area?.preview ?? []).map((row) => textWidth(row.title, 11) + textWidth(row.figure, 11) + 25),
    ...(scene.rows?.[card] ?? []).map((row) => textWidth(row.title, 12, 500) + textWidth(row.note, 11) + 27),
  );
}

/**
 * The same scene, wider by a factor.
 * @param {Scene} scene
 * @param {number} factor
 */
function stretched(scene, factor) {
  const { layout } = scene;
  return createScene({
    ...scene,
    cardWidth: scene.cardWidth * factor,
    edgeBoxes: scene.edgeBoxes.map((value, at) => (at % 2 ? value : value * factor)),
    layout: {
      ...layout,
      width: layout.width * factor,
      x: layout.x.map((x) => x * factor),
      routePoints: layout.routePoints.map((value, at) => (at % 2 ? value : value * factor)),
    },
  });
}

/**
 * "+37" beside each card that has neighbours which are not drawn.
 * @param {Scene} scene
 * @param {number[]} cards
 */
function drawUndrawnCounts({ undrawn = [], layout, cardWidth }, cards) {
  return undrawn
    .filter(({ card, hidden }) => hidden && cards.includes(card))
    .map(({ card, side, hidden }) => {
      const [x, anchor] = side === "upstream" ? [-3, "end"] : [cardWidth + 3, "start"];
      const style = { size: 10, weight: 600, colour: `${side}-text`, anchor };
      return drawText(`+${formatCompact(hidden)}`, layout.x[card] + x, layout.y[card] + 12, Infinity, style)
        .element;
    });
}

/** @type {(box: Box, cards: number) => boolean} */
const readable = ({ left, top, right, bottom }, cards) =>
  cards <= MOST_NAMED_CARDS && pngDensity(right - left, bottom - top) >= LEAST_READABLE_DENSITY;

/**
 * The part of the scene in view, or all of it when none is.
 * @param {Box} whole
 * @param {Box} view
 */
function overlap(whole, view) {
  const [left, top] = [Math.max(whole.left, view.left), Math.max(whole.top, view.top)];
  const [right, bottom] = [Math.min(whole.right, view.right), Math.min(whole.bottom, view.bottom)];
  return left < right && top < bottom ? { left, top, right, bottom } : whole;
}

/**
 * XML cannot hold control characters, even escaped.
 * @param {string} text
 */
const xmlText = (text) => text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD");

/**
 * @param {string} text
 * @param {number} x
 * @param {number} y Its baseline.
 * @param {number} room
 */
function drawText(text, x, y, room, { size = 11, weight = 400, colour = "muted", anchor = "start" } = {}) {
  const line = fitText(xmlText(text), room / size, weight);
  const style = { "font-size": size, "font-weight": weight, "text-anchor": anchor, fill: token(colour) };
  return { element: svg("text", { x, y, ...style }, line.text), width: line.width * size };
}

/**
 * @param {Scene} scene
 * @param {Highlight | null} highlight
 * @param {number} card
 */
function drawCard(scene, highlight, card) {
  /** @type {import("../stage/scene.js").Card & {area?: {preview: Row[]} | null}} */
  const { title, subtitle = "", figure = "", icon, area } = scene.card(card);
  const [width, height, level] = [scene.cardWidth, scene.heights[card], scene.levels[card]];
  const tone = highlight?.cards[card];
  const look = cardLook(level, scene.rows && tone !== SELECTED ? undefined : tone);
  const [fill, stroke] = [look.fill, look.border].map(token);
  const colour = tone === PLAIN ? "muted" : "text";
  const middle = Math.min(scene.cardHeight, height) / 2;
  const [upper, lower] = [subtitle || figure ? middle - 4 : middle + 4, middle + 13];
  // A tall card gives its figure a line of its own, and lists its most expensive members below.
  const drop = height >= lower + ROW_HEIGHT + 6 ? ROW_HEIGHT : 0;
  const amount = drawText(figure, width - 8, lower + drop, width - 20, { colour, anchor: "end" });
  const start = icon ? 27 : 11;
  const change = scene.changed?.get(card);
  return svg(
    "g",
    { transform: `translate(${scene.layout.x[card]} ${scene.layout.y[card]})` },
    svg("title", {}, xmlText([title, subtitle, figure].filter(Boolean).join(" · "))),
    svg("rect", { width, height, rx: 6, fill, stroke, "stroke-width": tone === SELECTED ? 2 : 1 }),
    level > 0 && !highlight && svg("rect", { width: 4, height, rx: 2, fill: token(levelTokens(level).mark) }),
    drawText(title, 11, upper, width - 19, { size: 12.5, weight: 500, colour }).element,
    icon &&
      svg("path", {
        d: iconPath(icon),
        transform: `translate(10 ${lower - 10.5}) scale(0.8)`,
        fill: "none",
        stroke: token("muted"),
      }),
    subtitle && drawText(subtitle, start, lower, width - start - 13 - (drop ? 0 : amount.width)).element,
    figure && amount.element,
    change &&
      drawText(CHANGE_LOOKS[change].word, width - 4, -2, width, {
        size: 10,
        weight: 600,
        colour: change,
        anchor: "end",
      }).element,
    drawRows(area?.preview ?? [], lower + drop + 6, width, height),
    scene.rows?.[card].map((row) => drawCardRow(row, width)),
  );
}

/**
 * @param {import("../stage/scene.js").Row} row
 * @param {number} width
 */
function drawCardRow({ title, note, detail, colour, tone, top, height }, width) {
  const [fill, mark] = (ROW_LOOKS[tone] ?? ["surface", "surface"]).map(token);
  const remark = drawText(note, width - 9, 16, width, { anchor: "end" });
  const code = { x: 11, y: 31, "font-size": 10.5, "font-family": token("mono"), fill: token("muted") };
  return svg(
    "g",
    { transform: `translate(0 ${top})` },
    svg("title", {}, xmlText([title, note, detail].filter(Boolean).join(" · "))),
    svg("rect", { x: 1, width: width - 2, height: height - 1, rx: 3, fill }),
    svg("rect", { x: 1, width: 3, height: height - 1, rx: 1.5, fill: mark }),
    drawText(title, 11, 16, width - 26 - remark.width, { size: 12, weight: 500, colour }).element,
    note && remark.element,
    detail && svg("text", code, fitCode(xmlText(detail), (width - 20) / 10.5)),
  );
}

/**
 * As many rows as fit between `top` and the foot of a card.
 * @param {Row[]} rows
 * @param {number} top
 * @param {number} width
 * @param {number} height
 */
function drawRows(rows, top, width, height) {
  return rows.flatMap(({ title, figure }, row) => {
    const y = top + (row + 1) * ROW_HEIGHT;
    if (y > height - 4) return [];
    const amount = drawText(figure, width - 8, y, width, { anchor: "end" });
    return [drawText(title, 11, y, width - 24 - amount.width).element, amount.element];
  });
}

/**
 * One path for each colour, the most important on top.
 * @param {Scene} scene
 * @param {Highlight | null} highlight
 * @param {number[]} cards
 * @param {number} scale
 */
function drawBlocks({ layout, levels, cardWidth, heights }, highlight, cards, scale) {
  const paths = BLOCK_TOKENS.map(() => "");
  const width = Math.ceil(Math.max(cardWidth, 1 / scale));
  for (const card of cards) {
    const corner = `${Math.round(layout.x[card])} ${Math.round(layout.y[card])}`;
    const height = Math.ceil(Math.max(heights[card], 1 / scale));
    paths[blockOf(levels, highlight, card)] += `M${corner}h${width}v${height}h-${width}z`;
  }
  return paths.map((d, block) => d && svg("path", { d, fill: token(BLOCK_TOKENS[block]) }));
}

/**
 * The edges with an end in the picture, lit ones on top. Past MOST_EDGES, an even sample of each sort.
 * @param {Scene} scene
 * @param {Highlight | null} highlight
 * @param {Box} box
 * @param {number[]} cards
 */
function chooseEdges(scene, highlight, box, cards) {
  const { from, to } = scene.graph;
  const inPicture = new Set(cards);
  /** @type {number[][]} */
  const [plain, lit] = [[], []];
  for (let edge = 0; edge < from.length; edge++) {
    if (!edgeTouches(scene.edgeBoxes, edge, box)) continue;
    if (inPicture.has(from[edge]) || inPicture.has(to[edge]))
      (highlight?.edges[edge] ? lit : plain).push(edge);
  }
  const drawn = [plain, lit].flatMap((group) => {
    const stride = Math.ceil(group.length / MOST_EDGES);
    return group.filter((_, at) => at % stride === 0);
  });
  return { drawn, count: plain.length + lit.length };
}

/**
 * @param {Scene} scene
 * @param {Highlight | null} highlight
 * @param {number[]} edges
 * @param {boolean} named
 */
function drawEdges(scene, highlight, edges, named) {
  return edges.map((edge) => {
    const tone = highlight?.edges[edge] ?? PLAIN;
    const change = changeOf(scene.edgeMarks[edge]);
    let d = "";
    traceEdge(scene, edge, UNMOVED, (x0, y0, x1, y1, reach, reachIn = reach) => {
      d ||= `M${Math.round(x0)} ${Math.round(y0)}`;
      d += `C${[x0 + reach, y0, x1 - reachIn, y1, x1, y1].map(Math.round).join(" ")}`;
    });
    return svg("path", {
      d: named ? d + ARROW_HEAD : d,
      stroke: token(
        change ??
          (scene.edgeMarks[edge] & FAILING
            ? "danger"
            : !tone && scene.edgeMarks[edge] & TWO_WAY
              ? "two-way"
              : TONE_TOKENS[tone]),
      ),
      "stroke-width": scene.edgeWidths?.[edge] ?? (change ? 2.5 : tone && named ? 1.5 : 1),
      "stroke-opacity": (named ? 1 : 0.12) * (tone ? 1 : highlight ? 0.25 : 0.7),
      "stroke-dasharray": dashesOf(scene.edgeMarks[edge]).join(" ") || false,
      "vector-effect": !named && "non-scaling-stroke",
    });
  });
}
