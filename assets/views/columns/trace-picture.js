import { fill, h } from "../../core/dom.js";
import { joinClauses, splitName } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { t } from "../../core/text.js";
import { reachedColumns, traceColumns } from "../../model/trace.js";
import { usesOfColumns } from "../../model/uses.js";
import { hopLink } from "../../sql/dialog-links.js";
import { usesSection } from "../../sql/uses.js";
import { centredOn, filled, fitted, READABLE_SCALE } from "../../stage/camera.js";
import { rowAt } from "../../stage/scene.js";
import { Stage } from "../../stage/stage.js";
import { actionButton, vanishingButton } from "../../ui/buttons.js";
import { legendItem, statusBar } from "../../ui/status-bar.js";
import { cameraShowingCards, cameraToLink } from "../camera-link.js";
import { traceCards } from "./cards.js";
import { hopGrid, saveHops } from "./hop-list.js";
import { findReaders } from "./readers.js";
import { traceScene } from "./scene.js";

const FIRST_TABLES = 24;
const MOST_TABLES = 384;
const CROPPED_SCALE = 0.8;
const SHAPING_KEYS = ["table", "column", "indirect", "tables", "open"];

/**
 * A trace as a graph over a list. In the URL, `indirect` adds indirect uses, `tables` is how many to draw on each
 * side, and `open` lists those that show every row.
 * @param {import("../../app.js").App} app
 * @param {import("../../model/columns.js").Columns} columns
 * @param {import("../../model/steps.js").Steps} steps
 */
