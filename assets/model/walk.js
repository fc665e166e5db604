/** @typedef {import("../layout/adjacency.js").Adjacency} Adjacency */

/**
 * @typedef {object} Reach
 * @property {number} origin
 * @property {Int32Array} tables Those reached, nearest first. Never the origin, even in a cycle.
 * @property {Int32Array} distance The fewest edges to each table of the graph, or 0 if it is not reached.
 * @property {number} direct How many are one edge away.
 */

/**
 * @param {Adjacency} adjacency
 * @param {number} origin
 * @param {number} [end] A table that is reached but not passed through.
 * @returns {Reach}
 */
export function walk({ start, target }, origin, end = -1) {
  const distance = new Int32Array(start.length - 1);
  const queue = new Int32Array(distance.length);
  queue[0] = origin;
  let length = 1;
  for (let head = 0; head < length; head++) {
    const table = queue[head];
    if (table === end) continue;
    for (let at = start[table]; at < start[table + 1]; at++) {
      const next = target[at];
      if (distance[next] || next === origin) continue;
      distance[next] = distance[table] + 1;
      queue[length++] = next;
    }
  }
  return { origin, tables: queue.subarray(1, length), distance, direct: start[origin + 1] - start[origin] };
}

/**
 * @param {Adjacency} adjacency
 * @param {number} table
 */
export function neighbours({ start, target }, table) {
  return target.subarray(start[table], start[table + 1]);
}

/**
 * 1 for each edge whose reverse exists too.
 * @param {Adjacency} up
 * @param {Adjacency} down
 */
export function twoWayEdges(up, down) {
  const marks = new Uint8Array(down.edge.length);
  const feeds = new Int32Array(up.start.length - 1).fill(-1);
  for (let table = 0; table < feeds.length; table++) {
    for (let at = up.start[table]; at < up.start[table + 1]; at++) feeds[up.target[at]] = table;
    for (let at = down.start[table]; at < down.start[table + 1]; at++) {
      if (feeds[down.target[at]] === table) marks[down.edge[at]] = 1;
    }
  }
  return marks;
}
