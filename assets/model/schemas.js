import { splitName } from "../core/format.js";

/** @typedef {{schema: string, first: number, end: number, isFolder?: boolean}} Run Tables from `first` up to `end`. */

/**
 * The stretches of tables that share a schema. Names are sorted, so a schema is seldom more than one.
 * @param {import("./model.js").Model} model
 */
export function schemaRuns(model) {
  return model.once("schemaRuns", () => {
    const { names } = model;
    /** @type {Run[]} */
    const runs = [];
    for (let first = 0; first < names.length; ) {
      const { schema, qualifier } = splitName(names[first]);
      const end = endOfRun(names, first, qualifier);
      runs.push({ schema, first, end });
      first = end;
    }
    return runs;
  });
}

/**
 * 1 for each table of a schema.
 * @param {import("./model.js").Model} model
 * @param {string} schema
 */
export function tablesIn(model, schema) {
  const members = new Uint8Array(model.graph.count);
  for (const run of schemaRuns(model)) if (run.schema === schema) members.fill(1, run.first, run.end);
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
