// Renders the common part of Markdown as DOM nodes. HTML stays text, and nothing is ever loaded: an image
// becomes a link.

import { h } from "../core/dom.js";
import { outsideLink } from "./link.js";

/** @typedef {string | Node} Piece */

const DEEPEST = 6;
const FENCE = /^\s*(```|~~~)[^`]*$/;
const HEADING = /^ {0,3}#{1,6}\s+(.*)/;
const RULE = /^ {0,3}([-*_=])(?: *\1){2,} *$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^( *)(?:[-*+]|(\d{1,9})[.)]) +/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
// Each span has a greatest length, so that many unclosed marks cannot make a long text slow.
const INLINE = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /(?<ticks>`{1,3})(?<code>[^`].{0,500}?)\k<ticks>/,
    /!?\[(?<label>[^[\]]{0,300})\]\((?<address>(?:[^\s()]|\([^\s()]{0,200}\)){1,2000})(?: +"[^"]{0,300}")?\)/,
    /<(?<bracketed>(?:https?:\/\/|mailto:)[^\s<>]{1,2000})>/,
    /(?<bare>https?:\/\/[!#-'*-;=?-~]{0,2000}[\w/=#-])/,
    /\*\*(?<strong>[^\s].{0,500}?)\*\*(?!\*)/,
    /(?<!\w)__(?<underlined>[^\s_].{0,500}?)__(?!\w)/,
    /~~(?<struck>\S.{0,500}?)~~/,
    // A mark inside a word is part of a name or a formula, as in `order_line_id` and `a*b*c`.
    /(?<![\w*(])(?<mark>[*_])(?<emphasis>[^\s*_].{0,500}?)(?<![\s(])\k<mark>(?![\w*])/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gs",
);

/**
 * @param {string} address
 * @param {string} label
 * @returns {Piece} The label alone, unless the address is http, https or mailto.
 */
function link(address, label) {
  if (/^mailto:/i.test(address))
    return h("a", { class: "outside-link", href: address, title: address }, label);
  return outsideLink(address, label) ?? label;
}

/**
 * @param {string} text
 * @returns {Piece[]}
 */
function inline(text, depth = 0) {
  if (depth > DEEPEST) return [text];
  /** @type {Piece[]} */
  const pieces = [];
  let done = 0;
  for (const match of text.matchAll(INLINE)) {
    pieces.push(text.slice(done, match.index), span(match.groups ?? {}, depth + 1));
    done = match.index + match[0].length;
  }
  return [...pieces, text.slice(done)];
}

/**
 * @param {Record<string, string | undefined>} found The groups of a match of INLINE.
 * @param {number} depth
 * @returns {Piece}
 */
function span(
  { escaped, code, label, address, bracketed, bare, strong, underlined, struck, emphasis },
  depth,
) {
  const target = address ?? bracketed ?? bare;
  if (target) return link(target, label ? plainText(label) : target);
  if (code) return h("code", {}, code);
  const tag = struck ? "s" : emphasis ? "em" : "strong";
  return escaped ?? h(tag, {}, inline(strong ?? underlined ?? struck ?? emphasis ?? "", depth));
}

/**
 * @param {"th" | "td"} tag
 * @param {string} line
 */
function tableRow(tag, line) {
  const cells = line
    .trim()
    .replace(/^\||\|$/g, "")
    .split(/(?<!\\)\|/);
  return h(
    "tr",
    {},
    cells.map((cell) => h(tag, {}, inline(cell.trim()))),
  );
}

/**
 * @param {string[]} lines
 * @returns {HTMLElement[]}
 */
function blocks(lines, depth = 0) {
  if (depth > DEEPEST) return [h("p", {}, lines.join("\n"))];
  const elements = [];
  let at = 0;
  /** @param {(line: string) => unknown} belongs Takes the following lines while they pass this test. */
  const take = (belongs) => {
    const start = at;
    while (at < lines.length && belongs(lines[at])) at++;
    return lines.slice(start, at);
  };
  const startsTable = () => lines[at].includes("|") && TABLE_RULE.test(lines[at + 1] ?? "");
  /** @param {string} line */
  const continuesParagraph = (line) =>
    line.trim() && ![FENCE, HEADING, RULE, QUOTE, ITEM].some((start) => start.test(line)) && !startsTable();

  /** @param {RegExpExecArray} first */
  const list = (first) => {
    const items = [];
    for (let item = ITEM.exec(lines[at]); item && !item[2] === !first[2]; item = ITEM.exec(lines[at] ?? "")) {
      const [{ length: width }, { length: indent }] = item;
      const text = lines[at++].slice(width);
      const rest = take((line) => !line.trim() || line.search(/\S/) > indent + 1);
      const outdented = rest.map((line) => line.slice(Math.min(width, line.search(/\S|$/))));
      items.push(h("li", {}, blocks([text, ...outdented], depth + 1)));
    }
    return h(first[2] ? "ol" : "ul", { start: first[2] }, items);
  };

  while (at < lines.length) {
    const line = lines[at];
    const [fence, heading, item] = [FENCE, HEADING, ITEM].map((start) => start.exec(line));
    if (!line.trim() || RULE.test(line)) at++;
    else if (fence) {
      at++;
      elements.push(
        h("pre", {}, h("code", {}, take((next) => !next.trim().startsWith(fence[1])).join("\n"))),
      );
      at++;
    } else if (heading) {
      at++;
      elements.push(h("p", {}, h("strong", {}, inline(heading[1]))));
    } else if (item) elements.push(list(item));
    else if (QUOTE.test(line)) {
      const quoted = take((next) => QUOTE.test(next)).map((next) => next.replace(QUOTE, ""));
      elements.push(h("blockquote", {}, blocks(quoted, depth + 1)));
    } else if (startsTable()) {
      at += 2;
      const rows = take((next) => next.includes("|")).map((next) => tableRow("td", next));
      elements.push(h("table", {}, tableRow("th", line), rows));
    } else elements.push(h("p", {}, inline(take(continuesParagraph).join("\n"))));
  }
  return elements;
}

/** @param {string} text */
export function markdown(text) {
  return h("div", { class: "markdown", tabindex: 0 }, blocks(text.split(/\r\n?|[\n\u2028\u2029]/)));
}

/**
 * The words of a Markdown text on one line, for a row of a list.
 * @param {string} text
 * @returns {string}
 */
export function plainText(text) {
  const element = markdown(text);
  for (const block of element.querySelectorAll("p, pre, th, td")) block.append(" ");
  return (element.textContent ?? "").replace(/\s+/g, " ").trim();
}
