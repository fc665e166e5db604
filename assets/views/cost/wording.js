// Sentences about cost that several views share.

import { costUnit, sentences } from "../../core/format.js";
import { t } from "../../core/text.js";

export const NEEDS_BUILD = t("cost.needsBuild");

/** @typedef {import("../../model/changes.js").Move | null} Move */

/**
 * The moves of the total and of the unattributed cost as sentences. Empty when there is neither.
 * @param {{total?: Move, unattributed?: Move}} moves
 * @param {import("../../model/data.js").About} about
 */
export function describeMoves({ total, unattributed }, about) {
  /** @param {NonNullable<Move>} move */
  const values = ({ before, after }) => ({ before, after, unit: costUnit(about) });
  return sentences(
    total && t("cost.totalMoved", values(total)),
    unattributed && t("cost.unattributedMoved", values(unattributed)),
  );
}
