import { catalog as english, sentences as englishSentences } from "../text/en/index.js";
import { catalog as chinese, sentences as chineseSentences } from "../text/zh/index.js";
import { language, locale } from "./language.js";
import { formatNumber } from "./numbers.js";

/**
 * Text with `{placeholders}`, or one such text for each plural form of `count`. Chinese needs no plural forms.
 * @typedef {string | Partial<Record<Intl.LDMLPluralRule, string>> & {other: string}} Message
 * @typedef {Record<string, Message>} Catalog Keys are written in full, such as "map.tables".
 */

const catalog = /** @type {Catalog} */ ({ en: english, zh: chinese }[language]);
const sentences = { en: englishSentences, zh: chineseSentences }[language];
const PLACEHOLDER = /\{(\w+)\}/;

/** @type {Intl.PluralRules | undefined} */
let pluralRules;
/** @type {{key: string, parts: string[]}[] | undefined} */
let patterns;

/**
 * The text for a key, in the page's language. Numbers are formatted, and `count` chooses the plural form.
 * @param {string} key
 * @param {Record<string, string | number | null | undefined>} [values]
 */
export function t(key, values) {
  return tParts(key, values).join("");
}

/**
 * Like `t`, for a sentence that holds elements: `h("p", {}, ...tParts("key", { table: link }))`.
 * @template {Node | string | number | null | undefined} [T=string]
 * @param {string} key
 * @param {Record<string, T>} [values]
 * @returns {(string | Extract<T, Node>)[]}
 */
export function tParts(key, values = {}) {
  if (!Object.hasOwn(catalog, key)) throw new Error(`The ${language} catalog has no text for "${key}".`);
  return fill(catalog[key], values);
}

/**
 * Translates a sentence that Python wrote, by the English pattern in text/en/notes.js that it matches.
 * A `{reason}` inside it is translated in turn. Unknown text is returned unchanged.
 * @param {string} text
 * @returns {string}
 */
export function localized(text) {
  if (language === "en" || !text) return text;
  patterns ??= sentencePatterns();
  for (const { key, parts } of patterns) {
    const values = match(parts, text);
    if (!values) continue;
    if (values.reason && values.reason !== text) values.reason = localized(values.reason);
    return fill(sentences[key], values).join("");
  }
  return text;
}

/**
 * @param {Message} message
 * @param {Record<string, any>} values
 */
function fill(message, values) {
  const text = typeof message === "string" ? message : (message[pluralForm(values.count)] ?? message.other);
  return text.split(PLACEHOLDER).map((part, index) => {
    const value = index % 2 ? (values[part] ?? "") : part;
    return typeof value === "number" ? formatNumber(value) : value;
  });
}

/** @param {number | string} count */
function pluralForm(count) {
  pluralRules ??= new Intl.PluralRules(locale);
  return pluralRules.select(Number(count));
}

/** Each English sentence as its fixed text and placeholder names in turn. The most specific comes first. */
function sentencePatterns() {
  const fixedLength = (/** @type {string[]} */ parts) => parts.filter((_, i) => i % 2 === 0).join("").length;
  return Object.entries(englishSentences)
    .flatMap(([key, message]) =>
      (typeof message === "string" ? [message] : Object.values(message)).map((text) => ({
        key,
        parts: text.split(PLACEHOLDER),
      })),
    )
    .sort((a, b) => fixedLength(b.parts) - fixedLength(a.parts));
}

/**
 * The placeholders' values if the text fits the pattern, or null. It never backtracks, as the text may be long.
 * @param {string[]} parts
 * @param {string} text
 */
function match(parts, text) {
  if (!text.startsWith(parts[0])) return null;
  /** @type {Record<string, string>} */
  const values = {};
  let at = parts[0].length;
  for (let index = 1; index < parts.length; index += 2) {
    const fixed = parts[index + 1];
    const end = index + 2 === parts.length ? text.length - fixed.length : text.indexOf(fixed, at);
    if (end < at || !text.startsWith(fixed, end)) return null;
    values[parts[index]] = text.slice(at, end);
    at = end + fixed.length;
  }
  return at === text.length ? values : null;
}
