import { t } from "../core/text.js";
import { listedNames, parseCsv, separatorOf } from "./csv.js";
import { FORMAT } from "./data.js";
import { numberReader } from "./numbers.js";

/** @typedef {import("./data.js").PageData} PageData */
/** @typedef {{label: string, text: string}} CsvFile */
/** @typedef {ReturnType<typeof readSheet>} Sheet */

const FIGURE_COLUMNS = ["dml_cru", "dml_job_cnt", "query_cru", "query_job_cnt", "dml_share", "query_share"];
const JOBS_PER_UNPRICED = 20;
const WEAK_EVIDENCE = ["script", "failed"];
const KINDS = ["table", "kafka", "volume"];
const NO_VALUE = /^(|null|\\n)$/i;
const TITLE_ROWS = 100;

/**
 * The page's data from table_relation.csv and table_cost.csv, told apart by their columns.
 * @param {CsvFile[]} files
 * @returns {PageData}
 */
export function dataFromCsv(files) {
  const sheets = files.map(readSheet);
  const [relation, cost] = ["relation", "cost"].map((kind) => {
    const [sheet, second] = sheets.filter((candidate) => candidate.kind === kind);
    if (second) throw new Error(t("csv.sameKind", { first: sheet.label, second: second.label, kind }));
    return sheet;
  });
  const tables = new Tables();
  if (relation) readRelation(relation, tables);
  const { figures, unattributed } = cost ? readCost(cost, tables) : { figures: {}, unattributed: null };
  const { names, upstreams } = tables;
  const order = names.map((_, table) => table).sort((a, b) => (names[a] < names[b] ? -1 : 1));
  const place = new Int32Array(order.length);
  order.forEach((table, index) => {
    place[table] = index;
  });
  const edges = order.flatMap((table) =>
    Array.from(upstreams[table]).sort(([a], [b]) => place[a] - place[b]),
  );
  /** @param {string} evidence */
  const edgesWith = (evidence) => edges.flatMap(([, stated], edge) => (stated === evidence ? edge : []));
  const graph = {
    names: order.map((table) => names[table]),
    kind_names: KINDS,
    kinds: order.map((table) => (/^KAFKA\./.test(names[table]) ? 1 : /^VOLUME\./.test(names[table]) ? 2 : 0)),
    upstream_counts: order.map((table) => upstreams[table].size),
    upstreams: edges.map(([upstream]) => place[upstream]),
    declared: edgesWith("script"),
    failing: edgesWith("failed"),
  };
  // A table that the cost file does not list had no jobs.
  const sorted = Object.entries(figures).map(([key, values]) => [
    key,
    order.map((table) => (table in values ? values[table] : 0)),
  ]);
  return {
    format: FORMAT,
    about: {
      ...describe(sheets, cost),
      cost: cost && costTotals(figures, unattributed),
      partial_costs: partialCosts(figures),
    },
    parts: { graph, figures: Object.fromEntries(sorted) },
  };
}

/** Tables by name, whatever the letter case. */
class Tables {
  /** @type {string[]} */
  names = [];
  /** @type {Map<number, string>[]} Each table's upstreams, with the evidence for the edge. */
  upstreams = [];
  /** @type {Map<string, number>} */
  #indexes = new Map();

  /** @param {string} name */
  add(name) {
    let table = this.#indexes.get(name.toLowerCase());
    if (table === undefined) {
      table = this.names.push(name) - 1;
      this.upstreams.push(new Map());
      this.#indexes.set(name.toLowerCase(), table);
    }
    return table;
  }
}

/** @param {string} cell */
function columnName(cell) {
  return cell.toLowerCase().replace(/[\s-]+/g, "_");
}

/** @param {CsvFile} file */
function readSheet({ label, text }) {
  const rows = parseCsv(text, label);
  const headers = rows.slice(0, TITLE_ROWS).map(({ cells }) => cells.map(columnName));
  const top = headers.findIndex((cells) => cells.includes("table_name"));
  const columns = headers[top] ?? [];
  if (!columns.includes("upstream") && !FIGURE_COLUMNS.some((column) => columns.includes(column))) {
    const found = rows.length
      ? t("csv.startsWith", { text: rows[0].cells.join(", ").slice(0, 120) })
      : t("csv.empty");
    throw new Error(t("csv.wrongColumns", { file: label, found }));
  }
  return {
    label,
    columns,
    separator: separatorOf(text),
    kind: columns.includes("upstream") ? "relation" : "cost",
    // Files that were joined end to end repeat their header.
    rows: rows
      .slice(top + 1)
      .filter(({ cells }) => !columns.every((name, at) => name === columnName(cells[at] ?? ""))),
    /**
     * A cell's text, without the ' that keeps a spreadsheet from running it.
     * @param {{cells: string[]}} row
     * @param {string} column
     */
    cell({ cells }, column) {
      const value = cells[columns.indexOf(column)] ?? "";
      return NO_VALUE.test(value) ? "" : value.replace(/^'(?='*[=+\-@\t\r])/, "");
    },
  };
}

/**
 * @param {Sheet} sheet
 * @param {Tables} tables
 */
