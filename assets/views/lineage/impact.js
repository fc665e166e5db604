import { fill, h } from "../../core/dom.js";
import { downloadCsv } from "../../core/download.js";
import { formatAligned, formatCount, splitName } from "../../core/format.js";
import { sixDecimals } from "../../core/numbers.js";
import { t, tParts } from "../../core/text.js";
import { gather, groupByKey } from "../../layout/adjacency.js";
import { definitionOf, FIGURES, figureUnit } from "../../model/figures.js";
import { FILTER_KEYS, tableFilter } from "../../model/filter.js";
import { largestFirst } from "../../model/ranking.js";
import { findUses, isCertain, usesOfTables } from "../../model/uses.js";
import { usesSection } from "../../sql/uses.js";
import { actionButton, vanishingButton } from "../../ui/buttons.js";
import { notice } from "../../ui/notice.js";
import { dimmedName, tableRow } from "../../ui/table-row.js";
import { VirtualList } from "../../ui/virtual-list.js";
import { filterNote, focusOn, showImpact } from "./actions.js";
import { startingPoints } from "./starting-points.js";

/** @typedef {import("../../app.js").App} App */

const COLUMNS = ["query_job_cnt", "query_cru", "own_cost"];
/** The same fields as in the CSV of the `impact` command. */
const USE_FIELDS = ["use", "source", "line", "routine", "reason"];

/**
 * Everything downstream of the URL's `of`, nearest first, or by the figure in `rank`.
 * @param {App} app
 * @returns {import("../index.js").View}
 */
export function impactView(app) {
  const { model, store } = app;
  /** @param {KeyboardEvent} event The view has the focus after a search, and its list takes the arrow keys. */
  const onkeydown = (event) => {
    if (event.target !== element || !event.key.startsWith("Arrow")) return;
    /** @type {HTMLElement | null} */ (element.querySelector(".impact .virtual-list"))?.focus();
  };
  /** @type {HTMLElement} */
  const element = h("div", { class: "view", onkeydown });
  // The panel can show another table than the list is about, so the bar offers that table's impact.
  const switcher = vanishingButton(app, "", () => showImpact(app, app.selected), { class: "action clipped" });

  /** @param {Set<string> | null} changed */
  function update(changed) {
    const named = model.indexOf(store.get("of") ?? "");
    const table = named < 0 ? app.selected : named;
    switcher.hidden = app.selected < 0 || app.selected === table;
    if (!switcher.hidden)
      switcher.textContent = t("lineage.impactOf", { name: splitName(model.names[app.selected]).short });
    if (named >= 0 && changed && !["of", "rank", ...FILTER_KEYS].some((key) => changed.has(key))) return;
    if (table < 0) {
      const pick = (/** @type {number} */ picked) => app.select(picked, { of: model.names[picked] });
      fill(element, startingPoints(app, t("lineage.impactQuestion"), pick));
    } else if (named < 0) store.set({ of: model.names[table] }, { replace: true });
    else {
      const sorting = document.activeElement?.closest(".impact-head");
      fill(element, impactOf(app, table, switcher));
      if (sorting)
        [...element.querySelectorAll("button")].find(({ ariaPressed }) => ariaPressed === "true")?.focus();
    }
  }

  return { element, update };
}

/**
 * @param {App} app
 * @param {number} origin
 * @param {HTMLElement} switcher
 */
