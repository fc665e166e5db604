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
 */
export function downloadCsv(name, rows) {
  /** @param {string | number | boolean | null} value */
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    const text = /^'*[=+\-@\t\r]/.test(value) ? `'${value}` : value;
    return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  download(
    name,
    new Blob(
      rows.map((row) => `${row.map(cell).join(",")}\n`),
      { type: "text/csv" },
    ),
  );
}
