import { h } from "../core/dom.js";
import { formatCost, splitName } from "../core/format.js";
import { icon } from "../core/icons.js";
import { t } from "../core/text.js";
import { rankNames } from "../model/search.js";

/** @typedef {import("./combobox.js").Results} Results */

/** @type {Results} */
export const NO_RESULTS = { count: 0, close: false, row: () => [], pick() {} };

/** Slow searches wait for the typing to pause for this long. */
export const TYPING_PAUSE_MS = 200;

/**
 * The tables that match a query by their own name or their dbt model's, the more expensive first among equals.
 * @param {import("../model/model.js").Model} model
 * @param {string} query
 * @param {(table: number) => void} onPick
 * @returns {Results}
 */
export function tableResults(model, query, onPick) {
  const byName = nameResults(model, query, onPick);
  const models = model.modelNames;
  if (!models.length || !query.trim()) return byName;
  const folded = model.once("foldedModelNames", () => models.map(([, name]) => name.toLowerCase()));
  const { items, close, marks } = rankNames(folded, query);
  // A table that its own name already finds is not listed twice.
  const found = rankNames(
    Array.from(items, (item) => model.foldedNames[models[item][0]]),
    query,
  );
  const listed = new Set(found.close && !close ? [] : found.items);
  const others = items.filter((_, at) => !listed.has(at));
  /** @type {Results} */
  const byModel = {
    count: others.length,
    close,
    row(index) {
      const [table, name] = models[others[index]];
      return resultRow(
        model.kindOf(table),
        markedName(name, marks(folded[others[index]])),
        t("result.dbtModel"),
      );
    },
    pick: (index) => onPick(models[others[index]][0]),
  };
  return joinResults([byName, byModel]);
}

/**
 * @param {import("../model/model.js").Model} model
 * @param {string} query
 * @param {(table: number) => void} onPick
 * @returns {Results}
 */
function nameResults(model, query, onPick) {
  const { items, close, marks } = rankNames(model.foldedNames, query, model.figures.own_cost);
  return {
    count: items.length,
    close,
    row(index) {
      const table = items[index];
      const name = markedName(model.names[table], marks(model.foldedNames[table]));
      const cost = model.figure("own_cost", table);
      return resultRow(model.kindOf(table), name, cost ? formatCost(cost, model.about) : "");
    },
    pick: (index) => onPick(items[index]),
  };
}

/**
 * Results of several kinds as one list. Near misses are dropped when any kind has a true match.
 * @param {Results[]} kinds
 * @returns {Results}
 */
export function joinResults(kinds) {
  const close = kinds.every((kind) => kind.close || !kind.count);
  const kept = kinds.filter((kind) => close || !kind.close);
  /** @type {(index: number) => [Results, number]} */
  const locate = (index) => {
    let kind = 0;
    while (index >= kept[kind].count) index -= kept[kind++].count;
    return [kept[kind], index];
  };
  return {
    count: kept.reduce((sum, { count }) => sum + count, 0),
    close,
    pending: kinds.find((kind) => kind.pending)?.pending,
    row(index) {
      const [kind, at] = locate(index);
      return kind.row(at);
    },
    pick(index) {
      const [kind, at] = locate(index);
      kind.pick(at);
    },
  };
}

/**
 * @param {string} iconName
 * @param {Node} name
 * @param {string} note
 */
export function resultRow(iconName, name, note) {
  return [icon(iconName), name, note && h("span", { class: "row-note number" }, note)];
}

/**
 * Part of a text, with the matched letters marked.
 * @param {string} text
 * @param {Uint8Array} marks
 */
export function markedRuns(text, marks, start = 0, end = text.length) {
  const runs = [];
  for (let at = start + 1; at <= end; at++) {
    if (at < end && marks[at] === marks[start]) continue;
    const run = text.slice(start, at);
    runs.push(marks[start] ? h("mark", {}, run) : run);
    start = at;
  }
  return runs;
}

/**
 * A name's last part and then, dimmed, what qualifies it, with the matched letters marked.
 * @param {string} name
 * @param {Uint8Array} marks
 * @param {{schema: string, short: string}} [parts]
 */
export function markedName(name, marks, { schema, short } = splitName(name)) {
  return h(
    "span",
    { class: "row-name clipped", title: name },
    h("b", {}, markedRuns(name, marks, name.length - short.length)),
    " ",
    h("span", {}, markedRuns(name, marks, 0, schema.length)),
  );
}
