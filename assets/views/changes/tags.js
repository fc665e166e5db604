import { h } from "../../core/dom.js";
import { t } from "../../core/text.js";
import { fewAtATime } from "../../sql/statement.js";

const TITLE = t("money.changes.tags");

/**
 * The tables that inherit a tag now, and did not before. Null if there are none.
 * @param {import("../../model/changes.js").ChangesPart} changes
 */
export function reachedTags({ tags_reached: reached }) {
  if (!reached?.length) return null;
  /** @param {number} at */
  const row = (at) => {
    const { tag, table, columns, from } = reached[at];
    const sources = from.join(", ") || t("money.changes.leftOutTable");
    const detail = t("money.changes.tagDetail", { columns: columns.join(", "), sources });
    return h(
      "div",
      { class: "tag-row" },
      h("span", { class: "tag tag-chip inherited clipped", title: tag }, tag),
      h("div", {}, h("b", {}, table), h("span", { class: "tag-path" }, detail)),
    );
  };
  return h(
    "section",
    { class: "sheet-card uses", "aria-label": TITLE, tabindex: 0 },
    h("h3", {}, TITLE),
    fewAtATime([...reached.keys()], row),
  );
}
