import { costView } from "./cost-view.js";
import { savingsView } from "./savings-view.js";
import { sourcesView } from "./sources-view.js";

/** @type {import("../index.js").ViewEntry[]} */
export const COST_VIEWS = [
  { id: "cost", label: "Cost", create: costView },
  { id: "savings", label: "Savings", create: savingsView },
  { id: "sources", label: "Sources", create: sourcesView },
];
