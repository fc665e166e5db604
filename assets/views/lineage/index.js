/** @type {import("../index.js").ViewEntry[]} */
export const LINEAGE_VIEWS = [];
