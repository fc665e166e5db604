import { fill, h } from "../core/dom.js";
import { icon, iconButton } from "../core/icons.js";
import { t } from "../core/text.js";
import { gapBadge } from "../sql/gaps.js";
import { tableOwner } from "../ui/owners.js";
import { kindAndLayer } from "../ui/table-facts.js";
import { dimmedName } from "../ui/table-row.js";
import { tableActions } from "../views/lineage/actions.js";
import { columnSection } from "./column-section.js";
import { description, SECTIONS } from "./sections.js";
import { tableTags } from "./tags.js";

/**
 * The details of the selected table: a header, and then each of SECTIONS that has something to say.
 * @param {import("../app.js").App} app
 */
export function detailsPanel(app) {
  const { model, store } = app;
  const element = h("aside", { class: "panel", "aria-label": t("panel.label"), tabindex: -1 });
  const announcement = h("div", { class: "spoken", role: "status" });
  const columns = columnSection(app);

  /** @param {string} name */
  function content(name) {
    const table = app.selected;
    const title = h("h2", {}, dimmedName(table < 0 ? name : model.names[table]));
    const kind =
      table < 0
        ? [t("panel.noSuchTable")]
        : [icon(model.kindOf(table)), kindAndLayer(model, table), gapBadge(app, table)];
    const close = iconButton("close", t("panel.clear"), () => app.select(-1), "Esc");
    const heading = h("div", {}, title, h("p", { class: "panel-kind" }, kind));
    const header = h(
      "header",
      {},
      heading,
      close,
      table < 0
        ? []
        : [
            description(model, table),
            tableOwner(app, table),
            tableTags(app, table),
            tableActions(app, table),
          ],
    );
    return table < 0
      ? [header]
      : [header, columns.element, ...SECTIONS.map((section) => section(app, table))];
  }

  function update() {
    const name = store.get("table");
    const hadFocus = element.contains(document.activeElement);
    element.hidden = !name;
    fill(element, name ? content(name) : []);
    announcement.textContent = app.selected < 0 ? "" : t("panel.selected", { name });
    if (hadFocus && name) element.focus();
    else if (hadFocus) app.focusView();
  }

  store.subscribe((changed) => {
    if (changed.has("table")) update();
    if (["table", "view", "column"].some((key) => changed.has(key))) columns.update();
  });
  update();
  columns.update();
  return [element, announcement];
}
