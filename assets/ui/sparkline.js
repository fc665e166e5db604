import { h } from "../core/dom.js";
import { formatDate, joinClauses } from "../core/format.js";
import { formatNumber } from "../core/numbers.js";
import { t } from "../core/text.js";

/** With more days than this, a bar is too narrow for a gap beside it. */
export const DENSE_DAYS = 60;

/**
 * A bar for each day, from zero. Each gives its date and value on hover.
 * @param {string[]} days
 * @param {(number | null | undefined)[]} values Null if the cost is unknown, undefined if it is missing from the history.
 * @param {string} unit
 */
export function sparkline(days, values, unit) {
  const peak = Math.max(...values.map((value) => value ?? 0));
  /** @param {number | null | undefined} value */
  const describe = (value) => {
    if (value === undefined) return t("sparkline.missing");
    return value === null ? t("sparkline.unknown") : `${formatNumber(value)} ${unit}`;
  };
  const labels = values.map((value, day) => `${formatDate(days[day])}: ${describe(value)}`);
  const bars = values.map((value, index) =>
    h("span", {
      class: value == null && "missing",
      title: labels[index],
      style: `--share:${value ? value / peak : 0}`,
    }),
  );
  const label = t("sparkline.label", { days: joinClauses(labels) });
  const density = days.length > DENSE_DAYS ? "dense" : "";
  return h("div", { class: `sparkline ${density}`, role: "img", "aria-label": label }, bars);
}
