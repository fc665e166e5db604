import { fill, h } from "../core/dom.js";
import { formatCount } from "../core/format.js";
import { icon } from "../core/icons.js";
import { t } from "../core/text.js";
import { degreeOf } from "../layout/adjacency.js";
import { openColumns } from "../model/columns.js";
import { openTagFlow } from "../model/tag-flow.js";
import { openTags } from "../model/tags.js";
import { explainsEdges } from "../sql/edge-dialog.js";
import { actionButton } from "../ui/buttons.js";
import { plainText } from "../ui/markdown.js";
import { loading } from "../ui/notice.js";
import { VirtualList } from "../ui/virtual-list.js";
import { inferredTag } from "../views/columns/hop-list.js";
import { computedSection } from "./computed-section.js";
import { columnTags, tagsOfColumn, tagText, tracedTags } from "./tags.js";

const LEAST_FILTERED = 16;

/**
 * The selected table's columns and its SQL. The list stays shut, and the columns unopened, until it is asked for.
 * @param {import("../app.js").App} app
 */
export function columnSection(app) {
  const { model, store } = app;
  let wanted = false;
  /** The table whose columns are listed. */
  let listed = -1;
  let markTraced = () => {};
  const count = h("span", { class: "muted number" });
  const remark = h("span");
  const onclick = () => {
    wanted = !wanted;
    update();
  };
  const opener = h(
    "button",
    { class: "disclosure", type: "button", onclick },
    h("span", { class: "twisty" }),
    t("tab.columns"),
  );
  const sql = actionButton(t("panel.showSql"), () => store.set({ sql: model.names[app.selected] }), {
    title: t("panel.showSqlHint"),
  });
  const body = h("div", { class: "panel-column-list" });
  const computed = h("div");
  const element = h(
    "section",
    { class: "panel-columns" },
    h("div", {}, opener, count, remark, sql),
    body,
    computed,
  );

  /**
   * @param {import("../model/columns.js").Columns} columns
   * @param {import("../model/tags.js").Tags} tags
   * @param {import("../model/tag-flow.js").TagFlow} flow
   * @param {number} table
   */
  function list(columns, tags, flow, table) {
    /** @param {number} column */
    const tagsOf = (column) => tagsOfColumn(tags, flow, column);
    const all = columns.of(table);
    const allInferred = columns.allInferred(all);
    const described = all.some((column) => columns.description(column));
    const tagged = all.some((column) => tagsOf(column).length);
    fill(remark, allInferred && inferredTag(t("panel.allInferred")));
    let shown = all;
    let traced = -1;
    /** @param {number} column */
    const degrees = (column) => {
      const [up, down] = /** @type {const} */ (["upstream", "downstream"]).map((side) =>
        degreeOf(columns.adjacency(side), column),
      );
      return [up && t("panel.edgesIn", { count: up }), down && t("panel.edgesOut", { count: down })]
        .filter(Boolean)
        .join(" · ");
    };
    /** @type {VirtualList} */
    const rows = new VirtualList({
      label: t("tab.columns"),
      count: all.length,
      rowHeight: 24 + (described ? 16 : 0) + (tagged ? 20 : 0),
      row: (index) => [
        icon("column"),
        h(
          "span",
          {
            class: `row-name clipped${shown[index] === traced ? " traced" : ""}`,
            title: [
              columns.names[shown[index]],
              columns.type(shown[index]),
              columns.description(shown[index]),
              ...tagsOf(shown[index]).map(tagText),
            ]
              .filter(Boolean)
              .join("\n"),
          },
          h("b", {}, columns.names[shown[index]]),
          columns.type(shown[index]) && h("span", { class: "column-type" }, ` ${columns.type(shown[index])}`),
          described &&
            h("small", { class: "column-description clipped" }, plainText(columns.description(shown[index]))),
          tagsOf(shown[index]).length > 0 && columnTags(tagsOf(shown[index])),
        ),
        !allInferred && columns.inferred.has(shown[index]) && inferredTag(),
        h("span", { class: "row-note number" }, degrees(shown[index])),
      ],
      onPick: (index) => app.trace(table, columns.names[shown[index]]),
    });
    const narrow = () => {
      shown = all.filter((column) =>
        columns.names[column].toLowerCase().includes(filter.value.trim().toLowerCase()),
      );
      count.textContent =
        shown.length < all.length
          ? t("cost.someOfAll", { count: shown.length, total: all.length })
          : formatCount(all.length);
      rows.element.hidden = !shown.length;
      rows.reset(shown.length);
    };
    const label = t("panel.filterColumns");
    const filter = h("input", {
      class: "sheet-input",
      placeholder: label,
      "aria-label": label,
      oninput: narrow,
    });
    markTraced = () => {
      const name = app.viewId === "columns" ? store.get("column") : null;
      traced = name === null ? -1 : columns.find(table, name);
      fill(
        computed,
        traced >= 0 && tracedTags(app, columns, flow, traced, tagsOf(traced)),
        traced >= 0 && !columns.isRows(traced) && computedSection(app, columns, traced),
      );
      rows.refresh();
      if (shown.includes(traced)) rows.activate(shown.indexOf(traced));
    };
    const none = h("p", { class: "muted" }, t("panel.noColumns"));
    fill(body, all.length >= LEAST_FILTERED && filter, all.length ? rows.element : none);
    narrow();
  }

  async function update() {
    const table = app.selected;
    if (table < 0) return;
    const forced = app.viewId === "columns";
    const open = model.hasPart("columns") && (wanted || forced);
    opener.hidden = !model.hasPart("columns");
    opener.disabled = forced;
    opener.ariaExpanded = String(open);
    sql.hidden =
      !explainsEdges(model) || !(model.degree(table, "upstream") + model.degree(table, "downstream"));
    element.hidden = opener.hidden && sql.hidden;
    element.classList.toggle("leading", forced && open);
    body.hidden = computed.hidden = count.hidden = remark.hidden = !open;
    if (!open) return;
    if (listed < 0) fill(body, loading(t("panel.openingColumns")));
    const [columns, tags, flow] = await Promise.all([
      openColumns(model),
      openTags(model),
      openTagFlow(model),
    ]);
    if (table !== app.selected) return;
    if (listed !== table) list(columns, tags, flow, table);
    listed = table;
    markTraced();
  }

  return { element, update };
}
