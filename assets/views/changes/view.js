import { fill, h } from "../../core/dom.js";
import { formatTime, formatWindow, sentences } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { t } from "../../core/text.js";
import { card, emptyState, lead, sheet, stateLink } from "../../ui/sheet.js";
import { changedGaps } from "./gaps.js";
import { changeGraph } from "./graph.js";
import { changeGrid } from "./grid.js";
import { keyOf, listsOf } from "./lists.js";
import { breakages, changedColumns, notComparedNote } from "./review.js";
import { reachedTags } from "./tags.js";

/** @typedef {import("./lists.js").List} List */

/**
 * What differs from the report compared with: four headlines, the list behind one, and a graph.
 * @param {import("../../app.js").App} app
 * @returns {import("../index.js").View}
 */
export function changesView(app) {
  const { about } = app.model;
  const changes = /** @type {import("../../model/changes.js").ChangesPart} */ (app.model.changes);
  const lists = listsOf(changes, about);
  const { built_at: built, window } = changes.old;
  const since = built ? formatTime(built) : t("changes.earlierReport");
  const windows =
    window?.days &&
    about.window?.days &&
    t("changes.windows", { now: formatWindow(about), before: formatWindow(changes.old) });
  const cards = [
    breakages(changes),
    reachedTags(changes),
    changedColumns(changes),
    changedGaps(changes),
  ].filter(Boolean);
  const note = notComparedNote(about);
  const first =
    lists.find(({ rows, overall }) => rows?.length || overall) ?? (cards.length ? lists[0] : null);
  if (!first)
    return { element: sheet("changes-sheet", nothingChanged(lists, since, windows, note)), update() {} };

  const caveat = sentences(windows, t("changes.caveat"));
  const header = h(
    "header",
    {},
    h("h2", {}, t("changes.since", { since })),
    windows && h("p", { class: "muted" }, caveat),
    note,
  );
  const links = lists.map(({ id, title, rows, figure, remark }) => {
    const shown = h(
      "span",
      { class: `term-figure number ${figure ? "" : "unknown"}` },
      figure ? h("b", {}, figure) : rows ? t("changes.noneFound") : t("changes.notCompared"),
    );
    return stateLink(app, { list: id, removal: null }, h("span", {}, title), shown, h("small", {}, remark));
  });
  const place = h("div", { class: "savings-list" });
  const graph = changeGraph(app, changes);
  /** @type {List | null} */
  let current = null;
  /** @type {import("../../ui/group-grid.js").Part | null} */
  let grid = null;

  /** @param {Set<string> | null} changed */
  const update = (changed) => {
    const chosen = lists.find(({ id }) => id === app.store.get("list")) ?? first;
    const fresh = chosen !== current;
    if (fresh) {
      current = chosen;
      lists.forEach((list, index) => {
        links[index].ariaCurrent = list === chosen ? "true" : null;
      });
      grid = chosen.rows?.length ? changeGrid(app, chosen) : null;
      fill(
        place,
        card(
          chosen.title,
          null,
          grid && chosen.overall && lead(chosen.overall),
          grid?.element ?? emptyList(chosen),
        ),
      );
    }
    grid?.update(fresh ? null : changed);
    const key = app.store.get("removal");
    return graph?.update(changed, key ? chosen.rows?.find((row) => keyOf(row) === key)?.table : undefined);
  };

  const headlines = h("nav", { class: "headlines", "aria-label": t("changes.kinds") }, links);
  const body = h("div", { class: "changes-body" }, place, graph?.element);
  return {
    element: sheet("changes-sheet", header, ...cards, headlines, body),
    stage: graph?.stage,
    unfiltered: true,
    update,
  };
}

/** @param {List} list */
function emptyList({ id, rows, overall }) {
  if (overall) return emptyState(t("changes.noCostChange"), overall);
  if (rows) return emptyState(t("changes.noneFound"), t("changes.agree"));
  const need = id === "costs" ? t("changes.needCosts") : t("changes.needColumns");
  return emptyState(t("changes.notCompared"), need);
}

/**
 * @param {List[]} lists
 * @param {string} since
 * @param {import("../../core/dom.js").Child} windows
 * @param {HTMLElement | null} note Says what could not be compared.
 */
function nothingChanged(lists, since, windows, note) {
  const facts = lists.flatMap(({ title, rows }) => [
    h("dt", {}, title),
    h("dd", {}, rows ? t("changes.noneFound") : t("changes.notCompared")),
  ]);
  return h(
    "section",
    { class: "sheet-card unchanged" },
    icon("check"),
    h("h2", {}, note ? t("changes.noChangeFound", { since }) : t("changes.nothingChanged", { since })),
    note,
    windows ? h("p", { class: "muted" }, windows) : null,
    h("dl", { class: "sheet-facts" }, facts),
  );
}
