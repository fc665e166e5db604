import { fill, h } from "../core/dom.js";
import { formatCount, formatTime, plural } from "../core/format.js";
import { statusBadge, tableButton } from "../ui/status.js";
import { absent, card, sheet } from "./cost/parts.js";

/** @typedef {import("../app.js").App} App */
/** @typedef {import("../core/dom.js").Child} Child */

const ROWS_AT_ONCE = 100;
const MEANINGS = /** @type {const} */ ([
  ["failing", "Its latest job failed"],
  ["late", "It missed its usual write"],
  ["stale", "Downstream of a failing or late table"],
  ["ok", "None of these"],
]);

/**
 * The tables that are failing, late or stale: first the root causes, then what they hold up.
 * @param {App} app
 * @returns {import("./index.js").View}
 */
export function healthView(app) {
  const { model } = app;
  const { problems, causes } = model.health;
  const counts = /** @type {NonNullable<import("../model/data.js").About["health"]>} */ (model.about.health);
  const hasOwners = model.owners.names.length > 0;
  /** @param {number} table */
  const owner = (table) => (hasOwners ? [model.owners.of(table) ?? muted("No owner")] : []);
  const ownerHeading = hasOwners ? ["Owner"] : [];
  /** @param {number} table */
  const statusAndName = (table) => [statusBadge(model.health.statusOf(table)), tableButton(app, table)];

  const roots = [...problems.values()].filter((problem) => problem.is_root);
  const rootList = pagedTable(["Status", "Table", "Evidence", "Holds up", ...ownerHeading], roots, (root) => {
    const impact = { view: "impact", of: model.names[root.table], table: model.names[root.table] };
    const link = h(
      "a",
      { class: "sheet-link", href: app.store.link(impact) },
      plural(root.holds_up, "table"),
    );
    return [
      ...statusAndName(root.table),
      root.evidence,
      root.holds_up ? link : muted("Nothing"),
      ...owner(root.table),
    ];
  });
  const heldUp = [...causes.keys()].sort((a, b) => Number(problems.has(b)) - Number(problems.has(a)));
  const heldUpList = pagedTable(["Status", "Table", "Held up by", ...ownerHeading], heldUp, (table) => {
    const cause = causes.get(table) ?? null;
    const evidence = problems.get(table)?.evidence;
    const name = cause === null ? muted("A table that is not in this report") : tableButton(app, cause);
    return [
      ...statusAndName(table),
      h("div", {}, name, evidence && muted(` · ${evidence}`)),
      ...owner(table),
    ];
  });

  const unknown = model.graph.count - MEANINGS.reduce((sum, [status]) => sum + counts[status], 0);
  const lead = [
    counts.as_of && `As of ${formatTime(counts.as_of)}, where the sources end.`,
    unknown > 0 && `They cannot tell the status of ${plural(unknown, "other table")}.`,
  ];
  const element = sheet(
    "health-sheet",
    h(
      "div",
      { class: "health-counts" },
      MEANINGS.map(([status, meaning]) =>
        h(
          "div",
          { class: "sheet-card" },
          statusBadge(status),
          h("b", { class: "number" }, formatCount(counts[status])),
          muted(meaning),
        ),
      ),
    ),
    h("p", { class: "muted" }, lead.filter(Boolean).join(" ")),
    roots.length > 0 && card("Root causes", muted("Nothing upstream of these is failing or late"), rootList),
    heldUp.length > 0 && card("Held up", muted(plural(heldUp.length, "table")), heldUpList),
    roots.length + heldUp.length === 0 &&
      card("Health", null, absent("Nothing found", "No table is failing, late or stale.")),
  );
  return { element, update() {} };
}

/** @param {string} text */
const muted = (text) => h("span", { class: "muted" }, text);

/**
 * A table that shows its first rows, and more on request.
 * @template Item
 * @param {string[]} headings
 * @param {Item[]} items
 * @param {(item: Item) => Child[]} cells
 */
function pagedTable(headings, items, cells) {
  const body = h("tbody");
  const more = h("button", { class: "health-table-link", onclick: showMore });
  function showMore() {
    const next = items.slice(body.children.length, body.children.length + ROWS_AT_ONCE);
    body.append(
      ...next.map((item) =>
        h(
          "tr",
          {},
          cells(item).map((cell) => h("td", {}, cell)),
        ),
      ),
    );
    more.hidden = body.children.length === items.length;
    fill(more, `Show more (${formatCount(items.length - body.children.length)} left)`);
  }
  showMore();
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      headings.map((heading) => h("th", { scope: "col" }, heading)),
    ),
  );
  return h("div", { class: "health-list" }, h("table", {}, head, body), more);
}
