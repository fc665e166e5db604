import { fill, h } from "../../core/dom.js";
import { t } from "../../core/text.js";
import { openColumns } from "../../model/columns.js";
import { openSteps } from "../../model/steps.js";
import { usesSection } from "../../sql/uses.js";
import { actionButton } from "../../ui/buttons.js";
import { loading, notice } from "../../ui/notice.js";
import { startingPoints } from "../lineage/starting-points.js";
import { tracePicture } from "./trace-picture.js";

/**
 * The columns of the URL's `table`, or the trace of its `column`.
 * @param {import("../../app.js").App} app
 * @returns {import("../index.js").View}
 */
export function columnsView(app) {
  const { model, store } = app;
  const element = h("div", { class: "view" });
  /** @type {ReturnType<typeof tracePicture> | null} */
  let picture = null;

  /** @param {Set<string> | null} changed */
  async function update(changed) {
    if (!model.hasPart("columns")) return void fill(element, noColumns(app), usesOfTable(app));
    if (app.selected < 0) {
      const question = t("trace.question");
      return void fill(
        element,
        startingPoints(app, question, (table) => app.trace(table, null)),
      );
    }
    if (!picture) fill(element, loading(t("trace.opening")));
    const [columns, steps] = await Promise.all([openColumns(model), openSteps(model)]);
    const table = app.selected;
    if (!element.isConnected || table < 0) return;
    picture ??= tracePicture(app, columns, steps);
    const name = store.get("column");
    const column = name === null ? null : columns.find(table, name);
    if (column === -1) {
      const back = actionButton(t("trace.showColumns"), () => app.trace(table, null), {
        class: "action primary",
      });
      fill(
        element,
        notice(t("trace.noColumnTitle"), t("trace.noColumn", { name, table: model.names[table] }), back),
        usesOfTable(app),
      );
    } else if (columns.start[table] === columns.start[table + 1]) {
      const why = t("trace.unknownWhy", { table: model.names[table] });
      const remedy = t("trace.unknownRemedy");
      fill(element, notice(t("trace.unknownTitle"), why, remedy), usesOfTable(app));
    } else {
      const arriving = !changed || !picture.element.isConnected;
      if (picture.element.parentNode !== element) fill(element, picture.element);
      await picture.show(table, column, arriving);
    }
  }

  return {
    element,
    update,
    unfiltered: true,
    get stage() {
      return picture?.element.parentNode === element ? picture.stage : undefined;
    },
  };
}

/**
 * With no column to trace, these still say what may read it.
 * @param {import("../../app.js").App} app
 */
function usesOfTable({ model, selected }) {
  return selected < 0 ? null : usesSection(model, (table) => table === selected);
}

/** @param {import("../../app.js").App} app */
function noColumns(app) {
  const { about } = app.model;
  const why = !about.built_at ? t("trace.onlyCsv") : about.sql ? t("trace.sqlGaveNone") : t("trace.noSql");
  const next = about.sql?.gaps
    ? actionButton(t("gaps.see"), () => app.store.set(app.switchTo("sources")), { class: "action primary" })
    : t("trace.noSqlRemedy");
  return notice(t("trace.noLineage"), why, next);
}
