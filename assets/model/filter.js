import { splitName } from "../core/format.js";

/** The store's keys for the filters: one schema, one kind of table, and a least own cost per day. */
export const FILTER_KEYS = ["schema", "kind", "min"];

/**
 * 1 for each table that passes the filters in the URL, or null when none is set.
 * @param {import("../app.js").App} app
 * @returns {Uint8Array | null}
 */
export function tableFilter({ model, store }) {
  const [schema, kind, min] = FILTER_KEYS.map((key) => store.get(key));
  if (schema === null && !kind && !Number(min)) return null;
  return new Uint8Array(model.graph.count).map((_, table) =>
    Number(
      (schema === null || splitName(model.names[table]).schema === schema) &&
        (!kind || model.kindOf(table) === kind) &&
        (!Number(min) || (model.figure("own_cost", table) ?? 0) >= Number(min)),
    ),
  );
}
