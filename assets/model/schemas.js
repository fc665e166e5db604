import { splitName } from "../core/format.js";
import { chooseSpellings } from "./spelling.js";

/** @typedef {{schema: string, first: number, end: number, isFolder?: boolean}} Run Tables from `first` up to `end`. */

/**
 * The stretches of tables that share a schema. Names are sorted, so a schema is seldom more than one.
 * @param {import("./model.js").Model} model
 */
export function schemaRuns(model) {
  return findSchemas(model).runs;
}

/**
 * The one spelling in which the page shows a schema, given that or its stored name.
 * @param {import("./model.js").Model} model
 * @param {string} schema
 */
export function shownSchema(model, schema) {
  return findSchemas(model).spellings.get(schema) ?? schema;
}

/** @param {import("./model.js").Model} model */
function findSchemas(model) {
  return model.once("schemas", () => {
    const { names, storedNames } = model;
    /** @type {Run[]} */
    const runs = [];
    /** @type {Map<string, string>} */
    const storedOf = new Map();
    for (let first = 0; first < names.length; ) {
      const { schema, qualifier } = splitName(storedNames[first]);
      const end = endOfRun(storedNames, first, qualifier);
      runs.push({ schema, first, end });
      if (names !== storedNames)
        for (let table = first; table < end; table++)
          storedOf.set(names[table].slice(0, schema.length), schema);
      first = end;
    }
    const spellings = chooseSpellings(storedOf);
    for (const run of runs) run.schema = spellings.get(run.schema) ?? run.schema;
    return { runs, spellings };
  });
}

/**
 * 1 for each table of a schema.
 * @param {import("./model.js").Model} model
 * @param {string} schema
 */
export function tablesIn(model, schema) {
  const members = new Uint8Array(model.graph.count);
  const shown = shownSchema(model, schema);
  for (const run of schemaRuns(model)) if (run.schema === shown) members.fill(1, run.first, run.end);
  return members;
}

const SEPARATOR = /[./:]/g;

/**
 * @param {string[]} names
 * @param {number} first
 * @param {string} qualifier
 */
function endOfRun(names, first, qualifier) {
  let end = first + 1;
  for (; end < names.length && names[end].length > qualifier.length; end++) {
    SEPARATOR.lastIndex = qualifier.length;
    if (!names[end].startsWith(qualifier) || SEPARATOR.test(names[end])) break;
  }
  return end;
}
