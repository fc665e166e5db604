import { fill, h } from "../../core/dom.js";
import { t } from "../../core/text.js";
import { FILTER_KEYS, NO_FILTERS } from "../../model/filter.js";
import { READABLE_SCALE } from "../../stage/camera.js";
import { Stage } from "../../stage/stage.js";
import { findingsStrip } from "../../ui/findings.js";
import { notice } from "../../ui/notice.js";
import { cameraShowingCards, cameraToLink } from "../camera-link.js";
import { lineageHighlight } from "../table-scene.js";
import { arrange } from "./arrange.js";
import { membersOf, trailTo } from "./grouping.js";
import { opening, overviewStatus, sideLists, trailBar } from "./outline.js";
import { previewAt } from "./paint.js";
import { lightNeighbours, overviewScene } from "./scene.js";
import { groupTables } from "./warehouse.js";

/** @typedef {import("./warehouse.js").Area} Area */

const GROUPING_KEYS = [...FILTER_KEYS, "colour", "group"];
/** About what the bar under the stage takes, before it is there to measure. */
const STATUS_HEIGHT = 32;

/**
 * The warehouse by schema. `in` is the open group or schema, and `skip` how many of its members to pass over.
 * @param {import("../../app.js").App} app
 * @returns {import("../index.js").View}
 */
export function overviewView(app) {
  const { model, store } = app;
  const stage = new Stage({
    label: t("map.overviewCanvas"),
    onTap,
    onMoved: (camera) => store.set({ at: cameraToLink(camera) }, { replace: true }),
  });
  const findings = findingsStrip(app);
  const header = h("div", { class: "overview-trail" });
  const side = h("div", { class: "overview-side" });
  const status = h("div", { style: `min-height:${STATUS_HEIGHT}px` });
  const body = h("div", { class: "overview-body" }, side, stage.element);
  const element = h("div", { class: "view overview" });

  /** @type {{key: string, warehouse: import("./warehouse.js").Warehouse} | undefined} */
  let grouped;
  /** @type {{trail: Area[], arrangement: import("./arrange.js").Arrangement, scene: import("../../stage/scene.js").Scene} | undefined} */
  let level;

  function currentWarehouse() {
    const key = JSON.stringify(GROUPING_KEYS.map((name) => store.get(name)));
    if (grouped?.key !== key) grouped = { key, warehouse: groupTables(app) };
    return grouped.warehouse;
  }

  /** @param {import("./warehouse.js").Member} member */
  function pick(member) {
    if (typeof member === "number") app.select(member, { view: "schemas" });
    else store.set(opening(member));
  }

  /**
   * @param {number} card
   * @param {{y: number}} point
   */
  function onTap(card, { y }) {
    if (card < 0 || !level) return app.select(-1, { at: null });
    const { shown, context, next } = level.arrangement;
    const open = level.trail[level.trail.length - 1];
    const { scene } = level;
    if (card < shown.length)
      return pick(previewAt(scene.card(card), y - scene.layout.y[card]) ?? shown[card]);
    const merged = context[card - shown.length];
    if (merged?.length > 1)
      side.querySelector(/** @type {"div"} */ (`.${merged[0].side} .virtual-list`))?.focus();
    else if (merged && merged[0].area !== open) pick(merged[0].area);
    else store.set(opening(open, next));
  }

  /**
   * @param {import("./warehouse.js").Warehouse} warehouse
   * @param {Area[]} trail
   * @param {{skip: number, pinned: number}} page
   */
  function showLevel(warehouse, trail, page) {
    const open = trail[trail.length - 1];
    const hadFocus = header.contains(document.activeElement) || side.contains(document.activeElement);
    // The details panel comes and goes, and the cards should not change with it.
    const panel = (element.parentElement?.clientWidth ?? 0) - element.clientWidth;
    const room = {
      ...stage.camera,
      width: stage.element.clientWidth + panel,
      height: stage.element.clientHeight,
    };
    const arrangement = arrange(warehouse, trail, page, room);
    const { parts, list } = sideLists(warehouse, open, arrangement, pick);
    const scrolled =
      level?.trail.at(-1) === open && level.arrangement.skip === page.skip
        ? side.querySelector(".virtual-list")?.scrollTop
        : 0;
    fill(side, parts);
    if (scrolled) list.element.scrollTop = scrolled;
    element.classList.toggle("overview-cropped", arrangement.scale < READABLE_SCALE);
    fill(status, overviewStatus(warehouse, open, arrangement));
    const row = page.pinned < 0 ? page.skip : arrangement.members.indexOf(page.pinned);
    // Passing by the end of the page scrolls all of it into view.
    if (row && page.pinned < 0) list.activate(arrangement.next - 1);
    if (row) list.activate(row);
    if (hadFocus) list.element.focus();
    return { trail, arrangement, scene: overviewScene(warehouse, open, arrangement) };
  }

  /** @param {Set<string> | null} changed */
  function update(changed) {
    const warehouse = currentWarehouse();
    if (!warehouse.root.count) {
      const clear = h("a", { href: store.link(NO_FILTERS) }, t("map.clearFilters"));
      fill(element, notice(t("map.nothingPasses"), clear));
      return;
    }
    if (!body.isConnected) fill(element, findings, header, body, status);
    const home = warehouse.schemaOf[app.selected];
    const table = home ? app.selected : -1;
    // A table chosen elsewhere, such as in the search, opens its schema.
    if (home && home.id !== store.get("in") && home !== warehouse.root) {
      store.set({ view: "schemas", in: home.id, skip: null }, { replace: true });
      if (changed) return;
    }
    const trail = trailTo(warehouse, store.get("in"));
    const open = trail[trail.length - 1];
    const asked = Math.floor(Number(store.get("skip")));
    const skip = asked > 0 && asked < membersOf(warehouse, open).length ? asked : 0;
    const stays =
      changed &&
      level?.trail.at(-1) === open &&
      level.arrangement.skip === skip &&
      (!home || level.arrangement.shown.includes(table));
    if (!stays || !level) level = showLevel(warehouse, trail, { skip, pinned: table });
    const { scene, arrangement } = level;
    if (!stays || [...changed].some((key) => key !== "at" && key !== "table"))
      fill(header, trailBar(store, warehouse, trail, arrangement));

    const tables = Array.from(scene.heights, (_, card) =>
      Number(open.tables ? (arrangement.shown[card] ?? -1) : -1),
    );
    if (!stays || changed.has("table"))
      stage.setScene(
        scene,
        home ? lightNeighbours(lineageHighlight(model, table, scene.graph, tables), arrangement) : null,
      );
    const link = store.get("at");
    const linked = cameraShowingCards(link, stage);
    // Clearing the selection keeps the camera in other views; here the cards should fill the room that it frees.
    const freed = stays && changed.has("table") && !home;
    if (freed || !linked) {
      if (freed) store.set({ at: null }, { replace: true });
      stage.open(home ? tables.indexOf(table) : 0, Boolean(stays));
    } else if (link !== cameraToLink(stage.camera)) stage.moveTo(linked, Boolean(stays));
  }

  // A tablet that turns has room for a different layout.
  addEventListener("resize", () => element.isConnected && !store.get("at") && update(null));

  return { element, stage, update };
}