function readRelation(sheet, tables) {
  const endsWithUpstream = sheet.columns.at(-1) === "upstream";
  for (const row of sheet.rows) {
    const name = sheet.cell(row, "table_name");
    if (!name) continue;
    const table = tables.add(name);
    // A list that was written without quotes spills past the last column.
    const spilled = endsWithUpstream ? row.cells.slice(sheet.columns.length) : [];
    for (const listed of listedNames([sheet.cell(row, "upstream"), ...spilled].filter(Boolean).join())) {
      const upstream = tables.add(listed);
      const stated = [sheet.cell(row, "evidence").toLowerCase(), tables.upstreams[table].get(upstream)];
      const ran = stated.some((evidence) => evidence !== undefined && !WEAK_EVIDENCE.includes(evidence));
      tables.upstreams[table].set(upstream, ran ? "run" : stated.includes("failed") ? "failed" : "script");
    }
    tables.upstreams[table].delete(table);
  }
}

/**
 * @param {Sheet} sheet
 * @param {Tables} tables
 */
function readCost(sheet, tables) {
  /** @type {Record<string, (number | null)[]>} */
  const figures = {};
  for (const column of FIGURE_COLUMNS) {
    if (sheet.rows.some((row) => sheet.cell(row, column))) figures[column] = [];
  }
  const readNumber = numberReader(
    sheet.columns.map((column) => sheet.rows.map((row) => sheet.cell(row, column))),
    sheet.separator,
  );
  /** @type {(row: Sheet["rows"][number], column: string) => number} */
  const numberIn = (row, column) => {
    const text = sheet.cell(row, column);
    const number = readNumber(text, sheet.columns.indexOf(column));
    if (number !== null && number >= 0) return number;
    const key = number === null ? "csv.ambiguousNumber" : "csv.wrongNumber";
    throw new Error(t(key, { file: sheet.label, line: String(row.line), column, text: text.slice(0, 40) }));
  };
  for (const row of sheet.rows) {
    const name = sheet.cell(row, "table_name");
    if (!name) continue;
    const table = tables.add(name);
    const place = { file: sheet.label, line: String(row.line) };
    if (row.cells.slice(sheet.columns.length).some(Boolean)) {
      throw new Error(t("csv.extraCells", place));
    }
    for (const [column, values] of Object.entries(figures)) {
      if (table in values) throw new Error(t("csv.listedTwice", { ...place, name }));
      // An empty cost is zero for a table with no job of that kind, and unknown for one that has some.
      const count = column.replace(/_(cru|share)$/, "_job_cnt");
      const unknown = !sheet.cell(row, column) && count in figures && numberIn(row, count) > 0;
      values[table] = unknown ? null : numberIn(row, column);
    }
  }
  // Our own files repeat this one figure on every row.
  const stating = sheet.rows.find((row) => sheet.cell(row, "unattributed_cru"));
  return { figures, unattributed: stating ? numberIn(stating, "unattributed_cru") : null };
}

/**
 * @param {Record<string, (number | null)[]>} figures
 * @param {number | null} unattributed
 */
function costTotals(figures, unattributed) {
  const [dml, query] = [figures.dml_share ?? figures.dml_cru, figures.query_share].map(
    (costs) => costs?.reduce((/** @type {number} */ sum, cost) => sum + (cost ?? 0), 0) ?? null,
  );
  const total = dml === null || query === null || unattributed === null ? null : dml + query + unattributed;
  return { total, dml, query, unattributed };
}

/**
 * The totals that are only lower bounds, by the rule of analysis/unpriced.py.
 * @param {Record<string, (number | null)[]>} figures
 */
function partialCosts(figures) {
  const parts = { total: ["dml", "query"], dml: ["dml"], query: ["query"] };
  return Object.entries(parts).flatMap(([part, sides]) => {
    let [jobs, unpriced] = [0, 0];
    for (const side of sides) {
      const costs = figures[`${side}_share`] ?? figures[`${side}_cru`];
      figures[`${side}_job_cnt`]?.forEach((count, table) => {
        jobs += count ?? 0;
        if (costs?.[table] === null) unpriced += count ?? 0;
      });
    }
    return unpriced * JOBS_PER_UNPRICED > jobs ? part : [];
  });
}

/**
 * @param {Sheet[]} sheets
 * @param {Sheet | undefined} cost
 * @returns {import("./data.js").About}
 */
function describe(sheets, cost) {
  /** @param {string} column What our own files carry beside their figures. */
  const carried = (column) =>
    sheets.map((sheet) => sheet.rows[0] && sheet.cell(sheet.rows[0], column)).find(Boolean) || null;
  /** @param {string} column */
  const time = (column) => {
    const date = new Date(
      `${carried(column)
        ?.replace(" ", "T")
        .replace(/(Z|\+00(:00)?)$/, "")}Z`,
    );
    return Number.isNaN(date.getTime()) ? null : date.toISOString();
  };
  return {
    sources: sheets.map(({ kind, label }) => ({ kind: `table ${kind}`, label })),
    scope: t("csv.scope"),
    window: {
      start: time("window_start"),
      end: time("window_end"),
      days: Number(carried("window_days")?.replace(",", ".")) || null,
    },
    unit: cost ? (carried("unit") ?? "CRU") : null,
  };
}
