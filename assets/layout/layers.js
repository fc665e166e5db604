import { buildAdjacency, degreeOf } from "./adjacency.js";
import { weakComponents } from "./components.js";
import { breakCycles } from "./cycles.js";

/**
 * @typedef {object} Measures
 * @property {Int32Array} layer Each node's layer, from 0.
 * @property {number} layerCount
 * @property {Int32Array} component Each node's subgraph.
 * @property {number} componentCount
 */

/**
 * The logical layers and subgraphs, without the cost of a layout.
 * @param {import("./adjacency.js").Graph} graph
 * @param {Int32Array} [fixedLayers] Used instead of computed ones, shifted to start at 0.
 * @returns {Measures}
 */
export function measureGraph(graph, fixedLayers) {
  const layer = fixedLayers ? startAtZero(fixedLayers) : assignLayers(breakCycles(graph));
  let layerCount = 0;
  for (let v = 0; v < graph.count; v++) layerCount = Math.max(layerCount, layer[v] + 1);
  return { layer, layerCount, ...weakComponents(graph) };
}

/** @param {Int32Array} layers */
function startAtZero(layers) {
  const lowest = layers.reduce((a, b) => Math.min(a, b), Infinity);
  return layers.map((layer) => layer - lowest);
}

/**
 * Longest-path layers, then each node moves towards the side where it has more edges.
 * @param {import("./adjacency.js").Graph} acyclic
 */
function assignLayers({ count, from, to }) {
  const successors = buildAdjacency(count, from, to);
  const predecessors = buildAdjacency(count, to, from);
  const sorted = topologicalOrder(successors, predecessors);
  const layer = new Int32Array(count);
  /**
   * Moves v next to the nearest of its neighbours, which lie in the given direction.
   * @param {number} v
   * @param {import("./adjacency.js").Adjacency} neighbours
   * @param {1 | -1} direction
   */
  const pull = (v, { start, target }, direction) => {
    if (start[v] === start[v + 1]) return;
    let nearest = count;
    for (let i = start[v]; i < start[v + 1]; i++) nearest = Math.min(nearest, direction * layer[target[i]]);
    layer[v] = direction * (nearest - 1);
  };
  // Inputs from a tree that feeds nothing else hold no node back: the tree follows it.
  const anchors = new Int32Array(count);
  for (let i = 0; i < count; i++) {
    const v = sorted[i];
    pull(v, predecessors, -1);
    if (!anchors[v] && degreeOf(successors, v) === 1) continue;
    for (let k = successors.start[v]; k < successors.start[v + 1]; k++) anchors[successors.target[k]]++;
  }
  for (let i = count - 1; i >= 0; i--) {
    const v = sorted[i];
    if (degreeOf(successors, v) >= anchors[v]) pull(v, successors, 1);
  }
  for (let i = 0; i < count; i++) {
    const v = sorted[i];
    if (degreeOf(predecessors, v) >= degreeOf(successors, v)) pull(v, predecessors, -1);
  }
  return layer;
}

/**
 * @param {import("./adjacency.js").Adjacency} successors
 * @param {import("./adjacency.js").Adjacency} predecessors
 */
function topologicalOrder({ start, target }, predecessors) {
  const count = start.length - 1;
  const unmet = new Int32Array(count);
  const sorted = new Int32Array(count);
  let tail = 0;
  for (let v = 0; v < count; v++) {
    unmet[v] = degreeOf(predecessors, v);
    if (!unmet[v]) sorted[tail++] = v;
  }
  for (let head = 0; head < tail; head++) {
    for (let i = start[sorted[head]]; i < start[sorted[head] + 1]; i++) {
      if (!--unmet[target[i]]) sorted[tail++] = target[i];
    }
  }
  return sorted;
}
