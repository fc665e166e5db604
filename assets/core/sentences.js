/**
 * Translates the sentences that Python writes. Reports store them in English, so each is recognized by a template.
 *
 * | In the English | Matches | In the translation |
 * |---|---|---|
 * | `{name}` | Any text | `{name}` copies it |
 * | `{#count}` | A number or a date | `{count}` copies it |
 * | `{*reason}` | Any text | `{reason}` translates it too, if it is known |
 * | `[read|write]` | One of the choices | `{0}` copies the first group's choice, and `{0:读|写}` translates it |
 */

const CHOICES = /\[([^[\]|]*\|[^[\]]*)\]/;
const PLACEHOLDER = /\{([#*]?\w+)\}/;
const NUMBER = /^(?:\d[\d,.e+-]*|…)$/;
/** Python joins some sentences into lists, as in "2 failing, 1 late". */
const SEPARATORS = [
  ["; ", "；"],
  [", ", "，"],
];
/** How deep one sentence may lie within another. The limit keeps the time linear in the text's length. */
const MAX_DEPTH = 6;

/** @typedef {{parts: string[], fixedLength: number, translation: string}} Template Parts are fixed text and placeholders in turn. */

/**
 * A function that translates a sentence, and returns an unknown one unchanged.
 * @param {Record<string, string>} pairs Each English template, with its translation.
 * @returns {(text: string) => string}
 */
export function sentenceTranslator(pairs) {
  const templates = Object.entries(pairs)
    .flatMap(([english, translation]) => expand(english, translation, 0))
    .sort((a, b) => b.fixedLength - a.fixedLength);

  /** @type {(text: string, depth: number) => string | null} */
  function translate(text, depth) {
    if (depth > MAX_DEPTH) return null;
    for (const [separator, translated] of SEPARATORS) {
      if (!text.includes(separator)) continue;
      const items = translateAll(text.split(separator), depth + 1);
      if (items) return items.join(translated);
    }
    for (const { parts, translation } of templates) {
      const values = match(parts, text);
      if (!values) continue;
      return translation.replace(/\{(\w+)\}/g, (_, name) => {
        const inner = values.get(`*${name}`);
        if (inner) return translate(inner, depth + 1) ?? inner;
        return values.get(name) ?? values.get(`#${name}`) ?? "";
      });
    }
    return null;
  }

  /** @type {(items: string[], depth: number) => string[] | null} */
  function translateAll(items, depth) {
    const translated = [];
    for (const item of items) {
      const text = NUMBER.test(item) ? item : translate(item, depth);
      if (text === null) return null;
      translated.push(text);
    }
    return translated;
  }

  // Thousands of gaps share a few reasons.
  /** @type {Map<string, string>} */
  const known = new Map();
  return (text) => {
    const translated = known.get(text) ?? translate(text, 0) ?? text;
    known.set(text, translated);
    return translated;
  };
}

/**
 * One template for each combination of choices.
 * @param {string} english
 * @param {string} translation
 * @param {number} group The number of the first group of choices that is left in `english`.
 * @returns {Template[]}
 */
function expand(english, translation, group) {
  const choices = CHOICES.exec(english);
  if (!choices) {
    const parts = english.split(PLACEHOLDER);
    return [{ parts, translation, fixedLength: parts.filter((_, index) => index % 2 === 0).join("").length }];
  }
  const reference = new RegExp(`\\{${group}(?::([^}]*))?\\}`, "g");
  return choices[1].split("|").flatMap((choice, index) =>
    expand(
      english.replace(CHOICES, () => choice),
      translation.replace(reference, (_, words) => words?.split("|")[index] ?? choice),
      group + 1,
    ),
  );
}

/**
 * The placeholders' values if the text fits the template, or null. It never backtracks, as the text may be long.
 * @param {string[]} parts
 * @param {string} text
 */
function match(parts, text) {
  if (!text.startsWith(parts[0])) return null;
  /** @type {Map<string, string>} */
  const values = new Map();
  let at = parts[0].length;
  for (let index = 1; index < parts.length; index += 2) {
    const fixed = parts[index + 1];
    const end = index + 2 === parts.length ? text.length - fixed.length : text.indexOf(fixed, at + 1);
    if (end <= at || !text.startsWith(fixed, end)) return null;
    const value = text.slice(at, end);
    if (parts[index].startsWith("#") && !NUMBER.test(value)) return null;
    values.set(parts[index], value);
    at = end + fixed.length;
  }
  return at === text.length ? values : null;
}
