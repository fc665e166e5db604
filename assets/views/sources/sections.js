import { h } from "../../core/dom.js";
import {
  costUnit,
  forEachUnit,
  formatCount,
  formatPercent,
  formatTime,
  lowerBound,
  moneyPerDay,
  sentences,
} from "../../core/format.js";
import { formatNumber } from "../../core/numbers.js";
import { localized, t } from "../../core/text.js";
import { describeMissing } from "../../model/calendar.js";
import { gapsSection } from "../../sql/gaps.js";
import { groupGrid } from "../../ui/group-grid.js";
import { card, lead, termRows } from "../../ui/sheet.js";
import { NEEDS_BUILD } from "../cost/wording.js";

/** @typedef {import("../../app.js").App} App */
/** @typedef {{element: HTMLElement, update?: (changed: Set<string> | null) => void}} Section */

/**
 * The sections of the Sources view, in order. One with nothing to say gives null.
 * @type {((app: App) => Section | null | Promise<Section | null>)[]}
 */
export const SOURCE_SECTIONS = [origin, notes, jobs, coveredCost, gapsSection, cycles];

/**
 * Figures, each with its part of the whole and what it means.
 * @param {[label: string, figure: string, part: string, meaning: string][]} rows
 */
function figureTable(rows) {
  const lines = rows.map(([label, figure, part, meaning]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, label),
      h("td", { class: "number" }, figure),
      h("td", { class: "number muted" }, part),
      h("td", { class: "muted" }, meaning),
    ),
  );
  return h("table", { class: "ledger" }, h("tbody", {}, lines));
}

/** @param {App} app */
function origin({ model: { about, graph } }) {
  const { window, price, unit } = about;
  const days = window?.days && t("cost.days", { count: Number(window.days.toFixed(1)) });
  const dates =
    window?.start &&
    window.end &&
    t("sources.dates", { days, start: formatTime(window.start), end: formatTime(window.end) });
  const sources = (about.sources ?? []).map(({ kind, label }) =>
    h("div", {}, label, " ", h("span", { class: "muted" }, `(${localized(kind)})`)),
  );
  /** @type {[string, string | Node[] | null | undefined | false][]} */
  const facts = [
    [t("tab.sources"), sources],
    [
      t("sources.scope"),
      [about.scope && localized(about.scope), about.sample && t("sources.sample")]
        .filter(Boolean)
        .join(" ") || t("sources.notStated"),
    ],
    [
      t("sources.window"),
      dates
        ? dates
        : days
          ? t("sources.undatedDays", { days })
          : about.sql && !unit && !about.jobs
            ? t("sources.noWindow")
            : t("cost.unknown"),
    ],
    [t("sources.missing"), describeMissing(about)],
    [
      t("sources.holds"),
      t("sources.holdsText", {
        tables: t("cost.tables", { count: graph.count }),
        edges: t("cost.edges", { count: graph.from.length }),
      }),
    ],
    [
      "SQL",
      about.sql &&
        t("sources.sqlText", {
          statements: t("cost.statements", { count: about.sql.statements }),
          columns: t("cost.columns", { count: about.sql.columns }),
          edges: t("cost.columnEdges", { count: about.sql.column_edges }),
        }),
    ],
    [t("sources.selection"), about.selected && t("sources.selected")],
    [
      t("sources.price"),
      price &&
        t("sources.priceText", {
          amount: String(price.amount),
          currency: price.currency,
          each: forEachUnit(about),
        }),
    ],
    [
      t("sources.built"),
      about.built_at
        ? t("sources.builtText", { time: formatTime(about.built_at), version: about.version })
        : t("sources.inBrowser"),
    ],
  ];
  const rows = termRows(facts);
  return { element: card(t("sources.covers"), null, h("dl", { class: "sheet-facts" }, rows)) };
}

