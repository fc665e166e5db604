import { splitName } from "../../core/format.js";
import { colouring } from "../../model/colouring.js";
import { tableFilter } from "../../model/filter.js";

/**
 * One schema, or a group of them.
 * @typedef {object} Area
 * @property {string} id A schema's name, or a group's prefix and then `*`.
 * @property {Area[]} [schemas] A group's.
 * @property {number[]} [tables] A schema's.
 * @property {number} count Of tables.
 * @property {number} size Its cost per day, or its count in a report with no cost.
 * @property {string} kind What all its tables are, or "table" for a mixture.
 */

/** @typedef {Area | number} Member What an area opens into. A number is a table. */
/** @typedef {ReturnType<typeof surveyWarehouse>} Warehouse */

/**
 * Only shares add up over tables: any other figure would count a job once for each table that it touches.
 * @type {Record<string, string>}
 */
const SHARES = { dml_cru: "dml_share", query_cru: "query_share" };

/**
 * The tables that pass the filters, by schema.
 * @param {import("../../app.js").App} app
 */
export function surveyWarehouse(app) {
  const { model } = app;
  const passes = tableFilter(app);
  // Only tables need their colours, so the opening view does not wait for them.
  const colours = () => colouring(app);
  const chosen = app.store.get("colour") ? colours().key : "own_cost";
  const summed = model.figures[SHARES[chosen]]?.some(Boolean) ? chosen : "own_cost";
  const costs = model.figures[SHARES[summed] ?? summed];
  const hasCost = Boolean(costs?.some(Boolean));
  /** @type {Map<string, Area>} */
  const byName = new Map();
  /** @type {(Area | undefined)[]} */
  const schemaOf = new Array(model.graph.count);
  /** @type {Area | undefined} */
  let schema;
  let [total, prefix] = [0, ""];
  for (let table = 0; table < model.graph.count; table++) {
    const size = hasCost ? (costs?.[table] ?? 0) : 1;
    total += size;
    if (passes && !passes[table]) continue;
    const name = model.names[table];
    // Names are sorted, so most are in the schema of the one before.
    if (!schema || !name.startsWith(prefix) || /[./:]/.test(name.slice(prefix.length))) {
      const { schema: id, qualifier } = splitName(name);
      schema = byName.get(id) ?? { id, tables: [], count: 0, size: 0, kind: model.kindOf(table) };
      byName.set(id, schema);
      prefix = qualifier;
    }
    schema.tables?.push(table);
    schema.count++;
    schema.size += size;
    if (schema.kind !== model.kindOf(table)) schema.kind = "table";
    schemaOf[table] = schema;
  }
  const schemas = [...byName.values()];
  /** @type {ArrayLike<number | null> | undefined} */
  let ranks;
  /**
   * What members are ranked by. A table with no figure goes by its edges.
   * @param {Member} member
   */
  const sizeOf = (member) => {
    if (typeof member !== "number") return member.size;
    ranks ??= (colours().scale && model.figures[colours().key]) ?? edgeCounts(model.graph);
    return ranks[member] ?? 0;
  };
  return {
    model,
    colours,
    summed,
    costs,
    hasCost,
    total,
    schemaOf,
    filtered: passes !== null,
    database: soleDatabase(schemas),
    root: schemas.length === 1 ? schemas[0] : groupOf("", schemas),
    sizeOf,
  };
}

/**
 * @param {string} prefix
 * @param {Area[]} schemas
 * @returns {Area}
 */
export function groupOf(prefix, schemas) {
  const group = { id: `${prefix}*`, schemas, count: 0, size: 0, kind: schemas[0]?.kind ?? "table" };
  for (const schema of schemas) {
    group.count += schema.count;
    group.size += schema.size;
    if (schema.kind !== group.kind) group.kind = "table";
  }
  return group;
}

/** @param {import("../../layout/adjacency.js").Graph} graph */
function edgeCounts({ count, from, to }) {
  const counts = new Int32Array(count);
  for (let edge = 0; edge < from.length; edge++) {
    counts[from[edge]]++;
    counts[to[edge]]++;
  }
  return counts;
}

/**
 * The database that holds every schema of tables, which titles can then leave out.
 * @param {Area[]} schemas
 */
function soleDatabase(schemas) {
  const inside = schemas.filter(({ id, kind }) => id && kind !== "path" && !/^(KAFKA|VOLUME)(\.|$)/.test(id));
  const databases = new Set(inside.map(({ id }) => splitName(id).schema));
  return databases.size === 1 ? [...databases][0] : "";
}
