import { fill, h } from "../core/dom.js";
import { t } from "../core/text.js";
import { openTagFlow } from "../model/tag-flow.js";
import { openTags } from "../model/tags.js";
import { showTagReach, tagPath } from "./tag-reach.js";

/** @typedef {import("../app.js").App} App */
/** @typedef {{tag: string, how: "own" | "columns" | "inherited" | "masked"}} ShownTag */

/** A column's row has a fixed height, so further tags are only counted. */
const MOST_IN_A_ROW = 2;

/** @param {ShownTag} shown */
export function tagText({ tag, how }) {
  return {
    own: tag,
    columns: t("tags.holds", { tag }),
    inherited: t("tags.inherits", { tag }),
    masked: t("tags.masks", { tag }),
  }[how];
}

/**
 * A chip that lists everywhere that its tag has reached.
 * @param {App} app
 * @param {ShownTag} shown
 */
function chipButton(app, shown) {
  const props = {
    class: `tag tag-chip clipped ${shown.how}`,
    type: "button",
    title: t("tags.list", { tag: shown.tag }),
    onclick: () => showTagReach(app, shown.tag),
  };
  return h("button", props, tagText(shown));
}

/**
 * A column's own tags, then those that it inherits, then those that stop at it.
 * @param {import("../model/tags.js").Tags} tags
 * @param {import("../model/tag-flow.js").TagFlow} flow
 * @param {number} column
 * @returns {ShownTag[]}
 */
export function tagsOfColumn(tags, flow, column) {
  return [
    ...tags.ofColumn(column).map((tag) => /** @type {ShownTag} */ ({ tag, how: "own" })),
    ...flow.inheritedBy(column).map((tag) => /** @type {ShownTag} */ ({ tag, how: "inherited" })),
    ...flow.maskedAt(column).map((tag) => /** @type {ShownTag} */ ({ tag, how: "masked" })),
  ];
}

/**
 * The chips for a table's own tags, and for the other tags that its columns have or inherit.
 * @param {App} app
 * @param {number} table
 */
export function tableTags(app, table) {
  const { model } = app;
  if (!model.hasPart("tags") && !model.hasPart("tag_flow")) return null;
  const element = h("div", {
    class: "panel-tags",
    role: "group",
    "aria-label": t("tags.label"),
    hidden: true,
  });
  Promise.all([openTags(model), openTagFlow(model)]).then(([tags, flow]) => {
    const own = tags.ofTable(table);
    const inherited = flow.inheritedIn(table).filter((tag) => !own.includes(tag));
    fill(
      element,
      ...own.map((tag) => chipButton(app, { tag, how: "own" })),
      ...tags
        .inColumnsOf(table)
        .filter((tag) => !own.includes(tag))
        .map((tag) => chipButton(app, { tag, how: "columns" })),
      ...inherited.map((tag) => chipButton(app, { tag, how: "inherited" })),
    );
    element.hidden = !element.firstChild;
  });
  return element;
}

/**
 * The chips for a column's tags, on one line.
 * @param {ShownTag[]} shown
 */
export function columnTags(shown) {
  const rest = shown.slice(MOST_IN_A_ROW).map(tagText);
  return h(
    "span",
    { class: "column-tags" },
    shown
      .slice(0, MOST_IN_A_ROW)
      .map((each) =>
        h("span", { class: `tag tag-chip clipped ${each.how}`, title: tagText(each) }, tagText(each)),
      ),
    rest.length > 0 && h("span", { class: "tag", title: rest.join("\n") }, `+${rest.length}`),
  );
}

/**
 * The traced column's tags, each inherited one with the path by which it came. Null if it has none.
 * @param {App} app
 * @param {import("../model/columns.js").Columns} columns
 * @param {import("../model/tag-flow.js").TagFlow} flow
 * @param {number} column
 * @param {ShownTag[]} shown
 */
export function tracedTags(app, columns, flow, column, shown) {
  if (!shown.length) return null;
  return h(
    "div",
    { class: "traced-tags", role: "group", "aria-label": t("tags.ofColumn") },
    h("h3", {}, t("tags.of", { name: columns.names[column] })),
    shown.map((each) =>
      h(
        "div",
        {},
        chipButton(app, each),
        each.how === "inherited"
          ? tagPath(app, columns, flow.path(column, each.tag))
          : h("span", { class: "tag-path muted" }, each.how === "masked" ? t("tags.stops") : t("tags.set")),
      ),
    ),
  );
}
