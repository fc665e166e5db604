import { h } from "../core/dom.js";
import { formatMoney, formatTime, formatWindow, joinClauses, lowerBound } from "../core/format.js";
import { icon } from "../core/icons.js";
import { formatNumber } from "../core/numbers.js";
import { localized, t } from "../core/text.js";
import { describeMissing } from "../model/calendar.js";
import { dropDown } from "./dialog.js";
import { termRows } from "./sheet.js";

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
    { class: "coverage-button", type: "button", title: t("coverage.title") },
    icon("info"),
    h("span", { class: "clipped" }, h("b", {}, formatWindow(about)), scope && ` · ${scope}`),
  );
  const { window, cost } = about;
  const total = cost?.total ?? null;
  const money = total !== null && formatMoney(total, about);
  const facts = [
    [
      t("coverage.window"),
      window?.start &&
        window.end &&
        t("format.range", { start: formatTime(window.start), end: formatTime(window.end) }),
    ],
    [t("coverage.missing"), describeMissing(about, 4)],
    [t("coverage.scope"), scope],
    [
      t("coverage.sources"),
      about.sources?.map(({ kind, label }) => `${localized(label)} (${localized(kind)})`).join(", "),
    ],
    [
      t("coverage.cost"),
      total !== null &&
        joinClauses([
          t("coverage.perDay", {
            total: lowerBound(about.partial_costs?.includes("total"), formatNumber(total)),
            unit: about.unit,
          }),
          money && t("coverage.estimate", { money }),
        ]),
    ],
    [
      t("coverage.built"),
      about.built_at && t("coverage.builtBy", { time: formatTime(about.built_at), version: about.version }),
    ],
    ...(about.notes ?? []).map((note) => [t("coverage.note"), localized(note)]),
  ];
  const rows = termRows(facts);
  const more = app && h("a", { onclick: () => popover.hidePopover() }, t("coverage.more"));
  const onbeforetoggle = () => app && more?.setAttribute("href", app.store.link(app.switchTo("sources")));
  /** @type {HTMLElement} */
  const popover = h("div", { id: "coverage", class: "coverage", onbeforetoggle }, h("dl", {}, rows), more);
  return dropDown(button, popover);
}

/** @param {About} about */
export function scopeOf({ scope, selected }) {
  return joinClauses([scope && localized(scope), selected && t("coverage.selected")]);
}
