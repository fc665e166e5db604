import { layoutGraph } from "../layout/layout.js";

/** Cards and edges that take about as long to lay out as a worker takes to start. */
const INLINE_SIZE = 1500;

/**
 * Lays out a graph, in a worker if it is large enough to block input.
 * @param {Parameters<typeof layoutGraph>[0]} graph
 * @param {Parameters<typeof layoutGraph>[1]} options
 * @param {AbortSignal} [signal] Stops a worker whose result is no longer wanted, and rejects.
 * @returns {Promise<ReturnType<typeof layoutGraph>>}
 */
export async function runLayout({ count, from, to }, options, signal) {
  const graph = { count, from, to };
  if (count + from.length <= INLINE_SIZE) return layoutGraph(graph, options);
  const source = document.getElementById("layout-worker")?.textContent ?? "";
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(url);
  try {
    const layout = await new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = () => resolve(null);
      signal?.addEventListener("abort", () => reject(signal.reason));
      worker.postMessage({ graph, options });
    });
    // A host's own security policy may forbid workers.
    return layout ?? layoutGraph(graph, options);
  } finally {
    worker.terminate();
    URL.revokeObjectURL(url);
  }
}
