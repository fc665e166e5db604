import { fill, h } from "../../core/dom.js";
import { openColumns } from "../../model/columns.js";
import { openSteps } from "../../model/steps.js";
import { usesSection } from "../../sql/uses.js";
import { loading, notice } from "../../ui/notice.js";
import { actionButton } from "../lineage/actions.js";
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
      const question = "Where does a column come from, and what does it feed?";
      return void fill(
        element,
        startingPoints(app, question, (table) => app.trace(table, null)),
      );
    }
    if (!picture) fill(element, loading("Opening the columns…"));
    const [columns, steps] = await Promise.all([openColumns(model), openSteps(model)]);
    const table = app.selected;
    if (!element.isConnected || table < 0) return;
    picture ??= tracePicture(app, columns, steps);
    const name = store.get("column");
    const column = name === null ? null : columns.find(table, name);
    if (column === -1) {
      const back = actionButton("Show its columns", () => app.trace(table, null), {
        class: "action primary",
      });
      fill(
        element,
        notice("No such column", `This report knows no column ${name} in ${model.names[table]}.`, back),
        usesOfTable(app),
      );
    } else if (columns.start[table] === columns.start[table + 1]) {
      const why = `No SQL in this report names a column of ${model.names[table]}.`;
      const remedy = "Add its CREATE TABLE statement to the sources.";
      fill(element, notice("Its columns are unknown", why, remedy), usesOfTable(app));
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
  const why = !about.built_at
    ? "This viewer reads plain CSV files, which name only tables."
    : about.sql
      ? "The SQL in its sources gave no column."
      : "Columns are traced through SQL, and its sources hold none.";
  const next = about.sql?.gaps
    ? actionButton("See the gaps", () => app.store.set(app.switchTo("sources")), { class: "action primary" })
    : "Run lineage-report build on .sql files, or on a job history that has job_text.";
  return notice("This report has no column lineage", why, next);
}
