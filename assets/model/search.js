/** @typedef {import("./model.js").Model} Model */

/**
 * The tables whose names hold every word of the query. One that is named exactly so comes first.
 * @param {Model} model
 * @param {string} query
 * @returns {number[]}
 */
export function findTables(model, query) {
  const wanted = query.trim().toLowerCase();
  const words = wanted.split(/\s+/);
  const ending = `.${wanted}`;
  /** @type {number[][]} */
  const [exact, named, others] = [[], [], []];
  model.foldedNames.forEach((name, table) => {
    if (!words.every((word) => name.includes(word))) return;
    (name === wanted ? exact : name.endsWith(ending) ? named : others).push(table);
  });
  return exact.concat(named, others);
}
