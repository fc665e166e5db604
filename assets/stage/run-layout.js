import { measureGraph } from "../layout/layers.js";
import { layoutGraph } from "../layout/layout.js";

/** @typedef {ReturnType<typeof layoutGraph>} Layout */

/** Cards and edges that take about as long to lay out as a worker takes to start. */
const INLINE_SIZE = 1500;

/** @param {Parameters<typeof layoutGraph>[0]} graph */
const isLarge = ({ count, from }) => count + from.length > INLINE_SIZE;

/**
 * Lays out a graph, in a worker if it is large enough to block input.
 * @param {Parameters<typeof layoutGraph>[0]} graph
 * @param {Parameters<typeof layoutGraph>[1]} options
 * @param {AbortSignal} [signal] Stops a worker whose result is no longer wanted, and rejects.
 * @returns {Promise<Layout>}
 */
export async function runLayout({ count, from, to }, options, signal) {
  const graph = { count, from, to };
  // A host's own security policy may forbid workers.
  return (isLarge(graph) && (await inWorker({ graph, options }, signal))) || layoutGraph(graph, options);
}

/**
 * Finds a graph's layers and subgraphs, in a worker if it is large enough to block input.
 * @param {Parameters<typeof layoutGraph>[0]} graph
 * @returns {Promise<import("../layout/layers.js").Measures>}
 */
export async function runMeasure(graph) {
  return (isLarge(graph) && (await inWorker({ graph }))) || measureGraph(graph);
}

/**
 * The worker's reply, or null if it fails.
 * @param {object} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
async function inWorker(request, signal) {
  const source = document.getElementById("layout-worker")?.textContent ?? "";
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(url);
  try {
    worker.postMessage(request);
    return await new Promise((resolve, reject) => {
      worker.addEventListener("message", ({ data }) => resolve(data));
      worker.addEventListener("error", () => resolve(null));
      signal?.addEventListener("abort", () => reject(signal.reason));
    });
  } finally {
    worker.terminate();
    URL.revokeObjectURL(url);
  }
}
