import { layoutGraph } from "../layout/layout.js";

addEventListener("message", ({ data: { graph, options } }) => postMessage(layoutGraph(graph, options)));
