// What the compared change breaks, and the columns that it adds, removes or modifies.

import { h } from "../../core/dom.js";
import { formatCount } from "../../core/format.js";
import { localized, t } from "../../core/text.js";
import { fewAtATime } from "../../sql/statement.js";
import { statementRow } from "../../sql/uses.js";

/** @typedef {import("../../model/changes.js").ChangesPart} ChangesPart */
/** @typedef {import("../../model/changes.js").ColumnChange} ColumnChange */

/** @param {{table: string | null, column: string | null}} item */
const labelOf = ({ table, column }) => (column ? `${table}.${column}` : (table ?? ""));

/**
 * @param {string} title
 * @param {string} remark
 * @param {import("../../core/dom.js").Child} rows
 */
function reviewCard(title, remark, rows) {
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
  const rows = fewAtATime([...found.keys()], (at) => {
    const { source, line, reader, reason } = found[at];
    const place = { source: source ?? reader ?? t("money.unknown"), line };
    return statementRow(
      t("money.changes.breaks"),
      false,
      place,
      `${labelOf(found[at])}: ${localized(reason)}`,
    );
  });
  return reviewCard(
    t("money.changes.breakages"),
    t("money.changes.usesOfRemoved", { count: found.length }),
    rows,
  );
}

/** @param {string | null | undefined} text */
const sqlOf = (text) =>
  text
    ? h("code", {}, text)
    : h("span", { class: "muted" }, text === "" ? t("money.none") : t("money.changes.notShown"));

/**
 * @param {"added" | "removed" | "modified"} change
 * @param {ColumnChange} item
 */
function columnRow(change, item) {
  const { what, step, source, line, downstream_count: count, downstream = [] } = item;
  const facts = [
    what === "rows" && t("money.changes.rows"),
    what === "type" && t("money.changes.type"),
    step && t("money.changes.inStep", { step }),
    source && (line ? t("money.changes.atLine", { source, line }) : source),
    count && t("money.changes.downstreamCount", { count }),
  ];
  const after = item.hidden_literal
    ? h("span", { class: "muted" }, t("money.changes.hiddenLiteral"))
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
          h("dt", {}, t("money.before")),
          h("dd", {}, sqlOf(item.before)),
          h("dt", {}, t("money.changes.after")),
          h("dd", {}, after),
        ),
    ),
  );
}

const WORDS = {
  added: t("money.changes.added"),
  removed: t("money.changes.removed"),
  modified: t("money.changes.modified"),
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
  const shown = fewAtATime([...rows.keys()], (at) => rows[at]());
  return reviewCard(
    t("money.changes.columns"),
    t("money.changes.columnCounts", { changed, went, came }),
    shown,
  );
}

/**
 * Says so if the expressions of some tables could not be compared.
 * @param {import("../../model/data.js").About} about
 */
export function notComparedNote(about) {
  const count = about.changes?.tables_not_compared;
  if (!count) return null;
  const text = t("money.changes.expressionsNotCompared", { count });
  return h("p", { class: "muted" }, text);
}
