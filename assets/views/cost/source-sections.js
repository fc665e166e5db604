import { h } from "../../core/dom.js";
import { forEachUnit, formatCount, formatNumber, formatTime } from "../../core/format.js";
import { localized, t } from "../../core/text.js";
import { describeMissing } from "../../model/calendar.js";
import { gapsSection } from "../../sql/gaps.js";
import { groupGrid } from "./group-grid.js";
import { card, costUnit, formatPercent, moneyPerDay, NEEDS_BUILD, sentences } from "./parts.js";

/** @typedef {import("../../app.js").App} App */
/** @typedef {{element: HTMLElement, update?: (changed: Set<string> | null) => void}} Section */

/**
 * The sections of the Sources view, in order. One with nothing to say gives null.
 * @type {((app: App) => Section | null | Promise<Section | null>)[]}
 */
export const SOURCE_SECTIONS = [origin, notes, jobs, coveredCost, gapsSection, cycles];

/** @param {string} text */
function lead(text) {
  return h("p", { class: "sheet-lead" }, text);
}

/**
 * Figures, each with its part of the whole and what it means.
 * @param {[label: string, figure: string, part: string, meaning: string][]} rows
 */
function ledger(rows) {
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
  const days = window?.days && t("money.days", { count: Number(window.days.toFixed(1)) });
  const dates =
    window?.start &&
    window.end &&
    t("money.sources.dates", { days, start: formatTime(window.start), end: formatTime(window.end) });
  const sources = (about.sources ?? []).map(({ kind, label }) =>
    h("div", {}, label, " ", h("span", { class: "muted" }, `(${localized(kind)})`)),
  );
  /** @type {[string, string | Node[] | null | undefined | false][]} */
  const facts = [
    [t("money.tab.sources"), sources],
    [
      t("money.sources.scope"),
      [about.scope && localized(about.scope), about.sample && t("money.sources.sample")]
        .filter(Boolean)
        .join(" ") || t("money.sources.notStated"),
    ],
    [
      t("money.sources.window"),
      dates
        ? dates
        : days
          ? t("money.sources.undatedDays", { days })
          : about.sql && !unit && !about.jobs
            ? t("money.sources.noWindow")
            : t("money.unknown"),
    ],
    [t("money.sources.missing"), describeMissing(about)],
    [
      t("money.sources.holds"),
      t("money.sources.holdsText", {
        tables: t("money.tables", { count: graph.count }),
        edges: t("money.edges", { count: graph.from.length }),
      }),
    ],
    [
      "SQL",
      about.sql &&
        t("money.sources.sqlText", {
          statements: t("money.statements", { count: about.sql.statements }),
          columns: t("money.columns", { count: about.sql.columns }),
          edges: t("money.columnEdges", { count: about.sql.column_edges }),
        }),
    ],
    [t("money.sources.selection"), about.selected && t("money.sources.selected")],
    [
      t("money.sources.price"),
      price &&
        t("money.sources.priceText", {
          amount: String(price.amount),
          currency: price.currency,
          each: forEachUnit(about),
        }),
    ],
    [
      t("money.sources.built"),
      about.built_at
        ? t("money.sources.builtText", { time: formatTime(about.built_at), version: about.version })
        : t("money.sources.inBrowser"),
    ],
  ];
  const rows = facts.flatMap(([term, value]) => (value ? [h("dt", {}, term), h("dd", {}, value)] : []));
  return { element: card(t("money.sources.covers"), null, h("dl", { class: "sheet-facts" }, rows)) };
}

/** @param {App} app */
function notes({ model: { about } }) {
  if (!about.notes?.length) return null;
  const items = about.notes.map((note) => h("li", {}, localized(note)));
  return { element: card(t("money.sources.notes"), null, h("ul", { class: "sheet-notes" }, items)) };
}

/** @param {App} app */
function jobs({ model: { about } }) {
  const counts = about.jobs;
  if (!counts) {
    const why = t("money.sources.noJobs");
    return { element: card(t("money.sources.jobs"), null, lead(why)) };
  }
  const { total, failed, compaction, unattributed, undated, unpriced = 0 } = counts;
  /** @param {number} count @returns {[string, string]} */
  const ofAll = (count) => [formatCount(count), formatPercent(count, total)];
  const table = ledger([
    [t("money.sources.inWindow"), formatCount(total), "", t("money.sources.inWindowMeaning")],
    [t("money.sources.failed"), ...ofAll(failed), t("money.sources.failedMeaning")],
    [t("money.sources.compactions"), ...ofAll(compaction), t("money.sources.compactionsMeaning")],
    [t("money.sources.noTable"), ...ofAll(unattributed), t("money.sources.noTableMeaning")],
    [t("money.sources.unpriced"), ...ofAll(unpriced), t("money.sources.unpricedMeaning")],
    [t("money.sources.undated"), formatCount(undated), "", t("money.sources.undatedMeaning")],
  ]);
  return { element: card(t("money.sources.jobs"), null, table) };
}

/** @param {App} app */
function coveredCost({ model: { about, figures } }) {
  const title = t("money.sources.accounted");
  const { total, dml, query, unattributed, not_selected: left } = about.cost ?? {};
  if (total == null || unattributed == null) {
    const why = figures.own_cost ? t("money.sources.onlyTables") : t("money.sources.noCost");
    return { element: card(title, null, lead(why)) };
  }
  /** @param {number} cost @returns {[string, string]} */
  const ofAll = (cost) => [`${formatNumber(cost)} ${costUnit(about)}`, formatPercent(cost, total)];
  /** @type {Parameters<typeof ledger>[0]} */
  const rows = [
    [t("money.sources.whole"), ofAll(total)[0], "", moneyPerDay(total, about) ?? t("money.sources.eachOnce")],
    [t("money.sources.onTables"), ...ofAll((dml ?? 0) + (query ?? 0)), t("money.sources.onTablesMeaning")],
    [t("money.unattributed"), ...ofAll(unattributed), t("money.sources.unattributedMeaning")],
  ];
  if (about.selected)
    rows.push([t("money.notSelected"), ...ofAll(left ?? 0), t("money.sources.notSelectedMeaning")]);
  const caveat = about.unit === "CRU" && t("money.sources.cru");
  return { element: card(title, null, ledger(rows), caveat && h("p", { class: "sheet-note" }, caveat)) };
}

/** @param {App} app */
async function cycles(app) {
  /** @type {number[][] | undefined} */
  const groups = (await app.model.part("rankings"))?.cycles;
  if (!groups?.length) {
    const why = groups
      ? t("money.sources.noCycles")
      : sentences(t("money.sources.cyclesNeedBuild"), NEEDS_BUILD);
    return { element: card(t("money.sources.cycles"), null, lead(why)) };
  }
  const { element, update } = groupGrid(app, {
    label: t("money.sources.cycles"),
    heading: t("money.sources.cycle"),
    key: "cycle",
    groups,
    columns: [
      {
        key: "size",
        label: t("money.tablesHeading"),
        cell: ({ tables, inner }) => !inner && formatCount(tables.length),
      },
    ],
  });
  const meaning = t("money.sources.cyclesMeaning");
  const count = h("span", { class: "muted" }, t("money.sources.cycleCount", { count: groups.length }));
  return { element: card(t("money.sources.cycles"), count, lead(meaning), element), update };
}
