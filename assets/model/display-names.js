// The data names tables and columns as the exports do. The page shows them as the SQL wrote them.

/** @typedef {{names: string[], display_names?: (string | null)[] | null}} Named */

/** The keys of the `changes` part that hold tables' names. */
const TABLE_KEYS = new Set(["table", "upstream", "downstream", "tables", "tables_added"]);

/** @param {Named} part */
export function displayNames({ names, display_names }) {
  return display_names ? names.map((name, at) => display_names[at] ?? name) : names;
}

/**
 * Returns the `changes` part with each table under its display name.
 * @template T
 * @param {T} changes
 * @param {Named} graph
 * @returns {T}
 */
export function withDisplayNames(changes, graph) {
  if (!changes || !graph.display_names) return changes;
  const shown = new Map(displayNames(graph).map((name, at) => [graph.names[at], name]));
  const show = (/** @type {string} */ name) => shown.get(name) ?? name;
  return JSON.parse(JSON.stringify(changes), (key, value) => {
    if (!TABLE_KEYS.has(key)) return value;
    return Array.isArray(value) ? value.map(show) : show(value);
  });
}
