// What the panel takes from the heavy parts. Their room is kept while they open, so nothing shifts.

import { afterPaint, fill, h } from "../core/dom.js";
import { formatDate, formatTime, lowerBound, perDay, unitSymbol, withoutYear } from "../core/format.js";
import { formatNumber } from "../core/numbers.js";
import { t } from "../core/text.js";
import { calendar } from "../model/calendar.js";
import { sparkline } from "../ui/sparkline.js";

/** @typedef {import("../model/model.js").Model} Model */

const RATES = [
  ["write_cnt", t("panel.runs"), t("panel.runsDefinition")],
  ["read_cnt", t("panel.reads"), t("panel.readsDefinition")],
  ["failed_cnt", t("panel.failures"), t("panel.failuresDefinition")],
];
const TIMES = [
  ["last_write", t("panel.lastWrite"), t("panel.lastWriteDefinition")],
  ["last_read", t("panel.lastRead"), t("panel.lastReadDefinition")],
];

/**
 * @param {Model} model
 * @param {string} name
 */
function partAfterPaint(model, name) {
  return model.once(`${name} after paint`, async () => {
    await afterPaint();
    return model.part(name);
  });
}

/**
 * @param {Model} model
 * @param {number} table
 */
export function dailyCost(model, table) {
  if (!model.hasPart("daily") || !model.figure("own_cost", table)) return null;
  const element = h("div", { class: "panel-daily" });
  partAfterPaint(model, "daily").then(({ days, tables }) => {
    const values = tables.slice(table * days.length, (table + 1) * days.length);
    const unit = unitSymbol(model.about);
    const peak = lowerBound(values.includes(null), `${formatNumber(Math.max(...values))} ${unit}`);
    const missing = model.about.window?.missing?.length;
    const summary = missing ? t("panel.peakAndMissing", { peak, count: missing }) : t("panel.peak", { peak });
    const all = calendar(days, model.about);
    const dates = all.map(({ date }) => date);
    const [first, last] = [dates[0], dates[dates.length - 1]].map((day) => withoutYear(formatDate(day)));
    const captions = [first, summary, last].map((text) => h("span", {}, text));
    fill(
      element,
      sparkline(
        dates,
        all.map(({ at }) => values[at]),
        unit,
      ),
      h("p", { class: "muted number" }, captions),
    );
  });
  return element;
}

/**
 * Runs, reads and failures, and the last write and read.
 * @param {Model} model
 * @param {number} table
 */
export function activityList(model, table) {
  if (!model.hasPart("activity")) return null;
  const element = h("dl", { class: "activity", "aria-busy": "true" });
  partAfterPaint(model, "activity").then((activity) => {
    /** @param {string} key */
    const rate = (key) => {
      const value = activity[key]?.[table] ?? null;
      if (value === null) return null;
      const amount = h("b", { class: key === "failed_cnt" && value > 0 && "failing" }, formatNumber(value));
      return h("dd", { class: "number" }, amount, perDay(" "));
    };
    /** @param {string} key */
    const time = (key) => {
      if (!activity[key] || !activity.until) return null;
      const before = activity[key][table];
      if (before === null) return h("dd", {}, t("panel.notInWindow"));
      const text = formatTime(new Date(Date.parse(activity.until) - before * 1000).toISOString());
      return h("dd", { class: "number", title: text }, h("b", {}, withoutYear(text)));
    };
    const [runs, reads, failures] = RATES.map((fact) => row(fact, rate));
    const [written, read] = TIMES.map((fact) => row(fact, time));
    fill(element, runs, reads, written, read, failures).removeAttribute("aria-busy");
  });
  return element;
}

/**
 * @param {string[]} fact
 * @param {(key: string) => HTMLElement | null} describe
 */
function row([key, label, title], describe) {
  const value = describe(key);
  return value && h("div", { class: key }, h("dt", { title }, label), value);
}
