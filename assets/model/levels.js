// A card's level chooses its colour: first come the steps of the cost scale, and then the owners' colours.

import { COST_LEVELS } from "./cost-scale.js";
import { OWNER_COLOURS } from "./owners.js";

const FIRST_OWNER = COST_LEVELS + 1;
export const LEVEL_COUNT = FIRST_OWNER + OWNER_COLOURS + 1;

/**
 * The theme tokens of a level.
 * @param {number} level
 */
export function levelTokens(level) {
  if (level < FIRST_OWNER)
    return {
      mark: `cost-${level}`,
      fill: `cost-fill-${level}`,
      border: level > 2 ? "cost-2" : "line-strong",
    };
  const colour = level - FIRST_OWNER;
  return { mark: `owner-${colour}`, fill: `owner-fill-${colour}`, border: `owner-${colour}` };
}

/**
 * An owner's level. It is 0 for no owner.
 * @param {import("./model.js").Model} model
 * @param {string | null} name
 */
export function ownerLevel(model, name) {
  const ranks = model.once(
    "ownerRanks",
    () => new Map(model.owners.bySize.map(({ name }, at) => [name, at])),
  );
  const rank = ranks.get(name ?? "");
  return rank === undefined ? 0 : FIRST_OWNER + Math.min(rank, OWNER_COLOURS);
}

/**
 * The level of each table's owner.
 * @param {import("./model.js").Model} model
 */
export function ownerLevels(model) {
  const { names, tables } = model.owners;
  const byOwner = names.map((name) => ownerLevel(model, name));
  const levels = new Uint8Array(tables.length);
  for (let table = 0; table < tables.length; table++)
    if (tables[table] >= 0) levels[table] = byOwner[tables[table]];
  return levels;
}
