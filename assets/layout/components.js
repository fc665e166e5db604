/** @typedef {{ component: Int32Array, componentCount: number }} Components */

/**
 * The subgraphs that no edge joins, numbered by their first node.
 * @param {import("./adjacency.js").Graph} graph
 * @returns {Components}
 */
export function weakComponents({ count, from, to }) {
  const parent = new Int32Array(count);
  for (let v = 0; v < count; v++) parent[v] = v;
  for (let e = 0; e < from.length; e++) {
    const a = findRoot(parent, from[e]);
    const b = findRoot(parent, to[e]);
    parent[Math.max(a, b)] = Math.min(a, b);
  }
  const component = new Int32Array(count);
  let componentCount = 0;
  for (let v = 0; v < count; v++) {
    component[v] = parent[v] === v ? componentCount++ : component[parent[v]];
  }
  return { component, componentCount };
}

/**
 * @param {Int32Array} parent
 * @param {number} node
 */
function findRoot(parent, node) {
  let v = node;
  while (parent[v] !== v) {
    parent[v] = parent[parent[v]];
    v = parent[v];
  }
  return v;
}

/**
 * Strongly connected components (Tarjan). An edge between two of them runs from
 * the higher number to the lower.
 * @param {import("./adjacency.js").Adjacency} successors
 * @returns {Components}
 */
export function strongComponents({ start, target }) {
  const count = start.length - 1;
  const component = new Int32Array(count).fill(-1);
  const visit = new Int32Array(count);
  const low = new Int32Array(count);
  const path = new Int32Array(count);
  const open = new Int32Array(count);
  const cursor = start.slice();
  let componentCount = 0;
  let visits = 0;
  let openCount = 0;
  for (let root = 0; root < count; root++) {
    if (visit[root]) continue;
    path[0] = root;
    for (let depth = 0; depth >= 0; ) {
      const v = path[depth];
      if (!visit[v]) {
        visit[v] = low[v] = ++visits;
        open[openCount++] = v;
      }
      if (cursor[v] < start[v + 1]) {
        const w = target[cursor[v]++];
        if (!visit[w]) path[++depth] = w;
        else if (component[w] < 0) low[v] = Math.min(low[v], visit[w]);
        continue;
      }
      if (low[v] === visit[v]) {
        while (component[v] < 0) component[open[--openCount]] = componentCount;
        componentCount++;
      }
      if (--depth >= 0) low[path[depth]] = Math.min(low[path[depth]], low[v]);
    }
  }
  return { component, componentCount };
}
