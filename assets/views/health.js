import { fill, h } from "../core/dom.js";
import { formatCount, formatTime, sentences } from "../core/format.js";
import { localized, t } from "../core/text.js";
import { card, emptyState, sheet } from "../ui/sheet.js";
import { statusBadge, tableButton } from "../ui/status.js";

/** @typedef {import("../app.js").App} App */
/** @typedef {import("../core/dom.js").Child} Child */

const ROWS_AT_ONCE = 100;
const MEANINGS = /** @type {const} */ ([
  ["failing", t("health.failingMeans")],
  ["late", t("health.lateMeans")],
  ["stale", t("health.staleMeans")],
  ["ok", t("health.okMeans")],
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
  const owner = (table) => (hasOwners ? [model.owners.of(table) ?? muted(t("owner.none"))] : []);
  const ownerHeading = hasOwners ? [t("owner.label")] : [];
  /** @param {number} table */
  const statusAndName = (table) => [statusBadge(model.health.statusOf(table)), tableButton(app, table)];

  const roots = [...problems.values()].filter((problem) => problem.is_root);
  const rootList = pagedTable(
    [t("health.status"), t("health.table"), t("health.evidence"), t("health.holdsUp"), ...ownerHeading],
    roots,
    (root) => {
      const impact = { view: "impact", of: model.names[root.table], table: model.names[root.table] };
      const link = h(
        "a",
        { class: "sheet-link", href: app.store.link(impact) },
        t("health.tables", { count: root.holds_up }),
      );
      return [
        ...statusAndName(root.table),
        localized(root.evidence),
        root.holds_up ? link : muted(t("health.nothing")),
        ...owner(root.table),
      ];
    },
  );
  const heldUp = [...causes.keys()].sort((a, b) => Number(problems.has(b)) - Number(problems.has(a)));
  const heldUpList = pagedTable(
    [t("health.status"), t("health.table"), t("health.heldUpBy"), ...ownerHeading],
    heldUp,
    (table) => {
      const cause = causes.get(table) ?? null;
      const evidence = problems.get(table)?.evidence;
      const name = cause === null ? muted(t("health.outside")) : tableButton(app, cause);
      return [
        ...statusAndName(table),
        h("div", {}, name, evidence && muted(` · ${localized(evidence)}`)),
        ...owner(table),
      ];
    },
  );

  const unknown = model.graph.count - MEANINGS.reduce((sum, [status]) => sum + counts[status], 0);
  const summary = [
    counts.as_of && t("health.asOf", { time: formatTime(counts.as_of) }),
    unknown > 0 && t("health.unknown", { count: unknown }),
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
    h("p", { class: "muted" }, sentences(...summary)),
    roots.length > 0 && card(t("health.roots"), muted(t("health.rootsMean")), rootList),
    heldUp.length > 0 &&
      card(t("health.heldUp"), muted(t("health.tables", { count: heldUp.length })), heldUpList),
    roots.length + heldUp.length === 0 &&
      card(t("health.title"), null, emptyState(t("health.noneTitle"), t("health.none"))),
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
    fill(more, t("health.more", { count: items.length - body.children.length }));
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
