import { h } from "../core/dom.js";
import { download } from "../core/download.js";
import { formatCount, formatWindow } from "../core/format.js";
import { icon } from "../core/icons.js";
import { t } from "../core/text.js";
import { toMermaid } from "../export/mermaid.js";
import { toPng } from "../export/png.js";
import { drawPicture } from "../export/svg.js";
import { scopeOf } from "./coverage.js";
import { dropDown, showDialog, toast } from "./dialog.js";
import { describeFilters } from "./filter-menu.js";

/** @typedef {import("../export/svg.js").Shown} Shown */

const COPYING = {
  link: { name: t("export.link"), title: t("export.copyLinkTitle"), done: t("export.copiedLink") },
  mermaid: {
    name: t("export.mermaid"),
    title: t("export.copyMermaidTitle"),
    done: t("export.copiedMermaid"),
  },
};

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
    const facts = [about.sample && t("bar.sample"), formatWindow(about), scopeOf(about), filters];
    const picture = drawPicture(
      graph,
      [graph.scene.caption ?? t("bar.title"), ...facts].filter(Boolean).join(" · "),
    );
    const name = `lineage-${app.viewId}.${format}`;
    download(name, format === "png" ? await toPng(picture) : picture.file);
    const saved = t(picture.cards < graph.scene.graph.count ? "export.savedPart" : "export.saved", { name });
    say([saved, graph.scene.leftOut, !picture.named && t("export.zoomForNames")].filter(Boolean).join(" "));
  }

  /**
   * @param {(typeof COPYING)["link"]} words
   * @param {string} text
   */
  async function copy(words, text, note = "") {
    try {
      await navigator.clipboard.writeText(text);
      say(`${words.done} ${note}`.trim());
    } catch {
      const field = h("textarea", { readonly: true, "aria-label": words.name, rows: 8 }, text);
      const why = `${t("export.noClipboard")} ${note}`;
      showDialog(words.title, h("p", { class: "muted" }, why), field);
      field.focus();
      field.select();
    }
  }

  /** @param {Shown} graph */
  function copyMermaid(graph) {
    const { text, cards, count } = toMermaid(graph);
    const note = t("export.mermaidLimit", { shown: formatCount(cards), count });
    return copy(COPYING.mermaid, text, cards < count ? note : "");
  }

  /** @type {(label: string, run: () => Promise<void> | null) => HTMLButtonElement} */
  const item = (label, run) => {
    const onclick = async () => {
      menu.hidePopover();
      try {
        await run();
      } catch (error) {
        say(t("export.actionFailed", { action: label, reason: /** @type {Error} */ (error).message }));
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
    graphItem(t("export.saveSvg"), (graph) => save(graph, "svg")),
    graphItem(t("export.savePng"), (graph) => save(graph, "png")),
    graphItem(t("export.copyMermaid"), copyMermaid),
  ];
  const copyLink = item(t("export.copyLink"), () => copy(COPYING.link, location.href));
  copyLink.autofocus = true;
  const onbeforetoggle = () => {
    for (const button of graphItems) button.disabled = !shown();
  };
  const menu = h("div", { id: "export", class: "menu", onbeforetoggle }, copyLink, graphItems);
  app.shortcuts.push({ keys: ["e"], label: t("export.exportKey"), run: () => menu.togglePopover() });
  const props = {
    class: "icon-button",
    type: "button",
    "aria-label": t("export.export"),
    title: `${t("export.export")} (E)`,
  };
  return [...dropDown(h("button", props, icon("share")), menu), status];
}
