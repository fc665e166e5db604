// Chooses the tables and rows that stand for a trace, and joins them.

import { formatList } from "../../core/format.js";
import { t } from "../../core/text.js";
import { TRANSFORMS } from "../../model/steps.js";
import { fitCode } from "../../paint/text.js";
import { TRANSFORM_WORDS } from "../../sql/step-list.js";
import { DASHED, DOWNSTREAM, PLAIN, ROW_LINE, SELECTED, UPSTREAM } from "../../stage/scene.js";
import { describeReader } from "./readers.js";

/** @typedef {import("../../model/trace.js").Hop} Hop */
/** @typedef {import("../../stage/scene.js").Row & {column: number, hops: Hop[], facts: string[]}} ColumnRow A column of -1 holds the rest. */
/** @typedef {ReturnType<typeof traceCards>} TraceCards */

export const HEADING = 44;
const DETAIL_LINE = 16;
const TYPE_EMS = 9;
/** A row drops its type if it would be longer than this. */
const ROW_LETTERS = 34;
const MOST_ROWS = 8;
const MOST_OWN_ROWS = 24;
const BLANK_ROW = { column: -1, note: "", facts: [], colour: "text", detail: "", top: 0, height: 0 };
const TONES = { upstream: UPSTREAM, downstream: DOWNSTREAM };

/**
 * @param {import("../../model/columns.js").Columns} columns
 * @param {Hop[]} hops
 * @param {object} options
 * @param {number} options.table The one that the trace starts in. It is the first card.
 * @param {number[]} options.origins
 * @param {boolean} options.single One column was chosen, rather than the whole table.
 * @param {number} options.mostTables On each side, the nearest first.
 * @param {Set<number>} options.opened Tables that show every row.
 * @param {import("./readers.js").Reader[]} options.readers Their cards follow the tables' cards.
 * @param {import("../../model/steps.js").Steps} options.steps
 */
export function traceCards(columns, hops, { table, origins, single, mostTables, opened, readers, steps }) {
  const { tableOf } = columns;
  /** Each column's tone, the nearest first. */
  const tones = new Map(origins.map((column) => [column, single ? SELECTED : PLAIN]));
  const members = new Map([[table, [...origins]]]);
  const all = new Set([table]);
  const room = { upstream: mostTables, downstream: mostTables };
  for (const { from, to, side } of hops) {
    const far = side === "upstream" ? from : to;
    const tone = tones.get(far);
    all.add(tableOf[far]);
    if (!members.has(tableOf[far]) && room[side]-- > 0) members.set(tableOf[far], []);
    if (!members.has(tableOf[far])) continue;
    if (tone === undefined) members.get(tableOf[far])?.push(far);
    if (tone !== SELECTED && tone !== PLAIN) tones.set(far, (tone ?? 0) | TONES[side]);
  }

  /** @type {Map<number, {card: number, row: ColumnRow}>} */
  const places = new Map();
  const inferred = [...members.values()].map((held) => columns.allInferred(held));
  const rows = [...members].map(([owner, held], card) => {
    const most = opened.has(owner) ? Infinity : card || single ? MOST_ROWS : MOST_OWN_ROWS;
    const count = held.length > most + 1 ? most : held.length;
    /** @type {(column: number, title: string, stands: number[]) => ColumnRow} */
    const rowFor = (column, title, stands) => {
      const tone = stands.reduce((sum, other) => sum | (tones.get(other) ?? 0), 0);
      const guessed = columns.inferred.has(column);
      const type = columns.type(column);
      const remark = guessed && !inferred[card] ? t("trace.inferred") : fitCode(type, TYPE_EMS);
      const note = columns.isRows(column) ? t("trace.allColumnsNote") : remark;
      const facts = [type, columns.description(column), guessed ? t("trace.inferredName") : ""];
      const colour = column < 0 ? "accent" : "text";
      const row = { ...BLANK_ROW, column, title, note, facts, tone, colour, hops: [] };
      for (const other of stands) places.set(other, { card, row });
      return row;
    };
    const named = held.slice(0, count).sort((a, b) => +columns.isRows(a) - +columns.isRows(b) || a - b);
    const made = named.map((column) => rowFor(column, columns.label(column), [column]));
    const rest = held.slice(count);
    return rest.length ? [...made, rowFor(-1, t("trace.moreColumns", { count: rest.length }), rest)] : made;
  });

  /** @type {{from: number, to: number, ends: [ColumnRow, ColumnRow], tone: number, mark: number, hop?: Hop}[]} */
  const links = [];
  /** @type {Map<ColumnRow, Set<ColumnRow>>[]} The direct links so far, and the indirect ones. */
  const joined = [new Map(), new Map()];
  for (const hop of hops) {
    const [source, target] = [places.get(hop.from), places.get(hop.to)];
    if (hop.implied || !source || !target) continue;
    target.row.hops.push(hop);
    const targets = joined[+hop.indirect].get(source.row) ?? new Set();
    if (source.row === target.row || targets.has(target.row)) continue;
    joined[+hop.indirect].set(source.row, targets.add(target.row));
    const [tone, mark] = [TONES[hop.side], hop.indirect ? DASHED : 0];
    links.push({ from: source.card, to: target.card, ends: [source.row, target.row], tone, mark, hop });
  }

  const drawnReaders = readers
    .filter((reader) => [...reader.columns].some((column) => places.has(column)))
    .slice(0, mostTables);
  for (const reader of drawnReaders) {
    /** @type {ColumnRow} */
    const row = { ...BLANK_ROW, title: describeReader(reader), tone: DOWNSTREAM, hops: [] };
    const to = rows.push([row]) - 1;
    const sources = new Map(
      [...reader.columns].map((column) => [places.get(column)?.row, places.get(column)]),
    );
    const mark = reader.isDashboard ? DASHED : 0;
    for (const source of sources.values()) {
      if (source) links.push({ from: source.card, to, ends: [source.row, row], tone: DOWNSTREAM, mark });
    }
  }

  const heights = Float32Array.from(rows, (cardRows) => {
    let top = HEADING;
    for (const row of cardRows) {
      if (row.column >= 0) {
        row.detail = summarize(row.hops);
        const transforms = new Set(row.hops.flatMap((hop) => steps.transforms(hop.edge)));
        const transform = TRANSFORMS.findLast((other) => transforms.has(other));
        if (transform) {
          const word = TRANSFORM_WORDS[transform];
          const both = [row.note, word].filter(Boolean).join(" · ");
          row.note =
            row.note === t("trace.inferred") || row.title.length + both.length <= ROW_LETTERS ? both : word;
          row.facts.push(
            t("trace.valueIs", {
              transforms: formatList(
                [...transforms].map((kind) => TRANSFORM_WORDS[kind]),
                "disjunction",
              ),
            }),
          );
        }
      }
      Object.assign(row, { top, height: ROW_LINE + (row.detail ? DETAIL_LINE : 0) });
      top += row.height;
    }
    return top;
  });
  return {
    tables: [...members.keys()],
    tableCount: all.size,
    readers: drawnReaders,
    readerCount: readers.length,
    rows,
    inferred,
    heights,
    links,
  };
}

/**
 * The one line under a column's name: what computes it, or else what bears on it.
 * @param {Hop[]} hops
 */
function summarize(hops) {
  const direct = hops.filter((hop) => !hop.indirect);
  const texts = new Set((direct.length ? direct : hops).map((hop) => hop.expression));
  const [first] = [...texts].filter(Boolean);
  if (!first) return "";
  const expression = first.replace(/\s+/g, " ");
  return texts.size > 1 ? t("trace.oneOf", { count: texts.size, expression }) : expression;
}
