// The health of each table, as docs/health.md defines it.

import { t } from "../core/text.js";

/** @typedef {"failing" | "late" | "stale" | "ok"} Status */

/**
 * A failing or late table.
 * @typedef {object} Problem
 * @property {number} table
 * @property {"failing" | "late"} status
 * @property {string} evidence Such as "last write 3 days ago; usually daily".
 * @property {boolean} is_root Nothing upstream explains it.
 * @property {number} holds_up How many tables are downstream of it.
 */

/**
 * @typedef {object} HealthPart
 * @property {number[]} statuses For each table: 0 unknown, 1 ok, 2 stale, 3 late, 4 failing.
 * @property {Problem[]} problems Root causes first, and then by how much they hold up.
 * @property {[number, number | null, number][]} causes Each table that is held up, and its nearest root cause.
 */

/** How each status is shown. The colours are theme tokens. */
export const STATUS_LOOKS = {
  failing: { word: t("health.failing"), fill: "danger", border: "danger", text: "surface" },
  late: { word: t("health.late"), fill: "notice-fill", border: "notice", text: "notice" },
  stale: { word: t("health.stale"), fill: "surface", border: "muted", text: "muted" },
  ok: { word: t("health.ok"), fill: "surface", border: "added", text: "added" },
};

/** The tables that are failing, late or stale. */
export class Health {
  /** @param {HealthPart | null} part */
  constructor(part) {
    this.problems = new Map(part?.problems.map((problem) => [problem.table, problem]));
    /** Each table that is held up, and its nearest root cause, or null if the report leaves that out. */
    this.causes = new Map(part?.causes.map(([table, cause]) => [table, cause]));
  }

  /**
   * Null for a table that is ok, or whose status is unknown.
   * @param {number} table
   * @returns {Status | null}
   */
  statusOf(table) {
    return this.problems.get(table)?.status ?? (this.causes.has(table) ? "stale" : null);
  }
}
