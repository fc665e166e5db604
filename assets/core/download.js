import { h } from "./dom.js";

/**
 * @param {string} name
 * @param {Blob} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Saves rows as CSV. Text that a spreadsheet would run gets a leading ', as in the exported files.
 * @param {string} name
 * @param {(string | number | boolean | null)[][]} rows
 * @param {boolean} [forExcel] Starts the file with a byte order mark, without which Excel misreads UTF-8.
 */
export function downloadCsv(name, rows, forExcel) {
  /** @param {string | number | boolean | null} value */
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    const text = /^'*[=+\-@\t\r]/.test(value) ? `'${value}` : value;
    return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const lines = rows.map((row) => `${row.map(cell).join(",")}\n`);
  download(name, new Blob([forExcel ? "\ufeff" : "", ...lines], { type: "text/csv" }));
}
