import { h } from "../core/dom.js";
import { formatCount } from "../core/format.js";
import { icon } from "../core/icons.js";
import { localized, t } from "../core/text.js";
import { statementRow } from "../sql/uses.js";
import { showWideDialog } from "./dialog.js";
import { pagedList } from "./paged-list.js";

/** @typedef {import("../app.js").App} App */
/** @typedef {"routine" | "file"} Kind */

/**
 * @typedef {object} ScriptsPart
 * @property {string[]} names
 * @property {Kind[]} kinds
 * @property {string[][]} related
 * @property {number[][]} reads
 * @property {number[][]} writes
 * @property {{source: string, line: number | null, reason: string}[][]} gaps
 */

/** Each kind is also the key in the URL that opens an entry. */
export const SCRIPT_KINDS = {
  routine: { label: t("script.procedure"), unknown: t("script.noProcedure"), icon: "routine" },
  file: { label: t("script.file"), unknown: t("script.noFile"), icon: "path" },
};
const KINDS = /** @type {Kind[]} */ (Object.keys(SCRIPT_KINDS));
const CLOSED = { routine: null, file: null };

/**
 * @template T
 * @param {string} title
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} row
 * @param {"upstream" | "downstream"} [side]
 */
function section(title, items, row, side) {
  const count = h("span", { class: "muted number" }, formatCount(items.length));
  return h(
    "section",
    { class: side, "aria-label": title },
    h("h3", {}, side && icon(side), `${title} `, count),
    items.length ? pagedList(items, row) : h("p", { class: "muted" }, t("script.noTable")),
  );
}

/**
 * @param {App} app
 * @param {ScriptsPart} part
 * @param {number} entry
 */
function content(app, part, entry) {
  const { model, store } = app;
  const other = part.kinds[entry] === "file" ? "routine" : "file";
  /** @type {(iconName: string, name: string, patch: import("../core/store.js").Patch) => HTMLElement} */
  const link = (iconName, name, patch) => {
    const href = store.link(patch);
    return h("div", { class: "script-link" }, icon(iconName), h("a", { class: "sheet-link", href }, name));
  };
  /** @param {number} table */
  const tableLink = (table) => {
    const name = model.names[table];
    return link(model.kindOf(table), name, { ...app.switchTo("focus"), focus: name, table: name });
  };
  /** @param {string} name */
  const relatedLink = (name) => link(SCRIPT_KINDS[other].icon, name, { ...CLOSED, [other]: name });
  const [related, gaps] = [part.related[entry], part.gaps[entry]];
  return [
    section(t("script.reads"), part.reads[entry], tableLink, "upstream"),
    section(t("script.writes"), part.writes[entry], tableLink, "downstream"),
    gaps.length > 0 &&
      section(t("gaps.title"), gaps, (gap) => statementRow(t("gaps.tag"), true, gap, localized(gap.reason))),
    related.length > 0 &&
      section(other === "file" ? t("script.definedIn") : t("script.procedures"), related, relatedLink),
    model.about.selected && h("p", { class: "muted" }, t("script.selected")),
  ];
}

/**
 * Shows what a procedure or a file reads and writes, in a dialog, for as long as the URL names it.
 * @param {App} app
 */
export function followScriptLinks(app) {
  const { model, store } = app;
  /** @type {HTMLDialogElement | null} */
  let shown = null;

  async function update() {
    /** @type {ScriptsPart | null} */
    const part = KINDS.some((key) => store.get(key)) ? await model.part("scripts") : null;
    const kind = KINDS.find((key) => store.get(key));
    shown?.close();
    shown = null;
    if (!kind) return;
    const name = store.get(kind);
    const { label, unknown } = SCRIPT_KINDS[kind];
    const entry = part?.names.findIndex((other, at) => other === name && part.kinds[at] === kind) ?? -1;
    const body = part && entry >= 0 ? content(app, part, entry) : h("p", { class: "muted" }, unknown);
    const dialog = showWideDialog(`${label} ${name}`, h("div", { class: "script-entry" }, body));

    dialog.addEventListener("close", () => shown === dialog && store.set(CLOSED));
    shown = dialog;
  }

  store.subscribe((changed) => KINDS.some((key) => changed.has(key)) && update());
  update();
}
