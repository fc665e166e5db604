import { splitName } from "../../core/format.js";
import { colouring, coloursByOwner } from "../../model/colouring.js";
import { tableFilter } from "../../model/filter.js";
import { folderRuns, groupsByFolder } from "../../model/folders.js";
import { groupsByOwner, ownerRuns } from "../../model/owners.js";
import { schemaRuns } from "../../model/schemas.js";

/**
 * One schema, or a group of them.
 * @typedef {object} Area
 * @property {string} id A schema's name, or a group's prefix and then `*`.
 * @property {Area[]} [schemas] A group's.
 * @property {number[]} [tables] A schema's.
 * @property {boolean} [byOwner] Owners take the place of schemas, and `id` is an owner's name.
 * @property {boolean} [isFolder] It is a dbt folder, or a group with some.
 * @property {number} count Of tables.
 * @property {number} size Its cost per day, or its count in a report with no cost.
 * @property {boolean} isPartial Some of its tables have an unknown cost, which `size` leaves out.
 * @property {string} kind What all its tables are, or "table" for a mixture.
 */

/** @typedef {Area | number} Member What an area opens into. A number is a table. */
/** @typedef {ReturnType<typeof groupTables>} Warehouse */

/**
 * Only shares add up over tables: any other figure would count a job once for each table that it touches.
 * @type {Record<string, string>}
 */
const SHARES = { dml_cru: "dml_share", query_cru: "query_share" };

/**
 * The tables that pass the filters, by schema, dbt folder or owner.
 * @param {import("../../app.js").App} app
 * @param {Uint8Array | null} [passes] 1 for each table to include, or null for all.
 */
export function groupTables(app, passes = tableFilter(app)) {
  const { model } = app;
  // Only tables need their colours, so the opening view does not wait for them.
  const colours = () => colouring(app);
  const chosen = app.store.get("colour") ? colours().key : "own_cost";
  const summed = model.figures[SHARES[chosen]]?.some(Boolean) ? chosen : "own_cost";
  const costs = model.figures[SHARES[summed] ?? summed];
  const hasCost = Boolean(costs?.some(Boolean));
  const byOwner = groupsByOwner(app);
  const runs = (byOwner ? ownerRuns : groupsByFolder(app) ? folderRuns : schemaRuns)(model);
  const { schemas, schemaOf, total } = sumSchemas(model, runs, hasCost ? costs : null, passes, byOwner);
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
    byOwner,
    coloursByOwner: coloursByOwner(app),
    database: byOwner ? "" : soleDatabase(schemas),
    root: schemas.length === 1 ? schemas[0] : { ...groupOf("", schemas), byOwner },
    sizeOf,
  };
}

/**
 * @param {import("../../model/model.js").Model} model
 * @param {import("../../model/schemas.js").Run[]} runs
 * @param {(number | null)[] | null | undefined} costs Without them, each table counts as 1.
 * @param {Uint8Array | null} passes
 * @param {boolean} byOwner
 */
function sumSchemas(model, runs, costs, passes, byOwner) {
  const { kinds } = model;
  /** @type {Map<string, Area & {tables: number[]}>} */
  const byName = new Map();
  /** @type {(Area | undefined)[]} */
  const schemaOf = new Array(model.graph.count);
  let total = 0;
  for (const { schema: id, first, end, isFolder } of runs) {
    let schema = byName.get(id);
    for (let table = first; table < end; table++) {
      const size = costs ? (costs[table] ?? 0) : 1;
      total += size;
      if (passes && !passes[table]) continue;
      if (!schema) {
        schema = {
          id,
          byOwner,
          isFolder,
          tables: [],
          count: 0,
          size: 0,
          isPartial: false,
          kind: model.kindOf(table),
        };
        byName.set(id, schema);
      }
      schema.count = schema.tables.push(table);
      schema.size += size;
      if (costs?.[table] === null) schema.isPartial = true;
      if (kinds[table] !== kinds[schema.tables[0]]) schema.kind = "table";
      schemaOf[table] = schema;
    }
  }
  return { schemas: /** @type {Area[]} */ ([...byName.values()]), schemaOf, total };
}

/**
 * @param {string} prefix
 * @param {Area[]} schemas
 * @returns {Area}
 */
export function groupOf(prefix, schemas) {
  const isFolder = schemas.some((schema) => schema.isFolder);
  const isPartial = schemas.some((schema) => schema.isPartial);
  const group = {
    id: `${prefix}*`,
    schemas,
    isFolder,
    isPartial,
    count: 0,
    size: 0,
    kind: schemas[0]?.kind ?? "table",
  };
  for (const schema of schemas) {
    group.count += schema.count;
    group.size += schema.size;
    if (schema.kind !== group.kind) group.kind = "table";
  }
  return group;
}

/** @param {import("../../layout/adjacency.js").Graph} graph */
export function edgeCounts({ count, from, to }) {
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
  const inside = schemas.filter(
    ({ id, kind, isFolder }) => id && !isFolder && kind !== "path" && !/^(KAFKA|VOLUME)(\.|$)/.test(id),
  );
  const databases = new Set(inside.map(({ id }) => splitName(id).schema));
  return databases.size === 1 ? [...databases][0] : "";
}
