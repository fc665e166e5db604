import { schemaRuns, tablesIn } from "./schemas.js";

/** The store's keys for the filters: one schema, one owner, one kind of table, and a least own cost per day. */
export const FILTER_KEYS = ["schema", "kind", "min", "owner"];

/** The patch that removes every filter. */
export const NO_FILTERS = Object.fromEntries(FILTER_KEYS.map((key) => [key, null]));

/**
 * The filters in the URL. The schema "" holds the tables whose names have none, and the owner "" those with no owner.
 * @param {import("../core/store.js").Store} store
 */
export function readFilters(store) {
  const [schema, kind, least, owner] = FILTER_KEYS.map((key) => store.get(key));
  const min = Math.max(Number(least) || 0, 0);
  return {
    schema,
    kind,
    min,
    owner,
    count: [schema !== null, owner !== null, kind, min].filter(Boolean).length,
  };
}

/**
 * 1 for each table that passes the filters in the URL, or null when none is set.
 * @param {import("../app.js").App} app
 * @returns {Uint8Array | null}
 */
export function tableFilter({ model, store }) {
  const { schema, kind, min, owner, count } = readFilters(store);
  if (!count) return null;
  const passes = schema === null ? new Uint8Array(model.graph.count).fill(1) : tablesIn(model, schema);
  const costs = model.figures.own_cost;
  for (let table = 0; (kind || min) && table < passes.length; table++) {
    if ((kind && model.kindOf(table) !== kind) || (min && (costs?.[table] ?? 0) < min)) passes[table] = 0;
  }
  if (owner !== null) {
    // An owner that the report does not have has no tables, and a report with no owners calls none unowned.
    const wanted = owner ? model.owners.names.indexOf(owner) : -1;
    if (owner && wanted < 0) return passes.fill(0);
    for (let table = 0; table < passes.length; table++)
      if (model.owners.tables[table] !== wanted) passes[table] = 0;
  }
  return passes;
}

/**
 * Every schema, and how many tables it holds.
 * @param {import("./model.js").Model} model
 */
export function schemaChoices(model) {
  return model.once("schemaChoices", () => {
    /** @type {Map<string, number>} */
    const sizes = new Map();
    for (const { schema, first, end } of schemaRuns(model))
      sizes.set(schema, (sizes.get(schema) ?? 0) + end - first);
    const names = [...sizes.keys()];
    return { names, folded: names.map((name) => name.toLowerCase()), sizes: [...sizes.values()] };
  });
}
