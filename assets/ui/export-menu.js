import { h } from "../core/dom.js";
import { download } from "../core/download.js";
import { formatCount, formatWindow } from "../core/format.js";
import { icon } from "../core/icons.js";
import { toMermaid } from "../export/mermaid.js";
import { toPng } from "../export/png.js";
import { drawPicture } from "../export/svg.js";
import { scopeOf } from "./coverage.js";
import { dropDown, showDialog, toast } from "./dialog.js";
import { describeFilters } from "./filter-menu.js";

/** @typedef {import("../export/svg.js").Shown} Shown */

/**
 * Takes the view out of the page: as a link and, for a graph, as a picture or as Mermaid.
 * @param {import("../app.js").App} app
 */
export function exportMenu(app) {
  const { about } = app.model;
  const { element: status, say } = toast();

  /** @returns {Shown | null} */
  function shown() {
    const stage = app.view?.stage;
    if (!stage?.scene?.graph.count || !stage.element.offsetParent) return null;
    return { scene: stage.scene, highlight: stage.highlight, camera: stage.camera };
  }

  /**
   * @param {Shown} graph
   * @param {"svg" | "png"} format
   */
  async function save(graph, format) {
    const filters = !app.view?.unfiltered && describeFilters(app);
    const facts = [about.sample && "Sample data", formatWindow(about), scopeOf(about), filters];
    const picture = drawPicture(
      graph,
      [graph.scene.caption ?? "Table lineage", ...facts].filter(Boolean).join(" · "),
    );
    const name = `lineage-${app.viewId}.${format}`;
    download(name, format === "png" ? await toPng(picture) : picture.file);
    const part = picture.cards < graph.scene.graph.count ? ", with the part of the graph in view" : "";
    say(`Saved ${name}${part}.${picture.named ? "" : " Zoom in or filter for a picture with names."}`);
  }

  /**
   * @param {string} what
   * @param {string} text
   */
  async function copy(what, text, note = "") {
    try {
      await navigator.clipboard.writeText(text);
      say(`Copied the ${what}. ${note}`.trim());
    } catch {
      const field = h("textarea", { readonly: true, "aria-label": what, rows: 8 }, text);
      const why = `This browser keeps the page from the clipboard, so copy it from here. ${note}`;
      showDialog(`Copy the ${what}`, h("p", { class: "muted" }, why), field);
      field.focus();
      field.select();
    }
  }

  /** @param {Shown} graph */
  function copyMermaid(graph) {
    const { text, cards, count } = toMermaid(graph);
    const note = `It holds the nearest ${formatCount(cards)} of ${formatCount(count)} cards, as Mermaid draws no more.`;
    return copy("Mermaid diagram", text, cards < count ? note : "");
  }

  /** @type {(label: string, run: () => Promise<void> | null) => HTMLButtonElement} */
  const item = (label, run) => {
    const onclick = async () => {
      menu.hidePopover();
      try {
        await run();
      } catch (error) {
        say(`${label} failed: ${/** @type {Error} */ (error).message}`);
      }
    };
    return h("button", { type: "button", onclick }, label);
  };
  /** @type {(label: string, run: (graph: Shown) => Promise<void>) => HTMLButtonElement} */
  const graphItem = (label, run) =>
    item(label, () => {
      const graph = shown();
      return graph && run(graph);
    });
  const graphItems = [
    graphItem("Save as SVG", (graph) => save(graph, "svg")),
    graphItem("Save as PNG", (graph) => save(graph, "png")),
    graphItem("Copy as Mermaid", copyMermaid),
  ];
  const copyLink = item("Copy link", () => copy("link", location.href));
  copyLink.autofocus = true;
  const onbeforetoggle = () => {
    for (const button of graphItems) button.disabled = !shown();
  };
  const menu = h("div", { id: "export", class: "menu", onbeforetoggle }, copyLink, graphItems);
  app.shortcuts.push({ keys: ["e"], label: "Export or copy the view", run: () => menu.togglePopover() });
  const props = { class: "icon-button", type: "button", "aria-label": "Export", title: "Export (E)" };
  return [...dropDown(h("button", props, icon("share")), menu), status];
}
