import { localized, t } from "../../core/text.js";
import { statementRow } from "../../sql/uses.js";
import { pagedList } from "../../ui/paged-list.js";
import { reviewCard } from "./review.js";

/** @type {Record<string, string>} */
const WORDS = {
  added: t("changes.gapAdded"),
  removed: t("changes.gapRemoved"),
  changed: t("changes.gapChanged"),
};

/**
 * The statements with gaps that came, went or were edited. Null if there are none.
 * @param {import("../../model/changes.js").ChangesPart} changes
 */
export function changedGaps({ gaps_changed: gaps }) {
  if (!gaps?.length) return null;
  const count = t("changes.gapCount", { count: gaps.length });
  const rows = pagedList(gaps, (gap) =>
    statementRow(WORDS[gap.change] ?? gap.change, true, gap, localized(gap.reason)),
  );
  return reviewCard(t("changes.gaps"), count, rows);
}