/** @param {App} app */
function notes({ model: { about } }) {
  if (!about.notes?.length) return null;
  const items = about.notes.map((note) => h("li", {}, localized(note)));
  return { element: card(t("sources.notes"), null, h("ul", { class: "sheet-notes" }, items)) };
}

/** @param {App} app */
function jobs({ model: { about } }) {
  const counts = about.jobs;
  if (!counts) {
    const why = t("sources.noJobs");
    return { element: card(t("sources.jobs"), null, lead(why)) };
  }
  const { total, failed, compaction, unattributed, undated, unpriced } = counts;
  /** @type {(count: number | undefined) => [string, string]} An older report does not have every count. */
  const ofAll = (count) =>
    count === undefined ? [t("panel.unknown"), ""] : [formatCount(count), formatPercent(count, total)];
  const table = figureTable([
    [t("sources.inWindow"), formatCount(total), "", t("sources.inWindowMeaning")],
    [t("sources.failed"), ...ofAll(failed), t("sources.failedMeaning")],
    [t("sources.compactions"), ...ofAll(compaction), t("sources.compactionsMeaning")],
    [t("sources.noTable"), ...ofAll(unattributed), t("sources.noTableMeaning")],
    [t("sources.unpriced"), ...ofAll(unpriced), t("sources.unpricedMeaning")],
    [t("sources.undated"), formatCount(undated), "", t("sources.undatedMeaning")],
  ]);
  return { element: card(t("sources.jobs"), null, table) };
}

/** @param {App} app */
function coveredCost({ model: { about, figures } }) {
  const title = t("sources.accounted");
  const { total, dml, query, unattributed, not_selected: left } = about.cost ?? {};
  if (total == null || unattributed == null) {
    const why = figures.own_cost ? t("sources.onlyTables") : t("sources.noCost");
    return { element: card(title, null, lead(why)) };
  }
  /** @type {(cost: number, ...keys: string[]) => [string, string]} The keys name its parts in `about.cost`. */
  const ofAll = (cost, ...keys) => {
    const isPartial = keys.some((key) => about.partial_costs?.includes(key));
    return [lowerBound(isPartial, `${formatNumber(cost)} ${costUnit(about)}`), formatPercent(cost, total)];
  };
  /** @type {Parameters<typeof figureTable>[0]} */
  const rows = [
    [t("sources.whole"), ofAll(total, "total")[0], "", moneyPerDay(total, about) ?? t("sources.eachOnce")],
    [
      t("sources.onTables"),
      ...ofAll((dml ?? 0) + (query ?? 0), "dml", "query"),
      t("sources.onTablesMeaning"),
    ],
    [t("cost.unattributed"), ...ofAll(unattributed, "unattributed"), t("sources.unattributedMeaning")],
  ];
  if (about.selected)
    rows.push([t("cost.notSelected"), ...ofAll(left ?? 0, "not_selected"), t("sources.notSelectedMeaning")]);
  const caveat = about.unit === "CRU" && t("sources.cru");
  return { element: card(title, null, figureTable(rows), caveat && h("p", { class: "sheet-note" }, caveat)) };
}

/** @param {App} app */
async function cycles(app) {
  /** @type {number[][] | undefined} */
  const groups = (await app.model.part("rankings"))?.cycles;
  if (!groups?.length) {
    const why = groups ? t("sources.noCycles") : sentences(t("sources.cyclesNeedBuild"), NEEDS_BUILD);
    return { element: card(t("sources.cycles"), null, lead(why)) };
  }
  const { element, update } = groupGrid(app, {
    label: t("sources.cycles"),
    heading: t("sources.cycle"),
    key: "cycle",
    groups,
    columns: [
      {
        key: "size",
        label: t("cost.tablesHeading"),
        cell: ({ tables, inner }) => !inner && formatCount(tables.length),
      },
    ],
  });
  const meaning = t("sources.cyclesMeaning");
  const count = h("span", { class: "muted" }, t("sources.cycleCount", { count: groups.length }));
  return { element: card(t("sources.cycles"), count, lead(meaning), element), update };
}
