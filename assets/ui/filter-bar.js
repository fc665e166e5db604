import { h } from "../core/dom.js";
import { iconButton } from "../core/icons.js";
import { t } from "../core/text.js";
import { colouring, coloursByOwner } from "../model/colouring.js";
import { FIGURES, figureUnit } from "../model/figures.js";
import { FILTER_KEYS, NO_FILTERS, readFilters, schemaChoices } from "../model/filter.js";
import { hasFolders } from "../model/folders.js";
import { NO_OWNER } from "../model/owners.js";
import { rankNames } from "../model/search.js";
import { choiceField } from "./combobox.js";
import { markedName, resultRow } from "./results.js";
import { kindLabel } from "./table-facts.js";

/** @typedef {import("../app.js").App} App */
/** @typedef {{element: HTMLElement, refresh: () => void}} Control */

const NO_SCHEMA = t("filter.noSchema");

/**
 * Controls for the filters and, if asked, the colour. They follow the store, so build them once for a view.
 * A control that this report gives no choice in is left out.
 * @param {App} app
 * @param {{colour?: boolean}} [options]
 * @returns {HTMLElement}
 */
export function filterBar(app, { colour = false } = {}) {
  const { store } = app;
  const controls = [
    schemaControl(app),
    ownerControl(app),
    kindControl(app),
    costControl(app),
    colour && colourControl(app),
    colour && groupControl(app),
  ];
  const present = controls.filter((control) => !!control);
  const onclick = () => {
    store.set(NO_FILTERS);
    app.focusView();
  };
  const clear = h("button", { class: "filter-clear", type: "button", onclick }, t("filter.clearFilters"));
  const refresh = () => {
    for (const control of present) control.refresh();
    clear.hidden = !readFilters(store).count;
  };
  store.subscribe(
    (changed) => [...FILTER_KEYS, "colour", "group"].some((key) => changed.has(key)) && refresh(),
  );
  refresh();
  const elements = present.map(({ element }) => element);
  return h("div", { class: "filter-bar", role: "group", "aria-label": t("filter.filters") }, elements, clear);
}

/**
 * @param {string} label
 * @param {...import("../core/dom.js").Child} parts
 */
function field(label, ...parts) {
  return h(
    "div",
    { class: "field" },
    h("span", { class: "field-label", "aria-hidden": "true" }, label),
    parts,
  );
}

/**
 * @param {App} app
 * @returns {Control}
 */
function schemaControl({ model, store }) {
  const choice = choiceField({
    label: t("filter.schema"),
    placeholder: t("filter.all"),
    text: () => (store.get("schema") === "" ? NO_SCHEMA : (store.get("schema") ?? "")),
    find(query) {
      const { names, folded, sizes } = schemaChoices(model);
      const { items, close, marks } = rankNames(folded, query, sizes);
      return {
        count: items.length,
        close,
        row(index) {
          const at = items[index];
          const name = markedName(names[at] || NO_SCHEMA, marks(folded[at]));
          return resultRow("volume", name, t("lineage.tables", { count: sizes[at] }));
        },
        pick(index) {
          store.set({ schema: names[items[index]] });
          choice.refresh();
        },
      };
    },
  });
  const clear = iconButton("close", t("filter.allSchemas"), () => store.set({ schema: null }));
  const element = field(t("filter.schema"), ...choice.parts, clear);
  element.classList.add("filter-schema");
  return {
    element,
    refresh() {
      choice.refresh();
      clear.hidden = !element.classList.toggle("set", store.get("schema") !== null);
    },
  };
}

/**
 * @param {string} label
 * @param {string[][]} options Each a value and its text.
 * @param {() => string} current
 * @param {(value: string) => void} choose
 * @returns {Control | null}
 */
function selectControl(label, options, current, choose) {
  const select = h(
    "select",
    { "aria-label": label, onchange: () => choose(select.value) },
    options.map(([value, text]) => h("option", { value }, text)),
  );
  const element = field(label, select);
  const refresh = () => {
    select.value = current();
    element.classList.toggle("set", select.selectedIndex !== 0);
  };
  return options.length > 1 ? { element, refresh } : null;
}

/** @param {App} app */
function kindControl({ model, store }) {
  const kinds = model.kindsPresent;
  if (kinds.length < 2) return null;
  return selectControl(
    t("filter.kind"),
    [["", t("filter.all")], ...kinds.map((kind) => [kind, kindLabel(kind)])],
    () => store.get("kind") ?? "",
    (kind) => store.set({ kind: kind || null }),
  );
}

/** @param {App} app */
function colourControl(app) {
  const keys = Object.keys(FIGURES).filter((key) => app.model.figures[key]);
  const options = keys.length
    ? keys.map((key) => [key, FIGURES[key].label])
    : [["own_cost", t("filter.none")]];
  if (app.model.owners.names.length) options.push(["owner", t("filter.owner")]);
  return selectControl(
    t("filter.colourBy"),
    options,
    () => (coloursByOwner(app) ? "owner" : colouring(app).key),
    (key) => app.store.set({ colour: key === options[0][0] ? null : key }),
  );
}

/** @param {App} app */
function ownerControl({ model, store }) {
  const { names, unownedCount } = model.owners;
  // The prefix keeps "All" apart from the owner "", which stands for none.
  const options = [...(unownedCount ? [""] : []), ...names].map((name) => [`=${name}`, name || NO_OWNER]);
  return selectControl(
    t("filter.owner"),
    [["", t("filter.all")], ...options],
    () => (store.get("owner") === null ? "" : `=${store.get("owner")}`),
    (value) => store.set({ owner: value ? value.slice(1) : null }),
  );
}

/** @param {App} app */
function groupControl(app) {
  const { model, store } = app;
  /** @type {[string, string][]} */
  const choices = [["", hasFolders(model) ? t("filter.dbtFolder") : t("map.schema")]];
  if (hasFolders(model)) choices.push(["schema", t("map.schema")]);
  if (model.owners.names.length) choices.push(["owner", t("filter.owner")]);
  if (choices.length < 2) return null;
  return selectControl(
    t("filter.groupBy"),
    choices,
    () => choices.find(([group]) => group === store.get("group"))?.[0] ?? "",
    (group) => app.store.set({ group: group || null, in: null, skip: null, at: null }),
  );
}

/**
 * @param {App} app
 * @returns {Control | null}
 */
function costControl({ model, store }) {
  if (!model.figures.own_cost) return null;
  const unit = figureUnit("own_cost", model.about);
  const input = h("input", {
    type: "number",
    min: 0,
    step: "any",
    placeholder: "0",
    "aria-label": t("filter.minimumCost", { unit }),
    oninput() {
      const min = input.valueAsNumber > 0 ? String(input.valueAsNumber) : null;
      // Typing a number is one step for Back, not one for each digit.
      store.set({ min }, { replace: min !== null && store.get("min") !== null });
    },
  });
  const element = field(t("filter.costAtLeast"), input, h("span", { "aria-hidden": "true" }, unit));
  return {
    element,
    refresh() {
      const { min } = readFilters(store);
      if (min !== Math.max(input.valueAsNumber || 0, 0)) input.value = min ? String(min) : "";
      element.classList.toggle("set", min > 0);
    },
  };
}
