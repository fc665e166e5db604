import { h } from "../core/dom.js";
import { formatMoney, formatNumber, formatTime, formatWindow } from "../core/format.js";
import { icon } from "../core/icons.js";
import { describeMissing } from "../model/calendar.js";
import { dropDown } from "./dialog.js";

/** @typedef {import("../model/data.js").About} About */

/**
 * States the window and the scope, and opens on the rest of what the report covers.
 * @param {About} about
 * @param {import("../app.js").App} [app] Without it, there is no view to link to.
 */
export function coverage(about, app) {
  const scope = scopeOf(about);
  const button = h(
    "button",
    { class: "coverage-button", type: "button", title: "What this report covers" },
    icon("info"),
    h("span", { class: "clipped" }, h("b", {}, formatWindow(about)), scope && ` · ${scope}`),
  );
  const { window, cost } = about;
  const total = cost?.total ?? null;
  const money = total !== null && formatMoney(total, about);
  const facts = [
    ["Window", window?.start && window.end && `${formatTime(window.start)} to ${formatTime(window.end)}`],
    ["Missing", describeMissing(about, 4)],
    ["Scope", scope],
    ["Sources", about.sources?.map(({ kind, label }) => `${label} (${kind})`).join(", ")],
    [
      "Cost",
      total !== null && `${formatNumber(total)} ${about.unit}/day${money ? `, ${money} (estimate)` : ""}`,
    ],
    ["Built", about.built_at && `${formatTime(about.built_at)}, by lineage-report ${about.version}`],
    ...(about.notes ?? []).map((note) => ["Note", note]),
  ];
  const rows = facts.flatMap(([term, value]) => (value ? [h("dt", {}, term), h("dd", {}, value)] : []));
  const more = app && h("a", { onclick: () => popover.hidePopover() }, "Sources, and what was left out →");
  const onbeforetoggle = () => app && more?.setAttribute("href", app.store.link(app.switchTo("sources")));
  /** @type {HTMLElement} */
  const popover = h("div", { id: "coverage", class: "coverage", onbeforetoggle }, h("dl", {}, rows), more);
  return dropDown(button, popover);
}

/** @param {About} about */
export function scopeOf({ scope, selected }) {
  return [scope, selected && "selected tables only"].filter(Boolean).join(", ");
}
