import { fill, h } from "../core/dom.js";
import { formatCount, sentences } from "../core/format.js";
import { icon } from "../core/icons.js";
import { t, tParts } from "../core/text.js";
import { openColumns } from "../model/columns.js";
import { LEFT_OUT, openTagFlow } from "../model/tag-flow.js";
import { openTags } from "../model/tags.js";
import { showWideDialog } from "../ui/dialog.js";
import { loading } from "../ui/notice.js";
import { pagedList } from "../ui/paged-list.js";
import { lead } from "../ui/sheet.js";

/** @typedef {import("../app.js").App} App */
/** @typedef {import("../model/columns.js").Columns} Columns */

const EXPORT_KINDS = ["path", "kafka", "volume"];
const ROWS_AT_A_TIME = 30;
/** A longer path shows only its start and its end. */
const LONGEST_PATH = 12;

/**
 * A button that closes the dialog it is in, if any, and then acts.
 * @param {string} label
 * @param {string} title
 * @param {() => void} act
 */
function linkButton(label, title, act) {
  const onclick = (/** @type {any} */ event) => {
    event.target.closest("dialog")?.close();
    act();
  };
  return h("button", { class: "tag-link", type: "button", title, onclick }, label);
}

/**
 * @param {App} app
 * @param {Columns} columns
 * @param {number} column
 * @param {boolean} [inFull]
 */
function columnLink(app, columns, column, inFull) {
  const table = columns.tableOf[column];
  const name = `${app.model.names[table]}.${columns.label(column)}`;
  const label = inFull ? name : name.split(".").slice(-3).join(".");
  return linkButton(label, t("tags.trace", { name }), () => app.trace(table, columns.names[column]));
}

/**
 * The columns that a tag passed through, with arrows between them.
 * @param {App} app
 * @param {Columns} columns
 * @param {number[]} path
 */
export function tagPath(app, columns, path) {
  if (path.length === 1) return h("span", { class: "tag-path muted" }, t("tags.onTable"));
  /** @param {number} column */
  const step = (column) =>
    column === LEFT_OUT ? h("i", {}, t("tags.leftOut")) : columnLink(app, columns, column);
  const element = h("span", { class: "tag-path" });
  /** @param {HTMLElement[]} steps */
  const show = (steps) => fill(element, ...steps.flatMap((each, at) => (at ? [" → ", each] : [each])));
  if (path.length <= LONGEST_PATH) show(path.map(step));
  else {
    const props = { class: "tag-link", type: "button", onclick: () => show(path.map(step)) };
    const more = h("button", props, t("tags.moreColumns", { count: path.length - 6 }));
    show([...path.slice(0, 3).map(step), more, ...path.slice(-3).map(step)]);
  }
  return element;
}

/**
 * Opens a dialog that lists everywhere that a tag has reached, and where it may have gone further.
 * @param {App} app
 * @param {string} tag
 */
export async function showTagReach(app, tag) {
  const { model } = app;
  const body = h("div", { class: "tag-reach" }, loading(t("tags.loading")));
  showWideDialog(t("tags.title", { tag }), body);
  const [tags, flow, columns] = await Promise.all([
    openTags(model),
    openTagFlow(model),
    model.hasPart("columns") ? openColumns(model) : null,
  ]);

  /** @param {number} table */
  const tableLink = (table) => linkButton(model.names[table], t("tags.select"), () => app.select(table));
  /**
   * @param {number} table
   * @param {HTMLElement} name
   * @param {import("../core/dom.js").Child} [detail]
   */
  const row = (table, name, detail) =>
    h("div", { class: "tag-row" }, icon(model.kindOf(table)), h("div", {}, h("b", {}, name), detail));
  /**
   * @param {string} title
   * @param {(() => HTMLElement)[]} rows
   */
  const section = (title, rows) =>
    rows.length > 0 &&
    h(
      "section",
      { "aria-label": title },
      h("h3", {}, `${title} `, h("span", { class: "muted number" }, formatCount(rows.length))),
      pagedList(rows, (build) => build(), ROWS_AT_A_TIME),
    );
  /** @param {number} column */
  const tableOf = (column) => columns?.tableOf[column] ?? -1;
  /** @param {number[]} listed */
  const columnRows = (listed, withPath = false) =>
    columns
      ? listed.map((column) => () => {
          const path = withPath && tagPath(app, columns, flow.path(column, tag));
          return row(tableOf(column), columnLink(app, columns, column, true), path);
        })
      : [];

  const own = tags.holdersOf(tag);
  const inheriting = flow.columnsInheriting(tag);
  const isExport = (/** @type {number} */ column) => EXPORT_KINDS.includes(model.kindOf(tableOf(column)));
  const holding = new Set([...own.tables, ...[...own.columns, ...inheriting].map(tableOf)]);
  const isFollowed =
    own.columns.length + inheriting.length > 0 || own.tables.some((table) => flow.passesOn(table, tag));
  const untraced = (isFollowed ? flow.untracedFrom(holding) : []).map(({ upstream, table, reason }) => () => {
    const from = { table: tableLink(upstream) };
    const why = reason === "gap" ? tParts("tags.fromGap", from) : tParts("tags.fromUntraced", from);
    const detail = h("span", { class: "tag-path" }, why);
    return row(table, tableLink(table), detail);
  });
  const gaps = model.about.sql?.gaps;
  const remarks = [
    t("tags.count", { count: holding.size }),
    !model.hasPart("tag_flow") ? t("tags.tooOld") : isFollowed ? t("tags.inheritance") : t("tags.tableOnly"),
    isFollowed && gaps && t("tags.gaps", { count: gaps }),
    isFollowed && model.about.selected && t("tags.mayReachLeftOut"),
  ];
  fill(
    body,
    lead(sentences(...remarks)),
    section(t("tags.tagged"), [
      ...own.tables.map((table) => () => row(table, tableLink(table))),
      ...columnRows(own.columns),
    ]),
    section(t("tags.exports"), columnRows(inheriting.filter(isExport), true)),
    section(t("tags.mayHaveReached"), untraced),
    section(t("tags.masked"), columnRows(flow.columnsMasking(tag))),
    section(
      t("tags.reached"),
      columnRows(
        inheriting.filter((column) => !isExport(column)),
        true,
      ),
    ),
  );
}
