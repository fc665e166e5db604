// Ranks names against what was typed. It knows nothing of what the names belong to.

/**
 * @typedef {object} Matches
 * @property {Int32Array} items Indexes of the names, best first.
 * @property {boolean} close Nothing matched as typed, so these are near misses.
 * @property {(name: string) => Uint8Array} marks 1 for each matched letter of a lower-case name.
 */

/** @typedef {(name: string) => {end: number, edits: number} | null} WordFinder */

// A match sorts as one number: its rank, then its weight, then its index.
const INDEXES = 2 ** 24;
const WEIGHTS = 2 ** 20;
const WORST_PLACE = 4;
const LONGEST_FUZZY_WORD = 32;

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
  let items = sorted(names, weights, (name) => exactRank(name, words, typed));
  const close = !items.length;
  if (close) {
    // An input method may give full-width letters and its own full stop.
    words = typed.normalize("NFKC").match(/[^\s._\-。`"]+/g) ?? words;
    finders = words.map((word) => wordFinder(word, typosAllowed(word)));
    const longestLast = words.map((_, at) => at).sort((a, b) => words[a].length - words[b].length);
    items = sorted(names, weights, (name) => closeRank(name, words, finders, longestLast));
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
 * @param {string[]} names
 * @param {ArrayLike<number | null> | null | undefined} weights
 * @param {(name: string) => number} rankOf Lower is better, and -1 is no match.
 */
function sorted(names, weights, rankOf) {
  const keys = new Float64Array(names.length);
  let count = 0;
  for (let item = 0; item < names.length; item++) {
    const rank = rankOf(names[item]);
    if (rank < 0) continue;
    const weight = Math.floor(Math.log1p(Math.max(weights?.[item] ?? 0, 0) * 1e6) * 2e4);
    keys[count++] = (Math.min(rank, 500) * WEIGHTS + Math.max(WEIGHTS - 1 - weight, 0)) * INDEXES + item;
  }
  keys.subarray(0, count).sort();
  const items = new Int32Array(count);
  for (let at = 0; at < count; at++) items[at] = keys[at] - Math.floor(keys[at] / INDEXES) * INDEXES;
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
 * How telling a match is: the whole last part of the name, its start, a word in it, inside it, or the schema.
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
