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
  const start = countKeys(keys, groupCount);
  accumulate(start);
  return { start, members: fillGroups(keys, start.slice()) };
}

// One loop to a function: each is then compiled once, while it first runs, and stays fast for every later graph.

/** @type {(keys: Int32Array, groupCount: number) => Int32Array} */
function countKeys(keys, groupCount) {
  const counts = new Int32Array(groupCount + 1);
  for (let i = 0; i < keys.length; i++) counts[keys[i] + 1]++;
  return counts;
}

/** @param {Int32Array} counts */
function accumulate(counts) {
  for (let g = 1; g < counts.length; g++) counts[g] += counts[g - 1];
}

/** @type {(keys: Int32Array, next: Int32Array) => Int32Array} */
function fillGroups(keys, next) {
  const members = new Int32Array(keys.length);
  for (let i = 0; i < keys.length; i++) members[next[keys[i]]++] = i;
  return members;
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

/**
 * 0, 1, 2 and so on.
 * @param {number} count
 */
export function indexes(count) {
  const all = new Int32Array(count);
  for (let index = 0; index < count; index++) all[index] = index;
  return all;
}

/**
 * Where each group starts in a flat list, and then where the last one ends.
 * @param {number[]} counts
 */
export function startsOf(counts) {
  const start = new Int32Array(counts.length + 1);
  for (let group = 0; group < counts.length; group++) start[group + 1] = start[group] + counts[group];
  return start;
}

/**
 * Each node's neighbours on one side.
 * @param {"upstream" | "downstream"} side
 * @param {Graph} graph
 */
export function adjacencyOn(side, { count, from, to }) {
  return side === "upstream" ? buildAdjacency(count, to, from) : buildAdjacency(count, from, to);
}
