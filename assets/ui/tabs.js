import { fill, h } from "../core/dom.js";

/**
 * A link for each view that has a label. They carry the rest of the state along.
 * @param {import("../app.js").App} app
 * @param {import("../views/index.js").ViewEntry[]} views
 */
export function tabs(app, views) {
  const labelled = views.filter(({ label }) => label);
  if (labelled.length < 2) return null;
  const element = h("nav", { class: "tabs", "aria-label": "Views" });
  const links = labelled.map(({ label }) => h("a", {}, label));
  const update = () => {
    labelled.forEach(({ id }, index) => {
      links[index].href = app.store.link({ view: id, at: null });
      links[index].ariaCurrent = id === app.viewId ? "page" : null;
    });
  };
  app.store.subscribe(update);
  update();
  return fill(element, links);
}
