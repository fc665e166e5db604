// The search results that rank below names of tables and columns: procedures, files and descriptions.

import { h } from "../core/dom.js";
import { splitName } from "../core/format.js";
import { t } from "../core/text.js";
import { openColumns } from "../model/columns.js";
import { marksOf, textFinder, wordsOf } from "../model/text-search.js";
import { plainText } from "./markdown.js";
import { joinResults, markedName, markedRuns, NO_RESULTS, resultRow, TYPING_PAUSE_MS } from "./results.js";
import { SCRIPT_KINDS } from "./script-entry.js";

/** @typedef {import("../app.js").App} App */
/** @typedef {import("./combobox.js").Results} Results */
/** @typedef {(app: App, words: string[], signal: AbortSignal) => Promise<Results>} Finder */

/** How many characters of a description show before its first match. */
const LEAD = 22;

/**
 * @param {App} app
 * @param {string} key Names the texts, so that they are prepared only once.
 * @param {(string | null)[] | null | undefined} texts
 * @param {string[]} words
 * @param {AbortSignal} signal
 */
async function find({ model }, key, texts, words, signal) {
  return (await model.once(`finder of ${key}`, () => textFinder(texts ?? []))(words, signal)) ?? [];
}

/**
 * A row with a name, and then the part of its description that matches.
 * @param {string} iconName
 * @param {string} name
 * @param {string} description
 * @param {string[]} words
 */
function descriptionRow(iconName, name, description, words) {
  const text = plainText(description);
  const match = marksOf(text, words).indexOf(1);
  const space = text.indexOf(" ", match - LEAD);
  // The excerpt starts at a word, unless the text has no spaces there.
  const start = match > LEAD && space >= 0 && space < match ? space + 1 : match - LEAD;
  const excerpt = start > 0 ? `…${text.slice(start, start + 200)}` : text.slice(0, 200);
  const label = h(
    "span",
    { class: "row-name clipped", title: name },
    h("b", {}, name.split(".").slice(-2).join(".")),
    " ",
    h("span", {}, markedRuns(excerpt, marksOf(excerpt, words))),
  );
  return resultRow(iconName, label, t("result.description"));
}

/** @type {Finder} */
async function scripts(app, words, signal) {
  /** @type {import("./script-entry.js").ScriptsPart | null} */
  const part = await app.model.part("scripts");
  if (!part) return NO_RESULTS;
  const items = await find(app, "scripts", part.names, words, signal);
  return {
    count: items.length,
    close: false,
    row(index) {
      const [name, kind] = [part.names[items[index]], part.kinds[items[index]]];
      const slash = name.lastIndexOf("/");
      const path = { schema: name.slice(0, slash + 1), short: name.slice(slash + 1) };
      const label = markedName(name, marksOf(name, words), kind === "file" ? path : splitName(name));
      return resultRow(SCRIPT_KINDS[kind].icon, label, SCRIPT_KINDS[kind].label.toLowerCase());
    },
    pick: (index) => app.store.set({ [part.kinds[items[index]]]: part.names[items[index]] }),
  };
}

/** @type {Finder} */
async function tableDescriptions(app, words, signal) {
  const { model } = app;
  const texts = (await model.part("details"))?.descriptions;
  const found = await find(app, "table descriptions", texts, words, signal);
  // A table that its own name already finds is not listed twice.
  const items = found.filter((table) => !words.every((word) => model.foldedNames[table].includes(word)));
  return {
    count: items.length,
    close: false,
    row: (at) => descriptionRow(model.kindOf(items[at]), model.names[items[at]], texts[items[at]], words),
    pick: (at) => app.goTo(items[at]),
  };
}

/** @type {Finder} */
async function columnDescriptions(app, words, signal) {
  const { model } = app;
  const texts = (await model.part("columns"))?.descriptions;
  if (!texts) return NO_RESULTS;
  const { names, tableOf } = await openColumns(model);
  const found = await find(app, "column descriptions", texts, words, signal);
  const items = found.filter((column) => !words.every((word) => names[column].toLowerCase().includes(word)));
  return {
    count: items.length,
    close: false,
    row(index) {
      const column = items[index];
      return descriptionRow(
        "column",
        `${model.names[tableOf[column]]}.${names[column]}`,
        texts[column],
        words,
      );
    },
    pick: (index) => app.trace(tableOf[items[index]], names[items[index]]),
  };
}

/**
 * Searches once the typing pauses, so that tables are found as fast as ever.
 * @param {App} app
 * @param {() => void} onFound Asks for the same query again.
 * @returns {(query: string) => Results}
 */
export function textSearch(app, onFound) {
  const hasTexts = ["scripts", "details", "columns"].some((part) => app.model.hasPart(part));
  let last = { query: "", results: NO_RESULTS };
  let running = new AbortController();
  return (query) => {
    if (query === last.query) return last.results;
    running.abort();
    running = new AbortController();
    const { signal } = running;
    const words = wordsOf(query);
    const isSearched = hasTexts && words.length > 0;
    last = { query, results: isSearched ? { ...NO_RESULTS, pending: t("result.further") } : NO_RESULTS };
    setTimeout(async () => {
      const kinds = [];
      for (const finder of [scripts, tableDescriptions, columnDescriptions]) {
        if (!isSearched || signal.aborted) return;
        kinds.push(await finder(app, words, signal));
      }
      if (signal.aborted) return;
      last = { query, results: joinResults(kinds) };
      onFound();
    }, TYPING_PAUSE_MS);
    return last.results;
  };
}
