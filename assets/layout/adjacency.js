/**
 * @typedef {object} Graph Nodes 0..count-1, and one edge from[i] -> to[i] for each i.
 * @property {number} count
 * @property {Int32Array} from
 * @property {Int32Array} to
 */

/**
 * @typedef {object} Adjacency Node v's edges sit at start[v] up to start[v + 1].
 * @property {Int32Array} start
 * @property {Int32Array} target The node at the other end.
 * @property {Int32Array} edge The edge's index in the graph.
 */

/**
 * @typedef {object} Groups Group g's members sit at start[g] up to start[g + 1].
 * @property {Int32Array} start
 * @property {Int32Array} members
 */

/**
 * Groups the indexes of `keys` by their key, each group in ascending order.
 * @param {Int32Array} keys
 * @param {number} groupCount
 * @returns {Groups}
 */
export function groupByKey(keys, groupCount) {
  const start = new Int32Array(groupCount + 1);
  for (let i = 0; i < keys.length; i++) start[keys[i] + 1]++;
  for (let g = 0; g < groupCount; g++) start[g + 1] += start[g];
  const next = start.slice();
  const members = new Int32Array(keys.length);
  for (let i = 0; i < keys.length; i++) members[next[keys[i]]++] = i;
  return { start, members };
}

/**
 * Each node's successors. Swap `from` and `to` for its predecessors.
 * @param {number} count
 * @param {Int32Array} from
 * @param {Int32Array} to
 * @returns {Adjacency}
 */
export function buildAdjacency(count, from, to) {
  const { start, members } = groupByKey(from, count);
  return { start, target: gather(to, members), edge: members };
}

/**
 * @param {Adjacency} adjacency
 * @param {number} node
 */
export function degreeOf({ start }, node) {
  return start[node + 1] - start[node];
}

/**
 * The values at the given indexes.
 * @param {Int32Array} values
 * @param {Int32Array} indexes
 * @returns {Int32Array}
 */
export function gather(values, indexes) {
  const picked = new Int32Array(indexes.length);
  for (let i = 0; i < indexes.length; i++) picked[i] = values[indexes[i]];
  return picked;
}
