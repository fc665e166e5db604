import { groupByKey } from "../layout/adjacency.js";

const MOST_WORDS = 30;
const NO_MATCH = 3;

/**
 * Finds columns by the words of a query. Each word must be in the column's name or its table's, and at least
 * one in the column's. A whole name ranks first, and then its start.
 * @param {import("./model.js").Model} model
 * @param {import("./columns.js").Columns} columns
 */
export function columnFinder(model, columns) {
  // Most names repeat from table to table, so a query reads each just once.
  /** @type {Map<string, number>} */
  const ids = new Map();
  const nameIds = Int32Array.from(columns.names, (name) => {
    if (!ids.has(name)) ids.set(name, ids.size);
    return ids.get(name) ?? 0;
  });
  const distinct = Array.from(ids.keys(), (name) => name.toLowerCase());

  /** @param {string} query */
  return (query) => {
    const words = (query.toLowerCase().match(/[^\s.]+/g) ?? []).slice(0, MOST_WORDS);
    /** @param {string} name A bit for each word that it holds. */
    const held = (name) =>
      words.reduce((bits, word, at) => (name.includes(word) ? bits | (1 << at) : bits), 0);
    const inName = distinct.map(held);
    const inTable = words.length > 1 ? model.foldedNames.map(held) : [];
    const nameRanks = distinct.map((name, id) => {
      if (!inName[id]) return NO_MATCH;
      return words.includes(name) ? 0 : words.some((word) => name.startsWith(word)) ? 1 : 2;
    });
    const all = 2 ** words.length - 1;
    const ranks = nameIds.map((id, column) =>
      (inName[id] | (inTable[columns.tableOf[column]] ?? 0)) === all ? nameRanks[id] : NO_MATCH,
    );
    const { start, members } = groupByKey(ranks, NO_MATCH + 1);
    return { items: members.subarray(0, start[NO_MATCH]), words };
  };
}
