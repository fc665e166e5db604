/**
 * The rows of CSV text, without the empty ones. The separator is the header's: comma, semicolon, tab or pipe.
 * @param {string} text
 * @param {string} label What to call the text in an error.
 * @returns {{line: number, cells: string[]}[]}
 */
export function parseCsv(text, label) {
  const header = /table[ _-]name"? *([,;\t|])|([,;\t|]) *"?table[ _-]name/i.exec(text);
  const separator = header?.[1] ?? header?.[2] ?? ",";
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
      if (close < 0) throw new Error(`${label}, row ${line}: a quote is never closed. Save the file again.`);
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
