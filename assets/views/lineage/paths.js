import { fill, h } from "../../core/dom.js";
import { formatCount, plural, splitName } from "../../core/format.js";
import { icon, iconButton } from "../../core/icons.js";
import { notice } from "../../ui/notice.js";
import { tablePicker } from "../../ui/table-picker.js";
import { actionButton } from "./actions.js";
import { Picture } from "./picture.js";
import { routesBetween } from "./routes.js";

/** About how many tables are shown at first. "Show more" doubles it. */
const FIRST_TABLES = 24;
const MOST_TABLES = 1536;
const MOST_NAMED_STEPS = 8;

/**
 * The paths from the URL's `from` to its `to`. `routes` is about how many tables to show.
 * @param {import("../../app.js").App} app
 * @returns {import("../index.js").View}
 */
export function pathsView(app) {
  const { model, store } = app;
  const picture = new Picture(app, "The paths between two tables. The shortest is listed above.");
  const bar = h("div", { class: "lineage-bar paths-bar" });
  const summary = h("div", { class: "paths-summary" });
  const body = h("div", { class: "view" });
  picture.element.prepend(summary);
  const element = h("div", { class: "view" }, bar, body);
  let drawn = "";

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
    const pickers = [picker("from", "From table", source), picker("to", "To table", target)];
    const swapper = iconButton("twoWay", "Swap the two tables", swap);
    fill(bar, h("h2", {}, "Paths"), pickers[0], swapper, pickers[1]);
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
        source < 0 ? "How does one table reach another?" : `Where should ${short(source)} lead?`;
      return notice(
        question,
        lost && `This report has no table named ${lost}.`,
        "Choose both tables above to see only the paths between them.",
      );
    }
    if (source === target) return notice("That is the same table twice", "Choose two different tables.");
    const [a, b] = [model.names[source], model.names[target]];
    if (!model.reach(target, "downstream").distance[source]) {
      return notice("Neither table reaches the other", `No path in this report joins ${a} and ${b}.`);
    }
    return notice(
      "Data flows only the other way",
      `${a} does not reach ${b}, but ${b} reaches ${a}.`,
      actionButton("Show those paths", swap, { class: "action primary" }),
    );
  }

  /**
   * @param {import("./routes.js").Routes} routes
   * @param {number} shown
   */
  function summarize({ shortest, pathCount, tableCount }, shown) {
    const paths =
      pathCount === null
        ? "Paths with a cycle,"
        : pathCount > 1e9
          ? "Over a billion paths"
          : plural(pathCount, "path");
    const more = () => {
      store.set({ routes: String(2 * shown), at: null });
      app.focusView();
    };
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
        h("b", {}, `${paths} through ${plural(tableCount, "table")}.`),
        shown < tableCount && ` Showing ${formatCount(shown)} tables, on the shortest paths.`,
        shown < Math.min(tableCount, MOST_TABLES) && actionButton("Show more", more),
      ),
      h(
        "p",
        { class: "route muted" },
        `Shortest, ${plural(shortest.length - 1, "step")}:`,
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
      summarize(routes, tables.length);
      fill(body, picture.element);
      picture.stage.wait("Laying out…");
      if (!(await picture.place(tables, { keeps: (from, to) => from !== target && to !== source }))) return;
      drawn = asked;
    }
    picture.paint([source, target]);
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
