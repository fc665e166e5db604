import { afterPaint, fill, h } from "../../core/dom.js";
import { costUnit, formatCompact, formatDate, formatPercent, withoutYear } from "../../core/format.js";
import { formatNumber, sum } from "../../core/numbers.js";
import { t } from "../../core/text.js";
import { calendar } from "../../model/calendar.js";
import { card, emptyState, stateLink } from "../../ui/sheet.js";
import { DENSE_DAYS } from "../../ui/sparkline.js";
import { COST_PARTS } from "./totals.js";
import { NEEDS_BUILD } from "./wording.js";

/** @typedef {import("../../model/data.js").About} About */
/** @typedef {{days: string[]} & Record<string, any>} Daily */

const MOST_DATES = 7;

/**
 * Why a report cannot compare one day with another, and what would let it.
 * @param {About} about
 */
export function whyNoTrend({ version, window, jobs }) {
  if (!version) return NEEDS_BUILD;
  if (!jobs) return t("cost.trend.averages");
  if (!window?.start) return t("cost.trend.noStart");
  return Number(window.days) < 3 ? t("cost.trend.tooShort") : t("cost.trend.undated");
}

/**
 * Each whole day's cost. The chart follows the first paint, since its data is heavy.
 * @param {import("../../app.js").App} app
 */
export function trend(app) {
  const { model } = app;
  const body = h("div", { class: "trend" }, h("p", { class: "absent" }, t("cost.trend.loading")));
  const draw = async () => {
    const [daily, rankings] = await Promise.all([model.part("daily"), model.part("rankings")]);
    if (!daily || daily.days.length < 2)
      return fill(body, emptyState(t("cost.trend.none"), whyNoTrend(model.about)));
    const parts = COST_PARTS.filter(({ key }) => daily[key]?.some(Boolean));
    const totals = daily.days.map((/** @type {string} */ _, /** @type {number} */ day) =>
      daily.dml[day] === null ? null : sum(parts.map(({ key }) => daily[key][day])),
    );
    const span = rankings?.rises?.days;
    const link = span && stateLink(app, { view: "savings", list: "rises" }, t("cost.rises.title"));
    const remark = span && h("p", { class: "sheet-note" }, h("span", {}, comparison(totals, span)), link);
    return fill(body, chart(daily, parts, totals, model.about), remark);
  };
  afterPaint().then(draw);
  return card(
    t("cost.trend.title"),
    h("span", { class: "muted" }, t("cost.trend.unit", { unit: model.about.unit })),
    body,
  );
}

/**
 * @param {(number | null)[]} totals
 * @param {number} span
 */
function comparison(totals, span) {
  if (totals.slice(-2 * span).includes(null)) return t("cost.trend.notComparable");
  if (totals.length < 2 * span) return null;
  const [before, after] = [sum(totals.slice(-2 * span, -span)), sum(totals.slice(-span))];
  const values = { count: span, percent: formatPercent(Math.abs(after - before), before) };
  if (!before) return t("cost.trend.wasFree", values);
  if (after === before) return t("cost.trend.same", values);
  return after > before ? t("cost.trend.more", values) : t("cost.trend.less", values);
}

/**
 * Stacked bars. It is a slider over the days, so that keys and screen readers reach each figure.
 * @param {Daily} daily
 * @param {typeof COST_PARTS} parts
 * @param {(number | null)[]} totals Null for a day on which too many jobs have no cost.
 * @param {About} about
 */
function chart(daily, parts, totals, about) {
  const days = calendar(daily.days, about);
  /** @param {number} at */
  const isHole = (at) => at < 0 || totals[at] === null;
  const missing = days.filter(({ at }) => isHole(at)).length;
  const legend =
    missing > 0 &&
    h("span", {}, h("i", { class: "swatch missing" }), t("cost.trend.daysMissing", { count: missing }));
  const ticks = axisTicks(Math.max(...totals.map(Number)));
  const top = ticks[ticks.length - 1];
  const stride = Math.ceil(days.length / MOST_DATES);
  const bars = days.map(({ date, at }, day) =>
    h(
      "div",
      { class: isHole(at) ? "trend-day missing" : "trend-day", onpointerenter: () => point(day) },
      !isHole(at) &&
        parts.map(({ key }) =>
          h("i", { class: `part-${key}`, style: `height:${(100 * daily[key][at]) / top}%` }),
        ),
      day % stride === 0 && h("span", {}, withoutYear(formatDate(date))),
    ),
  );
  const lines = ticks.map((tick) =>
    h(
      "div",
      { class: "trend-line", style: `bottom:${(100 * tick) / top}%` },
      h("span", {}, formatCompact(tick)),
    ),
  );
  const last = days.length - 1;
  let current = last;
  const readout = h("p", { class: "trend-readout number", "aria-hidden": "true" });
  const plot = h(
    "div",
    {
      class: `trend-plot number ${days.length > DENSE_DAYS ? "dense" : ""}`,
      role: "slider",
      tabindex: 0,
      "aria-label": t("cost.trend.label", { unit: costUnit(about) }),
      "aria-valuemin": 0,
      "aria-valuemax": last,
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        const day = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: last }[event.key];
        if (day === undefined) return;
        event.preventDefault();
        point(Math.max(0, Math.min(day, last)));
      },
    },
    lines,
    bars,
  );

  /** @param {number} day */
  function point(day) {
    bars[current].classList.remove("current");
    bars[day].classList.add("current");
    current = day;
    const { date, at } = days[day];
    const why = at < 0 ? t("cost.trend.missing") : t("cost.trend.unknown");
    const total = `${formatDate(date)}: ${isHole(at) ? why : `${formatNumber(Number(totals[at]))} ${about.unit}`}`;
    const known = isHole(at) ? [] : parts;
    const split = known.map(({ key, label }) => `${label} ${formatNumber(daily[key][at])}`);
    const swatches = known.map(({ key }, at) =>
      h("span", {}, h("i", { class: `swatch part-${key}` }), split[at]),
    );
    fill(readout, h("b", {}, total), swatches, legend);
    plot.setAttribute("aria-valuenow", String(day));
    plot.setAttribute("aria-valuetext", [total, ...split].join(", "));
  }

  point(last);
  return [readout, plot];
}

/**
 * Round values from zero to just past the highest.
 * @param {number} highest
 */
function axisTicks(highest) {
  if (!highest) return [0, 1];
  const power = 10 ** Math.floor(Math.log10(highest / 4));
  const step = power * ([1, 2, 2.5, 5].find((factor) => 4 * factor * power >= highest) ?? 10);
  return Array.from({ length: Math.ceil(highest / step) + 1 }, (_, index) => index * step);
}
