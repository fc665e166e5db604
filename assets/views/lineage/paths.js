import { fill, h } from "../../core/dom.js";
import { formatCount, splitName } from "../../core/format.js";
import { icon, iconButton } from "../../core/icons.js";
import { t } from "../../core/text.js";
import { actionButton, vanishingButton } from "../../ui/buttons.js";
import { notice } from "../../ui/notice.js";
import { tablePicker } from "../../ui/table-picker.js";
import { EndLabels } from "./end-labels.js";
import { Picture } from "./picture.js";
import { routesBetween } from "./routes.js";

/** About how many tables are shown at first. "Show more" doubles it. */
const FIRST_TABLES = 24;
const MOST_TABLES = 1536;
const MOST_NAMED_STEPS = 8;
const MOST_COUNTED = 1e9;

/**
 * The paths from the URL's `from` to its `to`. `routes` is about how many tables to show.
 * @param {import("../../app.js").App} app
 * @returns {import("../index.js").View}
 */
export function pathsView(app) {
  const { model, store } = app;
  const ends = new EndLabels();
  const picture = new Picture(app, t("lineage.pathsLabel"), {
    onPainted: (scene, camera) => ends.follow(scene, camera),
  });
  picture.stage.canvas.after(ends.element);
  const bar = h("div", { class: "lineage-bar paths-bar" });
  const summary = h("div", { class: "paths-summary" });
  const body = h("div", { class: "view" });
  picture.element.prepend(summary);
  const element = h("div", { class: "view" }, bar, body);
  let drawn = "";
  let leftOut = "";

  /** @param {import("../../core/store.js").Patch} patch */
  function ask(patch) {
    store.set({ ...patch, routes: null, at: null });
    if (!bar.contains(document.activeElement)) app.focusView();
  }
  const swap = () => ask({ from: store.get("to"), to: store.get("from") });
  /** @param {number} table */
  const short = (table) => splitName(model.names[table]).short;

  /**
   * @param {number} source
   * @param {number} target
   */
  function showPickers(source, target) {
    /** @type {(key: string, label: string, value: number) => HTMLElement} */
    const picker = (key, label, value) =>
      tablePicker(app, { label, value, onPick: (table) => ask({ [key]: model.names[table] }) });
    const pickers = [
      picker("from", t("lineage.fromTable"), source),
      picker("to", t("lineage.toTable"), target),
    ];
    const swapper = iconButton("twoWay", t("lineage.swap"), swap);
    fill(bar, h("h2", {}, t("lineage.paths")), pickers[0], swapper, pickers[1]);
    pickers[[source, target].indexOf(-1)]?.querySelector("input")?.focus();
  }

  /**
   * @param {number} source
   * @param {number} target
   */
  function whyNone(source, target) {
    if (source < 0 || target < 0) {
      const lost = ["from", "to"]
        .map((key) => store.get(key))
        .find((name) => name && model.indexOf(name) < 0);
      const question =
        source < 0 ? t("lineage.pathsQuestion") : t("lineage.pathsFromQuestion", { name: short(source) });
      return notice(question, lost && t("lineage.noSuchTable", { name: lost }), t("lineage.chooseBoth"));
    }
    if (source === target) return notice(t("lineage.sameTable"), t("lineage.chooseDifferent"));
    const [a, b] = [model.names[source], model.names[target]];
    if (!model.reach(target, "downstream").distance[source]) {
      return notice(t("lineage.noPath"), t("lineage.noPathBetween", { a, b }));
    }
    return notice(
      t("lineage.otherWay"),
      t("lineage.otherWayBetween", { a, b }),
      actionButton(t("lineage.showThosePaths"), swap, { class: "action primary" }),
    );
  }

  /**
   * @param {import("./routes.js").Routes} routes
   * @param {number} shown
   */
  function summarize({ shortest, pathCount, tableCount }, shown) {
    const tables = t("lineage.tables", { count: tableCount });
    const total =
      pathCount === null
        ? t("lineage.pathsWithCycle", { tables })
        : pathCount > MOST_COUNTED
          ? t("lineage.countlessPaths", { tables })
          : t("lineage.pathsThrough", { count: pathCount, tables });

    const half = MOST_NAMED_STEPS / 2;
    const named =
      shortest.length > MOST_NAMED_STEPS
        ? [...shortest.slice(0, half), -1, ...shortest.slice(-half)]
        : shortest;
    /** @param {number} table */
    const step = (table) =>
      table < 0
        ? "…"
        : actionButton(short(table), () => app.select(table, { at: picture.link }), {
            class: "route-step",
            title: model.names[table],
          });
    fill(
      summary,
      h(
        "p",
        { role: "status" },
        h("b", {}, total),
        leftOut && ` ${leftOut}`,
        shown < Math.min(tableCount, MOST_TABLES) &&
          vanishingButton(app, t("lineage.showMore"), () =>
            store.set({ routes: String(2 * shown), at: null }),
          ),
      ),
      h(
        "p",
        { class: "route muted" },
        t("lineage.shortest", { count: shortest.length - 1 }),
        named.flatMap((table, index) => [index > 0 && icon("downstream"), step(table)]),
      ),
    );
  }

  /** @param {Set<string> | null} changed */
  async function update(changed) {
    const [source, target] = ["from", "to"].map((key) => model.indexOf(store.get(key) ?? ""));
    const most = Math.min(Number(store.get("routes")) || FIRST_TABLES, MOST_TABLES);
    const asked = `${source} ${target} ${most}`;
    if (!changed || changed.has("from") || changed.has("to")) showPickers(source, target);
    picture.cancel();
    const same = asked === drawn;
    if (!same) {
      drawn = "";
      const routes = source >= 0 && target >= 0 && routesBetween(model, source, target);
      if (!routes) return void fill(body, whyNone(source, target));
      const tables = routes.tables(most);
      leftOut = describeLeftOut(routes, tables);
      summarize(routes, tables.length);
      fill(body, picture.element);
      picture.stage.wait(t("stage.layingOut"));
      /** @type {(from: number, to: number) => boolean} */
      const keeps = (from, to) => from !== target && to !== source;
      if (!(await picture.place(tables, { keeps, wraps: true }))) return;
      ends.show([
        { card: tables.indexOf(source), text: t("lineage.fromName", { name: short(source) }) },
        { card: tables.indexOf(target), text: t("lineage.toName", { name: short(target) }) },
      ]);
      drawn = asked;
    }
    const caption = t("lineage.pathsCaption", { from: model.names[source], to: model.names[target] });
    picture.paint([source, target], { caption, leftOut });
    picture.followLink(same);
    const card = picture.tables.indexOf(app.selected);
    if (card >= 0 && changed?.has("table")) picture.stage.keepInView(card);
  }

  return {
    element,
    update,
    get stage() {
      return picture.element.parentNode === body ? picture.stage : undefined;
    },
  };
}

/**
 * Says how much of the answer these tables are, or "" if they are all of it.
 * @param {import("./routes.js").Routes} routes
 * @param {number[]} tables
 */
function describeLeftOut(routes, tables) {
  if (tables.length === routes.tableCount) return "";
  const counts = { shown: formatCount(tables.length), total: formatCount(routes.tableCount) };
  const paths = routes.pathsAmong(tables);
  return paths === null || paths > MOST_COUNTED
    ? t("lineage.somePaths", counts)
    : t("lineage.countedPaths", { ...counts, count: paths });
}
