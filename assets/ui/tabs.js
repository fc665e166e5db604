import { h } from "../core/dom.js";
import { t } from "../core/text.js";

/**
 * A link and a number key for each view that has a label.
 * @param {import("../app.js").App} app
 * @param {import("../views/index.js").ViewEntry[]} views
 */
export function tabs(app, views) {
  const labelled = views.filter(({ label }) => label);
  const links = labelled.map(({ id, label }, index) => {
    const key = String(index + 1);
    const run = () => {
      app.store.set(app.switchTo(id));
      app.focusView();
    };
    app.shortcuts.push({ keys: [key], label: t("bar.goToView", { view: label ?? "" }), run });
    return h("a", { title: `${label} (${key})` }, label);
  });
  const element = h("nav", { class: "tabs", "aria-label": t("bar.views") }, links);
  /** A narrow screen scrolls the tabs, and the current one must be among those that show. */
  const showCurrent = () => {
    const current = links.find((link) => link.ariaCurrent);
    if (current) element.scrollLeft = current.offsetLeft - (element.clientWidth - current.offsetWidth) / 2;
  };
  new ResizeObserver(showCurrent).observe(element);
  const update = () => {
    const { viewId } = app;
    labelled.forEach(({ id }, index) => {
      links[index].href = app.store.link(app.switchTo(id));
      links[index].ariaCurrent = id === viewId ? "page" : null;
    });
  };
  app.store.subscribe((changed) => {
    update();
    if (changed.has("view")) requestAnimationFrame(showCurrent);
  });
  update();
  return element;
}
