import { h } from "../core/dom.js";
import { formatTime } from "../core/format.js";
import { icon } from "../core/icons.js";
import { localized, t } from "../core/text.js";

/**
 * What stands in for a view that has nothing to show.
 * @param {string} title
 * @param {...(string | Node | null | undefined | false)} parts A string becomes a paragraph.
 */
export function notice(title, ...parts) {
  const body = parts.map((part) => (typeof part === "string" ? h("p", {}, part) : part));
  return h("div", { class: "notice" }, icon("logo"), h("h2", {}, title), body);
}

/**
 * Says why a report has no tables.
 * @param {import("../model/data.js").About} about
 */
export function noTablesNotice({ window, history, jobs, selected, sql, notes = [] }) {
  if (history || jobs?.total === 0) {
    return notice(
      t("empty.noJobs"),
      window?.start &&
        window.end &&
        t("empty.windowIs", { start: formatTime(window.start), end: formatTime(window.end) }),
      history?.oldest && history.newest
        ? t("empty.historyCovers", { start: formatTime(history.oldest), end: formatTime(history.newest) })
        : t("empty.noDatedJob"),
      history?.newest && t("empty.buildAgain"),
    );
  }
  if (sql?.warning) return notice(t("empty.sqlUnread"), ...[sql.warning, ...notes].map(localized));
  const why = t(selected ? "empty.allExcluded" : "empty.noTableNamed");
  return notice(t("empty.noTables"), why, ...notes.map(localized));
}

/**
 * Holds the place of a part of the data while it is unpacked.
 * @param {string} message
 */
export function loading(message) {
  return h("p", { class: "loading", role: "status" }, message);
}
