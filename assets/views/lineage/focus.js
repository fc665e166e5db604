import { fill, h } from "../../core/dom.js";
import { formatCount } from "../../core/format.js";
import { t } from "../../core/text.js";
import { colouring } from "../../model/colouring.js";
import { FILTER_KEYS, tableFilter } from "../../model/filter.js";
import { including } from "../../stage/camera.js";
import { cardBox } from "../../stage/scene.js";
import { focusOn } from "./actions.js";
import { focusBar } from "./focus-bar.js";
import { Handles } from "./handles.js";
import { neighbourhood, SIDES } from "./neighbourhood.js";
import { Picture } from "./picture.js";
import { startingPoints } from "./starting-points.js";

/** @typedef {import("../../model/model.js").Side} Side */

const DEPTH_KEYS = { upstream: "up", downstream: "down" };
const USUAL_DEPTH = 2;
const MOST_DEPTH = 50;
const SHAPING_KEYS = ["focus", "up", "down", "more", "colour", ...FILTER_KEYS];

/**
 * One table's neighbourhood. In the URL, `focus` is its centre, `up` and `down` are its depths, and `more`
 * lists the handles that were pressed. Going to a table, as search does, makes it the centre.
 * @param {import("../../app.js").App} app
 * @returns {import("../index.js").View}
 */
export function focusView(app) {
  const { model, store } = app;
  const handles = new Handles();
  const picture = new Picture(app, t("lineage.focusLabel"), {
    onPainted: (scene, camera) => handles.follow(scene, camera),
    onTap(table) {
      const again = table >= 0 && table === app.selected && table !== picture.tables[0];
      if (again) focusOn(app, table);
      return again;
    },
  });
  const { stage } = picture;
  stage.canvas.after(handles.element);
  const bar = focusBar(app, {
    step: (side, by) => store.set({ [DEPTH_KEYS[side]]: String(depth(side) + by), at: picture.link }),
    collapse: () => store.set({ more: null, at: picture.link }),
  });
  picture.element.prepend(bar.element);
  const element = h("div", { class: "view" });
  /** What the picture on the stage was made from. */
  let drawn = { shape: "", more: /** @type {string[]} */ ([]), depths: "" };
  let writingLink = false;

  /** @param {Side} side */
  function depth(side) {
    const asked = Number.parseInt(store.get(DEPTH_KEYS[side]) ?? "", 10);
    return asked >= 0 ? Math.min(asked, MOST_DEPTH) : USUAL_DEPTH;
  }

  const pressed = () => store.get("more")?.split(",") ?? [];
  /** @param {import("./neighbourhood.js").Expansion} expansion */
  const toToken = ({ side, table }) => `${side[0]}.${model.names[table].replaceAll(",", "\n")}`;
  /** @type {(token: string) => import("./neighbourhood.js").Expansion} */
  const fromToken = (token) => ({
    side: token[0] === "u" ? "upstream" : "downstream",
    table: model.indexOf(token.slice(2).replaceAll("\n", ",")),
  });

  /** @param {import("./handles.js").Handle} handle */
  function press(handle) {
    const token = toToken(handle);
    const more = handle.hidden ? [...pressed(), token] : pressed().filter((other) => other !== token);
    store.set({ more: more.join(",") || null, at: picture.link });
  }

  /**
   * Writes down what the view worked out, as part of the same step in the history.
   * @param {import("../../core/store.js").Patch} patch
   */
  function record(patch) {
    writingLink = true;
    store.set(patch, { replace: true });
    writingLink = false;
  }

  /** @param {Set<string> | null} changed */
  async function update(changed) {
    if (writingLink) return;
    const { selected } = app;
    const named = model.indexOf(store.get("focus") ?? "");
    const centre = selected >= 0 && (named < 0 || !store.get("at")) ? selected : named;
    if (centre < 0) {
      picture.cancel();
      const question = t("lineage.focusQuestion");
      fill(
        element,
        startingPoints(app, question, (table) => focusOn(app, table)),
      );
      return;
    }
    record({
      view: "focus",
      focus: model.names[centre],
      ...(named >= 0 && centre !== named && { more: null }),
    });
    const arriving = !changed || !picture.element.isConnected;
    if (picture.element.parentNode !== element) fill(element, picture.element);

    const depths = { upstream: depth("upstream"), downstream: depth("downstream") };
    const now = {
      shape: JSON.stringify(SHAPING_KEYS.map((key) => store.get(key))),
      more: pressed(),
      depths: JSON.stringify(depths),
    };
    const around = neighbourhood(model, centre, {
      depths,
      expansions: now.more.map(fromToken),
      rankBy: model.figures[colouring(app).key],
      passing: tableFilter(app),
    });
    bar.update(
      centre,
      depths,
      (side) =>
        depths[side] < MOST_DEPTH &&
        around.handles.some(
          (next) => next.side === side && next.hidden && around.frontier[side].includes(next.table),
        ),
    );
    if (now.shape === drawn.shape) {
      picture.cancel();
      picture.paint([centre], describe(model, around));
      picture.followLink(!arriving);
      const card = picture.tables.indexOf(selected);
      if (card >= 0 && changed?.has("table")) stage.keepInView(card);
      return;
    }

    const before = !arriving && picture.tables[0] === centre ? stage.scene?.layout : null;
    const cards = new Map(picture.tables.map((table, card) => [table, card]));
    const was = around.tables.map((table) => cards.get(table) ?? -1);
    const order = before ? Float32Array.from(was, (card) => before.y[card] ?? Number.NaN) : undefined;
    if (!(await picture.place(around.tables, { layers: around.layers, order }))) return;
    const last = drawn;
    drawn = now;
    picture.paint([centre], describe(model, around));
    if (before) {
      const [longer, shorter] = [now.more, last.more].sort((a, b) => b.length - a.length);
      const token = longer.find((other, index) => other !== shorter[index]);
      const anchor = token ? around.tables.indexOf(fromToken(token).table) : 0;
      holdStill(stage, before, was, was[anchor] >= 0 ? anchor : 0);
      if (now.depths !== last.depths || longer.length > shorter.length + 1) picture.open(true);
      record({ at: picture.link });
    } else picture.followLink(false);
    handles.show(around.handles, model.names, { press, reveal: (card) => stage.keepInView(card) });
  }

  return {
    element,
    update,
    get stage() {
      return picture.element.parentNode === element ? stage : undefined;
    },
  };
}

