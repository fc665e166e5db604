import { catalog as english } from "../text/en/index.js";
import { catalog as chinese } from "../text/zh/index.js";
import { chineseNotes } from "../text/zh/notes.js";
import { language, locale } from "./language.js";
import { formatNumber } from "./numbers.js";
import { sentenceTranslator } from "./sentences.js";

/**
 * Text with `{placeholders}`, or one such text for each plural form of `count`. Chinese needs no plural forms.
 * @typedef {string | Partial<Record<Intl.LDMLPluralRule, string>> & {other: string}} Message
 * @typedef {Record<string, Message>} Catalog Keys are written in full, such as "map.tables".
 */

const catalog = /** @type {Catalog} */ ({ en: english, zh: chinese }[language]);
const PLACEHOLDER = /\{(\w+)\}/;

/** @type {Intl.PluralRules | undefined} */
let pluralRules;
/** @type {((text: string) => string) | undefined} */
let translateSentence;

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
 * Translates a sentence that Python wrote, by the templates in text/zh/notes.js. Unknown text is returned unchanged.
 * @param {string} text
 * @returns {string}
 */
export function localized(text) {
  if (language === "en" || !text) return text;
  translateSentence ??= sentenceTranslator(chineseNotes());
  return translateSentence(text);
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
