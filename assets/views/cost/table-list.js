import { h } from "../../core/dom.js";
import { downloadCsv } from "../../core/download.js";
import { costUnit, formatPercent, lowerBound, perDay } from "../../core/format.js";
import { formatNumber, sixDecimals, sum } from "../../core/numbers.js";
import { t } from "../../core/text.js";
import { definitionOf, FIGURES } from "../../model/figures.js";
import { FILTER_KEYS, NO_FILTERS, tableFilter } from "../../model/filter.js";
import { tablesBy } from "../../model/ranking.js";
import { DataGrid } from "../../ui/data-grid.js";
import { figureColumn, moneyColumns } from "../../ui/figure-columns.js";
import { filterBar } from "../../ui/filter-bar.js";
import { ownerLabel } from "../../ui/owners.js";
import { card, emptyState } from "../../ui/sheet.js";
import { tableRow } from "../../ui/table-row.js";

/** @typedef {import("../../model/model.js").Model} Model */

const LIST_KEYS = [...FILTER_KEYS, "name", "sort", "order"];

/** @type {Record<string, string>} */
const SHORT_LABELS = {
  saving: t("cost.list.saving"),
  cumulative_cost: t("cost.list.cumulative"),
  allocated_cost: t("cost.allocated"),
};

/** @type {typeof FIGURES} */
const SHARES = {
  dml_share: {
    label: "DML",
    isCost: true,
    definition: t("cost.list.dmlDefinition"),
  },
  query_share: {
    label: t("cost.list.query"),
    isCost: true,
    definition: t("cost.list.queryDefinition"),
  },
};

/**
 * Every table and its figures, sorted and filtered as the URL says.
 * @param {import("../../app.js").App} app
 */
export function tableList(app) {
  const { model, store } = app;
  const costs = model.figures.own_cost ?? [];
  const hasCost = Boolean(model.figures.own_cost);
  const total = sum(costs);
  const columns = columnsOf(model);
  let [selected, typing] = [-1, false];
  /** @type {Int32Array} */
  let listed = new Int32Array(0);
  /** @type {Uint8Array | null} */
  let passes = null;

  const sorting = () => {
    const key = columns.find((column) => column.key === store.get("sort"))?.key ?? columns[1].key;
    return { key, descending: (store.get("order") ?? (key === "name" ? "asc" : "desc")) === "desc" };
  };
  const grid = new DataGrid({
    label: t("cost.tablesHeading"),
    columns,
    onPick: (table) => app.select(table),
    rowProps: (table) => ({ "aria-selected": String(table === selected) }),
    onSort(sort) {
      const { key, descending } = sorting();
      store.set({ sort, order: sort === key ? (descending ? "asc" : "desc") : null });
    },
  });
  const text = h("input", {
    class: "sheet-input",
    type: "search",
    placeholder: t("cost.list.filter"),
    "aria-label": t("cost.list.filter"),
    spellcheck: "false",
    oninput() {
      // One step for Back, however many letters.
      store.set({ name: text.value || null }, { replace: typing });
      typing = true;
    },
    onblur() {
      typing = false;
    },
  });
  const summary = h("span", { class: "muted number", role: "status" });
  const nothing = emptyState(t("cost.list.noMatch"), t("cost.list.noMatchHint"));
  const save = h(
    "button",
    { class: "sheet-button", type: "button", onclick: saveCsv },
    t("cost.list.download"),
  );
  const tools = h("div", { class: "sheet-tools" }, text, filterBar(app, { colour: false }));
  const unowned =
    model.owners.unownedCount > 0 &&
    h(
      "button",
      {
        class: "sheet-link unowned-link",
        type: "button",
        onclick: () => store.set({ ...NO_FILTERS, owner: "", name: null, sort: null, order: null }),
      },
      t("cost.list.unowned", { count: model.owners.unownedCount }),
    );
  const element = card(
    hasCost ? t("cost.list.title") : t("cost.list.jobsTitle"),
    [summary, ...(unowned ? [unowned] : []), save],
    tools,
    grid.element,
    nothing,
  );
  element.classList.add("listing");

  function saveCsv() {
    const keys = columns.map(({ key }) => key).filter((key) => model.figures[key]);
    const rows = Array.from(listed, (table) => [
      model.names[table],
      model.kindOf(table),
      ...keys.map((key) => sixDecimals(model.figure(key, table))),
      model.about.unit ?? null,
      ...(model.owners.names.length ? [model.owners.of(table)] : []),
    ]);
    downloadCsv(hasCost ? "costs_per_day.csv" : "jobs_per_day.csv", [
      ["table_name", "kind", ...keys, "unit", ...(model.owners.names.length ? ["owner"] : [])],
      ...rows,
    ]);
  }

  function list() {
    const { key, descending } = sorting();
    const order = tablesBy(model, key === "money" ? "own_cost" : key, descending);
    const typed = store.get("name") ?? "";
    if (text.value !== typed) [text.value, typing] = [typed, false];
    const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
    listed = passes || words.length ? matching(model, order, passes, words) : order;
    const count = listed.length;
    const { cost, isPartial } = costOf(listed, costs);
    const amount = lowerBound(isPartial, `${formatNumber(cost)} ${costUnit(model.about)}`);
    const [tables, costText] =
      count < order.length
        ? [t("cost.someOfAll", { count, total: order.length }), `${amount} (${formatPercent(cost, total)})`]
        : [t("cost.tables", { count }), amount];
    summary.textContent = hasCost && (cost || !isPartial) ? `${tables} · ${costText}` : tables;
    nothing.hidden = count > 0;
    grid.element.hidden = !count;
    grid.markSorted(key, descending);
    grid.show(listed);
  }

  /** @param {Set<string> | null} changed */
  function update(changed) {
    /** @param {string[]} keys */
    const touched = (keys) => !changed || keys.some((key) => changed.has(key));
    if (touched(["table"])) selected = app.selected;
    if (touched(FILTER_KEYS)) passes = tableFilter(app);
    if (touched(LIST_KEYS)) list();
    else grid.refresh();
  }

  return { element, update };
}

