// SQL may write one schema as both `raw` and `RAW`. Groups of tables need one spelling of it.

/** Schemas are also grouped by the words that their names start with, such as `ods_`. */
const WORD_END = /[_-]|$/g;

/**
 * Chooses how to show each schema. A database or a schema keeps the letter case in which it is written, unless
 * it, or a prefix that it shares with others, is written in several ways. It then takes its stored name.
 * @param {Map<string, string>} storedOf The stored name of each written one.
 * @returns {Map<string, string>} The name to show for each stored one.
 */
export function chooseSpellings(storedOf) {
  /** @type {Map<string, string>} */
  const firstSeen = new Map();
  /** @type {Set<string>} */
  const inconsistent = new Set();
  const schemas = Array.from(storedOf, ([written, stored]) => ({ stored, parts: partsOf(written, stored) }));
  for (const { written, stored, parent, firstWord } of schemas.flatMap(({ parts }) => parts)) {
    for (const { index } of stored.matchAll(WORD_END)) {
      const [key, spelling] = [parent + stored.slice(0, index), written.slice(0, index)];
      if (!firstSeen.has(key)) firstSeen.set(key, spelling);
      else if (firstSeen.get(key) !== spelling) inconsistent.add(firstWord);
    }
  }
  return new Map(
    schemas.map(({ stored, parts }) => [
      stored,
      parts.map((part) => (inconsistent.has(part.firstWord) ? part.stored : part.written)).join("."),
    ]),
  );
}

/**
 * The parts of a dotted name. `parent` and `firstWord` are stored names, with all that stands before them.
 * @param {string} writtenName
 * @param {string} storedName
 */
function partsOf(writtenName, storedName) {
  const written = writtenName.split(".");
  return storedName.split(".").map((stored, at, all) => {
    const parent = `${all.slice(0, at).join(".")}.`;
    return {
      written: written[at] ?? stored,
      stored,
      parent,
      firstWord: parent + stored.slice(0, stored.search(WORD_END)),
    };
  });
}
