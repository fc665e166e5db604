import { h } from "../core/dom.js";
import { formatDate, formatNumber } from "../core/format.js";

/**
 * A bar for each day, from zero. Each gives its date and value on hover.
 * @param {string[]} days
 * @param {number[]} values
 * @param {string} unit
 */
export function sparkline(days, values, unit) {
  const peak = Math.max(...values);
  const labels = days.map((day, index) => `${formatDate(day)}: ${formatNumber(values[index])} ${unit}`);
  const bars = values.map((value, index) =>
    h("span", { title: labels[index], style: `--share:${peak ? value / peak : 0}` }),
  );
  return h(
    "div",
    { class: "sparkline", role: "img", "aria-label": `Own cost by day. ${labels.join(", ")}` },
    bars,
  );
}
