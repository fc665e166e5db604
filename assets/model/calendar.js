import { formatDate, joinClauses } from "../core/format.js";
import { t } from "../core/text.js";

/** @typedef {import("./data.js").About} About */

const DAY_MS = 86_400_000;

/**
 * The window's days in order, each with its place in `days`, or -1 if it is missing from the history.
 * @param {string[]} days Those of the `daily` part.
 * @param {About} about
 */
export function calendar(days, { window }) {
  const places = new Map(days.map((date, at) => [date, at]));
  const dates = [...new Set([...days, ...(window?.missing ?? [])])].sort();
  return dates.map((date) => ({ date, at: places.get(date) ?? -1 }));
}

/**
 * Says which days are missing from the history, or null when none is.
 * @param {About} about
 * @param {number} [most] How many runs of days to name.
 */
export function describeMissing({ window }, most = Infinity) {
  const missing = window?.missing?.toSorted() ?? [];
  if (!missing.length) return null;
  /** @type {string[][]} */
  const runs = [];
  for (const date of missing) {
    const run = runs.at(-1);
    if (run && Date.parse(date) - Date.parse(run[1]) === DAY_MS) run[1] = date;
    else runs.push([date, date]);
  }
  const named = runs.slice(0, most).map((run) => {
    const [start, end] = run.map(formatDate);
    return start === end ? start : t("format.range", { start, end });
  });
  if (runs.length > most) named.push(t("calendar.more", { count: runs.length - most }));
  return t("calendar.missing", { count: missing.length, dates: joinClauses(named) });
}
