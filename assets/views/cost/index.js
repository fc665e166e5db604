/** @type {import("../index.js").ViewEntry[]} */
export const COST_VIEWS = [];
