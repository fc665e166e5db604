import { formatCompact, unitSymbol } from "../core/format.js";
import { costScale, levelsOf } from "./cost-scale.js";
import { FIGURES, figureUnit } from "./figures.js";
import { ownerLevels } from "./levels.js";

/** @typedef {ReturnType<typeof colouring>} Colouring */

/**
 * The figure that colours cards and is printed on them: the store's `colour`, or the table's own cost.
 * Cards that are coloured by owner still show their own cost.
 * @param {import("../app.js").App} app
 */
export function colouring({ model, store }) {
  const chosen = store.get("colour") ?? "";
  const key = Object.hasOwn(FIGURES, chosen) && model.figures[chosen] ? chosen : "own_cost";
  const byOwner = coloursByOwner({ model, store });
  return model.once(`colouring ${key} ${byOwner}`, () => {
    const values = model.figures[key] ?? [];
    const scale = costScale(values);
    const unit = FIGURES[key].isCost ? ` ${unitSymbol(model.about)}` : figureUnit(key, model.about);
    return {
      key,
      scale,
      byOwner,
      levels: byOwner ? ownerLevels(model) : levelsOf(scale, values, model.graph.count),
      /** @param {number} table */
      label: (table) => (values[table] ? `${formatCompact(values[table])}${unit}`.trim() : ""),
    };
  });
}

/** @param {Pick<import("../app.js").App, "model" | "store">} app */
export function coloursByOwner({ model, store }) {
  return store.get("colour") === "owner" && model.owners.names.length > 0;
}
