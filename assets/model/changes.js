// What differs from the report that this one was compared with. Tables go by name, as some are gone.

import { t } from "../core/text.js";

/** @typedef {"added" | "removed"} Change */
/** @typedef {{downstream_count: number, downstream: string[]}} Downstream */
/** @typedef {{upstream: string, table: string}} Edge */
/** @typedef {Edge & {upstream_column: string | null, column: string | null, kind: string}} ColumnEdge */

/** @typedef {{before: number, after: number}} Move */

/**
 * A column that was added, removed or modified. Only a modified one has `what` and the keys after it.
 * @typedef {object} ColumnChange
 * @property {string} table
 * @property {string} column Empty for the table's rows.
 * @property {number} [downstream_count]
 * @property {string[]} [downstream]
 * @property {"expression" | "rows" | "type" | "settings"} [what]
 * @property {string | null} [step]
 * @property {string | null} [before]
 * @property {string | null} [after]
 * @property {boolean} [hidden_literal]
 * @property {string | null} [source]
 * @property {number | null} [line]
 */

/**
 * @typedef {object} Breakage
 * @property {"table" | "column" | "unreadable"} kind
 * @property {string | null} table
 * @property {string | null} column
 * @property {string | null} reader
 * @property {string | null} source
 * @property {number | null} line
 * @property {string} reason
 */

/**
 * @typedef {object} ChangesPart
 * @property {import("./data.js").About} old
 * @property {string[]} tables_added
 * @property {({table: string} & Downstream)[]} tables_removed
 * @property {Edge[]} edges_added
 * @property {(Edge & Downstream)[]} edges_removed
 * @property {ColumnEdge[] | null} column_edges_added
 * @property {(ColumnEdge & Downstream)[] | null} column_edges_removed
 * @property {{table: string, before: number | null, after: number | null}[] | null} cost_moves
 * @property {{change: string, source: string, line: number | null, reason: string}[]} [gaps_changed]
 * @property {{tag: string, table: string, columns: string[], from: string[]}[]} [tags_reached]
 * @property {Breakage[]} [breakages]
 * @property {ColumnChange[]} [columns_added]
 * @property {ColumnChange[]} [columns_removed]
 * @property {ColumnChange[]} [columns_modified]
 * @property {ColumnChange[]} [tables_modified]
 * @property {Move | null} [total_move]
 * @property {Move | null} [unattributed_move]
 */

/** Each change's word and icon. Its theme token is its own name. */
export const CHANGE_LOOKS = {
  added: { word: t("change.new"), icon: "plus" },
  removed: { word: t("change.removed"), icon: "close" },
};

/**
 * Each table by its exact name, since a removed table may differ from a present one only in letter case.
 * @param {import("./model.js").Model} model
 */
export function tablesByName(model) {
  return model.once("tablesByName", () => {
    /** @type {Map<string, number>} */
    const tables = new Map();
    for (let table = 0; table < model.names.length; table++) tables.set(model.names[table], table);
    return tables;
  });
}
