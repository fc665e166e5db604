import { overviewView } from "./view.js";

/** @type {import("../index.js").ViewEntry[]} */
export const OVERVIEW_VIEWS = [{ id: "schemas", label: "Overview", create: overviewView }];
