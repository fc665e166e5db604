// The page's data, as docs/page-data.md defines it.

import { t } from "../core/text.js";

/**
 * @typedef {object} About
 * @property {string} [version]
 * @property {string} [built_at]
 * @property {boolean} [sample]
 * @property {{kind: string, label: string}[]} [sources]
 * @property {string} [scope]
 * @property {{start: string | null, end: string | null, days: number | null, missing?: string[] | null} | null} [window]
 * @property {{oldest: string | null, newest: string | null} | null} [history]
 * @property {string | null} [unit]
 * @property {{amount: number, currency: string} | null} [price]
 * @property {Record<string, number> | null} [jobs]
 * @property {Record<string, number | null> | null} [cost]
 * @property {string[]} [partial_costs]
 * @property {boolean} [selected]
 * @property {{statements: number, columns: number, column_edges: number, gaps: number, warning?: string} | null} [sql]
 * @property {{cost_before: number | null, tables_not_compared?: number} | null} [changes]
 * @property {{as_of: string, failing: number, late: number, stale: number, ok: number} | null} [health]
 * @property {Finding[]} [findings]
 * @property {string[]} [notes]
 */

/**
 * @typedef {object} Finding
 * @property {"health" | "rises" | "unread" | "overbuilt" | "breakages" | "changes" | "cost_moves"} kind
 * @property {string} title
 * @property {string} summary
 * @property {string | null} table
 * @property {string | null} column
 * @property {string} detail The rest of the sentence about the table.
 */

/**
 * @typedef {object} GraphPart
 * @property {string[]} names
 * @property {(string | null)[] | null} [display_names]
 * @property {number[]} kinds
 * @property {[number, string][] | null} [model_names]
 * @property {{names: string[], tables: number[]} | null} [folders]
 * @property {string[]} kind_names
 * @property {number[]} upstream_counts
 * @property {number[]} upstreams
 * @property {number[] | null} [declared]
 * @property {number[] | null} [failing]
 */

/**
 * @typedef {object} ColumnsPart
 * @property {number[]} counts
 * @property {string[]} names
 * @property {(string | null)[] | null} [display_names]
 * @property {(string | null)[] | null} [types]
 * @property {(string | null)[] | null} [descriptions]
 * @property {number[] | null} inferred
 * @property {number[]} upstream_counts
 * @property {number[]} upstreams
 * @property {number[]} indirect
 * @property {number[]} expression_ids
 * @property {(string | null)[]} expressions
 */

/** @typedef {{sources: string[], lines: (number | null)[], texts: (string | null)[], users?: (string | null)[]}} Places */
/** @typedef {Places & {routines: (string | null)[], links?: (string | null)[], withheld?: (string | null)[]}} Statements */
/** @typedef {Statements & {statement_counts: number[], statements: number[]}} SqlPart */
/** @typedef {Places & {reasons: string[], tables: number[][], costs: (number | null)[] | null}} GapsPart */

/**
 * What the hops and the steps of a StepsPart both have.
 * @typedef {object} Expressions
 * @property {number[]} expression_ids
 * @property {(import("./steps.js").Transform | null)[]} transforms
 * @property {(number | null)[]} lines
 * @property {(number | null)[]} line_counts
 * @property {(number | null)[]} marks
 * @property {(number | null)[]} mark_counts
 */

/**
 * @typedef {object} StepsPart
 * @property {number[]} hop_counts
 * @property {(string | null)[]} expressions
 * @property {Expressions & Record<"statements" | "steps", (number | null)[]>} hops
 * @property {Expressions & Record<"kinds" | "names" | "columns", string[]> & Record<"inputs" | "input_columns", number[][]>
 *   & {statements: number[], earlier: (number | null)[]}} steps
 * @property {Statements} earlier
 * @property {number[][]} earlier_statements
 */

/**
 * @typedef {object} UsesPart
 * @property {string[]} sources
 * @property {(number | null)[]} lines
 * @property {(string | null)[]} routines
 * @property {(string | null)[]} reasons
 * @property {number[]} statements
 * @property {(number | null)[]} tables
 * @property {string[]} columns
 * @property {import("./uses.js").UseKind[]} kinds
 */

/**
 * @typedef {object} DetailsPart
 * @property {(string | null)[] | null} descriptions
 * @property {(string | null)[] | null} links
 * @property {number[][] | null} edge_sources
 */

/**
 * @typedef {object} TagsPart
 * @property {number[]} tables
 * @property {(number | null)[]} columns
 * @property {string[]} names
 * @property {(string | null)[]} values
 */

/** @typedef {Record<string, (number | null)[] | null | undefined>} FiguresPart */
/** @typedef {{format: number, about: About, parts: Record<string, unknown>}} PageData */

export const FORMAT = 1;
/** Stands for a heavy part that follows the viewer in the file, so that a view waits only for those it needs. */
const AT_THE_END = true;

/**
 * A part of the data, unpacked if it is a heavy one. Null when the report has no such part.
 * @param {PageData} data
 * @param {string} name
 * @returns {Promise<any>}
 */
export async function openPart(data, name) {
  if (data.parts[name] === AT_THE_END) await arrivalOf(name, data);
  const part = data.parts[name] ?? null;
  if (typeof part !== "string") return part;
  // Read by hand, since a Response would wait for turns that the browser gives to the rest of the file.
  const { readable, writable } = new DecompressionStream("gzip");
  const writer = writable.getWriter();
  // Reading reports any failure.
  Promise.allSettled([writer.write(fromBase64(part)), writer.close()]);
  const [reader, decoder] = [readable.getReader(), new TextDecoder()];
  let text = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    text += decoder.decode(piece.value, { stream: true });
  }
  return JSON.parse(text);
}

/**
 * Resolves once the browser has read every part, and rejects if the file ends before that.
 * @param {PageData} data
 */
export async function allPartsArrived(data) {
  const late = Object.keys(data.parts).filter((name) => data.parts[name] === AT_THE_END);
  for (const name of late) await arrivalOf(name, data);
}

/**
 * Waits only until the browser has read this part, and puts it in its place. Its pieces are joined on use.
 * @param {string} name
 * @param {PageData} data
 */
async function arrivalOf(name, { parts }) {
  const hasArrived = () => document.getElementById(`end-of-${name}`) !== null;
  if (!hasArrived() && document.readyState === "loading") {
    await new Promise((resolve) => {
      const observer = new MutationObserver(() => hasArrived() && finish());
      const finish = () => resolve(observer.disconnect());
      observer.observe(document.body, { childList: true });
      addEventListener("DOMContentLoaded", finish);
    });
  }
  if (!hasArrived()) throw new Error(t("page.cutShort"));
  const pieces = () => document.querySelectorAll(`[data-part="${name}"]`);
  Object.defineProperty(parts, name, {
    get: () => Array.from(pieces(), (piece) => piece.textContent).join(""),
  });
}

/**
 * @param {string} text
 * @returns {Uint8Array<ArrayBuffer>}
 */
function fromBase64(text) {
  // Many times faster, but only in browsers from 2025 on.
  const native = /** @type {any} */ (Uint8Array).fromBase64;
  if (native) return native(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}
