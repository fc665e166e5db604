// What the compared change breaks, and the columns that it adds, removes or modifies.

import { h } from "../../core/dom.js";
import { formatCount } from "../../core/format.js";
import { localized, t } from "../../core/text.js";
import { statementRow } from "../../sql/uses.js";
import { pagedList } from "../../ui/paged-list.js";

/** @typedef {import("../../model/changes.js").ChangesPart} ChangesPart */
/** @typedef {import("../../model/changes.js").ColumnChange} ColumnChange */

/** @param {{table: string | null, column: string | null}} item */
const labelOf = ({ table, column }) => (column ? `${table}.${column}` : (table ?? ""));

/**
 * @param {string} title
 * @param {string} remark
 * @param {import("../../core/dom.js").Child} rows
 */
export function reviewCard(title, remark, rows) {
  return h(
    "section",
    { class: "sheet-card uses review-card", "aria-label": title, tabindex: 0 },
    h("h3", {}, `${title} `, h("span", { class: "muted" }, remark)),
    rows,
  );
}

/**
 * The places that still use a removed table or column. Null if there are none.
 * @param {ChangesPart} changes
 */
export function breakages(changes) {
  const found = changes.breakages?.filter(({ kind }) => kind !== "unreadable");
  if (!found?.length) return null;
  const rows = pagedList(found, (breakage) => {
    const { source, line, reader, reason } = breakage;
    const place = { source: source ?? reader ?? t("cost.unknown"), line };
    return statementRow(t("changes.breaks"), false, place, `${labelOf(breakage)}: ${localized(reason)}`);
  });
  return reviewCard(t("changes.breakages"), t("changes.usesOfRemoved", { count: found.length }), rows);
}

/** @param {string | null | undefined} text */
const sqlOf = (text) =>
  text
    ? h("code", {}, text)
    : h("span", { class: "muted" }, text === "" ? t("cost.none") : t("changes.notShown"));

/**
 * @param {"added" | "removed" | "modified"} change
 * @param {ColumnChange} item
 */
function columnRow(change, item) {
  const { what, step, source, line, downstream_count: count, downstream = [] } = item;
  const facts = [
    what === "rows" && t("changes.rows"),
    what === "type" && t("changes.type"),
    step && t("changes.inStep", { step }),
    source && (line ? t("changes.atLine", { source, line }) : source),
    count && t("changes.downstreamCount", { count }),
  ];
  const after = item.hidden_literal
    ? h("span", { class: "muted" }, t("changes.hiddenLiteral"))
    : sqlOf(item.after);
  return h(
    "div",
    { class: "column-change" },
    h("span", { class: `change-tag ${change}` }, WORDS[change]),
    h(
      "div",
      {},
      h("b", {}, labelOf(item)),
      " ",
      h("span", { class: "muted", title: downstream.join("\n") }, facts.filter(Boolean).join(" · ")),
      what &&
        h(
          "dl",
          {},
          h("dt", {}, t("cost.before")),
          h("dd", {}, sqlOf(item.before)),
          h("dt", {}, t("changes.after")),
          h("dd", {}, after),
        ),
    ),
  );
}

const WORDS = {
  added: t("changes.added"),
  removed: t("changes.removed"),
  modified: t("changes.modified"),
};

/**
 * The modified columns and tables, then the removed and new columns. Null if there are none.
 * @param {ChangesPart} changes
 */
export function changedColumns(changes) {
  const modified = [...(changes.columns_modified ?? []), ...(changes.tables_modified ?? [])].sort(
    (a, b) => (b.downstream_count ?? 0) - (a.downstream_count ?? 0),
  );
  const { columns_removed: removed = [], columns_added: added = [] } = changes;
  const rows = [
    ...modified.map((item) => () => columnRow("modified", item)),
    ...removed.map((item) => () => columnRow("removed", item)),
    ...added.map((item) => () => columnRow("added", item)),
  ];
  if (!rows.length) return null;
  const [changed, went, came] = [modified, removed, added].map(({ length }) => formatCount(length));
  const shown = pagedList(rows, (build) => build());
  return reviewCard(t("changes.columns"), t("changes.columnCounts", { changed, went, came }), shown);
}

/**
 * Says so if some tables could not be fully compared.
 * @param {import("../../model/data.js").About} about
 */
export function notComparedNote(about) {
  const count = about.changes?.tables_not_compared;
  if (!count) return null;
  const text = t("changes.notFullyCompared", { count });
  return h("p", { class: "muted" }, text);
}
