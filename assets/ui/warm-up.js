import { colouring } from "../model/colouring.js";
import { SECTIONS } from "../panel/sections.js";
import { tableResults } from "./results.js";

/** Long enough for input and a frame to get in between two steps. */
const PAUSE_MS = 20;

/**
 * Derives, a step at a time, what the first search and the first selection would otherwise wait for.
 * @param {import("../app.js").App} app
 * @param {AbortSignal} signal
 */
export async function warmUp(app, signal) {
  const { model } = app;
  const steps = [
    () => model.foldedNames,
    () => tableResults(model, model.names[0].slice(-1), () => {}),
    () => model.adjacency("upstream"),
    () => model.adjacency("downstream"),
    () => model.twoWay,
    () => colouring(app),
    () => model.part("activity"),
    () => model.part("daily"),
    // A rehearsal that is never shown: it compiles the panel's code and loads its number and date formats.
    () => SECTIONS.map((section) => section(app, 0)),
  ];
  await new Promise(requestAnimationFrame);
  for (const step of steps) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (signal.aborted) return;
    await step();
  }
}
