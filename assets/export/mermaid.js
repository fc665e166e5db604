import { t } from "../core/text.js";
import { buildAdjacency } from "../layout/adjacency.js";
import { fitCode } from "../paint/text.js";
import { centreOf } from "../stage/camera.js";
import { BOTH, DASHED, DOWNSTREAM, FAILING, SELECTED, UPSTREAM } from "../stage/scene.js";

/** @typedef {import("./svg.js").Shown} Shown */

// Mermaid's defaults for `maxEdges` and `maxTextSize`, past which it draws nothing. The rest is for styles.
const MOST_EDGES = 500;
const MOST_CHARACTERS = 50_000 - 1000;
const CODE_EMS = 48;

/** @type {Record<number, [string, string]>} */
const CLASSES = {
  [UPSTREAM]: ["upstream", "fill:#ffeddb,stroke:#d9640a"],
  [DOWNSTREAM]: ["downstream", "fill:#daf5fa,stroke:#0891b2"],
  [BOTH]: ["cycle", "fill:#ffeddb,stroke:#0891b2"],
  [SELECTED]: ["selected", "fill:#ffffff,stroke:#191d27,stroke-width:2px"],
};

/**
 * A flowchart of the scene, or of as much around the selection or the middle of the view as Mermaid will draw.
 * @param {Shown} given
 * @returns {{text: string, cards: number, count: number}}
 */
export function toMermaid(given) {
  const shown = rowsAsCards(given);
  const { scene, highlight } = shown;
  const { count, from, to } = scene.graph;
  const sides = [buildAdjacency(count, to, from), buildAdjacency(count, from, to)];
  /** @type {(card: number) => Int32Array[]} */
  const neighbours = (card) =>
    sides.map(({ start, target }) => target.subarray(start[card], start[card + 1]));
  /** @type {Map<number, string>} */
  const ids = new Map();
  /** @type {string[][]} */
  const [nodes, edges] = [[], []];
  const tones = new Set();
  let size = literal(scene.leftOut ?? "").length + (scene.caption?.length ?? 0);
  for (const card of nearestFirst(shown, neighbours)) {
    const id = `n${ids.size}`;
    const { title, subtitle, figure } = scene.card(card);
    const label = [title, subtitle, figure].flatMap((line) => (line ? [literal(line)] : [])).join("<br>");
    const tone = highlight?.cards[card];
    const node = `  ${id}["${label || " "}"]${tone ? `:::${CLASSES[tone][0]}` : ""}`;
    const links = sides
      .flatMap(({ start, edge }) => [...edge.subarray(start[card], start[card + 1])])
      .filter((edge) => ids.has(from[edge]) || ids.has(to[edge]))
      .map((edge) => {
        const marks = scene.edgeMarks[edge];
        const arrow = marks & FAILING ? `-. ${t("export.failingEdge")} .->` : marks & DASHED ? "-.->" : "-->";
        return `  ${ids.get(from[edge]) ?? id} ${arrow} ${ids.get(to[edge]) ?? id}`;
      });
    size += [node, ...links].join("\n").length + 1;
    if (size > MOST_CHARACTERS || edges.length + links.length > MOST_EDGES) break;
    ids.set(card, id);
    nodes.push(node);
    edges.push(...links);
    if (tone) tones.add(tone);
  }
  const styles = [...tones].map((tone) => `  classDef ${CLASSES[tone].join(" ")},color:#191d27`);
  const note =
    ids.size < count
      ? [`  %% ${t("export.mermaidComment", { shown: String(ids.size), total: String(count) })}`]
      : [];
  if (scene.caption) note.unshift(`  %% ${scene.caption.replace(/[^\p{L}\p{N} _.,·]/gu, " ")}`);
  // A node, because a comment does not show in the drawn diagram.
  const leftOut = scene.leftOut ? [`  leftOut>"${literal(scene.leftOut)}"]`] : [];
  const text = ["flowchart LR", ...note, ...leftOut, ...nodes, ...edges, ...styles, ""].join("\n");
  return { text, cards: ids.size, count };
}

/**
 * Mermaid's nodes have no rows, so each row becomes a node that names its card.
 * @param {Shown} shown
 * @returns {Shown}
 */
function rowsAsCards(shown) {
  const { scene, highlight } = shown;
  const { rows, edgeRows, layout } = scene;
  if (!rows || !edgeRows || !highlight) return shown;
  const all = rows.flatMap((held, card) => held.map((row) => ({ row, card })));
  const places = new Map(all.map(({ row }, at) => [row, at]));
  const [from, to] = [0, 1].map((end) => Int32Array.from(edgeRows, (ends) => places.get(ends[end]) ?? 0));
  const x = Float32Array.from(all, ({ card }) => layout.x[card]);
  const y = Float32Array.from(all, ({ card, row }) => layout.y[card] + row.top);
  /** @param {number} at */
  const card = (at) => {
    const { title, note, detail } = all[at].row;
    const owner = scene.card(all[at].card);
    const subtitle = [owner.subtitle, owner.title].filter(Boolean).join(".");
    return { title: note ? `${title} · ${note}` : title, subtitle, figure: fitCode(detail, CODE_EMS) };
  };
  return {
    ...shown,
    scene: { ...scene, card, graph: { count: all.length, from, to }, layout: { ...layout, x, y } },
    highlight: { ...highlight, cards: Uint8Array.from(all, ({ row }) => row.tone) },
  };
}

/**
 * Every card, spreading along edges from the selection or the middle of the view. Lit cards come first.
 * @param {Shown} shown
 * @param {(card: number) => Int32Array[]} neighbours
 */
function* nearestFirst({ scene: { layout, regions }, highlight, camera }, neighbours) {
  const [x, y] = centreOf(camera);
  for (const region of regions?.leaves ?? []) regions?.place(region);
  const distance = layout.x.map((left, card) =>
    highlight?.cards[card] === SELECTED ? -1 : Math.hypot(left - x, layout.y[card] - y),
  );
  const seeds = Array.from(distance.keys()).sort((a, b) => distance[a] - distance[b]);
  const seen = new Uint8Array(seeds.length);
  for (const litOnly of highlight ? [true, false] : [false]) {
    /** @type {(card: number) => boolean} */
    const claim = (card) => {
      if (seen[card] || (litOnly && !highlight?.cards[card])) return false;
      seen[card] = 1;
      return true;
    };
    for (const seed of seeds) {
      const queue = claim(seed) ? [seed] : [];
      for (const card of queue) {
        yield card;
        for (const side of neighbours(card)) for (const next of side) if (claim(next)) queue.push(next);
      }
    }
  }
}

/**
 * Writes as an entity code whatever Mermaid, Markdown or HTML could read as syntax. That spares letters,
 * digits and a separator between them, except where it would make a link or a `direction` statement.
 * @param {string} name
 */
function literal(name) {
  // Mermaid finds maths, line breaks and icons after decoding, so an invisible joiner must break those up.
  const text = name.replace(/\$(?=\$)|\\(?=n)|:(?=fa-)/g, "$&\u2060");
  return text.replace(/[^\p{L}\p{N}]/gu, (character, at) => {
    const before = text.slice(0, at);
    const between = /[\p{L}\p{N}]$/u.test(before) && /^[\p{L}\p{N}]/u.test(text.slice(at + 1));
    const harmless = between ? "_.,-/ " : /\S$/.test(before) ? " " : "";
    const plain = `${harmless}·`.includes(character) && !/(www|direction)$/i.test(before);
    return plain ? character : `#${character.codePointAt(0)};`;
  });
}
