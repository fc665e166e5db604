// Finds the part in which similar names differ, so that it can stay visible when the names are cut short.

import { splitName } from "../../core/format.js";

/** @typedef {[before: string, differing: string, after: string]} Split */

/** Names that share fewer letters than this at their start can be told apart at any width. */
const LEAST_SHARED = 6;

/**
 * Splits each text around the word at which it first differs from the text that is most like it.
 * @param {Iterable<string>} texts
 * @param {number} leastShared A text that shares fewer first letters with every other is left out.
 */
function splitAtDifferences(texts, leastShared) {
  const sorted = [...new Set(texts)].sort();
  /** @type {Map<string, Split>} */
  const splits = new Map();
  if (sorted.length < 2) return splits;
  sorted.forEach((text, index) => {
    const shared = Math.max(sharedLength(text, sorted[index - 1]), sharedLength(text, sorted[index + 1]));
    if (shared < leastShared) return;
    const start = text.slice(0, shared).search(/[\p{L}\p{N}]{0,4}$/u);
    const end = shared + (text.slice(shared).match(/^.[\p{L}\p{N}]{0,6}/u)?.[0].length ?? 0);
    splits.set(text, [text.slice(0, start), text.slice(start, end), text.slice(end)]);
  });
  return splits;
}

/** @param {string} text */
function sharedLength(text, other = "") {
  let length = 0;
  for (const letter of text) {
    if (!other.startsWith(letter, length)) break;
    length += letter.length;
  }
  return length;
}

/**
 * Returns a function that gives, for one of the names, where its short name differs from similar short names,
 * and where its schema differs from those of names with the same short name. Either is undefined if there is
 * nothing to confuse it with.
 * @param {string[]} names
 * @returns {(name: string) => {short?: Split, schema?: Split}}
 */
export function differencesAmong(names) {
  /** @type {Map<string, Set<string>>} */
  const schemas = new Map();
  for (const name of new Set(names)) {
    const { schema, short } = splitName(name);
    schemas.set(short, (schemas.get(short) ?? new Set()).add(schema));
  }
  const shorts = splitAtDifferences(schemas.keys(), LEAST_SHARED);
  /** @type {Map<string, Map<string, Split>>} */
  const schemaSplits = new Map();
  return (name) => {
    const { schema, short } = splitName(name);
    const splits = schemaSplits.get(short) ?? splitAtDifferences(schemas.get(short) ?? [], 0);
    schemaSplits.set(short, splits);
    return { short: shorts.get(short), schema: splits.get(schema) };
  };
}

/**
 * For a card, which cuts off the end of its text: drops the middle of a long shared start instead.
 * @param {string} text
 * @param {Split} [split]
 */
export function keepDifference(text, split) {
  const before = [...(split?.[0] ?? "")];
  return split && before.length > 14 ? `${before.slice(0, 9).join("")}…${split[1]}${split[2]}` : text;
}
