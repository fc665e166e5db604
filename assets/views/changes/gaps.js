import { h } from "../../core/dom.js";
import { localized, t } from "../../core/text.js";
import { fewAtATime } from "../../sql/statement.js";
import { statementRow } from "../../sql/uses.js";

const TITLE = t("money.changes.gaps");
/** @type {Record<string, string>} */
const WORDS = {
  added: t("money.changes.gapAdded"),
  removed: t("money.changes.gapRemoved"),
  changed: t("money.changes.gapChanged"),
};

/**
 * The statements with gaps that came, went or were edited. Null if there are none.
 * @param {import("../../model/changes.js").ChangesPart} changes
 */
export function changedGaps({ gaps_changed: gaps }) {
  if (!gaps?.length) return null;
  const count = t("money.changes.gapCount", { count: gaps.length });
  return h(
    "section",
    { class: "sheet-card uses", "aria-label": TITLE, tabindex: 0 },
    h("h3", {}, `${TITLE} `, h("span", { class: "muted" }, count)),
    fewAtATime([...gaps.keys()], (at) =>
      statementRow(WORDS[gaps[at].change] ?? gaps[at].change, true, gaps[at], localized(gaps[at].reason)),
    ),
  );
}
