import { fill, h } from "../../core/dom.js";
import { splitName } from "../../core/format.js";
import { icon, iconButton } from "../../core/icons.js";
import { t } from "../../core/text.js";
import { vanishingButton } from "../../ui/buttons.js";
import { dimmedName } from "../../ui/table-row.js";
import { focusOn } from "./actions.js";
import { SIDES } from "./neighbourhood.js";

/** @typedef {import("../../model/model.js").Side} Side */

const WORDS = {
  upstream: {
    name: t("lineage.upstream"),
    steps: t("lineage.stepsUp"),
    fewer: t("lineage.fewerUp"),
    more: t("lineage.moreUp"),
  },
  downstream: {
    name: t("lineage.downstream"),
    steps: t("lineage.stepsDown"),
    fewer: t("lineage.fewerDown"),
    more: t("lineage.moreDown"),
  },
};

/**
 * The controls over Focus. They are built once, so that they keep the keyboard's focus.
 * @param {import("../../app.js").App} app
 * @param {{step: (side: Side, by: number) => void, collapse: () => void}} on
 */
export function focusBar(app, on) {
  const title = h("h2", { class: "clipped" });
  const steppers = SIDES.map((side) => {
    const words = WORDS[side];
    const [less, more] = [-1, 1].map((by) => {
      const label = by < 0 ? words.fewer : words.more;
      const button = iconButton(by < 0 ? "minus" : "plus", label, () => {
        if (button.ariaDisabled !== "true") on.step(side, by);
      });
      return button;
    });
    const value = h("output", { class: "number" });
    const name = h("span", {}, icon(side), words.name);
    const props = { class: `stepper ${side}`, role: "group", "aria-label": words.steps };
    return { side, less, more, value, element: h("div", props, name, less, value, more) };
  });
  const collapse = vanishingButton(app, t("lineage.collapseAll"), on.collapse);
  const refocus = vanishingButton(app, "", () => focusOn(app, app.selected), {
    class: "action primary clipped",
  });
  const controls = steppers.map(({ element }) => element);
  return {
    element: h(
      "div",
      { class: "lineage-bar" },
      title,
      refocus,
      collapse,
      h("div", { class: "steppers" }, controls),
    ),
    /**
     * @param {number} centre
     * @param {Record<Side, number>} depths
     * @param {(side: Side) => boolean} goesFurther
     */
    update(centre, depths, goesFurther) {
      const { model, selected, store } = app;
      title.title = model.names[centre];
      fill(title, dimmedName(title.title));
      collapse.hidden = !store.get("more");
      refocus.hidden = selected < 0 || selected === centre;
      if (!refocus.hidden)
        refocus.textContent = t("lineage.focusOn", { name: splitName(model.names[selected]).short });
      for (const { side, less, more, value } of steppers) {
        value.textContent = String(depths[side]);
        less.ariaDisabled = String(depths[side] === 0);
        more.ariaDisabled = String(!goesFurther(side));
      }
    },
  };
}
