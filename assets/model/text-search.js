// Finds words in many long texts, such as descriptions, without holding up the typing.

/** How many texts are searched before the browser gets a turn. */
const AT_A_TIME = 10_000;

/** @param {string} query */
export function wordsOf(query) {
  return query.toLowerCase().match(/\S+/g) ?? [];
}

/**
 * Makes a function that finds the texts that hold every word, in any letter case. A word may be part of a longer
 * one, since Chinese has no spaces. The function gives up, and returns null, once its signal is aborted.
 * @param {(string | null)[]} texts
 */
export function textFinder(texts) {
  /** @type {string[]} */
  const folded = [];
  /** @type {(words: string[], signal: AbortSignal) => Promise<number[] | null>} */
  return async (words, signal) => {
    const found = [];
    for (let start = 0; start < texts.length; start += AT_A_TIME) {
      if (start) await new Promise((resolve) => setTimeout(resolve));
      if (signal.aborted) return null;
      for (let at = start; at < Math.min(start + AT_A_TIME, texts.length); at++) {
        folded[at] ??= texts[at]?.toLowerCase() ?? "";
        if (words.every((word) => folded[at].includes(word))) found.push(at);
      }
    }
    return found;
  };
}

/**
 * 1 for each letter of a text that is in the first match of a word, or in its last.
 * @param {string} text
 * @param {string[]} words
 */
export function marksOf(text, words, { last = false } = {}) {
  const marks = new Uint8Array(text.length);
  for (const word of words) {
    const start = last ? text.toLowerCase().lastIndexOf(word) : text.toLowerCase().indexOf(word);
    if (start >= 0) marks.fill(1, start, start + word.length);
  }
  return marks;
}
