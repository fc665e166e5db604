import { colouring } from "./colouring.js";
import { rankNames } from "./search.js";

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
    () => rankNames(model.foldedNames, "", model.figures.own_cost),
    () => model.adjacency("upstream"),
    () => model.adjacency("downstream"),
    () => model.twoWay,
    () => colouring(app),
    () => model.part("activity"),
    () => model.part("daily"),
  ];
  await new Promise(requestAnimationFrame);
  for (const step of steps) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (signal.aborted) return;
    await step();
  }
}