/**
 * What an export of a neighbourhood says about itself.
 * @param {import("../../model/model.js").Model} model
 * @param {ReturnType<typeof neighbourhood>} around
 */
function describe(model, { tables: [centre, ...others], handles }) {
  const [up, down] = SIDES.map((side) => {
    const { tables, distance } = model.reach(centre, side);
    return { all: tables.length, drawn: others.filter((table) => distance[table]).length };
  });
  const counts = {
    up: formatCount(up.drawn),
    allUp: formatCount(up.all),
    down: formatCount(down.drawn),
    allDown: formatCount(down.all),
  };
  return {
    caption: t("lineage.focusCaption", { name: model.names[centre] }),
    leftOut: up.drawn < up.all || down.drawn < down.all ? t("lineage.focusLeftOut", counts) : "",
    undrawn: handles,
  };
}

/**
 * After a new layout, keeps one card where it was on the screen while the others slide to their places.
 * It then pans sideways, if a new column would be out of sight.
 * @param {import("../../stage/stage.js").Stage} stage
 * @param {import("../../stage/scene.js").Layout} before
 * @param {number[]} was Each card's number in the layout before, or -1.
 * @param {number} anchor
 */
function holdStill(stage, before, was, anchor) {
  const { scene, camera } = stage;
  if (!scene) return;
  const dx = scene.layout.x[anchor] - before.x[was[anchor]];
  const dy = scene.layout.y[anchor] - before.y[was[anchor]];
  stage.moveTo({ ...camera, left: camera.left - dx * camera.scale, top: camera.top - dy * camera.scale });
  const origins = was.map((card) => (card < 0 ? was[anchor] : card));
  stage.glideFrom(
    Float32Array.from(origins, (card) => before.x[card] + dx),
    Float32Array.from(origins, (card) => before.y[card] + dy),
  );
  if (!was.includes(-1)) return;
  const box = cardBox(scene, was.indexOf(-1));
  const { left } = including(stage.camera, { ...box, left: box.left - 40, right: box.right + 40 });
  stage.moveTo({ ...stage.camera, left }, true);
}
