// The health of each table, as docs/health.md defines it.

/** @typedef {"failing" | "late" | "stale" | "ok"} Status */

/**
 * A failing or late table.
 * @typedef {object} Problem
 * @property {number} table
 * @property {"failing" | "late"} status
 * @property {string} evidence Such as "last write 3 days ago; usually daily".
 * @property {boolean} is_root Nothing upstream explains it.
 * @property {number} holds_up How many of the report's tables it holds up.
 */

/**
 * @typedef {object} HealthPart
 * @property {number[]} statuses For each table, an index into STATUSES.
 * @property {Problem[]} problems Root causes first, and then by how much they hold up.
 * @property {[number, number | null][]} causes Each table that is held up, and its nearest root cause.
 */

/** @type {(Status | null)[]} */
export const STATUSES = [null, "ok", "stale", "late", "failing"];

/** The state of the page that shows the Health view. */
export const HEALTH_VIEW = { view: "health" };

/**
 * Null when the sources cannot tell the health of any table. `model.about.health` has the counts.
 * @param {import("./model.js").Model} model
 * @returns {Promise<HealthPart | null>}
 */
export function openHealth(model) {
  return model.part("health");
}
