import { fill, h } from "../../core/dom.js";
import { formatTime, formatWindow } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { t } from "../../core/text.js";
import { absent, card, sentences, sheet, stateLink } from "../cost/parts.js";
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
  const since = built ? formatTime(built) : t("money.changes.earlierReport");
  const windows =
    window?.days &&
    about.window?.days &&
    t("money.changes.windows", { now: formatWindow(about), before: formatWindow(changes.old) });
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

  const caveat = sentences(windows, t("money.changes.caveat"));
  const header = h(
    "header",
    {},
    h("h2", {}, t("money.changes.since", { since })),
    windows && h("p", { class: "muted" }, caveat),
    note,
  );
  const links = lists.map(({ id, title, rows, figure, remark }) => {
    const shown = h(
      "span",
      { class: `term-figure number ${figure ? "" : "unknown"}` },
      figure ? h("b", {}, figure) : rows ? t("money.changes.noneFound") : t("money.changes.notCompared"),
    );
    return stateLink(app, { list: id, removal: null }, h("span", {}, title), shown, h("small", {}, remark));
  });
  const place = h("div", { class: "savings-list" });
  const graph = changeGraph(app, changes);
  /** @type {List | null} */
  let current = null;
  /** @type {import("../cost/group-grid.js").Part | null} */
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
          grid && chosen.overall && h("p", { class: "sheet-lead" }, chosen.overall),
          grid?.element ?? emptyList(chosen),
        ),
      );
    }
    grid?.update(fresh ? null : changed);
    const key = app.store.get("removal");
    return graph?.update(changed, key ? chosen.rows?.find((row) => keyOf(row) === key)?.table : undefined);
  };

  const headlines = h("nav", { class: "headlines", "aria-label": t("money.changes.kinds") }, links);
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
  if (overall) return absent(t("money.changes.noCostChange"), overall);
  if (rows) return absent(t("money.changes.noneFound"), t("money.changes.agree"));
  const need = id === "costs" ? t("money.changes.needCosts") : t("money.changes.needColumns");
  return absent(t("money.changes.notCompared"), need);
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
    h("dd", {}, rows ? t("money.changes.noneFound") : t("money.changes.notCompared")),
  ]);
  return h(
    "section",
    { class: "sheet-card unchanged" },
    icon("check"),
    h(
      "h2",
      {},
      note ? t("money.changes.noChangeFound", { since }) : t("money.changes.nothingChanged", { since }),
    ),
    note,
    windows ? h("p", { class: "muted" }, windows) : null,
    h("dl", { class: "sheet-facts" }, facts),
  );
}
