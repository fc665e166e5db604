import { h } from "../../core/dom.js";
import { t } from "../../core/text.js";
import { pagedList } from "../../ui/paged-list.js";
import { reviewCard } from "./review.js";

/**
 * The tables that inherit a tag now, and did not before. Null if there are none.
 * @param {import("../../model/changes.js").ChangesPart} changes
 */
export function reachedTags({ tags_reached: reached }) {
  if (!reached?.length) return null;
  /** @param {number} at */
  const row = (at) => {
    const { tag, table, columns, from } = reached[at];
    const sources = from.join(", ") || t("changes.leftOutTable");
    const detail = t("changes.tagDetail", { columns: columns.join(", "), sources });
    return h(
      "div",
      { class: "tag-row" },
      h("span", { class: "tag tag-chip inherited clipped", title: tag }, tag),
      h("div", {}, h("b", {}, table), h("span", { class: "tag-path" }, detail)),
    );
  };
  return reviewCard(t("changes.tags"), "", pagedList([...reached.keys()], row));
}