function impactOf(app, origin, switcher) {
  const { model, store } = app;
  const { tables: all, distance, direct } = model.reach(origin, "downstream");
  const { short } = splitName(model.names[origin]);
  const bar = h(
    "div",
    { class: "lineage-bar" },
    h(
      "h2",
      { class: "clipped", title: model.names[origin] },
      tParts("lineage.impactTitle", { name: h("span", {}, dimmedName(model.names[origin])) }),
    ),
    switcher,
    actionButton(t("lineage.showAsGraph"), () => focusOn(app, origin)),
  );
  const queries = model.figures.query_job_cnt;
  const affects = usesOfTables(origin, all);
  const uses = usesSection(model, affects);
  const keys = COLUMNS.filter((key) => model.figures[key]);

  /** @param {ArrayLike<number>} listed */
  async function save(listed) {
    const useFields = model.hasPart("uses") ? USE_FIELDS : [];
    /** @param {number | null} table */
    const identify = (table) =>
      table === null
        ? [null, null, null]
        : [model.names[table], table === origin ? 0 : distance[table], model.kindOf(table)];
    const tableRows = Array.from(listed, (table) => [
      ...identify(table),
      ...keys.map((key) => sixDecimals(model.figure(key, table))),
      ...useFields.map(() => null),
    ]);
    const useRows = (await findUses(model, affects)).map((use) => [
      ...identify(use.table),
      ...keys.map(() => null),
      isCertain(use) ? "use" : "may be affected",
      use.source,
      use.line,
      use.routine,
      use.reason,
    ]);
    const name = `impact-${short}${listed.length < all.length ? "-filtered" : ""}.csv`;
    downloadCsv(name, [["table_name", "distance", "kind", ...keys, ...useFields], ...tableRows, ...useRows]);
  }
  /** @param {ArrayLike<number>} listed */
  const saveButton = (listed) => {
    const part = { shown: formatCount(listed.length), count: all.length };
    const label = listed.length < all.length ? t("lineage.downloadPart", part) : t("lineage.downloadCsv");
    return actionButton(label, () => save(listed), { class: "action primary" });
  };

  if (!all.length) {
    const rate = queries?.[origin];
    const readers = rate ? t("lineage.ownReaders", { count: rate }) : null;
    if (uses) findUses(model, affects).then((found) => found.length && bar.append(saveButton([])));
    return [bar, notice(t("lineage.nothingDownstream"), t("lineage.feedsNothing"), readers), uses];
  }

  const rank = keys.find((key) => key === store.get("rank")) ?? null;
  const passing = tableFilter(app);
  const furthest = distance[all[all.length - 1]];
  const ranked = largestFirst(
    passing ? all.filter((table) => passing[table]) : all,
    rank ? model.figures[rank] : queries,
  );
  const tables = rank ? ranked : gather(ranked, groupByKey(gather(distance, ranked), furthest + 1).members);

  bar.append(saveButton(tables));

  /** @type {(label: string, value: number) => HTMLElement} */
  const total = (label, value) =>
    h("div", {}, h("dt", {}, label), h("dd", { class: "number" }, formatCount(value)));
  const totals = h(
    "dl",
    { class: "impact-totals" },
    total(t("lineage.tablesDownstream"), all.length),
    total(t("lineage.fedDirectly"), direct),
    queries && total(t("lineage.queried"), all.filter((table) => queries[table]).length),
    total(t("lineage.furthest"), furthest),
    passing && total(t("lineage.passFilters"), tables.length),
  );
  /** @type {(key: string | null, label: string, unit: string, title: string) => HTMLElement} */
  const heading = (key, label, unit, title) =>
    h(
      "button",
      {
        class: "impact-cell",
        type: "button",
        title,
        "aria-pressed": String(key === rank),
        onclick: () => store.set({ rank: key }),
      },
      h("span", {}, label),
      h("small", {}, unit),
    );
  const head = h(
    "div",
    { class: "impact-head", role: "group", "aria-label": t("lineage.sortBy") },
    h("span", {}, t("lineage.table")),
    heading(null, t("lineage.distance"), t("lineage.unitSteps"), t("lineage.distanceHint")),
    keys.map((key) =>
      heading(key, FIGURES[key].label, figureUnit(key, model.about), definitionOf(key, model)),
    ),
  );
  /** @type {(label: string, value: number | null, format?: typeof formatCount) => HTMLElement} */
  const cell = (label, value, format = formatAligned) =>
    h(
      "span",
      { class: `impact-cell number${value ? "" : " muted"}` },
      h("span", { class: "spoken" }, ` ${label} `),
      value === null ? t("lineage.unknown") : format(value),
    );
  const list = new VirtualList({
    label: t("lineage.affected"),
    count: tables.length,
    rowHeight: matchMedia("(pointer: coarse), (width <= 600px)").matches ? 44 : 30,
    row: (index) => [
      ...tableRow(model, tables[index]),
      cell(t("lineage.distance"), distance[tables[index]], formatCount),
      ...keys.map((key) => cell(FIGURES[key].label, model.figure(key, tables[index]))),
    ],
    onPick: (index) => app.select(tables[index]),
  });
  const unknown = !queries && h("p", { class: "muted" }, t("lineage.queriesUnknown"));
  const none = h("p", { class: "muted" }, t("lineage.nonePass"));
  return [
    bar,
    h(
      "div",
      { class: "impact" },
      totals,
      unknown,
      filterNote(app),
      head,
      tables.length ? list.element : none,
    ),
    uses,
  ];
}
