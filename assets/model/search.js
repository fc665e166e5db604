// Ranks names against what was typed. It knows nothing of what the names belong to.

import { indexes } from "../layout/adjacency.js";
import { largestFirst } from "./ranking.js";

/**
 * @typedef {object} Matches
 * @property {Int32Array} items Indexes of the names, best first.
 * @property {boolean} close Nothing matched as typed, so these are near misses.
 * @property {(name: string) => Uint8Array} marks 1 for each matched letter of a lower-case name.
 */

/** @typedef {(name: string) => {end: number, edits: number} | null} WordFinder */

const WORST_RANK = 500;
const WORST_PLACE = 4;
const LONGEST_FUZZY_WORD = 32;

/** @type {WeakMap<object, Int32Array>} */
const weightOrders = new WeakMap();

/**
 * The names that hold every word of the query, or else those that do but for a typo or a separator.
 * @param {string[]} names In lower case.
 * @param {string} query
 * @param {ArrayLike<number | null> | null} [weights] The heavier of two equal matches comes first.
 * @returns {Matches}
 */
export function rankNames(names, query, weights) {
  const typed = query.trim().toLowerCase();
  let words = typed.split(/\s+/).filter(Boolean);
  let finders = words.map((word) => wordFinder(word, 0));
  const order = heaviestFirst(names, weights);
  let items = sorted(names, order, (name) => exactRank(name, words, typed));
  const close = !items.length;
  if (close) {
    // An input method may give full-width letters and its own full stop.
    words = typed.normalize("NFKC").match(/[^\s._\-。`"]+/g) ?? words;
    finders = words.map((word) => wordFinder(word, typosAllowed(word)));
    const longestLast = words.map((_, at) => at).sort((a, b) => words[a].length - words[b].length);
    items = sorted(names, order, (name) => closeRank(name, words, finders, longestLast));
  }
  return {
    items,
    close,
    marks(name) {
      const marks = new Uint8Array(name.length);
      words.forEach((word, index) => {
        const end = finders[index](name)?.end ?? 0;
        for (let at = Math.max(end - word.length, 0); at < end; at++) {
          if (word.includes(name[at])) marks[at] = 1;
        }
      });
      return marks;
    },
  };
}

/**
 * Sorted once for each set of weights, so that a keystroke sorts nothing.
 * @param {string[]} names
 * @param {ArrayLike<number | null> | null | undefined} weights
 */
function heaviestFirst(names, weights) {
  const key = weights ?? names;
  const order = weightOrders.get(key) ?? largestFirst(indexes(names.length), weights);
  weightOrders.set(key, order);
  return order;
}

/**
 * The matches by rank, and within a rank in the given order.
 * @param {string[]} names
 * @param {Int32Array} order
 * @param {(name: string) => number} rankOf Lower is better, and -1 is no match.
 */
function sorted(names, order, rankOf) {
  const ranks = new Int16Array(names.length);
  const starts = new Int32Array(WORST_RANK + 2);
  for (let item = 0; item < names.length; item++) {
    const rank = Math.min(rankOf(names[item]), WORST_RANK);
    ranks[item] = rank;
    if (rank >= 0) starts[rank + 1]++;
  }
  for (let rank = 0; rank <= WORST_RANK; rank++) starts[rank + 1] += starts[rank];
  const items = new Int32Array(starts[WORST_RANK + 1]);
  for (let at = 0; at < order.length; at++) {
    const rank = ranks[order[at]];
    if (rank >= 0) items[starts[rank]++] = order[at];
  }
  return items;
}

/**
 * @param {string} name
 * @param {string[]} words
 * @param {string} typed
 */
function exactRank(name, words, typed) {
  let rank = 1;
  for (const word of words) {
    if (!name.includes(word)) return -1;
    const start = name.lastIndexOf(word);
    rank += placeOf(name, start, start + word.length);
  }
  return name === typed ? 0 : rank;
}

/**
 * @param {string} name
 * @param {string[]} words
 * @param {WordFinder[]} finders
 * @param {number[]} order Short words allow no typo, so they rule a name out soonest.
 */
function closeRank(name, words, finders, order) {
  let rank = 0;
  for (const index of order) {
    const found = finders[index](name);
    if (!found) return -1;
    rank += found.edits * (WORST_PLACE + 1) + placeOf(name, found.end - words[index].length, found.end);
  }
  return rank;
}

/**
 * How good a match is: the whole last part of the name, its start, a word in it, inside it, or the schema.
 * @param {string} name
 * @param {number} start
 * @param {number} end
 */
function placeOf(name, start, end) {
  if (name.includes(".", end)) return WORST_PLACE;
  const before = start > 0 ? name[start - 1] : ".";
  if (before === ".") return end === name.length ? 0 : 1;
  return before === "_" ? 2 : 3;
}

/**
 * A number is meant as typed. A Chinese character says about as much as two letters.
 * @param {string} word
 */
function typosAllowed(word) {
  if (word.length > LONGEST_FUZZY_WORD || /^\d+$/.test(word)) return 0;
  if (/\p{Script=Han}/u.test(word)) return Number(word.length >= 3);
  return word.length >= 8 ? 2 : Number(word.length >= 4);
}

/**
 * Finds a word in a name, with letters added, dropped, changed or swapped. It is Myers's bit-parallel edit
 * distance with Hyyrö's swaps: one pass over the name, with a bit for each letter of the word.
 * @param {string} word
 * @param {number} allowed
 * @returns {WordFinder}
 */
function wordFinder(word, allowed) {
  const places = new Int32Array(allowed ? 0x10000 : 0);
  if (allowed) for (let at = 0; at < word.length; at++) places[word.charCodeAt(at)] |= 1 << at;
  const top = word.length - 1;
  return (name) => {
    if (name.includes(word)) return { end: name.lastIndexOf(word) + word.length, edits: 0 };
    if (!allowed) return null;
    let rises = -1;
    let falls = 0;
    let same = 0;
    let previous = 0;
    let edits = word.length;
    let best = allowed;
    let end = 0;
    for (let at = 0; at < name.length; at++) {
      const equal = places[name.charCodeAt(at)];
      same = (((~same & equal) << 1) & previous) | (((equal & rises) + rises) ^ rises) | equal | falls;
      const more = falls | ~(same | rises);
      const fewer = same & rises;
      edits += ((more >>> top) & 1) - ((fewer >>> top) & 1);
      rises = (fewer << 1) | ~(same | (more << 1));
      falls = same & (more << 1);
      previous = equal;
      if (edits <= best) {
        best = edits;
        end = at + 1;
      }
    }
    return end ? { end, edits: best } : null;
  };
}
