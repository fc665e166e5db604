import { t } from "../core/text.js";

/**
 * The header's separator: comma, semicolon, tab or pipe.
 * @param {string} text
 */
export function separatorOf(text) {
  const header = /table[ _-]name"? *([,;\t|])|([,;\t|]) *"?table[ _-]name/i.exec(text);
  return header?.[1] ?? header?.[2] ?? ",";
}

/**
 * The names in a cell: `a,b`, or a list as programs save it, such as `["a","b"]`, `[a, b]` or `{a,b}`.
 * @param {string} cell
 */
export function listedNames(cell) {
  return cell
    .replace(/^(?:\[(\s*["'].*|[^\]]*)\]|\{([^}]*)\})$/s, "$1$2")
    .split(",")
    .map((name) => name.trim().replace(/^(?:"([^"]*)"|'([^']*)')$/, "$1$2"))
    .filter(Boolean);
}

/**
 * The rows of CSV text, without the empty ones.
 * @param {string} text
 * @param {string} label What to call the text in an error.
 * @returns {{line: number, cells: string[]}[]}
 */
export function parseCsv(text, label) {
  const separator = separatorOf(text);
  const plain = new RegExp(`[^${separator}\\r\\n]*`, "y");
  const opening = / *"/y;
  const rows = [];
  let cells = [];
  let line = 1;
  let at = text.startsWith("\ufeff") ? 1 : 0;
  while (at <= text.length) {
    let quoted = "";
    opening.lastIndex = at;
    if (opening.test(text)) {
      let close = text.indexOf('"', opening.lastIndex);
      while (close >= 0 && text[close + 1] === '"') close = text.indexOf('"', close + 2);
      if (close < 0) throw new Error(t("csv.openQuote", { file: label, line: String(line) }));
      quoted = text.slice(opening.lastIndex, close).replaceAll('""', '"');
      at = close + 1;
    }
    plain.lastIndex = at;
    plain.test(text);
    cells.push((quoted + text.slice(at, plain.lastIndex)).trim());
    at = plain.lastIndex;
    if (text[at] !== separator) {
      if (cells.some(Boolean)) rows.push({ line, cells });
      cells = [];
      line++;
    }
    at += text.startsWith("\r\n", at) ? 2 : 1;
  }
  return rows;
}
