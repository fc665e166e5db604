import { h } from "../core/dom.js";

const KEYWORDS = new Set(
  `all alter and apply as asc begin between by call case cast clone copy create cross declare default delete desc
  distinct drop dynamic else end except exec execute exists false filter for from full function group having if ilike
  in inner insert intersect interval into is join lateral left like limit matched materialized merge not null on or
  order outer output over overwrite partition pivot procedure qualify recursive refresh replace return returning right
  rows select set table temporary then top true truncate union unpivot update using values view when where while
  window with`.split(/\s+/),
);
const PART = /[\p{L}_@#][\p{L}\p{N}_$@#]*|"[^"\n]*"|`[^`\n]*`|\[[^[\]\n]*\]/u.source;
/** A comment, a literal, or a dotted name. What is never closed runs to the end. */
const TOKEN = new RegExp(
  String.raw`(--.*|/\*[^]*?(?:\*/|$))|('[^']*'?|\d[\d.]*|\?)|(?:${PART})(?:\.+(?:${PART}))*`,
  "gu",
);
/** The words that a table's name follows. A bare name anywhere else may be a column or an alias. */
const BEFORE_TABLE = /^(from|join|into|update|table|view|using|merge|insert|overwrite|exists|delete|clone)$/;
/** The rest stays plain, since each token is an element. */
const MOST_HIGHLIGHTED = 60_000;

/**
 * SQL as coloured text nodes.
 * @param {string} text
 * @param {Partial<Record<import("../model/model.js").Side, string>>} [tables] Full names to mark.
 */
export function highlighted(text, tables = {}) {
  const code = h("code", { class: "sql" });
  let [done, previous, listing] = [0, "", false];
  for (const match of text.slice(0, MOST_HIGHLIGHTED).matchAll(TOKEN)) {
    const [token, comment, literal] = match;
    const word = token.toLowerCase();
    const end = match.index + token.length;
    const definesCte = /^\s+as\s*\(/i.test(text.slice(end, end + 80));
    const listed =
      listing && !definesCte && /,\s*$/.test(text.slice(Math.max(0, match.index - 80), match.index));
    const side =
      !comment && !literal && sideOf(word, tables, listed || BEFORE_TABLE.test(previous), previous);
    const keyword = KEYWORDS.has(word);
    const kind = comment
      ? "comment"
      : literal
        ? "literal"
        : keyword
          ? "keyword"
          : text[end] === "(" && "call";
    if (!comment) previous = word;
    if (keyword && word !== "as") listing = word === "from";
    if (!side && !kind) continue;
    code.append(
      text.slice(done, match.index),
      h(side ? "mark" : "span", { class: side || `sql-${kind}` }, token),
    );
    done = end;
  }
  code.append(text.slice(done));
  return code;
}

/**
 * Which of the tables a name means, though the text or the report may qualify it more than the other.
 * @param {string} word
 * @param {Record<string, string>} tables
 * @param {boolean} tablePlace
 * @param {string} previous
 */
function sideOf(word, tables, tablePlace, previous) {
  if (!tablePlace) return undefined;
  const name = `.${word.replace(/["`[\]]/g, "")}`;
  const sides = Object.keys(tables).filter((side) => {
    const table = `.${tables[side].toLowerCase()}`;
    return table.endsWith(name) || name.endsWith(table);
  });
  return /^(from|join|using)$/.test(previous) ? sides[0] : sides.at(-1);
}