export function tracePicture(app, columns, steps) {
  const { model, store } = app;
  /** @type {import("./cards.js").TraceCards | null} */
  let cards = null;
  /** @type {import("../../model/trace.js").Hop[]} */
  let hops = [];
  let [asked, drawn] = ["", ""];
  /** The table whose card holds still through the next layout. */
  let anchor = -1;

  const stage = new Stage({
    label: t("trace.stage"),
    onTap(card, { y }) {
      if (card < 0 || !cards || !stage.scene) return;
      if (card >= cards.tables.length) return showUses();
      const table = cards.tables[card];
      const tapped = rowAt(stage.scene, card, y);
      const row = cards.rows[card].find((other) => other === tapped);
      if (!row || row.column >= 0) return app.trace(table, row ? columns.names[row.column] : null);
      anchor = table;
      store.set({ open: [...openNames(), model.names[table]].join("\n") });
    },
    onEdge(edge) {
      const hop = cards?.links[edge].hop;
      if (hop) store.set(hopLink(model, columns, hop));
      else showUses();
    },
    onMoved: (camera) => store.set({ at: cameraToLink(camera) }, { replace: true }),
  });
  const showUses = () => usesPlace.querySelector("section")?.focus();
  const openNames = () => store.get("open")?.split("\n") ?? [];
  const mostTables = () => Math.min(Math.max(Number(store.get("tables")), 0) || FIRST_TABLES, MOST_TABLES);

  const title = h("h2", { class: "trace-title" });
  const whole = vanishingButton(app, t("trace.allColumns"), () => app.trace(app.selected, null));
  const more = vanishingButton(app, t("trace.drawMore"), () =>
    store.set({ tables: String(2 * mostTables()), at: null }),
  );
  const toggle = actionButton(
    t("trace.indirect"),
    () => store.set({ indirect: store.get("indirect") ? null : "1", at: null }),
    { class: "action switch", role: "switch", title: t("trace.indirectMeans") },
  );
  const summary = h("p", { class: "clipped", role: "status" });
  const save = actionButton(t("trace.download"), () => {
    const parts = [splitName(model.names[app.selected]).short, store.get("column")];
    saveHops(model, columns, hops, parts.filter(Boolean).join("."));
  });
  const grid = hopGrid(app, columns, steps);
  let listed = true;
  const fold = actionButton(t("trace.hideList"), () => {
    listed = !listed;
    fold.textContent = listed ? t("trace.hideList") : t("trace.showList");
    grid.element.hidden = !listed;
  });
  const usesPlace = h("div", { class: "trace-uses" });
  const footer = h("div");
  const element = h(
    "div",
    { class: "view picture" },
    h("div", { class: "lineage-bar" }, title, more, whole, toggle),
    stage.element,
    h("div", { class: "hops" }, h("div", { class: "hops-head" }, summary, fold, save), grid.element),
    usesPlace,
    footer,
  );
  stage.watchFullView(element);

  /**
   * @param {import("./cards.js").TraceCards} next
   * @param {number[]} origins
   * @param {number | null} column
   */
  function describe({ tables, tableCount, readers, readerCount, rows }, origins, column) {
    const name = model.names[tables[0]];
    const { qualifier, short } = splitName(name);
    const [dim, bold] = column === null ? [qualifier, short] : [`${name}.`, columns.label(column)];
    fill(title, dim && h("span", { class: "muted" }, dim), bold);
    const indirect = Boolean(store.get("indirect"));
    toggle.ariaChecked = String(indirect);
    whole.hidden = column === null;
    more.hidden =
      (tables.length === tableCount && readers.length === readerCount) || mostTables() === MOST_TABLES;
    save.hidden = fold.hidden = !hops.length;
    grid.element.hidden = !listed || !hops.length;
    const reached = reachedColumns(hops, origins);
    const withIndirect =
      column === null || indirect
        ? reached
        : reachedColumns(traceColumns(columns, origins, { indirect: true, mostSteps: Infinity }), origins);
    const [up, down] = [reached.upstream, reached.downstream].map((side) =>
      [...side].filter((end) => !columns.isRows(end)),
    );
    /** @param {typeof reached} sides */
    const total = (sides) => sides.upstream.size + sides.downstream.size;
    const [rowCount, unlisted] = [
      total(reached) - up.length - down.length,
      total(withIndirect) - total(reached),
    ];
    /** @type {import("../../model/uses.js").UseTest} */
    const passes =
      column === null ? (table) => table === tables[0] : usesOfColumns(columns, column, withIndirect);
    fill(usesPlace, usesSection(model, passes));
    const none = indirect ? t("trace.none") : t("trace.noDirect");
    const notes = [
      column === null && t("trace.oneStep"),
      tables.length < tableCount && t("trace.nearest", { drawn: tables.length, count: tableCount }),
      readers.length < readerCount && t("trace.readersDrawn", { drawn: readers.length, count: readerCount }),
      unlisted > 0 && t("trace.unlisted", { count: unlisted }),
      rowCount > 0 && t("trace.alsoRows", { count: rowCount }),
    ].filter(Boolean);
    fill(
      summary,
      hops.length
        ? [
            h(
              "b",
              { class: "hop-side upstream" },
              icon("upstream"),
              t("trace.upstream", { count: up.length }),
              " ",
            ),
            h(
              "b",
              { class: "hop-side downstream" },
              icon("downstream"),
              t("trace.downstream", { count: down.length }),
              " ",
            ),
            notes.reverse().join(" "),
          ]
        : readerCount
          ? t("trace.onlyReaders")
          : none,
    );
    grid.show(hops);
    /** @type {[number, string][]} */
    const counts = [
      [tableCount, "table"],
      [hops.length, "hop"],
    ];
    const inferred = rows.some((held) => held.some((row) => columns.inferred.has(row.column)));
    const legend = [
      legendItem("upstream", t("legend.upstream"), "upstream"),
      legendItem("downstream", t("legend.downstream"), "downstream"),
      legendItem("solid", t("legend.direct"), "muted"),
      indirect && legendItem("dashed", t("legend.indirect"), "muted"),
      readers.some((reader) => reader.isDashboard) && legendItem("dashboard", t("legend.dashboard"), "muted"),
      inferred && h("span", {}, t("legend.inferred")),
    ];
    fill(footer, statusBar(counts, legend));
    const caption = joinClauses([
      t("trace.caption", { name: title.textContent }),
      column === null && t("trace.captionOneStep"),
      tables.length < tableCount && t("trace.captionNearest", { drawn: tables.length, count: tableCount }),
    ]);
    return `${caption} · ${indirect ? t("trace.captionIndirect") : t("trace.captionDirect")}`;
  }

  /** Goes to the camera in the URL, or shows everything, or else the readable part around the start. */
  function aim(/** @type {number | null} */ column, fly = false) {
    const { scene, camera } = stage;
    if (!scene || !cards) return;
    const link = store.get("at");
    const linked = cameraShowingCards(link, stage);
    if (linked) {
      if (link !== cameraToLink(camera)) stage.moveTo(linked, fly);
      return;
    }
    const { layout } = scene;
    const all = fitted(camera, layout);
    const top = cards.rows[0].find((row) => row.column === column)?.top;
    const down = top ?? Math.min(scene.heights[0], camera.height / CROPPED_SCALE - 60) / 2;
    const around = centredOn(camera, layout.x[0] + scene.cardWidth / 2, layout.y[0] + down, CROPPED_SCALE);
    stage.moveTo(all.scale >= READABLE_SCALE ? all : filled(around, layout), fly);
  }

  /**
   * @param {number} table
   * @param {number | null} column
   * @param {boolean} arriving
   */
  async function show(table, column, arriving) {
    const shape = JSON.stringify(SHAPING_KEYS.map((key) => store.get(key)));
    asked = shape;
    if (shape === drawn) return aim(column, !arriving);
    drawn = "";
    const single = column !== null;
    const origins = single ? [column] : columns.of(table);
    hops = traceColumns(columns, origins, {
      indirect: Boolean(store.get("indirect")),
      mostSteps: single ? Infinity : 1,
    });
    const opened = new Set(openNames().map((name) => model.indexOf(name)));
    const fed = [...origins, ...reachedColumns(hops, origins).downstream];
    const readers = single ? await findReaders(model, columns, fed) : [];
    if (asked !== shape) return;
    const next = traceCards(columns, hops, {
      table,
      origins,
      single,
      opened,
      readers,
      steps,
      mostTables: mostTables(),
    });
    const { scene, highlight } = await traceScene(model, next, describe(next, origins, column));
    if (asked !== shape || !element.isConnected) return;
    const [before, was, now] = [
      stage.scene?.layout,
      cards?.tables.indexOf(anchor) ?? -1,
      next.tables.indexOf(anchor),
    ];
    [cards, drawn, anchor] = [next, shape, -1];
    stage.setScene(scene, highlight);
    if (!before || was < 0 || now < 0) return aim(column);
    const { camera } = stage;
    const left = camera.left + (before.x[was] - scene.layout.x[now]) * camera.scale;
    stage.moveTo({ ...camera, left, top: camera.top + (before.y[was] - scene.layout.y[now]) * camera.scale });
    store.set({ at: cameraToLink(stage.camera) }, { replace: true });
  }

  return { element, stage, show };
}
