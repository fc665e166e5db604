// The dashboards and queries at the end of a trace: they read its columns and write no table.

import { fileName, splitName } from "../../core/format.js";
import { t } from "../../core/text.js";
import { EVERY_COLUMN, findUses } from "../../model/uses.js";

/**
 * @typedef {object} Reader
 * @property {string} name
 * @property {string} source
 * @property {boolean} isDashboard A dbt exposure, which names tables but not their columns.
 * @property {Set<number | null>} lines
 * @property {Set<number>} columns Those of the trace that it reads, or may read.
 */

/**
 * Each dashboard, routine or file that reads one of some columns, dashboards first.
 * @param {import("../../model/model.js").Model} model
 * @param {import("../../model/columns.js").Columns} columns
 * @param {number[]} traced
 * @returns {Promise<Reader[]>}
 */
export async function findReaders(model, columns, traced) {
  /** @type {Map<number | null, number[]>} */
  const byTable = new Map();
  for (const column of traced) {
    const held = byTable.get(columns.tableOf[column]) ?? [];
    held.push(column);
    byTable.set(columns.tableOf[column], held);
  }
  /** @type {Map<string, Reader>} */
  const readers = new Map();
  for (const use of await findUses(model, (table) => byTable.has(table))) {
    const isDashboard = use.kind === "exposure";
    if (!isDashboard && use.kind !== "read") continue;
    const named = new Set(use.columns.map((name) => name.toLowerCase()));
    const read = (byTable.get(use.table) ?? []).filter(
      (column) => isDashboard || named.has(EVERY_COLUMN) || named.has(columns.names[column].toLowerCase()),
    );
    if (!read.length) continue;
    const { source, routine } = use;
    const key = `${source}\n${routine}`;
    const name = routine ? splitName(routine).short : fileName(source);
    const reader = readers.get(key) ?? { name, source, isDashboard, lines: new Set(), columns: new Set() };
    readers.set(key, reader);
    reader.lines.add(use.line);
    for (const column of read) reader.columns.add(column);
  }
  return [...readers.values()].sort((a, b) => +b.isDashboard - +a.isDashboard);
}

/**
 * The one row of a reader's card.
 * @param {Reader} reader
 */
export function describeReader({ isDashboard, lines }) {
  if (isDashboard) return t("reader.mayUse");
  const [line] = lines;
  if (lines.size > 1) return t("reader.statements", { count: lines.size });
  return line ? t("reader.atLine", { line }) : t("reader.reads");
}