/**
 * The tables that pass the filters and have every word in their name.
 * @param {Model} model
 * @param {Int32Array} order
 * @param {Uint8Array | null} passes
 * @param {string[]} words
 */
function matching(model, order, passes, words) {
  const keep = passes?.slice() ?? new Uint8Array(order.length).fill(1);
  for (const word of words) {
    const names = model.foldedNames;
    for (let table = 0; table < keep.length; table++) {
      if (keep[table] && !names[table].includes(word)) keep[table] = 0;
    }
  }
  const kept = new Int32Array(order.length);
  let count = 0;
  for (let place = 0; place < order.length; place++) if (keep[order[place]]) kept[count++] = order[place];
  return kept.subarray(0, count);
}

/**
 * @param {Model} model
 * @returns {import("../../ui/data-grid.js").Column<number>[]}
 */
function columnsOf(model) {
  const { figures, about } = model;
  /**
   * @param {string} key
   * @param {1 | 2 | 3} [spare]
   * @param {number} [most]
   */
  const column = (key, spare, most) => {
    const values = figures[key];
    if (!values) return [];
    const { label, isCost } = SHARES[key] ?? FIGURES[key];
    const definition = SHARES[key]?.definition ?? definitionOf(key, model);
    const unit = isCost ? costUnit(about) : perDay("");
    const read = (/** @type {number} */ table) => values[table];
    return [figureColumn({ key, label: SHORT_LABELS[key] ?? label, definition, unit, spare }, read, most)];
  };
  const highest = model.figure("own_cost", tablesBy(model, "own_cost", true)[0]) ?? 0;
  // With no cost, the counts are all that there is to show.
  const countsSpare = figures.own_cost ? 3 : undefined;
  return [
    {
      key: "name",
      label: t("cost.table"),
      cell: (table) => [
        ...tableRow(model, table),
        model.owners.names.length > 0 &&
          h("span", { class: "row-owner muted" }, ownerLabel(model, model.owners.of(table))),
      ],
    },
    ...column("own_cost", undefined, highest),
    ...(figures.own_cost
      ? moneyColumns(about, (/** @type {number} */ table) => model.figure("own_cost", table))
      : []),
    ...column("dml_share", 2),
    ...column(figures.query_share ? "query_share" : "query_cru", 2),
    ...column("cumulative_cost", 1),
    ...column("saving", 1),
    ...column("allocated_cost", 2),
    ...column("dml_job_cnt", countsSpare),
    ...column("query_job_cnt", countsSpare),
  ];
}

/**
 * The sum of the known costs of some tables, and whether any is unknown.
 * @param {Int32Array} tables
 * @param {(number | null)[]} costs
 */
function costOf(tables, costs) {
  let [cost, isPartial] = [0, false];
  for (let at = 0; at < tables.length; at++) {
    cost += costs[tables[at]] ?? 0;
    isPartial ||= costs[tables[at]] === null;
  }
  return { cost, isPartial };
}
