import { measureGraph } from "../layout/layers.js";
import { layoutGraph } from "../layout/layout.js";

addEventListener("message", ({ data: { graph, options } }) => {
  const layout = options ? layoutGraph(graph, options) : measureGraph(graph);
  const arrays = Object.values(layout).filter((value) => ArrayBuffer.isView(value));
  postMessage(layout, { transfer: arrays.map(({ buffer }) => buffer) });
});
